"""What is known of the table: the camera, where the sheets lie, and the stations marked by hand."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from vision.calibration import sheets
from vision.events import Outline
from vision.geometry import Array, Calibration, Pose, Station


@dataclass(frozen=True, eq=False)
class Layout:
    pose: Pose
    sheets: Mapping[int, Station] = field(default_factory=dict)
    marked: Mapping[int, Station] = field(default_factory=dict)  # by seat; a card overrules one
    evidence: int = 0  # how many corners of markers gave the pose; none, if it came from taps

    def calibration(self, outline: Outline | None = None) -> Calibration:
        seats = {**self.marked, **self.sheets}
        stations = tuple(seats[seat] for seat in sheets.SEATS if seat in seats)
        if outline is None:
            return Calibration(self.pose, stations)
        corners = tapped(self.pose, outline).tolist()
        return Calibration(self.pose, stations, tuple((x, y) for x, y in corners))


def tapped(pose: Pose, shares: ArrayLike) -> Array:
    """The points of the table at shares (..., 2) of the picture's width and height."""
    pixels = np.multiply(shares, pose.size)
    return pose.on_table(pixels[..., 0], pixels[..., 1])[..., :2]


def station_between(seat: int, anchor: Array, player: Array) -> Station:
    (x, y), (across, along) = anchor.tolist(), (anchor - player).tolist()
    reach = math.hypot(across, along)
    return Station(seat, (x, y), (across / reach, along / reach))


def carried(stations: Mapping[int, Station], old: Pose, new: Pose) -> dict[int, Station]:
    """The stations that stay put in the picture when a camera is measured anew."""
    return {
        seat: station_between(
            seat, *tapped(new, old.project(station.to_table([(0, 0), (0, -30)])) / old.size)
        )
        for seat, station in stations.items()
    }
