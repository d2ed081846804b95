"""What uneven light and a cheap camera do to a picture."""

import cv2
import numpy as np

from training.render.bodies import Array, Random
from training.render.colours import LUMA
from training.render.surfaces import cloud


def dapple(rng: Random, picture: Array) -> Array:
    """Fall-off, patches of sun, and the shadows of things out of view."""
    side = 80
    gain = np.exp(cloud(rng, 1, side=side) * rng.uniform(0, 0.2))
    if rng.random() < 0.3:
        edge = cloud(rng, rng.uniform(1, 6), rng.choice([1, 4]), side) * rng.uniform(1, 15)
        gain *= 1 + (edge - rng.normal()).clip(0, 1) * rng.uniform(-0.6, 0.45)
    field = cv2.resize(cv2.merge([gain.astype("f4")] * 3), picture.shape[1::-1])
    return cv2.multiply(picture, field, dtype=cv2.CV_8U)


def vignette(rng: Random, picture: Array) -> Array:
    """Dark corners, from a gentle fall-off to the round frame of a lens hood."""
    out = np.hypot(*(np.indices((80, 80)) - rng.normal(40, 3, (2, 1, 1)))) / 40
    shade = ((out - rng.uniform(0.6, 1.15)) * rng.choice([1, 2, 15])).clip(0, 1)
    gain = (1 - shade * rng.uniform(0.4, 0.9)).astype("f4")
    field = cv2.resize(cv2.merge([gain] * 3), picture.shape[1::-1])
    return cv2.multiply(picture, field, dtype=cv2.CV_8U)


def _streak(rng: Random, length: float) -> Array:
    reach = int(length / 2) + 1
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    bearing = rng.uniform(0, np.pi)
    x, y = round(length / 2 * np.cos(bearing)), round(length / 2 * np.sin(bearing))
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), [1])
    return np.asarray(kernel / kernel.sum())


def smear(rng: Random, picture: Array, shows: Array, box: Array, most: float) -> None:
    """Blur one moving thing, by at `most` that share of its box."""
    width = box[2] - box[0]
    left, top, right, bottom = (box + width * np.array([-0.7, -0.7, 0.7, 0.7])).clip(0).astype(int)
    patch, kernel = (
        picture[top:bottom, left:right],
        _streak(rng, width * most * rng.uniform(0.2, 1)),
    )
    cover = cv2.filter2D(shows[top:bottom, left:right].astype("f4"), -1, kernel)
    cover = (cover * 3).clip(0, 1)[..., None]
    patch[:] = patch * (1 - cover) + cv2.filter2D(patch, -1, kernel) * cover


def whirl(rng: Random, crop: Array) -> Array:
    """A die that spins on the spot."""
    middle, size = (len(crop) / 2 - 0.5,) * 2, crop.shape[:2]
    turns = (cv2.getRotationMatrix2D(middle, a, 1) for a in np.linspace(0, rng.uniform(50, 200), 7))
    whirled = np.mean([cv2.warpAffine(crop, turn, size) for turn in turns], axis=0)
    out = np.hypot(*np.indices(size) - middle[0])[..., None] / len(crop)
    inside = ((0.42 - out) * 15).clip(0, 1)
    return np.asarray(whirled * inside + crop * (1 - inside), np.uint8)


def glare(rng: Random, crop: Array, centre: Array, reach: float, strength: float) -> Array:
    """A lamp's reflection. At a `strength` of 1, nothing can be seen within its reach."""
    offsets = np.indices(crop.shape[:2], np.float32)[::-1].transpose(1, 2, 0) - centre
    out = np.linalg.norm(offsets * rng.uniform(0.8, 1, 2), axis=2) / reach
    veil = strength * (1 + (1 - out) * rng.uniform(1.5, 5)).clip(0, 1)[..., None]
    return np.asarray(crop + (rng.uniform(240, 255, 3) - crop) * veil, np.uint8)


def engrave(rng: Random, picture: Array) -> Array:
    """Give markings the glints and shadows that run along one wall, or both, of a deep groove."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    across, down = cv2.Sobel(grey, -1, 1, 0) / 8, cv2.Sobel(grey, -1, 0, 1) / 8
    right, below, both = rng.normal(0, (0.8, 0.8, 0.7)).tolist()
    relief = right * across + below * down + both * cv2.magnitude(across, down)
    return cv2.add(picture, cv2.merge([relief] * 3), dtype=cv2.CV_8U)


def recolour(rng: Random, picture: Array, cast: float) -> Array:
    """Change white balance, saturation and now and then the hue."""
    saturation = 0 if rng.random() < 0.07 else rng.uniform(0.6, 1.35)
    mix = saturation * np.eye(3) + (1 - saturation) * LUMA
    if saturation:
        mix *= np.exp(rng.normal(0, cast, (3, 1)))
    if rng.random() < cast:
        mix = mix[rng.permutation(3)]
    return cv2.transform(picture, mix)


LEVELS = np.linspace(0, 1, 256)
GRAIN = np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)
GRAINS = (GRAIN, GRAIN[..., :1].repeat(3, 2), cv2.GaussianBlur(GRAIN, (0, 0), 0.9) * 2.5)


def photograph(rng: Random, picture: Array, blur: float) -> Array:
    """Exposure, focus, noise, sharpening and JPEG. `blur` is the most, in pixels."""
    luck = rng.random(7)
    if luck[0] < 0.35:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.3 + blur * luck[6])
    elif luck[0] < 0.42:
        picture = cv2.filter2D(picture, -1, _streak(rng, 3.5 * blur * luck[6]))
    gain = rng.uniform(0.2, 0.6) if luck[1] < 0.1 else rng.uniform(0.65, 1.4)
    curve = (LEVELS ** np.exp(rng.normal(0.03, 0.22)) + rng.uniform(-0.04, 0.08)) * gain
    picture = cv2.LUT(recolour(rng, picture, 0.08), (curve.clip(0, 1) * 255).astype(np.uint8))
    if luck[2] < 0.6:
        (height, width), (y, x) = picture.shape[:2], rng.integers(0, 190, 2)
        grain = GRAINS[rng.integers(3)][y:, x:]
        if max(height, width) > min(grain.shape[:2]):
            grain = np.pad(grain, [(0, height), (0, width), (0, 0)], "wrap")
        grain = grain[:height, :width]
        picture = cv2.addWeighted(picture, 1, grain, 9 * gain * luck[5] ** 2, 0, dtype=cv2.CV_8U)
    if luck[3] < 0.25:
        amount = rng.uniform(0.3, 1.5)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.blur(picture, (3, 3)), -amount, 0)
    if luck[4] < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 92))]
        jpeg = cv2.imencode(".jpg", picture, quality)[1]
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return picture


def harsh(rng: Random, picture: Array) -> Array:
    """Now and then the edge of a patch of sun, a dim room's noise, or far too much contrast."""
    luck, (height, width) = rng.random(), picture.shape[:2]
    if luck < 0.04:
        rows, columns = np.indices((height, width), np.float32) - height / 2
        angle, shift = rng.uniform(0, 7), rng.normal(0, height / 6)
        lit = (rows * np.cos(angle) + columns * np.sin(angle) + shift) * rng.uniform(0.2, 2)
        gain = 1 - lit.clip(0, 1) * rng.uniform(0.3, 0.65)
        return np.asarray(picture * gain[..., None], np.uint8)
    if luck < 0.09:
        y, x = rng.integers(0, 190, 2)
        grain, gain = GRAINS[rng.integers(3)][y : y + height, x : x + width], rng.uniform(0.25, 1)
        return cv2.addWeighted(picture, gain, grain, gain * rng.uniform(6, 16), 0, dtype=cv2.CV_8U)
    if luck < 0.14:
        gain, black = rng.uniform(1.1, 1.7), rng.uniform(0, 0.7) * picture.mean()
        return cv2.addWeighted(picture, gain, picture, 0, -gain * black)
    return picture
