"""Measures the camera without a printer, from the corners of a tray of roughly known size."""

import math
from itertools import combinations

import cv2
import numpy as np

from vision.calibration import fitting
from vision.calibration.fitting import CalibrationError
from vision.events import Outline
from vision.geometry import Array, Point, Pose, Size

TAP_ERROR = 0.006  # of the picture's longer side: two pixels on a phone
SHAPE_SPREAD = 0.07  # how far off a guessed ratio of length to width is
SHORTEST, LONGEST = 50, 2000  # millimetres along a side
WORST_FIT = 25  # five standard deviations


def crosses_itself(corners: Outline) -> bool:
    def parts(side: tuple[Point, Point], other: tuple[Point, Point]) -> bool:
        """Whether the line through `side` has the ends of `other` on opposite hands."""
        (x1, y1), (x2, y2) = side
        first, second = ((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1) for x, y in other)
        return first * second < 0

    sides = zip(corners, (*corners[1:], corners[0]), strict=True)
    return any(parts(one, other) and parts(other, one) for one, other in combinations(sides, 2))


def measure(corners: Outline, sides: Point, size: Size) -> Pose:
    """The corners go round the tray from any one, either way; the sides are in either order."""
    if not all(SHORTEST <= side <= LONGEST for side in sides):
        raise CalibrationError(f"A tray's sides are from {SHORTEST // 10} to {LONGEST // 10} cm.")
    pixels = np.multiply(corners, size)
    if len(pixels) != 4 or not cv2.isContourConvex(pixels.astype("f4")):
        raise CalibrationError("Tap the four corners in order, going round the tray.")
    if cv2.contourArea(pixels.astype("f4"), oriented=True) < 0:
        pixels = pixels[::-1].copy()
    usual = fitting.usual_focal(size)
    square = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * math.sqrt(sides[0] * sides[1]) / 2

    def camera(numbers: Array) -> Pose:
        return fitting.camera(size, usual * math.exp(np.clip(numbers[6], -2, 2)), numbers)

    def rectangle(shape: float) -> Array:
        return np.asarray(square * np.exp(np.clip([shape / 2, -shape / 2], -4, 4)))

    def misses(numbers: Array) -> Array:
        gaps = (camera(numbers).project(rectangle(numbers[7])) - pixels) / (TAP_ERROR * max(size))
        out_of_shape = (abs(numbers[7]) - abs(told)) / SHAPE_SPREAD
        return np.append(gaps, [numbers[6] / fitting.FOCAL_SPREAD, out_of_shape])

    told = math.log(sides[0] / sides[1])
    fits = [
        fitting.least_squares(misses, np.append(guess, [0, shape]))
        for shape in (told, -told)
        for guess in fitting.guesses(size, usual, rectangle(shape), pixels)
    ]
    cost, numbers = min(fits, key=lambda fit: fit[0], default=(math.inf, np.zeros(8)))
    if cost > WORST_FIT:
        raise CalibrationError(
            "Those corners do not fit a rectangle of that size. Check the size, or tap them again."
        )
    fitting.check(camera(numbers))
    return camera(numbers)
