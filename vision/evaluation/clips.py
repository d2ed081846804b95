"""A watcher's events against one clip's label."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Protocol

from vision.cameras import VideoFile
from vision.evaluation.labels import ClipLabel, LabelledThrow
from vision.events import Event, Frame
from vision.reading import Die

EARLY = 0.25  # seconds that a call may precede its label's rest, which is judged by eye

Outcome = Literal["right", "asked", "wrong", "missed", "doubled"]


class Watches(Protocol):
    expected: tuple[int, ...]

    def see(self, frame: Frame, /) -> list[Event]: ...

    def finish(self) -> list[Event]: ...


@dataclass(frozen=True)
class ThrowScore:
    throw: LabelledThrow
    outcome: Outcome
    call: Event | None

    @property
    def delay(self) -> float | None:
        """Seconds from rest to call. Questions are not calls."""
        if self.call is None or not self.call.reading.sure:
            return None
        return self.call.at - self.throw.rest_at


@dataclass(frozen=True)
class ClipScore:
    label: ClipLabel
    throws: tuple[ThrowScore, ...]
    false_calls: tuple[Event, ...]  # calls, questions, voids and falls that answer no throw


def watch_clip(label: ClipLabel, watcher: Watches, hint: bool = False) -> list[Event]:
    """Run the clip through `watcher`. With `hint`, it is told each throw's number of dice."""
    handovers = [
        max(throw.undisturbed_until or 0, (throw.rest_at + following.rest_at) / 2)
        for throw, following in pairwise(label.throws)
    ]
    events = []
    with closing(VideoFile(label.path)) as video:
        for frame in video.frames():
            if hint and label.throws:
                watcher.expected = (len(label.throws[bisect_right(handovers, frame.at)].values),)
            # Without pictures, which would fill the memory over a long run.
            events += [replace(event, picture=None) for event in watcher.see(frame)]
    return events + [replace(event, picture=None) for event in watcher.finish()]


def score_clip(label: ClipLabel, events: Iterable[Event]) -> ClipScore:
    """Each throw owns the time from its rest to the next one's; its first call there counts."""
    starts = [throw.rest_at - EARLY for throw in label.throws]
    calls: list[list[Event]] = [[] for _ in label.throws]
    false_calls = []
    for event in events:
        if event.kind in ("cleared", "stacked", "toppled"):
            continue
        index = bisect_right(starts, event.at) - 1
        if event.kind != "throw" or index < 0:
            false_calls.append(event)
        elif not calls[index] or _shows(event, label.throws[index]):
            calls[index].append(event)
        else:
            false_calls.append(event)
    throws = tuple(
        ThrowScore(throw, _outcome(throw, own), own[0] if own else None)
        for throw, own in zip(label.throws, calls, strict=True)
    )
    return ClipScore(label, throws, tuple(false_calls))


def dice_in_view(event: Event) -> tuple[Die, ...]:
    return event.reading.dice + event.lying


def _shows(event: Event, throw: LabelledThrow) -> bool:
    return Counter(die.value for die in dice_in_view(event)) == Counter(throw.values)


def _outcome(throw: LabelledThrow, calls: Sequence[Event]) -> Outcome:
    if not calls:
        return "missed"
    if calls[0].reading.sure and not _shows(calls[0], throw):
        return "wrong"
    if len(calls) > 1:
        return "doubled"
    return "right" if calls[0].reading.sure else "asked"
