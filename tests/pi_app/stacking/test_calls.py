"""What the camera asks about DICE, and which answer it highlights."""

import numpy as np
import pytest

from pi_app.stacking import calls
from rules import catalogue
from rules.moves import parse
from vision.reader.outputs import KINDS
from vision.stacking.build import Standing
from vision.stacking.changes import Change
from vision.stacking.own_dice import OwnDice
from vision.stacking.sight import CloseUp, Glimpse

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
        calls.placement(GAME, die([0, 0, 1, 0, 0, 0], chance=0.4), OwnDice()),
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
    call = calls.placement(GAME, die(kinds), OwnDice())
    assert (call.moves[0], bool(call.question)) == (move, is_asked)


@pytest.mark.parametrize(
    ("moves", "fits", "other_answer"),
    [
        (["place d8 left"], [0.95, 0.05, 0], None),
        (["place d8 left"], [0.4, 0.6, 0], "place d8 left touching"),
        ([], [0.02, 0.9, 0.08], "fell Ann"),  # the leader may have meant it for the top
    ],
)
def test_a_side_die_that_may_be_crooked_is_asked_about(moves, fits, other_answer):
    game = GAME
    for move in ("place d8 top", *moves):
        game = game.play(parse(move))
    seen = die([0, 0, 1, 0, 0, 0])
    seen.place, seen.glimpses = "left", [Glimpse(np.zeros(2), 32, np.array(fits))]
    call = calls.placement(game, seen, OwnDice())
    assert other_answer in call.moves[1:] if other_answer else not call.question


RED, BLUE, GREEN = (-2, -2, -0.4), (-0.4, -2, -2), (-2, -0.6, -2)
LEADING = catalogue.start("dice", ["Ann", "Bob"])


def coloured(colour, kinds=(0, 0, 0.7, 0.3, 0, 0)):
    """A die that is likelier a d8 than a d10."""
    seen = die(kinds)
    seen.close_up = CloseUp(1, seen.kinds, np.array(colour))
    seen.glimpses.append(Glimpse(np.zeros(2), 32))
    return seen


def owning(*dice):
    own = OwnDice()
    for kind, colour in dice:
        added = coloured(colour)
        added.is_agreed = True
        own.learn([added], [(kind, "top")])
    return own


@pytest.mark.parametrize(
    ("earlier", "is_asked"),
    [
        ([], True),
        ([("d8", RED), ("d10", BLUE), ("d6", GREEN), ("d8", RED), ("d10", BLUE)], False),
        ([("d8", RED)], True),  # the d10 may be of the same set
        ([("d8", RED), ("d10", RED), ("d6", RED), ("d8", RED), ("d20", RED)], True),
    ],
)
def test_a_die_that_its_player_has_added_before_is_known_again(earlier, is_asked):
    call = calls.placement(LEADING, coloured(RED), owning(*earlier))
    assert (call.moves[0], bool(call.question)) == ("place d8 top", is_asked)


def test_an_answer_is_remembered_and_an_undone_one_forgotten():
    own, asked = OwnDice(), coloured(RED)
    asked.is_agreed = True
    own.learn([asked], [("d10", "top")])
    assert KINDS[own.odds(coloured(RED)).argmax()] == "d10"
    asked.is_agreed = False
    own.learn([asked], [])
    assert np.ptp(own.odds(coloured(RED))) == 0
