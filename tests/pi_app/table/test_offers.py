"""Dice that were not seen to be thrown: offers, the cup, `read` and the button."""

from types import SimpleNamespace

import pytest

from pi_app.pins.button import TableButton
from pi_app.table import AlreadyAnswered, AlreadyCounted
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


@pytest.mark.parametrize(
    "happen",
    [
        lambda table: table.see(thrown(3, 4)),
        lambda table: table.see(thrown(4, 3, at=[0.1, 0.9])),  # and they have been nudged since
        lambda table: table.see(thrown(3, 2, doubt="blur")),
        lambda table: [table.see(thrown(1, 1, doubt="blur")), table.see(thrown(3, 4))],
        lambda table: [offer(table, 3, 4), table.move("accept")],
        lambda table: [table.see(thrown(3, 4)), table.move("5 6"), table.move("rematch")],
        lambda table: table.move("4 3"),
        lambda table: [setattr(table, "tray_now", lambda: thrown(3, 4)), table.move("read")],
    ],
    ids=["scored", "nudged", "asked", "waiting", "offered", "last game", "typed", "read"],
)
def test_read_never_counts_dice_again_unless_it_is_told_to(table, reopen, happen):
    happen(table)
    table = reopen()
    table.tray_now = lambda: thrown(3, 4)
    before = table.state
    with pytest.raises(AlreadyCounted, match="have been counted"):
        table.move("read")
    assert table.state == before and table.move("read anyway")["revision"] > before["revision"]


@pytest.mark.parametrize(
    "happen",
    [
        lambda table: table.move("undo"),
        lambda table: table.see(Event("cleared", 0)),
        lambda table: offer(table, 3, 4),
    ],
)
def test_dice_that_are_no_longer_counted_can_be_read(table, happen):
    table.tray_now = lambda: thrown(3, 4)
    table.see(thrown(3, 4))
    happen(table)
    moves = table.state["moves"]
    assert table.move("read")["moves"] == moves + 1


def test_read_leaves_out_the_counted_dice_that_still_lie_there(table):
    table.start("ship-captain-crew", ["Ann", "Bob"])
    table.see(thrown(6, 5, 4, 1, 1))
    table.tray_now = lambda: thrown(6, 5, 4, 3, 2)
    assert table.move("read")["panel"]["cargo"] == 5
