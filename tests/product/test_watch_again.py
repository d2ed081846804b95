"""Watching a throw again on a small phone, and downloading its clip."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import button, phone, tap
from tests.replayed import after_a_throw

pytestmark = pytest.mark.slow


def watch(page):
    """The throw moves, and ends on its photo with the dice marked."""
    page.locator("button.again:visible").last.click()
    picture = page.locator(".replay image")
    expect(picture).to_have_attribute("href", re.compile("^blob:"))
    page.get_by_label("Moment of the throw").press("End")
    expect(picture).to_have_attribute("href", re.compile("^/api/pictures/"))
    expect(page.locator(".replay rect").first).to_be_visible()


def test_a_question_is_watched_again_and_its_clip_is_downloaded_after_a_reminder(browser, tmp_path):
    with after_a_throw(tmp_path, 3) as app, phone(browser, app.url, size=(360, 640)) as page:
        watch(page)
        tap(page, "Download…")
        expect(page.get_by_text("may include people")).to_be_visible()
        with page.expect_download() as download:
            button(page, "Download").click()
        assert download.value.suggested_filename.startswith("dicewatch-throw-")


@pytest.mark.parametrize("mishap", ["cocked", "fallen", None])
def test_a_void_a_fall_and_a_move_are_watched_again(browser, tmp_path, mishap):
    with (
        after_a_throw(tmp_path, 2, mishap) as app,
        phone(browser, app.url, size=(360, 640)) as page,
    ):
        page.locator("#strip .about" if mishap == "cocked" else "#moves button").first.click()
        watch(page)
