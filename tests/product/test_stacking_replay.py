"""A tower falls on the demo's table, and a player watches it again."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.browser import phone, tap
from tests.tables import Client, served
from vision.demo.stations import POSE, STATIONS, DemoStations
from vision.events import Frame


class Fall:
    """Ann and Bob each have a d20 on their anchor, and Bob's comes down or is lifted off."""

    name = "a film"

    def __init__(self, mishap):
        self.mishap, self.recorder = mishap, None

    def frames(self):
        hands = DemoStations(random.Random(0))
        for step in range(1, 72):
            for seat in (1, 2) if step in (1, 14) else ():
                hands.set_anchor(seat) if step == 1 else hands.place(seat, "d20", "top")
            if step == 44:
                getattr(hands, self.mishap)(2)
            yield Frame(hands.picture(step / 8), step / 8)
            self.recorder.catch_up()

    def close(self):
        pass


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["topple", "take_back"])
def test_a_fall_or_a_question_about_one_can_be_watched_again(browser, tmp_path, mishap):
    with served(tmp_path, film := Fall(mishap)) as app:
        film.recorder = app.camera_loop.recorder
        app.table.start("dice", ["Ann", "Bob"])
        app.camera_loop.start()
        assert app.camera_loop.wait(60)
        with phone(browser, app.url, size=(360, 640)) as page:
            if mishap == "topple":
                page.locator("#moves button", has_text="Bob's tower fell").click()
            tap(page, "Watch again")
            page.get_by_role("slider").fill("0")
            picture, shot = page.locator(".replay svg"), page.locator(".replay image")
            expect(shot).to_have_attribute("href", re.compile("^blob:"))
            *_, wide, tall = map(float, picture.get_attribute("viewBox").split())
            corner = [float(shot.get_attribute(name)) for name in "xy"]
        x, y = POSE.project((*STATIONS[1].anchor, 0)) + corner
        assert 0.25 < x / wide < 0.75 and 0.25 < y / tall < 0.75  # it shows Bob's station
        if mishap == "take_back":
            app.table.move("discard")
            app.table.catch_up()
            assert Client(app.url).ask("/api/clips")[1]["clips"] == []
