"""Cuts out a numeral as if seen square on, or a tower as if upright, for training and reading."""

import math

import numpy as np

from vision.geometry import Array
from vision.reader.outputs import (
    OUTLINE,
    OUTLINE_MARGIN,
    PATCH,
    PATCH_MARGIN,
    STRIP,
    STRIP_DIE,
    STRIP_TOP,
)
from vision.reading import Image
from vision.scaling import Pyramid


def turn(angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def shape_of(sides: Array) -> tuple[float, float, float]:
    """The log size and the slant of a square whose sides, in the picture, are these two rows.

    How the square is turned within its own plane does not show in them.
    """
    (a, b), (_, c) = (sides.T @ sides).tolist()
    mean, spread = (a + c) / 2, max(math.hypot((a - c) / 2, b), 1e-9)
    most, least = math.log(mean + spread), math.log(max(mean - spread, 0.02 * mean))
    slant = (most - least) / 4 / spread
    return (most + least) / 4, slant * (a - c) / 2, slant * b


def axes_of(shape: Array) -> Array:
    """The sides of a square of that shape, as columns."""
    size, level, diagonal = shape.tolist()
    slant = max(math.hypot(level, diagonal), 1e-9)
    skew = np.array([[level, diagonal], [diagonal, -level]]) * math.sinh(slant) / slant
    return np.asarray(math.exp(size) * (math.cosh(slant) * np.eye(2) + skew))


def patch(picture: Pyramid, centre: Array, axes: Array) -> Image:
    """The columns of `axes` reach one numeral's height to its right, and below it."""
    return _square(picture, centre, axes * PATCH_MARGIN / PATCH, PATCH)


def outline(picture: Pyramid, centre: Array, axes: Array) -> Image:
    """Like a patch, but wide enough to show the edges of the numeral's face."""
    return _square(picture, centre, axes * OUTLINE_MARGIN / OUTLINE, OUTLINE)


def _square(picture: Pyramid, centre: Array, steps: Array, side: int) -> Image:
    return picture.warp(centre - steps.sum(axis=1) * side / 2, steps, (side, side))


def hanging(down: Array, size: float, mirrored: bool = False) -> Array:
    """Columns that reach one die across a tower, and one down it."""
    x, y = down * size / max(float(np.linalg.norm(down)), 1e-9)
    return np.array([[-y, x], [x, y]] if mirrored else [[y, x], [-x, y]], float)


def strip(picture: Pyramid, top: Array, axes: Array) -> Image:
    steps = axes / STRIP_DIE
    return picture.warp(top - steps @ (STRIP[0] / 2, STRIP_TOP), steps, STRIP)
