"""Which way is up when there is no calibration, going by the dice that lie flat."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Self

import numpy as np

from vision.geometry import Array
from vision.reader.crops import Verdict
from vision.reader.detector import Spot
from vision.reading import Image

LENS = 1.2  # a middling focal length, in lengths of the picture's longer side
GUESS = 0.06  # the weight of that guess, against what the dice say
NEAREST = 5
TopDirection = tuple[float, float, float, float]  # where a cube lies, and the way its top faces


def top_direction(verdict: Verdict) -> TopDirection | None:
    """Only a cube's top is plain enough to go by."""
    if verdict.presence < 0.9 or verdict.kind != "d6" or verdict.cocked > 0.5:
        return None
    right, down = verdict.up.tolist()
    return verdict.spot.x, verdict.spot.y, right, down


@dataclass(frozen=True)
class EstimatedVertical:
    """Stands in for a Pose, as far as the vertical goes."""

    place: Array
    up: Array  # at that place
    focal: float
    slack: float  # degrees by which it may be out

    @classmethod
    def near(cls, spot: Spot, directions: Sequence[TopDirection], image: Image) -> Self | None:
        """The lens is a guess, so the nearest dice say most."""
        if not directions:
            return None
        directions = sorted(
            directions, key=lambda direction: math.dist(direction[:2], (spot.x, spot.y))
        )[:NEAREST]
        xs, ys, rights, downs = zip(*directions, strict=True)
        middle = fmean(xs), fmean(ys)
        focal = _focal(directions, middle, max(image.shape[:2]))
        right = median(u - (x - middle[0]) / focal for u, x in zip(rights, xs, strict=True))
        down = median(v - (y - middle[1]) / focal for v, y in zip(downs, ys, strict=True))
        slack = 1 + 3 / len(directions) + 12 * math.dist(middle, (spot.x, spot.y)) / focal
        return cls(np.array(middle), np.array([right, down]), focal, slack)

    def up_at(self, x: float, y: float) -> Array:
        return upright(self.up + ((x, y) - self.place) / self.focal)


def _focal(directions: Sequence[TopDirection], middle: tuple[float, float], side: int) -> float:
    """The wider the lens, the more the dice seem to lean apart."""
    splay, spread = GUESS / LENS, GUESS
    for x, y, right, down in directions:
        across, along = (x - middle[0]) / side, (y - middle[1]) / side
        splay, spread = splay + across * right + along * down, spread + across**2 + along**2
    return side / min(max(splay / spread, 0.5), 1.5)


def upright(across: Array) -> Array:
    """The unit vector, facing the camera, that has these right and down parts."""
    up = np.array([*across, math.sqrt(max(1 - float(across @ across), 0))])
    return np.asarray(up / np.linalg.norm(up))
