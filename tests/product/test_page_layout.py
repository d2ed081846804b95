"""Every game in many states, at every size: what matters shows, and what is offered is taken."""

import re
import shutil
from contextlib import closing
from itertools import chain
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pi_app.app import open_table
from pi_app.table import AlreadyCounted
from rules.moves import Refused
from tests import scenes
from tests.browser import SIZES, button, catch_up, layout_faults, phone, tap
from tests.tables import served, thrown
from vision.demo import DemoTray

pytestmark = pytest.mark.slow

PRESSES = (Path(scenes.__file__).parent / "presses.js").read_text()
PHONES = SIZES[:3]


@pytest.fixture
def app(tmp_path):
    with served(tmp_path / "data") as app:
        app.table.tray_now = lambda: thrown(3, 4)
        yield app


def refusals(moves, app, folder):
    """Each move is tried on a copy of the table, and then taken back."""
    offer = app.table.state["offer"]
    shutil.rmtree(folder / "copy", ignore_errors=True)
    shutil.copytree(folder / "data", folder / "copy", ignore=shutil.ignore_patterns(".*", "*.jpg"))
    with closing(open_table(folder / "copy")) as table:
        table.tray_now = app.table.tray_now
        for sent in sorted(moves, key=lambda sent: sent["move"] == "undo"):
            move, question, before = sent["move"], sent.get("question"), table.revision
            if offer and question == offer["id"]:  # an offer is not stored
                table.see(thrown(*offer["dice"], kind="offer"))
                question = table.state["offer"]["id"]
            try:
                table.move(move, question=question)
            except AlreadyCounted:
                pass  # which the page answers with a question
            except Refused as why:
                yield f"refused: {move}: {why}"
            if table.revision != before and move != "undo":
                table.move({"pause": "resume", "resume": "pause"}.get(move, "undo"))


def test_every_game_at_every_size(browser, app, tmp_path):
    table, faults, pressed = app.table, [], set()
    wandering = (scenes.wander(table, game, seed=1, stops=2) for game in scenes.GAMES)
    with (
        phone(browser, app.url) as page,
        phone(browser, f"{app.url}/tv", size=(1280, 720)) as tv,
    ):
        for each in (page, tv):  # laid out, but not painted, which is what takes the time
            each.evaluate("document.documentElement.style.opacity = 0")
        for scene in chain(scenes.set_pieces(table), *wandering):
            catch_up(page, table)
            catch_up(tv, table)
            state = table.state
            expect(page.locator("#question" if state["question"] else "#say")).to_be_visible()
            expect(page.locator("#scores li:visible")).to_have_count(min(len(state["players"]), 12))
            found = layout_faults(page) + layout_faults(tv, [(1280, 720)], smallest=14)
            moves = page.evaluate(PRESSES)
            pressed |= {sent["move"].split()[0] for sent in moves}
            faults += [f"{scene}: {each}" for each in (*found, *refusals(moves, app, tmp_path))]
    assert not faults, "\n".join(faults)
    assert pressed >= {
        *("main", "stand", "ante", "pick", "place", "order", "no-die", "pass", "fell", "moved"),
        *("bump", "roll", "accept", "overrule", "discard", "void", "fallen", "read", "rematch"),
        *("score", "bank", "theirs"),
    }


def test_the_check_notices_a_covered_button_and_a_broken_name(browser, app):
    app.table.start("hazard", scenes.TWO)
    with phone(browser, app.url) as page:
        catch_up(page, app.table)
        page.locator("nav").evaluate("(bar) => (bar.style.translate = '0 -30px')")
        name = page.locator("#scores bdi").last
        name.evaluate("(name) => (name.style.cssText = 'width: 40px; overflow-wrap: anywhere')")
        faults = "\n".join(layout_faults(page, PHONES[:1]))
    assert "hidden: <button > 7" in faults and "broken: Michael" in faults


def test_every_sheet_on_a_phone(browser, app):
    app.table.start("three-man", scenes.FOUR)
    app.table.see(thrown(3, 4))
    with phone(browser, app.url) as page:
        for taps, shown in [
            ([re.compile("1 Three and four")], "Correct it"),
            (["Close", "Rules"], "At this table"),
            (["Close", "Games"], "Is a die fair?"),
            (["Ship, Captain, and Crew"], "This ends the game"),
            (["Close", "Is a die fair?"], "Kind of die"),
            (["Close", "Close", "More"], "Silent mode"),
            (["Type a move"], "For example"),
            (["Close", "Players"], "Whoever leaves"),
            (["Close", "Invite a phone or TV"], "Scan it"),
            (["Close", "History"], "On now"),
            ([re.compile("Three Man")], "Three and four"),
            (["Close", "Close", "Set-up", "Codes and the table card"], "Print"),
            (["Change the table's code"], "former guest"),
        ]:
            tap(page, *taps)
            sheet = page.locator("dialog").last
            expect(sheet).to_contain_text(shown)
            sheet.locator("details").evaluate_all("(all) => all.forEach((one) => one.open = true)")
            assert not layout_faults(page, PHONES), shown


def test_a_control_stays_under_the_finger(browser, app):
    app.table.start("ship-captain-crew", scenes.FOUR)
    with phone(browser, app.url, size=(360, 640)) as page:
        catch_up(page, app.table)
        places = lambda: [button(page, name).bounding_box() for name in ("Raise the ante", "Undo")]  # noqa: E731
        before = places()
        tap(page, "Raise the ante")
        expect(page.locator("#say")).to_have_text("The ante is two tokens.")
        app.table.see(thrown(6, 5, 4, 3, 3, kind="offer"))
        app.table.show_camera({"name": "a webcam", "problem": "The camera is unplugged."})
        expect(page.locator("#trouble")).to_be_visible()
        expect(page.locator("#strip")).to_be_visible()
        assert places() == before
        assert not layout_faults(page, PHONES)


def test_the_tables_name_is_whole_above_a_title_of_two_lines(browser, app):
    app.table.set_name("Red")
    app.table.start("ship-captain-crew", ["Ann", "Bob"])
    with phone(browser, app.url) as page:
        catch_up(page, app.table)
        for size in PHONES:
            assert not layout_faults(page, [size], "#table-name, #title")
            assert page.locator("#table-name").evaluate(
                "(n) => n.scrollHeight <= n.clientHeight + 1"
            )


def test_what_a_small_phone_must_show_without_scrolling(browser, tmp_path):
    with (
        served(tmp_path, DemoTray()) as app,
        phone(browser, app.url, size=(360, 640)) as page,
    ):
        table = app.table
        app.camera_loop.start()
        for game, figure in [("hazard", "Caster wins"), ("ship-captain-crew", "The pot")]:
            table.start(game, scenes.TWO)
            expect(page.locator(".stat", has_text=figure)).to_be_in_viewport(ratio=1)
        scenes.play(table, "join Cy", "6 5 4 6 6", "stand", "skip", "1 1 1 1 1", "leave Cy", "end")
        expect(page.locator("#scores .note")).to_have_text(["+1 · Winner", "0", "Left"])

        table.start("three-man", scenes.TWO)
        scenes.play(table, "2 2", "void")
        table.see(thrown(6))
        table.force_silence("The hall")
        table.announce("Five minutes left")
        expect(page.locator("#say")).to_have_text("Ann threw 6.")
        expect(page.locator("#announcement")).to_have_text(re.compile("Five minutes.*The hall"))
        assert not layout_faults(page, PHONES)

        page.set_viewport_size({"width": 360, "height": 640})
        tap(page, "More", "Set-up", "Guide me through it")
        for taps in ([], ["Next", "Next", "No printer"]):
            tap(page, *taps)
            expect(page.locator("dialog .live")).not_to_have_class(re.compile("waiting"))
            fields = page.locator("dialog").last.locator("input").all()
            assert fields
            for field in fields:
                expect(field).to_be_in_viewport(ratio=1)
