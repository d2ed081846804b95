from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from rules.moves import THROW, Move, Refused

BUST = "2 2 3 3 4 6"
HOT = "1 2 3 4 5 6"


@pytest.mark.parametrize(
    ("dice", "points"),
    [
        ("1 5 2 3 4 4", 150),
        ("2 2 2 3 4 6", 200),
        ("1 1 1 3 4 5", 1050),
        ("4 4 4 4 2 3", 800),
        ("4 4 4 4 4 3", 1600),
        ("1 1 1 1 1 1", 8000),
        (HOT, 1500),
        ("2 2 3 3 6 6", 1500),
        ("2 2 2 2 6 6", 1500),
        ("2 2 2 3 3 3", 500),
        ("1 1 1 1 2 2", 2000),
        ("1 1 1 1 5 5", 2100),
    ],
)
def test_what_a_throw_banks(after, dice, points):
    assert after("farkle", f"{dice} / bank", opening="0")["scores"]["Ann"] == points


@pytest.mark.parametrize(
    ("before", "dice", "farkles"),
    [
        ("", 6, 1080),
        *[("1 1 1 5 5 2", 6 - kept, n) for kept, n in enumerate([600, 204, 60, 16, 4], 1)],
    ],
)
def test_the_known_numbers_of_farkles(played, before, dice, farkles):
    game = played("farkle", before).game
    throws = Counter(tuple(sorted(each)) for each in product(range(1, 7), repeat=dice))
    lost = sum(n for throw, n in throws.items() if game.play(Move(THROW, throw)).turn != game.turn)
    panel = game.panel()
    shown = {each["next"]["dice"]: each["next"]["farkle"] for each in [panel, *panel["keeps"]]}
    assert lost == farkles and Fraction(shown[dice]) == Fraction(farkles, 6**dice)


@pytest.mark.parametrize(
    ("moves", "scores", "turn", "at_stake"),
    [
        ("1 1 5 2 3 3 / 5 2 3 4", [0, 0], "Ann", 250),  # four thrown: the best two were kept
        ("1 1 5 2 3 3 / keep 1 5 / 5 2 3 4", [0, 0], "Ann", 200),
        ("1 1 1 5 2 3 / keep 5 / keep 1 1 1 / bank", [1000, 0], "Bob", 0),
        ("1 1 1 5 2 3 / 2 3", [0, 0], "Bob", 0),
        ("1 1 1 5 2 3 / 1 2 2 3 4 6", [1050, 0], "Bob", 100),
        ("1 5 2 2 3 3 / 1 2 2 3 4 6", [0, 0], "Bob", 100),  # short of the opening
        (f"{HOT} / 1 2 2 3 4 6", [0, 0], "Ann", 1600),
        ("1 1 1 5 2 3 / 1 5 / 1 2 2 3 4 6", [0, 0], "Ann", 1300),
        ("1 1 1 5 2 3 / 1 5 / keep 1 / 1 2 2 3 4 6", [1150, 0], "Bob", 100),
        ("1 1 1 1 2 2 / 1 2 2 3 4 6", [2000, 0], "Bob", 100),
        ("1 1 1 1 2 2 / keep 1 1 1 1 2 2 / 1 2 2 3 4 6", [0, 0], "Ann", 1600),
        (f"{HOT} / bank / skip / 5 2 2 3 3 4 / bank", [1550, 0], "Bob", 0),
        (f"{HOT} / 1 2 2 3 4 6 / theirs", [1500, 0], "Bob", 100),
        (f"{HOT} / {BUST} / theirs", [1500, 0], "Ann", 0),
        (f"{HOT} / 1 1 1 2 3 4 / bank / theirs", [1500, 1000], "Ann", 0),
        ("1 1 1 5 2 3 / 1 2 2 3 4 6 / undo", [0, 0], "Ann", 1050),
    ],
)
def test_turns(after, moves, scores, turn, at_stake):
    state = after("farkle", moves, "Ann,Bob")
    assert (list(state["scores"].values()), state["turn"], state["at_stake"]) == (
        scores,
        turn,
        at_stake,
    )


@pytest.mark.parametrize(
    ("moves", "move", "why"),
    [
        ("", "1 2 3", "six dice"),
        ("", "bank", "nothing to bank"),
        ("2 2 2 3 4 6", "1 2 3 4 5", "three or six dice"),
        ("2 2 2 3 4 6", "bank", "at least 500"),
        ("2 2 2 3 4 6", "keep 2 2", "must score"),
        ("2 2 2 3 4 6", "keep 1", "just thrown"),
        ("1 5 2 3 4 4 / keep 1 / void", "1 2 3 4", "five or six"),
        (f"{HOT} / 1 2 2 3 4 6 / 1 2 3 4 4", "theirs", "cannot have been"),
    ],
)
def test_refusals(played, moves, move, why):
    with pytest.raises(Refused, match=why):
        played("farkle", moves).play(move)


def test_everyone_else_has_one_more_turn(played):
    match = played("farkle", f"{BUST} / {HOT}", **{"first-to": "1500"})
    assert "Bank before you pass" in match.game.say
    assert "one more turn" in match.play("bank").say
    assert not match.play("skip").over
    assert match.play("1 1 1 1 2 3").thrower == "Ann"
    game = match.play("bank")
    assert (game.over, game.scores, game.winner) == (True, (2000, 1500, 0), 0)


def test_only_banked_points_count_at_the_end(after):
    assert after("farkle", f"{HOT} / bank / 1 1 1 1 1 2 / end")["winner"] == "Ann"
