"""What hands and loose dice have done at a station since it was last at rest."""

import math

import cv2
import numpy as np

from vision.reader.network import Floats
from vision.stacking.camera import Look
from vision.stacking.sight import HandSight

# In seconds.
STAY = 0.25  # a hand that covers the build for less was only passing
REST = 0.8  # fingers that have kept still for so long claim a place
SETTING = 0.4  # and so much longer, if that hand may only be clearing up or setting the anchor
PALM = 3

FLAT = 0.6  # the probability from which a hand held for so long is taken for a palm unasked


class Visit:
    def __init__(self) -> None:
        self.handled_at = -math.inf  # when something last covered the build, or may have unseen
        self.began: float | None = None  # when a hand came that then stayed
        self.has_grown = False  # a new top die has been glimpsed since that hand left
        self.is_left = False  # the tower has been seen without one since, and no hand was near
        self.has_loose = False  # a loose die lies there that did not before, or has rolled by
        self.may_have_loose = False  # on a fainter or a passing sign of the same
        self.has_rolled = False  # and it got somewhere with no hand over it
        self.fingers: Floats | None = None  # for each number resting on the anchor, while they do
        self.count = 0  # whole seconds for which a palm has been held so far
        self.palm = 0.0  # the probability that one was held for the full time
        self.is_shared = False  # another build was covered meanwhile, perhaps by the same arm
        self._covered_at = math.inf
        self._last: HandSight | None = None
        self._resting: list[tuple[float, HandSight]] = []  # since the hand last moved

    @property
    def is_handled(self) -> bool:
        return self.handled_at > -math.inf

    def see(self, at: float, look: Look, palm_from: float | None, is_set: bool) -> None:
        """A palm is counted only from the time `palm_from`. A bare anchor `is_set`."""
        hands, is_covered = look.hands, look.build is None
        if is_covered and not self.is_handled:
            # What rolled by earlier is no part of this.
            self.has_loose = self.has_rolled = self.may_have_loose = False
        self._covered_at = min(self._covered_at, at) if is_covered else math.inf
        if self.began is None and at - self._covered_at >= STAY - 0.02:
            self.began = self._covered_at
        self._see_dice(hands, is_covered)
        if not is_covered or (self._resting and _has_moved(self._resting[0][1], hands)):
            self._resting = []
        if is_covered:
            self.handled_at, self.has_grown, self.is_left = at, False, False
            self._resting = [*self._resting[:1], *self._resting[1:][-40:], (at, hands)]
        self.fingers = self._count_fingers(at, REST if is_set else REST + SETTING)
        self._count_palm(at, palm_from)

    def _see_dice(self, hands: HandSight, is_covered: bool) -> None:
        last, self._last = self._last, hands
        loose = hands.loose > 0.6
        if not is_covered:
            self.has_loose = bool(loose.any()) or self.has_rolled
            self.may_have_loose |= self.has_loose or hands.loose.max() > 0.3
        if loose.any():
            before = np.maximum(last.cover, last.loose) if last else 0
            was_free = cv2.dilate(np.maximum(before, hands.cover), np.ones((3, 3))) < 0.3
            self.has_rolled |= last is not None and bool((loose & was_free).any())

    def _count_fingers(self, at: float, least: float) -> Floats | None:
        if not self._resting or at - self._resting[0][0] < least:
            return None
        lately = [hands.fingers for when, hands in self._resting if at - when < REST]
        return np.asarray(np.mean(lately, axis=0))

    def _count_palm(self, at: float, palm_from: float | None) -> None:
        self.count = 0
        if palm_from is None:
            self.palm = 0
        elif self._resting:
            chance = float(np.mean([hands.palm for _, hands in self._resting]))
            # The hand was seen at rest one frame after it came to rest, at the latest.
            held = int(at - max(self._resting[0][0], palm_from) + 0.15)
            self.count = min(held, PALM) if chance > 0.2 else 0
            self.is_shared &= self.count > 1 or self.palm > 0
            if self.count == PALM:
                self.palm = chance


def _has_moved(before: HandSight, now: HandSight) -> bool:
    """Whether a third of the hand is somewhere else."""
    return bool(abs(now.cover - before.cover).sum() > np.maximum(now.cover, before.cover).sum() / 3)
