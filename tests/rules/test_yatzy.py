from itertools import combinations_with_replacement

import pytest

from rules import catalogue
from rules.moves import THROW, Move, Refused, parse
from rules.yatzy import UPPER

THROWS = [Move(THROW, dice) for dice in combinations_with_replacement(range(1, 7), 5)]
FIVES = "5 5 5 5 5"


@pytest.mark.parametrize(
    ("dice", "box", "nordic", "american"),
    [
        ("3 3 3 5 5", "threes", 9, 9),
        ("3 3 3 5 5", "pair", 10, None),
        ("3 3 3 5 5", "Two Pairs", 16, None),
        ("3 3 3 3 5", "two-pairs", 0, None),
        ("3 3 3 3 5", "three-of-a-kind", 9, 17),
        ("3 3 3 3 5", "four-of-a-kind", 12, 17),
        ("3 3 3 5 5", "four-of-a-kind", 0, 0),
        ("3 3 3 5 5", "full house", 19, 25),
        (FIVES, "full-house", 0, 0),
        ("5 4 3 2 1", "small-straight", 15, 30),
        ("5 4 3 2 1", "large-straight", 0, 40),
        ("2 3 4 5 6", "small-straight", 0, 30),
        ("2 3 4 5 6", "large-straight", 20, 40),
        ("1 3 4 5 6", "small-straight", 0, 30),
        ("1 2 3 5 6", "small-straight", 0, 0),
        ("1 2 3 5 6", "chance", 17, 17),
        (FIVES, "yatzy", 50, 50),
    ],
)
def test_boxes(after, dice, box, nordic, american):
    assert after("yatzy", f"{dice} / score {box}")["scores"]["Ann"] == nordic
    if american is None:
        with pytest.raises(Refused, match="no box"):
            after("yatzy", f"{dice} / score {box}", card="american")
    else:
        assert after("yatzy", f"{dice} / score {box}", card="american")["scores"]["Ann"] == american


@pytest.mark.parametrize(("card", "best"), [("nordic", 374), ("american", 1575)])
def test_the_best_possible_card(card, best):
    """Each box gets whichever throw the referee gives most for."""
    game = catalogue.start("yatzy", ["Ann"], {"card": card})
    for box in dict.fromkeys(["yatzy", *game.boxes]):
        thrown = (each for each in map(game.play, THROWS) if box in each.offers)
        game = max((each.play(parse(f"score {box}")) for each in thrown), key=lambda g: g.scores)
    assert (game.scores, game.winner) == ((best,), 0)


def test_the_bonus_comes_as_soon_as_it_is_reached(after):
    turns = ["6 6 6 6 6 / score sixes", f"{FIVES} / score fives", "4 4 1 2 3 / score fours"]
    assert [after("yatzy", " / ".join(turns[:n]), "Ann")["scores"]["Ann"] for n in (2, 3)] == [
        55,
        113,
    ]


def test_where_a_second_yatzy_must_go(played):
    def offers(*boxes, first=FIVES):
        turns = [f"{first} / score yatzy", *(f"1 2 2 4 6 / score {box}" for box in boxes), FIVES]
        return played("yatzy", " / ".join(turns), "Ann", card="american")

    assert offers().game.offers == {"fives": 25}
    with pytest.raises(Refused, match="must go in fives"):
        offers().play("score chance")
    lower = offers("fives").game.offers
    assert list(lower.values()) == [25, 25, 30, 40, 25, 25]
    assert offers("fives", *lower).game.offers == {box: 0 for box in UPPER if box != "fives"}
    assert offers().play("score fives").scores == (175,)
    assert offers(first="1 2 2 4 6").play("score fives").scores == (25,)


@pytest.mark.parametrize(
    ("moves", "move", "why"),
    [
        ("", "score ones", "not thrown yet"),
        (FIVES, "1 2", "five dice"),
        (f"{FIVES} / {FIVES} / {FIVES}", FIVES, "choose a box"),
        (f"{FIVES} / score ones / skip / skip / {FIVES}", "score ones", "already"),
        (FIVES, "theirs", "cannot have been"),
    ],
)
def test_refusals(played, moves, move, why):
    with pytest.raises(Refused, match=why):
        played("yatzy", moves).play(move)


@pytest.mark.parametrize(
    ("moves", "box"),
    [
        ("1 2 4 6 6", "sixes"),  # and not the pair, which is later on the card, nor chance
        ("1 1 1 1 1 / score ones / 1 1 1 1 1 / score pair / 1 1 1 1 1", "yatzy"),
        (" / ".join(f"{FIVES} / score {box}" for box in UPPER) + " / 1 2 3 5 6", "chance"),
    ],
)
def test_the_buttons_box(played, moves, box):
    assert played("yatzy", moves, "Ann").game.press_move == f"score {box}"


def test_a_player_who_was_skipped_finishes_afterwards(played):
    match = played("yatzy", "skip / skip / skip / skip", "Ann,Bob")
    turns = []
    for move in ["skip"] + [None] * 30:
        turns.append(match.game.thrower)
        match.play(move or match.play("1 2 3 4 6").press_move)
    assert turns[:3] + turns[-2:] == ["Ann", "Bob", "Ann", "Bob", "Ann"] and match.game.over


def test_a_rethrow_that_was_the_next_players(played):
    match = played("yatzy", "2 2 3 3 3 / 1 2 3 4 5")
    assert "That was Bob's" in [each.words for each in match.game.open_moves()]
    assert match.play("theirs").prompt == "Ann to choose a box."
    game = match.play("score full-house")
    assert (game.scores[0], game.thrower, game.lying, game.throws) == (
        13,
        "Bob",
        (1, 2, 3, 4, 5),
        1,
    )
