"""Journals of earlier formats open whole, and keep the results that were announced."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.pi_app.storage.test_journal import edit

RELEASED = Path(__file__).parents[2] / "released/39cbbca/data"
SHIP = ("ship-captain-crew", ["Ann", "Bob", "Cy"], {"limit": "point", "ante": "1"})
HAZARD = ("hazard", ["Ann", "Bob"], {"main": "standing", "pass": "loss"})


@pytest.fixture
def released(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def left_with(released, tmp_path, reopen):
    """The table, after the released code had begun a game and made these moves."""

    def left_with(game, players, options, moves):
        with closing(sqlite3.connect(tmp_path / "journal.sqlite3")) as db, db:
            match = (8, game, json.dumps(players), json.dumps(options))
            db.execute("INSERT INTO matches VALUES (?, ?, ?, ?)", match)
            db.execute("DELETE FROM notes")
            for place, move in enumerate(moves.split(" / ")):
                position = int(move.split()[1]) - 1 if move.startswith("correct") else place
                row = "(NULL, 8, '', '', ?, '', 'page', ?, NULL, 0)"
                db.execute(f"INSERT INTO moves VALUES {row}", (move, position))
        table = reopen()
        assert table.state["notice"] is None
        return table

    return left_with


@pytest.mark.parametrize(
    ("moves", "key", "announced"),
    [
        ("6 5 4 1 1 / 6 5 4 1 1 / skip / end", "pot", 2),
        ("6 5 4 6 6 / stand / leave Ann", "limit", 1),
        ("6 5 4 6 6 / stand / leave Ann / join Ann", "hammer", "Ann"),
    ],
)
def test_a_corrected_rule_does_not_rewrite_a_stored_game(left_with, moves, key, announced):
    assert left_with(*SHIP, moves).state["panel"][key] == announced


def test_names_that_were_accepted_still_are(left_with):
    table = left_with("hazard", ["Ann", "A\u200bnn"], HAZARD[2], "join \u3164 / rename Ann, To Lam")
    assert table.move("rematch")["players"] == ["Lam", "A\u200bnn", "\u3164"]


def test_stored_corrections_replay_and_can_be_undone(left_with):
    table = left_with(*HAZARD, "1 1 / 3 4 / main 6 / 3 3 / correct 1 1 2 / correct 2 2 2 anyway")
    assert [move["move"] for move in table.moves(9)] == ["2 2", "1 2"]
    assert (table.move("undo")["moves"], table.state["notice"]) == (4, "Undone: the correction.")


def test_a_stored_rematch_keeps_its_players_and_can_be_undone(left_with):
    table = left_with(*HAZARD, "3 4 / join Cy / end / rematch")
    assert (table.state["players"], table.move("undo")["winner"]) == (["Ann", "Bob", "Cy"], "Ann")


def test_the_released_moves_become_calls(released, reopen):
    calls = reopen().calls(after=2, limit=3)
    assert [
        (call["move"], call["retracts"], call["number"], call["game_id"]) for call in calls
    ] == [
        ("1 3", None, 3, 1),
        ("correct 1 5 6", 1, 1, 1),
        ("undo", 4, 1, 1),
    ]
    assert [game["id"] for game in reopen().results()] == [1, 2, 3, 4, 5]


def test_undo_goes_back_through_the_released_question(released, reopen):
    table = reopen()
    states = [table.move("undo") for _ in range(3)]
    assert [(bool(each["question"]), each["moves"]) for each in states] == [
        (True, 1),
        (False, 1),
        (False, 0),
    ]


def test_a_journal_of_the_first_format_is_brought_up_to_date(released, reopen, tmp_path):
    for statement in ["DROP TABLE results", "DELETE FROM notes", "PRAGMA user_version = 1"]:
        edit(tmp_path, statement)
    table = reopen()
    assert (table.state["notice"], table.move("3 4")["scores"]["Ann"]) == (None, 2)


def test_stored_throws_get_their_dice_and_an_ending_is_marked(released, reopen):
    calls = reopen().calls()
    assert (calls[2]["dice"], calls[2]["kinds"]) == ([1, 3], ["d6", "d6"])
    assert [call["game_id"] for call in calls if call["ended"]] == [1, 2, 3, 4, 5]


def test_a_stored_outline_goes_to_the_first_camera(released, reopen):
    table = reopen()
    outline = table.outline
    table.use_camera("C270")
    table.use_camera("Demo tray")
    assert outline and reopen().outlines == {"C270": outline}
