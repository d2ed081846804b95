"""Stacked and cocked dice, on renders and simulated film."""

import numpy as np
import pytest

from tests.rendered import die, numbered, photo, pose
from tests.simulated import sitting
from training.render.bodies import rotation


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


def test_a_tower_of_mixed_kinds(reader):
    tower = stacked(die(2, angle=0.4), numbered("d20"), die(6, angle=1), numbered("d4"))
    reading = reader.read(photo(tower, tilt=38))
    assert [found.kind for found in reading.dice] == ["d6", "d20", "d6", "d4"]


@pytest.mark.parametrize("tilt", [33, 40])
@pytest.mark.parametrize("height", [2, 3, 4])
def test_a_tower_of_one_colour_is_counted_once_when_calibrated(reader, height, tilt):
    tower = stacked(*(die(value, angle=0.7 * value) for value in range(1, height + 1)))
    reading = reader.read(photo(tower, tilt=tilt), pose(tilt))
    assert [found.level for found in reading.dice] == list(range(height))


def test_a_row_that_looks_like_a_tower_is_flat(reader):
    row = [die(value, (0, 1.01 * (value - 2))) for value in (1, 2, 3, 4)]
    for calibration in (None, pose(35)):
        reading = reader.read(photo(row, tilt=35), calibration)
        assert (reading.values, reading.doubts) == ([1, 2, 3, 4], ())


@pytest.mark.parametrize(
    ("degrees", "calibrated"), [(25, True), (40, True), (-30, True), (40, False), (-30, False)]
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


def test_a_roughly_measured_tilt_cocks_no_dice(reader):
    flat = photo([die(value, (2 * value - 6, 0), value) for value in range(1, 6)], tilt=30)
    assert reader.read(flat, pose(38, slack=7)).sure


@pytest.fixture
def table(reader):
    """A tilted camera, and two dice that were set down."""
    table = sitting(reader, 2, seed=1)
    assert table.studio.view.steepness(np.zeros(3)) > 25
    assert table.watch(table.player.set_down(2), table.player.wait(0.5)) == []
    return table


def events(table, *films):
    seen = [event for film in films for frame in film for event in table.watcher.see(frame)]
    return [(event.kind, event.tower, len(event.reading.dice)) for event in seen]


def test_towers_are_followed_as_they_grow_and_fall(table):
    player = table.player
    first, second = player.dice
    assert events(table, player.stack(first), player.wait(1)) == [("stacked", 1, 2)]
    assert events(table, player.stack(second), player.wait(1)) == [("stacked", 2, 2)]
    assert events(table, player.stack(player.dice[-1]), player.wait(1)) == [("stacked", 2, 3)]
    assert events(table, player.topple(), player.wait(5)) == [("toppled", 2, 3)]


def test_a_die_lifted_off_a_tower_has_not_fallen(table):
    player = table.player
    events(table, player.stack(player.dice[0]), player.wait(1))
    assert events(table, player.collect(player.dice[-1:]), player.wait(2)) == []


def test_a_throw_that_ends_stacked_is_void(reader):
    table = sitting(reader, 2, seed=1)
    film = list(table.player.throw(2))
    below, above = table.player.dice
    above["centre"] = below["centre"] + (0, 0, 1)
    (event,) = table.watch(film[:-2], table.player.wait(2))
    assert (event.kind, event.reading.doubts) == ("void", ("A die is sitting on another.",))
    assert [found.level for found in event.reading.dice] == [0, 1]
