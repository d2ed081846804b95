"""Several phones and patchy Wi-Fi: a tap counts once, and only on what its sender saw."""

import re
import socket

import pytest
from playwright.sync_api import expect

from tests.browser import button, catch_up, phone, tap, tap_later
from tests.tables import served, thrown

pytestmark = pytest.mark.slow


@pytest.fixture
def page(browser, app):
    with phone(browser, app.url) as page:
        yield page


def start(page, app, game, *moves):
    app.table.start(game, ["Ann", "Bob", "Cy"])
    for move in moves:
        app.table.move(move)
    catch_up(page, app.table)


def held_tap(page, name):
    """A tap whose request is held up. Returns the function that lets it through."""
    held = []
    page.route("**/api/move", lambda call: held.append(call), times=1)
    with page.expect_request("**/api/move"):
        tap_later(page, name)

    def release():
        while not held:
            page.wait_for_timeout(20)
        with page.expect_response("**/api/move"):
            held[0].continue_()

    return release


class TestOneMoveNeverTwo:
    def test_a_double_tap_on_undo(self, page, app):
        start(page, app, "hazard", "2 2", "5 5", "6 6")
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
        expect(page.locator("#remark")).to_contain_text("Paused")
        assert app.table.state["moves"] == 2

    def test_a_typed_move_whose_answers_are_lost(self, page, app):
        start(page, app, "hazard")
        page.route("**/api/move", lambda call: (call.fetch(), call.abort()), times=2)
        tap(page, "More", "Type a move")
        page.get_by_label("Your move").fill("1 1")
        tap(page, "Play")
        expect(page.get_by_role("alert")).to_contain_text("only once")
        catch_up(page, app.table)
        tap_later(page, "Play")
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert (app.table.state["moves"], app.table.state["turn"]) == (1, "Bob")

    def test_two_phones(self, browser, page, app):
        start(page, app, "hazard")
        with phone(browser, app.url) as other:
            for _ in range(2):
                app.table.see(thrown(2, 2, doubt="glare"))
            expect(other.locator("#question")).to_contain_text("waiting")
            release = held_tap(other, "Die 2: 4")
            tap(page, "Die 2: 3")
            expect(page.locator("#question")).not_to_contain_text("waiting")
            release()
            expect(other.get_by_role("alert")).to_contain_text("2 and 3")
            assert app.table.state["dice"] == [2, 3] and app.table.state["question"]

            start(page, app, "dice")
            for each in (page, other):
                tap_later(each, "Mishap…")
            tap(page, "Bob's tower fell")
            expect(other.get_by_role("dialog")).to_have_count(0)
            assert app.table.state["scores"]["Bob"] == 1

    def test_a_tap_just_after_someone_else_made_the_same_move(self, page, app):
        start(page, app, "hazard", "2 2", "5 5")
        page.clock.install()
        # A longer jump would make the page take its line for dead, and wait to try again.
        page.clock.pause_at(page.evaluate("Date.now() / 1000") + 8)
        app.table.move("undo")
        catch_up(page, app.table)
        button(page, "Undo").dispatch_event("click")
        expect(page.get_by_role("alert")).to_be_visible()
        assert app.table.state["moves"] == 1
        page.clock.run_for(1300)
        button(page, "Undo").dispatch_event("click")
        expect(page.locator("#say")).to_have_text("Ann starts.")


class TestNothingIsOverwritten:
    def test_a_late_stand_is_refused_in_words(self, page, app):
        start(page, app, "ship-captain-crew", "6 5 4 1 2")
        release = held_tap(page, "Ann: Stand on 3")
        app.table.move("stand")
        app.table.move("6 5 4 6 6")
        release()
        expect(page.get_by_role("alert")).to_contain_text("Bob's throw")

    def test_a_set_up_sheet_that_was_left_open(self, page, app):
        tap(page, "Beetle")
        expect(button(page, "Start")).to_be_visible()
        start(page, app, "hazard", "3 4")
        tap(page, "Start")
        expect(page.get_by_role("dialog")).to_contain_text("This ends the game of Hazard")
        assert app.table.state["game"] == "hazard"
        tap_later(page, "Start")
        expect(page.locator("#title")).to_have_text("Beetle")

    def test_a_correction_that_was_left_open_and_would_change_hands(self, page, app):
        start(page, app, "hazard", "3 4", "2 2", "1 3", "5 6")
        tap(page, re.compile("1 Seven"), "Die 1: 1")
        app.table.move("correct 1 2 5")
        catch_up(page, app.table)
        tap(page, "Correct it")
        expect(button(page, "Die 2 shows 5")).to_be_visible()
        tap(page, "Die 1: 1", "Die 2 shows 5", "Die 2: 1")
        tap_later(page, "Correct it")
        expect(page.get_by_role("alert")).to_contain_text("Bob")
        assert app.table.state["scores"] == {"Ann": 3, "Bob": 0, "Cy": 0}
        tap_later(page, "Correct it anyway")
        expect(page.locator("#remark")).to_contain_text("corrected")
        expect(page.locator("#remark")).to_be_in_viewport()

    def test_a_half_typed_name(self, page, app):
        start(page, app, "hazard")
        tap(page, "More", "Players", "Rename Ann")
        page.get_by_label("New name").fill("To L")
        app.table.move("join Dee")
        catch_up(page, app.table)
        assert app.table.state["players"][0] == "Ann"
        page.keyboard.type("am\n")
        expect(button(page, "Rename To Lam")).to_be_visible()


class TestCatchingUp:
    def test_after_losing_the_network(self, page, app):
        start(page, app, "hazard", "2 2")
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
