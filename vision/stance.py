"""Whether a die lies flat on the table, leans on something, or sits on others."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vision.crops import CropReader, Verdict
from vision.detector import Spot
from vision.geometry import Pose
from vision.plumb import Plumb, upright
from vision.scaling import Pyramid
from vision.towers import TowerReader

Vertical = Pose | Plumb | None
SUSPECT = 0.1  # a die that is no likelier than this to be raised or cocked gets no second look


@dataclass(frozen=True)
class Stance:
    raised: float = 0  # probabilities
    cocked: float = 0
    beneath: list[Spot] = field(default_factory=list)  # if it is raised, from the top down


class StanceJudge:
    def __init__(self, weights: Path, crops: CropReader) -> None:
        self._crops = crops
        self.towers = TowerReader(weights)

    def judge(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Stance:
        """The weights here are logistic fits to renders and to real flat dice."""
        if verdict.raised < SUSPECT and _cocked(verdict, vertical) < SUSPECT:
            return Stance()
        self._crops.look_again(picture, verdict)
        spot, cocked = verdict.spot, _cocked(verdict, vertical)
        if verdict.raised < SUSPECT:
            return Stance(cocked=cocked)
        # Cameras are mostly upright, which settles it when the die's own word is weak.
        down = (
            -vertical.up_at(spot.x, spot.y)[:2] if vertical else np.subtract((0, 0.1), verdict.up)
        )
        tower = self.towers.read(picture, spot, down)
        raised = 0.67 * _logit(verdict.raised) + 0.78 * _logit(1 - float(tower.levels[0])) - 2.9
        return Stance(_chance(raised), cocked, tower.beneath)


def _cocked(verdict: Verdict, vertical: Vertical) -> float:
    degrees = lean(verdict, vertical)
    measured = -0.1 if degrees is None else 0.31 * min(degrees, 35) - 3.65
    return _chance(1.1 * _logit(verdict.cocked) + measured)


def lean(verdict: Verdict, vertical: Vertical) -> float | None:
    """Degrees between a die's top and the level. Only a cube's top is plain enough to measure."""
    if vertical is None or verdict.kind != "d6":
        return None
    cosine = upright(verdict.up.astype(float)) @ vertical.up_at(verdict.spot.x, verdict.spot.y)
    return max(math.degrees(math.acos(min(float(cosine), 1))) - vertical.slack, 0)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _chance(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
