"""Counts the dice under a die that may be sitting on others."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision import squaring
from vision.detector import Spot
from vision.faces import BENEATH, LEVEL
from vision.geometry import Array
from vision.network import Floats, Network, softmax
from vision.scaling import Pyramid

FRAMINGS = ((1.0, False), (1.0, True), (0.93, True), (1.08, False))  # zoom, and whether mirrored


@dataclass(frozen=True)
class Tower:
    levels: Floats  # the probability of each level, for its top die
    places: list[Spot]  # where dice beneath would be, from the top down

    @property
    def beneath(self) -> list[Spot]:
        return self.places[: int(self.levels[1:].argmax()) + 1]


class TowerReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "towers.onnx")

    def read(self, picture: Pyramid, top: Spot, down: Array) -> Tower:
        """`down` is roughly the way to the table, in the picture."""
        tower = self._look(picture, top, down, FRAMINGS[:1])
        if tower.levels[0] > 0.99:
            return tower
        if tower.levels[0] < 0.5:  # the tower itself shows the way better
            base = tower.beneath[-1]
            down = np.array([base.x - top.x, base.y - top.y])
        return self._look(picture, top, down, FRAMINGS)

    def _look(
        self, picture: Pyramid, top: Spot, down: Array, framings: tuple[tuple[float, bool], ...]
    ) -> Tower:
        centre, size = np.array([top.x, top.y]), max(top.width, top.height)
        axes = np.array([squaring.hanging(down, size * zoom, flip) for zoom, flip in framings])
        answers = self.network(np.array([squaring.strip(picture, centre, a) for a in axes]))
        beneath = answers[:, BENEATH].reshape(len(axes), -1, 3)
        centres = centre + (beneath[..., :2] @ axes.transpose(0, 2, 1)).mean(axis=0)
        sizes = (size * math.exp(zoom) for zoom in beneath[..., 2].mean(axis=0).clip(-1, 1))
        places = [
            Spot(x, y, s, s, top.heat) for (x, y), s in zip(centres.tolist(), sizes, strict=True)
        ]
        levels = softmax(answers[:, LEVEL]).mean(axis=0)
        return Tower(levels, places)
