"""Cheap comparisons of small pictures, which spare the networks wherever nothing has changed."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.reader.network import Floats
from vision.reading import Image

Mask = NDArray[np.bool_]
Shift = tuple[float, float]  # pixels across and down
PIXELS = 160 * 120
FAINTEST = 7  # grey levels of change, in good light
LEAST = 3  # changed pixels that are more than noise
GRID = np.mgrid[0.12:0.88:5j, 0.12:0.88:5j].reshape(2, -1).T.astype(np.float32)  # points to follow
SMOOTH = (15, 15)  # pixels over which light is taken to be even


def size_for(image: Image, pixels: int = PIXELS) -> tuple[int, int]:
    """The width and height of a copy with about so many pixels."""
    rows, columns = image.shape[:2]
    scale = math.sqrt(pixels / (rows * columns))
    return max(round(columns * scale), 16), max(round(rows * scale), 16)


def colour_thumbnail(image: Image) -> Floats:
    width, height = size_for(image)
    double = cv2.resize(image, (2 * width, 2 * height))
    return cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)


def thumbnail(image: Image) -> Floats:
    return grey(colour_thumbnail(image))


def grey(picture: Floats) -> Floats:
    return cast(Floats, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def middle(values: Floats, share: float = 0.5) -> float:
    """The median, or another quantile, of a sparse sample, at a fraction of the cost of NumPy's."""
    sample = np.sort(values[::5, ::5], axis=None)
    return float(sample[int(len(sample) * share)])


def is_relit(before: Floats, now: Floats) -> bool:
    """Whether a lamp went on or off, so that the two cannot be compared."""
    return not 1 / 2.5 < (cv2.mean(now)[0] + 4) / (cv2.mean(before)[0] + 4) < 2.5


def faintest(picture: Floats | Image) -> float:
    """The grey levels of change that count, which are fewer in a dim picture."""
    return max(FAINTEST * min(cv2.mean(picture)[0] / 100, 1), 2)


def changes(before: Floats, now: Floats) -> Mask:
    """Where detail differs. Light that changes smoothly, from an LED or the exposure, does not."""
    if is_relit(before, now):
        return np.ones(now.shape, bool)
    was, light = cv2.blur(before, SMOOTH) + 1, cv2.blur(now, SMOOTH) + 1
    # A lamp multiplies the picture, and a camera's brightness control adds to it.
    multiplied, added = now - before * (light / was), now - before - (light - was)
    least = faintest(now)
    if 5 * middle(np.abs(added)) > least:  # the picture is noisy, and averaging cancels noise
        multiplied, added = cv2.blur(multiplied, (3, 3)), cv2.blur(added, (3, 3))
    difference = cast(Floats, cv2.blur(np.minimum(np.abs(multiplied), np.abs(added)), (2, 2)))
    return np.asarray(difference > max(least, 5 * middle(difference)))


def camera_shift(before: Floats, now: Floats) -> Shift | None:
    """How far the whole of a grey picture has moved, if it has."""
    # Only its detail is followed, since the bands that a lamp makes run down the picture too.
    before, now = (cast(Floats, each - cv2.blur(each, SMOOTH)) for each in (before, now))
    is_jolted = middle(np.abs(now - before)) > 0.7 * middle(np.abs(now)) > 1
    points = GRID * np.array(now.shape[::-1], np.float32)
    pair = cv2.convertScaleAbs(before, beta=128), cv2.convertScaleAbs(now, beta=128)
    # Points are followed only so far, so a jolt needs a first guess.
    jolt, strength = cv2.phaseCorrelate(before, now) if is_jolted else ((0, 0), 0)
    guesses = points + np.array(jolt, np.float32) * (strength > 0.3)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        *pair, points, guesses.copy(), winSize=(25, 25), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    steps = (ends - points)[found[:, 0] > 0]
    across, down = np.median(steps, axis=0).tolist() if len(steps) else (0, 0)
    if not 0.08 < math.hypot(across, down) < len(now) / 3:
        return None
    # A hand that crosses a plain cloth shifts too, but it betters the match in few parts.
    before, now = (cast(Floats, cv2.blur(picture, (3, 3))) for picture in (before, now))
    plain, moved = (
        cv2.resize(cv2.absdiff(picture, now), (6, 6), interpolation=cv2.INTER_AREA)
        for picture in (before, shifted(before, (across, down)))
    )
    better, worse = np.count_nonzero(moved < 0.85 * plain), np.count_nonzero(0.85 * moved > plain)
    return (across, down) if better > plain.size / 4 and better > 3 * worse else None


def shifted(picture: Floats, shift: Shift) -> Floats:
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    size = picture.shape[1], picture.shape[0]
    return cast(Floats, cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE))


def nearest_match(before: Floats, now: Floats) -> Floats:
    """`before`, with each pixel as like `now` as a shift of one pixel could make it."""
    square = np.ones((3, 3), np.uint8)
    return np.minimum(np.maximum(now, cv2.erode(before, square)), cv2.dilate(before, square))


def grown(mask: Mask, pixels: int) -> Mask:
    square = np.ones((2 * pixels + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(mask.view(np.uint8), square), np.uint8).view(bool)


def without_specks(mask: Mask) -> Mask:
    _, labels, patches, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (patches[:, cv2.CC_STAT_AREA] >= 2 * LEAST)[np.asarray(labels, np.int32)]


def mean_of(images: Sequence[Image]) -> Image:
    mean = images[0]
    for count, image in enumerate(images[1:], 2):
        mean = cast(Image, cv2.addWeighted(mean, 1 - 1 / count, image, 1 / count, 0))
    return mean
