"""Watches every station."""

import math
from collections.abc import Collection
from dataclasses import replace

from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.stacking import falls
from vision.stacking.camera import StationCamera
from vision.stacking.changes import Change
from vision.stacking.station import StationWatcher

FASTEST = 10  # looks a second: more would tell nothing new


class StackWatcher:
    def __init__(self, reader: Reader, seats: Collection[int]) -> None:
        self.stations: dict[int, StationWatcher] = {}  # by seat
        self._reader, self._seats = reader, seats
        self._calibration: Calibration | None = None
        self._looked_at = -math.inf

    @property
    def is_falling(self) -> bool:
        """A tower has come down, and it is not yet known whether others go with it."""
        return any(station.fall for station in self.stations.values())

    @property
    def is_resting(self) -> bool:
        return all(station.phase == "resting" for station in self.stations.values())

    def follow(self, calibration: Calibration) -> None:
        """Take up a calibration. A station that has hardly moved keeps its build."""
        if calibration is self._calibration:
            return
        self._calibration, before, self.stations = calibration, self.stations, {}
        for station in calibration.stations:
            old = before.get(station.seat)
            if old and old.camera.is_near(calibration.pose, station):
                old.camera.point(calibration.pose, station)
                self.stations[station.seat] = old
            elif station.seat in self._seats:
                camera = StationCamera(calibration.pose, station)
                self.stations[station.seat] = StationWatcher(self._reader, camera)

    def see(self, frame: Frame) -> list[Change]:
        if frame.at - self._looked_at < 1 / FASTEST - 0.02:
            return []
        self._looked_at, stations = frame.at, self.stations.values()
        changes = [change for station in stations for change in station.see(frame)]
        if len(covered := [station for station in stations if station.phase == "covered"]) > 1:
            for station in covered:
                station.visit.is_shared |= station.visit.count > 0
        return changes + self._call_falls(frame.at)

    def _call_falls(self, at: float) -> list[Change]:
        stations = self.stations.values()
        fallen = [station.fall for station in stations if station.fall]
        standing = {
            station.seat: station.stood_at
            for station in stations
            if station.build and station.build.tower and not station.fall
        }
        change = falls.verdict(fallen, standing, at) if fallen else None
        if change is None:
            return []
        began = min(fall.stood_at for fall in fallen)
        if change.kind == "fell" and any(self.stations[s].shaken_at > began - 1 for s in standing):
            change = replace(change, sure=False)  # it may have been a bump
        for seat in change.seats or (change.seat,):
            self.stations[seat].start_over()
        return [change]
