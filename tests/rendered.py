"""Plain dice on plain cloth, rendered as a photo."""

import cv2
import numpy as np
import pytest

from training.render import dice, numerals
from training.render.bodies import TOP, box, yaw
from training.render.decals import LOGOS, atlas
from training.render.stage import LIGHT, View, draw
from vision.geometry import Pose

NOT_YET = pytest.mark.xfail(reason="the shipped weights get this wrong", strict=True)
FELT, IVORY, BLACK, RED = (50, 105, 40), (0.75, 0.8, 0.82), (0.01, 0.01, 0.01), (0.02, 0.02, 0.6)


def die(value, place=(0, 0), angle=0.0, colour=IVORY, **make):
    body = box((0.5, 0.5, 0.5), 0.09, colour)
    usual = {"ink": BLACK, "pip_radius": 0.09, "pip_spread": 0.26, "six_spread": (0.24, 0.28)}
    for name, setting in (usual | {"pip_depth": 0.7, "gloss": 0.4, "shine": 50} | make).items():
        body[name] = setting
    dice.show(np.random.default_rng(value), body, value)
    body["centre"][:2], body["turn"] = place, yaw(angle)
    return body


def marked(logo, place=(0, 0), angle=0.0):
    """A die with a logo on top."""
    body = die(6, place, angle, decal_size=0.38, decal_ink=BLACK)
    body["pips"][TOP], body["decal"][TOP] = 0, LOGOS + logo
    return body


def numbered(kind, seed=0, place=(0, 0), angle=0.0):
    """A red die with ivory numerals, in a make and a typeface that the seed picks."""
    body = numerals.numbered(np.random.default_rng(seed), kind)
    body["colour"], body["decal_ink"], body["gloss"] = RED, IVORY, 0.3
    for fancy in ("vein_contrast", "clear", "metal", "pip_metal", "rim", "decal_bare"):
        body[fancy] = 0
    body["centre"][:2], body["turn"] = place, yaw(angle) @ body["turn"]
    return body


def camera(tilt=10, pixels=46):
    return View.of_table((640, 480), pixels, 28, np.radians(tilt))


def pose(tilt, slack=0):
    view = camera(tilt)
    return Pose((640, 480), view.focal, view.eye * 16, view.axes, slack)


def photo(bodies, table=FELT, tilt=10, pixels=46, **lamps):
    view = camera(tilt, pixels)
    light = np.zeros(1, LIGHT)
    light[0] = ((0.4, 0.3, 0.866), (-0.7, -0.5, 0.51), (0.8, 0, 0.6), 0.5, 0.2, 0.46, 0, 0.25, 0, 0)
    for name, setting in lamps.items():
        light[name] = setting
    texture = np.full((64, 64, 3), table, np.uint8) if isinstance(table, tuple) else table
    picture = draw(view, view.lay(texture, pixels), bodies, light, atlas())[0]
    noise = np.random.default_rng(0).normal(0, 2.5, picture.shape)
    return (cv2.GaussianBlur(picture, (3, 3), 0.6) + noise).clip(0, 255).astype(np.uint8)
