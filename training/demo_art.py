"""Renders the demo's pictures: an empty tray, and dice tumbling onto each face.

Run as `python -m training.demo_art`.
"""

import cv2
import numpy as np

from training.render import colours, dice, surfaces
from training.render.bodies import Array, Body, Random, box, hull, rotation, yaw
from training.render.stage import LIGHT, View, draw
from vision.demo import ART, POSES, SPRITE

TUMBLES = 3  # for each face
PIXELS, TILT = 54, np.radians(20)


def _light() -> Array:
    light = np.zeros(1, LIGHT)
    light[0] = (
        (-0.36, 0.3, 0.883),
        (0.7, -0.5, 0.51),
        (0.6, 0, 0.8),
        0.5,
        0.15,
        0.48,
        0.05,
        0.3,
        0,
        0,
    )
    return light


def _tray(rng: Random) -> Array:
    view = View.of_table((960, 720), PIXELS, 42, TILT)
    nap = 1 + 0.035 * surfaces.cloud(rng, 220) + 0.015 * surfaces.cloud(rng, 12)
    felt = (colours.hsv(0.42, 0.72, 0.42) * 255 * nap[..., None]).astype(np.uint8)
    walls = []
    for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        wall = box((1.5 if across else 12, 1.5 if down else 12, 0.5), 0.12, (0.03, 0.08, 0.2))
        wall["centre"][:2] = across * 9.3, down * 7.6
        wall["vein"], wall["vein_contrast"], wall["gloss"] = (0.012, 0.035, 0.11), 0.8, 0.1
        wall["vein_scale"] = (7, 0.35, 7) if across else (0.35, 7, 7)
        walls.append(wall)
    return draw(view, view.lay(felt, PIXELS), walls, _light())[0]


def _sprite(die: Body) -> Array:
    """A die and its shadow on nothing, drawn at twice the size."""
    view = View.of_table((2 * SPRITE, 2 * SPRITE), 2 * PIXELS, 42, TILT)
    picture, owners = draw(
        view, np.full((2 * SPRITE, 2 * SPRITE, 3), 100, np.uint8), [die], _light()
    )
    solid = (owners >= 0)[..., None]
    alpha = np.where(solid, 255, (99 - picture[..., :1].astype(int)).clip(0) * 2.55)
    layers = np.dstack([picture * solid, alpha]).astype(np.uint8)
    return cv2.resize(layers, (SPRITE, SPRITE), interpolation=cv2.INTER_AREA)


def _tumble(rng: Random, value: int) -> Array:
    """A row of poses that slow down, and end flat on the table."""
    die = box((0.5, 0.5, 0.5), 0.1, (0.72, 0.84, 0.9))
    die["ink"], die["pip_radius"], die["pip_spread"], die["six_spread"] = (
        0.01,
        0.09,
        0.25,
        (0.23, 0.27),
    )
    die["ball"], die["pip_depth"], die["gloss"], die["shine"] = 0.78, 0.8, 0.5, 60
    dice.show(rng, die, value)
    rest, axis = yaw(rng.uniform(0, np.pi)), (rng.normal(0, 0.3), 1, rng.normal(0, 0.5))
    poses = []
    for left in np.linspace(1, 0, POSES):
        die["turn"] = rotation(axis, -13 * left**1.5) @ rest
        die["centre"][2] += die["rounding"] - hull(die)[:, 2].min()
        poses.append(_sprite(die))
    return np.hstack(poses)


def main() -> None:
    rng = np.random.default_rng(0)
    cv2.imwrite(str(ART / "tray.jpg"), _tray(rng), [cv2.IMWRITE_JPEG_QUALITY, 88])
    for number in range(6 * TUMBLES):
        poses = _tumble(rng, number // TUMBLES + 1)
        cv2.imwrite(str(ART / f"tumble-{number:02}.webp"), poses, [cv2.IMWRITE_WEBP_QUALITY, 92])


if __name__ == "__main__":
    main()
