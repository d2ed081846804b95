"""The part of the picture that shows one station, and where things fall in it."""

from collections.abc import Iterable

import cv2
import numpy as np

from vision.geometry import Array, Pose, Station
from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reading import Image
from vision.scaling import cut, shrink
from vision.stacking.build import DIE, HEIGHT, SIDES, Standing
from vision.stacking.looks import PIXELS, Box

RADIUS, TALLEST = 78, 135  # millimetres around the anchor's spot, and above it
YARD = 54  # nothing that is built reaches this far out
_RING = np.array([(np.cos(a), np.sin(a), 0) for a in np.linspace(0, 2 * np.pi, 16, endpoint=False)])


class Window:
    """Its small pictures have a die about `PIXELS` wide, wherever the station is."""

    def __init__(self, pose: Pose, station: Station) -> None:
        self.pose, self.station = pose, station
        self.middle = np.array([*station.anchor, 0.0])
        self.die_pixels = pose.scale_at(self.middle) * DIE
        self.zoom = PIXELS / self.die_pixels
        outline = pose.project(self._cone(RADIUS))
        low = outline.min(axis=0).clip(0, np.subtract(pose.size, 16)).round()
        self._span = (np.minimum(outline.max(axis=0), pose.size) - low).clip(16).round()
        self._corner, self._slip = low, np.zeros(2)
        columns, rows = (self._span * self.zoom).round().clip(8).astype(int).tolist()
        self.shape = rows, columns
        self._scale = np.array([columns, rows]) / self._span
        yard = np.zeros(self.shape, np.uint8)
        corners = self.small(self._cone(YARD)).round().astype(np.int32)
        self.yard: Mask = np.asarray(cv2.fillConvexPoly(yard, cv2.convexHull(corners), [1])) > 0

    def _cone(self, radius: float) -> Array:
        rings = np.vstack([_RING * radius, _RING * 2 * DIE + (0, 0, TALLEST)])
        return np.asarray(rings + self.middle)

    def is_near(self, other: "Window") -> bool:
        """Whether two windows show a station at much the same place, the same way round."""
        mine, theirs = (
            each.pose.project(each.station.to_table([(0, 0), (0, 2 * DIE)]))
            for each in (self, other)
        )
        is_close = abs(mine - theirs).max() < 0.7 * self.die_pixels
        return bool(is_close and self.pose.size == other.pose.size)

    def crop(self, image: Image) -> Image:
        x, y = self._corner + self._slip + self._span / 2
        return cut(image, x, y, *self._span)

    def thumbnail(self, image: Image) -> Image:
        crop, (rows, columns) = self.crop(image), self.shape
        if self.zoom < 1 / 3:
            return shrink(crop, columns, rows)
        return np.asarray(cv2.resize(crop, (columns, rows)), np.uint8)  # a third of the time

    def follow(self, across: float, down: float) -> None:
        """Keep to a station that has slipped in the picture, by so many small pixels."""
        self._slip += np.round((across, down) / self._scale)

    def small(self, points: Array) -> Array:
        """Where points in space fall in the small picture."""
        return np.asarray((self.pose.project(points) - self._corner) * self._scale)

    def slide(self, die: Standing, across: float, down: float) -> Array:
        """The move along the table that shifts a die by so many small pixels."""
        x, y = self.pose.project(die.centre) + (across, down) / self._scale
        return self.pose.on_table(x, y, die.centre[2]) - die.centre

    def spot(self, die: Standing) -> Spot:
        """Where a die is in the crop."""
        x, y = (self.pose.project(die.centre) - self._corner).tolist()
        side = die.size * self.pose.scale_at(die.centre)
        return Spot(x, y, side, side, 0.5)

    def die_at(self, spot: Spot, floor: float = 0) -> Standing:
        """The die that a spot of the crop would be, if it stood `floor` above the table."""
        x, y = self._corner + (spot.x, spot.y)
        size = spot.size / self.pose.scale_at(self.pose.on_table(x, y, floor + DIE / 2))
        return Standing("", self.pose.on_table(x, y, floor + HEIGHT * size / 2), size)

    def frame_box(self, die: Standing) -> Box:
        """A die's box in the whole picture."""
        x, y = (self._corner + self._slip).astype(int).tolist()
        left, top, right, bottom = self.spot(die).box
        return left + x, top + y, right + x, bottom + y

    def patch(self, die: Standing) -> Box:
        """The middle of a die, in the small picture."""
        x, y = self.small(die.centre)
        half = 0.36 * self.spot(die).size * self.zoom
        return round(x - half), round(y - half), round(x + half), round(y + half)

    def mask(self, dice: Iterable[Standing], swell: float = 1) -> Mask:
        mask = np.zeros(self.shape, np.uint8)
        for die in dice:
            x, y = self.small(die.centre).clip(-9999, 9999)
            radius = 0.46 * swell * die.size * self.pose.scale_at(die.centre) * self.zoom
            cv2.circle(mask, (int(x), int(y)), round(radius), [1], -1)
        return mask.view(bool)

    def hides(self, one: Standing, other: Standing) -> bool:
        """Whether one die is in front of another, wherever the two overlap in the picture."""
        if abs(one.centre[2] - other.centre[2]) > other.height / 2 and one.place not in SIDES:
            return bool(one.centre[2] > other.centre[2])
        near, far = (np.linalg.norm((die.centre - self.pose.eye)[:2]) for die in (one, other))
        return bool(near < far)

    def visible(self, die: Standing, others: Iterable[Standing]) -> tuple[Mask, float]:
        """The part of a die that shows past others, and what share of it that is."""
        front = [other for other in others if other is not die and self.hides(other, die)]
        shows = self.mask([die]) & ~self.mask(front, 1.05)
        whole = np.pi * (0.46 * self.spot(die).size * self.zoom) ** 2
        return shows, min(np.count_nonzero(shows) / whole, 1)
