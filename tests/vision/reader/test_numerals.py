"""Dice with numerals, on renders."""

from functools import partial
from itertools import product

import numpy as np
import pytest

from tests.rendered import camera, die, numbered, photo, pose
from training.render import decals, numerals
from training.render.bodies import TOP
from vision.reader import Viewpoint, outputs, squaring
from vision.reader.numerals import PRINTED
from vision.reader.outputs import TEXTS

pytestmark = pytest.mark.slow

KINDS = ["d4", "d6", "d8", "d10", "d100", "d12", "d20"]
PIXELS = 75


def value(body, kind, tilt):
    text = TEXTS[numerals.showing(body, camera(tilt, PIXELS).eye)[0]]
    return next(v for (k, v), printed in PRINTED.items() if (k, printed) == (kind, text))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_at_any_turn_and_never_sure_and_wrong(reader, kind):
    right = 0
    for seed in range(8):
        body, tilt = numbered(kind, seed, angle=0.9 * seed), (5, 30)[seed % 2]
        reading = reader.read(photo([body], tilt=tilt, pixels=PIXELS), pose(tilt))
        exact = [(d.kind, d.value) for d in reading.dice] == [(kind, value(body, kind, tilt))]
        assert exact or not reading.sure
        right += exact
    assert right >= 7


@pytest.mark.parametrize("text", ["6.", "9.", "6_", "9_"])
@pytest.mark.parametrize("angle", [0, 1.5, 3.1])
def test_six_and_nine_are_told_apart_by_their_dot_or_line(reader, text, angle):
    body = numbered("d12", angle=angle)
    body["decal_size"], body["decal_shift"] = 0.33, 0  # leaves room for the mark
    body["decal"][(body["normal"] @ body["turn"][2]).argmax()] = decals.NUMERALS + decals.SET.index(
        text
    )
    assert reader.read(photo([body], pixels=PIXELS)).values == [int(text[0])]


@pytest.mark.parametrize("by_corner", [True, False])
def test_a_d4_is_read_at_its_top_or_its_bottom(reader, by_corner):
    makes = (numbered("d4", seed) for seed in range(50))
    body = next(b for b in makes if b["faces"] == 4 and (b["decal_shift"] > 0) == by_corner)
    assert reader.read(photo([body], tilt=30, pixels=PIXELS)).values == [value(body, "d4", 30)]


@pytest.mark.parametrize("seed", range(4))
def test_a_d20_seen_from_one_side_is_asked_about_unless_the_vertical_is_known(reader, seed):
    body = numbered("d20", seed, angle=0.9 * seed)
    picture = photo([body], tilt=38, pixels=PIXELS)
    guessed, calibrated = reader.read(picture), reader.read(picture, pose(38))
    assert any("seen from one side" in doubt for doubt in guessed.doubts)
    assert (calibrated.sure, calibrated.values) == (True, [value(body, "d20", 38)])


@pytest.mark.parametrize("seed", range(4))
def test_a_live_table_knows_the_top_of_a_d20_from_the_cubes_thrown_before(reader, seed):
    read, body = (
        partial(reader.read, viewpoint=Viewpoint()),
        numbered("d20", seed, angle=0.9 * seed),
    )
    read(photo([die(3, (-2, 0), 1), die(5, (2, 0), 2)], tilt=38, pixels=PIXELS))
    reading = read(photo([body], tilt=38, pixels=PIXELS))
    assert (reading.sure, reading.values) == (True, [value(body, "d20", 38)])


def test_a_d10_of_any_make_is_never_scored_as_a_d8_even_with_its_outline_hidden(reader):
    readings = []
    for seed in range(40):
        body, rng = numbered("d10", seed, angle=seed), np.random.default_rng(seed)
        numerals.reshape_d10(rng, body)
        numerals.rolled(rng, body)
        picture = photo([body], tilt=5, pixels=PIXELS)
        picture[268 if seed % 2 else 480 :] = 200
        readings.append(reader.read(picture))
    kinds = [found.kind for reading in readings if reading.sure for found in reading.dice]
    assert set(kinds) == {"d10"}
    assert len(kinds) >= 20


def test_a_die_with_nothing_to_read_is_never_scored(reader):
    body = numbered("d12")
    body["decal"][(body["normal"] @ body["turn"][2]).argmax()] = 0
    assert not reader.read(photo([body], pixels=PIXELS)).sure


def test_every_face_of_its_kind_is_offered_likeliest_first(reader):
    body = numbered("d12")
    (found,) = reader.read(photo([body], pixels=PIXELS)).dice
    assert (found.likely[0], sorted(found.likely)) == (value(body, "d12", 10), [*range(1, 13)])


def test_pips_and_numerals_are_read_side_by_side(reader):
    d6, d20 = numbered("d6", place=(-2, 0)), numbered("d20", place=(2, 0))
    reading = reader.read(photo([d6, die(5), d20], pixels=PIXELS))  # the cubes give the vertical
    assert [(found.kind, found.value) for found in reading.dice] == [
        ("d6", value(d6, "d6", 10)),
        ("d6", 5),
        ("d20", value(d20, "d20", 10)),
    ]


def test_the_kinds_of_dice_in_known_boxes(reader):
    bodies = [numbered("d8", place=(-2, 0)), die(5), numbered("d20", place=(2, 0))]
    boxes = [tuple(camera(pixels=PIXELS).box(body).astype(int)) for body in bodies]
    kinds = reader.kinds(photo(bodies, pixels=PIXELS), boxes)
    assert [outputs.KINDS[best] for best in kinds.argmax(axis=1)] == ["d8", "d6", "d20"]


def test_a_slanted_square_is_recovered_whatever_its_turn():
    slanted = squaring.axes_of(np.array([2.5, 0.2, -0.1]))
    for angle in (0, 1, 4):
        shape = squaring.shape_of((slanted @ squaring.turn(angle)).T)
        assert shape == pytest.approx((2.5, 0.2, -0.1))


def showing(kind, text, make, angle):
    body = numbered(kind, make, angle=angle)
    top = (body["normal"][: body["faces"]] @ body["turn"][2]).argmax()
    first = body["decal"][top] - (body["decal"][top] - decals.NUMERALS) % len(decals.SET)
    body["decal"][top] = first + decals.SET.index(text)
    return photo([body], pixels=PIXELS)


@pytest.mark.parametrize("text", ["2", "5", "12", "3"])
def test_a_mirrored_numeral_is_read_right_or_asked_about(reader, text):
    readings = [reader.read(showing("d12", text, n, n)[:, ::-1].copy()) for n in range(6)]
    assert all(each.values == [int(text)] for each in readings if each.sure)
    assert sum(each.values == [int(text)] for each in readings) >= 5


@pytest.mark.parametrize("way", [1, -1], ids=["plain", "mirrored"])
def test_a_live_reader_works_out_which_way_round_its_camera_is(reader, way):
    read = partial(reader.read, viewpoint=Viewpoint())
    for text in ("4", "7", "3"):
        read(showing("d12", text, 0, 0)[:, ::way].copy())
    for text, make in product(("2", "5"), range(4)):
        reading = read(showing("d12", text, make, make)[:, ::way].copy())
        assert (reading.values, reading.doubts) == ([int(text)], ())


@pytest.mark.parametrize("kind", ["d6", "d12", "d20"])
def test_an_ornate_die_is_found(reader, kind):
    for seed in range(4):
        body = numbered(kind, seed, angle=seed)
        numerals.engrave(np.random.default_rng(seed), body)
        assert len(reader.read(photo([body], (235, 235, 235), tilt=2, pixels=110)).dice) == 1


def test_a_plain_one_on_a_d6_is_not_mistaken_for_a_word(reader):
    sure = 0
    for seed in range(20):
        body = numbered("d6", seed, angle=seed)
        body["decal"][TOP] = decals.NUMERALS + len(decals.SET) * seed + decals.SET.index("1")
        reading = reader.read(photo([body, die(3, (3, 0))]))
        assert reading.values == [1, 3]
        sure += reading.sure
    assert sure >= 16
