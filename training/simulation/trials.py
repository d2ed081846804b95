"""Plays simulated throws to a watcher, and says how each was called."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from training.simulation.player import Film, Player, Way
from training.simulation.studio import Studio
from vision import demo
from vision.events import Event, Frame
from vision.reader import Reader
from vision.watcher import Watcher

UNSEEN = 7_000_000  # training draws its dice and surfaces from other seeds
ANSWER_WITHIN = 8.0  # seconds that a player waits for a call
CALLS = ("throw", "void", "fallen")
# How each set-up throws, in turn. None is from a cup.
WAYS: tuple[Way | None, ...] = ("hand", "hand", "tower", "hand", "drop", "hand", None)


@dataclass(frozen=True)
class Trial:
    outcome: str
    note: str = ""
    way: str = ""


class Sitting:
    """One set-up, with a watcher that has seen its empty tray."""

    def __init__(self, reader: Reader, player: Player, expected: tuple[int, ...]) -> None:
        self.player, self.studio, self.rng = player, player.studio, player.rng
        self.watcher = Watcher(reader)
        self.watcher.expected = expected
        self.events: list[Event] = []  # of every kind
        self.watch(player.wait(0.4))

    def watch(self, *films: Iterable[Frame], kinds: tuple[str, ...] = CALLS) -> list[Event]:
        events = [event for film in films for frame in film for event in self.watcher.see(frame)]
        self.events += events
        return [event for event in events if event.kind in kinds]

    def until_called(self, film: Film) -> list[Event]:
        """The first calls or offers."""
        events = self.watch(film, kinds=(*CALLS, "offer"))
        while not events and self.studio.at < self.player.rest_at + ANSWER_WITHIN:
            events = self.watch(self.player.wait(0.1), kinds=(*CALLS, "offer"))
        return events

    def fidget(self) -> Film:
        """Something that is not a throw, done while scored dice lie in the tray."""
        player, luck = self.player, self.rng.random()
        if luck < 0.12:
            yield from player.slide(player.dice[0], within=1.5)
            yield from player.withdraw()
        elif luck < 0.2:
            yield from player.cover()
        elif luck < 0.28:
            yield from player.change_light()
        elif luck < 0.36:
            yield from player.flash(0.7)
        elif luck < 0.44 and not self.watcher.cup:  # with a cup, this is a throw
            count = len(player.dice)
            yield from player.collect()
            yield from player.set_down(count)
        else:
            return
        yield from player.wait(0.5)


def stranger(seed: int, margin: float = 0.6) -> Player:
    return Player(Studio(np.random.default_rng([UNSEEN, seed]), margin))


def describe(events: list[Event]) -> str:
    return "; ".join(f"{e.kind} {e.reading.values} {' '.join(e.reading.doubts)}" for e in events)


def _outcome(calls: list[Event], thrown: list[int]) -> str:
    sure = [call.reading.values for call in calls if call.kind == "throw" and call.reading.sure]
    if any(values != thrown for values in sure):
        return "wrong"
    if len(calls) != 1:
        return "doubled" if calls else "silent"
    return "right" if sure else {"throw": "asked", "offer": "offered"}.get(calls[0].kind, "false")


def throws(reader: Reader, seed: int, count: int, hint: bool = True) -> Iterator[Trial]:
    """Throws of one, two or five dice, each followed by fidgeting and collecting."""
    player, dice, way = stranger(seed), (2, 5, 1, 2)[seed % 4], WAYS[seed % len(WAYS)]
    sitting = Sitting(reader, player, (dice,) if hint else ())
    sitting.studio.sway, sitting.watcher.cup = 3.0 * (seed % 10 == 9), way is None
    for _ in range(count):
        again = player.thrown if sitting.rng.random() < 0.15 else None
        film = player.throw(dice, again, way=way) if way else player.throw_from_cup(dice, again)
        calls = sitting.until_called(film)
        calls += sitting.watch(
            player.wait(0.1), sitting.fidget(), player.collect(), player.wait(0.15 if way else 0.5)
        )
        note = f"{player.thrown}: {describe(calls)}"
        yield Trial(_outcome(calls, player.thrown), note, way or "cup")


def strays(reader: Reader, seed: int, count: int) -> Iterator[Trial]:
    """Throws in which one die jumps the tray, and rests beside it or rolls out of view."""
    beside = seed % 2
    player, dice = stranger(seed, margin=2.8 if beside else 0.6), (2, 5, 1, 2, 2)[seed % 5]
    sitting = Sitting(reader, player, (dice,))
    sitting.watcher.outline = sitting.studio.outline if beside else None
    for _ in range(count):
        calls = sitting.until_called(player.throw(dice, stray="beside" if beside else "gone"))
        calls += sitting.watch(player.collect(), player.wait(0.5))
        if any(call.kind == "throw" and call.reading.sure for call in calls):
            outcome = "scored"
        elif [call.kind for call in calls] == ["void" if beside else "fallen"]:
            outcome = "noticed"
        else:
            outcome = "asked" if calls else "silent"
        yield Trial(outcome, describe(calls), "beside" if beside else "gone")


def pick_ups(reader: Reader, seed: int, count: int) -> Iterator[Trial]:
    """A hand carries a die out of view, in plain sight half of the time."""
    player, dice = stranger(seed), (2, 1)[seed % 2]
    sitting = Sitting(reader, player, (dice,))
    for _ in range(count):
        sitting.until_called(player.throw(dice))
        calls = sitting.watch(player.collect(), player.wait(2))
        fallen = any(call.kind == "fallen" for call in calls)
        yield Trial("fallen" if fallen else "called" if calls else "quiet", describe(calls))


def placings(reader: Reader, seed: int, count: int) -> Iterator[Trial]:
    """Dice are set down, turned over, pushed and picked up. Every other hand matches the table."""
    player = stranger(seed)
    if seed % 2:
        player.studio.camouflage_hand()
    sitting = Sitting(reader, player, ())
    acts: list[tuple[str, Callable[[], Film]]] = [
        ("carry in", player.carry_in),
        ("turn", lambda: player.carry_in(player.dice[0])),
        ("set down", lambda: player.set_down(1 + seed % 3)),
        ("push", lambda: player.push(player.dice[-1])),
        ("pick up", player.collect),
    ]
    for name, act in islice(cycle(acts), count):
        calls = sitting.watch(act(), player.withdraw(), player.wait(2 if name == "pick up" else 1))
        is_scored = any(call.kind != "throw" or call.reading.sure for call in calls)
        yield Trial("scored" if is_scored else "asked" if calls else "quiet", describe(calls), name)


def demo_throws(reader: Reader, seed: int, count: int) -> Iterator[Trial]:
    """The demo's one die, thrown again half a second after each call, on a clock of our own."""
    at = 0.0
    watcher = Watcher(reader)
    watcher.expected = (1,)
    with patch.object(demo, "time", SimpleNamespace(monotonic=lambda: at)):
        tray = demo.DemoTray(seed)
        for _ in range(count):
            tray.throw(1)
            calls: list[Event] = []
            until = at + ANSWER_WITHIN
            while at < until:
                at += 1 / demo.RATE
                events = watcher.see(Frame(tray.picture(at), at))
                calls += [event for event in events if event.kind in (*CALLS, "offer")]
                until = calls[0].at + 0.5 if calls else until
            shown = reader.read(tray.picture(at)).values  # the demo does not tell its faces
            yield Trial(_outcome(calls, shown), f"{shown}: {describe(calls)}")
