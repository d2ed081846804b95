"""Stacked and cocked dice, on renders."""

from functools import partial

import numpy as np
import pytest

from tests.rendered import IVORY, NOT_YET, die, numbered, photo, pose
from training.render.bodies import box, rotation
from training.simulation import stills
from vision.reader import Viewpoint

pytestmark = pytest.mark.slow


def stacked(*bodies):
    floor = 0
    for body in bodies:
        body["centre"][2], floor = floor + body["centre"][2], floor + 2 * body["centre"][2]
    return list(bodies)


def leaning(degrees, axis=(0, 1, 0)):
    """A die that leans towards the right, on another."""
    tipped, tip = die(3), np.radians(degrees)
    tipped["turn"], tipped["centre"][2] = rotation(axis, tip), (np.cos(tip) + np.sin(tip)) * 0.47
    return [tipped, die(5, (tipped["centre"][2] + 0.5, 0))]


@pytest.mark.parametrize("height", [2, 3, 4, 5])
def test_a_tower_is_reported_die_by_die(reader, height):
    tower = stacked(*(die(value, (0, -1), 0.4 * value) for value in range(1, height + 1)))
    reading = reader.read(photo(tower, tilt=33))
    assert [(found.level, found.value) for found in reading.dice] == [
        (level, height if level == height - 1 else None) for level in range(height)
    ]
    assert reading.doubts == ("A die is sitting on another.",)


@pytest.mark.parametrize("kind", ["d20", pytest.param("d12", marks=NOT_YET)])
def test_a_tower_of_mixed_kinds(reader, kind):
    tower = stacked(die(2, angle=0.4), numbered(kind), die(6, angle=1), numbered("d4"))
    reading = reader.read(photo(tower, tilt=38))
    assert [found.kind for found in reading.dice] == ["d6", kind, "d6", "d4"]


@pytest.mark.parametrize("tilt", [27, 33, 40])
@pytest.mark.parametrize("height", [2, 3, 4])
def test_a_tower_of_one_colour_is_counted_once_when_calibrated(reader, height, tilt):
    tower = stacked(*(die(value, angle=0.7 * value) for value in range(1, height + 1)))
    reading = reader.read(photo(tower, tilt=tilt), pose(tilt))
    assert [found.level for found in reading.dice] == list(range(height))


@pytest.mark.parametrize("sure", [False, pytest.param(True, marks=NOT_YET)])
def test_a_row_that_looks_like_a_tower_is_flat(reader, sure):
    row = [die(value, (0, 1.01 * (value - 2))) for value in (1, 2, 3, 4)]
    for calibration in (None, pose(35)):
        reading = reader.read(photo(row, tilt=35), calibration)
        assert [(found.level, found.cocked) for found in reading.dice] == [(0, False)] * 4
        assert reading.values == [1, 2, 3, 4]
        assert reading.doubts == () or not sure


@pytest.mark.parametrize(
    ("degrees", "calibrated"),
    [
        (25, True),
        (40, True),
        (-30, True),
        (40, False),
        (-30, False),
        pytest.param(25, False, marks=NOT_YET),
    ],
)
def test_a_leaning_die_is_cocked(reader, degrees, calibrated):
    bodies = leaning(abs(degrees), (0, np.sign(degrees), 0))
    reading = reader.read(photo(bodies, tilt=30), pose(30) if calibrated else None)
    assert [found.cocked for found in reading.dice] == [True, False]
    assert reading.doubts == ("A die is cocked.",)


@pytest.mark.parametrize(("degrees", "calibrated"), [(20, True), (25, False)])
def test_a_die_that_leans_a_little_is_held_back(reader, degrees, calibrated):
    reading = reader.read(photo(leaning(degrees), tilt=30), pose(30) if calibrated else None)
    assert "cocked" in reading.doubts[0]


def live_after_a_throw(reader, tilt, others=()):
    read = partial(reader.read, viewpoint=Viewpoint())
    dice = [die(value, (2 * value - 6, 2.5), value) for value in range(1, 6)]
    read(photo([*dice, *others], tilt=tilt))
    return read


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, -1, 0)])
def test_a_live_table_judges_a_lone_die_by_earlier_throws_however_often_it_is_read(reader, axis):
    read, lone = live_after_a_throw(reader, 30), photo(leaning(28, axis)[:1], tilt=30)
    assert all("cocked" in read(lone).doubts[0] for _ in range(12))
    assert read(photo([die(4, (0, -2), 1)], tilt=30)).sure


def test_earlier_throws_count_for_nothing_once_the_camera_is_seen_to_have_moved(reader):
    walls = [box((20, 2, 0.5), 0.05, IVORY) for _ in range(2)]
    walls[0]["centre"][1], walls[1]["centre"][1] = 6, -4.5
    read = live_after_a_throw(reader, 38, walls)
    assert read(photo([die(4, angle=1), walls[0]], tilt=3)).sure


def test_over_a_bare_cloth_a_moved_camera_costs_a_few_questions_and_voids_nothing(reader):
    read = live_after_a_throw(reader, 38)
    readings = [read(photo([die(4, (n - 3, n % 2), n)], tilt=3)) for n in range(7)]
    assert not any(found.cocked for reading in readings for found in reading.dice)
    assert all(reading.sure for reading in readings[3:])


def test_a_roughly_measured_tilt_cocks_no_dice(reader):
    flat = photo([die(value, (2 * value - 6, 0), value) for value in range(1, 6)], tilt=30)
    assert reader.read(flat, pose(38, slack=7)).sure


@pytest.mark.parametrize("seed", [1_000_013, 1_000_039, 1_000_063])
def test_a_die_that_peers_over_another_is_not_overlooked(reader, seed):
    still = stills.flat(seed)
    reading = reader.read(still.picture)
    assert len(reading.dice) == len(still.labels) or not reading.sure


@pytest.mark.parametrize("seed", [1_000_031, 1_000_066, 1_000_122])
def test_cubes_that_disagree_on_the_vertical_are_asked_about(reader, seed):
    assert "A die may be cocked." in reader.read(stills.leaning(seed).picture).doubts
