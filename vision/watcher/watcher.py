"""Turns frames into events. Whenever the tray is at rest and differs, that gets one event."""

import math
from dataclasses import replace

from vision.advice import MOST_NOISE, Adviser
from vision.events import Event, Frame, Outline
from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.detector import Spot
from vision.reading import Die, Image, Reading
from vision.watcher import gate, signs
from vision.watcher.choosing import BLINK
from vision.watcher.classify import NOT_STOPPED, Wanted
from vision.watcher.patches import patch
from vision.watcher.phases import Gap, Phase, is_blank
from vision.watcher.pipeline import Pipeline
from vision.watcher.trays import RestingDie, dice_of
from vision.watcher.views import View

PACE = 0.045  # seconds between looks, unless dice are rolling
ROUTINE = 3.0  # seconds between looks at an idle tray, in case a change was too faint to notice


class Watcher:
    """Give it every frame in order. Its attributes may be changed between frames."""

    def __init__(self, reader: Reader, cup: bool = False) -> None:
        self.cup = cup  # whether dice that are newly uncovered are a throw
        self.expected: tuple[int, ...] = ()  # the numbers of dice that make a throw; () for any
        self.outline: Outline | None = None
        self.pose: Pose | None = None  # with it, more cocked dice are noticed
        self.fits = signs.shipped()
        self._reader, self._adviser = reader, Adviser(reader)
        self._pipeline: Pipeline | None = None
        self._frame: Frame | None = None  # the newest
        self._sample: Image | None = None  # of the last frame that had a full look
        self._offset = 0.0  # seconds that keep the clock going when a camera starts again
        self._sampled_at = self._seen_at = self._busy_at = -math.inf
        self._was_blank = False
        self._cut: Gap | None = None  # a throw that the last camera did not see out

    @property
    def dice(self) -> tuple[Die, ...]:
        """The dice at rest now."""
        return dice_of(e for e in self._pipeline.tray if not e.vague) if self._pipeline else ()

    @property
    def phase(self) -> Phase:
        return self._pipeline.phase if self._pipeline else Phase.BLIND

    @property
    def is_idle(self) -> bool:
        """Whether all that has happened is accounted for."""
        return self._pipeline is None or self._pipeline.is_settled

    @property
    def is_in_mid_throw(self) -> bool:
        """Whether dice have come, or are coming, of which there is no event to give yet."""
        return bool(self._cut or (self._pipeline and self._pipeline.is_in_mid_throw))

    @property
    def advice(self) -> str | None:
        return self._adviser.advice

    def see(self, frame: Frame) -> list[Event]:
        last, self._frame, events = self._frame, frame, []
        if last and frame.at < last.at:
            self._offset += last.at - frame.at + 2 * BLINK
        at, pipeline = frame.at + self._offset, self._pipeline
        if pipeline and last and last.image.shape != frame.image.shape:  # it is another camera
            if pipeline.is_in_mid_throw:
                self._cut = Gap(-math.inf, at, True, True)
            else:
                events = pipeline.finish(self._wanted)
            pipeline = self._pipeline = self._sample = None
        unseen = at - self._seen_at
        if self.phase is not Phase.BLIND:
            self._seen_at = at
        if at - self._sampled_at < PACE and self.phase in (Phase.RESTING, Phase.COVERED):
            return events

        now, self._sampled_at = gate.sample(frame), at
        self._adviser.steadiness.see(now, frame.at - last.at if last else 0)
        self._busy_at = self._busy_at if pipeline and pipeline.is_settled else at
        if self._adviser.is_due(at):
            self._adviser.see(frame.image, self.dice, at, at - self._busy_at)
        timed = replace(frame, at=at) if self._offset else frame
        if pipeline is None or self._sample is None:
            if is_blank(view := View.of(timed, None, 0)):
                self._was_blank = True
                return events
            pipeline = self._pipeline = Pipeline(self._reader, self.fits, view, self._was_blank)
            if self._cut:
                pipeline.resume(self._cut._replace(end=at))
            self._cut, unseen = None, 0
        elif pipeline.is_settled and not (
            at - pipeline.motion.at > ROUTINE or gate.differ(self._sample, now)
        ):
            return events
        self._sample, noisy = now, self._adviser.steadiness.noise > MOST_NOISE / 2
        events += pipeline.see(timed, unseen, self._wanted, self.pose, noisy)
        self._seen_at = at - unseen if pipeline.phase is Phase.BLIND else at
        return [replace(event, at=frame.at) for event in events]

    def finish(self) -> list[Event]:
        """The source has ended: give the event that was still waiting."""
        if not (self._pipeline and self._frame):
            return []
        return [replace(each, at=self._frame.at) for each in self._pipeline.finish(self._wanted)]

    def read_tray(self) -> Event | None:
        """All the dice in the tray now, as a throw. They are not called again afterwards."""
        frame, pipeline = self._frame, self._pipeline
        if not (pipeline and frame):
            return None
        reading = self._reader.read(frame.image, self.pose, viewpoint=pipeline.viewpoint)
        size = pipeline.motion.size
        dice = tuple(die for die in reading.dice if self._wanted.depth(Spot.of(die.box), size) >= 0)
        if not dice:
            return None
        has_all = len(dice) == len(reading.dice)  # or else the reading's doubts may be a spare's
        doubts = reading.doubts if has_all else tuple(die.doubt for die in dice)
        doubt = {Phase.MOVING: NOT_STOPPED, Phase.COVERED: "A hand may be hiding a die."}
        covered, at = {below for die in reading.dice for below in die.beneath}, pipeline.motion.at
        spots = {Spot.of(die.box): die for die in reading.dice if die not in covered}
        pipeline.take_as_counted(
            tuple(RestingDie(s, patch(frame.image, s), (d, d), at, at) for s, d in spots.items())
        )
        event = Event("throw", frame.at, Reading(dice), picture=frame.image)
        return event.doubted(*doubts, doubt.get(pipeline.phase))

    @property
    def _wanted(self) -> Wanted:
        return Wanted(self.expected, self.outline, self.cup)
