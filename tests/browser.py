"""For tests of the page: Chromium, with phones that fail a test if their page goes wrong."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.tables import ELSEWHERE

DOUBLE_TAP = 400  # milliseconds, within which the page drops a second tap on the same spot
# Headless Chromium has no voices, so what would be spoken is noted.
NOTE_SPEECH = "window.said = []; speechSynthesis.speak = ({text}) => said.push(text);"

LAYOUT = (Path(__file__).parent / "layout.js").read_text()
SIZES = ((320, 568), (360, 640), (640, 360), (820, 1100), (1280, 720))
KEY_PARTS = """#say, #remark, #turn, #call-dice, #question h2, #question .faces, #scores li,
    #dock button, #dock input, nav button, .sheet-foot :is(button, a), .sheet-head button"""

expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        # With no GPU, emulating one costs more than drawing without.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@contextmanager
def phone(browser, url, stranger=False, size=(360, 740)):
    """A page at `url`. The server takes a stranger's for one on another machine."""
    with browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        reduced_motion="reduce",
        extra_http_headers=ELSEWHERE if stranger else {},
    ) as context:
        page, faults = context.new_page(), []
        page.add_init_script(NOTE_SPEECH)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda alert: (faults.append(alert.message), alert.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        yield page
        assert not faults
        assert not too_wide(page)


def too_wide(page):
    return page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('dialog')]"
        ".some((box) => box.scrollWidth > box.clientWidth)"
    )


def layout_faults(page, sizes=SIZES, parts=KEY_PARTS, smallest=10.5):
    """At each size: key parts that are out of view or covered, and words that break or spill."""
    faults = []
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        found = page.evaluate(LAYOUT, {"parts": parts, "smallest": smallest})
        faults += [f"{width}x{height} {fault}" for fault in dict.fromkeys(found)]
    return faults


def catch_up(page, table):
    expect(page.locator("body")).to_have_attribute("data-revision", str(table.state["revision"]))


def button(page, name):
    """The button of that name in the uppermost sheet, if one is open."""
    place = page.locator("dialog[open]:last-of-type, body:not(:has(dialog[open]))")
    return place.get_by_role("button", name=name, exact=isinstance(name, str))


def tap(page, *names):
    for name in names:
        button(page, name).click()


def tap_later(page, name):
    """A tap where the last move's was, late enough not to be half of a double tap."""
    page.wait_for_timeout(DOUBLE_TAP)
    tap(page, name)
