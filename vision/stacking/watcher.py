"""Watches every station, and tells one tower's fall from a bumped table."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.stacking.build import DIE, TOP, Standing
from vision.stacking.changes import Change
from vision.stacking.station import StationWatcher
from vision.stacking.window import Window

FASTEST = 12  # looks a second: more would tell nothing new
TOGETHER = 1.0  # seconds within which falls are a bump
SEEN_AFTER, LATE = 0.15, 0.5  # the least that a fall takes to show, and how much more it may
PATIENCE = 4.0  # how long to wait for another tower to come out from under an arm


class StackWatcher:
    def __init__(self, reader: Reader, calibration: Calibration, seats: Collection[int]) -> None:
        self.stations = {
            station.seat: StationWatcher(reader, Window(calibration.pose, station))
            for station in calibration.stations
            if station.seat in seats
        }
        self._falls: list[Change] = []
        self._looked_at = -np.inf

    @property
    def is_falling(self) -> bool:
        """A tower has come down, and it is not yet known whether others go with it."""
        return bool(self._falls)

    def fits(self, calibration: Calibration) -> bool:
        """Whether every station is so near where it was that it can simply be followed."""
        now = {station.seat: station for station in calibration.stations}
        for seat, watcher in self.stations.items():
            window = watcher.window
            if seat not in now or calibration.pose.size != window.pose.size:
                return False
            corners = [(0, 0), (0, 2 * DIE)]
            old = window.pose.project(window.station.to_table(corners))
            new = calibration.pose.project(now[seat].to_table(corners))
            if abs(new - old).max() > 0.7 * window.die_pixels:
                return False
        return True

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
        self._falls += [change for change in changes if change.kind == "falling"]
        return changes + self._verdicts(frame.at)

    def _in_front_of(self, station: StationWatcher) -> list[Standing]:
        """Other players' towers that reach into a station's picture, and the next die of each."""
        dice = []
        for other in self.stations.values():
            if other is not station and other.build and len(other.build.tower) > 2:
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
