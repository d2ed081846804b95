"""Gathers the signs that a die lies flat on the table, leans on something, or sits on others."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.geometry import Pose
from vision.reader.confidence import Signs, logit
from vision.reader.crops import CropReader, Verdict
from vision.reader.detector import Spot
from vision.reader.searching import CERTAIN_DIE
from vision.reader.towers import Tower, TowerReader
from vision.reader.vertical import EstimatedVertical, upright
from vision.scaling import Pyramid

Vertical = Pose | EstimatedVertical | None
SUSPECT = 0.1  # a die that is no likelier than this to be raised gets no second look
ASKEW = 16  # degrees of lean, which the errors in measuring a flat die seldom reach
USUAL_LEAN = 9  # degrees, standing in for a lean that cannot be measured


@dataclass(frozen=True)
class Stance:
    cocked: Signs | None = None
    # Of two cubes that disagree on the vertical, the signs cannot say which leans. But one does.
    is_askew: bool = False
    raised: Signs | None = None
    tower: Tower | None = None  # if one was looked for
    top: Verdict | None = None  # its top die afresh, if the first box framed that badly


class StanceJudge:
    def __init__(self, weights: Path, crops: CropReader) -> None:
        self._crops = crops
        self.towers = TowerReader(weights)

    def judge(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Stance:
        if verdict.raised > SUSPECT or may_lean(verdict, vertical):
            self._crops.look_again(picture, verdict)
        spot, degrees = verdict.spot, lean(verdict, vertical)
        # Shadows and scraps of dice look askew, so what is less than plainly a die counts for less.
        unlike = max(5 - logit(verdict.presence), 0)
        cocked = {"looks": logit(verdict.cocked), "unlike a die": unlike}
        if degrees is not None:
            how = "calibrated" if isinstance(vertical, Pose) else "estimated"
            cocked |= {how: 1, f"{how} lean": min(degrees, 35) / 10}
        cocked["not a cube"] = verdict.kind != "d6"
        is_askew = (degrees or 0) > ASKEW and verdict.presence > CERTAIN_DIE
        if verdict.raised < SUSPECT:
            return Stance(cocked, is_askew)
        # Cameras are mostly upright, which settles it when the die's own word is weak.
        down = (
            -vertical.up_at(spot.x, spot.y)[:2] if vertical else np.subtract((0, 0.1), verdict.up)
        )
        tower = self.towers.read(
            picture, spot, down, trust=1 if isinstance(vertical, Pose) else 0.5
        )
        top = self._reframed(picture, spot, tower.top) if tower.raised > 0.5 else None
        looks = logit(max(each.raised for each in (verdict, top) if each))
        raised = {"looks": looks, "tower": logit(tower.raised), "unlike a die": unlike}
        return Stance(cocked, is_askew, raised, tower, top)

    def _reframed(self, picture: Pyramid, spot: Spot, top: Spot) -> Verdict | None:
        """The first box of a tower's top die often takes in the die below."""
        if spot.distance(top) < 0.1 * top.size and max(spot.width, spot.height) < 1.15 * top.size:
            return None
        (verdict,) = self._crops.judge(picture, [top])
        self._crops.look_again(picture, verdict)
        return verdict if verdict.is_die else None


def may_lean(verdict: Verdict, vertical: Vertical) -> bool:
    """Whether a die's looks and its lean call for a closer look."""
    degrees = lean(verdict, vertical)
    return logit(verdict.cocked) + (USUAL_LEAN if degrees is None else degrees) / 4 > 0


def lean(verdict: Verdict, vertical: Vertical) -> float | None:
    """Degrees between a die's top and the level. Only a cube's top is plain enough to measure."""
    if vertical is None or verdict.kind != "d6":
        return None
    cosine = upright(verdict.up.astype(float)) @ vertical.up_at(verdict.spot.x, verdict.spot.y)
    return max(math.degrees(math.acos(min(float(cosine), 1))) - vertical.slack, 0)
