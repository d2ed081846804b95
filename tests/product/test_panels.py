"""DICE and a fairness test, played by hand through their panels in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser import DOUBLE_TAP, chromium, phone, tap, tap_later
from tests.tables import served


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_a_build_of_dice(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url) as page:
        app.table.start("dice", ["Ann", "Bob", "Cy"])
        say = page.locator("#say")
        page.get_by_text("What the lights mean").click()
        page.get_by_text("Set the order").click()
        tap(page, "Next in the order: Cy", "Next in the order: Bob")
        expect(say).to_have_text("The order is Cy, Bob and Ann.")
        tap_later(page, "d8")
        tap(page, "Left")
        tap_later(page, "Matched")
        expect(page.get_by_role("img", name="d8 on the left")).to_have_count(2)
        tap_later(page, "No such die")
        expect(page.get_by_role("img", name="Letters: D")).to_have_count(1)
        page.wait_for_timeout(DOUBLE_TAP)
        page.get_by_text("Something fell or moved").click()
        tap_later(page, "Cy's tower fell")
        expect(say).to_contain_text("Cy has D. Ann leads.")
        expect(page.get_by_text("green: short, long")).to_be_visible()  # through every redraw


def test_an_expression_and_then_a_fairness_test(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url) as page:
        panel = page.locator("#panel")
        page.get_by_text("Work out an expression").click()
        page.get_by_label("Expression").fill("2d20kh1+5")
        tap(page, "Set")
        expect(panel).to_contain_text("Working out 2d20kh1+5")
        app.table.move("3 17")
        expect(panel.locator(".stat strong")).to_have_text("22")

        page.get_by_text("Is a die fair?").click()
        page.get_by_label("Name of the die").fill("<b>Red & 1")
        page.get_by_label("Kind of die").select_option("d4")
        tap_later(page, "Test")
        expect(panel).to_contain_text("180 more are needed")
        for move in ["4"] * 20 + ["unanswered"]:
            app.table.move(move)
        expect(panel).to_contain_text("looks unfair: 4 came up 20 times")
        expect(panel).to_contain_text("1 throw was never answered")
        with page.expect_download() as download:
            page.get_by_role("link", name="Export CSV").click()
        assert download.value.path().read_text("utf-8-sig").count("<b>Red & 1,d4") == 21
        tap_later(page, "Stop testing")
        tap_later(page, "<b>Red & 1 d4")
        expect(panel).to_contain_text("4 came up 20 times")
