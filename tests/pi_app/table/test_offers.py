"""Dice that were not seen to be thrown: offers, the cup, `read` and the button."""

from types import SimpleNamespace

import pytest

from pi_app.pins.button import TableButton
from pi_app.table import AlreadyAnswered
from rules.moves import Refused
from tests.tables import thrown
from vision.events import Event


def offer(table, *values, **more):
    table.see(thrown(*values, kind="offer", **more))
    return table.state["offer"]


def test_an_offer_counts_only_when_it_is_accepted(table):
    shown = offer(table, 3, 4)
    assert (shown["dice"], table.state["moves"]) == ([3, 4], 0)
    assert table.picture(shown["picture"].split("/")[-1])
    state = table.move("accept", question=shown["id"])
    assert (state["scores"]["Ann"], state["offer"]) == (1, None)
    assert table.moves(1)[0]["picture"] == shown["picture"]
    assert table.move("undo")["offer"] == shown


def test_an_offer_blocks_nothing(table):
    offer(table, 3, 4)
    assert table.move("skip")["offer"]
    assert table.move("3 4")["offer"] is None  # or a press would count the same dice again


@pytest.mark.parametrize("change", [Event("lapsed", 0), Event("cleared", 0), thrown(2, 2)])
def test_an_offer_lapses_when_the_tray_changes(table, change):
    shown = offer(table, 3, 4)
    table.see(change)
    with pytest.raises(AlreadyAnswered):
        table.move("accept", question=shown["id"])


def test_a_doubtful_offer_is_asked_about_and_never_scored(table):
    offer(table, 3, 4, doubt="blur")
    assert (table.move("accept")["question"]["guess"], table.state["moves"]) == ("3 4", 0)


def test_dice_are_offered_even_when_nothing_can_be_saved(table):
    table._journal._db.execute("PRAGMA query_only = ON")
    assert offer(table, 3, 4) and "Nothing was saved" in table.state["trouble"]
    table.see(Event("lapsed", 0))
    assert table.state["offer"] is None


def test_nothing_is_offered_in_a_pause_or_in_dice(table):
    table.move("pause")
    assert offer(table, 3, 4) is None
    table.start("dice", ["Ann", "Bob"])
    assert offer(table, 3, 4) is None


def test_two_offers_counted_in_a_row_suggest_the_cup(table, reopen):
    def count_one():
        offer(table, 2, 2)
        return table.move("accept")["suggest_cup"]

    assert not count_one()
    table.see(thrown(5, 5))
    assert [count_one(), count_one()] == [False, True]
    assert not table.set_cup(False)["suggest_cup"] and not count_one()
    table.set_cup(True)
    assert reopen().cup


def test_read_counts_what_lies_in_the_tray(table):
    assert "read" not in [each["move"] for each in table.state["open_moves"]]
    lying = [None, thrown(3, 4)]
    table.tray_now = lambda: lying.pop(0)
    assert "read" in [each["move"] for each in table.state["open_moves"]]
    with pytest.raises(Refused, match="no dice"):
        table.move("read")
    assert table.move("read")["scores"]["Ann"] == 1


def test_a_press_counts_an_offer_and_a_hold_discards_it(table):
    button = SimpleNamespace()
    TableButton(button, table, let_in=None)
    offer(table, 3, 4)
    button.when_released()
    offer(table, 5, 6)
    button.when_held()
    button.when_released()
    assert (table.state["scores"]["Ann"], table.state["offer"]) == (1, None)
