"""The lights of any game that has none of its own: a cue for each move, and whose turn it is.

The `shared` functions are for seat LEDs, which share the status light's colour and so show one
cue at a time. The `seat` functions are for lights that give each seat a colour.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from pi_app.cues.event_cues import COLOURS, Cue, cue_for
from pi_app.cues.light_frames import (
    MOST_SEATS,
    OWN,
    STATUS,
    LightFrame,
    flash,
    over,
    seats_of,
    together,
)
from pi_app.table import News
from rules.game import Event

TICKS = {".": 1, "-": 3}  # of a dot and a dash
COLOUR_NAMES = {leds: name for name, leds in COLOURS.items()}
FOR_EVERYONE = ("draw", "tie", "dream-spider", "announcement")

# What the table is waiting for, most urgent first. No two have the same rhythm.
WAITS = {
    "question": ("#-#-#-------", "yellow"),
    "camera": ("#########---", "red"),
    "paused": ("#", "blue"),
    "offer": ("###..###........", "cyan"),
}
CHOOSING = "##########--"  # no throw counts until this player has made a choice


def shared_cue(news: News) -> list[LightFrame]:
    """The move's foremost cue. The seats that it names flash with it, or else the turn shows."""
    named = seats_of(news, (event.player for event in news.events))
    tune = _play(cue_for(news.events), {STATUS, *named})
    return tune if named else over(tune, _steady(news))


def shared_rest(news: News) -> list[LightFrame]:
    status = flash(*WAITS[wait], [STATUS]) if (wait := waiting_for(news)) else [LightFrame()]
    return over(status, _steady(news))


def seat_cues(news: News, before: News) -> list[LightFrame]:
    """Each seat plays the cue for what happened to it, and the status light the foremost."""
    moved_on = news.game.moves > before.game.moves and before.state["running"]
    seated = seats_of(news, news.game.seats) or set(range(1, MOST_SEATS + 1))
    throwers = _to_play(before if moved_on else news) or seated
    events: dict[int, list[Event]] = defaultdict(list)
    for event in news.events:
        unnamed = seated if event.kind in FOR_EVERYONE else throwers
        for seat in seats_of(news, [event.player]) or unnamed:
            events[seat].append(event)
    tracks = [_play(cue_for(news.events), [STATUS])]
    for seat, own in events.items():
        cue, dark = cue_for(own), flash("..", OWN, [seat])
        times = _penalties(own, news, before) if moved_on else 1
        tracks.append(((_play(cue, [seat]) + dark) * times)[: -len(dark)])
    # With no beep to mark its start, a first flash would run on from the steady light before.
    gap = flash(".", OWN, [STATUS, *events]) if news.state["silent"] else []
    return over(gap + together(*tracks), _steady(news))


def seat_rest(news: News) -> list[LightFrame]:
    """The player who is waited for need not look further than their own seat."""
    game, wait, seats = news.game, waiting_for(news), _to_play(news)
    if wait in ("question", "offer"):
        own = flash(*WAITS[wait], seats)
    elif wait == "paused":
        own = flash("-", OWN, seats)
    else:
        own = flash(CHOOSING, OWN, seats) if seats and game.thrown and not game.dice_wanted else []
    shared = shared_rest(news)
    return over(own, shared) or shared


def waiting_for(news: News) -> str | None:
    camera = news.state["camera"]
    state = {**news.state, "camera": camera and camera.get("problem")}
    return next((wait for wait in WAITS if state.get(wait)), None)


def _to_play(news: News) -> set[int]:
    game = news.game
    return seats_of(news, game.rivals or [game.turn]) if news.state["running"] else set()


def _steady(news: News) -> list[LightFrame]:
    return flash("#", OWN, seats_of(news, [news.game.winner]) | _to_play(news))


def _play(cue: Cue, lights: Collection[int]) -> list[LightFrame]:
    lit, dark = flash("#.", COLOUR_NAMES[cue.colour], lights)
    frames = []
    for mark, pitch in zip(cue.rhythm, cue.tune, strict=True):
        frames += [replace(lit, pitch=pitch)] * TICKS[mark] + [dark]
    return frames


def _penalties(events: list[Event], news: News, before: News) -> int:
    """A penalty is played once for each drink."""
    players = [each for each in before.game.seats if Event("penalty", each) in events]
    return max([1, *(news.game.scores[each] - before.game.scores[each] for each in players)])
