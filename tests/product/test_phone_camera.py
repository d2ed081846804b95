"""A phone as the camera, all the way: Chromium's fake camera plays real clips, over HTTPS."""

import pytest
from playwright.sync_api import expect

from benchmarks.phone import as_fake_camera, from_a_phone, invited_phone
from pi_app import acceptance
from tests.browser import SIZES, chromium, layout_faults, phone, tap
from tests.tables import eventually, served
from tests.videos import write_video
from vision.cameras import PhoneCamera
from vision.demo import DemoTray
from vision.evaluation import read_labels

pytestmark = pytest.mark.slow
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.mark.parametrize("clip", ["dice_roll.mp4", "tirada_4.mp4"])  # benchmarks.phone has them all
def test_real_throws_are_right(data, reader, clip):
    (label,) = (each for each in read_labels(data / "clips") if each.path.name == clip)
    score = from_a_phone(label, reader)
    assert [throw.outcome for throw in score.throws] == ["right"] * len(label.throws)
    assert not score.false_calls


def test_a_hidden_page_and_lost_wifi_are_shown_and_mend_themselves(tmp_path):
    tray = DemoTray(3)
    tray.throw(2)
    still = write_video(tmp_path / "still.avi", [tray.picture(9)] * 3)
    as_fake_camera(still, tmp_path / "camera.mjpeg")
    with (
        served(tmp_path, PhoneCamera(), https_port=0) as app,
        invited_phone(app, tmp_path / "camera.mjpeg") as (page, link),
    ):

        def camera_works(works):
            eventually(lambda: (app.table.state["camera"]["problem"] is None) == works)

        app.camera_loop.start()
        app.table.start("hazard", ["Ann", "Bob"], {})
        page.goto(link)
        expect(page.get_by_role("status")).to_contain_text("The table sees this picture")
        assert "invitation" not in page.url
        for away in (lambda gone: page.evaluate(HIDE, gone), page.context.set_offline):
            for gone in (True, False):
                away(gone)
                camera_works(not gone)
        page.reload()
        app.table.set_silent(True)
        expect(page.locator("html")).to_have_attribute("data-theme", "dim")
        assert (app.table.state["moves"], app.table.state["question"]) == (0, None)


def test_the_owner_is_shown_the_code_and_the_warning_until_pictures_come(tmp_path):
    with (
        served(tmp_path, https_port=0) as app,
        chromium() as browser,
        phone(browser, app.url) as page,
    ):
        app.camera_loop.start()
        tap(page, "More", "Set-up", "Choose the camera", "Use a phone as the camera")
        sheet = page.get_by_role("dialog", name="Use a phone as the camera")
        expect(sheet.get_by_role("img")).to_be_visible()
        expect(sheet).to_contain_text("not private")
        assert not layout_faults(page, SIZES[:3])
        app.camera_loop.phone.receive(acceptance.PICTURE.read_bytes(), 0, "a phone")
        expect(sheet).to_be_hidden()
