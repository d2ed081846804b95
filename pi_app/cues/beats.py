"""What the lights and the buzzer do, tick by tick: a cue for what happened, then a resting loop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, groupby

from pi_app.cues.event_cues import BLUE, COLOURS, RED, YELLOW, Cue, cue_for
from pi_app.cues.legend import SIGNALS
from pi_app.table import News
from rules.dice import DiceGame
from rules.free_roll import FreeRoll
from rules.game import Game

DASH = 3  # ticks
LEADS_BETWEEN_LETTERS = 3  # during the call to play


@dataclass(frozen=True)
class Beat:
    """One tick."""

    lit: frozenset[str] = frozenset()
    pitch: float | None = None


def cue(news: News) -> list[Beat] | None:
    """What to play once, in place of any cue that is playing. None lets that one finish."""
    game, kinds = news.game, {event.kind for event in news.events}
    if not kinds:
        return None
    signalled = "win" in kinds or not (game.over or kinds & {"undo", "refused"})
    if isinstance(game, DiceGame) and signalled:
        return list(_dice_cue(game, news))
    return list(_tune(cue_for(news.events), news))


def rest(news: News) -> list[Beat]:
    """What to play over and over when no cue is playing."""
    state, game = news.state, news.game
    if isinstance(game, DiceGame) and not (game.over or state["paused"]):
        beats = _dice_rest(game, state)
    else:
        status = YELLOW if state["question"] else BLUE if state["paused"] else ()
        beats = [Beat(frozenset(status) | _steady_seats(game))]
    if state["camera"] and state["camera"]["problem"] and not state["question"]:
        return [Beat(beat.lit - set(COLOURS["white"]) | set(RED)) for beat in beats]
    return beats


def _tune(tune: Cue, news: News) -> Iterator[Beat]:
    """The seats that the move concerns flash with the cue. Otherwise the seats stay steady."""
    flashing = _seats(news.game, (event.player for event in news.events))
    steady = frozenset() if flashing else _steady_seats(news.game)
    for mark, pitch in zip(tune.rhythm, tune.tune, strict=True):
        yield from [Beat(steady | flashing | set(tune.colour), pitch)] * (
            DASH if mark == "-" else 1
        )
        yield Beat(steady)


def _steady_seats(game: Game) -> frozenset[str]:
    if game.over:
        return _seats(game, [game.winner])
    if isinstance(game, FreeRoll | DiceGame):
        return frozenset()
    return _seats(game, game.rivals or [game.turn])


def _dice_cue(game: DiceGame, news: News) -> Iterator[Beat]:
    for kind, events in groupby(news.events, lambda event: event.kind):
        players = [event.player for event in events]
        if kind in ("matched", "out", "win"):
            yield Beat()  # or its first flash would run on from the steady light before
            yield from _signal(kind, game, players) * (2 if kind == "win" else 1)
        elif kind == "count":
            yield from _signal(kind, game, players)[:2]
        elif kind == "letter":
            yield from _letters(game)


def _dice_rest(game: DiceGame, state: dict[str, object]) -> list[Beat]:
    for key, signal in [("question", "check"), ("count", None), ("hint", "put-right")]:
        if isinstance(about := state[key], dict):
            player = game.names.index(about["player"])
            return _signal(signal, game, [player]) if signal else [Beat()]
    if game.wanted:
        return _signal("turn", game, [game.turn])[:1]
    lead = _signal("lead", game, [game.leader])
    return lead * LEADS_BETWEEN_LETTERS + _letters(game) if game.calling else lead


def _letters(game: DiceGame) -> list[Beat]:
    """Every seat at once: a flash for each letter that it holds."""
    beats = []
    for held in range(max(game.scores[player] for player in game.seats)):
        holders = [player for player in game.seats if game.scores[player] > held]
        beats += _signal("letters", game, holders)
    return beats


def _signal(name: str, game: Game, players: Iterable[int | None]) -> list[Beat]:
    signal, seats, beats = SIGNALS[name], _seats(game, players), []
    one = COLOURS.get(signal.colour_name)
    colours = cycle([one] if one else COLOURS.values())
    for mark, run in groupby(signal.pattern):
        beats += [Beat(seats | set(next(colours))) if mark == "#" else Beat()] * len(list(run))
    return beats


def _seats(game: Game, players: Iterable[int | None]) -> frozenset[str]:
    seats = game.seats
    return frozenset(f"seat{seats.index(player) + 1}" for player in players if player in seats)
