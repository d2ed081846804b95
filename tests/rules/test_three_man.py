from functools import partial

import pytest

from rules.moves import Refused

FOUR = "Ann,Bob,Cy,Di"


@pytest.fixture
def state(after):
    return partial(after, "three-man")


@pytest.mark.parametrize(
    ("throw", "drinks"),
    [
        ("3 6", {"Cy": 1}),
        ("3 3", {"Cy": 2}),
        ("2 1", {"Cy": 1}),
        ("1 4", {"Di": 1}),
        ("2 5", {"Bob": 1}),
        ("3 4", {"Cy": 1, "Bob": 1}),
        ("2 3", {"Cy": 1, "Di": 1}),
        ("4 6", {}),
    ],
)
def test_who_drinks(state, throw, drinks):
    now = state(throw, players=FOUR, three_man="cy")
    assert {name: many for name, many in now["scores"].items() if many} == drinks
    assert {drink["player"] for drink in now["drinks"]} == set(drinks)
    assert now["turn"] == "Bob"


def test_the_first_player_is_the_three_man_unless_another_is_named(state):
    assert state()["three_man"] == "Ann"


@pytest.mark.parametrize(
    ("throw", "scores"), [("6 2", [0, 4, 0]), ("2 6", [0, 0, 4]), ("3 3", [0, 0, 0])]
)
def test_in_a_roll_off_the_lower_drinks_the_difference(state, throw, scores):
    assert state("4 4 / pick Cy, Bob")["turn"] == "Ann"
    now = state(f"4 4 / pick Cy, Bob / {throw}")
    assert (list(now["scores"].values()), now["turn"]) == (scores, "Bob")


def test_two_players_roll_off_with_no_pick(state):
    assert state("4 6 / 5 5 / 1 3", players="Ann,Bob")["scores"] == {"Ann": 0, "Bob": 2}


@pytest.mark.parametrize("pick", ["pick bob,CY", "pick Bob and Cy", "PICK Bob Cy"])
def test_ways_to_pick(state, pick):
    assert state(f"1 1 / {pick}")["roll_off"] == ["Bob", "Cy"]


def test_picking_names_that_hold_spaces(state):
    now = state("1 1 / pick Mary Jane Jo and Al", players="Ann,Mary,Mary Jane,Jo and Al")
    assert now["roll_off"] == ["Mary Jane", "Jo and Al"]


def test_a_fallen_die_makes_a_sloppy_jalopy_who_throws_again(state):
    now = state("4 6 / fallen")
    assert (now["three_man"], now["turn"]) == ("Bob", "Bob")
    assert "Sloppy Jalopy" in now["say"]
    assert state("4 6 / void")["three_man"] == "Ann"


def test_a_die_fallen_in_a_roll_off_is_named(state):
    now = state("1 1 / pick Bob, Cy / fallen Cy")
    assert (now["three_man"], now["roll_off"]) == ("Cy", ["Bob", "Cy"])


def test_the_aim_decides_the_winner(state):
    assert state("3 3 / end", players="Ann,Bob")["winner"] == "Bob"
    assert state("3 3 / end", players="Ann,Bob", aim="most")["winner"] == "Ann"


@pytest.mark.parametrize("moves", ["3 4", "4 6", "2 2 / pick Bob, Cy / 1 6"])
def test_points_never_mention_drink(state, moves):
    now = state(moves, unit="points")
    assert "drink" not in now["say"] + now["prompt"] + "".join(d["why"] for d in now["drinks"])


def test_the_role_passes_left_when_the_three_man_leaves(state):
    assert state("leave Bob", three_man="Bob")["three_man"] == "Cy"
    assert state("leave Bob / rematch", three_man="Bob")["three_man"] == "Ann"
    assert state("rename Bob, Rob / rematch", three_man="Bob")["three_man"] == "Rob"


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("1 1 / 3 4", "pick two"),
        ("pick Bob, Cy", "nobody to pick"),
        ("1 1 / pick Ann, Bob", "two other players"),
        ("1 1 / pick Bob, Bob", "two other players"),
        ("1 1 / pick Bob", "two other players"),
        ("1 1 / pick Bob, Cy / fallen", "fallen Bob or fallen Cy"),
        ("1 1 / pick Bob, Cy / fallen Ann", "fallen Bob or fallen Cy"),
        ("1 1 / pick Bob, Cy / 6", "two dice"),
    ],
)
def test_refusals(played, moves, why):
    with pytest.raises(Refused, match=why):
        played("three-man", moves)
