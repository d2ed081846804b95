"""Watches every station, and tells one tower's fall from a bumped table."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.stacking.build import TOP, Standing
from vision.stacking.changes import Change
from vision.stacking.station import StationWatcher
from vision.stacking.window import Window

FASTEST = 12  # looks a second: more would tell nothing new
TOGETHER = 1.0  # seconds within which falls are a bump
SEEN_AFTER, LATE = 0.15, 0.5  # the least that a fall takes to show, and how much more it may
PATIENCE = 4.0  # how long to wait for another tower to come out from under an arm


class StackWatcher:
    def __init__(self, reader: Reader, seats: Collection[int]) -> None:
        self.stations: dict[int, StationWatcher] = {}
        self._reader, self._seats = reader, seats
        self._calibration: Calibration | None = None
        self._falls: list[Change] = []
        self._looked_at = -np.inf

    @property
    def is_falling(self) -> bool:
        """A tower has come down, and it is not yet known whether others go with it."""
        return bool(self._falls)

    def follow(self, calibration: Calibration) -> list[StationWatcher]:
        """Take up a calibration. Gives the stations that are new, or too far off to go on."""
        if calibration is self._calibration:
            return []
        self._calibration, before, self.stations = calibration, self.stations, {}
        for station in calibration.stations:
            if station.seat in self._seats:
                window, old = Window(calibration.pose, station), before.get(station.seat)
                is_near = old and old.window.is_near(window)
                self.stations[station.seat] = (
                    old if old and is_near else StationWatcher(self._reader, window)
                )
        return [each for each in self.stations.values() if each not in before.values()]

    def retire(self) -> None:
        """Every build is over."""
        self._falls.clear()
        for station in self.stations.values():
            station.retire()

    def see(self, frame: Frame) -> list[Change]:
        if frame.at - self._looked_at < 1 / FASTEST - 0.02:
            return []
        self._looked_at, changes = frame.at, []
        for station in self.stations.values():
            changes += station.see(frame, self._in_front_of(station))
        if sum(station.covered for station in self.stations.values()) > 1:
            for station in self.stations.values():
                station.visit.is_shared |= station.covered
        self._falls += [change for change in changes if change.kind == "falling"]
        return changes + self._verdicts(frame.at)

    def _in_front_of(self, station: StationWatcher) -> list[Standing]:
        """Other players' towers that reach into a station's picture, and the next die of each."""
        dice = []
        for other in self.stations.values():
            is_nearer = other.window.die_pixels > station.window.die_pixels
            if is_nearer and other.build and len(other.build.tower) > 2:
                tower = [*other.build.tower, other.build.foresee(TOP)]
                x, y = station.window.small(tower[-1].centre)
                rows, columns = station.window.shape
                if 0 < x < columns and 0 < y < rows:
                    dice += tower
        return dice

    def _verdicts(self, at: float) -> list[Change]:
        if not self._falls:
            return []
        first = self._falls[0]
        until = first.at - SEEN_AFTER + TOGETHER
        unseen = [
            station
            for station in self.stations.values()
            if station.build and len(station.build.tower) > 1
            if station.stood_at < until
        ]
        if at < until or (unseen and at < first.at + PATIENCE):
            return []
        falls, self._falls = self._falls, []
        with_first = [fall for fall in falls[1:] if fall.since < until]
        self._falls = [fall for fall in falls[1:] if all(fall is not f for f in with_first)]
        if not with_first:
            others = [each for each in self.stations.values() if each.seat != first.seat]
            is_alone = not unseen and all(
                each.shaken_at < first.at - 2 * TOGETHER for each in others
            )
            return [replace(first, kind="fell", at=at, sure=first.sure and is_alone)]
        together = [fall for fall in with_first if fall.at - first.at < TOGETHER + LATE]
        sure = sum(fall.sure for fall in (first, *together)) > 1
        seats = tuple(fall.seat for fall in (first, *with_first))
        return [replace(first, kind="bump", at=at, sure=sure, seats=seats)]
