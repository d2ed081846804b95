"""The reader on rendered situations that other builders report as hard."""

import cv2
import numpy as np
import pytest

from training.render import clutter, dice, surfaces
from training.render.bodies import TOP, box, polyhedron, yaw
from training.render.decals import LOGOS, NUMERALS, atlas
from training.render.stage import LIGHT, View, draw

FELT, IVORY, BLACK, RED = (50, 105, 40), (0.75, 0.8, 0.82), (0.01, 0.01, 0.01), (0.02, 0.02, 0.6)
LOW_SUN = {"key": (0.75, 0.3, 0.59), "key_power": 1.2, "ambient": 0.15, "softness": 0.01}
FACES = [1, 2, 3, 4, 5, 6]


def die(value, place=(0, 0), angle=0.0, colour=IVORY, **make):
    body = box((0.5, 0.5, 0.5), 0.09, colour)
    usual = {"ink": BLACK, "pip_radius": 0.09, "pip_spread": 0.26, "six_spread": (0.24, 0.28)}
    for name, setting in (usual | {"pip_depth": 0.7, "gloss": 0.4, "shine": 50} | make).items():
        body[name] = setting
    dice.show(np.random.default_rng(value), body, value)
    body["centre"][:2], body["turn"] = place, yaw(angle)
    return body


def six_dice(gap=2.6, turned=0.5, **make):
    places = [((index % 3 - 1) * gap, (index // 3 - 0.5) * gap) for index in range(6)]
    return [die(v, at, v * turned, **make) for v, at in zip(FACES, places, strict=True)]


def photo(bodies, table=FELT, tilt=10, pixels=46, **lamps):
    view = View.of_table((640, 480), pixels, 28, np.radians(tilt))
    light = np.zeros(1, LIGHT)
    light[0] = ((0.4, 0.3, 0.866), (-0.7, -0.5, 0.51), (0.8, 0, 0.6), 0.5, 0.2, 0.46, 0, 0.25, 0, 0)
    for name, setting in lamps.items():
        light[name] = setting
    texture = np.full((64, 64, 3), table, np.uint8) if isinstance(table, tuple) else table
    picture = draw(view, view.lay(texture, pixels), bodies, light, atlas())[0]
    noise = np.random.default_rng(0).normal(0, 2.5, picture.shape)
    return (cv2.GaussianBlur(picture, (3, 3), 0.6) + noise).clip(0, 255).astype(np.uint8)


def cloth(maker, seed=3):
    return maker(np.random.default_rng(seed)).clip(0, 255).astype(np.uint8)


def with_big_red_one():
    bodies = six_dice()
    for body in bodies:
        body["pip_radius"][1], body["ink"][[1, 4]] = 0.21, RED
    return photo(bodies)


def with_sun_through_a_blind():
    rows, columns = np.indices((480, 640))
    stripes = np.where((rows + 2 * columns) % 190 < 90, 1.15, 0.5)[..., None]
    hard = photo(six_dice(), **LOW_SUN)
    return (hard * stripes).clip(0, 255).astype(np.uint8)


SITUATIONS = {
    "plain": lambda: photo(six_dice()),
    "touching": lambda: photo(six_dice(gap=1.01, turned=0)),
    "side pips showing": lambda: photo(six_dice(), tilt=42),
    "glare": lambda: photo(
        six_dice(colour=RED, ink=IVORY, gloss=1), window=(0, 0.17, 0.98), glare=0.3
    ),
    "merged six": lambda: cv2.GaussianBlur(
        photo(six_dice(pip_radius=0.125, six_spread=0.24)), (0, 0), 1.2
    ),
    "the colour of the tray": lambda: photo(
        six_dice(colour=(np.array(FELT) / 255) ** 2, ink=IVORY)
    ),
    "white on white": lambda: photo(six_dice(), table=(222, 228, 230)),
    "translucent": lambda: photo(six_dice(colour=RED, ink=IVORY, clear=0.9), table=(190, 200, 205)),
    "big red one": with_big_red_one,
    "hard shadows": lambda: photo(six_dice(), **LOW_SUN),
    "dotted cloth": lambda: photo(six_dice(), table=cloth(surfaces.dotted)),
    "checked cloth": lambda: photo(six_dice(), table=cloth(surfaces.checks)),
    "dim": lambda: photo(six_dice()) // 5,
    "far away": lambda: photo(six_dice(), pixels=22),
    "close up": lambda: photo(six_dice(gap=1.5), pixels=125),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_every_face_is_read_and_sure(reader, situation):
    reading = reader.read(SITUATIONS[situation]())
    assert (reading.values, reading.doubts) == (FACES, ())


def test_dice_half_in_a_patch_of_sun_are_read_right(reader):
    assert reader.read(with_sun_through_a_blind()).values == FACES


def test_a_box_frames_its_die(reader):
    (found,) = reader.read(photo([die(4)], tilt=0)).dice
    assert found.box == pytest.approx((296, 216, 344, 264), abs=4)
    assert (found.kind, found.likely[0], found.level, found.cocked) == ("d6", 4, 0, False)


@pytest.mark.parametrize("maker", dict.fromkeys(surfaces.MAKERS))
def test_an_empty_tray_is_no_number(reader, maker):
    assert reader.read(photo([], table=cloth(maker))).dice == ()


@pytest.mark.parametrize("thing", [clutter.domino, clutter.keys, clutter.card, clutter.counter])
def test_things_that_resemble_dice_are_not_scored(reader, thing):
    for seed in range(4):
        reading = reader.read(photo(thing(np.random.default_rng(seed))))
        assert not (reading.sure and reading.dice)


def test_a_logo_is_found_and_asked_about(reader):
    marked = die(6, decal_size=0.38, decal_ink=BLACK)
    marked["pips"][TOP], marked["decal"][TOP] = 0, LOGOS
    reading = reader.read(photo([marked, die(3, (3, 0))]))
    assert [found.value for found in reading.dice] == [None, 3]
    assert "logo" in reading.doubts[0]


def test_a_d20_is_not_read_as_a_d6(reader):
    d20 = polyhedron("d20", 0.6, 0.02)
    d20["colour"], d20["decal_ink"], d20["decal_size"] = RED, IVORY, 0.2
    d20["decal"] = NUMERALS + 150 + np.arange(20)
    reading = reader.read(photo([d20]))
    assert ([(found.kind, found.value) for found in reading.dice], reading.sure) == (
        [("d20", None)],
        False,
    )


def test_a_stack_whose_side_shows_is_not_sure(reader):
    upper = die(5, angle=0.3)
    upper["centre"][2] = 1.5
    reading = reader.read(photo([die(3), upper], tilt=38))
    assert not reading.sure
    assert [found.level for found in reading.dice if found.value == 5] == [1]


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 3)])
def test_a_picture_of_any_shape_can_be_read(reader, shape):
    assert reader.read(np.full((*shape, 3), 90, np.uint8)).dice == ()
