"""Joins the surveyor to the table: stores what it finds, moves the tray's outline, and warns."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pi_app.calibration import file as calibration_file
from pi_app.storage.journal import JournalError
from pi_app.table import Table
from vision.calibration import coverage, sheets
from vision.calibration.surveyor import Record, Surveyor
from vision.demo import DemoTray
from vision.events import Frame, Outline
from vision.geometry import Calibration, Pose, Station

log = logging.getLogger(__name__)

TAPPED = 7  # degrees by which a tilt that comes from taps may be out
BUMPED = "The camera has moved. Put it back, or calibrate again."
ASTRAY = "The camera has moved. Calibrate again, to mark the tray and stations."


class Calibrator:
    """For the camera loop and the page at once. The demo's has no folder."""

    def __init__(self, folder: Path | None, table: Table) -> None:
        self.current: Calibration | None = None
        self._advice: dict[bool, list[str]] = {}  # by whether DICE is being played
        self._table = table
        self._camera: str | None = None
        self._lock = threading.Lock()
        self.use_folder(folder)

    def use_folder(self, folder: Path | None) -> None:
        """Start again from what is stored there, as when the demo gives way to a real camera."""
        with self._lock:
            self.folder = folder
            self._load()

    def use_camera(self, name: str) -> None:
        """Each camera has its own outline of the tray."""
        if name != self._camera:
            with self._lock:
                self._camera = name
                self._table.use_camera(name)
                if self._table.outline != self._surveyor.record.outline:
                    self._load()

    def forget_picture(self, folder: Path) -> None:
        """Raises OSError. The folder is given, since the demo's calibrator has none."""
        with self._lock:
            self._surveyor.record = self._stored = replace(self._surveyor.record, backdrop=None)
            calibration_file.forget_picture(folder)

    def _load(self) -> None:
        folder, table = self.folder, self._table
        self._trouble: str | None = None
        try:
            stored = calibration_file.load(folder) if folder else None
        except calibration_file.Unusable as error:
            log.warning("%s", error)
            stored, self._trouble = None, str(error)
        self._new = stored is None and table.outline is None
        record = stored or Record(outline=table.outline)
        if record.outline != table.outline:
            if table.has_outline or self._is_anothers(record.outline):
                record = replace(record, outline=table.outline, backdrop=None)
            else:  # the journal was lost, or is from before cameras had names
                with suppress(JournalError):
                    table.mark_tray(record.outline)
        self._surveyor, self._stored = Surveyor(record), record
        self._publish()

    def _is_anothers(self, outline: Outline | None) -> bool:
        outlines = self._table.outlines
        return outline in (outlines[name] for name in outlines if name not in ("", DemoTray.name))

    @property
    def pose(self) -> Pose | None:
        current, layout = self.current, self._surveyor.record.layout
        if current is None or layout is None:
            return None
        return current.pose if layout.evidence else replace(current.pose, slack=TAPPED)

    @property
    def advice(self) -> str | None:
        """What the players should know. Only in DICE does it matter how well the stations show."""
        return next(iter(self._advice[self._table.state["game"] == "dice"]), None)

    def see(self, frame: Frame) -> None:
        with self._lock:
            surveyor = self._surveyor
            before = surveyor.calibration, surveyor.record, surveyor.bumped
            surveyor.see(frame)
            if (surveyor.calibration, surveyor.record, surveyor.bumped) != before:
                self._publish()

    @contextmanager
    def changing(self) -> Iterator[Surveyor]:
        """Lend the surveyor to the owner. What has changed is then stored and put to use."""
        with self._lock:
            yield self._surveyor
            self._trouble = None
            self._publish()

    def note_set_up(self) -> None:
        """The owner is done with the guide. Storing even an empty record keeps it away."""
        with self._lock:
            self._surveyor.record = replace(self._surveyor.record)
            self._publish()

    def report(self) -> dict[str, Any]:
        """For the page. Places are in shares of the picture."""
        with self._lock:
            surveyor, current = self._surveyor, self.current
            layout = surveyor.record.layout
            report: dict[str, Any] = {
                "camera": None,
                "outline": surveyor.record.outline,
                "stations": [],
                "warnings": self._advice[True],
                "new": self._new,
            }
            if current is None or layout is None:
                return report
            pose = current.pose
            report["camera"] = {
                "from": "markers" if layout.evidence else "taps",
                "tilt": round(pose.tilt, 1),
                "height": round(pose.eye[2]),
                "covers": [round(side) for side in coverage.area(pose)],
                "die": round(coverage.die_size(current)),
            }
            report["stations"] = [
                _shown(pose, station) | {"card": station.seat in layout.sheets}
                for station in current.stations
            ]
            return report

    def _publish(self) -> None:
        record, before = self._surveyor.record, self._stored
        if record is not before:
            self._stored, self._new = record, False
            if record.outline != before.outline:  # first, since the table's is the one believed
                try:
                    self._table.mark_tray(record.outline)
                except JournalError as error:
                    self._trouble = str(error)
            try:
                if self.folder:
                    calibration_file.save(self.folder, record)
            except OSError as error:
                self._trouble = f"The calibration holds, but was not stored: {error.strerror}."
                log.warning("%s", self._trouble)
        self.current = self._surveyor.calibration
        self._advice = {stations: self._warnings(stations) for stations in (False, True)}

    def _warnings(self, stations: bool) -> list[str]:
        surveyor, record = self._surveyor, self._surveyor.record
        said = [self._trouble] if self._trouble else []
        real = self.folder is not None  # the demo changes its scene for DICE, which is no bump
        if real and surveyor.bumped and not _needs_only_cards(record):
            said.append(BUMPED)
        elif real and record.astray:
            said.append(ASTRAY)
        if self.current:
            said += coverage.warnings(
                self.current if stations else replace(self.current, stations=())
            )
        return said


def _needs_only_cards(record: Record) -> bool:
    """Such a calibration made itself, and will again when the cards are next laid out."""
    layout = record.layout
    if layout is None or record.outline or layout.marked:
        return False
    return bool(layout.evidence) and sheets.TRAY not in layout.sheets


def _shown(pose: Pose, station: Station) -> dict[str, Any]:
    places = station.to_table([(0, 0), (0, -sheets.CARD[1] / 2)])
    anchor, player = (pose.project(places) / pose.size).round(4).tolist()
    return {"seat": station.seat, "anchor": anchor, "player": player}
