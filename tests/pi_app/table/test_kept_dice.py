"""Yatzy and Farkle from the camera: nobody says which dice they kept."""

import json
from dataclasses import replace

import pytest

from tests.tables import thrown


def beside(lying, *values, moved=False, rolled=None, **more):
    """A throw while these dice lie in the tray."""
    dice = thrown(*lying).reading.dice
    rolled = len(values) if rolled is None else rolled
    return replace(thrown(*values, **more), lying=dice, kept=() if moved else dice, rolled=rolled)


def words(table):
    return [each["words"] for each in table.state["open_moves"]]


@pytest.fixture
def yatzy(table):
    table.start("yatzy", ["Ann", "Bob"])
    table.see(thrown(6, 6, 3, 2, 1))
    return table


@pytest.fixture
def farkle(table):
    table.start("farkle", ["Ann", "Bob"])
    table.see(thrown(1, 1, 5, 2, 3, 3))
    return table


@pytest.mark.parametrize("moved", [False, True], ids=["left lying", "slid aside"])
def test_kept_dice_in_view_need_no_tap(yatzy, moved):
    assert yatzy.expected == (1, 2, 3, 4, 5)
    yatzy.see(beside([6, 6], 6, 4, 4, moved=moved))
    assert (sorted(yatzy.state["dice"]), yatzy.state["question"]) == ([4, 4, 6, 6, 6], None)
    assert "That was Bob's" not in words(yatzy)


def test_lifted_dice_are_asked_about_with_one_tap(yatzy, reopen, tmp_path):
    yatzy.see(beside([6], 5, 5, 5))
    table = reopen()
    question = table.state["question"]
    kept = [choice["words"] for choice in question["choices"]]
    assert kept == ["Kept 6 and 6", "Kept 6 and 3", "Kept 6 and 2", "Kept 6 and 1"]
    assert (question["text"], question["guess"]) == ("Which dice were kept?", None)
    assert table.move(question["choices"][0]["move"])["panel"]["offers"]["full-house"] == 27
    assert table.catch_up() and not (tmp_path / "labelled").exists()  # nobody checked the faces


def test_lifted_dice_that_are_all_alike_are_not(table):
    table.start("yatzy", ["Ann"])
    table.see(thrown(4, 4, 4, 4, 4))
    table.see(beside([], 1))
    assert table.state["dice"] == [4, 4, 4, 4, 1]


def test_a_doubtful_die_is_answered_with_all_five_and_labelled_alone(yatzy, tmp_path):
    yatzy.see(beside([6, 6], 6, 4, 4, doubt="blur"))
    assert yatzy.state["question"]["guess"] == "6 6 6 4 4"
    yatzy.move("6 6 6 4 5")
    assert yatzy.catch_up()
    label = json.loads((tmp_path / "labelled/labels.jsonl").read_text())
    assert [die["value"] for die in label["dice"]] == [6, 4, 5, 6, 6]


@pytest.mark.parametrize("game", ["yatzy", "farkle"])
@pytest.mark.parametrize(
    ("event", "asked"),
    [
        (beside([1], 5, 5, 5, 5, rolled=5), "More dice rolled"),
        (beside([1, 4], 5, 5, 5, moved=True), "knocked over"),
    ],
)
def test_a_lost_or_knocked_die_is_asked_about(request, game, event, asked):
    table = request.getfixturevalue(game)
    table.see(event)
    text = table.state["question"]["text"]
    assert asked in text and "missing" not in text and table.state["moves"] == 1


def test_a_die_that_falls_costs_no_throw(yatzy):
    yatzy.see(beside([6, 6], 4, 4, kind="fallen", rolled=3))
    assert (yatzy.state["events"], yatzy.state["panel"]["throws_left"]) == (["again"], 2)


def test_throws_after_the_third_wait_for_the_box(yatzy, reopen):
    for event in [beside([6, 6], 1, 2, 3)] * 2 + [thrown(5, 5, 1, 2, 3), beside([5, 5], 5, 5, 5)]:
        yatzy.see(event)
    table = reopen()
    assert (len(table.state["waiting"]), table.state["question"]) == (2, None)
    state = table.move("score pair")
    assert (state["turn"], state["panel"]["offers"]["yatzy"], state["waiting"]) == ("Bob", 50, [])
    assert len(table.move("undo")["waiting"]) == 2


def test_five_dice_in_mid_turn_can_be_given_to_the_next_player(yatzy):
    yatzy.see(thrown(5, 5, 1, 2, 3))
    assert (yatzy.state["turn"], "That was Bob's" in words(yatzy)) == ("Ann", True)
    yatzy.move("theirs")
    yatzy.see(beside([5, 5], 5, 1, 1))
    state = yatzy.move("score pair")
    assert (state["scores"]["Ann"], state["panel"]["offers"]["full-house"]) == (12, 17)


@pytest.mark.parametrize("lying", [[], [1, 1]])
def test_in_farkle_the_number_thrown_decides(farkle, lying):
    farkle.see(beside(lying, 5, 2, 3, 4))
    assert farkle.state["panel"]["at_stake"] == 250


def test_a_number_that_fits_no_keep_is_asked_about(farkle):
    farkle.see(beside([], 1, 1))
    text = farkle.state["question"]["text"]
    assert "three, four, five or six dice" in text and "missing" not in text


def test_after_a_void_throw_as_many_must_be_thrown_again(farkle):
    farkle.see(beside([1, 1], 2, 2, 2, 4, kind="void", doubt="a die is cocked"))
    farkle.see(beside([1, 1], 2, 2, 2))
    assert "All four dice were to be thrown again" in farkle.state["question"]["text"]
    farkle.move("void")
    farkle.see(beside([1, 1], 2, 2, 2, 4))
    assert farkle.state["panel"]["at_stake"] == 400


@pytest.mark.parametrize("lying", [[1, 1, 5], [1, 3]], ids=["seven dice", "no such keep"])
def test_kept_dice_that_belie_the_number_thrown_are_asked_about(farkle, lying):
    farkle.see(beside(lying, 5, 2, 3, 4))
    assert farkle.state["question"] and farkle.state["moves"] == 1


@pytest.mark.parametrize(("last", "asked"), [(1, True), (6, False)])
def test_a_die_that_was_not_seen_to_roll_is_asked_about_if_it_could_be_kept(farkle, last, asked):
    farkle.see(beside([], 2, 2, 2, 4, 4, last, rolled=5))
    assert bool(farkle.state["question"]) == asked
