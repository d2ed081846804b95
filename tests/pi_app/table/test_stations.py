"""DICE from the camera: sure moves, doubts and hints."""

import pytest

from pi_app.table import AlreadyAnswered
from rules.moves import Refused
from tests.tables import PICTURE, thrown

ANN, BOB, CY = range(3)
TOP = "place d20 top"


@pytest.fixture
def table(table):
    table.start("dice", ["Ann", "Bob", "Cy"])
    table.see_move(TOP, ANN)
    return table


def made(table):
    return [move["move"] for move in reversed(table.moves(100))][1:]


def test_a_sure_move_is_made_and_keeps_its_picture(table):
    table.see_move(TOP, BOB, PICTURE)
    table.see(thrown(3, 4))
    assert (made(table), table.state["notice"]) == ([TOP], None)
    assert table.picture(table.moves(1)[0]["picture"].rpartition("/")[2])


@pytest.mark.parametrize(
    ("move", "player", "name", "words"),
    [("place d12 top", BOB, "Bob", "a d20 on top"), (TOP, CY, "Cy", "Bob's turn")],
)
def test_a_wrong_placement_is_a_hint_until_it_is_put_right(table, move, player, name, words):
    table.see_move(move, player)
    hint = table.state["hint"]
    assert (hint["player"], made(table)) == (name, []) and words in hint["text"]
    table.see_move(TOP, BOB)
    assert (table.state["hint"], table.state["notice"], made(table)) == (None, None, [TOP])


@pytest.mark.parametrize("move", ["no-die", "place d4 far"])
def test_a_move_is_never_charged_to_another_player(table, move):
    table.start("dice", ["Ann", "Bob", "Cy"], {"strict": "on"})
    table.see_move(TOP, ANN)
    table.see_move(move, CY)
    assert (made(table), table.state["panel"]["out"]) == ([], [])


def test_hints_and_the_palm_count_come_and_go(table):
    table.hint("Not against the full face.", BOB)
    table.show_count(BOB, 2)
    assert table.state["count"] == {"player": "Bob", "seconds": 2}
    assert table.state["notice"] == "Not against the full face."
    table.show_count(None)
    table.hint(None)
    assert [table.state[key] for key in ("count", "hint", "notice")] == [None] * 3


def test_a_doubt_costs_no_letter_and_later_moves_wait_behind_it(table, reopen):
    table.see_doubt("Did it fall?", ["fell Bob", "fell Zed"], BOB, PICTURE, (1, 2, 30, 40))
    table.see_move(TOP, CY)
    assert (table.game.scores, table.foreseen.scores) == ((0, 0, 0), (0, 1, 0))

    table = reopen()
    question = table.state["question"]
    assert [choice["words"] for choice in question["choices"]] == [
        "Bob's tower fell",
        "Nothing fell: every die is there",
    ]
    table.move(question["guess"], question=question["id"])
    assert (made(table), table.game.scores) == (["fell Bob", TOP], (0, 1, 0))
    with pytest.raises(AlreadyAnswered):
        table.move("discard", question=question["id"])


def test_what_was_seen_of_a_build_that_has_ended_gives_no_letters(table):
    table.see_doubt("Did it fall?", ["discard", "fell Ann"], ANN)
    table.see_move("fell Bob", BOB)  # he is clearing his dice
    table.move("fell Ann")
    assert (made(table), table.state["scores"]["Bob"]) == (["fell Ann"], 0)


def test_what_was_seen_of_a_build_that_never_began_is_dropped(table):
    table.see_doubt("Did it fall?", ["fell Ann"], ANN)
    table.see_move("fell Cy", CY)
    assert table.move("discard")["panel"]["out"] == [] == made(table)


@pytest.mark.slow
def test_an_answer_may_be_that_the_die_was_wrong(table):
    table.see_doubt("Which die?", [TOP, "place d12 top"], BOB)
    state = table.move("place d12 top")
    assert (state["question"], state["hint"]["player"], made(table)) == (None, "Bob", [])


def test_only_an_answer_settles_a_question(table):
    table.see_doubt("Did it fall?", ["fell Bob"], BOB)
    for move in ("fell Cy", TOP):
        with pytest.raises(Refused, match="question first"):
            table.move(move)
    assert table.move("end")["question"] is None


def test_the_camera_is_ignored_while_paused_and_in_other_games(table):
    table.move("pause")
    table.see_move(TOP, BOB)
    assert made(table) == []
    before = table.start("hazard", ["Ann", "Bob"])
    table.see_doubt("Did it fall?", ["fell Bob"], BOB)
    table.hint("Put it right.", BOB)
    table.show_count(BOB, 1)
    assert table.state == before
