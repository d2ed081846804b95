"""The two small pictures that are cut from a frame for each station. Lengths are millimetres.

Each is what a second camera in the same place would see if it were aimed at the station. So the
networks meet every station at one scale and one way up, wherever it lies and whatever the lens.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.geometry import Array, Pose, Size, Station
from vision.reading import Image

DIE = 16.0
CLOSE_SIZE, CLOSE_SCALE, CLOSE_ANCHOR = (96, 160), 1.5, (48, 112)
WIDE_SIZE, WIDE_SCALE, WIDE_ANCHOR = (128, 128), 1 / 1.75, (64, 52)
SHARPER = 1.25  # times as many pixels across a close-up's view as across the close view


@dataclass(frozen=True, eq=False)
class StationView:
    eye: Array
    size: Size
    rays: Array  # times (x, y, 1), the line of sight through that pixel
    tilt: float  # radians between the vertical and the line of sight to the anchor

    @classmethod
    def close(cls, eye: Array, anchor: ArrayLike) -> Self:
        """The build, with its tower pointing up the picture."""
        middle = np.append(anchor, DIE / 2)
        sight = (middle - eye) / np.linalg.norm(middle - eye)
        bearing = math.atan2(sight[1], sight[0])
        right = np.array([math.sin(bearing), -math.cos(bearing), 0])
        steps = np.column_stack([right, np.cross(sight, right)]) / CLOSE_SCALE
        return cls._aimed(eye, middle, steps, CLOSE_SIZE, CLOSE_ANCHOR)

    @classmethod
    def wide(cls, eye: Array, station: Station) -> Self:
        """The card and the table round it, as if from above, with the player at the bottom."""
        steps = np.vstack([station.axes.T * (1, -1), (0, 0)]) / WIDE_SCALE
        return cls._aimed(eye, np.append(station.anchor, DIE), steps, WIDE_SIZE, WIDE_ANCHOR)

    @classmethod
    def _aimed(cls, eye: Array, point: Array, steps: Array, size: Size, pixel: Size) -> Self:
        sight = point - eye
        tilt = math.atan2(math.hypot(*sight[:2]), -sight[2])
        return cls(eye, size, np.column_stack([steps, sight - steps @ pixel]), tilt)

    @property
    def sharper(self) -> Self:
        """The same view with more pixels."""
        size = round(self.size[0] * SHARPER), round(self.size[1] * SHARPER)
        return replace(self, size=size, rays=self.rays / (SHARPER, SHARPER, 1))

    @cached_property
    def _to_pixels(self) -> Array:
        return np.asarray(np.linalg.inv(self.rays).T, float)

    def project(self, points: ArrayLike) -> Array:
        """The pixels that show points (..., 3)."""
        seen = (np.asarray(points) - self.eye) @ self._to_pixels
        return np.asarray(seen[..., :2] / seen[..., 2:])

    def at_height(self, pixel: ArrayLike, height: float) -> Array:
        """The point that a pixel shows, if it is so far above the table."""
        ray = self.rays @ np.append(pixel, 1)
        return np.asarray(self.eye + ray * (height - self.eye[2]) / ray[2])

    def in_frame(self, pose: Pose, pixels: ArrayLike) -> Array:
        """Where pixels (n, 2) of this view are in the camera's own picture."""
        return pose.project(self.eye + np.insert(np.array(pixels, float), 2, 1, 1) @ self.rays.T)

    def cut(self, pose: Pose, image: Image) -> Image:
        """This view of a frame. What lies past the frame's edge is black."""
        width, height = pose.size
        lens = np.array([[pose.focal, 0, width / 2 - 0.5], [0, pose.focal, height / 2 - 0.5]])
        # At twice the size and then halved, so that fine print does not shimmer.
        doubled = np.array([[0.5, 0, 0.25], [0, 0.5, 0.25], [0, 0, 1]])
        warp = np.vstack([lens, (0, 0, 1)]) @ pose.axes @ self.rays @ doubled
        size, flags = (2 * self.size[0], 2 * self.size[1]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        large = cv2.warpPerspective(image, warp, size, flags=flags)
        return np.asarray(cv2.resize(large, self.size, interpolation=cv2.INTER_AREA), np.uint8)
