"""The difference of two trays and the classifier, on plain values."""

import math
from dataclasses import replace

import numpy as np
import pytest

from vision.reader.detector import Spot
from vision.reading import Die
from vision.watcher.classify import INTERRUPTED, Wanted, classify
from vision.watcher.phases import Gap
from vision.watcher.signs import shipped
from vision.watcher.tracking import Motion, Sighting, Track
from vision.watcher.trays import RestingDie, difference

SIZE, STOPPED = 40, 10.0


def die(value, x, y=200):
    spot = Spot(x, y, SIZE, SIZE, 0.8)
    look = np.random.default_rng([value, x]).integers(256, size=(32, 32), dtype=np.uint8)
    return RestingDie(spot, look, (Die("d6", value, spot.box, 0.99),), STOPPED, STOPPED)


def track(end, held=False):
    """Half a second in which a die comes down the picture, tumbling unless it is held."""
    sightings = []
    for left in range(10, -1, -1):
        spot, step = replace(end.spot, y=end.spot.y - 1.5 * left**2), 0.04 * (2 * left + 1)
        how = (0.05, 0.3, True, 0.5) if held else (0.4, 3, False, 0)
        sightings.append(Sighting(STOPPED - left / 20, spot, step, 0.05, *how))
    return Track(tuple(sightings), end.spot, end.look, STOPPED + 1)


def event(before, after, tracks, gaps=(), **wanted):
    handled_at = STOPPED if any(each.sightings[-1].held for each in tracks) else -math.inf
    hands = np.zeros((120, 160), bool)
    motion = Motion(STOPPED + 1, tuple(tracks), gaps, handled_at, hands, (640, 480))
    return classify(before, after, motion, Wanted(**wanted), shipped()).event


def test_the_difference_tells_the_same_die_from_a_moved_one_and_a_new_one():
    before = still, slid, taken = die(1, 100), die(2, 200), die(3, 300)
    after = again, moved, new = die(1, 100), die(2, 400), die(6, 500)
    change = difference(before, after)
    assert (change.same, change.moved) == ({again: still}, {moved: slid})
    assert (change.new, change.gone) == ((new,), (slid, taken))


@pytest.mark.parametrize(
    ("held", "cup", "kind"),
    [(False, False, "throw"), (True, False, "offer"), (True, True, "throw")],
)
def test_a_die_that_rolled_is_a_throw_and_one_that_was_carried_is_not(held, cup, kind):
    kept, new = die(1, 100), die(4, 300)
    found = event((kept,), (kept, new), [track(new, held)], cup=cup)
    assert (found.kind, found.reading.values, found.reading.sure) == (kind, [4], True)
    assert found.kept == (kept.die,)


def test_dice_that_were_slid_aside_or_knocked_are_no_part_of_the_throw():
    slid, knocked = replace(die(1, 100), left_at=5), replace(die(2, 200), left_at=STOPPED - 0.2)
    new = die(4, 400)
    after = replace(die(1, 50), since=6), die(2, 230), new
    found = event((slid, knocked), after, [track(new)])
    assert (found.reading.values, found.reading.sure, found.kept) == ([4], True, ())


def test_a_kept_die_that_was_slid_aside_and_then_struck_is_no_part_of_the_throw():
    kept = replace(die(1, 100), left_at=5)
    slid = replace(die(1, 300), since=6, left_at=STOPPED - 0.2, removed=True)
    struck, new = die(1, 330), die(4, 400)
    found = event((kept,), (slid, struck, new), [track(new)], counts=(1, 2))
    assert (found.reading.values, found.reading.sure) == ([4], True)


def test_dice_that_roll_in_beside_earlier_ones_with_the_same_faces_are_all_thrown():
    before = tuple(replace(die(n, 100 * n), left_at=STOPPED - 0.7) for n in (1, 2, 3))
    after = tuple(die(n, 100 * n + 30) for n in (1, 2, 3))
    found = event(before, after, [track(each) for each in after])
    assert (found.reading.values, found.reading.sure) == ([1, 2, 3], True)


def test_a_spoilt_picture_in_mid_roll_is_asked_about_unless_every_die_is_there():
    new, gaps = die(4, 300), (Gap(STOPPED - 0.4, STOPPED - 0.1, spoilt=True, busy=True),)
    assert event((), (new,), [track(new)], gaps).reading.doubts == (INTERRUPTED,)
    assert event((), (new,), [track(new)], gaps, counts=(1,)).reading.sure


def test_the_same_dice_after_any_gap_are_nothing():
    assert event((die(4, 300),), (die(4, 300),), [], (Gap(0, STOPPED, True, True),)) is None
