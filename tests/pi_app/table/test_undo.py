"""Undo takes back the last thing that happened, and a late tap changes nothing."""

import pytest

from pi_app.table import Stale
from rules.history import Conflict
from rules.moves import Refused
from tests.tables import thrown

THREE = ["Ann", "Bob", "Cy"]
TOP = "place d20 top"


def made(table):
    return [move["move"] for move in reversed(table.moves(100))]


def test_a_late_stand_does_not_make_the_next_player_stand(table):
    table.start("ship-captain-crew", THREE, {"limit": "off"})
    seen = table.move("6 5 4 1 1")["revision"]
    table.see(thrown(6, 5, 4, 2, 2))
    with pytest.raises(Stale, match="Bob's throw of 6, 5, 4, 2 and 2 came first"):
        table.move("stand", after=seen)
    assert table.state["turn"] == "Bob"


def test_a_stale_tap_is_told_what_happened_even_after_a_restart(table, reopen):
    seen = table.revision
    table.move("3 4")
    with pytest.raises(Stale, match="Ann's throw of 3 and 4"):
        reopen().move("undo", after=seen)


@pytest.mark.slow
def test_a_sheet_left_open_does_not_replace_another_phones_game(table, reopen):
    seen = table.revision
    table.start("beetle", ["Cy"], request="mine", after=seen)
    table.move("6")
    with pytest.raises(Stale, match="the start of Beetle"):
        table.start("hazard", THREE, after=seen)
    assert reopen().start("beetle", ["Cy"], request="mine", after=seen)["scores"] == {"Cy": 1}


@pytest.mark.parametrize("camera_first", [True, False])
def test_a_fall_that_is_both_tapped_and_seen_costs_one_letter(table, camera_first):
    table.start("dice", ["Ann", "Bob"])
    table.move(TOP)
    seen = table.revision
    if camera_first:
        assert table.see_move("fell Bob", 1, after=seen)
        with pytest.raises(Stale, match="Bob's tower fell"):
            table.move("fell Bob", after=seen)
    else:
        table.move("fell Bob", after=seen)
        assert not table.see_move("fell Bob", 1, after=seen)
    assert table.state["scores"] == {"Ann": 0, "Bob": 1}


def test_only_the_game_changes_the_revision(table):
    revision = table.revision
    table.show_camera({"problem": "unplugged"})
    table.show_status("lights", {"ok": True})
    table.set_name("Red")
    table.set_silent(True)
    table.set_cup(True)
    table.remark("Hello.")
    table.see(thrown(3, 4, kind="offer"))
    assert (table.revision, table.state["table"]) == (revision, "Red")
    assert table.delete_history()["revision"] > revision


@pytest.mark.parametrize("answer", ["discard", "5 6", "void", "end", "rematch"])
def test_undoing_an_answer_brings_back_the_question_and_what_waited(table, reopen, answer):
    for event in [thrown(3, 4), thrown(2, 2, doubt="blur"), thrown(1, 3)]:
        table.see(event)
    before = table.state
    table.move(answer)
    table = reopen()
    state = table.move("undo")
    assert (state["question"], state["waiting"]) == (before["question"], before["waiting"])
    assert made(table) == ["3 4"] and table.picture(state["question"]["picture"].split("/")[-1])


def test_undo_goes_back_through_what_waits_newest_first(table):
    for event in [thrown(3, 4), thrown(2, 2, doubt="blur"), thrown(1, 3)]:
        table.see(event)
    assert [table.move("undo")["notice"] for _ in range(3)] == [
        "Undone: the waiting throw.",
        "Undone: the question about a throw.",
        "Undone: Ann's throw of 3 and 4.",
    ]
    assert (table.state["last"], table.state["can_undo"]) == (None, False)


def test_undo_takes_back_a_correction_and_leaves_the_question(table):
    table.see(thrown(3, 4))
    table.see(thrown(2, 2, doubt="blur"))
    table.move("correct 1 5 6")
    assert table.move("undo")["question"] and made(table) == ["3 4"]


def test_a_winning_answer_says_what_it_leaves_uncounted(table):
    table.start("hazard", THREE, {"first-to": "1"})
    table.see(thrown(3, 4, doubt="blur"))
    table.see(thrown(2, 2))
    assert table.move("3 4")["notice"] == "That leaves one throw uncounted."
    assert len(table.move("undo")["waiting"]) == 1


def test_a_refused_start_leaves_the_question_open(table):
    table.start("free-roll", [], {"die": "Old Red", "kind": "d6"})
    table.see(thrown(3, doubt="blur"))
    before = table.state
    with pytest.raises(Refused, match="is a d6"):
        table.start("free-roll", [], {"die": "Old Red", "kind": "d20"})
    assert table.state == before


def test_a_question_that_the_camera_withdraws_leaves_nothing_to_undo(table):
    table.start("dice", THREE)
    table.move(TOP)
    table.see_doubt("Did it fall?", ["discard", "fell Ann"], 0)
    assert table.state["question"]["guess"] == "discard"
    assert table.move("discard", source="camera")["last"] == "Ann's d20 on top"


def test_a_correction_that_changes_hands_says_so_first(table):
    for move in ["3 4", "2 2", "1 3", "5 6"]:
        table.move(move)
    with pytest.raises(Conflict, match="Move 2, which Ann made, would become Bob's, and two later"):
        table.move("correct 1 1 1")
    assert table.state["scores"] == {"Ann": 3, "Bob": 0}
    state = table.move("correct 1 1 1 anyway")
    assert state["notice"].startswith(
        "Move 1 is corrected to 1 and 1. Move 2, which Ann made, became"
    )
    assert state["scores"] == {"Ann": 0, "Bob": 2}


def test_a_game_that_ends_while_paused_leaves_no_pause(table):
    table.move("pause")
    assert not table.move("end")["paused"]
    assert table.move("undo")["paused"]
    assert not table.move("rematch")["paused"]


def test_seats_keep_their_numbers_when_someone_leaves(table):
    table.move("join Cy")
    assert table.move("leave Bob")["seats"] == {"Ann": 1, "Cy": 3}


def test_a_hint_follows_a_renamed_player(table):
    table.start("dice", THREE)
    table.move("moved Bob")
    assert table.move("rename Bob, Rob")["hint"]["player"] == "Rob"


def test_a_throw_that_came_too_soon_offers_only_what_is_taken(table):
    table.start("three-man", THREE)
    table.see(thrown(2, 2, doubt="blur"))
    table.see(thrown(6, 1))
    state = table.move("2 2")
    question, moves = state["question"], {each["move"] for each in state["open_moves"]}
    assert (question["guess"], question["counts"], question["fallen"]) == (None, (), [])
    assert {"pick", "discard"} <= moves and not {"accept", "throw", "void"} & moves


def test_after_a_game_a_typed_roll_names_its_kinds(table):
    table.move("end")
    with pytest.raises(Refused, match="over"):
        table.move("3 4")
    assert table.move("d20:17")["free_roll"]["dice"] == [17]
