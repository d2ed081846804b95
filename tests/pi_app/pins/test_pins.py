"""Cues and the button, on gpiozero's mock pins."""

import time
from contextlib import ExitStack, closing
from itertools import accumulate

import pytest
from gpiozero.pins.mock import MockFactory, MockPin, MockPWMPin

from pi_app.cues import CUES, cue_for
from pi_app.cues.announcer import Announcer
from pi_app.pins import BUTTON, BUZZER, LIGHTS, Pins
from pi_app.pins.button import TableButton
from rules import catalogue
from rules.history import Match
from tests.tables import eventually, thrown

pytestmark = pytest.mark.slow


@pytest.fixture
def board():
    with closing(MockFactory(pin_class=MockPWMPin)) as factory:
        yield factory


@pytest.fixture
def wire(board, table):
    with ExitStack() as parts:

        def wire(let_in=None, **settings):
            pins = parts.enter_context(closing(Pins(board, **settings)))
            table.listen(parts.enter_context(closing(Announcer(pins))).hear)
            parts.enter_context(closing(TableButton(pins.button, table, let_in)))
            return pins

        yield wire


def lit(pins):
    return {name for name, pin in pins.report().items() if pin["on"]}


def rises(pin):
    """When the pin went high, in seconds."""
    times = accumulate(state.timestamp for state in pin.states)
    return [at for at, state in zip(times, pin.states, strict=True) if state.state]


def press(board):
    board.pin(BUTTON).drive_low()
    board.pin(BUTTON).drive_high()


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("hazard", ["3 4", "1 1", "2 2", "5 5", "void", "end"]),
        ("free-roll", ["3", "d20:20", "d20:1", "void"]),
        ("beetle", ["1", "6", "void", "end"]),
        ("three-man", ["4 6", "3 4", "fallen", "void", "1 1", "end"]),
        (
            "ship-captain-crew",
            ["1 1 1 1 1", "6 1 1 1 1", "1 1 1 1", "6 5 4 1 1", "6 6", "stand", "void", "end"],
        ),
    ],
)
def test_a_games_cues_differ_by_rhythm_alone(game, moves):
    match = Match(catalogue.start(game, ["Ann", "Bob"]))
    rhythms = [cue_for(match.play(move).events).rhythm for move in moves]
    rhythms += [CUES[kind].rhythm for kind in ("check", "undo", "refused")]
    assert len(set(rhythms)) == len(rhythms)


def test_every_beat_has_a_pitch():
    assert all(len(cue.rhythm) == len(cue.tune) for cue in CUES.values())


@pytest.mark.parametrize("passive", [False, True])
def test_a_chance_is_two_blue_beeps(table, board, wire, passive):
    pins = wire(passive=passive)
    table.see(thrown(2, 2))
    eventually(lambda: pins.report()["buzzer"] == {"on": False, "pulses": 2})
    assert [len(rises(board.pin(pin))) for pin in (BUZZER, LIGHTS["blue"], LIGHTS["red"])] == [
        2,
        2,
        0,
    ]
    assert not board.pin(BUZZER).state


def test_silence_keeps_the_buzzer_low_and_the_lights_going(table, board, wire):
    table.set_silent(True)
    pins = wire()
    table.see(thrown(2, 2))
    eventually(lambda: pins.report()["blue"]["pulses"] == 2)
    assert not any(state.state for state in board.pin(BUZZER).states)


def test_seat_lights_show_the_turn_the_drinker_and_the_winner(table, wire):
    table.start("three-man", ["Ann", "Bob", "Cy"], {"three-man": "Cy", "aim": "most"})
    pins = wire()
    eventually(lambda: lit(pins) == {"seat1"})
    table.move("3 6")
    eventually(lambda: lit(pins) == {"seat2"})
    assert pins.report()["seat3"]["pulses"] == len(CUES["penalty"].rhythm)
    table.move("end")
    eventually(lambda: lit(pins) >= {"seat3", "green"})


def test_no_light_flashes_more_than_three_times_a_second(table, board, wire):
    wire()
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline or len(rises(board.pin(LIGHTS["red"]))) < 4:
        table.move("skip")
        time.sleep(0.02)
    for pin in LIGHTS.values():
        times = rises(board.pin(pin))
        assert all(fourth - first > 1 for first, fourth in zip(times, times[3:], strict=False))


def test_pins_are_low_after_closing(board):
    pins = Pins(board)
    outputs = [board.pin(number) for number in (BUZZER, LIGHTS["red"])]
    pins.show({"red"}, 440.0)
    assert all(pin.state for pin in outputs)
    pins.close()
    assert not any(pin.state for pin in outputs)


def test_the_game_goes_on_without_pins_that_cannot_be_used(caplog):
    with closing(Pins(MockFactory(pin_class=MockPin), passive=True)) as pins:
        pins.show((), 440.0)
        assert pins.report()["buzzer"]["pulses"] == 1
    assert "Playing without the buzzer" in caplog.text


def test_a_press_accepts_the_guess_then_stands_then_rematches(table, board, wire):
    wire()
    table.start("ship-captain-crew", ["Ann", "Bob"])
    press(board)
    assert "does nothing" in table.state["notice"]
    table.see(thrown(6, 5, 4, 3, 3, doubt="blur"))
    press(board)
    assert table.state["panel"]["cargo"] == 6
    press(board)
    assert table.state["turn"] == "Bob"
    table.move("end")
    press(board)
    assert (table.state["over"], table.state["moves"]) == (False, 0)


def test_holding_undoes_and_is_not_also_a_press(table, board, wire):
    wire()
    table.start("ship-captain-crew", ["Ann", "Bob"])
    table.move("6 5 4 1 1")
    table.move("2 2")
    board.pin(BUTTON).drive_low()
    eventually(lambda: table.state["moves"] == 1)
    board.pin(BUTTON).drive_high()
    assert (table.state["turn"], table.state["panel"]["cargo"]) == ("Ann", 2)


def test_in_dice_a_press_is_no_such_die_or_a_pass_or_the_best_guess(table, board, wire):
    wire()
    table.start("dice", ["Ann", "Bob", "Cy"])
    press(board)
    table.see_doubt("Which die?", ["place d8 top", "place d10 top"], 1)
    press(board)
    press(board)
    assert [move["move"] for move in table.moves(3)] == ["no-die", "place d8 top", "pass"]


@pytest.mark.parametrize(("game", "move"), [("free-roll", "3 4"), ("hazard", "end")])
def test_with_no_game_on_holding_lets_a_phone_in(table, board, wire, game, move):
    let_in = []
    wire(lambda: let_in.append(True)).button.hold_time = 0.01
    table.start(game, ["Ann"])
    table.move(move)
    board.pin(BUTTON).drive_low()
    eventually(lambda: table.state["notice"])
    board.pin(BUTTON).drive_high()
    assert (let_in, table.state["moves"]) == ([True], 1)
