"""DICE, free roll, a fairness test and a game with no panel, played by hand in Chromium."""

from dataclasses import dataclass, replace

import pytest
from playwright.sync_api import expect

from rules import catalogue
from rules.game import Game
from tests.browser import SIZES, button, layout_faults, phone, tap, tap_later
from tests.tables import rolled, served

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
        page.locator("#dock").get_by_label("Expression").fill("2d20kh1+5")
        app.table.move("d8:2")
        expect(panel.locator(".stat")).to_have_text("Total2")
        tap(page, "Set")
        expect(panel.locator(".stat")).to_contain_text("2d20kh1+5")
        app.table.move("3 17")
        expect(panel.locator(".stat")).to_have_text("2d20kh1+522")
        expect(panel.locator(".stat")).to_be_in_viewport(ratio=1)
        app.table.move("d6:4 d6:6")
        expect(panel.locator(".stat")).to_have_text("Plain sum10")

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
        assert download.value.path().read_text("utf-8-sig").count("<b>Red & 1,d4") == 21
        tap(page, "Start afresh…", "Cancel", "Stop testing")
        expect(page.locator("#title")).to_have_text("Free roll")
        tap(page, "Games", "Is a die fair?", "<b>Red & 1 d4")
        expect(panel).to_contain_text("4 came up 20 times")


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
