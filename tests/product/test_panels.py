"""DICE, Yatzy, Farkle, free roll, a fairness test and a game with no panel, in Chromium."""

from dataclasses import dataclass, replace

import pytest
from playwright.sync_api import expect

from rules import catalogue
from rules.game import Game
from tests.browser import SIZES, button, layout_faults, phone, tap, tap_later
from tests.tables import rolled, served, thrown

pytestmark = pytest.mark.slow


def test_a_build_of_dice(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url) as page:
        app.table.start("dice", ["Ann", "Bob"])
        say = page.locator("#say")
        tap(page, "Order…", "Next in the order: Bob", "Next in the order: Ann", "Set the order")
        expect(say).to_have_text("The order is Bob and Ann.")
        app.table.move("join Cy")
        app.table.show_status("claims", {"Cy": 1, "Ann": None})
        expect(page.locator("#scores .note")).to_have_text(["Fingers again", "Leads", "Calls 1st"])
        tap_later(page, "Bob: Adds…")
        tap(page, "d8", "Left")
        tap_later(page, "Cy: Matched")
        expect(page.get_by_role("img", name="d8 on the left")).to_have_count(2)
        tap_later(page, "Ann: No d8")
        expect(page.get_by_role("img", name="Letters: D")).to_be_in_viewport()
        app.table.move("place d8 top")
        tap(page, "Mishap…", "Bob's tower fell")
        expect(say).to_contain_text("Bob has D. Cy leads.")
        tap(page, "What the lights mean")
        expect(page.get_by_text("green: short, long")).to_be_visible()


def test_an_expression_and_then_a_fairness_test(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url, size=(360, 640)) as page:
        panel = page.locator("#panel")
        tap(page, "Free roll", "Start")
        expect(page.locator("#lobby")).to_be_hidden()
        expect(button(page, "Advantage")).to_be_in_viewport()
        page.locator("#dock").get_by_label("An expression").fill("2d20kh1+5")
        app.table.move("d8:2")
        expect(panel.locator(".stat")).to_have_text("Total2")
        tap(page, "Set")
        expect(panel.locator(".stat")).to_contain_text("2d20kh1+5")
        app.table.move("3 17")
        expect(panel.locator(".stat")).to_have_text("2d20kh1+522")
        expect(panel.locator(".stat")).to_be_in_viewport(ratio=1)
        page.locator("#dock").get_by_label("An expression").fill("17 4")
        page.keyboard.press("Enter")
        expect(page.locator("#say")).to_have_text("22, from 17 and 4.")

        tap(page, "Games", "Is a die fair?")
        page.get_by_label("Name of the die").fill("<b>Red & 1")
        app.table.move("3 17")
        expect(panel.locator(".stat")).to_have_text("2d20kh1+522")
        tap(page, "Start")
        expect(page.locator("#title")).to_have_text("Fairness test")
        app.table.see(rolled(("d4", 4)))
        for move in ["4"] * 19 + ["unanswered"]:
            app.table.move(move)
        expect(panel).to_contain_text("looks unfair: 4 came up 20 times")
        expect(panel).to_contain_text("1 throw was never answered")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert download.value.suggested_filename == "dicewatch-fairness-b-Red-1.csv"
        assert download.value.path().read_text("utf-8-sig").count("<b>Red & 1,d4") == 21
        tap(page, "Enter rolls", "Rolled 2", "Close", "More", "Type a move")
        page.get_by_label("Your move").fill("Rematch")
        tap(page, "Play")
        expect(page.get_by_role("dialog")).to_contain_text("goes back to nothing, from 21")
        tap(page, "Cancel")
        app.table.move("end")
        app.table.see(rolled(("d4", 1)))
        expect(page.locator("#remark")).to_contain_text("not counted")
        tap(page, "Go on testing", "Start afresh…", "Cancel", "Stop testing")
        expect(page.locator("#title")).to_have_text("Free roll")
        tap(page, "Games", "Is a die fair?", "<b>Red & 1 d4")
        expect(panel).to_contain_text("4 came up 20 times")


def test_each_phone_claims_its_own_rolls(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url) as ann, phone(browser, app.url) as bob:
        app.table.start("free-roll", [], {"expression": "d6"})
        for page, name, roll in [(ann, "Ann", "d20+5 Stealth"), (bob, "Bob", "4d6r1")]:
            tap(page, "My roll")
            page.get_by_label("Your name").fill(name)
            page.keyboard.press("Enter")
            expect(page.get_by_role("dialog")).to_have_count(0)
            page.get_by_label("An expression").fill(roll)
            page.keyboard.press("Enter")
            expect(page.locator(".stat")).to_contain_text(roll.split()[0])
        app.table.see(rolled(*[("d6", value) for value in (1, 1, 5, 6)]))
        expect(ann.locator(".roll .again")).to_have_count(2)
        tap(ann, "Stealth")
        expect(bob.locator("#prompt")).to_have_text("Ann to throw one d20 for Stealth.")
        tap(bob, "My roll")
        expect(ann.locator("#say")).to_have_text("Bob is rolling.")


def test_yatzy_and_farkle_by_a_tap_each(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url, size=(360, 640)) as page:
        table, say = app.table, page.locator("#say")
        table.start("yatzy", ["Ann", "Bob"])
        table.see(thrown(3, 3, 5, 2, 6))
        table.see(thrown(6, 6, 6))
        tap(page, "Kept 3 and 3")
        expect(button(page, "Ann: Full house for 24")).to_be_in_viewport(ratio=1)
        table.see(thrown(1, 2, 3, 4, 5))
        tap_later(page, "That was Bob's")
        tap_later(page, "Ann: Full house for 24")
        expect(say).to_contain_text("Bob has 1, 2, 3, 4 and 5.")
        expect(page.locator(".score-card .total td")).to_have_text(["24", "0"])

        table.start("farkle", ["Ann", "Bob"])
        table.see(thrown(1, 1, 1, 5, 2, 3))
        expect(page.locator(".scoring .scores")).to_have_count(4)
        expect(page.locator(".stat")).to_have_text(["At stake1,050", "Farkle with 2 dice44.4%4/9"])
        tap_later(page, "Ann: Bank 1,050")
        expect(say).to_have_text("Ann banks 1,050.")


@dataclass(frozen=True, kw_only=True)
class Pig(Game):
    name, title, summary = "pig", "Pig", "Throw on, or bank what you have."
    how_to_play = ("A one loses all that is not banked.",)
    at_risk: int = 0
    dice_wanted = (1,)

    def panel(self):
        return {"at_risk": self.at_risk}

    def _throw(self, dice):
        return replace(self, at_risk=self.at_risk + dice[0])._call(f"{dice[0]}.")

    def _plain_moves(self):
        return super()._plain_moves() | {"bank": self._bank}

    def _bank(self):
        game = self._score(self.turn, self.at_risk)._call("Banked.")
        return replace(game, at_risk=0)._pass_dice()


def test_a_game_with_no_panel_of_its_own_is_playable(browser, tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.GAMES, Pig.name, Pig)
    with served(tmp_path) as app, phone(browser, app.url) as page:
        tap(page, "Pig", "Start")
        expect(button(page, "Bank")).to_be_visible()
        app.table.move("5")
        expect(page.locator("#panel")).to_have_text("At risk5")
        tap_later(page, "Bank")
        expect(page.locator("#scores .score")).to_have_text(["5", "0"])
        assert not layout_faults(page, SIZES[:1])
        tap(page, "Rules")
        expect(page.get_by_role("dialog")).to_contain_text("A one loses")
