"""A frame is one tick of light: a colour and a level for the status light and each seat."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from pi_app.cues.colours import LIGHT_COLOURS, seat_colour
from pi_app.table import News

STATUS = 0  # lights are numbered: the status light, then the seats from 1
MOST_SEATS = 12  # that can have a light
OWN = "own"  # a seat's own colour

# A pattern has a mark for each tick. On a plain LED, a low light is simply on.
LEVELS = {"#": 1.0, "-": 0.2, ".": 0.0}


@dataclass(frozen=True)
class Glow:
    colour: str  # a name in LIGHT_COLOURS, or OWN
    level: float = 1.0

    def hex_at(self, light: int) -> str:
        return seat_colour(light) if self.colour == OWN else LIGHT_COLOURS[self.colour]


@dataclass(frozen=True)
class LightFrame:
    lights: Mapping[int, Glow] = field(default_factory=dict)  # any other is dark
    pitch: float | None = None  # of the buzzer, in hertz
    letters: Mapping[int, int] = field(default_factory=dict)  # how many each seat holds, in DICE
    word_length: int = 0


def flash(pattern: str, colour: str, lights: Collection[int]) -> list[LightFrame]:
    return [LightFrame(dict.fromkeys(lights, Glow(colour, LEVELS[mark]))) for mark in pattern]


def together(*tracks: Sequence[LightFrame]) -> list[LightFrame]:
    """Play tracks at the same time. The first gives the pitch, and wins any light they share."""
    return [
        replace(tick[0], lights={n: glow for each in tick[::-1] for n, glow in each.lights.items()})
        for tick in zip_longest(*tracks, fillvalue=LightFrame())
    ]


def over(track: Sequence[LightFrame], loop: Sequence[LightFrame]) -> list[LightFrame]:
    """Play a track, while a loop goes round on the lights that it leaves alone."""
    return together(track, [loop[tick % len(loop)] for tick in range(len(track))])


def seats_named(news: News, names: Iterable[str | None]) -> set[int]:
    seats = news.state["seats"]
    return {seats[name] for name in names if name in seats}


def seats_of(news: News, players: Iterable[int | None]) -> set[int]:
    return seats_named(news, (news.game.names[each] for each in players if each is not None))
