"""What a camera's earlier pictures say of it: whether it mirrors them, and which way is up."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.reader.detector import Spot
from vision.reader.mirror import Mirror
from vision.reader.vertical import TopDirection
from vision.reading import Image
from vision.scaling import shrink

BACKDROP, SAME_VIEW = (16, 12), 0.05  # its size, and the share by which an unmoved one may vary
KEPT = 7  # cubes. They are few, since over a bare cloth the camera can be moved unnoticed


@dataclass(frozen=True)
class Bearing:
    """The way that one die's top faced. If it lay flat, that is the vertical."""

    place: tuple[float, float]  # in widths of the picture
    up: tuple[float, float]  # the right and down parts of a unit vector
    backdrop: bytes  # the whole picture, tiny and grey


class Viewpoint:
    """Give the reader the same one with every frame of a camera."""

    def __init__(self) -> None:
        self.mirror = Mirror()
        # The last cubes. They show that a lone die leans, and which face of a d20 is on top.
        self._bearings: list[Bearing] = []

    def trade(
        self, seen: Iterable[TopDirection], spots: Sequence[Spot], image: Image
    ) -> list[TopDirection]:
        """Take in this picture's cubes, and give those from before that lay elsewhere."""
        now, width = backdrop_of(image), image.shape[1]
        # A die is read many times while it lies there, and must not vouch for itself.
        places = [(spot.x / width, spot.y / width, spot.size / width) for spot in spots]
        others = [
            each
            for each in self._bearings
            if all(math.dist(each.place, (x, y)) > size / 2 for x, y, size in places)
        ]
        new = [Bearing((x / width, y / width), (right, down), now) for x, y, right, down in seen]
        self._bearings = (others + new)[-KEPT:]
        return directions(others, now, width)


def directions(bearings: Iterable[Bearing], backdrop: bytes, width: int) -> list[TopDirection]:
    """Those that were taken under this view, in the pixels of a picture so wide."""
    true = (each for each in bearings if _is_same_view(each.backdrop, backdrop))
    return [(each.place[0] * width, each.place[1] * width, *each.up) for each in true]


def backdrop_of(image: Image) -> bytes:
    return cv2.cvtColor(shrink(image, *BACKDROP), cv2.COLOR_BGR2GRAY).tobytes()


def _is_same_view(then: bytes, now: bytes) -> bool:
    """Dice come and go, and the exposure changes, but most of the picture stays as it was."""
    if len(then) != len(now):
        return False
    first, second = np.log(np.frombuffer(then + now, np.uint8).reshape(2, -1) + 30.0)
    return bool(np.quantile(abs(first - second - np.median(first - second)), 0.8) < SAME_VIEW)
