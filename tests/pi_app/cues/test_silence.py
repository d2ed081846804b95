"""Silent mode and the lights of DICE, on gpiozero's mock pins."""

from contextlib import ExitStack, closing
from itertools import groupby, pairwise

import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from pi_app.app import open_table
from pi_app.cues import COLOURS, announcer, beats
from pi_app.cues.legend import LEGEND, SIGNALS, TICK
from pi_app.pins import BUZZER, LIGHTS, Pins
from rules.moves import Refused
from tests.tables import eventually, thrown

THREE = ["Ann", "Bob", "Cy"]
TOP = "place d20 top"


class Board:
    """Mock pins whose history runs on while the table is stopped and started."""

    def __init__(self, passive):
        self.factory, self.passive = MockFactory(pin_class=MockPWMPin), passive
        self.parts = ExitStack()

    def wire(self, table):
        self.parts.close()
        self.pins = self.parts.enter_context(closing(Pins(self.factory, passive=self.passive)))
        self.announcer = self.parts.enter_context(closing(announcer.Announcer(self.pins)))
        self.table = table
        table.listen(self.announcer.hear)
        return table

    def play_out(self):
        assert self.table.catch_up(20)
        eventually(lambda: not self.announcer._cue)

    def highs(self, pin):
        return sum(bool(change.state) for change in self.factory.pin(pin).states)


@pytest.fixture(params=["active", "passive"])
def board(request, monkeypatch):
    monkeypatch.setattr(announcer, "TICK", 0.001)  # so that every cue is played to its end
    board = Board(request.param == "passive")
    with closing(board.factory), board.parts:
        yield board


@pytest.mark.slow
def test_the_buzzer_is_never_high_from_the_start_of_dice_until_someone_allows_it(board, reopen):
    table = board.wire(reopen())
    table.start("dice", THREE, {"word": "NO"})
    for happen in [
        lambda: table.see_move(TOP, 0),
        lambda: table.see_move("place d4 top", 1),
        lambda: table.see_doubt("Which die?", [TOP], 1),
        None,
        lambda: table.move(TOP),
        lambda: table.show_count(2, 1),
        lambda: table.remark("The disk is full."),
        lambda: table.show_camera({"problem": "The camera is unplugged."}),
        lambda: board.pins.show((), 440.0),
        *(lambda move=move: table.move(move) for move in ["no-die", "undo", "bump", "pause"]),
        *(
            lambda move=move: table.move(move)
            for move in ["resume", *[TOP, "fell Bob", "fell Cy"] * 2]
        ),
        lambda: table.see(thrown(3, 4)),
        lambda: table.start("hazard", THREE),
        None,
        lambda: table.see(thrown(3, 4, doubt="blur")),
        lambda: table.move("3 4"),
    ]:
        happen() if happen else (table := board.wire(reopen()))
        assert table.state["silent"]
        board.play_out()
    assert board.highs(BUZZER) == 0
    assert [board.highs(LIGHTS[f"seat{seat}"]) > 0 for seat in range(1, 7)] == [1, 1, 1, 0, 0, 0]

    table.set_silent(False)
    table.move("3 4")
    eventually(lambda: board.highs(BUZZER))
    assert not reopen().state["silent"]


def test_starting_dice_cuts_a_beep_short(board, table):
    board.wire(table).set_silent(False)
    board.play_out()
    board.pins.show((), 440.0)
    assert board.factory.pin(BUZZER).state
    table.start("dice", THREE)
    assert table.catch_up(20) and not board.factory.pin(BUZZER).state


@pytest.mark.parametrize("move", ["undo", "rematch"])
def test_silence_cannot_be_broken_during_dice_and_returns_with_it(table, reopen, move):
    table.start("dice", THREE)
    with pytest.raises(Refused, match="played in silence"):
        table.set_silent(False)
    table.move("end")
    assert not table.set_silent(False)["silent"]
    assert table.move(move)["silent"]
    table.move("end")
    assert reopen().state["silent"]


def test_a_lost_journal_errs_on_the_side_of_silence(table, reopen, tmp_path):
    table.close()
    (tmp_path / "journal.sqlite3").write_bytes(b"spoilt" * 1000)
    assert reopen().state["silent"]


def test_the_silent_flag_holds_for_one_run(tmp_path):
    with closing(open_table(tmp_path, silent=True)) as table:
        assert table.start("hazard", THREE)["silent"]
        with pytest.raises(Refused, match="--silent"):
            table.set_silent(False)
    with closing(open_table(tmp_path)) as table:
        assert not table.state["silent"]


def test_the_signals_differ_by_rhythm_and_none_flashes_too_fast():
    assert len({signal.pattern.rstrip(".") for signal in LEGEND}) == len(LEGEND)
    assert len({signal.colour_name for signal in LEGEND if signal.name != "count"}) == 8
    assert 2 * TICK > 1 / 3


@pytest.fixture
def shown(table):
    """After some moves of DICE: the cue and the resting loop, as seat lights and colours."""
    heard = []
    table.listen(heard.append)
    table.start("dice", THREE)

    def read(beats):
        seats = {
            name: "".join("#" if f"seat{seat}" in beat.lit else "." for beat in beats)
            for seat, name in enumerate(THREE, 1)
        }
        named = {frozenset(parts): name for name, parts in COLOURS.items()}
        colours = [named.get(beat.lit & set(COLOURS["white"])) for beat in beats]
        assert not any(beat.pitch for beat in beats)
        lit = {name: pattern for name, pattern in seats.items() if "#" in pattern}
        return lit, [colour for colour, _ in groupby(filter(None, colours))]

    def shown(*moves):
        for move in moves:
            table.move(move)
        assert table.catch_up(20)
        return read(beats.cue(heard[-1]) or []), read(beats.rest(heard[-1]))

    return shown


def pattern(name):
    return SIGNALS[name].pattern


def test_each_seats_light_through_a_build(shown):
    assert shown()[1] == ({"Ann": pattern("lead") * 3}, ["white"])
    assert shown(TOP)[1] == ({"Bob": "#"}, ["blue"])
    assert shown(TOP) == (({"Bob": "." + pattern("matched")}, ["green"]), ({"Cy": "#"}, ["blue"]))
    assert shown("moved Ann")[1] == ({"Ann": pattern("put-right")}, ["cyan"])
    assert shown(TOP)[1] == ({"Ann": pattern("lead")}, ["white"])
    assert shown(TOP, "no-die")[0] == ({"Bob": "." + pattern("out")}, ["red"])


def test_the_letters_held_are_counted_out_during_the_call_to_play(shown):
    (cue, colours), (rest, _) = shown(*[TOP, TOP, TOP, "fell Bob"] * 2, TOP, TOP, TOP, "fell Cy")
    assert colours == ["red", "magenta"]
    assert cue["Bob"].lstrip(".") == rest["Bob"].lstrip(".") == pattern("letters") * 2
    assert rest["Cy"].strip(".") == "###"


def test_the_winner_gets_every_colour_and_then_a_steady_light(shown):
    (cue, colours), rest = shown(TOP, "fell Ann", TOP, TOP, TOP, "fell Cy", "end")
    assert cue == {"Bob": "." + pattern("win") * 2} and all(a != b for a, b in pairwise(colours))
    assert (len(set(colours)), rest) == (5, ({"Bob": "#"}, []))


def test_a_doubt_a_palm_and_a_lost_camera(table, shown):
    table.move(TOP)
    table.show_count(1, 1)
    assert shown() == (({"Bob": "#."}, ["red"]), ({}, []))
    table.show_count(None)
    table.show_camera({"problem": "The camera is unplugged."})
    assert shown()[1] == ({"Bob": "#"}, ["red"])
    table.see_doubt("Did it fall?", ["fell Cy"], 2)
    assert shown()[1] == ({"Cy": pattern("check")}, ["yellow"])
