"""Follows one station through time: when to look, when it is at rest, and when a tower is down."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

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

ASKED = 0.6  # the chance of a fall that is worth a question, and no more

Phase = Literal["covered", "settling", "down", "resting"]


class StationWatcher:
    """One station, which is always in one of these phases.

    covered   a hand is over the build, so only fingers and palms are judged
    settling  the build shows, and looks must agree on what has become of it
    down      they agree that the tower has lost dice, until that is called or it stands again
    resting   the build is known. New dice ripen, and each look is kept to compare the next with
    """

    def __init__(self, reader: Reader, camera: StationCamera) -> None:
        self.camera, self.seat, self._reader = camera, camera.station.seat, reader
        self.tracker, self.visit = BuildTracker(), Visit()
        self.phase: Phase = "settling"
        self.fall: Fall | None = None  # it outlasts "down" if a hand comes for the dice
        self.stood_at = 0.0  # when the tower was last seen standing
        self.shaken_at = -math.inf  # and when it last looked otherwise, with no hand there
        self._look: Look | None = None
        self._story: object = None  # what the latest looks say
        self._at = self._looked_at = self._phase_from = self._story_from = -math.inf

    @property
    def build(self) -> Build | None:
        return self.tracker.build

    def start_over(self) -> None:
        """Forget the build, and find what stands there."""
        self.tracker.build = self.fall = self._story = None
        self._enter("covered" if self.phase == "covered" else "settling")

    def see(self, frame: Frame) -> list[Change]:
        if frame.at - self._at > BLINK:
            self.visit.handled_at, self.visit.is_left = frame.at, False
        self._at, has_stirred = frame.at, self.camera.stirs(frame)
        if is_due := has_stirred or frame.at - self._looked_at > self._patience:
            self._take_look(frame, has_stirred)
        assert self._look
        palm_from = self.tracker.expected.palm_from if self.build else None
        is_set = self.build is not None and not self.build.dice
        self.visit.see(frame.at, self._look, palm_from, is_set)
        if not self.fall:
            self.tracker.agree()
        sight, since, changes = self._look.build, self.visit.began, list[Change]()
        if sight is None:
            self._story = None
            self._enter("covered")
        elif is_due:
            changes += self._judge(frame, sight, has_stirred)
        if self.phase == "resting":
            self.stood_at = frame.at
            changes += self._ripen(frame)
        return [self._stamped(change, frame, since) for change in changes]

    def _enter(self, phase: Phase) -> None:
        if phase != self.phase:
            self.phase, self._phase_from = phase, self._at

    @property
    def _has_hand(self) -> bool:
        return self._look is not None and self._look.has_hand

    @property
    def _patience(self) -> float:
        """Seconds between looks while nothing stirs."""
        if self.phase in ("settling", "down"):
            return 0
        is_ripening = self.build and any(die.since for die in self.build.dice)
        return BUSY if self.phase == "covered" or is_ripening else IDLE

    def _take_look(self, frame: Frame, has_stirred: bool) -> None:
        self._look, self._looked_at = self.camera.look(frame), frame.at
        is_stuck = self.phase == "covered" and frame.at - self._phase_from > STUCK
        if is_stuck and not (has_stirred or self._look.build):
            self._phase_from, look = frame.at, self.camera.look(frame, afresh=True)
            if look.build:
                self.start_over()
                self._look, self.visit = look, Visit()
                self.camera.keep(frame, look.build)

    def _judge(self, frame: Frame, sight: BuildSight, has_stirred: bool) -> Iterator[Change]:
        build = self.build
        news = self._explain(frame, sight, build) if build else NOTHING
        is_down = build is not None and news.fell > 0.5 and self._is_fall(build, sight)
        story = "down" if is_down else news.outline if build or not sight.has_anchor else "anchor"
        if story != self._story:
            self._story, self._story_from = story, self._at
            self._enter("settling")
        if build and is_down:
            if self.fall or self._story_from < self._at:  # it takes a second look
                yield from self._down(frame, sight, build, news.fell)
            return
        self.stood_at = self._at
        if build and not self.visit.is_handled and sight.growth[SAME] < 0.5:
            self.shaken_at = self._at
        is_hand_moving = has_stirred and self._has_hand
        if self.phase == "settling" and not self._has_settled(news, is_hand_moving):
            return
        self.fall = None
        self._enter("resting")
        is_untouched = story == NOTHING.outline and not self.visit.is_handled
        if is_untouched and has_stirred and self.tracker.rested:
            return  # a hand may be on its way, and must not be kept as part of the table
        if build is None:
            yield from self.tracker.find(sight, self._story_from)
        elif is_untouched:
            yield from self.tracker.heal(sight, self._at)
        else:
            shift = sight.anchor - self.camera.aimed_at
            yield from self.tracker.update(sight, news, self.visit, self._story_from, shift)
        self._rest(frame, sight, is_hand_moving)

    def _has_settled(self, news: Explanation, is_hand_moving: bool) -> bool:
        visit = self.visit
        if not self.fall and self._at - self._phase_from >= 2 * WAVERING:
            return True
        is_odd = any(die.is_agreed for die in news.gone) or (news.came and not visit.is_handled)
        is_idle = self.build and self._story == NOTHING.outline and visit.began
        wait = WAVERING if is_odd else LINGER if is_idle and not visit.has_loose else SETTLE
        return self._at - self._story_from >= wait and not is_hand_moving

    def _down(self, frame: Frame, sight: BuildSight, build: Build, fell: float) -> Iterator[Change]:
        visit = self.visit
        self._enter("down")
        if self.fall is None:
            change = self._stamped(Change("falling"), frame, visit.began)
            is_extra = not all(die.is_agreed for die in build.tower)
            # A hand that has a die to take back gets the benefit of a moment's doubt.
            was_handled = visit.handled_at > self.stood_at - SETTLE * is_extra
            self.fall = Fall(change, self.stood_at, was_handled and not visit.has_grown, is_extra)
            yield change
        self.fall.see(fell, sight.levels[: build.levels].sum() > CERTAIN, visit)

    def _explain(self, frame: Frame, sight: BuildSight, build: Build) -> Explanation:
        visit = self.visit
        awaited = self.tracker.expected.awaited if visit.began else ()
        news = compare(sight, build, self.camera.close_ups(frame, sight, awaited), visit.is_handled)
        if visit.has_grown and TOP not in news.came and (visit.may_have_loose or news.came):
            # The new die was there, and has come off again.
            return replace(news, fell=float(sight.growth[[FEWER, SAME]].sum()))
        if build.tower and build.tower[-1].is_agreed and not self._has_hand:
            if visit.is_left or not visit.is_handled:
                # No tower changes by itself, but a die that falls behind one seems to top it.
                return replace(news, fell=max(news.fell, ASKED * float(1 - sight.growth[SAME])))
            visit.is_left = sight.growth[SAME] > CERTAIN or news.fell > 0.5
        visit.has_grown |= news.came.get(TOP, 0) > CERTAIN and visit.began is not None
        return news

    def _is_fall(self, build: Build, sight: BuildSight) -> bool:
        """Whether a lower tower may be a fall. A hand may take a wrong die back, or clear up."""
        if self.visit.has_grown:
            return True
        if not (self.tracker.expected.has_begun and build.tower):
            return False
        agreed = sum(die.is_agreed for die in build.tower)
        is_lower = agreed == len(build.tower) or sight.levels[: agreed + 1].sum() > CERTAIN
        return not self.visit.is_handled or bool(agreed and is_lower)

    def _rest(self, frame: Frame, sight: BuildSight, is_hand_moving: bool) -> None:
        for die in self.build.dice if self.build else ():
            if die.since and self.build and die is self.build.at(die.place):
                self.camera.glimpse(frame, sight, die)
        self.camera.keep(frame, sight, is_hand_moving)
        self.tracker.rested, self.visit, self._story = sight, Visit(), NOTHING.outline
        self.tracker.agree()  # a die that was put back is no longer missing

    def _ripen(self, frame: Frame) -> Iterator[Change]:
        for die in self.build.dice if self.build else ():
            if die.since and self._at - die.since >= STAND:
                die.since, die.is_due = None, not die.is_agreed
                if die.box:
                    die.weigh_kinds(self._reader.kinds(frame.image, die.framings))
                yield Change("placed", die=die)

    def _stamped(self, change: Change, frame: Frame, since: float | None) -> Change:
        snapshot = self.camera.snapshot(frame, change.die.box if change.die else None)
        return replace(change, seat=self.seat, at=frame.at, since=since, snapshot=snapshot)
