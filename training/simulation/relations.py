"""Checks of the watcher that need no labels: change a clip, and compare the calls."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain

from training.simulation.faults import Fault
from training.simulation.trials import WAYS, Trial, describe, stranger
from vision.events import Event, Frame
from vision.reader import Reader
from vision.watcher import Watcher

SAID = ("throw", "offer", "void", "fallen")
ROLL = 1.2  # seconds before its call at which a throw may have begun


def said(watcher: Watcher, frames: Iterable[Frame], finish: bool = True) -> list[Event]:
    events = [event for frame in frames for event in watcher.see(frame)]
    events += watcher.finish() if finish else []
    return [replace(event, picture=None) for event in events if event.kind in SAID]


def is_question(event: Event) -> bool:
    return event.kind == "throw" and not event.reading.sure


def sure_calls(events: Iterable[Event]) -> Counter[tuple[object, ...]]:
    """What a game would act on without asking."""
    calls = (event for event in events if event.kind != "offer" and not is_question(event))
    return Counter((e.kind, *e.reading.values * (e.kind == "throw")) for e in calls)


def compare(clean: Sequence[Event], changed: Sequence[Event]) -> str:
    """How the calls on a changed clip stand to those on the clip as it was."""
    if sure_calls(changed) - sure_calls(clean):
        return "added"
    if len(changed) < sum(event.kind != "offer" for event in clean):
        return "silent"
    if sum(map(is_question, changed)) > sum(map(is_question, clean)):
        return "asked"
    return "same" if sure_calls(changed) == sure_calls(clean) else "offered"


def held(frames: Sequence[Frame], seconds: float) -> list[Frame]:
    """The clip, with its last picture shown for so much longer."""
    last = frames[-1]
    return [*frames, *(Frame(last.image, last.at + n / 15) for n in range(1, round(15 * seconds)))]


def repeated(frames: Sequence[Frame], times: int) -> Iterator[Frame]:
    length = 2 * frames[-1].at - frames[-2].at - frames[0].at
    return (Frame(f.image, f.at + turn * length) for turn in range(times) for f in frames)


def backwards(frames: Sequence[Frame]) -> Iterator[Frame]:
    return (Frame(frame.image, frames[-1].at - frame.at) for frame in reversed(frames))


def simulated(seed: int) -> list[Frame]:
    """A throw, a rest and a pick-up."""
    player, way = stranger(seed), WAYS[seed % len(WAYS)] or "hand"
    throw = player.throw((2, 5, 1, 2)[seed % 4], way=way)
    return list(chain(player.wait(0.6), throw, player.wait(2), player.collect(), player.wait(0.3)))


def under_faults(
    reader: Reader, frames: Sequence[Frame], faults: Sequence[Fault], expected: tuple[int, ...] = ()
) -> Iterator[Trial]:
    """Each fault in turn. The clip is watched once up to where each begins."""
    frames, watcher, early = held(frames, 6), Watcher(reader), list[Event]()
    watcher.expected = expected
    clean, done = said(deepcopy(watcher, {id(reader): reader}), frames), 0
    for fault in sorted(faults, key=lambda fault: fault.start):
        # A frozen picture repeats the frame before it.
        start = max(sum(frame.at < fault.start for frame in frames) - 1, 0)
        early += said(watcher, frames[done:start], finish=False)
        done, copy = start, deepcopy(watcher, {id(reader): reader})
        events = early + said(copy, fault.on(frames[start:]))
        when = "after the call" if all(e.at < fault.start for e in clean) else "before the call"
        outcome, end = compare(clean, events), fault.start + fault.seconds
        is_hidden = any(fault.start < e.at - ROLL / 2 and e.at < end for e in clean)
        outcome = "silent, hidden" if outcome == "silent" and is_hidden else outcome
        yield Trial(outcome, f"{fault}: {describe(events)}", when)
