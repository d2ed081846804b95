"""The arithmetic that both ways of calibrating share: a camera that explains flat points."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from vision.geometry import Array, Pose, Size, Station

# Seen from straight above, a long lens far away and a short one close by give the same picture.
# So every fit leans on a usual lens, which matters only where the picture cannot tell.
USUAL_FOCAL = 0.77  # of the picture's longer side: 66°, as a Camera Module 3 or a webcam
FOCAL_SPREAD = 0.25  # of its logarithm
STEEPEST = 65  # degrees of tilt


class CalibrationError(ValueError):
    """Says, in players' words, why the table could not be measured."""


def usual_focal(size: Size) -> float:
    return USUAL_FOCAL * max(size)


def camera(size: Size, focal: float, numbers: Array) -> Pose:
    """The pose for OpenCV's six numbers: a rotation vector and a translation."""
    axes = np.asarray(cv2.Rodrigues(numbers[:3])[0], float)
    return Pose(size, focal, -numbers[3:6] @ axes, axes)


def guesses(size: Size, focal: float, points: Array, pixels: Array) -> list[Array]:
    """The numbers of both cameras that could see flat points so, the likelier first."""
    lens = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    solid = np.column_stack([points, np.zeros(len(points))])
    found = []
    # IPPE gives both, but can fail on a view from exactly above.
    for method in (cv2.SOLVEPNP_ITERATIVE, cv2.SOLVEPNP_IPPE):
        _, turns, shifts, _ = cv2.solvePnPGeneric(solid, pixels, lens, np.zeros(4), flags=method)
        found.append(np.concatenate([turns[-1], shifts[-1]]).ravel().astype(float))
    return [numbers for numbers in found if np.isfinite(numbers).all()]


def least_squares(misses: Callable[[Array], Array], numbers: Array) -> tuple[float, Array]:
    """Levenberg–Marquardt: the least sum of squares, and the numbers that give it."""
    now, damping = misses(numbers), 1e-4
    for _ in range(40):
        nudges = np.eye(len(numbers)) * 1e-6
        slopes = np.array([misses(numbers + nudge) - now for nudge in nudges]) * 1e6
        normal = slopes @ slopes.T
        while damping < 1e6:
            damped = normal + damping * np.diag(normal.diagonal() + 1e-9)
            step = np.linalg.solve(damped, -slopes @ now)
            then = misses(numbers + step)
            if then @ then < now @ now:
                break
            damping *= 10
        else:
            break
        gain = now @ now - then @ then
        numbers, now, damping = numbers + step, then, damping / 10
        if gain < 1e-3:
            break
    return float(now @ now), numbers


def laid(sheet: int, x: float, y: float, turn: float) -> Station:
    return Station(sheet, (float(x), float(y)), (-math.sin(turn), math.cos(turn)))


def lay(places: Array, points: Array) -> tuple[float, float, float]:
    """The x, y and turn of a sheet that best bring its places to points of the table."""
    here, there = (part[:, 0] + 1j * part[:, 1] for part in (places, points))
    turn = float(np.angle(np.vdot(here - here.mean(), there - there.mean())))
    middle = there.mean() - here.mean() * np.exp(1j * turn)
    return middle.real, middle.imag, turn


def check(pose: Pose) -> None:
    if not (pose.eye[2] > 0 and pose.tilt <= STEEPEST):
        raise CalibrationError(
            f"The camera seems to be tilted more than {STEEPEST}°. Aim it down at the table."
        )
