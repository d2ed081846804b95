"""Which part of the picture is the tray."""

import math

import cv2
import numpy as np

from vision.events import Outline
from vision.reader.detector import Spot
from vision.reading import Image
from vision.watcher.trails import Trail


class Tray:
    """The whole picture, unless it is given an outline."""

    def __init__(self, outline: Outline | None, image: Image) -> None:
        self._corners = (np.array(outline) * image.shape[1::-1]).astype("f4") if outline else None

    def holds(self, spot: Spot) -> bool:
        return self._depth(spot) >= 0

    def was_visited_by(self, trail: Trail) -> bool:
        """Whether a die was ever in the tray or at its wall. If not, it is someone's spare."""
        return any(self._depth(spot) > -1 for spot in (*trail.path, trail.spot))

    def _depth(self, spot: Spot) -> float:
        """How many die widths inside the tray a spot is; negative outside."""
        if self._corners is None:
            return math.inf
        return cv2.pointPolygonTest(self._corners, (spot.x, spot.y), True) / spot.size
