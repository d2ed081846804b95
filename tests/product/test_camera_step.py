"""The owner picks a phone as the camera, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser import SIZES, button, chromium, layout_faults, phone, tap, tap_later
from tests.streams import PhoneCamera
from tests.tables import served
from tests.webcams import Machine


@pytest.mark.slow
def test_a_phone_is_typed_in_and_then_a_webcam_is_tapped(tmp_path, monkeypatch):
    Machine(tmp_path, monkeypatch).plug_in("HD Pro Webcam C920")
    with (
        PhoneCamera() as stream,
        served(tmp_path) as app,
        chromium() as browser,
        phone(browser, app.url) as page,
    ):
        app.camera_loop.start()
        tap(page, "More", "Set-up", "Choose the camera")
        sheet = page.locator("dialog[open]").last
        address = sheet.get_by_label("The stream's address")
        address.fill(stream.address)
        tap(page, "Use")
        expect(sheet.get_by_role("alert")).to_contain_text("sends a web page")
        assert not layout_faults(page, SIZES[:3])

        address.fill(f"ann:hunter2@{stream.address}/video")
        tap_later(page, "Use")
        expect(sheet.get_by_text(f"Watching: http://{stream.address}/video")).to_be_visible()
        expect(sheet.locator(".live:not(.waiting) img")).to_be_visible()
        expect(address).to_have_value("")
        assert "hunter2" not in page.content()

        tap(page, "HD Pro Webcam C920")
        expect(sheet.get_by_text("Watching: HD Pro Webcam C920")).to_be_visible()
        expect(button(page, "HD Pro Webcam C920")).to_have_attribute("aria-pressed", "true")
