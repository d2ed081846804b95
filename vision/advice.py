"""Says, in players' words, what is wrong with the picture."""

from statistics import median

import cv2
import numpy as np

from vision.reading import Die, Image
from vision.scaling import shrink

DARK = "The picture is too dark. Add a lamp."
SMALL = "The dice are too small in the picture. Move the camera closer."
BLURRED = "The picture is out of focus. Refocus the camera, or move it further away."
GLARE = "There is glare on the dice. Move the lamp to one side."

LEAST_LIGHT = 36  # grey level of the brightest part of the picture
LEAST_SIZE = 24  # pixels across a die
LEAST_SHARPNESS = 0.42
STEADY = 2.0  # seconds that a fault must last, so that a passing hand is none


def fault(image: Image, dice: tuple[Die, ...]) -> str | None:
    sample = image[:: len(image) // 60 + 1, :: len(image) // 60 + 1].max(axis=2)
    faces = [_face(image, die) for die in dice[:8] if die.size >= 4]
    # A black tray is not a dark room, so the dice have the last word.
    if max(np.percentile(part, 98) for part in (sample, *faces)) < LEAST_LIGHT:
        return DARK
    if not faces:
        return None
    if median(die.size for die in dice) < LEAST_SIZE:
        return SMALL
    if median(map(_sharpness, faces)) < LEAST_SHARPNESS:
        return BLURRED
    if any(die.doubt and (_face(image, die) > 248).mean() > 0.3 for die in dice[:8] if die.size >= 4):
        return GLARE
    return None


def _face(image: Image, die: Die) -> Image:
    left, top, right, bottom = die.box
    patch = image[top : max(bottom, top + 1), left : max(right, left + 1)]
    return np.asarray(cv2.cvtColor(shrink(patch, 32, 32), cv2.COLOR_BGR2GRAY), np.uint8)


def _sharpness(face: Image) -> float:
    """The share of its steepest edges that a little more blur would take away."""
    grey = face.astype(np.float32)
    sharp, soft = (
        float(np.percentile(np.hypot(*np.gradient(picture)), 97))
        for picture in (grey, cv2.GaussianBlur(grey, (0, 0), 1.5))
    )
    return 1 - soft / max(sharp, 1e-3)


class Adviser:
    def __init__(self) -> None:
        self.advice: str | None = None
        self._checked_at = self._since = -STEADY
        self._fault: str | None = None

    def see(self, image: Image, dice: tuple[Die, ...], at: float) -> None:
        if abs(at - self._checked_at) < 1:
            return
        self._checked_at, found = at, fault(image, dice)
        if found != self._fault:
            self._fault, self._since = found, at
        if found is None or at - self._since >= STEADY:
            self.advice = found
