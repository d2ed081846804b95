"""Measuring the camera, from markers and from taps."""

import math

import cv2
import numpy as np
import pytest

from tests.printed import SIX_SEATS, TRAY, Scene, module_3
from vision.calibration import coverage, sheets, taps
from vision.calibration.fitting import CalibrationError, laid
from vision.calibration.survey import survey
from vision.geometry import Calibration, Pose

SIZE = (1152, 648)
MAT = {sheets.TRAY: laid(sheets.TRAY, 10, 0, 1.4)}


@pytest.mark.slow
def test_six_cards_in_dim_light_with_an_arm_across_them():
    true = module_3(620, 30, turn=5)
    scene = Scene(true, SIX_SEATS, hands=[(-150, 100)], light=0.2, noise=4, blur=1.1)
    found = survey(scene.picture())
    assert found.pose.tilt == pytest.approx(30, abs=0.3)
    assert found.pose.eye[2] == pytest.approx(true.eye[2], rel=0.01)
    assert [station.seat for station in found.stations] == [1, 2, 3, 4, 5, 6]
    for station in found.stations:
        left = found.pose.project(station.to_table((-20, 0)))
        there = SIX_SEATS[station.seat].from_table(true.on_table(*left))
        assert there == pytest.approx((-20, 0), abs=0.5)


@pytest.mark.parametrize("focal", [470, 887, 1300])
def test_a_tilted_sheet_gives_the_lens_too(focal):
    found = survey(Scene(Pose.looking(SIZE, focal, focal * 0.42, 30), MAT).picture()).pose
    assert found.focal == pytest.approx(focal, rel=0.03)
    assert found.tilt == pytest.approx(30, abs=0.7)


@pytest.mark.parametrize("tilt", [0, 2])
def test_from_straight_above_the_scale_is_right_and_the_lens_a_usual_one(tilt):
    found = survey(Scene(Pose.looking(SIZE, 1100, 450, tilt), MAT).picture()).pose
    assert found.scale_at((0, 0)) == pytest.approx(1100 / 450, rel=0.005)
    assert found.tilt == pytest.approx(tilt, abs=1)
    assert 800 < found.focal < 1200


def test_a_lens_that_bends_a_little_loses_no_card():
    lens = np.array([[887, 0, 576], [0, 887, 324], [0, 0, 1.0]])
    straight = Scene(module_3(560, 30, size=SIZE), SIX_SEATS).picture()
    found = survey(cv2.undistort(straight, lens, np.array([0.06, 0, 0, 0])))  # 3% at the corners
    assert len(found.stations) == 6
    assert found.pose.tilt == pytest.approx(30, abs=1)


def test_a_card_in_the_air_is_left_out():
    true = module_3(500, 30, size=SIZE)
    picture = Scene(true, {seat: SIX_SEATS[seat] for seat in (1, 4, 5)}).picture()
    lifted = Scene(
        Pose(SIZE, true.focal, true.eye - (0, 0, 70), true.axes), {2: laid(2, 90, -70, 0)}
    )
    picture[330:, 600:] = lifted.picture()[330:, 600:]
    assert [station.seat for station in survey(lifted.picture()).stations] == [2]
    found = survey(picture)
    assert [station.seat for station in found.stations] == [1, 4, 5]
    assert found.pose.tilt == pytest.approx(30, abs=0.5)


def test_a_bare_table_is_refused():
    with pytest.raises(CalibrationError, match="No markers show"):
        survey(Scene(module_3(400, 30, size=SIZE), tray=True, dice=[(0, 0)]).picture())


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 2, 3, 0), (2, 1, 0, 3)])
@pytest.mark.parametrize(("tilt", "sides"), [(0, (300, 220)), (35, (220, 300))])
def test_corners_may_be_tapped_from_any_one_and_either_way(order, tilt, sides):
    true = module_3(420, tilt, turn=15, size=SIZE)
    found = taps.measure((true.project(TRAY) / SIZE)[list(order)], sides, SIZE)
    assert found.tilt == pytest.approx(tilt, abs=0.5)
    assert found.eye[2] == pytest.approx(true.eye[2], rel=0.01)


@pytest.mark.parametrize(
    ("corners", "sides", "why"),
    [
        ([(0.2, 0.2), (0.8, 0.8), (0.8, 0.2), (0.2, 0.8)], (300, 220), "in order"),
        ([(0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8)], (30, 22), "from 5 to 200 cm"),
        ([(0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8)], (2000, 50), "do not fit|tilted more"),
    ],
)
def test_taps_that_make_no_tray_are_refused(corners, sides, why):
    with pytest.raises(CalibrationError, match=why):
        taps.measure(corners, sides, SIZE)


def test_seats_that_the_camera_cannot_judge_are_named():
    seats = tuple(SIX_SEATS.values())
    assert coverage.warnings(Calibration(module_3(620, 30), seats)) == []
    (small,) = coverage.warnings(Calibration(module_3(620, 30, size=(1400, 788)), seats))
    assert "seats 3, 4, 5 and 6 are too small" in small
    (cut_off,) = coverage.warnings(Calibration(module_3(620, 30), (laid(1, 0, 290, math.pi),)))
    assert "seat 1 would leave the picture" in cut_off
    (tray,) = coverage.warnings(Calibration(module_3(620, 30, size=(640, 360)), tray=((0, 0),)))
    assert "in the tray are too small" in tray
    assert coverage.area(module_3(500, 0)) == pytest.approx(np.array([2304, 1296]) * 500 / 1774)
