"""Playing through the page, in Chromium at the size of a phone."""

import csv
import re
import socket
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser import DOUBLE_TAP, button, chromium, phone, tap, tap_later, too_wide
from tests.tables import eventually, rolled, served, thrown
from vision.demo import DemoTray

THREE = ["Ann", "Bob", "Cy"]
MARKUP = "<img src=x onerror=alert(1)>"
NOTE_LIGHTING = """(lamp) => {
    new MutationObserver(() => (lamp.hasLit ||= lamp.matches(".on"))).observe(lamp, {attributes: 1})
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def camera():
    return None


@pytest.fixture
def app(tmp_path, camera):
    with served(tmp_path, camera) as app:
        app.lookout.start()
        yield app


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
    page.get_by_label("Add a player").fill("Ann")
    tap(page, "Add")
    page.get_by_text("Options").click()
    page.get_by_label("Rounds needed to win").fill("1")
    page.get_by_label("Add a player").fill("Bob")
    tap(page, "Start", "Call 6")
    expect(page.locator("#panel")).to_contain_text("6961/14256")
    tap(page, "Rules")
    expect(page.get_by_role("dialog")).to_contain_text("Rounds needed to win 1")
    tap(page, "Close")
    app.table.see(thrown(6, 6))
    expect(page.locator("#say")).to_have_text("Twelve. Ann throws in. Ann wins the game.")
    expect(page.locator("[data-pin=seat1]")).to_have_class("lamp on")
    tap(page, "Undo")
    expect(page.locator("#say")).to_have_text("Ann calls six.")

    tap(page, "Games", "Beetle", "Start")
    expect(page.locator("#title")).to_have_text("Beetle")
    assert app.table.state["players"] == ["Ann", "Bob"]


def test_one_tap_answers_a_question_and_a_misread_is_corrected(page, app):
    start(page, app, "hazard")
    app.table.see(thrown(3, 5, doubt="glare hides a die"))
    app.table.see(thrown(5, 6))
    expect(page.locator("#question")).to_contain_text("One more is waiting")
    expect(page.locator("#question .close-up")).to_be_visible()
    tap(page, "Die 2: 4")
    expect(page.locator("#say")).to_have_text("Eleven. Ann throws in.")
    app.table.move("main 5")

    tap_later(page, re.compile("2 Eleven"))
    expect(page.get_by_alt_text("The throw")).to_have_js_property("naturalWidth", 320)
    tap(page, "Die 2: 5", "Correct it")
    expect(page.get_by_role("dialog")).to_contain_text("move 3 (main 5) illegal")
    assert app.table.state["scores"]["Ann"] == 2
    tap_later(page, "Correct it anyway")
    expect(page.locator("#prompt")).to_have_text("Ann needs 10 before 7.")


def test_a_cocked_die_is_marked_and_one_tap_overrules_it(page, app):
    start(page, app, "hazard")
    void = thrown(3, 4, kind="void", doubt="a die is cocked")
    flat, leaning = void.reading.dice
    dice = (flat, replace(leaning, cocked=True))
    app.table.see(replace(void, reading=replace(void.reading, dice=dice)))
    expect(page.locator("#void")).to_contain_text("A die is cocked.")
    expect(page.locator("#void .photo .doubt")).to_have_attribute("x", str(leaning.box[0]))
    tap(page, re.compile("Count it anyway"))
    expect(page.locator("#say")).to_have_text("Seven. Ann throws in.")
    expect(page.locator("#void")).to_be_hidden()


def test_a_beetle_is_drawn_and_names_stay_text_in_every_view(page, app):
    tap(page, "Beetle")
    for name in (MARKUP, "W" * 40):
        page.get_by_label("Add a player").fill(name)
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
    tap(page, "Stand on 12", "More", "Players", "Leave: Bob")
    expect(page.get_by_label("Rename Bob")).to_be_hidden()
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
    app.table.see(thrown(1, 6, at=[0.1, 0.2]))
    tap_later(page, "Cy 6, Bob 1")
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
    tap_later(page, "d20")
    tap(page, "Top")
    tap_later(page, "Matched")
    expect(page.get_by_role("img", name="d8 on the left, d20 on top")).to_have_count(2)
    app.table.move("fell Bob")
    expect(page.locator("#say")).to_have_text(app.table.state["say"])
    tap(page, "Speak the calls", "More")
    silent = page.get_by_role("switch", name="Silent mode")
    silent.click()
    expect(page.get_by_role("alert")).to_contain_text("played in silence")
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
    tap(page, "Another face or kind")
    page.get_by_label("Kind of Die 2").select_option("d100")
    tap(page, "Die 2: 0")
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
    expect(heard).to_contain_text("Player 2 to throw.")
    page.keyboard.press("s")
    expect(heard).to_have_text("Player 1 1. Player 2 0.")
    assert page.evaluate("said") == []  # speech is for those who ask for it


def test_history_is_listed_downloaded_and_deleted(page, app):
    start(page, app, "hazard", ["Dee", "Eve"])
    for move in ("3 4", "end"):
        app.table.move(move)
    start(page, app, "beetle")
    tap(page, "Games", "Hazard", "Add Dee")
    expect(button(page, "Remove Dee")).to_be_visible()
    tap(page, "Close", "Close", "More", "History")
    expect(page.locator(".past")).to_contain_text("Dee won")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["player"], row["move"]) for row in rows] == [("Dee", "3 4"), ("Dee", "end")]
    tap(page, "Delete…", "Delete everything")
    expect(page.locator("#lobby")).to_be_visible()
    assert app.table.games(5) == []


class TestOneMoveNeverTwo:
    def test_a_double_tap_on_undo(self, page, app):
        start(page, app, "hazard")
        for move in ("2 2", "5 5", "6 6"):
            app.table.move(move)
        expect(page.locator("#say")).to_contain_text("Twelve")
        spot = button(page, "Undo").bounding_box()
        touch = page.context.new_cdp_session(page)
        where = {"x": spot["x"] + 9, "y": spot["y"] + 9, "button": "left", "clickCount": 1}
        began = page.evaluate("Date.now() / 1000")
        for after in (0, 0.2):  # the first tap's move is made before the second lands
            for kind in ("mousePressed", "mouseReleased"):
                stamped = {"type": kind, "timestamp": began + after}
                touch.send("Input.dispatchMouseEvent", where | stamped)
            expect(page.locator("#say")).not_to_contain_text("Twelve")
        tap(page, "Pause")
        expect(page.locator("#prompt")).to_contain_text("Paused")
        assert app.table.state["moves"] == 2

    def test_a_request_whose_answer_is_lost(self, page, app):
        start(page, app, "hazard")
        page.route("**/api/move", lambda call: (call.fetch(), call.abort()), times=1)
        tap(page, "More", "Skip this turn")
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert app.table.state["turn"] == "Bob"

    def test_two_phones_at_once(self, browser, page, app):
        def both_tap(mine, theirs):
            held = []
            other.route("**/api/move", lambda call: held.append(call), times=1)
            with other.expect_request("**/api/move"):
                tap_later(other, theirs)
            with page.expect_response("**/api/move"):
                tap(page, mine)
            with other.expect_response("**/api/move"):
                held[0].continue_()

        start(page, app, "hazard")
        with phone(browser, app.url) as other:
            for _ in range(2):
                app.table.see(thrown(2, 2, doubt="glare"))
            expect(page.locator("#question")).to_contain_text("waiting")
            both_tap("Die 2: 3", "Die 2: 4")
            expect(other.get_by_role("alert")).to_contain_text("answered already")
            assert app.table.state["dice"] == [2, 3] and app.table.state["question"]
            both_tap("Undo", "Undo")
            assert app.table.state["dice"] == [2, 3] and not app.table.state["question"]


class TestCatchingUp:
    def test_after_losing_the_network(self, page, app):
        start(page, app, "hazard")
        app.table.move("2 2")
        expect(button(page, "Undo")).to_be_enabled()
        page.context.set_offline(True)
        expect(page.locator("#stale")).to_contain_text("Not connected")
        app.table.move("1 3")
        tap(page, "Undo")
        expect(page.get_by_role("alert")).to_contain_text("nothing was sent")
        page.context.set_offline(False)
        expect(page.locator("#say")).to_have_text(app.table.state["say"])
        expect(page.locator("#stale")).to_be_hidden()
        assert app.table.state["moves"] == 2

    def test_after_the_line_goes_quiet(self, page, app):
        page.clock.install()
        page.reload()
        start(page, app, "hazard")
        page.route("**/api/events*", lambda call: call.abort())
        page.clock.fast_forward(13_000)
        expect(page.locator("#stale")).to_be_visible()
        page.unroute("**/api/events*")
        expect(page.locator("#stale")).to_be_hidden()

    def test_after_the_table_restarts(self, browser, tmp_path):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with phone(browser, "about:blank") as page:
            with served(tmp_path, port=port) as app:
                page.goto(app.url)
                start(page, app, "hazard")
            expect(page.locator("#stale")).to_be_visible()
            with served(tmp_path, port=port) as app:
                app.table.move("3 4")
                expect(page.locator("#say")).to_have_text("Seven. Ann throws in.")
                expect(page.locator("#stale")).to_be_hidden()


class TestTheDemo:
    @pytest.fixture
    def camera(self):
        return DemoTray(seed=1)

    def test_the_first_run_guide_sees_a_throw_and_tries_the_lights(self, page, app):
        tap(page, "Set it up")
        expect(page.locator("dialog .live img")).to_be_visible()
        tap(page, "Next")
        expect(page.get_by_role("dialog")).to_contain_text("Step 2 of 4")
        page.locator(".stays").get_by_role("button", name="Next").click()
        tap(page, "Throw in the demo tray")
        expect(page.locator(".reading")).not_to_contain_text("Waiting")
        assert app.table.state["dice"] or app.table.state["question"]
        tap(page, "Next")
        lamp = page.locator("dialog [data-pin=seat1]")
        lamp.evaluate(NOTE_LIGHTING)
        tap(page, "Try them")
        expect(lamp).to_have_js_property("hasLit", True)
        tap(page, "Finish")
        expect(page.locator("#welcome")).to_be_hidden()
