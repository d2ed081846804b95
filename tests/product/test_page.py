"""Playing through the page, in Chromium at the size of a phone."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser import DOUBLE_TAP, button, catch_up, phone, tap, tap_later, too_wide
from tests.scenes import cocked
from tests.tables import eventually, rolled, thrown
from vision.events import Event

pytestmark = pytest.mark.slow

THREE = ["Ann", "Bob", "Cy"]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser, app):
    with phone(browser, app.url) as page:
        expect(page.locator("#lobby")).to_be_visible()
        yield page


def start(page, app, game, players=THREE):
    say = app.table.start(game, players)["say"]
    expect(page.locator("#say")).to_have_text(say)


def test_hazard_from_the_lobby_to_a_win_and_on_to_another_game_in_three_taps(page, app):
    tap(page, "Hazard")
    page.get_by_label("Add players").fill("Ann")
    tap(page, "Add")
    page.get_by_text("Options").click()
    page.get_by_label("Rounds needed to win").fill("1")
    page.get_by_label("Add players").fill("Bob")
    tap(page, "Start", "Call 6")
    expect(page.locator("#panel")).to_contain_text("6961/14256")
    tap(page, "Rules")
    expect(page.get_by_role("dialog")).to_contain_text("Rounds needed to win 1")
    tap(page, "Close")
    app.table.see(thrown(6, 6))
    expect(page.locator("#say")).to_have_text("Twelve. Ann throws in. Ann wins the game.")
    expect(page.locator("#lights .lamp").first).to_have_class(re.compile(r"\bon\b"))
    tap(page, "Undo")
    expect(page.locator("#say")).to_have_text("Ann calls six.")
    expect(page.locator("#remark")).to_contain_text("Undone: Ann's throw of 6 and 6")

    tap(page, "Games", "Beetle", "Start")
    expect(page.locator("#title")).to_have_text("Beetle")
    assert app.table.state["players"] == ["Ann", "Bob"]


def test_one_tap_answers_a_question_and_a_misread_is_corrected(page, app):
    start(page, app, "hazard")
    app.table.see(thrown(3, 5, doubt="glare hides a die"))
    app.table.see(thrown(5, 6))
    expect(page.locator("#question")).to_contain_text("1 more waiting")
    expect(page.locator("#question .close-up")).to_be_visible()
    tap(page, "Die 2: 4")
    expect(page.locator("#say")).to_have_text("Eleven. Ann throws in.")
    app.table.move("main 5")

    tap_later(page, re.compile("2 Eleven"))
    expect(page.get_by_alt_text("The throw")).to_have_js_property("naturalWidth", 320)
    tap(page, "Die 2 shows 6", "Die 2: 5", "Correct it")
    expect(page.get_by_role("dialog")).to_contain_text("move 3 (main 5) illegal")
    assert app.table.state["scores"]["Ann"] == 2
    tap_later(page, "Correct it anyway")
    expect(page.locator("#prompt")).to_have_text("Ann needs 10 before 7.")


def test_a_cocked_die_is_marked_and_one_tap_overrules_it(page, app):
    start(page, app, "hazard")
    app.table.see(void := cocked(3, 4))
    tap(page, "A die is cocked.")
    left = void.reading.dice[1].box[0]
    expect(page.locator("dialog .photo .doubt")).to_have_attribute("x", str(left))
    tap(page, "Close", "Count 3, 4 anyway")
    expect(page.locator("#say")).to_have_text("Seven. Ann throws in.")
    expect(page.locator("#strip")).to_be_hidden()


def test_offers_are_counted_until_a_cup_is_suggested_and_the_tray_can_be_read(page, app):
    start(page, app, "beetle")
    app.table.see(thrown(5, kind="offer"))
    tap(page, "Not a throw")
    expect(page.locator("#strip")).to_be_hidden()
    for name in THREE[:2]:
        app.table.see(thrown(6, kind="offer"))
        tap_later(page, f"{name}: Count it")
        expect(page.locator("#say")).to_contain_text(f"{name} draws the body")
    tap_later(page, "Use a cup")
    app.table.tray_now = lambda: thrown(6)
    app.table.see(Event("cleared", 0))
    tap(page, "More")
    expect(page.get_by_role("switch", name="Dice cup")).to_be_checked()
    tap(page, "Read the tray")
    expect(page.locator("#say")).to_contain_text("Cy draws the body")


def test_the_lobby_splits_a_list_of_names_and_keeps_it_when_its_sheet_closes(page, app):
    tap(page, "Hazard")
    page.get_by_label("Add players").fill("Ann, Bob,Cy")
    tap(page, "Add")
    page.get_by_label("Add players").fill("Dee; ann")
    tap(page, "Close", "Beetle", "Start")
    expect(page.locator("#scores bdi")).to_have_text([*THREE, "Dee"])


def test_a_pause_hides_nobody_s_turn_and_a_finished_game_offers_no_seat(page, app):
    start(page, app, "dice")
    app.table.move(f"order {', '.join(app.table.state['players'])}")
    catch_up(page, app.table)
    tap(page, "Pause")
    expect(page.locator("#remark")).to_have_text("Paused: the camera counts nothing.")
    expect(page.locator("#prompt")).to_contain_text("Ann to add any die")
    tap(page, "More", "Type a move")
    hints = page.locator("dialog .chip").all_text_contents()
    assert "pass" in hints and not {"3 4", "stand", "void"} & set(hints)
    tap(page, "Close", "End the game")
    expect(button(page, "Rematch")).to_be_visible()
    tap(page, "More", "Players")
    expect(button(page, "Join")).to_be_disabled()


def test_a_beetle_is_drawn_and_names_stay_text_in_every_view(page, app):
    tap(page, "Beetle")
    for name in (MARKUP, "W" * 40):
        page.get_by_label("Add players").fill(name)
        tap(page, "Add")
    assert not too_wide(page)
    tap(page, "Start")
    expect(page.locator("#title")).to_have_text("Beetle")
    for value in (6, 6, 3):
        app.table.see(thrown(value))
    expect(page.get_by_role("img", name="body 1, leg 1")).to_be_visible()
    tap(page, "More", "History")
    expect(page.get_by_role("dialog", name="History")).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0 and not too_wide(page)
    for view in ("/tv", "/overlay"):
        page.goto(app.url + view)
        expect(page.locator("#say")).to_have_text(f"Three. {MARKUP} draws a leg.")
        assert page.locator("img[src=x]").count() == 0


def test_antes_standing_and_changing_players(page, app):
    start(page, app, "ship-captain-crew")
    tap(page, "Raise the ante")
    expect(page.locator("#say")).to_have_text("The ante is two tokens.")
    app.table.see(thrown(6, 5, 4, 6, 6))
    tap_later(page, "Ann: Stand on 12")
    tap(page, "More", "Players", "Leave: Bob")
    expect(button(page, "Rejoin: Bob")).to_be_visible()
    page.get_by_label("New player").fill("ann")
    tap(page, "Join")
    expect(page.get_by_role("alert")).to_contain_text("both be called")
    tap(page, "Close", "Type a move")
    page.get_by_label("Your move").fill("1 1 1 1 1")
    tap(page, "Play")
    expect(page.locator("#say")).to_contain_text("Ann takes the pot of 4.")


def test_a_roll_off(page, app):
    start(page, app, "three-man")
    page.locator("#tray summary").click()
    app.table.see(thrown(2, 2))
    tap(page, "Cy", "Bob")
    expect(page.locator("#halves span")).to_have_text(["Cy", "Bob"])
    app.table.see(thrown(4, at=[0.2]))
    expect(page.locator("#say")).to_have_text("Cy threw 4.")
    expect(page.locator("#prompt")).to_have_text("Bob to throw.")
    tap(page, "More", "Bob: Dropped a die")
    expect(page.locator("#say")).to_contain_text("Sloppy Jalopy! Bob")
    app.table.see(thrown(1, 6, at=[0.1, 0.2]))
    tap_later(page, re.compile("Cy 6.*Bob 1"))
    expect(page.locator(".drinks")).to_contain_text("+5Bob")


def test_dice_is_played_dimly_and_no_page_speaks_until_silent_mode_is_switched_off(page, app):
    tap(page, "Speak the calls")
    start(page, app, "hazard", ["Ann", "Bob"])
    assert page.evaluate("said.splice(0)")[-1].startswith("Ann starts.")

    tap(page, "Games", "DICE", "Start")
    expect(page.locator("html")).to_have_attribute("data-theme", "dim")
    app.table.see_move("place d8 left", player=0)
    app.table.see_doubt("Which die did Bob add?", ["place d10 left", "place d8 left"], player=1)
    tap_later(page, "A d8 on the left")
    expect(page.locator("#question")).to_be_hidden()
    tap_later(page, "Ann: Adds…")
    tap(page, "d20", "Top")
    tap_later(page, "Bob: Matched")
    expect(page.get_by_role("img", name="d8 on the left, d20 on top")).to_have_count(2)
    app.table.move("fell Bob")
    expect(page.locator("#say")).to_have_text(app.table.state["say"])
    tap(page, "Silent mode is on", "More")
    silent = page.get_by_role("switch", name="Silent mode")
    expect(silent).to_be_disabled()
    expect(silent).to_contain_text("played in silence")
    start(page, app, "hazard")
    expect(silent).to_be_checked()
    assert page.evaluate("said") == []

    page.wait_for_timeout(DOUBLE_TAP)
    silent.click()
    expect(silent).not_to_be_checked()
    app.table.move("3 4")
    assert eventually(lambda: page.evaluate("said"))[0].startswith("3, 4. Seven. Ann throws in.")


def test_free_roll_reads_any_dice_and_asks_about_a_doubtful_one(page, app):
    app.table.see(rolled(("d20", 17), ("d6", 4)))
    expect(page.locator("#call-dice").get_by_role("img", name="d20: 17")).to_be_visible()
    expect(page.locator("#say")).to_contain_text("21")
    app.table.see(rolled(("d8", 3), ("d20", 6), doubt="a 6 or a 9"))
    tap(page, "Other…", "d100", "Die 2: 0")
    expect(page.locator("#call-dice").get_by_role("img", name="d100: 0")).to_be_visible()
    assert app.table.state["dice"] == [3, 0]


def test_a_game_by_keyboard_and_live_region_alone(page, app):
    heard = page.locator("main > [aria-live=polite]")
    button(page, "Beetle").focus()
    page.keyboard.press("Enter")
    button(page, "Start").focus()
    page.keyboard.press("Enter")
    expect(heard).to_have_text("Player 1 starts. Player 1 to throw.")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("6\n")
    expect(heard).to_contain_text("Player 1 draws the body. Player 2 to throw.")
    expect(page.get_by_role("dialog")).to_be_hidden()
    app.table.see(thrown(6, doubt="glare"))
    expect(heard).to_contain_text("Please check. Glare. The best guess is 6.")
    page.keyboard.press("a")
    expect(heard).to_contain_text("Player 2 draws the body.")
    page.keyboard.press("u")
    expect(heard).to_contain_text(re.compile("Undone: Player 2's throw of 6.*Please check"))
    expect(page.locator("#question")).to_contain_text("Undone")
    page.keyboard.press("s")
    expect(heard).to_have_text("Player 1 1. Player 2 0.")
    assert page.evaluate("said") == []  # speech is for those who ask for it


def test_history_is_listed_opened_downloaded_and_deleted(page, app):
    start(page, app, "hazard", ["Dee", "Eve"])
    app.table.see(thrown(3, 4))
    app.table.move("end")
    start(page, app, "beetle")
    tap(page, "Games", "Hazard", "Add Dee")
    expect(button(page, "Remove Dee")).to_be_visible()
    for _ in range(20):
        app.table.move("6")
        app.table.start("beetle", THREE)
    tap(page, "Close", "Close", "More", "History")
    button(page, "Older games").evaluate("(older) => (older.click(), older.click())")
    expect(page.locator(".result")).to_have_text(["On now", *["Abandoned"] * 20, "Dee won"])
    tap(page, re.compile("Dee won"), re.compile("1 Seven"))
    expect(page.get_by_alt_text("The throw")).to_have_js_property("naturalWidth", 320)
    tap(page, "Close", "Close")

    def downloaded(link):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    assert [row["move"] for row in downloaded("Moves CSV") if row["player"] == "Dee"] == [
        "3 4",
        "end",
    ]
    assert [row["score"] for row in downloaded("Results CSV") if row["player"] == "Dee"] == ["1"]
    tap(page, "Delete…", "Delete everything")
    expect(page.locator("#lobby")).to_be_visible()
    assert app.table.games(5) == []
