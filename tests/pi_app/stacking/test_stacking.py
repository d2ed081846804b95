"""DICE by camera, on the demo's table: hands move sprites, and the real networks read them."""

import random
from itertools import groupby

import cv2
import numpy as np
import pytest

from pi_app.calibration import Calibrator
from pi_app.stacking import Umpire
from pi_app.stacking.demo_players import DemoPlayers
from vision.demo import DemoTray
from vision.demo.stations import POSE, STATIONS, DemoStations, Piece
from vision.events import Frame
from vision.geometry import Calibration

pytestmark = pytest.mark.slow

ANN, BOB, CY = 1, 2, 3  # seats
RATE = 8


class Evening:
    def __init__(self, reopen, reader, options=None):
        self._reopen, self._reader = reopen, reader
        self.hands, self.calibration = DemoStations(random.Random(0)), Calibration(POSE, STATIONS)
        self.retouch = lambda picture: picture
        self.restart()
        self.table.start("dice", ["Ann", "Bob", "Cy"], options)
        self.wait(0.5)

    def restart(self):
        self.table = self._reopen()
        self.umpire = Umpire(self.table, self._reader)

    def watch(self, seconds):
        for _ in range(round(seconds * RATE)):
            at = self.hands.at + 1 / RATE
            self.umpire.see(Frame(self.retouch(self.hands.picture(at)), at), self.calibration)

    def wait(self, seconds=1.4):
        """Until the hands have gone, and so long after."""
        while self.hands.busy:
            self.watch(1 / RATE)
        self.watch(seconds)

    def set_anchors(self, *seats):
        for number, seat in enumerate(seats):
            self.hands.set_anchor(seat, after=0.5 * number)
        self.wait()

    def show_fingers(self, *fingers):
        """So many for each seat in turn. Gives what the lights showed before the hands lifted."""
        for seat, number in enumerate(fingers, 1):
            if number:
                self.hands.rest_fingers(seat, number, seconds=1.5)
        self.watch(1.8)
        shown = self.table.state["claims"]
        self.wait()
        return shown

    def place(self, kind, place, *seats):
        for seat in seats:
            self.hands.place(seat, kind, place)
        self.wait(1.8)

    def built(self, seat):
        return [f"{piece.kind} {piece.place}" for piece in self.table.game.build_of(seat - 1)]

    @property
    def choices(self):
        question = self.table.state["question"]
        return [choice["move"] for choice in question["choices"]] if question else []

    @property
    def order(self):
        return self.table.state["panel"]["order"]

    @property
    def letters(self):
        return self.table.game.scores


@pytest.fixture
def anchored(reopen, reader):
    evening = Evening(reopen, reader)
    evening.set_anchors(ANN, BOB, CY)
    return evening


@pytest.fixture
def towers(anchored):
    """Everyone has matched a d20 on top. They did so at once, and were counted in turn."""
    anchored.place("d20", "top", ANN, BOB, CY)
    assert [anchored.built(seat) for seat in (ANN, BOB, CY)] == [["d20 top"]] * 3
    return anchored


def test_the_order_is_that_of_the_anchors_unless_the_page_has_set_it(reopen, reader):
    evening = Evening(reopen, reader)
    evening.set_anchors(CY, ANN, BOB)
    assert (evening.table.game.moves, evening.table.state["call_to_play"]) == (0, "fingers")
    evening.place("d8", "right", CY)
    assert (evening.order, evening.built(CY)) == (["Cy", "Ann", "Bob"], ["d8 right"])
    evening.table.move("bump")
    evening.wait(0.2)
    evening.table.move("order Bob, Ann, Cy")
    evening.set_anchors(ANN, CY, BOB)
    assert evening.table.state["panel"]["order"] == ["Bob", "Ann", "Cy"]


def test_fingers_call_the_order_and_the_lights_show_each_place(anchored):
    assert anchored.show_fingers(2, 3, 1) == {"Ann": 2, "Bob": 3, "Cy": 1}
    assert (anchored.order, anchored.table.state["claims"]) == (["Cy", "Ann", "Bob"], None)
    assert (anchored.table.game.moves, anchored.table.state["prompt"]) == (1, "Cy to add any die.")
    anchored.place("d8", "right", CY)
    assert anchored.table.state["say"] == "Cy adds a d8 on the right."


def test_a_place_claimed_twice_is_asked_by_the_light_until_one_player_gives_way(anchored):
    anchored.show_fingers(2, 2, 1)
    assert anchored.table.state["claims"] == {"Ann": None, "Bob": None, "Cy": 1}
    assert anchored.order == ["Ann", "Bob", "Cy"]
    anchored.show_fingers(3, 0, 0)
    assert anchored.order == ["Cy", "Bob", "Ann"]


def test_a_die_placed_while_the_order_is_unclear_brings_a_question(anchored):
    anchored.show_fingers(2, 2, 1)
    anchored.place("d20", "top", CY)
    assert set(anchored.choices[:2]) == {"order Cy, Ann, Bob", "order Cy, Bob, Ann"}
    anchored.table.move("order Cy, Bob, Ann")
    anchored.wait(0.3)
    assert anchored.built(CY) == ["d20 top"]


def test_left_is_each_players_own_and_a_wrong_die_may_be_put_right(anchored):
    anchored.place("d6", "left", ANN)
    anchored.place("d6", "right", BOB)
    assert anchored.table.state["hint"]["player"] == "Bob"
    anchored.hands.take_back(BOB)
    anchored.wait(0.5)
    assert anchored.table.state["hint"] is None
    anchored.place("d6", "left", BOB)
    assert anchored.built(ANN) == anchored.built(BOB) == ["d6 left"]
    assert anchored.letters == (0, 0, 0)


def test_with_strict_rules_a_wrong_die_is_a_question(reopen, reader):
    evening = Evening(reopen, reader, {"strict": "on"})
    evening.set_anchors(ANN, BOB, CY)
    evening.place("d6", "left", ANN)
    evening.place("d6", "right", BOB)
    assert evening.choices == ["place d6 right", "place d6 left", "discard"]
    assert evening.table.game.out == ()


def test_a_palm_counts_to_three_and_only_on_ones_own_turn(anchored):
    counts = []
    anchored.table.listen(lambda news: counts.append(news.state["count"]))
    anchored.place("d20", "top", ANN)
    anchored.hands.hold_palm(CY)
    anchored.wait(0.5)
    anchored.hands.hold_palm(BOB)
    anchored.wait(0.5)
    assert [(c["player"], c["seconds"]) for c in counts if c][:3] == [("Bob", n) for n in (1, 2, 3)]
    assert anchored.table.state["panel"]["out"] == ["Bob"]


def test_a_palm_is_a_question_while_a_hand_is_over_another_station_too(anchored):
    anchored.place("d20", "top", ANN)
    anchored.hands.hold_palm(BOB)
    anchored.hands.hold_palm(CY)
    anchored.wait(0.5)
    assert (anchored.choices[0], anchored.table.game.out) == ("no-die", ())


def test_a_fall_out_of_turn_costs_a_letter_and_undo_gives_it_back_for_good(towers):
    towers.hands.topple(CY)
    towers.wait(2)
    assert towers.letters == (0, 0, 1)
    towers.table.move("undo")
    towers.wait(2)
    assert towers.letters == (0, 0, 0)
    assert not towers.choices
    towers.place("d6", "right", ANN)
    assert towers.built(ANN) == ["d20 top", "d6 right"]


def test_two_towers_within_a_second_are_a_bump(towers):
    towers.hands.topple(BOB)
    towers.wait(0.7)
    towers.hands.topple(ANN)
    towers.wait(2)
    assert (towers.table.game.build, towers.letters) == (2, (0, 0, 0))


def test_a_die_lifted_off_a_tower_is_a_question_and_never_a_letter(towers):
    towers.hands.take_back(BOB)
    towers.wait(2)
    assert towers.choices == ["discard", "fell Bob", "bump"]
    assert towers.table.state["question"]["guess"] == "discard"
    assert towers.letters == (0, 0, 0)


def test_a_die_behind_a_tower_is_a_question(towers):
    towers.place("d12", "top", ANN, BOB, CY)
    towers.place("d4", "near", ANN)
    towers.place("d4", "near", CY, BOB)
    assert towers.choices[0] == "place d4 near"
    assert towers.letters == (0, 0, 0)


def test_a_palm_over_a_tall_tower_across_the_table_is_called(towers):
    towers.place("d12", "top", ANN, BOB, CY)
    towers.place("d12", "top", ANN, BOB, CY)
    towers.place("d8", "right", ANN)
    towers.hands.hold_palm(BOB)
    towers.wait()
    assert towers.table.state["panel"]["out"] == ["Bob"]


def test_a_d4_on_a_d20_is_no_d20(towers):
    towers.place("d4", "top", ANN, BOB, CY)
    assert [towers.built(seat) for seat in (ANN, BOB, CY)] == [["d20 top", "d4 top"]] * 3


def test_a_station_goes_through_its_phases(towers):
    station, phases = towers.umpire._watcher._stations[0], []
    towers.retouch = lambda picture: phases.append(station.phase) or picture
    towers.place("d12", "top", ANN)
    towers.hands.topple(ANN)
    towers.wait(1)
    placing, falling = ["covered", "settling", "resting"], ["settling", "down"]
    assert [phase for phase, _ in groupby(phases)] == ["resting", *placing, *falling]


def test_a_side_die_that_is_knocked_away_is_pointed_out_until_it_is_back(anchored):
    anchored.place("d12", "right", ANN)
    anchored.hands.take_back(ANN)
    anchored.wait(0.8)
    assert "Ann's die on the right was knocked away" in anchored.table.state["hint"]["text"]
    anchored.place("d12", "right", ANN)
    assert (anchored.table.state["hint"], anchored.built(ANN)) == (None, ["d12 right"])


@pytest.mark.parametrize("absence", ["pause", "restart"])
def test_a_die_placed_while_nobody_watched_is_found_and_no_other(towers, absence):
    towers.table.move("pause")
    towers.place("d6", "right", ANN)
    if absence == "restart":
        towers.restart()
    towers.table.move("resume")
    towers.wait(3)
    assert [len(towers.built(seat)) for seat in (ANN, BOB, CY)] == [2, 1, 1]
    assert (towers.built(ANN)[1], towers.choices) == ("d6 right", [])


def test_dice_left_from_the_last_game_are_no_placements(towers):
    towers.table.start("dice", ["Ann", "Bob", "Cy"])
    towers.wait(5)
    assert (towers.table.game.moves, towers.choices) == (0, [])


def test_a_typed_placement_over_an_empty_card_is_no_fall(reopen, reader):
    evening = Evening(reopen, reader)
    evening.table.move("place d6 top")
    evening.wait(5)
    assert evening.choices == []
    assert "cannot find Bob's anchor" in evening.umpire.advice


def test_watching_goes_on_after_a_restart(towers):
    towers.restart()
    towers.wait(0.5)
    towers.place("d12", "top", ANN)
    assert towers.built(ANN) == ["d20 top", "d12 top"]
    towers.hands.topple(CY)
    towers.wait(2)
    assert towers.table.state["panel"]["out"] == ["Cy"]


def test_an_undone_die_is_not_counted_again_nor_a_typed_one_twice(anchored):
    anchored.place("d20", "top", ANN)
    anchored.table.move("undo")
    anchored.wait()
    assert anchored.built(ANN) == []
    anchored.table.move("place d20 top")
    anchored.table.move("place d20 top")
    anchored.place("d20", "top", BOB, CY)
    anchored.place("d6", "right", ANN)
    assert anchored.table.state["say"] == "Ann adds a d6 on the right."
    anchored.wait(0.5)
    assert anchored.built(BOB) == ["d20 top"]
    assert anchored.table.state["hint"] is None


def test_light_and_a_nudged_camera_are_no_fall(towers):
    shadow = np.full((900, 1600, 3), 255, np.uint8)
    cv2.fillConvexPoly(shadow, np.array([(0, 0), (470, 0), (400, 900), (0, 900)]), (150, 130, 120))
    for retouch in (
        lambda picture: cv2.multiply(picture, shadow, scale=1 / 255),  # hard, and across two towers
        lambda picture: cv2.convertScaleAbs(picture, alpha=0.45),
        lambda picture: np.roll(picture, (9, -14), (0, 1)),
    ):
        towers.retouch = retouch
        towers.wait(2.2)
    assert (towers.table.game.build, towers.choices, towers.table.state["hint"]) == (1, [], None)
    towers.place("d6", "right", ANN)
    assert towers.built(ANN) == ["d20 top", "d6 right"]


def test_the_players_are_told_what_the_camera_lacks(reopen, reader):
    evening = Evening(reopen, reader)
    assert evening.umpire.advice is None
    evening.calibration = None
    evening.wait(0.2)
    assert "station cards" in evening.umpire.advice
    evening.calibration = Calibration(POSE, STATIONS[:2])
    evening.wait(0.2)
    assert "no station for Cy (seat 3)" in evening.umpire.advice
    evening.calibration = Calibration(POSE, STATIONS)
    evening.wait(0.2)
    assert evening.umpire.advice is None


def test_the_demo_plays_a_game_to_its_end_by_camera(reopen, reader):
    table, demo = reopen(), DemoTray(seed=3)
    table.start("dice", ["Ann", "Bob"], {"word": "D"})
    players, umpire, calibrator = (
        DemoPlayers(table, demo),
        Umpire(table, reader),
        Calibrator(None, table),
    )
    for at in np.arange(0, 90, 1 / RATE):
        frame = Frame(demo.picture(at), at)
        calibrator.see(frame)
        umpire.see(frame, calibrator.current)
        players.act()
        if table.game.over:
            break
    assert table.game.winner is not None
    assert table.game.moves > 3
    assert demo.picture(at + 1).shape == (720, 960, 3)  # the tray is back


@pytest.mark.parametrize("mishap", ["an undone fall", "a restart"])
def test_dice_that_only_restore_a_build_count_for_nothing(towers, mishap):
    for kind in ("d12", "d6"):
        towers.place(kind, "top", ANN, BOB, CY)
    moves, seats = towers.table.game.moves, [ANN]
    if mishap == "a restart":
        towers.hands, seats = DemoStations(random.Random(1)), [ANN, BOB, CY]
        towers.restart()
    else:
        towers.hands.topple(ANN)
        towers.wait(2)
        towers.table.move("undo")
    towers.set_anchors(*seats)
    said = []
    for kind in ("d20", "d12", "d6"):
        said.append((towers.table.state["hint"] or {}).get("text"))
        towers.place(kind, "top", *seats)
    assert (towers.table.game.moves, towers.choices) == (moves, [])
    assert said[1:] == ["Ann, put back a d12 on top and a d6 on top.", "Ann, put back a d6 on top."]
    assert towers.table.state["hint"] is None
    towers.place("d6", "right", ANN)
    assert towers.built(ANN) == ["d20 top", "d12 top", "d6 top", "d6 right"]


def test_a_tower_that_grows_with_no_hand_near_is_asked_about(towers):
    """So it seems when a die falls, and comes to rest straight behind the rest."""
    build = towers.hands.builds[BOB]
    build.append(Piece("d12", "top", build[-1].centre + (0, 0, 16)))
    towers.watch(2)
    assert towers.choices[:2] == ["discard", "fell Bob"]
    assert towers.letters == (0, 0, 0)
