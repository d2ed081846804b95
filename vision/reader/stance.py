"""Whether a die lies flat on the table, leans on something, or sits on others."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.geometry import Pose
from vision.reader.confidence import logit
from vision.reader.crops import CropReader, Verdict
from vision.reader.detector import Spot
from vision.reader.towers import Tower, TowerReader
from vision.reader.vertical import EstimatedVertical, upright
from vision.scaling import Pyramid

Vertical = Pose | EstimatedVertical | None
SUSPECT = 0.1  # a die that is no likelier than this to be raised or cocked gets no second look
USUAL_LEAN = 9  # degrees, standing in for a lean that cannot be measured


@dataclass(frozen=True)
class Stance:
    raised: float = 0  # probabilities
    cocked: float = 0
    tower: Tower | None = None  # if one was looked for
    top: Verdict | None = None  # its top die afresh, if the first box framed that badly


class StanceJudge:
    def __init__(self, weights: Path, crops: CropReader) -> None:
        self._crops = crops
        self.towers = TowerReader(weights)

    def judge(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Stance:
        """The weights here are logistic fits to renders and to real flat dice."""
        if verdict.raised < SUSPECT and askew(verdict, vertical) < SUSPECT:
            return Stance()
        self._crops.look_again(picture, verdict)
        spot, cocked = verdict.spot, askew(verdict, vertical)
        if verdict.raised < SUSPECT:
            return Stance(cocked=cocked)
        # Cameras are mostly upright, which settles it when the die's own word is weak.
        down = (
            -vertical.up_at(spot.x, spot.y)[:2] if vertical else np.subtract((0, 0.1), verdict.up)
        )
        tower = self.towers.read(
            picture, spot, down, trust=1 if isinstance(vertical, Pose) else 0.5
        )
        top = self._reframed(picture, spot, tower.top) if tower.raised > 0.5 else None
        return Stance(max(_raised(v, tower) for v in (verdict, top) if v), cocked, tower, top)

    def _reframed(self, picture: Pyramid, spot: Spot, top: Spot) -> Verdict | None:
        """The first box of a tower's top die often takes in the die below."""
        if spot.distance(top) < 0.1 * top.size and max(spot.width, spot.height) < 1.15 * top.size:
            return None
        (verdict,) = self._crops.judge(picture, [top])
        self._crops.look_again(picture, verdict)
        return verdict if verdict.is_die else None


def _raised(verdict: Verdict, tower: Tower) -> float:
    evidence = logit(verdict.raised) + 0.8 * logit(tower.raised)
    return _chance(evidence - 4 - 0.6 * _unlikeness(verdict, 3))


def askew(verdict: Verdict, vertical: Vertical) -> float:
    """How likely it is that a die is cocked, by its looks and by its lean."""
    degrees = lean(verdict, vertical)
    measured = 0.26 * (USUAL_LEAN if degrees is None else min(degrees, 35))
    return _chance(1.15 * logit(verdict.cocked) + measured - 2 - _unlikeness(verdict, 5))


def _unlikeness(verdict: Verdict, plain: float) -> float:
    """Shadows and scraps of dice look askew, so what is less than plainly a die counts for less."""
    return max(plain - logit(verdict.presence), 0)


def lean(verdict: Verdict, vertical: Vertical) -> float | None:
    """Degrees between a die's top and the level. Only a cube's top is plain enough to measure."""
    if vertical is None or verdict.kind != "d6":
        return None
    cosine = upright(verdict.up.astype(float)) @ vertical.up_at(verdict.spot.x, verdict.spot.y)
    return max(math.degrees(math.acos(min(float(cosine), 1))) - vertical.slack, 0)


def _chance(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
