from fractions import Fraction
from itertools import product

import pytest

from rules.hazard import Hazard
from rules.moves import Refused, parse

THROWS = [parse(f"{a} {b}") for a, b in product(range(1, 7), repeat=2)]


def throw_of(total):
    return f"{total // 2} {total - total // 2}"


@pytest.mark.parametrize(
    ("main", "wins", "loses"),
    [
        (5, [5], [2, 3, 11, 12]),
        (6, [6, 12], [2, 3, 11]),
        (7, [7, 11], [2, 3, 12]),
        (8, [8, 12], [2, 3, 11]),
        (9, [9], [2, 3, 11, 12]),
    ],
)
def test_every_first_throw(after, main, wins, loses):
    for total in range(2, 13):
        state = after("hazard", f"main {main} / {throw_of(total)}")
        outcome = state["scores"]["Ann"], state["turn"], state["chance"]
        if total in wins:
            assert outcome == (1, "Ann", None)
        elif total in loses:
            assert outcome == (0, "Bob", None)
        else:
            assert outcome == (0, "Ann", total)


def win_probability(game):
    """Found by putting all 36 throws to the referee, leaving out those that change nothing."""
    outcomes = []
    for throw in THROWS:
        then = game.play(throw)
        if then.scores[0] or then.turn:
            outcomes.append(Fraction(then.scores[0]))
        elif (then.main, then.chance) != (game.main, game.chance):
            outcomes.append(win_probability(then))
    return sum(outcomes) / len(outcomes)


@pytest.mark.parametrize(
    ("main", "known"),
    [(5, "1396/2835"), (6, "6961/14256"), (7, "244/495"), (8, "6961/14256"), (9, "1396/2835")],
)
def test_the_referee_gives_the_known_probabilities(main, known):
    game = Hazard.start(["Ann", "Bob"]).play(parse(f"main {main}"))
    assert win_probability(game) == Fraction(known)
    assert game.panel()["odds"]["wins"] == known


@pytest.mark.slow
def test_the_odds_before_a_thrown_main_are_the_referees():
    game = Hazard.start(["Ann", "Bob"], {"main": "thrown"})
    assert Fraction(game.panel()["odds"]["wins"]) == win_probability(game)


@pytest.mark.parametrize(
    ("moves", "against"), [("2 2", [2, 1]), ("3 3", [6, 5]), ("main 5 / 3 4", [2, 3])]
)
def test_odds_once_the_chance_is_set(after, moves, against):
    assert after("hazard", moves)["odds"]["against"] == against


def test_the_call(after):
    assert after("hazard", "3 4")["say"] == "Seven. Ann throws in."


def test_the_chance_wins_the_main_loses_and_nothing_else_counts(after):
    waiting = "2 2 / 1 1 / 5 6 / 6 6 / 4 6"
    assert after("hazard", waiting)["chance"] == 4
    won, lost = after("hazard", f"{waiting} / 1 3"), after("hazard", f"{waiting} / 3 4")
    assert (won["scores"]["Ann"], won["turn"]) == (1, "Ann")
    assert (lost["scores"]["Ann"], lost["turn"]) == (0, "Bob")


def test_the_last_main_stands_for_the_next_caster(after):
    assert after("hazard")["main"] == 7
    assert after("hazard", "main 6 / 1 1")["main"] == 6


def test_three_wins_in_a_row_pass_the_dice(after):
    assert after("hazard", "3 4 / 3 4")["turn"] == "Ann"
    assert after("hazard", "3 4 / 3 4 / 3 4")["turn"] == "Bob"
    assert after("hazard", "3 4 / 3 4 / 1 1 / 3 4")["turn"] == "Bob"


def test_traditionally_only_three_losses_in_a_row_pass_the_dice(after):
    def caster(moves):
        return after("hazard", moves, **{"pass": "three-losses"})["turn"]

    assert caster("3 4 / 3 4 / 3 4 / 3 4") == "Ann"
    assert caster("1 1 / 1 1 / 3 4 / 1 1 / 1 1") == "Ann"
    assert caster("1 1 / 1 1 / 1 1") == "Bob"


def test_a_thrown_main_is_thrown_for_every_round(after):
    assert after("hazard", "1 1 / 5 6", main="thrown")["main"] is None
    state = after("hazard", "1 1 / 3 3", main="thrown")
    assert (state["main"], state["scores"]["Ann"]) == (6, 0)
    state = after("hazard", "3 3 / 6 6", main="thrown")
    assert (state["main"], state["scores"]["Ann"]) == (None, 1)


def test_first_to(after):
    state = after("hazard", "3 4 / 5 6", first_to="2")
    assert (state["over"], state["winner"]) == (True, "Ann")


def test_skipping_abandons_the_round(after):
    state = after("hazard", "2 2 / skip")
    assert (state["turn"], state["chance"], state["scores"]["Ann"]) == ("Bob", None, 0)


def test_one_may_play_alone(after):
    assert after("hazard", "1 1 / 3 4", players="Ann")["scores"] == {"Ann": 1}


@pytest.mark.parametrize(
    ("moves", "options", "why"),
    [
        ("main 4", {}, "from 5 to 9"),
        ("main", {}, "from 5 to 9"),
        ("2 2 / main 6", {}, "before a round's first throw"),
        ("main 6", {"main": "thrown"}, "thrown for"),
        ("3 4", {"main": "called"}, "call a main"),
        ("main 7 / 3 4 / 3 4", {"main": "called"}, "call a main"),
        ("3", {}, "two dice"),
    ],
)
def test_refusals(played, moves, options, why):
    with pytest.raises(Refused, match=why):
        played("hazard", moves, **options)
