"""Setting a table up, in Chromium at the size of a phone."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from pi_app.access import Role
from tests import browser
from tests.browser import SIZES, chromium, layout_faults
from tests.printed import TRAY, Scene, module_3
from tests.scenes import cocked
from tests.tables import served
from vision.calibration.fitting import laid
from vision.demo import DemoTray
from vision.events import Frame

POSE = module_3(430, 30, size=(1280, 720))
CORNERS = POSE.project(TRAY) / POSE.size
CARDS = {1: laid(1, -80, 0, -1.5), 2: laid(2, 80, 0, 1.5)}
NOTE_LIGHTING = """(lamp) => {
    new MutationObserver(() => (lamp.hasLit ||= lamp.matches(".on"))).observe(lamp, {attributes: 1})
}"""

pytestmark = pytest.mark.slow


class Still:
    name = "a still picture"

    def __init__(self, scene):
        self._picture, self._closed = scene.picture(), threading.Event()

    def frames(self):
        yield Frame(self._picture, 0.0)
        self._closed.wait()

    def close(self):
        self._closed.set()


@pytest.fixture(scope="module")
def phone():
    with chromium() as running:
        yield running.new_page(viewport={"width": 360, "height": 740}, reduced_motion="reduce")


def open_guide(page, app):
    app.camera_loop.start()
    page.goto(app.url)
    for name in ("More", "Set-up", "Calibrate the table"):
        page.get_by_role("button", name=name).last.click()
    expect(page.locator(".markable:not(.waiting)")).to_be_visible()
    return page.get_by_role("dialog", name="Calibrate the table")


def press(guide, name):
    guide.get_by_role("button", name=name, exact=True).click()


def tap(guide, *points):
    picture = guide.locator(".markable")
    box = picture.bounding_box()
    for x, y in points:
        picture.click(position={"x": x * box["width"], "y": y * box["height"]})


def test_without_a_printer(phone, tmp_path):
    with served(tmp_path, Still(Scene(POSE, tray=True))) as app:
        guide = open_guide(phone, app)
        press(guide, "Use the markers")
        expect(guide).to_contain_text("No markers show")
        press(guide, "No printer")
        tap(guide, CORNERS[0] + 0.03, *CORNERS[1:], CORNERS[0], (0.5, 0.5))
        press(guide, "Undo a tap")
        guide.get_by_label("Length, cm").fill("30")
        guide.get_by_label("Width, cm").fill("22")
        press(guide, "Save the tray")
        expect(guide).to_contain_text("Measured from taps")

        tap(guide, (0.3, 0.5), (0.1, 0.5))
        for key in ("Shift+ArrowRight", "Shift+ArrowRight", "Enter", "Shift+ArrowDown", "Enter"):
            phone.keyboard.press(key)
        press(guide, "Done")
        expect(guide).to_be_hidden()

        found = app.camera_loop.calibrator.current
        assert found.pose.tilt == pytest.approx(30, abs=3)
        assert np.array(app.table.outline) == pytest.approx(CORNERS, abs=0.01)
        anchors, far = (
            np.array([found.pose.project(each.to_table(place)) for each in found.stations])
            for place in ((0, 0), (0, 30))
        )
        assert anchors / POSE.size == pytest.approx(np.array([(0.3, 0.5), (0.7, 0.5)]), abs=0.01)
        assert np.sign(np.round((far - anchors) / 20)).tolist() == [[1, 0], [0, -1]]


def test_with_printed_cards(phone, tmp_path):
    with served(tmp_path, Still(Scene(POSE, CARDS, tray=True))) as app:
        guide = open_guide(phone, app)
        press(guide, "Print the mat…")
        with phone.expect_download() as download:
            phone.get_by_role("link", name="Letter").click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        phone.keyboard.press("Escape")
        press(guide, "Use the markers")
        expect(guide).to_contain_text("tilted 30°")
        press(guide, "No tray")
        expect(guide).to_contain_text("DICE seat 3")
        assert guide.locator(".markable text").all_text_contents() == ["1", "2"]
        press(guide, "Done")
        expect(guide).to_be_hidden()
        assert len(app.camera_loop.calibrator.current.stations) == 2


def onwards(page, title):
    heading = page.locator("dialog h2")
    while title not in (now := heading.text_content()):
        browser.tap(page, "Next")
        expect(heading).not_to_have_text(now)


def test_a_player_unlocks_the_guide_which_loses_no_tap_and_is_offered_once(phone, tmp_path):
    with served(tmp_path, Still(Scene(POSE, tray=True))) as app:
        app.camera_loop.start()
        link = f"{app.url}/?code={app.access.code(Role.PLAYER)}"
        with browser.phone(phone.context.browser, link, stranger=True) as page:
            browser.tap(page, "Set it up")
            page.get_by_label("The owner's code").fill(app.access.code(Role.OWNER))
            browser.tap(page, "Unlock")
            guide = page.get_by_role("dialog", name="Setting up")
            expect(guide).to_be_visible()
            onwards(page, "Calibrate")
            expect(page.locator(".markable:not(.waiting)")).to_be_visible()
            press(guide, "No printer")
            tap(guide, *CORNERS[[0, 1, 3, 2]])
            press(guide, "Next")
            expect(page.get_by_role("alert")).to_contain_text("crosses itself")
            for _ in range(2):
                press(guide, "Undo a tap")
            tap(guide, *CORNERS[2:])
            guide.get_by_label("Length, cm").fill("30")
            guide.get_by_label("Width, cm").fill("22")
            assert not layout_faults(page, SIZES[:3], f"{browser.KEY_PARTS}, .prompt")
            assert guide.locator(".markable").bounding_box()["width"] > 340  # on its side
            press(guide, "Next")
            expect(guide).to_contain_text("Waiting for a throw")
            assert np.array(app.table.outline) == pytest.approx(CORNERS, abs=0.01)

            app.table.see(cocked(3, 4))
            expect(guide).to_contain_text("A die is cocked")
            app.table.show_camera({"name": "a webcam", "problem": "The camera is unplugged."})
            expect(guide).to_contain_text("The camera is unplugged.")

        with phone.expect_response("**/api/calibration"):
            guide = open_guide(phone, app)
        expect(phone.locator("#welcome")).to_be_hidden()
        press(guide, "Forget it all…")
        browser.tap(phone, "Cancel")
        assert app.table.outline


def test_the_demo_makes_a_test_throw_tries_the_lights_and_shows_a_mishap(phone, tmp_path):
    with served(tmp_path, DemoTray(seed=1)) as app:
        app.camera_loop.start()
        phone.goto(app.url)
        browser.tap(phone, "Set it up")
        onwards(phone, "test throw")
        browser.tap(phone, "Throw in the demo tray")
        expect(phone.locator(".reading")).to_have_class("banner reading good")
        onwards(phone, "lights")
        lamp = phone.locator("dialog [data-pin=seat1]")
        lamp.evaluate(NOTE_LIGHTING)
        browser.tap(phone, "Try them")
        expect(lamp).to_have_js_property("hasLit", True)
        browser.tap(phone, "Finish")
        expect(phone.locator("#welcome")).to_be_hidden()

        app.table.start("three-man", ["Ann", "Bob"])
        browser.tap(phone, "Drop one")
        expect(phone.locator("#question")).to_be_visible()
        assert app.table.state["question"]["guess"] == "fallen"
