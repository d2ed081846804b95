"""What the camera asks about DICE, and which answer it highlights."""

import numpy as np
import pytest

from pi_app.stacking import calls
from rules import catalogue
from rules.moves import parse
from vision.stacking.build import Standing
from vision.stacking.changes import Change

LETTERS = ("fell", "no-die", "moved")
GAME = catalogue.start("dice", ["Ann", "Bob"]).play(parse("place d8 top"))


def die(kinds, chance=1):
    return Standing("top", chance, kinds=np.array(kinds, np.float32))


def doubt(kind):
    return Change(kind, sure=False, likely=False)


@pytest.mark.parametrize(
    "call",
    [
        calls.fall(GAME, [1], doubt("fell")),
        calls.dropped(GAME, doubt("dropped")),
        calls.palm(GAME, doubt("palm")),
        calls.placement(GAME, die([0, 0, 1, 0, 0, 0], chance=0.4)),
    ],
)
def test_a_weak_doubt_highlights_no_letter_and_offers_all_that_can_have_happened(call):
    assert call.question
    assert not call.moves[0].startswith(LETTERS)
    assert {"place d8 top", "fell Bob", "discard"} <= set(call.moves)


@pytest.mark.parametrize(
    ("kinds", "move", "is_asked"),
    [
        ([0, 0, 0.2, 0.8, 0, 0], "place d8 top", False),  # a follower gets the benefit of the doubt
        ([0, 0, 0.01, 0.99, 0, 0], "place d10 top", True),
        ([0, 1, 0, 0, 0, 0], "place d6 top", False),
    ],
)
def test_a_die_is_called_wrong_only_when_it_plainly_is(kinds, move, is_asked):
    call = calls.placement(GAME, die(kinds))
    assert (call.moves[0], bool(call.question)) == (move, is_asked)
