"""Pastes cut-out pictures onto a scene."""

import cv2
import numpy as np

from training.render.bodies import Array, Random


def paste(rng: Random, picture: Array, cutout: Array, width: float, shadow: float = 0.5) -> Array:
    """Lay a BGRA cut-out anywhere, at any angle, with a shadow. Returns how much it covers."""
    rows, columns = cutout.shape[:2]
    cutout = cutout[:, :: rng.choice([-1, 1])]
    scale = width / columns
    if scale < 0.7:
        cutout = cv2.blur(cutout, (round(1 / scale),) * 2)
    warp = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(0, 360), scale)
    reach = min(int(width * 0.7) + 4, len(picture))
    centre = rng.integers(len(picture), size=2)
    (left, top), (right, bottom) = (centre - reach).clip(0), (centre + reach).clip(0, len(picture))
    warp[:, 2] += centre - (left, top) - (columns / 2, rows / 2)
    layer = cv2.warpAffine(cutout, warp, (right - left, bottom - top))
    alpha, window = layer[..., 3] / np.float32(255), picture[top:bottom, left:right]
    cast = cv2.blur(np.roll(alpha, (rng.normal(0, 0.06, 2) * width).astype(int), (0, 1)), (9, 9))
    lit = (1 - alpha) * (1 - cast * shadow * rng.random())
    window[:] = window * lit[..., None] + layer[..., :3] * alpha[..., None]
    cover = np.zeros(picture.shape[:2], bool)
    cover[top:bottom, left:right] = alpha > 0.5
    return cover


def sticker(rng: Random, texture: Array) -> Array:
    """A square or round cut-out of any picture, as on a label, a stamp or a tile."""
    side = int(min(texture.shape[:2]) * rng.uniform(0.15, 0.6))
    y, x = rng.integers(np.array(texture.shape[:2]) - side)
    piece = cv2.resize(texture[y : y + side, x : x + side], (96, 96), interpolation=cv2.INTER_AREA)
    inside = np.hypot(*np.indices((96, 96)) - 47.5) < rng.choice([48, 58, 70])
    return np.dstack([piece, inside.astype(np.uint8) * 255])


def weathered(rng: Random, cutout: Array, tint: Array) -> Array:
    """A copy in another tint and contrast, with the grain that drawings lack."""
    colour = (cutout[..., :3] / np.float32(255)) ** rng.uniform(0.8, 1.8) * tint
    cells = int(rng.integers(4, 50))
    grain = cv2.resize(rng.standard_normal((cells, cells), np.float32), cutout.shape[1::-1])
    colour *= 1 + grain[..., None] * rng.uniform(0, 0.15)
    return np.dstack([(colour.clip(0, 1) * 255).astype(np.uint8), cutout[..., 3]])
