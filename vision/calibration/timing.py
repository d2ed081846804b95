"""Decides when the camera's place is worth checking, since a search for markers is dear."""

import math
from dataclasses import dataclass

import numpy as np

from vision import motion
from vision.events import Frame
from vision.reader.network import Floats

GLANCE = 0.3  # seconds between thumbnails
ROUTINE = 20.0  # seconds between checks of a picture that seems not to change


@dataclass(frozen=True)
class Pace:
    """Seconds before a picture that has changed is checked."""

    calm: float  # since it last moved
    gap: float  # since the last check
    longest: float  # since the last check, if it never stops moving


KEEN = Pace(calm=0.1, gap=0.8, longest=2)
EASY = Pace(calm=1, gap=3, longest=10)  # keeps out of the way of throws


class Timing:
    def __init__(self) -> None:
        self._glanced_at = self._moved_at = self._checked_at = -math.inf
        self._last: Floats | None = None
        self._changed = False

    def is_due(self, frame: Frame, pace: Pace) -> bool:
        at = frame.at
        if at - self._glanced_at < GLANCE:
            return False
        now = motion.thumbnail(frame.image)
        if _differ(self._last, now):
            self._moved_at, self._changed = at, True
        self._last, self._glanced_at, waited = now, at, at - self._checked_at
        calm = at - self._moved_at >= pace.calm
        if waited < (pace.gap if calm else pace.longest):
            return False
        if not (self._changed or waited >= ROUTINE):
            return False
        # A picture that was checked in motion is checked again at rest.
        self._checked_at, self._changed = at, not calm
        return True

    def check_again(self) -> None:
        self._changed = True


def _differ(before: Floats | None, now: Floats) -> bool:
    return before is None or int(np.count_nonzero(motion.changes(before, now))) >= 3
