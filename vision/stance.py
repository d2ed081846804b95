"""Whether a die lies flat on the table, leans on something, or sits on others."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from vision.crops import CropReader, Verdict
from vision.detector import Spot
from vision.geometry import Pose
from vision.plumb import Plumb, upright
from vision.scaling import Pyramid
from vision.towers import TowerReader

Vertical = Pose | Plumb | None
SUSPECT = 0.04  # a die that is no likelier than this to be raised or cocked gets no second look
LEVEL = 9  # degrees from the table's own vertical that a flat die may seem to lean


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
        if max(verdict.raised, verdict.cocked) < SUSPECT and (lean(verdict, vertical) or 0) < LEVEL:
            return Stance()
        self._crops.look_again(picture, verdict)
        # Cameras are mostly upright, which settles it when the die's own word is weak.
        down = (
            -vertical.up_at(verdict.spot.x, verdict.spot.y)[:2]
            if vertical
            else (0, 0.1) - verdict.up
        )
        tower = self.towers.read(picture, verdict.spot, down)
        raised = 0.35 * _logit(verdict.raised) + 0.65 * _logit(1 - float(tower.levels[0]))
        cocked = 0.7 * _logit(verdict.cocked) + 0.3 * _logit(tower.leans)
        if (degrees := lean(verdict, vertical)) is not None:
            cocked = 0.5 * cocked + (degrees - 12) / 3
        return Stance(_chance(raised), _chance(cocked), tower.beneath)


def lean(verdict: Verdict, vertical: Vertical) -> float | None:
    """Degrees between a die's top and the level. Only a cube's top is plain enough to measure."""
    if vertical is None or verdict.kind != "d6":
        return None
    cosine = upright(verdict.up.astype(float)) @ vertical.up_at(verdict.spot.x, verdict.spot.y)
    return max(math.degrees(math.acos(min(cosine, 1))) - vertical.slack, 0)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _chance(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
