"""The cheapest look, which is all that an idle tray gets."""

from typing import cast

import cv2
import numpy as np

from vision import motion
from vision.events import Frame
from vision.motion import LEAST
from vision.reading import Image

PIXELS = 128 * 96


def sample(frame: Frame) -> Image:
    """A small grey picture, for which few of the frame's pixels are touched."""
    size = motion.size_for(frame.image, PIXELS)
    if frame.small is not None:
        return cast(Image, cv2.resize(frame.small, size))
    return cast(Image, cv2.cvtColor(cv2.resize(frame.image, size), cv2.COLOR_BGR2GRAY))


def differ(before: Image, now: Image) -> bool:
    """Whether anything has moved between two samples."""
    plain = cv2.blur(cv2.absdiff(before, now), (2, 2))
    if np.count_nonzero(plain > motion.faintest(now)) < LEAST:
        return False  # as it nearly always is, and the light need not be allowed for
    changed = motion.changes(before.astype(np.float32), now.astype(np.float32))
    return int(np.count_nonzero(changed)) >= LEAST
