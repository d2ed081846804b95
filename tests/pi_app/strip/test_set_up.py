"""Setting a strip up through the real server, by its routes and on the page."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pi_app.cues.colours import SEAT_COLOURS
from pi_app.settings import WledSettings
from tests.browser import SIZES, button, chromium, layout_faults, phone, tap
from tests.strips import Wled, lit, shows
from tests.tables import Client, eventually, served

PATH = "/api/strips/wled"


@pytest.fixture
def wled():
    with closing(Wled()) as wled:
        yield wled


@pytest.fixture
def serve(tmp_path, wled):
    return lambda: served(tmp_path, wled=WledSettings(wled.address, pixels=40))


@pytest.mark.slow
def test_seats_are_stored_and_keep_their_lights_when_a_player_leaves(serve, wled, tmp_path):
    layout = {"seats": [2, 30, 20], "end": 36}
    with serve() as app:
        assert Client(app.url).ask(PATH, layout)[0] == 200
    assert json.loads((tmp_path / "wled-seats.json").read_bytes()) == {"format": 1} | layout
    with serve() as app:
        client = Client(app.url)
        client.start("hazard", ["Ann", "Bob", "Cy"])
        client.move("leave Bob")
        client.move("skip")
        eventually(
            lambda: (
                lit(wled.frames) == set(range(20, 30))
                and shows(wled.frames[-1][20], SEAT_COLOURS[2])
            )
        )
        assert "Sending" in client.get()["lights"]["wled"]["says"]


@pytest.mark.slow
def test_seats_that_make_no_sense_or_cannot_be_stored_change_nothing(serve, tmp_path):
    with serve() as app:
        client = Client(app.url)
        before = client.get("/api/strips")["strips"][0]["seats"]
        for path, body in [
            (PATH, {}),
            *((PATH, {"seats": [1], "end": end}) for end in (1, 41, "9", 9.0, True)),
            *(
                (PATH, {"seats": bad, "end": 30})
                for bad in ([0], [3, 3], [[1]], "1", [*range(1, 14)])
            ),
            *((f"{PATH}/preview", {"seats": [], "end": 1, "pixel": bad}) for bad in (-1, 40, "1")),
        ]:
            assert client.ask(path, body)[0] == 400, body
        assert client.ask("/api/strips/strip", {"seats": [], "end": 1})[0] == 404
        (tmp_path / "wled-seats.json").mkdir()
        status, answer = client.ask(PATH, {"seats": [5], "end": 9})
        assert status == 409 and "not saved" in answer["error"]
        assert client.get("/api/strips")["strips"][0]["seats"] == before


@pytest.mark.slow
def test_the_owner_taps_where_each_seat_begins(serve, wled):
    def white_light():
        frame = wled.frames[-1]
        return frame.min(axis=1).argmax() if frame.min(axis=1).max() > 50 else -1

    with serve() as app, chromium() as browser, phone(browser, app.url, size=(320, 568)) as page:
        tap(page, "More", "Set-up", "Set up the light strip")
        expect(page.get_by_role("dialog").last).to_contain_text("Sending to the WLED")
        tap(page, "Mark the seats")
        eventually(lambda: page.wait_for_timeout(50) or white_light() >= 2)
        slider = page.get_by_label("The white light's place")
        for seat, pixel in enumerate([3, 10, 20], 1):
            slider.fill(str(pixel - 1))
            tap(page, "One pixel on")
            eventually(lambda pixel=pixel: page.wait_for_timeout(50) or white_light() == pixel)
            tap(page, f"Seat {seat} begins here")
        expect(button(page, "Seat 4 begins here")).to_be_disabled()
        slider.fill("29")
        assert not layout_faults(page, SIZES[:3])
        tap(page, "It ends here")
        page.get_by_label("The strip runs anticlockwise").check()
        tap(page, "Save")
        expect(page.locator(".strip-map")).to_have_count(0)

        client = Client(app.url)
        stored = client.get("/api/strips")["strips"][0]
        assert (stored["seats"], stored["end"]) == ([3, 20, 10], 30)
        client.start("hazard", [f"Player {n}" for n in range(1, 13)])
        client.move("skip")
        eventually(lambda: lit(wled.frames) == set(range(20, 30)))
        lamps = page.locator("#lights .lamp")
        expect(lamps).to_have_count(12)
        expect(lamps.nth(1)).to_have_css("--glow", SEAT_COLOURS[1])


@pytest.mark.slow
def test_trying_the_lights_shows_every_seat_and_too_few_seats_are_named(serve, wled):
    with serve() as app:
        client = Client(app.url)
        client.ask(PATH, {"seats": [2, 20], "end": 36})
        client.start("hazard", ["Ann", "Bob", "Cy"])
        problem = eventually(lambda: client.get()["lights"]["wled"]["problem"])
        assert "uses 3 seats, but the strip has only 2" in problem
        client.start("hazard", ["Ann", "Bob"])
        eventually(lambda: client.get()["lights"]["wled"]["problem"] is None)
        eventually(lambda: lit(wled.frames) == set(range(2, 20)))
        seen = len(wled.frames)
        client.ask("/api/pins/try", {})
        assert any(lit([frame]) == set(range(36)) for frame in wled.frames[seen:])
