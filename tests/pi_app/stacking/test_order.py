"""The places that fingers claim are solved together."""

import pytest

from pi_app.stacking.order import likeliest_orders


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
