"""Knows a die again by its small grey picture. Correlation ignores shadows, LEDs and exposure."""

import cv2
import numpy as np

from vision.motion import Shift
from vision.reader.detector import Spot
from vision.reading import Image
from vision.scaling import cut, shrink
from vision.watcher.views import View

WINDOW, PLAY = 32, 5  # pixels across the patch around a die, and how far the die may shift in it
WINDOW_SIZES = 1.35  # the patch's width, in die widths
ALIKE = 0.88  # correlation between two pictures of a die that has not turned
CLOSELY = 0.97  # and between two of one that has not even rocked
LOOSELY = 0.6  # and between two of which one is blurred or half in shadow


def patch(image: Image, spot: Spot) -> Image:
    side = spot.size * WINDOW_SIZES
    small = shrink(cut(image, spot.x, spot.y, side, side), WINDOW, WINDOW)
    return np.asarray(cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (3, 3), 0), "u1")


def match(look: Image, other: Image) -> tuple[float, Shift]:
    """How alike two patches are, and how many die widths the die lies further on in the other."""
    scores = cv2.matchTemplate(other, look[PLAY:-PLAY, PLAY:-PLAY], cv2.TM_CCOEFF_NORMED)
    _, best, _, (across, down) = cv2.minMaxLoc(scores)
    return best, ((across - PLAY) * WINDOW_SIZES / WINDOW, (down - PLAY) * WINDOW_SIZES / WINDOW)


def find_again(look: Image, spot: Spot, view: View, alike: float = ALIKE) -> Spot | None:
    """Where a die is now that lay at a spot in the last view, if it has not turned or gone."""
    for near in dict.fromkeys((moved(spot, view.shift), spot)):
        likeness, (across, down) = match(look, patch(view.image, near))
        if likeness >= alike:
            return moved(near, (across * spot.size, down * spot.size))
    return None


def moved(spot: Spot, shift: Shift) -> Spot:
    return Spot(spot.x + shift[0], spot.y + shift[1], spot.width, spot.height, spot.heat)
