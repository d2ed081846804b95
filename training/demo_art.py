"""Renders the demo's pictures: an empty tray, and dice tumbling onto each face.

Run as `python -m training.demo_art`.
"""

from collections.abc import Iterator

import cv2
import numpy as np
import PIL.Image

from training.render import colours, decals, dice, numerals, surfaces
from training.render.bodies import POLYHEDRON, Array, Body, Random, box, hull, rotation, yaw
from training.render.stage import LIGHT, View, draw
from vision.demo import ART, POSES, SPRITE
from vision.demo.rolls import TUMBLES
from vision.reader.outputs import TEXTS

PIXELS, TILT = 54, np.radians(20)
HUES = {"d4": 0.08, "d8": 0.6, "d10": 0.78, "d100": 0.9, "d12": 0.66, "d20": 0.0}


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


def _sprite(*bodies: Body) -> Array:
    """Dice and their shadow on nothing, drawn at twice the size."""
    view = View.of_table((2 * SPRITE, 2 * SPRITE), 2 * PIXELS, 42, TILT)
    grey = np.full((2 * SPRITE, 2 * SPRITE, 3), 100, np.uint8)
    picture, owners = draw(view, grey, list(bodies), _light(), decals.atlas())
    solid = (owners >= 0)[..., None]
    alpha = np.where(solid, 255, (99 - picture[..., :1].astype(int)).clip(0) * 2.55)
    layers = np.dstack([picture * solid, alpha]).astype(np.uint8)
    return cv2.resize(layers, (SPRITE, SPRITE), interpolation=cv2.INTER_AREA)


def _pipped(rng: Random, value: int) -> Body:
    die = box((0.5, 0.5, 0.5), 0.1, (0.72, 0.84, 0.9))
    die["ink"], die["pip_radius"] = 0.01, 0.09
    die["pip_spread"], die["six_spread"] = 0.25, (0.23, 0.27)
    die["ball"], die["pip_depth"], die["gloss"], die["shine"] = 0.78, 0.8, 0.5, 60
    dice.show(rng, die, value)
    die["turn"] = yaw(rng.uniform(0, np.pi))
    return die


def _numbered(rng: Random, kind: str) -> dict[str, Body]:
    """One plain die of this kind, lying on each of its faces, by the numeral that it shows."""
    die = numerals.numbered(rng, kind, 0.95)
    while die["shape"] != POLYHEDRON or die["decal_shift"] < 0:  # the commonest make
        die = numerals.numbered(rng, kind, 0.95)
    die["colour"], die["decal_ink"] = colours.hsv(HUES[kind], 0.85, 0.62) ** 2, 0.9
    die["vein_contrast"] = die["clear"] = die["metal"] = die["rim"] = die["pip_metal"] = 0
    die["decal_bare"], die["decal_narrow"], die["pip_depth"], die["gloss"] = 0, 0, 0.6, 0.3
    die["decal_size"] = 0.9 * numerals.MEASURES[kind][2]
    eye = 42 * np.array([0, -np.sin(TILT), np.cos(TILT)])
    faces: dict[str, Body] = {}
    while len(faces) < die["faces"]:
        numerals.rolled(rng, die)
        die["turn"] = yaw(rng.uniform(0, 2 * np.pi)) @ die["turn"]
        faces[TEXTS[numerals.showing(die, eye)[0]]] = die.copy()
    return faces


def _tumble(rng: Random, die: Body, onto: Body | None = None) -> Array:
    """A row of poses that slow down, and end with the die turned as it is now."""
    rest, axis = die["turn"].copy(), (rng.normal(0, 0.3), 1, rng.normal(0, 0.5))
    poses = []
    for left in np.linspace(1, 0, POSES):
        die["turn"] = rotation(axis, -13 * left**1.5) @ rest
        die["centre"][2] += die["rounding"] - hull(die)[:, 2].min() + (onto is not None)
        poses.append(_sprite(die) if left or onto is None else _sprite(onto, die))
    return np.hstack(poses)


def _tumbles(rng: Random) -> Iterator[tuple[str, Array]]:
    for number in range(6 * TUMBLES):
        yield f"tumble-{number:02}", _tumble(rng, _pipped(rng, number // TUMBLES + 1))
    for kind in HUES:
        for text, die in _numbered(rng, kind).items():
            yield f"{kind}-{text}", _tumble(rng, die)
    leaning = _pipped(rng, 5)
    leaning["turn"] = rotation((0, 1, 0), np.radians(35))
    yield "cocked", _tumble(rng, leaning)
    under, over = _pipped(rng, 2), _pipped(rng, 4)
    under["centre"][:2], over["centre"][:2] = (0, -0.25), (0.1, -0.15)  # so that the top fits
    yield "stack-bottom", _tumble(rng, under)
    yield "stack-top", _tumble(rng, over, onto=under)


def main() -> None:
    rng = np.random.default_rng(0)
    cv2.imwrite(str(ART / "tray.jpg"), _tray(rng), [cv2.IMWRITE_JPEG_QUALITY, 88])
    for name, poses in _tumbles(rng):
        picture = PIL.Image.fromarray(cv2.cvtColor(poses, cv2.COLOR_BGRA2RGBA))
        picture.save(ART / f"{name}.webp", quality=88, alpha_quality=60)


if __name__ == "__main__":
    main()
