"""Turns frames into events. Whenever the tray is at rest and differs, that gets one account."""

import math
from dataclasses import replace

from vision.advice import MOST_NOISE, Adviser
from vision.events import Event, Frame, Outline
from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.detector import Spot
from vision.reading import Die, Image, Reading
from vision.watcher import gate
from vision.watcher.accounts import doubted
from vision.watcher.scene import INTERRUPTED, Rules, Scene
from vision.watcher.tray import Tray

PACE = 0.045  # seconds between looks, unless dice are rolling
ROUTINE = 3.0  # seconds between looks at an idle tray, in case a change was too faint to notice


class Watcher:
    """Give it every frame in order. Its attributes may be changed between frames."""

    def __init__(self, reader: Reader, cup: bool = False) -> None:
        self.cup = cup  # whether dice that are newly uncovered are a throw
        self.expected: tuple[int, ...] = ()  # the numbers of dice that make a throw; () for any
        self.outline: Outline | None = None
        self.pose: Pose | None = None  # with it, more cocked dice are noticed
        self._reader = reader
        self._adviser = Adviser()
        self._scene: Scene | None = None
        self._frame: Frame | None = None
        self._sample: Image | None = None  # of the last frame that had a full look
        self._sampled_at = -math.inf

    @property
    def dice(self) -> tuple[Die, ...]:
        """The dice at rest now."""
        return self._scene.dice if self._scene else ()

    @property
    def advice(self) -> str | None:
        return self._adviser.advice

    def see(self, frame: Frame) -> list[Event]:
        last, self._frame = self._frame, frame
        events, interrupted = [], False
        if last and (last.image.shape != frame.image.shape or frame.at < last.at):
            # It is another camera, or the same one started again.
            interrupted = bool(self._scene and self._scene.is_in_mid_throw)
            events = [doubted(event, INTERRUPTED) for event in self.finish()]
            self._scene, self._sample, self._sampled_at, last = None, None, -math.inf, None
        scene = self._scene
        if frame.at - self._sampled_at < PACE and not (scene and scene.is_rolling):
            return events
        now, interval = gate.sample(frame), frame.at - last.at if last else 0
        self._sampled_at = frame.at
        self._adviser.steadiness.see(now, interval)
        if self._adviser.is_due(frame.at):
            self._adviser.see(frame.image, self.dice, frame.at)
        if scene is None or self._sample is None:
            scene = self._scene = Scene(self._reader, frame, interrupted)
        elif not (scene.is_busy or frame.at - scene.at > ROUTINE or gate.differ(self._sample, now)):
            return events
        self._sample = now
        noisy = self._adviser.steadiness.noise > MOST_NOISE / 2
        rules = Rules(self.expected, self.outline, self.pose, self.cup, noisy)
        return events + scene.see(frame, interval, rules)

    def finish(self) -> list[Event]:
        """The source has ended: give the account that was still waiting."""
        if not (self._scene and self._frame):
            return []
        return [replace(event, at=self._frame.at) for event in self._scene.finish()]

    def read_tray(self) -> Event | None:
        """All the dice in the tray now, as a throw. They are not called again afterwards."""
        frame = self._frame
        if not (self._scene and frame):
            return None
        tray, reading = Tray(self.outline, frame.image), self._reader.read(frame.image, self.pose)
        dice = tuple(die for die in reading.dice if tray.holds(Spot.of(die.box)))
        if not dice:
            return None
        has_all = len(dice) == len(reading.dice)  # or else the reading's doubts may be a spare's
        doubts = reading.doubts if has_all else tuple(die.doubt for die in dice)
        event = Event("throw", frame.at, Reading(dice), picture=frame.image)
        return doubted(event, *doubts, self._scene.take_as_counted(frame.at))
