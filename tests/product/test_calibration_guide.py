"""The calibration guide, in Chromium at the size of a phone."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.printed import TRAY, Scene, module_3
from tests.tables import served
from vision.calibration.fitting import laid
from vision.events import Frame

POSE = module_3(430, 30, size=(1280, 720))
CORNERS = POSE.project(TRAY) / POSE.size
CARDS = {1: laid(1, -80, 0, -1.5), 2: laid(2, 80, 0, 1.5)}

expect.set_options(timeout=20_000)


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
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 360, "height": 740}, reduced_motion="reduce")


def open_guide(page, app):
    app.lookout.start()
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

        found = app.lookout.calibrator.current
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
        with phone.expect_download() as download:
            guide.get_by_role("link", name="Letter").click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        press(guide, "Use the markers")
        expect(guide).to_contain_text("tilted 30°")
        press(guide, "No tray")
        expect(guide).to_contain_text("DICE seat 3")
        assert guide.locator(".markable text").all_text_contents() == ["1", "2"]
        press(guide, "Done")
        expect(guide).to_be_hidden()
        assert len(app.lookout.calibrator.current.stations) == 2
