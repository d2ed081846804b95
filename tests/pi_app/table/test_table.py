from concurrent.futures import ThreadPoolExecutor

import pytest

from pi_app.table import AlreadyAnswered
from pi_app.table.state import MOST_WAITING
from rules.moves import Refused
from tests.tables import eventually, thrown
from vision.events import Event

THREE = ["Ann", "Bob", "Cy"]


def made(table):
    return [move["move"] for move in reversed(table.moves(100))]


@pytest.fixture
def roll_off(table):
    table.start("three-man", THREE)
    table.move("2 2")
    table.move("pick Bob, Cy")
    return table


def test_a_sure_throw_is_scored_unasked(table):
    table.see(thrown(3, 4))
    table.see(Event("cleared", 1.0))
    assert (table.state["say"], table.state["question"]) == ("Seven. Ann throws in.", None)
    assert table.picture(table.moves(1)[0]["picture"].rpartition("/")[2])[:2] == b"\xff\xd8"


@pytest.mark.parametrize(
    ("event", "text", "guess"),
    [
        (thrown(3, 4, doubt="glare hides a face"), "Glare hides a face.", "3 4"),
        (thrown(3, None, doubt="unreadable"), "Unreadable.", "3 2"),
        (thrown(3, None), "A die could not be read.", "void"),
        (thrown(3), "One die is missing: off the table?", "fallen"),
        (thrown(3, doubt="Where is it?", missing=1), "Where is it?", "fallen"),
        (thrown(1, 2, 3), "This throw is of two dice; 3 were seen.", "void"),
    ],
)
def test_a_doubtful_throw_is_a_question_and_never_a_score(table, event, text, guess):
    table.see(event)
    question = table.state["question"]
    assert (question["text"], question["guess"], made(table)) == (text, guess, [])


def test_later_throws_wait_in_order_with_their_pictures(table):
    for event in [
        thrown(2, 2, doubt="blur"),
        thrown(5, 6),
        thrown(1, 1, doubt="blur"),
        thrown(1, 3),
    ]:
        table.see(event)
    waiting = table.state["waiting"]
    assert [each["dice"] for each in waiting] == [[5, 6], [1, 1], [1, 3]]
    assert all(table.picture(each["picture"].rpartition("/")[2]) for each in waiting)
    table.move("2 2")
    assert (made(table), len(table.state["waiting"])) == (["2 2", "5 6"], 1)
    table.move("1 2")
    assert made(table) == ["2 2", "5 6", "1 2", "1 3"]
    assert (table.state["question"], table.state["scores"]["Ann"]) == (None, 1)


def test_two_answers_to_one_question_make_one_move(table):
    table.see(thrown(3, 4, doubt="blur"))
    question = table.state["question"]["id"]
    table.move("3 4", question=question)
    with pytest.raises(AlreadyAnswered):
        table.move("3 5", question=question)
    assert made(table) == ["3 4"]


def test_a_question_can_be_dropped_without_touching_earlier_moves(table):
    for event in [thrown(3, 4), thrown(1, 1, doubt="blur"), thrown(2, 2)]:
        table.see(event)
    table.move("discard")
    assert made(table) == ["3 4", "2 2"]


@pytest.mark.parametrize(("move", "why"), [("skip", "question first"), ("1 2 3", "two dice")])
def test_a_question_stays_open_when_a_move_is_refused(table, move, why):
    table.see(thrown(3, 4, doubt="blur"))
    with pytest.raises(Refused, match=why):
        table.move(move)
    assert table.state["question"] and made(table) == []


@pytest.mark.parametrize("move", ["end", "rematch"])
def test_questions_end_with_the_game(table, move):
    table.see(thrown(3, 4, doubt="blur"))
    assert table.move(move)["question"] is None


@pytest.mark.slow
def test_the_queue_has_a_limit(table):
    for _ in range(MOST_WAITING + 1):
        table.see(thrown(3, 4, doubt="blur"))
    assert len(table.state["waiting"]) == MOST_WAITING - 1
    assert "does not count" in table.state["notice"]


def test_a_throw_before_the_main_is_called_does_not_count(table):
    table.start("hazard", THREE, {"main": "called"})
    table.see(thrown(3, 4))
    assert "call a main" in table.state["notice"]
    table.move("main 7")
    assert made(table) == ["main 7"]


def test_a_queued_throw_that_came_too_soon_is_asked_about(table):
    table.start("three-man", THREE)
    table.see(thrown(2, 2, doubt="blur"))
    table.see(thrown(6, 1))
    table.move("2 2")
    assert "too soon" in table.move("pick Bob, Cy")["question"]["text"]
    assert table.move("6 1")["scores"]["Cy"] == 5


def test_paused_throws_are_practice(table):
    table.move("pause")
    table.see(thrown(3, 4))
    assert (table.state["notice"], made(table)) == ("Practice throw: 3 and 4.", [])
    table.move("resume")
    table.see(thrown(3, 4))
    assert made(table) == ["3 4"]


def test_void_and_fallen_dice_are_thrown_again(table):
    table.see(thrown(3, 4, kind="void", doubt="a die is outside the tray"))
    assert table.state["void"]["text"] == "A die is outside the tray."
    table.see(thrown(3, kind="fallen"))
    assert made(table) == ["void", "fallen"]


def test_three_man_asks_before_naming_a_sloppy_jalopy(table):
    table.start("three-man", THREE, {"three-man": "Cy"})
    table.see(thrown(3, kind="fallen"))
    assert table.state["panel"]["three_man"] == "Cy"
    assert table.move(table.state["question"]["guess"])["panel"]["three_man"] == "Ann"


def test_the_watcher_is_told_how_many_dice_to_expect(table):
    table.start("ship-captain-crew", THREE)
    expected = [table.expected]
    for event in [thrown(6, 1, 1, 1, 1), thrown(5, 4, 1, 1), thrown(1, 1, doubt="blur")]:
        table.see(event)
        expected.append(table.expected)
    assert expected == [(5,), (4,), (2, 5), ()]


def test_a_roll_off_thrown_together_goes_by_the_halves(roll_off):
    assert roll_off.expected == (1, 2)
    roll_off.see(thrown(6, 2))
    assert roll_off.state["scores"]["Cy"] == 4


def test_the_halves_are_those_of_the_marked_tray(roll_off):
    roll_off.mark_tray(((0, 0), (0.5, 0), (0.5, 1), (0, 1)))
    roll_off.see(thrown(6, 2, at=[0.1, 0.4]))
    assert roll_off.state["scores"]["Cy"] == 4


def test_a_roll_off_thrown_one_after_the_other(roll_off):
    roll_off.see(thrown(2, at=[0.7]))
    assert (roll_off.state["first_half"], roll_off.state["question"]) == (2, None)
    roll_off.see(thrown(5, at=[0.9]))
    assert (roll_off.state["scores"]["Bob"], roll_off.state["first_half"]) == (3, None)


@pytest.mark.parametrize("mishap", ["fallen Cy", "void"])
def test_after_a_mishap_in_a_roll_off_both_throw_afresh(roll_off, mishap):
    roll_off.see(thrown(6))
    assert roll_off.state["first_half_player"] == "Bob"
    assert roll_off.move(mishap)["first_half"] is None
    roll_off.see(thrown(1))
    roll_off.see(thrown(3))
    assert roll_off.state["say"].startswith("Bob one, Cy three.")


@pytest.mark.parametrize(
    "events", [[thrown(6, 2, at=[0.1, 0.3])], [thrown(6, at=[0.8]), thrown(2, at=[0.2])]]
)
def test_a_roll_off_whose_order_is_unclear_is_asked_about(roll_off, events):
    for event in events:
        roll_off.see(event)
    assert roll_off.state["question"]["text"] == "Whose die is whose?"
    assert roll_off.move("2 6")["scores"]["Bob"] == 4


@pytest.mark.slow
def test_either_die_of_a_roll_off_may_be_doubtful(roll_off):
    roll_off.see(thrown(1, doubt="blur"))
    roll_off.see(thrown(1, doubt="blur"))
    assert roll_off.move("6")["question"]["guess"] == "6 1"
    assert roll_off.move("4")["scores"]["Cy"] == 2


def test_undo_takes_back_half_a_roll_off(roll_off):
    roll_off.see(thrown(2))
    state = roll_off.move("undo")
    assert (state["first_half"], state["panel"]["roll_off"]) == (None, ["Bob", "Cy"])


def test_only_the_players_know_who_dropped_a_die_in_a_roll_off(roll_off):
    roll_off.see(thrown(2, kind="fallen"))
    question = roll_off.state["question"]
    assert (question["guess"], question["fallen"]) == (None, ["fallen Bob", "fallen Cy"])


@pytest.mark.slow
def test_moves_from_many_threads_all_count_and_repeats_do_not(table):
    table.start("hazard", ["Ann"])
    with ThreadPoolExecutor(8) as phones:
        list(phones.map(lambda n: table.move("3 4", request=str(n // 2)), range(40)))
    assert table.state["scores"] == {"Ann": 20}


def test_five_dice_after_a_cargo_are_the_next_players_move(table):
    table.start("ship-captain-crew", THREE)
    table.see(thrown(6, 5, 4, 1, 1))
    table.see(thrown(1, 1, 1, 1, 1))
    assert [move["player"] for move in table.moves(2)] == ["Bob", "Ann"]
    assert [player for _, _, _, player, *_ in table.history()] == ["Ann", "Bob"]


@pytest.mark.slow
def test_moves_are_listed_in_pages(table):
    for total in range(70):
        table.move(f"1 {total % 6 + 1}")
    assert [move["number"] for move in table.moves(3)] == [70, 69, 68]
    assert [move["move"] for move in table.moves(3, before=34)] == ["1 3", "1 2", "1 1"]
    assert table.moves(3, before=1) == []


@pytest.mark.parametrize(
    ("move", "players"),
    [
        ("rename Bob, Jr, Sam", ["Bob", "Sam"]),
        ("rename Bob, Jr to Sam", ["Bob", "Sam"]),
        ("rename Bob, Sam", ["Sam", "Bob, Jr"]),
        ('rename "Bob", Jr, Sam', ["Jr, Sam", "Bob, Jr"]),
    ],
)
def test_a_name_is_never_taken_for_the_start_of_another(table, move, players):
    table.start("hazard", ["Bob", "Bob, Jr"])
    assert table.move(move)["players"] == players


def test_silence_that_an_organiser_asked_for_cannot_be_switched_off(table):
    table.force_silence("The hall")
    assert (table.state["silent"], table.state["silenced_by"]) == (True, "The hall")
    with pytest.raises(Refused, match="The hall has asked for silence"):
        table.set_silent(False)
    assert table.delete_history()["silent"]
    table.force_silence(None)
    assert (table.state["silent"], table.state["silent_because"]) == (False, None)


def test_an_announcement_outlasts_moves_and_goes_by_itself(table):
    heard, revision = [], table.revision
    table.listen(heard.append)
    table.announce("Five\nminutes left", seconds=60)
    assert table.catch_up() and [event.kind for event in heard[-1].events] == ["announcement"]
    assert table.revision == revision and table.move("3 4")["announcement"] == "Five minutes left"
    table.announce("Time", seconds=0.01)
    eventually(lambda: table.state["announcement"] is None)
