"""Follows one station through time: when to look, when it is at rest, and when a tower is down."""

import math
from collections.abc import Iterator
from dataclasses import replace

from vision.events import Frame
from vision.reader import Reader
from vision.stacking.build import CERTAIN, TOP, Build
from vision.stacking.camera import Look, StationCamera
from vision.stacking.changes import Change
from vision.stacking.explanations import NOTHING, Explanation, compare
from vision.stacking.falls import Fall
from vision.stacking.outputs import FEWER, SAME
from vision.stacking.sight import BuildSight
from vision.stacking.tracker import BuildTracker
from vision.stacking.visit import Visit

# In seconds.
SETTLE = 0.2  # looks must tell the same story for so long before it is believed
LINGER = 0.5  # and longer if a hand seems to have done nothing: a die may yet roll from under it
WAVERING = 0.8  # and longer still if it is an odd story. After twice this, the latest look is taken
STAND = 0.85  # a die counts when it has been seen for so long, which makes a second in all
BLINK = 0.6  # between frames, beyond which a hand could come and go unseen
BUSY, IDLE = 0.3, 2.0  # between looks while nothing stirs: with something to judge, and without
STUCK = 8.0  # cover that lasts so long may be only a change of light

DOWN = "down"  # the story of a look that shows a fallen tower


class StationWatcher:
    def __init__(self, reader: Reader, camera: StationCamera) -> None:
        self.camera, self.seat = camera, camera.station.seat
        self.tracker, self.visit = BuildTracker(), Visit()
        self.fall: Fall | None = None
        self.stood_at = 0.0  # when the tower was last seen standing
        self.shaken_at = -math.inf  # and when it last looked otherwise, with no hand there
        self._reader = reader
        self._look: Look | None = None
        self._story: tuple[object, float] | None = None  # what the looks say, and since when
        self._has_grown = False  # a new top die has been glimpsed since the hand left
        self._is_settled = False
        self._at = self._looked_at = self._open_at = self._unsettled_at = -math.inf
        self._handled_at = -math.inf

    @property
    def build(self) -> Build | None:
        return self.tracker.build

    @property
    def is_covered(self) -> bool:
        return self._look is not None and self._look.build is None

    @property
    def is_empty(self) -> bool:
        """It has been seen, and there is no anchor."""
        return self.build is None and self._is_settled

    def start_over(self) -> None:
        """Forget the build, and find what stands there."""
        self.tracker.build = self.fall = None
        self._unsettle()

    def see(self, frame: Frame) -> list[Change]:
        if frame.at - self._at > BLINK:
            self.visit.is_handled, self._handled_at = True, frame.at
        self._at, has_stirred = frame.at, self.camera.stirs(frame)
        if is_due := has_stirred or self._is_look_due:
            self._take_look(frame, has_stirred)
        assert self._look
        self.visit.see(
            frame.at, self._look, self.tracker.expected.palm_from if self.build else None
        )
        if not self.fall:
            self.tracker.agree()
        sight, since, changes = self._look.build, self.visit.began, list[Change]()
        if sight is None:
            self._handled_at = frame.at
            self._unsettle()
            return []
        self._open_at = frame.at
        if is_due:
            changes += self._watch(frame, sight, has_stirred)
        if self._is_settled:
            self.stood_at = self._unsettled_at = frame.at
            changes += self._ripen(frame)
        return [self._stamped(change, frame, since) for change in changes]

    @property
    def _has_hand(self) -> bool:
        """Anywhere near the card."""
        return self._look is not None and bool(self._look.hands.cover.max() > 0.5)

    @property
    def _is_look_due(self) -> bool:
        is_busy = self.is_covered or (self.build and any(die.since for die in self.build.dice))
        is_overdue = self._at - self._looked_at > (BUSY if is_busy else IDLE)
        return is_overdue or not (self._is_settled or self.is_covered)

    def _take_look(self, frame: Frame, has_stirred: bool) -> None:
        self._look, self._looked_at = self.camera.look(frame), frame.at
        if self.is_covered and frame.at - self._open_at > STUCK and not has_stirred:
            self._open_at, look = frame.at, self.camera.look(frame, afresh=True)
            if look.build:
                self.start_over()
                self._look, self.visit = look, Visit()
                self.camera.keep(frame, look.build)

    def _unsettle(self) -> None:
        self._story, self._has_grown, self._is_settled = None, False, False
        self._unsettled_at = self._at

    def _watch(self, frame: Frame, sight: BuildSight, has_stirred: bool) -> Iterator[Change]:
        tracker, build, visit, was = self.tracker, self.build, self.visit, self._story
        news = self._explain(sight, build) if build else NOTHING
        is_down = build is not None and news.fell > 0.5 and self._is_fall(build, sight)
        story = DOWN if is_down else news.outline if build or not sight.has_anchor else "anchor"
        if was is None or was[0] != story:
            was, self._is_settled = (story, self._at), False
        self._story = was
        if is_down:
            if self.fall is None and was[1] < self._at:  # a second look has shown it
                change = self._stamped(Change("falling"), frame, visit.began)
                is_extra = build is not None and not all(die.is_agreed for die in build.tower)
                # A hand that has a die to take back gets the benefit of a moment's doubt.
                since = self.stood_at - SETTLE * is_extra
                was_handled = self._handled_at > since and not self._has_grown
                self.fall = Fall(change, self.stood_at, was_handled, is_extra)
                yield change
            if self.fall and build:
                self.fall.see(news.fell, sight.levels[: build.levels].sum() > CERTAIN, visit)
            return
        self.stood_at = self._at
        if build and not visit.is_handled and sight.growth[SAME] < 0.5:
            self.shaken_at = self._at
        is_same = story == NOTHING.outline
        is_odd = any(die.is_agreed for die in news.gone) or (news.came and not visit.is_handled)
        is_idle = is_same and build and visit.began and not visit.has_loose
        is_early = self._at - was[1] < (WAVERING if is_odd else LINGER if is_idle else SETTLE)
        is_early |= has_stirred and self._has_hand and not self._is_settled
        if is_early and (self.fall or self._at - self._unsettled_at < 2 * WAVERING):
            return
        self.fall, self._is_settled = None, True
        is_untouched = is_same and not visit.is_handled
        if is_untouched and has_stirred and tracker.rested:
            return  # a hand may be on its way, and must not be kept as part of the table
        if build is None:
            yield from tracker.find(sight, was[1])
        elif is_untouched:
            yield from tracker.heal(sight, self._at)
        else:
            yield from tracker.update(
                sight, news, visit, was[1], sight.anchor - self.camera.aimed_at
            )
        self._rest(frame, sight, has_stirred)

    def _explain(self, sight: BuildSight, build: Build) -> Explanation:
        visit = self.visit
        awaited = self.tracker.expected.awaited if visit.began else ()
        news = compare(sight, build, awaited, visit.is_handled)
        if self._has_grown and TOP not in news.came and visit.may_have_loose:
            # The new die was there, and has come off again.
            return replace(news, fell=float(sight.growth[[FEWER, SAME]].sum()))
        self._has_grown |= news.came.get(TOP, 0) > CERTAIN and visit.began is not None
        return news

    def _is_fall(self, build: Build, sight: BuildSight) -> bool:
        """Whether a lower tower may be a fall. A hand may take a wrong die back, or clear up."""
        if self._has_grown:
            return True
        if not (self.tracker.expected.has_begun and build.tower):
            return False
        agreed = sum(die.is_agreed for die in build.tower)
        is_lower = agreed == len(build.tower) or sight.levels[: agreed + 1].sum() > CERTAIN
        return not self.visit.is_handled or bool(agreed and is_lower)

    def _rest(self, frame: Frame, sight: BuildSight, has_stirred: bool) -> None:
        for die in self.build.dice if self.build else ():
            if die.since and self.build and die is self.build.at(die.place):
                die.glimpses.append(sight.die_at(die.place))
                die.box = self.camera.box(die.glimpses[-1])
        self.camera.keep(frame, sight, is_hand_leaving=self._has_hand and has_stirred)
        self.tracker.rested, self.visit, self._has_grown = sight, Visit(), False
        self._story = NOTHING.outline, self._at - LINGER

    def _ripen(self, frame: Frame) -> Iterator[Change]:
        for die in self.build.dice if self.build else ():
            if die.since and self._at - die.since >= STAND:
                die.since, die.is_due = None, not die.is_agreed
                if die.box:
                    die.weigh_kinds(self._reader.kinds(frame.image, die.framings))
                yield Change("placed", die=die)

    def _stamped(self, change: Change, frame: Frame, since: float | None) -> Change:
        picture, box = self.camera.snapshot(frame, change.die.box if change.die else None)
        return replace(change, seat=self.seat, at=frame.at, since=since, picture=picture, box=box)
