"""The hall's screen, in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pi_app.access import Role
from tests.brokers import finish_a_game, published
from tests.browser import chromium, phone

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_screen_follows_the_tables_and_names_stay_text(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        chromium() as browser,
        phone(browser, app.url, stranger=True, size=(320, 568)) as page,
    ):
        page.get_by_label("code").fill(app.access.code(Role.OWNER))
        page.get_by_role("button", name="Open").click()
        expect(page.locator("#empty")).to_be_visible()
        with published(tmp_path / "red", mosquitto.url, MARKUP) as red:
            finish_a_game(red.table, "W" * 40, MARKUP)
            expect(page.locator("#standings td:nth-child(2)")).to_have_text(["W" * 40, MARKUP])
            red.table.start("beetle", ["__proto__", MARKUP])
            red.table.move("6")
            expect(page.locator("article h2")).to_have_text(MARKUP)
            expect(page.locator("article li")).to_have_text(["__proto__1", f"{MARKUP}0"])
            expect(page.locator("article .game")).to_have_text(f"Beetle{MARKUP}’s turn")
            expect(page.locator("#needs")).to_be_hidden()
            red.table.show_camera({"problem": MARKUP})
            expect(page.locator("#needs span")).to_have_text(f"{MARKUP} Camera fault. {MARKUP}")
            assert page.locator("main img").count() == 0
            assert not (found := Axe().run(page)).violations_count, found.generate_report()
        page.get_by_role("button", name="Remove").click()
        expect(page.locator("article")).to_have_count(0)
        mosquitto.close()
        expect(page.locator("#trouble")).to_contain_text("The broker at")
