"""The pins on a Pi 5, through gpiozero's real lgpio code and a double of lgpio."""

import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from pi_app.pins import Pins
from pi_app.pins.wiring import BUZZER, LIGHTS, USUAL
from tests.lgpio import Chips
from tests.tables import eventually

RED, GREEN = LIGHTS["red"], LIGHTS["green"]


@pytest.fixture
def chips(monkeypatch, tmp_path):
    return Chips(header=15).install(monkeypatch, tmp_path)


@pytest.mark.parametrize("header", [0, 4, 15])
def test_the_header_is_found_whatever_its_chips_number(monkeypatch, tmp_path, header):
    chips = Chips(header).install(monkeypatch, tmp_path)
    with closing(Pins()) as pins:
        pins.show(["red"])
        assert (pins.mock, pins.faults, chips.open) == (False, {}, {header})
        assert chips.levels[RED] == 1


@pytest.mark.parametrize("passive", [False, True])
def test_pins_are_low_at_the_start_and_pulled_down_at_the_end(chips, passive):
    outputs = [BUZZER, *LIGHTS.values()]
    with closing(Pins(passive=passive)) as pins:
        assert not any(level for pin in outputs for level in chips.history[pin])
        pins.show(LIGHTS, 440.0)
        assert all(chips.levels[pin] for pin in outputs)
    pins.show(LIGHTS, 440.0)  # a cue that comes too late
    assert {(chips.levels[pin], chips.modes[pin]) for pin in outputs} == {(0, chips.SET_PULL_DOWN)}


def test_dimming_takes_effect_at_once(chips):
    with closing(Pins(brightness=40)) as pins:
        pins.show(["red"])
        assert chips.levels[RED] == 0.4
        pins.brightness = 1
        assert (chips.levels[RED], chips.levels[GREEN]) == (0.01, 0)


def test_silence_cuts_a_beep_short_and_holds_through_a_trial(chips):
    with closing(Pins()) as pins:
        pins.show((), 440.0)
        pins.silent = True
        assert chips.levels[BUZZER] == 0
        chips.history[BUZZER].clear()
        pins.show((), 440.0)
        pins.try_out(["buzzer"])
        assert not any(chips.history[BUZZER])


def test_a_trial_keeps_cues_out_and_then_puts_them_back(chips):
    with closing(Pins()) as pins:
        trial = threading.Thread(target=pins.try_out, args=[["red", "red"]])
        trial.start()
        eventually(lambda: chips.levels[RED])
        pins.show(["green"])
        assert not chips.levels[GREEN] and not pins.try_out(["red"])
        trial.join()
        assert (chips.levels[RED], chips.levels[GREEN]) == (0, 1)


def test_a_pin_that_is_busy_or_fails_leaves_the_others_working(chips, caplog):
    chips.busy = {RED, USUAL["button"]}
    with closing(Pins()) as pins:
        chips.broken = {BUZZER}
        for _ in range(3):
            pins.show(())
            pins.show(["red", "green"], 440.0)
        assert chips.levels[GREEN] == 1 and not pins.button.is_pressed
        assert set(pins.faults) == {"red", "button", "buzzer"}
    assert len(caplog.records) == 3 and chips.levels[GREEN] == 0


def test_only_the_pins_in_the_settings_are_touched(chips):
    with closing(Pins(wiring=dict.fromkeys(USUAL) | {"red": 25})) as pins:
        pins.show(LIGHTS, 440.0)
        assert (chips.levels, set(chips.modes)) == ({25: 1}, {25})


def test_an_empty_lgpio_gives_way_to_mock_pins_and_says_what_to_install(chips, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", SimpleNamespace())
    with closing(Pins()) as pins:
        assert pins.mock and "apt install python3-lgpio" in pins.faults["pins"]
