"""A short game of DICE, rendered as a Camera Module 3 would film it, from the cards to the pins."""

import time
from contextlib import closing

import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from benchmarks.stacking import play
from pi_app.app import open_table
from pi_app.calibration import Calibrator
from pi_app.cues.announcer import Announcer
from pi_app.pins import BUZZER, LIGHTS, Pins
from pi_app.stacking import Umpire
from training.simulation.gaming_table import GamingTable, seat_players
from training.simulation.stacking_trial import Trial

ANN, BOB, CY = range(3)
FELT = np.full((64, 64, 3), (60, 115, 45), np.uint8)
COLOURS = {"blue": {"blue"}, "cyan": {"green", "blue"}, "white": {"red", "green", "blue"}}


@pytest.mark.slow
def test_a_game_is_refereed_by_camera_and_by_lights_alone(tmp_path, reader):
    rng, factory = np.random.default_rng(1), MockFactory(pin_class=MockPWMPin)
    scene = GamingTable(rng, seat_players(rng, 3), FELT)

    def await_light(seat, colour):
        """Until just this seat's LED is lit, with the status LED in that colour."""
        deadline = time.monotonic() + 20
        while {name for name, pin in LIGHTS.items() if factory.pin(pin).state} != {seat} | COLOURS[
            colour
        ]:
            assert time.monotonic() < deadline, f"{seat} never showed {colour}"
            time.sleep(0.02)

    with (
        closing(open_table(tmp_path)) as table,
        closing(Pins(factory)) as pins,
        closing(Announcer(pins)) as announcer,
    ):
        table.start("dice", ["Ann", "Bob", "Cy"], {"word": "D"})
        table.listen(announcer.hear)
        calibrator = Calibrator(None, table)
        trial = Trial(
            scene, table, Umpire(table, reader), lambda f: calibrator.see(f) or calibrator.current
        )
        trial.run(trial.lay_table())

        trial.run(trial.call_to_play([BOB, CY, ANN], by_fingers=True))
        await_light("seat2", "white")
        trial.run(trial.place("d20", "top"))
        await_light("seat3", "blue")
        trial.run(trial.place("d6", "top"))
        await_light("seat3", "cyan")
        trial.run(trial.stackers[CY].take_back("top"))
        trial.run(trial.place("d20", "top"))
        await_light("seat1", "blue")
        trial.run(trial.stackers[BOB].reach_over(trial.stackers[CY]))
        trial.run(trial.fall([CY]))
        trial.run(trial.palm())

        assert trial.notes == []
        assert (table.state["winner"], table.state["scores"]) == (
            "Bob",
            {"Ann": 1, "Bob": 0, "Cy": 1},
        )
        assert trial.tally["placement", "unaided"] == 2
        assert trial.tally["fall", "unaided"] == 1
    history = {
        name: [change.state for change in factory.pin(pin).states] for name, pin in LIGHTS.items()
    }
    assert [seat for seat in LIGHTS if seat.startswith("seat") and any(history[seat])] == [
        "seat1",
        "seat2",
        "seat3",
    ]
    assert not any(change.state for change in factory.pin(BUZZER).states)


@pytest.mark.slow
def test_ivory_dice_on_a_white_card_cost_no_letter(reader):
    """In this game a new top die makes the one below seem gone, while a shadow seems to roll."""
    assert play(reader, 9023).tally["letter", "wrong"] == 0
