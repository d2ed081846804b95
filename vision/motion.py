"""The cheap test of whether anything moved, which spares the networks while the tray is idle."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.reader.network import Floats
from vision.reading import Image

Mask = NDArray[np.bool_]
PIXELS = 160 * 120
FAINTEST = 7  # grey levels of change


def thumbnail(image: Image) -> Floats:
    rows, columns = image.shape[:2]
    scale = math.sqrt(PIXELS / (rows * columns))
    width, height = max(round(columns * scale), 8), max(round(rows * scale), 8)
    grey = cv2.cvtColor(cv2.resize(image, (2 * width, 2 * height)), cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)


def changes(before: Floats, now: Floats) -> Mask:
    """Where detail differs. Light that changes smoothly, from an LED or the exposure, does not."""
    light = cv2.mean(now)[0]
    if not 1 / 2 < (light + 1) / (cv2.mean(before)[0] + 1) < 2:
        return np.ones(now.shape, bool)  # a lamp on or off: the two cannot be compared
    gain = (cv2.blur(now, (15, 15)) + 1) / (cv2.blur(before, (15, 15)) + 1)
    difference = cv2.blur(np.abs(now - before * gain), (2, 2))
    sample = np.sort(difference[::5, ::5], axis=None)
    noise = float(sample[len(sample) // 2])
    return np.asarray(difference > max(FAINTEST * min(light / 100, 1), 2.5, 5 * noise))
