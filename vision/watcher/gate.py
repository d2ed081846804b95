"""The cheapest look, which is all that an idle tray gets."""

import cv2
import numpy as np

from vision import motion
from vision.events import Frame
from vision.reader.network import Floats

PIXELS = 128 * 96


def sample(frame: Frame) -> Floats:
    """A small grey picture, for which few of the frame's pixels are touched."""
    size = motion.size_for(frame.image, PIXELS)
    if frame.small is not None:
        return cv2.resize(frame.small, size).astype(np.float32)
    return cv2.cvtColor(cv2.resize(frame.image, size), cv2.COLOR_BGR2GRAY).astype(np.float32)
