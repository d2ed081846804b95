"""What the networks take and give. Training and the watcher share this file."""

import math

import cv2
import numpy as np

from vision.geometry import Array
from vision.reading import Image
from vision.stacking.views import CLOSE_ANCHOR, CLOSE_SCALE, CLOSE_SIZE

CELL = 8  # pixels across one cell of a map
SIDES = {"left": (-1, 0), "right": (1, 0), "near": (0, -1), "far": (0, 1)}
SIDE_REACH = 17.0  # millimetres from the anchor's middle to where a side die is looked for
TALLEST = 7  # dice in a tower, with its anchor
FITS = (None, "touching", "apart")
FEWER, SAME, SWAPPED, MORE = range(4)  # what became of a tower

# The build network's maps. Its kinds only help it to learn. These three say where something is.
COVER, ANCHOR_HEAT, SUMMIT_HEAT = 0, 1, 2
# Read at the anchor: it has moved since the earlier picture.
SHIFTED = 3
# Read at the tower's highest die.
LEVELS, GROWTH, TOP_KIND, TOP_SIZE = slice(4, 11), slice(11, 15), slice(15, 21), 21
# Read beside the anchor: a die is there; one is, if none was; one is, if one was; it is another.
OCCUPIED, CAME, STAYED, REPLACED = 22, 23, 24, 25
FIT, SIDE_KIND, SIDE_OFFSET, SIDE_SIZE = slice(26, 29), slice(29, 35), slice(35, 37), 37
BUILD_MAPS = 38
USUAL_BOX = 32.0  # pixels; sizes are logarithms of a share of this

# The hand network's row: how many fingers rest on the anchor (0 to 5), whether the player's own
# flat hand is over the build, and then three maps: hands, loose dice that were not there before,
# and the resting fingers' tips, from which it learned to count.
FINGERS, PALM, HAND_MAPS = slice(0, 6), 6, slice(7, None)

# The close-up network's row has one half for a side die and one for the tower's highest.
# Each says that a die has come there since the earlier picture, and gives the kind of the die.
CLOSE_UP = 64  # pixels across, which is 34 mm
IS_NEW, NEW_KIND = 0, slice(1, 7)


def close_up(picture: Image, middle: Array) -> Image:
    x, y = (middle - 0.5).tolist()
    return np.asarray(cv2.getRectSubPix(picture, (CLOSE_UP, CLOSE_UP), (x, y)), np.uint8)


def close_up_input(now: Image, before: Image) -> Image:
    """A close-up and how it differs from an earlier one. Its median tells the change of light."""
    ratios = (now[2::4, 2::4] + 4.0) / (before[2::4, 2::4] + 4.0)
    relit = cv2.transform(before, np.diag(np.median(ratios.reshape(-1, 3), axis=0)))
    gain = 32 / (float(np.mean(cv2.meanStdDev(now)[1])) + 2)
    return np.asarray(cv2.merge([now, cv2.addWeighted(now, gain, relit, -gain, 128)]), np.uint8)


def build_input(now: Image, before: Image, tilt: float) -> Image:
    """Two close views, the tilt, and the height at which each row crosses the anchor's vertical."""
    rows = np.arange(CLOSE_SIZE[1] - len(now), CLOSE_SIZE[1])
    heights = (CLOSE_ANCHOR[1] - rows) / CLOSE_SCALE / max(math.sin(tilt), 0.05)
    geometry = np.full((*now.shape[:2], 2), min(200 * tilt, 255), np.uint8)
    geometry[..., 1] = (64 + 1.6 * heights).clip(0, 255).astype(np.uint8)[:, None]
    return np.asarray(cv2.merge([compared(now, before), geometry]), np.uint8)


def compared(now: Image, before: Image) -> Image:
    """A picture and how it differs from an earlier one, whatever the exposure of each."""
    now, before = _levelled(now), _levelled(before)
    return np.asarray(cv2.merge([now, cv2.addWeighted(now, 1, before, -1, 128)]), np.uint8)


def _levelled(picture: Image) -> Image:
    mean, spread = cv2.meanStdDev(picture)
    gain = 32 / (float(np.mean(spread)) + 2)
    return np.asarray(
        cv2.transform(picture, np.hstack([gain * np.eye(3), 128 - gain * mean])), np.uint8
    )
