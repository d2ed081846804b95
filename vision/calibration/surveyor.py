"""Keeps a calibration true, frame by frame, as cards are laid and slid and the camera is bumped."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from vision.calibration import following, markers, sheets, survey, taps, timing
from vision.calibration.backdrop import Backdrop, Verdict
from vision.calibration.fitting import CalibrationError
from vision.calibration.layout import Layout, carried, station_between, tapped
from vision.calibration.markers import Sightings
from vision.events import Frame, Outline
from vision.geometry import Array, Calibration, Point, Size
from vision.reading import Image

STRANGE = 10.0  # seconds of an unfamiliar picture that are no longer someone leaning over it
KEEN = 30.0  # seconds for which markers that showed are expected back
SHORTEST_REACH = 15  # millimetres between a station's two taps


@dataclass(frozen=True, eq=False)
class Record:
    """All that is worth keeping across a restart."""

    layout: Layout | None = None
    outline: Outline | None = None
    backdrop: Backdrop | None = None
    astray: bool = False  # the camera has been found again, but not what was marked by hand


class Surveyor:
    """Give it every frame. Any change replaces `record`; `calibration` is the one to use."""

    def __init__(self, record: Record | None = None) -> None:
        self.record = record or Record()
        self.calibration: Calibration | None = None
        self.bumped = False  # the camera has moved, and no marker says where
        self.seen: Sightings = {}
        self._frame: Frame | None = None
        self._begin()

    def _begin(self) -> None:
        self._timing = timing.Timing()
        self._markers_at, self._strange_since = -math.inf, math.inf

    def see(self, frame: Frame) -> None:
        last, self._frame = self._frame, frame
        if last is None or last.image.shape != frame.image.shape or frame.at < last.at:
            self._begin()
            self._suit(_size(frame.image))
        keen = frame.at - self._markers_at < KEEN
        if self._timing.is_due(frame, timing.KEEN if keen else timing.EASY):
            self._check(frame)

    def use_markers(self) -> None:
        """Measure afresh from the markers that show now. Stations marked by hand are dropped."""
        image = self._image()
        self.seen = markers.find(image)
        layout = survey.measure(self.seen, _size(image))
        self._settle(layout, self.record.outline, astray=self._outline_is_astray())

    def mark_tray(self, outline: Outline | None, sides: Point | None = None) -> None:
        """With its `sides` in millimetres, a tray's four corners measure the camera too."""
        if outline and taps.crosses_itself(outline):
            raise CalibrationError("That outline crosses itself. Tap its corners in order.")
        layout = None if self.bumped else self.record.layout
        if outline and sides:
            pose = taps.measure(outline, sides, _size(self._image()))
            if layout:
                moved = (
                    carried(part, layout.pose, pose) for part in (layout.sheets, layout.marked)
                )
                layout = Layout(pose, next(moved), next(moved))
            else:
                layout = Layout(pose)
        self._settle(layout, outline)

    def mark_stations(self, stations: Mapping[int, tuple[Point, Point]]) -> None:
        """By seat: the anchor spot and a point towards the player, in shares of the picture."""
        layout = self.record.layout
        if layout is None or self.bumped:
            raise CalibrationError("Measure the table first: use the markers, or mark the tray.")
        marked = {}
        for seat, shares in stations.items():
            anchor, player = tapped(layout.pose, shares)
            if seat in self.seen:
                raise CalibrationError(f"Seat {seat} has a card, which marks it already.")
            if math.dist(anchor, player) < SHORTEST_REACH:
                raise CalibrationError(f"Tap further towards the player of seat {seat}.")
            marked[seat] = station_between(seat, anchor, player)
        cards = {sheet: card for sheet, card in layout.sheets.items() if sheet in self.seen}
        for seat, station in marked.items():
            for other in (*marked.values(), *cards.values()):
                near = math.dist(station.anchor, other.anchor) < following.NEAREST
                if near and other.seat not in (seat, sheets.TRAY):
                    raise CalibrationError(
                        f"Seats {seat} and {other.seat} are too close together. "
                        f"Leave {following.NEAREST // 10} cm between anchors."
                    )
        layout = replace(layout, sheets=cards, marked=marked)
        self._settle(layout, self.record.outline, astray=self._outline_is_astray())

    def forget(self) -> None:
        self._settle(None, None)
        self._timing.check_again()

    def _check(self, frame: Frame) -> None:
        layout, outline = self.record.layout, self.record.outline
        self.seen = seen = markers.find(frame.image)
        if seen:
            self._markers_at = frame.at
        verdict = self._judge(frame)
        moved = verdict in ("moved", "strange")
        usable = layout and layout.pose.size == _size(frame.image)
        followed = following.follow_camera(layout, seen, verdict) if layout and usable else None
        if layout and followed:
            if followed.pose is not layout.pose and outline:
                tray = tapped(layout.pose, outline)
                outline = Calibration(followed.pose, tray=tuple(map(tuple, tray))).outline
            new = following.follow_sheets(followed, seen)
            if moved or followed is not layout:
                self._settle(new, outline, self.record.astray)
            elif new is not layout or self.bumped:
                self._keep(replace(self.record, layout=new))
            return

        self.bumped = moved or layout is not None
        self.calibration = None
        if seen:
            with suppress(CalibrationError):
                fresh = survey.measure(seen, _size(frame.image))
                by_hand = bool(outline or (layout and layout.marked))
                self._settle(fresh, outline, self.record.astray or (self.bumped and by_hand))

    def _judge(self, frame: Frame) -> Verdict:
        backdrop = self.record.backdrop
        verdict = backdrop.judge(frame.image) if backdrop else "unknown"
        if verdict != "strange":
            self._strange_since = math.inf
        elif not self.seen:
            self._strange_since = min(self._strange_since, frame.at)
            if frame.at - self._strange_since < STRANGE:
                self._timing.check_again()
                verdict = "unknown"
        return "moved" if verdict == "unknown" and self.bumped else verdict

    def _suit(self, size: Size) -> None:
        """Fit what is known to this camera's picture, if it is the old one at another size."""
        layout = self.record.layout
        if layout and layout.pose.size != size:
            width, height = layout.pose.size
            if not math.isclose(width / height, size[0] / size[1], rel_tol=0.01):
                return
            self.record = replace(
                self.record, layout=replace(layout, pose=layout.pose.resized(size))
            )
        if not self.bumped:
            self._keep(self.record)

    def _settle(self, layout: Layout | None, outline: Outline | None, astray: bool = False) -> None:
        """Take this as true of the picture as it is now."""
        backdrop = None
        if self._frame and (layout or outline):
            loose = [_paper(layout, n) for n in self.seen if layout and n in layout.sheets]
            backdrop = Backdrop.of(self._frame.image, loose)
        self._keep(Record(layout, outline, backdrop, astray))

    def _keep(self, record: Record) -> None:
        self.record, self.bumped = record, False
        outline = None if record.astray else record.outline
        self.calibration = record.layout.calibration(outline) if record.layout else None

    def _outline_is_astray(self) -> bool:
        return self.record.outline is not None and (self.bumped or self.record.astray)

    def _image(self) -> Image:
        if self._frame is None:
            raise CalibrationError("The camera has shown no picture yet.")
        return self._frame.image


def _paper(layout: Layout, sheet: int) -> Array:
    """A sheet's outline in shares of the picture, with the margin that it may not have lost."""
    corners = layout.sheets[sheet].to_table(sheets.edge(sheet) * 1.3)
    return (layout.pose.project(corners) / layout.pose.size).clip(-10, 10)


def _size(image: Image) -> Size:
    return image.shape[1], image.shape[0]
