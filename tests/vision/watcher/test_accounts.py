"""Changes that were not seen as a plain throw: offers, cups, stalls and poor pictures."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.simulated import player, sitting
from training.simulation import trials
from vision import advice
from vision.evaluation.conditions import under
from vision.events import Frame
from vision.reading import Reading
from vision.watcher import Watcher

pytestmark = pytest.mark.slow
KINDS = ("throw", "offer", "lapsed", "void", "fallen")


def said(table, *films):
    """Each event's kind, with a question mark if it is in doubt, and its values."""
    events = table.watch(*films, table.player.wait(0.8), kinds=KINDS)
    return [(e.kind + "?" * (not e.reading.sure), *e.reading.values) for e in events]


@pytest.fixture
def table(reader):
    return sitting(reader, 2)


def test_an_offer_outlasts_a_passing_hand_and_lapses_when_the_dice_go(table):
    player = table.player
    assert said(table, player.throw_from_cup(2, [2, 5])) == [("offer", 2, 5)]
    assert said(table, player.cover()) == []
    assert said(table, player.collect()) == [("lapsed",)]


def test_dice_that_are_set_down_are_offered_and_do_not_block_a_throw(table):
    assert [kind for kind, *_ in said(table, table.player.set_down(2))] == ["offer"]
    assert said(table, table.player.throw(2, [1, 6])) == [("lapsed",), ("throw", 1, 6)]


def test_dice_that_are_set_down_one_at_a_time_are_offered_together(table):
    player = table.player
    assert said(table, player.throw_from_cup(1, [2]), player.wait(1)) == [("offer?", 2)]
    assert said(table, player.throw_from_cup(1, [6])) == [("lapsed",), ("offer", 2, 6)]


def test_with_a_cup_equal_throws_count_but_covering_the_dice_again_does_not(table):
    player, table.watcher.cup = table.player, True
    assert said(table, player.throw_from_cup(2, [2, 5])) == [("throw", 2, 5)]
    assert said(table, player.cover(), player.slide(player.dice[0], 2), player.withdraw()) == []
    films = player.collect(), player.wait(0.8), player.throw_from_cup(2, [2, 5])
    assert said(table, *films) == [("throw", 2, 5)]


def test_dice_that_stay_hidden_for_long_are_still_the_same_dice(table):
    player, table.watcher.cup = table.player, True
    said(table, player.throw_from_cup(2))
    assert said(table, (replace(f, image=np.full_like(f.image, 90)) for f in player.wait(5))) == []


def test_a_cup_that_scoops_the_dice_up_throws_them_all_though_one_repeats(reader):
    table = sitting(reader)
    player, table.watcher.cup = table.player, True
    said(table, player.throw_from_cup(2, [1, 3]))
    assert said(table, player.collect(), player.throw_from_cup(2, [3, 5])) == [("throw", 3, 5)]


@pytest.mark.parametrize("way", ["tower", "drop"])
def test_a_gentle_throw_counts(table, way):
    assert said(table, table.player.throw(2, [3, 6], way=way)) == [("throw", 3, 6)]


@pytest.mark.parametrize(("stall", "kind"), [(0, "offer"), (1, "throw"), (3, "offer")])
def test_dice_that_appear_between_two_frames(table, stall, kind):
    """In a short stall they can only have been thrown. In a long one, anything can happen."""
    began = table.studio.at
    list(table.player.throw(2, [4, 5]))
    table.studio.at = began + stall
    assert said(table) == [(kind, 4, 5)]


def test_what_rolls_in_and_cannot_be_read_is_asked_about(table, reader, monkeypatch):
    monkeypatch.setattr(reader, "read", lambda *_, **__: Reading())
    assert said(table, table.player.throw(2), table.player.wait(1.5)) == [("throw?",)]


@pytest.mark.parametrize("frames_left", [8, 1])
def test_a_picture_that_changes_size_in_a_throw_is_neither_wrong_nor_silent(reader, frames_left):
    table = sitting(reader)
    film = list(table.player.throw(5, [1, 2, 2, 4, 6]))
    cut, film = len(film) - frames_left, film + list(table.player.wait(2))
    film[cut:] = [replace(f, image=cv2.resize(f.image, (800, 600))) for f in film[cut:]]
    [event] = table.watch(film, kinds=KINDS)
    assert event.reading.values == [1, 2, 2, 4, 6]


def test_the_tray_is_read_on_request_and_not_called_again(table):
    assert table.watcher.read_tray() is None
    table.watch(table.player.throw_from_cup(2, [2, 6]), table.player.wait(0.1))
    event = table.watcher.read_tray()
    assert (event.kind, event.reading.values) == ("throw", [2, 6])
    assert said(table) == []


def test_motion_is_taken_from_the_small_picture(table):
    def film(frames, small=None):
        for frame in frames:
            grey = cv2.cvtColor(cv2.resize(frame.image, (320, 240)), cv2.COLOR_BGR2GRAY)
            yield replace(frame, small=grey if small is None else small)

    player = table.player
    table.watch(film(player.wait(0.2)), film(player.throw(2, [1, 4])), film(player.wait(0.8)))
    assert [event.reading.values for event in table.events] == [[1, 4]]
    *_, last = film(player.wait(0.1))
    player.dice = []
    table.watch(film(player.wait(0.5), small=last.small))
    assert len(table.watcher.dice) == 2


def test_the_demo_loses_no_throw(reader):
    assert {trial.outcome for trial in trials.demo_throws(reader, 5, 8)} == {"right"}


@pytest.mark.parametrize(
    ("condition", "rate", "words"),
    [
        ("noisy", 20, advice.NOISY),
        ("flicker", 20, advice.FLICKERING),
        ("pumping", 20, advice.FLICKERING),
        (None, 4, advice.SLOW),
        (None, 8, None),
    ],
)
def test_an_unsteady_picture_is_named_and_calls_nothing(reader, condition, rate, words):
    thrower, watcher = player(), Watcher(reader)
    list(thrower.set_down(2))
    image = next(thrower.wait(1)).image
    film = under(condition, (Frame(image, index / rate) for index in range(4 * rate)))
    assert [event for frame in film for event in watcher.see(frame)] == []
    assert watcher.advice == words
