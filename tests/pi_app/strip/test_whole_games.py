"""Whole games, as decoded from the bytes on SPI and from the packets to a WLED."""

import time
from contextlib import ExitStack, closing

import pytest

from pi_app.cues import announcer
from pi_app.cues.colours import LIGHT_COLOURS, SEAT_COLOURS
from pi_app.settings import StripSettings, WledSettings
from pi_app.strip import strip
from pi_app.strip.layout import SeatLayout
from pi_app.strip.lights import ColourLights
from tests.strips import SpiDevice, Wled, lit, shows
from tests.tables import eventually, thrown

pytestmark = pytest.mark.slow

TOP = "place d20 top"
COLOURS = LIGHT_COLOURS | dict(zip(["Ann", "Bob", "Cy"], SEAT_COLOURS, strict=False))


class Onlooker:
    """Notes what the strip shows at each tick. A tick lasts until its fade has arrived."""

    def __init__(self, table, far_end):
        self.table, self.far_end, self.ticks, self.since = table, far_end, [], 0

    @property
    def frames(self):
        return self.far_end.frames

    def tick(self, *_):
        first, deadline = len(self.frames), time.monotonic() + 20
        while time.monotonic() < deadline:
            if len(self.frames) > first + strip.FADE_STEPS:  # one more may have been on its way
                return self.ticks.append(self.frames[-1])
            time.sleep(0.001)

    def move(self, move):
        self.since = len(self.ticks)
        self.table.move(move)

    def sees(self, pixel, colour, rhythm):
        """Waits for this rhythm since the last move: # is bright, - is low, and . is dark."""

        def mark(light):
            if not shows(light, COLOURS[colour]):
                return "?" if light.any() else "."
            return "#" if light.max() > 40 else "-"

        eventually(
            lambda: rhythm in "".join(mark(tick[pixel]) for tick in self.ticks[self.since :])
        )

    def rests(self, colours):
        """Waits until just these pixels are lit, in these colours."""

        def is_so(frame):
            right = all(shows(frame[pixel], COLOURS[name]) for pixel, name in colours.items())
            return right and lit([frame]) == set(colours)

        eventually(lambda: self.frames and is_so(self.frames[-1]))


@pytest.fixture(params=["ws2812", "sk6812-rgbw", "wled"])
def watch(request, table, tmp_path, monkeypatch):
    monkeypatch.setattr(announcer, "TICK", 0)
    monkeypatch.setattr(strip, "FADE_STEP", 0.001)
    monkeypatch.setattr(strip, "REPEAT", 0.002)
    with ExitStack() as parts:
        if request.param == "wled":
            far_end = parts.enter_context(closing(Wled()))
            name, settings = "wled", (StripSettings(), WledSettings(far_end.address, pixels=20))
        else:
            far_end = SpiDevice(monkeypatch, tmp_path, request.param)
            name, settings = "strip", (StripSettings(request.param, pixels=20), WledSettings())
        eye = Onlooker(table, far_end)
        lights = ColourLights(
            tmp_path, *settings, dimmer=lambda: 100, publish=eye.tick, report=lambda *_: None
        )
        eye.lay_out = lambda *layout: lights.set_layout(name, SeatLayout(*layout))
        with closing(lights):
            table.listen(lights.hear)
            yield eye
        assert lights.status(name)["problem"] is None
        eventually(lambda: lit(far_end.frames) == set())


def test_a_silent_game_of_hazard(table, watch):
    table.set_silent(True)
    table.start("hazard", ["Ann", "Bob"], {"first-to": "2"})
    watch.rests({1: "Ann"})
    for move, seat, colour, rhythm, then in [
        ("3 4", 1, "green", ".#.#.###.", {1: "Ann"}),
        ("2 2", 1, "blue", ".#.#.", {1: "Ann"}),
        ("void", 1, "yellow", ".###.###.", {1: "Ann"}),
        ("3 4", 1, "red", ".###.", {2: "Bob"}),
        ("main 6", 2, "cyan", ".#.###.", {2: "Bob"}),
        ("undo", 2, "white", ".###.#.", {2: "Bob"}),
        ("1 1", 2, "red", ".###.", {1: "Ann"}),
    ]:
        watch.move(move)
        watch.sees(0, colour, rhythm)
        watch.sees(seat, colour, rhythm)
        watch.rests(then)

    table.see(thrown(5, 6, doubt="blur"))
    watch.sees(1, "yellow", "#-#-#-------#")
    watch.move("5 6")
    watch.sees(1, "green", ".#.#.#.###.###.")
    watch.rests({1: "Ann"})
    assert table.state["winner"] == "Ann"
    assert not any(frame[3:].any() for frame in list(watch.frames))


def test_a_game_of_dice(table, watch):
    ann, bob, cy = range(1, 5), range(5, 9), range(9, 17)
    watch.lay_out((1, 5, 9), 17)
    table.start("dice", ["Ann", "Bob", "Cy"])
    watch.sees(ann[0], "white", "##########..#")
    watch.move(TOP)
    watch.rests(dict.fromkeys([0, *bob], "blue"))
    watch.move(TOP)
    watch.sees(bob[0], "green", ".#.###.")
    assert any(  # Cy need not wait for Bob's signal to end
        shows(tick[bob[0]], COLOURS["green"]) and shows(tick[cy[0]], COLOURS["blue"])
        for tick in watch.ticks[watch.since :]
    )
    watch.move("moved Ann")
    watch.sees(ann[0], "cyan", "#.#.....#.#")
    watch.move("no-die")
    watch.sees(cy[-1], "red", ".#######.#...")

    for letters in (1, 2, 3):
        for move in [TOP, TOP, TOP, "fell Bob"]:
            watch.move(move)
        watch.sees(bob[-1], "red", ".#######.#...")
        watch.sees(bob[letters - 1], "magenta", "-" * 20)
    watch.move(TOP)
    watch.rests(dict.fromkeys([*bob[:3], cy[0]], "magenta") | {0: "blue", bob[3]: "blue"})

    for move in ["no-die", TOP, *[TOP, "fell Cy"] * 3]:
        watch.move(move)
    watch.sees(ann[0], "red", ".#.?.?.???")  # the first of the winner's colours
    watch.rests(dict.fromkeys(ann, "Ann"))
    assert table.state["winner"] == "Ann"
