"""The reader on rendered situations that other builders report as hard."""

import cv2
import numpy as np
import pytest

from tests.rendered import BLACK, FELT, IVORY, NOT_YET, RED, die, photo
from training.render import clutter, sensor, surfaces
from training.render.bodies import TOP
from training.render.decals import DISCS, LOGOS, WORDS
from vision.calibration import artwork, sheets
from vision.reader import Reader

pytestmark = pytest.mark.slow

LOW_SUN = {"key": (0.75, 0.3, 0.59), "key_power": 1.2, "ambient": 0.15, "softness": 0.01}
FACES = [1, 2, 3, 4, 5, 6]


def six_dice(gap=2.6, turned=0.5, **make):
    places = [((index % 3 - 1) * gap, (index // 3 - 0.5) * gap) for index in range(6)]
    return [die(v, at, v * turned, **make) for v, at in zip(FACES, places, strict=True)]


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
    "touching": lambda: photo(six_dice(gap=1.22)),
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


@pytest.mark.parametrize(
    "picture",
    [with_sun_through_a_blind, lambda: photo(six_dice(gap=1.01, turned=0))],
    ids=["half in a patch of sun", "packed square, like dominoes"],
)
def test_these_dice_are_read_right_or_asked_about(reader, picture):
    reading = reader.read(picture())
    assert reading.dice
    assert reading.values == FACES or not reading.sure


@NOT_YET
def test_dice_packed_square_are_read_and_sure(reader):
    reading = reader.read(photo(six_dice(gap=1.01, turned=0)))
    assert (reading.values, reading.doubts) == (FACES, ())


@NOT_YET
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


@pytest.mark.parametrize("face", [1, 6])
def test_a_logo_is_scored_once_its_face_is_named(face):
    marked = die(6, decal_size=0.38, decal_ink=BLACK)
    marked["pips"][TOP], marked["decal"][TOP] = 0, LOGOS
    reading = Reader(logo=face).read(photo([marked, die(3, (3, 0))]))
    assert ([found.value for found in reading.dice], reading.doubts) == ([face, 3], ())


@pytest.mark.parametrize("die_size", [None, 46])
def test_regions_give_the_dice_whose_centres_lie_in_them(reader, die_size):
    picture = photo(six_dice())
    wanted = [found for found in reader.read(picture).dice if found.value in (2, 6)]
    reading = reader.read(picture, regions=[found.box for found in wanted], die_size=die_size)
    assert (reading.values, reading.doubts) == ([2, 6], ())
    for found, whole in zip(reading.dice, wanted, strict=True):
        assert found.box == pytest.approx(whole.box, abs=4)


@pytest.mark.parametrize("regions", [[], [(0, 0, 60, 60)], [(-50, 400, 30, 900)]])
def test_regions_of_bare_cloth_are_surely_empty(reader, regions):
    reading = reader.read(photo(six_dice()), regions=regions)
    assert (reading.dice, reading.doubts) == ((), ())


def test_a_glance_finds_where_the_dice_are(reader):
    spots, hands = reader.glance(photo(six_dice()), die_size=46)
    assert sum(spot.heat > 0.5 for spot in spots) == 6
    assert hands.max() < 0.5


def test_a_logo_that_passes_for_a_numeral_is_not_dropped_as_illegible(reader):
    for logo in range(40, 52):
        marked = die(6, angle=logo, colour=RED, decal_size=0.38, decal_ink=IVORY, ink=IVORY)
        marked["pips"][TOP], marked["decal"][TOP] = 0, LOGOS + logo
        reading = reader.read(photo([marked, die(3, (3, 0))], pixels=32))
        assert (len(reading.dice), reading.sure) == (2, False), logo


@pytest.mark.parametrize("tilt", [35, 42])
@pytest.mark.parametrize("pixels", [26, 34])
def test_a_die_close_behind_another(reader, tilt, pixels):
    picture = photo([die(5), die(2, (0.05, 1))], tilt=tilt, pixels=pixels)
    assert reader.read(picture).values == [2, 5]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_tilted_camera_on_its_side_or_upside_down(reader, turns):
    reading = reader.read(np.rot90(photo(six_dice(turned=0.3), tilt=44), turns).copy())
    assert reading.values == FACES
    assert not any(found.cocked or found.level for found in reading.dice)


@pytest.mark.parametrize("sheet", [sheets.TRAY, 1, 4])
def test_the_printed_sheets_are_not_dice(reader, sheet):
    paper = (artwork.texture(sheet, 46 / 16) * 0.85).astype(np.uint8)
    assert reader.read(photo([], table=paper, tilt=30)).dice == ()


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 3)])
def test_a_picture_of_any_shape_can_be_read(reader, shape):
    assert reader.read(np.full((*shape, 3), 90, np.uint8)).dice == ()


@pytest.mark.parametrize("value", [1, 2])
@pytest.mark.parametrize("make", ["round", "inset disc"])
def test_a_die_of_a_rarer_make_is_read(reader, make, value):
    body = die(value, pip_radius=0.07, pip_spread=0.17, ball=0.6 if make == "round" else 0.8)
    if make == "inset disc":
        body["decal"][:6], body["decal_size"], body["decal_ink"] = DISCS + 1, 0.4, RED
        body["ink"] = IVORY
    assert reader.read(photo([body, die(5, (3, 0))])).values == [value, 5]


@pytest.mark.parametrize("lost", [0.3, 0.5, 0.65])
def test_a_die_that_the_edge_cuts_is_listed_and_asked_about(reader, lost):
    picture = photo([die(5), die(4, (3, 0))], tilt=0)[:, round(297 + 46 * lost) :]
    cut, whole = reader.read(picture).dice
    assert (cut.box[0], cut.doubt) == (0, "A die is cut by the picture's edge.")
    assert (whole.value, whole.doubt) == (4, None)


def test_a_whole_die_at_the_edge_is_sure(reader):
    reading = reader.read(photo([die(5)], tilt=0)[:, 294:])
    assert (reading.values, reading.doubts) == ([5], ())


def test_a_picture_with_dark_corners_is_not_one_die(reader):
    picture = photo([die(3, (-2, 2), colour=RED, ink=IVORY), die(5, (2, -2))], (215, 215, 215))
    out = np.hypot(*np.indices((480, 480)) - 240)[..., None] / 340
    assert reader.read((picture[:, 80:560] * (1 - 0.7 * out**3)).astype(np.uint8)).values == [3, 5]


def worded(word, pixels):
    body = die(1, angle=word, decal_size=0.36, decal_ink=BLACK)
    body["pips"][TOP], body["decal"][TOP] = 0, WORDS + word
    return photo([body, die(3, (3, 0))], pixels=pixels)


@pytest.mark.parametrize("pixels", [26, 34, 60])
def test_a_word_on_a_face_is_never_scored(reader, pixels):
    for word in range(45):
        assert not reader.read(worded(word, pixels)).sure, word


@pytest.mark.parametrize("value", [2, 3, 4, 5, 6])
def test_the_pips_that_glare_leaves_are_not_scored(reader, value):
    picture = photo([die(value)], tilt=0)
    for seed, corner in enumerate([(-12, -12), (12, -12), (-12, 12), (12, 12)]):
        centre = np.add((320, 240), corner)
        reading = reader.read(sensor.glare(np.random.default_rng(seed), picture, centre, 11, 1))
        assert reading.values == [value] or not reading.sure, corner


@pytest.mark.parametrize("seed", range(4))
def test_dice_on_a_chequerboard_are_all_found(reader, seed):
    assert reader.read(photo(six_dice(), table=cloth(surfaces.tiles, seed))).values == FACES
