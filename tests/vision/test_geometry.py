import numpy as np
import pytest

from vision.geometry import Calibration, Pose, Station

POSE = Pose.looking((2304, 1296), 1774, 600, tilt=30, turn=20)


def test_a_pixel_leads_back_to_its_point_at_any_height():
    points = np.array([(120, -80, 48), (-200, 150, 48)])
    assert POSE.on_table(*POSE.project(points).T, height=48) == pytest.approx(points)


def test_tilt_and_scale():
    assert POSE.tilt == pytest.approx(30)
    assert POSE.scale_at((0, 0)) == pytest.approx(1774 / 600)
    assert POSE.resized((1152, 648)).project((50, 70)) == pytest.approx(POSE.project((50, 70)) / 2)


def test_up_is_towards_the_camera_only_right_under_it():
    assert POSE.up_at(*POSE.project(POSE.eye[:2])) == pytest.approx((0, 0, 1))
    assert POSE.up_at(1152, 648) == pytest.approx((0, -0.5, 0.75**0.5))
    right, down, towards = POSE.up_at(2200, 648)
    sight = POSE.eye - POSE.on_table(2200, 648)
    assert towards == pytest.approx(sight[2] / np.linalg.norm(sight))
    assert right > 0 > down  # towers lean away from the spot under the camera
    assert right**2 + down**2 + towards**2 == pytest.approx(1)


def test_left_is_the_players_own():
    across_the_table = Station(2, (100, 200), (0, -1))
    assert across_the_table.to_table((-16, 0)) == pytest.approx((116, 200))
    assert across_the_table.from_table((100, 184, 8)) == pytest.approx((0, 16))


def test_the_outline_is_in_shares_of_the_picture():
    assert Calibration(POSE, tray=((0, 0),)).outline[0] == pytest.approx((0.5, 0.5))
