"""Counts the dice under a die that may be sitting on others."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.geometry import Array
from vision.reader import outputs, squaring
from vision.reader.detector import Spot
from vision.reader.network import Floats, Network, softmax
from vision.reader.outputs import OWNER, OWNER_KIND, PLACES, TOP_DIE
from vision.scaling import Pyramid

Framings = tuple[tuple[float, bool], ...]
FRAMINGS = ((1.0, False), (1.0, True), (0.93, True), (1.08, False))  # zoom, and whether mirrored
ON_THE_TABLE = 0.98  # one framing this certain that a die is on the table needs no more


@dataclass(frozen=True)
class Tower:
    levels: Floats  # the probability of each level, for its top die
    places: list[Spot]  # where its dice would be, from the top down
    kinds: Floats  # for each of those, the probability of each kind

    @property
    def raised(self) -> float:
        return 1 - float(self.levels[0])

    @property
    def top(self) -> Spot:
        return self.places[0]

    @property
    def beneath(self) -> list[Spot]:
        return self.places[1 : int(self.levels[1:].argmax()) + 2]


class TowerReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "towers.onnx")

    def read(self, picture: Pyramid, spot: Spot, down: Array, trust: float) -> Tower:
        """`spot` is roughly the top die, and `down` the right and down parts of the plumb line.

        `trust`, from 0 to 1, is how well the length of `down` is known.
        """
        tower = self._look(picture, spot, down, trust, FRAMINGS[:1])
        if tower.levels[0] > ON_THE_TABLE:
            return tower
        if tower.raised > 0.5:  # the tower itself shows both better
            spot, base = tower.top, tower.beneath[-1]
            way = np.array([base.x - spot.x, base.y - spot.y])
            down = way * np.linalg.norm(down) / max(spot.distance(base), 1e-6)
        return self._look(picture, spot, down, trust, FRAMINGS)

    def _look(
        self, picture: Pyramid, top: Spot, down: Array, trust: float, framings: Framings
    ) -> Tower:
        centre = np.array([top.x, top.y])
        sizes = max(top.width, top.height) * np.array([zoom for zoom, _ in framings])
        flips = (flip for _, flip in framings)
        axes = np.array([squaring.hanging(down, *how) for how in zip(sizes, flips, strict=True)])
        answers = self.network(np.array([squaring.strip(picture, centre, a) for a in axes]))
        found = answers[:, PLACES].reshape(len(axes), -1, 3)
        centres = centre + (found[..., :2] @ axes.transpose(0, 2, 1)).mean(axis=0)
        sides = (sizes[:, None] * np.exp(found[..., 2].clip(-1, 1))).mean(axis=0)
        rows = np.column_stack([centres, sides]).tolist()
        places = [Spot(x, y, side, side, top.heat) for x, y, side in rows]
        return Tower(_levels(answers, float(np.linalg.norm(down)), trust), places, _kinds(answers))


def _levels(answers: Floats, sine: float, trust: float) -> Floats:
    slant = min(max((sine - outputs.USUAL_SINE) / outputs.SINE_STEP, -2.5), 2)
    informed = answers[:, outputs.AT_SLANT] + slant * answers[:, outputs.PER_SLANT]
    return np.asarray(
        softmax(trust * informed + (1 - trust) * answers[:, outputs.LEVEL]).mean(axis=0)
    )


def _kinds(answers: Floats) -> Floats:
    """Each die's kind, by the vote of the cells that show it."""
    maps = answers[:, outputs.TOWER_COLUMNS :].reshape(len(answers), OWNER_KIND.stop, -1)
    cells = maps.swapaxes(1, 2).reshape(-1, OWNER_KIND.stop)
    shows = softmax(cells[:, OWNER])[:, TOP_DIE:] ** 2 + 1e-9
    return softmax((shows / shows.sum(axis=0)).T @ cells[:, OWNER_KIND])
