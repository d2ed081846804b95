"""The pins on a Pi 5, through the real gpiozero and the real lgpio, on a stand-in chip."""

import sys
import threading
import time
from contextlib import closing
from itertools import cycle, islice
from types import SimpleNamespace

import pytest

from pi_app.cues import CUES
from pi_app.pins import Pins
from pi_app.pins.wiring import BUTTON, BUZZER, LIGHTS, USUAL
from tests.lgpio_chip import INPUT, PULL_DOWN, Chips
from tests.tables import eventually

pytestmark = pytest.mark.slow

RED, GREEN = LIGHTS["red"], LIGHTS["green"]


@pytest.fixture
def chips(monkeypatch, tmp_path):
    return Chips(header=15).install(monkeypatch, tmp_path)


def await_count(counts, pin, more):
    goal, deadline = counts[pin] + more, time.monotonic() + 5
    while counts[pin] < goal:
        assert time.monotonic() < deadline, f"GPIO{pin} is frozen"
        time.sleep(0.001)


def test_400_passive_beeps_leave_the_pin_low_and_the_leds_alive(chips):
    pitches = cycle(pitch for cue in CUES.values() for pitch in cue.tune)
    with closing(Pins(passive=True, brightness=50)) as pins:
        for pitch in islice(pitches, 400):
            pins.show(["red"], pitch)
            await_count(chips.rises, BUZZER, 2)
            pins.show(["green"])
            await_count(chips.rises, GREEN, 4)  # longer than a cycle of the lowest note
            assert (chips.level[BUZZER], chips.level[RED]) == (0, 0)
        assert pins.faults == {} and chips.rises[RED] >= 100


@pytest.mark.parametrize("header", [0, 4, 15])
def test_the_header_is_found_whatever_its_chips_number(monkeypatch, tmp_path, header):
    chips = Chips(header).install(monkeypatch, tmp_path)
    with closing(Pins()) as pins:
        pins.show(["red"])
        assert (pins.mock, pins.faults, chips.open) == (False, {}, 1)
        assert chips.after_a_cycle(RED) == 1


@pytest.mark.parametrize("passive", [False, True])
def test_pins_are_low_at_the_start_and_pulled_down_at_the_end(chips, passive):
    outputs = [BUZZER, *LIGHTS.values()]
    with closing(Pins(passive=passive)) as pins:
        chips.after_a_cycle(RED)
        assert not any(chips.rises)
        pins.show(LIGHTS, 440.0)
        eventually(lambda: all(chips.rises[pin] for pin in outputs))
    pins.show(LIGHTS, 440.0)  # a cue that comes too late
    assert {(chips.level[pin], chips.flags[pin]) for pin in outputs} == {(0, INPUT | PULL_DOWN)}


def test_dimming_takes_effect_at_once(chips):
    with closing(Pins()) as pins:
        pins.show(["red"])
        assert chips.after_a_cycle(RED) == 1
        pins.brightness = 1
        await_count(chips.rises, RED, 5)
        assert not chips.rises[GREEN]


@pytest.mark.parametrize("passive", [False, True])
def test_silence_cuts_a_beep_short_and_holds_through_a_trial(chips, passive):
    with closing(Pins(passive=passive)) as pins:
        pins.show((), 440.0)
        eventually(lambda: chips.rises[BUZZER])
        pins.silent = True
        assert (chips.after_a_cycle(BUZZER) if passive else chips.level[BUZZER]) == 0
        before = chips.rises[BUZZER]
        pins.show((), 440.0)
        pins.try_out(["buzzer"])
        assert chips.rises[BUZZER] == before


def test_a_trial_keeps_cues_out_and_then_puts_them_back(chips):
    with closing(Pins()) as pins:
        trial = threading.Thread(target=pins.try_out, args=[["red", "red"]])
        trial.start()
        eventually(lambda: chips.level[RED])
        pins.show(["green"])
        assert not chips.after_a_cycle(GREEN) and not pins.try_out(["red"])
        trial.join()
        assert (chips.after_a_cycle(RED), chips.after_a_cycle(GREEN)) == (0, 1)


def test_the_button_is_heard_every_time_that_the_pins_are_opened(chips):
    for _ in range(8):  # whether lgpio's thread wakes for it is a race
        with closing(Pins()) as pins:
            chips.ground(BUTTON, True)
            assert pins.button.wait_for_press(20)
            chips.ground(BUTTON, False)
            assert pins.button.wait_for_release(20)


def test_a_pin_that_is_busy_or_fails_leaves_the_others_working(chips, caplog):
    chips.busy[RED] = chips.busy[BUTTON] = True
    with closing(Pins()) as pins:
        chips.broken[BUZZER] = True
        for _ in range(3):
            pins.show(())
            pins.show(["red", "green"], 440.0)
        assert chips.after_a_cycle(GREEN) == 1 and not pins.button.is_pressed
        assert set(pins.faults) == {"red", "button", "buzzer"}
    assert len(caplog.records) == 3 and chips.level[GREEN] == 0


def test_only_the_pins_in_the_settings_are_touched(chips):
    with closing(Pins(wiring=dict.fromkeys(USUAL) | {"red": 25})) as pins:
        pins.show(LIGHTS, 440.0)
        assert (chips.after_a_cycle(25), chips.claimed) == (1, {25})


def test_an_empty_lgpio_gives_way_to_mock_pins_and_says_what_to_install(chips, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", SimpleNamespace())
    with closing(Pins()) as pins:
        assert pins.mock and "apt install python3-lgpio" in pins.faults["pins"]
