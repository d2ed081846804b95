"""Free roll and fairness tests at the table, and dice that a game of d6 must not score."""

import csv
import io
import json
from dataclasses import replace

import pytest

from pi_app.table import AlreadyAnswered
from rules.moves import Refused
from tests.tables import Client, served, thrown

OLD_RED = {"die": "Old Red", "kind": "d20"}


def seen(*dice, **more):
    """A throw whose dice are each a kind, a value, and any other fields."""
    event = thrown(*(value for _, value, *_ in dice), **more)
    changed = tuple(
        replace(die, kind=kind, **dict(*fields))
        for die, (kind, _, *fields) in zip(event.reading.dice, dice, strict=True)
    )
    return replace(event, reading=replace(event.reading, dice=changed))


def labels(table, folder):
    assert table.catch_up()
    lines = (folder / "labelled/labels.jsonl").read_text().splitlines()
    return [[tuple(die.values()) for die in json.loads(line)["dice"]] for line in lines]


@pytest.fixture
def free(reopen):
    return reopen()


def test_with_no_game_the_table_rolls_freely(free, reopen):
    free.see(seen(("d100", 0), ("d10", 7), ("d20", 20)))
    state = reopen().state
    assert (state["game"], state["running"]) == ("free-roll", False)
    assert (state["say"], state["events"]) == ("7 + 20 = 27. Natural 20.", ["roll", "natural-20"])


@pytest.mark.slow
def test_an_unsure_die_is_asked_about_and_the_answer_keeps_its_kind(free, tmp_path):
    event = seen(("d4", 2), ("d12", 6, {"likely": (6, 9, 8)}), doubt="6 or 9")
    free.see(replace(event, lying=seen(("d8", 8)).reading.dice))
    question = free.state["question"]
    assert (question["guess"], question["dice"][1]["likely"][:3]) == ("d4:2 d12:6", [6, 9, 8])
    assert (len(question["dice"][1]["likely"]), free.state["moves"]) == (12, 0)
    assert free.move("2 9")["kinds"] == ["d4", "d12"]
    assert labels(free, tmp_path) == [[("d4", 2), ("d12", 9), ("d8", 8)]]
    free.move("correct 1 d4:2 d20:9")
    assert labels(free, tmp_path) == [[("d4", 2), ("d20", 9), ("d8", 8)]]


def test_the_watcher_expects_the_dice_of_the_expression(free):
    assert free.expected == ()
    free.move("roll d100+2d6")
    assert free.expected == (4,)


def test_throws_after_a_game_are_free_rolls_and_leave_its_result(table, reopen):
    table.move("3 4")
    table.move("end")
    table.see(seen(("d20", 12), doubt="blur"))
    table = reopen()
    state = table.move("17")
    assert (state["winner"], state["free_roll"]["kinds"]) == ("Ann", ["d20"])
    assert table.move("undo")["question"]["guess"] == "d20:12"
    assert (table.move("undo")["over"], table.state["free_roll"]) == (True, None)
    assert (table.move("undo")["over"], table.state["free_roll"]) == (False, None)
    table.move("end")
    assert reopen().state["free_roll"] is None


def test_a_test_counts_every_question_that_was_left_unanswered(free, reopen):
    free.start("free-roll", [], OLD_RED)
    for event in [seen(("d20", 9), doubt="blur"), seen(("d20", 4)), seen(("d12", 4))]:
        free.see(event)
    assert free.state["question"]["text"] == "This looks like a d12, but Old Red is a d20."
    free.start("hazard", ["Ann"])
    free.move("end")
    free.see(seen(("d20", 5)))  # some other d20

    test = reopen().start("free-roll", [], OLD_RED | {"die": "old red"})["panel"]["fairness"]
    assert (test["die"], test["throws"], test["unanswered"]) == ("Old Red", 1, 2)


def test_a_test_that_was_ended_goes_on_but_not_as_another_kind(free):
    free.start("free-roll", [], OLD_RED)
    free.see(seen(("d20", 9), doubt="blur"))
    free.move("end")
    with pytest.raises(Refused, match="Old Red is a d20"):
        free.start("free-roll", [], OLD_RED | {"kind": "d6"})
    state = free.start("free-roll", [], OLD_RED)
    assert (state["over"], state["panel"]["fairness"]["unanswered"]) == (False, 1)


@pytest.mark.slow
def test_a_tests_throws_export_as_csv(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        assert client.ask("/api/fairness.csv")[0] == client.ask("/api/fairness.csv?die=x")[0] == 400
        client.start("free-roll", [], die="=Red", kind="d20")
        for move in ["3", "unanswered", "void", "4", "undo", "20", "correct 1 13"]:
            client.move(move)
        client.start()
        assert client.get("/api/fairness") == {"dice": [{"die": "=Red", "kind": "d20"}]}
        with client.open("/api/fairness.csv?die=%3Dred") as response:
            rows = list(csv.reader(io.StringIO(response.read().decode("utf-8-sig"))))
    assert rows == [
        ["die", "kind", "throw", "value", "status"],
        ["'=Red", "d20", "1", "13", "counted"],
        ["'=Red", "d20", "2", "", "unanswered"],
        ["'=Red", "d20", "3", "", "void"],
        ["'=Red", "d20", "4", "20", "counted"],
    ]


@pytest.mark.parametrize("kind", ["d4", "d8", "d10", "d12", "d20"])
def test_another_kind_of_die_is_pointed_out_and_never_scored_as_a_d6(table, kind):
    table.see(seen(("d6", 3), (kind, 4)))
    question = table.state["question"]
    assert question["text"] == f"This throw has a {kind} in it, and Hazard is played with d6."
    assert (question["guess"], [die["value"] for die in question["dice"]]) == ("void", [3, None])


def test_the_d6_that_came_with_a_stranger_can_be_counted(table, tmp_path):
    table.see(seen(("d6", 3), ("d20", 4), ("d6", 4)))
    assert table.move("3 4")["scores"]["Ann"] == 1
    assert labels(table, tmp_path) == [[("d6", 3), ("d6", 4), ("d20", None)]]


@pytest.mark.parametrize("kind", ["void", "throw"])
def test_a_cocked_throw_is_void_until_one_tap_overrules_it(table, reopen, kind):
    table.see(seen(("d6", 3), ("d6", 4, {"cocked": True}), kind=kind))
    table = reopen()
    void = table.state["void"]
    assert (table.state["events"], table.state["question"]) == (["again"], None)
    assert (void["text"], void["guess"]) == ("A die is cocked.", "3 4")
    assert [bool(die["doubt"]) for die in void["dice"]] == [False, True]
    state = table.move("overrule", question=void["id"])
    assert (state["scores"]["Ann"], state["void"]) == (1, None)
    with pytest.raises(AlreadyAnswered):
        table.move("overrule", question=void["id"])


def test_a_covered_die_has_no_guess(table):
    tower = ("d6", None, {"likely": (5, 2)}), ("d6", 4, {"level": 1})
    table.see(seen(*tower, kind="void"))
    for move, why in [("overrule", "Give the values"), ("overrule 1 2 3", "two dice")]:
        with pytest.raises(Refused, match=why):
            table.move(move)
    assert table.move("overrule 3 4")["scores"]["Ann"] == 1


def test_a_void_throw_stands_once_play_has_gone_on(table):
    table.see(thrown(3, 4, kind="void", doubt="a die is cocked"))
    table.see(thrown(2, 2))
    with pytest.raises(Refused, match="just called void"):
        table.move("overrule")


def test_half_a_roll_off_can_be_overruled(table):
    table.start("three-man", ["Ann", "Bob"])
    table.move("2 2")
    table.see(thrown(6))
    table.see(thrown(2, kind="void", doubt="a die is cocked"))
    assert table.move("overrule")["scores"]["Bob"] == 4


@pytest.mark.parametrize("kind", ["stacked", "toppled"])
def test_news_of_a_tower_changes_nothing(table, kind):
    before = table.state
    table.see(thrown(3, 4, kind=kind))
    assert table.state is before


def test_a_short_throw_is_asked_about_unless_the_roll_is_a_pool(free):
    free.move("roll 8d6>=4")
    free.see(thrown(*[6] * 7))
    question = free.state["question"]
    assert (question["answers"][0]["words"], free.state["moves"]) == ("More to come", 1)
    state = free.move(question["answers"][0]["move"], question=question["id"])
    assert (state["panel"]["total"], state["prompt"]) == (None, "Throw one d6 more.")
    assert free.expected == (1,)
    free.move("roll 12d6>=4")
    for _ in range(2):
        free.see(thrown(1, 2, 3, 4, 5, 6))
    assert (free.state["panel"]["total"], free.expected) == (6, ())


@pytest.mark.parametrize("wrong", [thrown(3, 4), seen(("d8", 3)), thrown(3, doubt="blur")])
def test_a_handful_that_goes_unanswered_abandons_its_roll(free, wrong):
    free.move("roll 2d6!")
    free.see(thrown(6, 2))
    free.see(wrong)
    assert free.state["question"] and free.state["panel"]["total"] is None
    free.see(thrown(1, 2))
    assert free.state["panel"]["total"] == 3


def test_only_a_whole_rolls_call_has_its_total(free):
    for move in ["roller Ann", "roll 3d6! Fire", "6 2 3", "1", "correct 3 6 2 4"]:
        free.move(move)
    first, last, correction = free.calls()[2:]
    assert ("total" in first, first["player"]) == (False, "Ann")
    assert [last[key] for key in ("total", "expression", "label")] == [12, "3d6!", "Fire"]
    assert correction["total"] == 13
