"""Whether the camera sees the tray and every station well enough."""

import numpy as np

from vision.advice import LEAST_SIZE
from vision.calibration import sheets
from vision.calibration.layout import tapped
from vision.geometry import Calibration, Point, Pose, Station

DIE = 16  # millimetres
LEAST_TO_STACK = 30  # pixels across a die, to tell its kind and what it touches
TOWER = 5 * DIE


def die_size(calibration: Calibration) -> float:
    """Pixels across a die at the worst of the places where dice will be."""
    pose = calibration.pose
    places = [*(calibration.tray or ()), *(station.anchor for station in calibration.stations)]
    return DIE * min(map(pose.scale_at, places), default=pose.scale_at(tapped(pose, (0.5, 0.5))))


def area(pose: Pose) -> Point:
    """Millimetres of table across the middle of the picture, and from its top to its bottom."""
    left, right, top, bottom = tapped(pose, [(0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])
    return float(np.linalg.norm(right - left)), float(np.linalg.norm(top - bottom))


def warnings(calibration: Calibration) -> list[str]:
    pose, stations = calibration.pose, calibration.stations
    small = [each for each in stations if DIE * pose.scale_at(each.anchor) < LEAST_TO_STACK]
    cut_off = [each for each in stations if not _shows_whole(pose, each)]
    said = []
    if small:
        said.append(f"Dice at {_seats(small)} are too small to judge. Move the camera closer.")
    if cut_off:
        said.append(
            f"A tower at {_seats(cut_off)} would leave the picture. Move it towards the middle."
        )
    if calibration.tray and DIE * min(map(pose.scale_at, calibration.tray)) < LEAST_SIZE:
        said.append("Dice in the tray are too small to read. Move the camera closer.")
    return said


def _shows_whole(pose: Pose, station: Station) -> bool:
    reach = sheets.BUILDING_AREA / 2
    foot = pose.project(station.to_table([(reach, 0), (-reach, 0), (0, reach), (0, -reach)]))
    pixels = np.vstack([foot, pose.project((*station.anchor, TOWER))])
    return bool(((pixels >= 0) & (pixels <= pose.size)).all())


def _seats(stations: list[Station]) -> str:
    *others, last = (str(station.seat) for station in stations)
    return f"seats {', '.join(others)} and {last}" if others else f"seat {last}"
