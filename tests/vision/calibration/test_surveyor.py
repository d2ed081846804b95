"""A calibration through bumps, slid cards, hands and changes of light."""

from dataclasses import replace

import numpy as np
import pytest

from tests.printed import TRAY, Scene, cloth, knocked, module_3
from vision.calibration import markers, sheets
from vision.calibration.fitting import CalibrationError, laid
from vision.calibration.surveyor import Surveyor
from vision.events import Frame

pytestmark = pytest.mark.slow

POSE = module_3(480, 30, size=(960, 540))
CARDS = {1: laid(1, -170, -30, -1.5), 2: laid(2, 0, 110, 3.1), 3: laid(3, 170, -30, 1.6)}
BUMPED = knocked(POSE, (1.5, -2, 1), np.array([8, -5, 3]))


class Room:
    def __init__(self, scene, sides=None):
        self.scene, self.surveyor, self.at = scene, Surveyor(), 0
        self.becomes()
        self.surveyor.mark_tray(tuple(map(tuple, self.true_outline)), sides)

    def becomes(self, seconds=5, **changes):
        self.scene = replace(self.scene, **changes)
        picture = self.scene.picture(self.at)
        for tick in range(seconds * 5):
            self.surveyor.see(Frame(picture, self.at + tick / 5))
        self.at += seconds
        return self.surveyor.calibration

    @property
    def true_outline(self):
        return self.scene.pose.project(TRAY) / self.scene.pose.size

    def assert_true(self):
        found = self.surveyor.calibration
        assert np.array(found.outline) == pytest.approx(self.true_outline, abs=0.005)
        assert np.array(self.surveyor.record.outline) == pytest.approx(np.array(found.outline))
        for station in found.stations:
            pixels = found.pose.project(station.to_table([(0, 0), (0, 30)]))
            there = self.scene.pose.on_table(*pixels.T)
            if card := self.scene.sheets.get(station.seat):
                assert card.from_table(there) == pytest.approx(np.array([(0, 0), (0, 30)]), abs=1)


@pytest.mark.parametrize("grain", [0, 12])
@pytest.mark.parametrize("lying", [CARDS, {2: CARDS[2]}, {sheets.TRAY: laid(0, 0, 0, 1.57)}])
def test_a_bump_is_corrected_and_the_outline_with_it(lying, grain):
    room = Room(Scene(POSE, lying, cloth(grain), tray=True))
    stations = room.surveyor.calibration.stations
    assert room.becomes(2, pose=BUMPED).stations == stations
    room.assert_true()


@pytest.mark.parametrize(
    ("lying", "slid"), [(CARDS, [1]), (CARDS, [1, 3]), (CARDS, [1, 2, 3]), ({2: CARDS[2]}, [2])]
)
def test_slid_cards_move_their_stations_and_not_the_camera(lying, slid):
    room = Room(Scene(POSE, lying))
    pose = room.surveyor.calibration.pose
    moved = {
        seat: replace(lying[seat], anchor=np.add(lying[seat].anchor, (12, 9))) for seat in slid
    }
    assert room.becomes(2, sheets=lying | moved).pose is pose
    room.assert_true()


def test_a_bump_and_a_slid_card_at_once():
    room = Room(Scene(POSE, CARDS))
    room.becomes(2, pose=BUMPED, sheets=CARDS | {3: laid(3, 150, -10, 1.2)})
    room.assert_true()


@pytest.mark.parametrize("lying", [CARDS, {}])
@pytest.mark.parametrize("grain", [0, 12])
def test_hands_dice_and_light_change_nothing(lying, grain):
    dice = [(-120, 80), (130, 60), (0, 0), (-100, -90), (90, -80)]
    room = Room(
        Scene(POSE, lying, cloth(grain), tray=True, dice=dice), None if lying else (300, 220)
    )
    before = room.surveyor.calibration
    assert room.becomes(hands=[(-170, 0), (20, 120)], dice=[(x + 9, y) for x, y in dice]) is before
    assert room.becomes(hands=[], dice=[], light=0.25, slope=0.8) is before
    assert room.becomes(25, light=0.01) is before
    assert room.becomes(light=1, slope=0) is before


def test_without_markers_a_bump_is_noticed_until_the_camera_is_put_back():
    room = Room(Scene(POSE, table=cloth(0), tray=True), (300, 220))
    assert room.becomes(pose=BUMPED) is None
    assert room.surveyor.bumped
    assert room.becomes(light=0.01) is None
    room.becomes(pose=POSE, light=0.8)
    assert not room.surveyor.bumped
    room.assert_true()


def test_a_bump_is_corrected_once_the_markers_show_again():
    room = Room(Scene(POSE, CARDS))
    assert room.becomes(sheets={}, pose=BUMPED) is None
    room.becomes(sheets=CARDS)
    room.assert_true()


def test_the_tray_sheet_may_be_taken_away():
    room = Room(Scene(POSE, {sheets.TRAY: laid(0, 0, 0, 1.57)}, tray=True))
    before = room.surveyor.calibration
    assert room.becomes(25, sheets={}) is before


def test_another_table_is_noticed_but_someone_leaning_over_is_not():
    room = Room(Scene(POSE), (300, 220))
    assert room.becomes(6, table=cloth(12, seed=1))
    assert room.becomes(12) is None


def test_cards_laid_anew_under_a_moved_camera_leave_the_outline_to_be_marked():
    room = Room(Scene(POSE, CARDS))
    elsewhere = {1: laid(1, 100, 60, 3), 2: laid(2, -100, -40, 0)}
    found = room.becomes(pose=module_3(520, 20, size=POSE.size), sheets=elsewhere)
    assert found.pose.tilt == pytest.approx(20, abs=0.5)
    assert (len(found.stations), found.tray, room.surveyor.record.astray) == (2, None, True)


def test_cards_improve_on_taps_and_marked_stations_stay_put():
    room = Room(Scene(POSE, tray=True), (330, 240))
    room.surveyor.mark_stations({4: ((0.5, 0.7), (0.5, 0.9))})
    found = room.becomes(sheets=CARDS)
    assert found.pose.eye[2] == pytest.approx(POSE.eye[2], rel=0.01)
    marked = found.stations[3]
    assert found.pose.project(marked.anchor) / POSE.size == pytest.approx((0.5, 0.7))
    assert found.pose.project(marked.to_table((-20, 0)))[0] < POSE.size[0] / 2
    room.assert_true()
    with pytest.raises(CalibrationError, match="Seat 2 has a card"):
        room.surveyor.mark_stations({2: ((0.5, 0.7), (0.5, 0.9))})


def test_a_sheet_in_someones_hand_is_not_the_table():
    def held(card):
        """A card 10 cm up, over a table that looks as it always does."""
        pose = replace(POSE, eye=POSE.eye - (0, 0, 100))
        picture, corners = Scene(POSE).picture(), pose.project(card.to_table(sheets.edge(1)))
        (left, top), (right, bottom) = corners.min(0).astype(int), corners.max(0).astype(int)
        picture[top:bottom, left:right] = Scene(pose, {1: card}).picture()[top:bottom, left:right]
        return picture

    surveyor, card = Surveyor(), laid(1, 0, -30, 0)
    heights = []
    for turn, picture in enumerate([held(card), Scene(POSE, {1: card}).picture(), held(card)]):
        for tick in range(20):
            surveyor.see(Frame(picture, 4 * turn + tick / 5))
        heights.append(surveyor.calibration.pose.eye[2])
    assert heights == pytest.approx(POSE.eye[2] - (100, 0, 0), rel=0.03)


def test_new_cards_show_that_a_camera_over_a_bare_table_has_moved():
    room = Room(Scene(POSE, {sheets.TRAY: laid(0, 0, 0, 1.57)}, cloth(0)))
    found = room.becomes(
        pose=module_3(430, 15, size=POSE.size), sheets={n: CARDS[n] for n in (1, 3)}
    )
    assert found.pose.tilt == pytest.approx(15, abs=1)
    assert room.surveyor.record.astray


def test_a_card_takes_over_the_station_that_it_is_laid_on():
    room = Room(Scene(POSE, CARDS))
    found = room.becomes(sheets={1: CARDS[1], 2: CARDS[2], 5: replace(CARDS[3], seat=5)})
    assert [station.seat for station in found.stations] == [1, 2, 5]


def test_the_same_camera_at_another_size_keeps_its_calibration():
    room = Room(Scene(POSE, tray=True), (300, 220))
    assert room.becomes(pose=POSE.resized((640, 360))).pose.size == (640, 360)
    room.assert_true()
    assert room.becomes(pose=replace(POSE, size=(720, 540))) is None


def test_an_idle_table_is_seldom_searched(monkeypatch):
    room, searches, find = Room(Scene(POSE, CARDS)), [], markers.find
    monkeypatch.setattr(markers, "find", lambda image: searches.append(1) or find(image))
    room.becomes(60)
    assert 1 <= len(searches) <= 3
