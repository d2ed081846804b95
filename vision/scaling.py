"""Cutting and resizing, the same in training as in the reader."""

import math
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vision.reading import Image


def _halved(image: Image) -> Image:
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * rows, : 2 * columns]
    return cast(Image, cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))


class Pyramid:
    """A picture and its halves, each made once, so that large crops cost no more than small."""

    def __init__(self, image: Image) -> None:
        self.image, self._levels = image, [image]

    def reduced(self, most: float) -> tuple[Image, int]:
        """The smallest copy that is at most so many times smaller, and how many times that is."""
        level = 0
        while 2 ** (level + 1) <= most and min(self._levels[level].shape[:2]) >= 2:
            level += 1
            if level == len(self._levels):
                self._levels.append(_halved(self._levels[-1]))
        return self._levels[level], 2**level

    def crop(self, x: float, y: float, width: float, side: int) -> Image:
        image, times = self.reduced(width / side)
        return shrink(cut(image, x / times, y / times, width / times, width / times), side, side)

    def warp(self, origin: ArrayLike, steps: NDArray[Any], size: tuple[int, int]) -> Image:
        """A picture with its corner at `origin`. The columns of `steps` span one of its pixels."""
        image, times = self.reduced(1.3 * math.sqrt(abs(np.linalg.det(steps))))
        first = (origin + steps.sum(axis=1) / 2) / times - 0.5
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        matrix = np.column_stack([steps / times, first])
        return cast(Image, cv2.warpAffine(image, matrix, size, flags=flags, borderMode=border))


def shrink(image: Image, width: int, height: int) -> Image:
    """Resize. Halving first looks like OpenCV's area filter and takes a fifth of the time."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = _halved(image)
    return cast(Image, cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR))


def cut(image: Image, x: float, y: float, width: float, height: float) -> Image:
    """The rectangle centred on a point. Past the picture's edge, the last pixel is repeated."""
    rows, columns = image.shape[:2]
    across, down = max(round(width), 2), max(round(height), 2)
    left = min(max(round(x - across / 2), 1 - across), columns - 1)
    top = min(max(round(y - down / 2), 1 - down), rows - 1)
    inside = image[max(top, 0) : top + down, max(left, 0) : left + across]
    if inside.shape[:2] == (down, across):
        return inside
    above, below = max(-top, 0), max(top + down - rows, 0)
    before, after = max(-left, 0), max(left + across - columns, 0)
    return cast(
        Image, cv2.copyMakeBorder(inside, above, below, before, after, cv2.BORDER_REPLICATE)
    )
