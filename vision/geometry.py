"""Where the camera, the tray and the players are.

The table is the plane z = 0, with z up, in millimetres. Pixels count from the picture's top left
corner, so the middle of the first one is (0.5, 0.5).
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Point = tuple[float, float]
Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Pose:
    """A pinhole camera over the table."""

    size: Size  # the picture's width and height
    focal: float  # in pixels
    eye: Array
    axes: Array  # rows: the picture's right, down and forward
    slack: float = 0  # degrees by which its vertical may be out, if it was only roughly measured

    @classmethod
    def looking(
        cls, size: Size, focal: float, distance: float, tilt: float, turn: float = 0
    ) -> Self:
        """Look at the origin, `tilt` degrees off straight down. With no `turn`, y points away."""
        slope, bearing = math.radians(tilt), math.radians(turn)
        right = np.array([math.cos(bearing), math.sin(bearing), 0])
        forward = np.array([-right[1], right[0], 0]) * math.sin(slope) - (0, 0, math.cos(slope))
        axes = np.array([right, np.cross(forward, right), forward])
        return cls(size, focal, -forward * distance, axes)

    @property
    def tilt(self) -> float:
        """Degrees off straight down."""
        return math.degrees(math.acos(np.clip(-self.axes[2, 2], -1, 1)))

    def project(self, points: ArrayLike) -> Array:
        """The pixels that show points (..., 3), or points (..., 2) of the table itself."""
        seen = (_in_space(points) - self.eye) @ self.axes.T
        flat = seen[..., :2] / np.maximum(seen[..., 2:], 0.1) * self.focal
        return np.asarray(flat + np.array(self.size) / 2)

    def on_table(self, x: ArrayLike, y: ArrayLike, height: float = 0) -> Array:
        """The point (..., 3) that a pixel shows, if it is `height` above the table."""
        ray = self._sight(x, y) @ self.axes
        return np.asarray(self.eye + ray * (self.eye[2] - height) / np.maximum(-ray[..., 2:], 1e-3))

    def scale_at(self, point: ArrayLike) -> float:
        """Pixels to a millimetre at a point, across the line of sight."""
        return self.focal / max(float((_in_space(point) - self.eye) @ self.axes[2]), 0.1)

    def up_at(self, x: float, y: float) -> Array:
        """The table's vertical as (right, down, towards the camera), seen through a pixel.

        The frame is the camera's own, turned the shortest way to look at that pixel. From straight
        above this is (0, 0, 1); in the middle of a tilted picture, (0, -sin, cos) of the tilt.
        """
        sight, up = self._sight(x, y), self.axes[:, 2]
        along = float(up @ sight)
        across = up[:2] - sight[:2] * (along + up[2]) / (1 + sight[2])
        return np.array([*across, -along])

    def resized(self, size: Size) -> Self:
        """The same camera for a scaled copy of its picture."""
        return replace(self, size=size, focal=self.focal * size[0] / self.size[0])

    def _sight(self, x: ArrayLike, y: ArrayLike) -> Array:
        across, down = np.subtract(x, self.size[0] / 2), np.subtract(y, self.size[1] / 2)
        ray = np.stack(np.broadcast_arrays(across, down, self.focal), axis=-1)
        return np.asarray(ray / np.linalg.norm(ray, axis=-1, keepdims=True))


def _in_space(points: ArrayLike) -> Array:
    given = np.asarray(points, float)
    if given.shape[-1] == 3:
        return given
    return np.concatenate([given, np.zeros_like(given[..., :1])], axis=-1)


@dataclass(frozen=True)
class Station:
    """Where one player builds."""

    seat: int  # from 1
    anchor: Point  # the spot for the anchor die
    facing: Point  # a unit vector, away from the player

    @property
    def axes(self) -> Array:
        """Rows: the player's right and far."""
        x, y = self.facing
        return np.array([[y, -x], [x, y]], float)

    def to_table(self, places: ArrayLike) -> Array:
        """Places (..., 2) to the player's right of the anchor spot and beyond it, on the table."""
        return np.asarray(np.asarray(places, float) @ self.axes + self.anchor)

    def from_table(self, points: ArrayLike) -> Array:
        """How far points are to the player's right of the anchor spot, and beyond it."""
        return np.asarray((np.asarray(points, float)[..., :2] - self.anchor) @ self.axes.T)


@dataclass(frozen=True, eq=False)
class Calibration:
    pose: Pose
    stations: tuple[Station, ...] = ()  # in order of seat
    tray: tuple[Point, ...] | None = None  # its corners on the table

    @property
    def outline(self) -> tuple[Point, ...] | None:
        """The tray's corners as shares of the picture's width and height."""
        if self.tray is None:
            return None
        return tuple((x, y) for x, y in (self.pose.project(self.tray) / self.pose.size).tolist())
