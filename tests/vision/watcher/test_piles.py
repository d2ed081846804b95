"""Towers that are built, fall or are thrown, on simulated film."""

import numpy as np
import pytest

from tests.simulated import sitting

pytestmark = pytest.mark.slow


@pytest.fixture
def table(reader):
    """A tilted camera, and two dice that were set down."""
    table = sitting(reader, 2, seed=1)
    assert table.studio.view.steepness(np.zeros(3)) > 25
    assert table.watch(table.player.set_down(2), table.player.wait(0.5)) == []
    return table


def events(table, *films):
    seen = [event for film in films for frame in film for event in table.watcher.see(frame)]
    return [(e.kind, e.tower, len(e.reading.dice)) for e in seen if e.kind != "lapsed"]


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
