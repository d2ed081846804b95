"""Renders a table with printed sheets on it, as a cheap camera would see it."""

import math
from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from vision.calibration import artwork, sheets
from vision.calibration.fitting import laid
from vision.geometry import Array, Pose, Size, Station
from vision.reading import Image

TABLE = 1600  # millimetres each way, and pixels of its texture
SIX_SEATS = {
    seat: laid(seat, x, y, math.radians(turn))
    for seat, (x, y, turn) in enumerate(
        [
            (-90, -110, 4),
            (90, -110, -7),
            (250, 30, 85),
            (100, 150, 176),
            (-100, 150, 188),
            (-250, 30, -93),
        ],
        start=1,
    )
}
TRAY = np.array([(-150.0, 110), (150, 110), (150, -110), (-150, -110)])


def module_3(distance: float, tilt: float, turn: float = 0, size: Size = (2304, 1296)) -> Pose:
    return Pose.looking((2304, 1296), 1774, distance, tilt, turn).resized(size)


def knocked(pose: Pose, turn: tuple[float, float, float], shift: Array | float = 0) -> Pose:
    """Turned by degrees about the picture's right, down and forward, and shifted by millimetres."""
    axes = np.asarray(cv2.Rodrigues(np.radians(turn))[0], float) @ pose.axes
    return Pose(pose.size, pose.focal, pose.eye + shift, axes)


@cache
def cloth(grain: float, seed: int = 0) -> Image:
    rng = np.random.default_rng(seed)
    blotches = sum(
        cv2.resize(rng.normal(0, grain, (cells, cells)).astype("f4"), (TABLE, TABLE))
        for cells in (30, 120, 300)
    )
    return np.asarray(np.clip(blotches + 105, 0, 255), np.uint8)


@cache
def _sheet(sheet: int, pixels_per_mm: int) -> Image:
    return artwork.texture(sheet, pixels_per_mm)[..., 0].copy()


@dataclass
class Scene:
    pose: Pose
    sheets: dict[int, Station] = field(default_factory=dict)
    table: Image = field(default_factory=lambda: cloth(12))
    tray: bool = False
    dice: list[tuple[float, float]] = field(default_factory=list)
    hands: list[tuple[float, float]] = field(default_factory=list)  # with an arm, to the near side
    light: float = 0.85
    slope: float = 0  # how much brighter the right of the picture is than the left
    noise: float = 2
    blur: float = 0.8

    def picture(self, seed: int = 0) -> Image:
        width, height = self.pose.size
        grey = np.zeros((height, width), np.uint8)
        self._lay(grey, self.table, np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * TABLE / 2)
        if self.tray:
            self._fill(grey, TRAY + np.sign(TRAY) * 12, 170)
            self._fill(grey, TRAY, 50)
        for sheet, place in self.sheets.items():
            fineness = min(math.ceil(1.5 * self.pose.scale_at(place.anchor)), artwork.FINE)
            self._lay(grey, _sheet(sheet, fineness), place.to_table(sheets.edge(sheet)))
        circle = np.array([(math.cos(a), math.sin(a)) for a in np.linspace(0, 2 * np.pi, 24)])
        for die in self.dice:
            self._fill(grey, np.sign(TRAY) * 8 + die, 240)
            self._fill(grey, circle * 2 + die, 20)
        for x, y in self.hands:
            self._fill(grey, circle * 45 + (x, y), 150)
            self._fill(
                grey, np.array([(x - 28, y), (x + 28, y), (x + 40, -400), (x - 40, -400)]), 140
            )
        lit = cv2.GaussianBlur(grey, (0, 0), self.blur).astype("f4")
        lit *= (self.light * (1 + self.slope * np.linspace(-0.5, 0.5, width))).astype("f4")
        lit += np.random.default_rng(seed).standard_normal(lit.shape, "f4") * self.noise
        return np.asarray(
            cv2.cvtColor(lit.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR), np.uint8
        )

    def _lay(self, grey: Image, texture: Image, corners: Array) -> None:
        # By its inner half, since a large texture's corners may be behind the camera.
        rows, columns = texture.shape
        source = np.array([(1, 1), (3, 1), (3, 3), (1, 3)]) * (columns / 4, rows / 4) - 0.5
        target = self.pose.project((corners + corners.mean(axis=0)) / 2) - 0.5
        warp = cv2.getPerspectiveTransform(source.astype("f4"), target.astype("f4"))
        cv2.warpPerspective(texture, warp, self.pose.size, grey, borderMode=cv2.BORDER_TRANSPARENT)

    def _fill(self, grey: Image, outline: Array, shade: int) -> None:
        pixels = ((self.pose.project(outline) - 0.5) * 16).round().astype(np.int32)
        cv2.fillPoly(grey, [pixels], (shade,), cv2.LINE_AA, 4)
