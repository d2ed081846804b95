"""Pastes the demo's pre-rendered pictures."""

from pathlib import Path

import cv2
import numpy as np

from vision.reading import Image

ART = Path(__file__).parent


def load(name: str) -> Image:
    return np.asarray(cv2.imread(str(ART / name), cv2.IMREAD_UNCHANGED), np.uint8)


def paste(picture: Image, sprite: Image, x: float, y: float) -> None:
    """Lay a sprite with its middle at a point. It may hang over the picture's edge."""
    rows, columns = sprite.shape[:2]
    left, top = round(x - columns / 2), round(y - rows / 2)
    window = picture[max(top, 0) : max(top + rows, 0), max(left, 0) : max(left + columns, 0)]
    if window.size:
        part = sprite[max(-top, 0) :, max(-left, 0) :][: len(window), : window.shape[1]]
        cover = part[..., 3].astype(np.float32) / 255
        window[:] = cv2.blendLinear(
            cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), window, cover, 1 - cover
        )
