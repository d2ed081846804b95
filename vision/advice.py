"""Says, in players' words, what is wrong with the picture."""

import math
from collections import deque
from statistics import median

import cv2
import numpy as np

from vision.reader import Reader
from vision.reader.network import Floats
from vision.reading import Die, Image
from vision.scaling import cut, shrink

DARK = "The picture is too dark. Add a lamp."
SMALL = "The dice are too small in the picture. Move the camera closer."
BLURRED = "The picture is out of focus. Refocus the camera, or move it further away."
GLARE = "There is glare in the tray. Move the lamp to one side."
NOISY = "The picture is too noisy. Add a lamp, so that the camera needs less gain."
SLOW = "The picture is too slow to follow the dice. Add a lamp, or choose a smaller picture."
FLICKERING = "The picture is flickering. Try another lamp, or fix the camera's exposure."

LEAST_LIGHT = 36  # grey level of the brightest part of the picture
LEAST_SIZE = 24  # pixels across a die
LEAST_SHARPNESS = 0.4
LEAST_RATE = 7  # frames a second
MOST_NOISE, MOST_FLICKER = 0.03, 0.015  # the change between two frames, as a share of the light
STEADY = 2.0  # seconds that a fault must last, so that a passing hand is none


def fault(image: Image, dice: tuple[Die, ...]) -> str | None:
    step = len(image) // 60 + 1
    sample = np.asarray(cv2.cvtColor(image[::step, ::step], cv2.COLOR_BGR2GRAY), np.uint8)
    faces = [_face(image, die) for die in dice[:5]]
    # A black tray is not a dark room, so the dice have the last word.
    if max(np.percentile(part, 98) for part in (sample, *faces)) < LEAST_LIGHT:
        return DARK
    if _has_hot_spot(sample, step, dice):
        return GLARE
    if faces and median(die.size for die in dice) < LEAST_SIZE:
        return SMALL
    if faces and median(map(_sharpness, faces)) < LEAST_SHARPNESS:
        return BLURRED
    return None


def _specks(reader: Reader, image: Image) -> tuple[Die, ...]:
    """The dice that only a much enlarged picture shows. This is dear, so it is seldom done."""
    spots, _ = reader.glance(image, max(10, math.sqrt(image.size / 3) / 60))
    small = (spot for spot in spots if spot.heat > 0.5 and spot.size < LEAST_SIZE)
    return tuple(Die("d6", None, spot.box, spot.heat) for spot in small)


def _has_hot_spot(sample: Image, step: int, dice: tuple[Die, ...]) -> bool:
    """Whether a patch is burnt out. White dice that read well may be, and so may the table."""
    burnt = (sample > 250).astype(np.uint8)
    for die in dice:
        if not die.doubt:
            left, top, right, bottom = (edge // step for edge in die.box)
            burnt[top : bottom + 1, left : right + 1] = 0
    rows, columns = burnt.shape
    patches = cv2.connectedComponentsWithStats(burnt)[2][1:].tolist()
    return any(
        0.0015 < area / burnt.size < 0.1 and 0 < x < columns - width and 0 < y < rows - height
        for x, y, width, height, area in patches
    )


def sharpness_of(image: Image, die: Die) -> float:
    return _sharpness(_face(image, die))


def _face(image: Image, die: Die) -> Image:
    left, top, right, bottom = die.box
    patch = cut(image, *die.centre, right - left, bottom - top)
    return np.asarray(cv2.cvtColor(shrink(patch, 32, 32), cv2.COLOR_BGR2GRAY), np.uint8)


def _sharpness(face: Image) -> float:
    """The share of its steepest edges that a little more blur would take away."""
    grey = face.astype(np.float32)
    sharp, soft = (
        float(np.percentile(np.hypot(*np.gradient(picture)), 97))
        for picture in (grey, cv2.GaussianBlur(grey, (0, 0), 1.5))
    )
    return 1 - soft / max(sharp, 1e-3)


class Steadiness:
    """The faults that only a run of frames shows. A passing hand moves none of these medians."""

    def __init__(self) -> None:
        self._last: Floats | None = None
        self._intervals: deque[float] = deque(maxlen=15)
        self._noises: deque[float] = deque(maxlen=30)
        self._flickers: deque[float] = deque(maxlen=30)

    @property
    def noise(self) -> float:
        """A shaken camera adds to it now and then, so the lower quartile is taken."""
        return sorted(self._noises)[len(self._noises) // 4] if self._noises else 0

    @property
    def fault(self) -> str | None:
        if self._flickers and median(self._flickers) > max(MOST_FLICKER, self.noise / 2):
            return FLICKERING
        if self.noise > MOST_NOISE:
            return NOISY
        return SLOW if self._intervals and median(self._intervals) > 1 / LEAST_RATE else None

    def see(self, grey: Image, interval: float) -> None:
        """`grey` is a small picture that was sampled, not averaged, so that it keeps its noise."""
        # In four bands, since a lamp can make dark bands that run down the picture.
        now = grey[: len(grey) // 12 * 12 : 3, ::8].reshape(4, -1).astype(np.float32)
        before, self._last = self._last, now
        if before is None or before.shape != now.shape:
            return
        change, light = np.sort(now - before), max(float(now.mean()), 50)
        quartiles = change[:, [change.shape[1] * n // 4 for n in (1, 2, 3)]].tolist()
        self._intervals.append(interval)
        self._noises.append(min(upper - lower for lower, _, upper in quartiles) / 2 / light)
        self._flickers.append(sorted(abs(middle) for _, middle, _ in quartiles)[-2] / light)


class Adviser:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._specks: tuple[Die, ...] | None = None  # dice that are too small to read, if sought
        self._has_seen_dice = False
        self.steadiness = Steadiness()
        self.advice: str | None = None
        self._checked_at = self._since = -STEADY
        self._fault: str | None = None

    def is_due(self, at: float) -> bool:
        return abs(at - self._checked_at) >= 1

    def see(self, image: Image, dice: tuple[Die, ...], at: float, idle: float) -> None:
        """`idle` is the seconds for which nothing has happened."""
        self._has_seen_dice |= bool(dice)
        if idle < 1 or self._has_seen_dice:
            self._specks = None
        elif self._specks is None:
            self._specks = _specks(self._reader, image)
        self._checked_at, found = (
            at,
            fault(image, dice or self._specks or ()) or self.steadiness.fault,
        )
        if found != self._fault:
            self._fault, self._since = found, at
        if found is None or at - self._since >= STEADY:
            self.advice = found
