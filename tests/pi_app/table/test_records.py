import pytest

from tests.tables import thrown


@pytest.mark.slow
def test_past_games_list_each_rematch_and_no_free_roll(table, reopen):
    for move in ["3 4", "end", "rematch", "1 1", "rematch", "undo"]:
        table.move(move)
    table.start("free-roll", [])
    table.start("beetle", ["Cy", "ann"])
    table = reopen()
    games = table.games(10)
    assert [(game["game"], game["moves"], game["winner"]) for game in games] == [
        ("beetle", 0, None),
        ("hazard", 1, None),
        ("hazard", 2, "Ann"),
    ]
    assert table.games(1, before=games[1]["id"]) == games[2:]
    assert table.recent_players() == ["Cy", "ann", "Bob"]


@pytest.mark.slow
def test_deleting_history_leaves_no_name_or_picture_on_disk(table, reopen, tmp_path):
    table.start("hazard", ["Rumpelstiltskin"])
    table.see(thrown(3, 4, doubt="blur"))
    table.move("3 4")
    table.set_silent(True)
    outline = table.mark_tray(((0, 0), (1, 0), (1, 1)))["tray"]
    state = table.delete_history()
    assert (state["game"], state["silent"], state["tray"]) == ("free-roll", True, outline)
    assert (table.games(10), list(table.history()), list(tmp_path.rglob("*.jpg"))) == ([], [], [])
    assert not any(b"Rumpel" in file.read_bytes() for file in tmp_path.glob("journal*"))
    table.see(thrown(3, 4))
    assert reopen().moves(1)[0]["picture"]


def test_calls_give_each_move_once_and_say_what_they_retract(table):
    for move in [
        "1 1",
        "3 4",
        "pause",
        "resume",
        "main 6",
        "undo",
        "main 5",
        "correct 2 2 2 anyway",
    ]:
        table.move(move)
    table.move("undo")
    assert [(call["id"], call["move"], call["retracts"]) for call in table.calls(after=1)] == [
        (2, "3 4", None),
        (3, "main 6", None),
        (4, "undo", 3),
        (5, "main 5", None),
        (6, "correct 2 2 2 anyway", 2),
        (7, "dropped", 5),
        (8, "undo", 7),
        (9, "undo", 6),
    ]


def test_ids_never_come_back_after_the_history_is_deleted(table, reopen):
    game = table.move("3 4")["game_id"]
    table.delete_history()
    table = reopen()
    assert table.start("hazard", ["Ann"])["game_id"] > game
    table.move("3 4")
    assert [call["id"] for call in table.calls()] == [2]


def test_results_tell_of_an_ending_that_was_undone(table):
    table.move("3 4")
    assert table.results() == []
    table.move("end")
    (won,) = table.results()
    assert (won["winner"], table.results(after=won["change"])) == ("Ann", [])
    table.move("undo")
    (reopened,) = table.results(after=won["change"])
    assert (reopened["id"], reopened["over"]) == (won["id"], False)


def test_a_throws_call_carries_its_roll(table):
    table.see(thrown(3, 4))
    for move in ["correct 1 5 6", "end", "roll 2d20kh1+5", "d20:3 d20:17"]:
        table.move(move)
    throw, correction, end, roll, whole = table.calls()
    assert (throw["dice"], throw["kinds"], "total" in throw) == ([3, 4], ["d6", "d6"], False)
    assert throw["boxes"] == [[65, 100, 95, 130], [225, 100, 255, 130]]
    assert table.picture(throw["picture"].rpartition("/")[2])
    assert (correction["dice"], correction["picture"]) == ([5, 6], throw["picture"])
    assert [call["ended"] for call in (throw, end, whole)] == [False, True, False]
    assert "dice" not in end and "dice" not in roll
    assert (whole["total"], whole["expression"], whole["picture"]) == (22, "2d20kh1+5", None)


def test_a_player_who_left_stays_in_the_results_and_cannot_win(table, reopen):
    for move in ["join Cy", "3 4", "3 4", "1 1", "3 4", "leave Ann", "end"]:
        table.move(move)
    table = reopen()
    (result,), scores = table.results(), {"Ann": 2, "Bob": 1, "Cy": 0}
    assert (result["scores"], result["winner"], result["left"]) == (scores, "Bob", ["Ann"])
    assert [row[4:6] for row in table.result_rows()] == list(scores.items())
    state = table.state
    assert (state["players"], state["scores"], state["trouble"]) == (["Bob", "Cy"], scores, None)
