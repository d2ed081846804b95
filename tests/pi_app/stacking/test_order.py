"""The places that fingers claim are solved together."""

import pytest

from pi_app.stacking.order import LIFTED, CallToPlay, likeliest_orders
from rules import catalogue


def fingers(*numbers):
    """A count that may be any of these."""
    return [numbers.count(each) / len(numbers) for each in range(6)]


@pytest.mark.parametrize(
    ("shown", "earned", "order"),
    [
        ([fingers(2), fingers(3), fingers(1)], None, (2, 0, 1)),
        ([fingers(1, 2), fingers(2), fingers(3)], None, (0, 1, 2)),  # the others settle a doubt
        ([fingers(2), None, fingers(1)], None, (2, 0, 1)),  # the place that is left over
        ([fingers(4), fingers(1), fingers(2)], None, (1, 2, 0)),  # one finger too many
        ([fingers(5), None, *map(fingers, (4, 3, 2, 1))], None, (5, 4, 3, 2, 0, 1)),
        ([fingers(1), fingers(3), fingers(2)], 1, (1, 0, 2)),  # an earned lead stands
        ([None, fingers(3), fingers(2)], 0, (0, 2, 1)),
        ([None, fingers(2), fingers(1)], 0, (0, 2, 1)),  # the followers count from one
        ([fingers(1), None, *map(fingers, (2, 3, 4, 5))], 0, (0, 2, 3, 4, 5, 1)),  # none is sixth
    ],
)
def test_one_order_fits(shown, earned, order):
    counts = {player: each for player, each in enumerate(shown) if each}
    best, chance = likeliest_orders(tuple(range(len(shown))), counts, earned)[0]
    assert (best, chance > 0.9) == (order, True)


@pytest.mark.parametrize(
    "counts",
    [
        {0: fingers(1), 1: fingers(1), 2: fingers(3)},
        {0: fingers(1, 2), 1: fingers(1, 2), 2: fingers(3)},
        {0: fingers(1)},
    ],
)
def test_no_order_is_guessed(counts):
    assert likeliest_orders((0, 1, 2), counts)[0][1] < 0.6


def call_of(players):
    game = catalogue.start("dice", [f"P{seat}" for seat in range(players)], {})
    return game, CallToPlay(game)


def try_it(game, call, at, *counts):
    for player, count in enumerate(counts):
        if count is not None:
            call.show(player, fingers(count), at)
    return call.order(game, quiet=LIFTED, is_late=False)


@pytest.mark.parametrize("afterwards", [None, 0])
def test_the_sixth_goes_sixth_though_setting_the_anchor_looked_like_a_claim(afterwards):
    game, call = call_of(6)
    call.show(2, fingers(1), 1)
    assert try_it(game, call, 5, 3, 1, afterwards, 2, 5, 4) == (1, 3, 0, 5, 4, 2)


def test_a_false_claim_ends_when_it_is_not_shown_again():
    game, call = call_of(6)
    assert try_it(game, call, 5, 3, 1, 1, 2, 5, 4) is None
    assert call.claims(game) == {0: 3, 1: None, 2: None, 3: 2, 4: 5, 5: 4}
    assert try_it(game, call, 9, None, 1) == (1, 3, 0, 5, 4, 2)


def test_after_two_failed_tries_the_page_offers_taps():
    game, call = call_of(3)
    phases = [try_it(game, call, at, 1, 1, 3) or call.phase for at in (5, 9)]
    assert phases == ["unclear", "taps"]


def test_a_hand_with_more_fingers_than_there_are_places_is_setting_its_anchor():
    game, call = call_of(3)
    call.show(1, fingers(4, 5), 1)
    assert (call.claims(game), call.order(game, 0, False), call.phase) == ({}, None, "anchors")


def test_hands_that_come_one_after_another_are_no_failed_try():
    game, call = call_of(5)
    call.show(1, fingers(4), 1)
    call.show(2, fingers(4), 2.5)
    assert (call.order(game, LIFTED, False), call.phase) == (None, "fingers")
