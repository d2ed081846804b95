"""What the watcher makes of what people do at a tray, on simulated film."""

from dataclasses import replace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from tests.rendered import numbered
from tests.simulated import player, sitting
from training.render import decals, numerals
from training.simulation import trials
from vision import advice
from vision.events import Frame
from vision.reading import Reading
from vision.watcher import Watcher

pytestmark = pytest.mark.slow
SAID = ("throw", "offer", "void", "fallen")


def calls(events):
    return [(event.kind, event.reading.values, event.reading.sure) for event in events]


def throw(table, *values, **how):
    return calls(table.until_called(table.player.throw(len(values), list(values), **how)))


def scored(*values):
    return [("throw", sorted(values), True)]


@pytest.fixture
def table(reader):
    """Two dice are wanted, and a three and a four lie scored in the tray."""
    table = sitting(reader, 2)
    assert throw(table, 3, 4) == scored(3, 4)
    return table


def test_two_equal_throws_are_two_throws(table):
    assert table.watch(table.player.collect()) == []
    assert throw(table, 3, 4) == scored(3, 4)


def test_a_throw_says_which_dice_were_kept_and_how_many_rolled(reader):
    table = sitting(reader)
    assert throw(table, 1, 3, 5) == scored(1, 3, 5)
    assert table.watch(table.player.collect(table.player.dice[1:])) == []
    (event,) = table.until_called(table.player.throw(2, [2, 6]))
    assert event.reading.values == [2, 6]
    assert ([die.value for die in event.kept], event.rolled) == ([1], 2)


FIDGETS = {
    "lying still": lambda p: [p.wait(6)],
    "covered and uncovered": lambda p: [p.cover()],
    "nudged": lambda p: [p.slide(p.dice[0], 1), p.slide(p.dice[1], 1), p.withdraw()],
    "LEDs flashing": lambda p: [p.flash(2)],
    "the light changing": lambda p: [p.change_light(), p.change_light()],
    "collected": lambda p: [p.collect()],
}


@pytest.mark.parametrize("fidget", FIDGETS)
def test_this_is_no_throw_and_no_offer(table, fidget):
    assert table.watch(*FIDGETS[fidget](table.player), table.player.wait(5), kinds=SAID) == []


def test_dice_set_down_by_hand_are_no_throw(table):
    assert table.watch(table.player.collect(), table.player.set_down(2), table.player.wait(5)) == []


def test_dice_set_down_on_a_busy_cloth_are_not_thrown(reader):
    assert [trial.outcome for trial in trials.throws(reader, 2091, 2)] == ["right", "right"]


def test_a_die_that_is_read_only_once_on_a_dotted_cloth_is_asked_about(reader):
    assert {trial.outcome for trial in trials.throws(reader, 446, 2)} <= {"right", "asked"}


def test_five_dice_set_down_are_not_scored_because_one_seems_to_roll(reader):
    *_, last = trials.throws(reader, 6025, 4)
    assert last.outcome != "wrong"


@pytest.mark.parametrize("seed", [20000, 20041], ids=["past the edge", "by an unseen hand"])
def test_a_die_that_is_turned_over_is_not_called(reader, seed):
    assert [trial.outcome for trial in trials.placings(reader, seed, 2)] == ["quiet", "quiet"]


def test_a_die_that_shows_between_the_fingers_as_it_is_picked_up_has_not_fallen(reader):
    *_, picked_up = trials.placings(reader, 41027, 5)
    assert (picked_up.way, picked_up.outcome) == ("pick up", "quiet")


def test_a_swaying_camera_calls_a_throw_once(reader):
    table = sitting(reader, 2)
    table.studio.sway = 8
    assert throw(table, 2, 6) == scored(2, 6)
    assert table.watch(table.player.wait(3)) == []


def test_a_bumped_camera_does_not_score_the_dice_again(table):
    bumped = (replace(f, image=np.roll(f.image, 45, axis=1)) for f in table.player.wait(5))
    assert table.watch(bumped, kinds=SAID) == []


def test_a_spinning_die_is_waited_for(reader):
    table = sitting(reader, 1)
    assert table.watch(table.player.spin(4)) == []
    assert calls(table.watch(table.player.wait(1))) == scored(*table.player.thrown)


def test_repeated_frames_are_not_rest(reader):
    table = sitting(reader, 2)
    film = list(table.player.throw(2, [1, 5]))
    stuttering = [replace(frame, image=film[i - i % 2].image) for i, frame in enumerate(film)]
    assert calls(table.watch(stuttering, table.player.wait(1))) == scored(1, 5)


def test_a_second_die_is_waited_for(reader):
    table = sitting(reader, 2)
    assert table.watch(table.player.throw(1, [6]), table.player.wait(1.5)) == []
    assert throw(table, 2) == scored(2, 6)


def test_a_missing_die_is_asked_about_after_a_wait(reader):
    table = sitting(reader, 2)
    (event,) = table.until_called(table.player.throw(1, [6]))
    assert (event.missing, event.reading.doubts) == (1, ("One die is missing: off the table?",))
    assert event.at > table.player.rest_at + 3


def test_a_die_that_the_tracker_lost_is_found_before_anyone_is_asked(reader):
    table = sitting(reader, 2)
    table.watch(table.player.wait(0.3))
    film = list(table.player.throw(2, [2, 5]))
    glance = reader.glance

    def overlooking(image, size):
        """The quick search sees only the clearest die, as on a loud cloth."""
        spots, hands = glance(image, size)
        return spots[:1], hands

    with patch.object(reader, "glance", overlooking):
        assert calls(table.watch(film, table.player.wait(1))) == scored(2, 5)


def test_an_incomplete_throw_that_is_picked_up_is_still_asked_about(reader):
    table = sitting(reader, 2)
    films = table.player.throw(1, [6]), table.player.wait(0.6), table.player.collect()
    assert calls(table.watch(*films, table.player.wait(1))) == [("throw", [6], False)]


def test_too_many_dice_are_asked_about(reader):
    assert throw(sitting(reader, 2), 1, 2, 3) == [("throw", [1, 2, 3], False)]


def test_with_no_count_any_number_is_a_throw(reader):
    assert throw(sitting(reader), 1, 2, 2, 5) == scored(1, 2, 2, 5)


@pytest.mark.parametrize("rate", [15, 20, 30])
@pytest.mark.parametrize("seed", range(3))
def test_dice_that_lie_there_at_the_start_are_not_scored(reader, seed, rate):
    thrower, watcher = player(seed), Watcher(reader)
    thrower.studio.rate = rate
    watcher.expected = (2,)
    list(thrower.throw(2))
    film = list(thrower.wait(5))
    warming_up = [replace(f, image=f.image // 60) for f in film[:5]]
    warming_up += [
        replace(f, image=cv2.blur(f.image, (19 - 2 * i,) * 2)) for i, f in enumerate(film[5:14])
    ]
    assert [event for frame in warming_up + film[14:] for event in watcher.see(frame)] == []
    assert sorted(die.value for die in watcher.dice) == thrower.thrown


def test_dice_that_vanish_leave_a_cleared_tray(table):
    table.watch(table.player.wait(0.5))
    table.player.dice = []
    events = [event for frame in table.player.wait(2) for event in table.watcher.see(frame)]
    assert [event.kind for event in events] == ["cleared"]


def test_a_die_that_rolls_out_of_view_has_fallen(reader):
    assert [kind for kind, *_ in throw(sitting(reader, 2), 1, 2, stray="gone")] == ["fallen"]


def test_a_die_beside_the_tray_voids_the_throw_and_is_then_a_spare(reader):
    table = sitting(reader, 2, margin=2.8)
    table.watcher.outline = table.studio.outline
    assert [kind for kind, *_ in throw(table, 1, 2, stray="beside")] == ["void"]
    assert table.watch(table.player.collect(table.player.dice[1:])) == []
    assert throw(table, 5, 5) == scored(5, 5)


def test_a_thrown_numeral_die_is_called(reader):
    table = sitting(reader, 1)
    table.studio.decals, body = decals.atlas(), numbered("d6")
    table.player.make = body
    table.player.make["pip_radius"] = 0
    (event,) = table.until_called(table.player.throw(1))
    text = numerals.showing(table.player.dice[0], table.studio.view.eye)[0]
    assert (event.kind, event.reading.values, event.reading.sure) == ("throw", [text], True)


def with_glare(image, die):
    left, top, right, bottom = die.box
    glow = np.zeros_like(image)
    cv2.circle(
        glow, (left + (right - left) // 3, (top + bottom) // 2), right - left, (255,) * 3, -1
    )
    return cv2.add(image, cv2.blur(glow, (7, 7)))


FAULTS = {
    None: lambda image, die: image,
    advice.DARK: lambda image, die: image // 12,
    advice.BLURRED: lambda image, die: cv2.GaussianBlur(image, (0, 0), 3),
    advice.SMALL: lambda image, die: cv2.resize(
        image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA
    ),
    advice.GLARE: with_glare,
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_poor_picture_is_named_until_it_is_mended(reader, table, words):
    good, watcher = next(table.player.wait(1)).image, Watcher(reader)
    poor = FAULTS[words](good, table.watcher.dice[0])
    for index in range(100):
        watcher.see(Frame(poor, index / 10))
    assert watcher.advice == words
    for index in range(100, 130):
        watcher.see(Frame(good, index / 10))
    assert watcher.advice is None


def test_dice_that_the_first_reading_overlooks_are_still_offered(reader):
    table, read, overlooked = sitting(reader, 2), reader.read, []

    def overlooking(*arguments, **options):
        reading = read(*arguments, **options)
        if reading.dice and not overlooked:
            overlooked.append(reading)
            return Reading()
        return reading

    with patch.object(reader, "read", overlooking):
        (event,) = table.until_called(table.player.throw_from_cup(2, [2, 5]))
    assert overlooked
    assert (event.kind, event.reading.values) == ("offer", [2, 5])
