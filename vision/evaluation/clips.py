"""A watcher's events against one clip's label."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Protocol

from vision.cameras import VideoFile
from vision.evaluation.conditions import under
from vision.evaluation.labels import ClipLabel, LabelledThrow
from vision.events import Event, Frame, Outline
from vision.reading import Die

EARLY = 0.25  # seconds that a call may precede its label's rest, which is judged by eye

Outcome = Literal["right", "asked", "wrong", "missed", "doubled"]
FallOutcome = Literal["noticed", "asked", "scored", "silent"]


class Watches(Protocol):
    expected: tuple[int, ...]
    cup: bool
    outline: Outline | None

    def see(self, frame: Frame, /) -> list[Event]: ...

    def finish(self) -> list[Event]: ...


@dataclass(frozen=True)
class ThrowScore:
    throw: LabelledThrow
    outcome: Outcome
    call: Event | None
    instead: Event | None = None  # the offer, void or fall that a missed throw was taken for

    @property
    def is_offered(self) -> bool:
        return self.instead is not None and self.instead.kind == "offer"

    @property
    def is_silent(self) -> bool:
        """The players heard nothing at all."""
        return self.call is None and self.instead is None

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
    needless_offers: tuple[Event, ...] = ()
    fall: FallOutcome | None = None  # if the label is of one


def watch_clip(
    label: ClipLabel, watcher: Watches, hint: bool = False, condition: str | None = None
) -> list[Event]:
    """Run the clip through `watcher`. With `hint`, it is told each throw's number of dice."""
    handovers = [
        max(throw.undisturbed_until or 0, (throw.rest_at + following.rest_at) / 2)
        for throw, following in pairwise(label.throws)
    ]
    events, rests = [], [throw.rest_at for throw in label.throws]
    if told := label.watched:
        watcher.expected, watcher.cup, watcher.outline = told.dice, told.cup, told.outline
    if hint and label.fall:
        watcher.expected = (label.fall.thrown,)
    with closing(VideoFile(label.path)) as video:
        for frame in under(condition, video.frames(), rests):
            if hint and label.throws:
                watcher.expected = (len(label.throws[bisect_right(handovers, frame.at)].values),)
            # Without pictures, which would fill the memory over a long run.
            events += [replace(event, picture=None) for event in watcher.see(frame)]
    return events + [replace(event, picture=None) for event in watcher.finish()]


def score_clip(label: ClipLabel, events: Iterable[Event]) -> ClipScore:
    """Each throw owns the time from its rest to the next one's; its first call there counts."""
    said = [event for event in events if event.kind in ("throw", "offer", "void", "fallen")]
    if label.fall:
        return _score_fall(label, said)
    starts = [throw.rest_at - EARLY for throw in label.throws]
    owners = [bisect_right(starts, event.at) - 1 for event in said]
    throws, answers = [], []
    for index, throw in enumerate(label.throws):
        own = [event for event, owner in zip(said, owners, strict=True) if owner == index]
        calls = [event for event in own if event.kind == "throw"]
        calls[1:] = [call for call in calls[1:] if _shows(call, throw)]
        instead = own[0] if own and not calls else None
        throws.append(ThrowScore(throw, _outcome(throw, calls), next(iter(calls), None), instead))
        answers += own[:1] if throws[-1].is_offered else calls
    return _with_the_rest(ClipScore(label, tuple(throws), ()), said, answers)


def _score_fall(label: ClipLabel, said: list[Event]) -> ClipScore:
    scored = [event for event in said if event.kind == "throw" and event.reading.sure]
    noticed = [event for event in said if event.kind == "fallen"]
    outcome: FallOutcome = (
        "scored" if scored else "noticed" if noticed else "asked" if said else "silent"
    )
    answer = [event for event in noticed or said if event not in scored][:1]
    return _with_the_rest(ClipScore(label, (), (), fall=outcome), said, answer)


def _with_the_rest(score: ClipScore, said: list[Event], answers: Sequence[object]) -> ClipScore:
    rest = [event for event in said if not any(event is answer for answer in answers)]
    return replace(
        score,
        false_calls=tuple(event for event in rest if event.kind != "offer"),
        needless_offers=tuple(event for event in rest if event.kind == "offer"),
    )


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
