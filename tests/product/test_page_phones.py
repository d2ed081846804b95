"""Several phones and patchy Wi-Fi: a tap counts once, and only on what its sender saw."""

import re
import socket
from contextlib import contextmanager, nullcontext

import pytest
from playwright.sync_api import expect

from tests.browser import DOUBLE_TAP, button, catch_up, phone, tap, tap_later
from tests.tables import eventually, served, thrown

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


def middle(page, name):
    box = button(page, name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def time_standing_still(page):
    """So that a busy machine cannot make a quick tap a slow one."""
    expect(page.locator(".deaf")).to_have_count(0)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 2)
    yield
    page.clock.resume()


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

            start(page, app, "dice", *["place d8 top"] * 3)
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


class TestATapBelongsToTheButtonThatWasSeen:
    """The second tap is a real one, at a spot, as soon as the page has changed under it."""

    @pytest.mark.parametrize("phones", [1, 2])
    @pytest.mark.parametrize(
        ("game", "taps", "once"),
        [
            ("hazard", ["More", "Players", "Leave: Ann"], lambda now: now["left"] == ["Ann"]),
            ("hazard", ["Pause"], lambda now: now["paused"]),
            ("ship-captain-crew", ["Raise the ante"], lambda now: now["panel"]["ante"] == 2),
            ("hazard", ["More", "Read the tray"], lambda now: now["moves"] == 1),
        ],
    )
    def test_twice_is_once(self, browser, page, app, game, taps, once, phones):
        app.table.tray_now = lambda: thrown(3, 4)
        start(page, app, game)
        with phone(browser, app.url) if phones == 2 else nullcontext(page) as second:
            catch_up(second, app.table)
            for each in {page, second}:
                tap(each, *taps[:-1])
            spot, revision = middle(second, taps[-1]), app.table.revision
            with time_standing_still(second):
                tap(page, taps[-1])
                eventually(lambda: app.table.revision > revision)
                catch_up(second, app.table)
                second.clock.run_for(550)
                second.wait_for_timeout(DOUBLE_TAP)
                second.mouse.click(*spot)
                second.wait_for_timeout(200)
            assert once(app.table.state) and app.table.revision == revision + 1

    def test_the_next_player_may_match_at_once(self, page, app):
        start(page, app, "dice", "place d8 top")
        spot = middle(page, "Bob: Matched")
        with time_standing_still(page):
            app.table.move("place d8 top")
            catch_up(page, app.table)
            page.clock.run_for(250)
            page.mouse.click(*spot)
            expect(page.locator("#say")).to_have_text("Cy matches.")

    def test_the_guides_next(self, page):
        tap(page, "Set it up")
        spot = middle(page, "Next")
        with time_standing_still(page):
            for _ in range(2):
                page.mouse.click(*spot)
                page.clock.run_for(300)
            expect(page.get_by_role("heading", name="Step 2")).to_be_visible()

    @pytest.mark.parametrize(("taps", "moves"), [(["Undo"], 1), (["More", "Ann: Skip"], 3)])
    def test_trying_again_after_no_answer(self, page, app, taps, moves):
        start(page, app, "hazard", "3 4", "3 4")
        page.route("**/api/move", lambda call: (call.fetch(), call.abort()), times=2)
        tap(page, *taps[:-1], re.compile(taps[-1]))
        expect(page.get_by_role("alert")).to_contain_text("only once")
        catch_up(page, app.table)
        with page.expect_response("**/api/move"):
            tap_later(page, re.compile(taps[-1].split()[-1]))
        assert app.table.state["moves"] == moves

    def test_reading_counted_dice_asks_first(self, page, app):
        app.table.tray_now = lambda: thrown(3, 4)
        start(page, app, "hazard")
        app.table.see(thrown(3, 4))
        catch_up(page, app.table)
        tap(page, "More", "Read the tray")
        expect(page.get_by_role("dialog")).to_contain_text("These dice have been counted")
        assert app.table.state["moves"] == 1
        tap_later(page, "Count them again")
        expect(page.locator("#scores .score").first).to_have_text("2")

    def test_a_name_that_begins_another(self, page, app):
        app.table.start("hazard", ["Bob", "Bob, Jr"])
        catch_up(page, app.table)
        tap(page, "More", "Players")
        for old, new in [("Bob", "Jr, Al"), ("Bob, Jr", "Sam")]:
            tap(page, f"Rename {old}")
            page.get_by_label("New name").fill(new)
            page.keyboard.press("Enter")
            expect(button(page, f"Rename {new}")).to_be_visible()
        assert app.table.state["players"] == ["Jr, Al", "Sam"]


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
