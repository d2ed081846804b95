"""calibration.json in the data folder: written whole or not at all, and never thrown away."""

import itertools
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from pi_app.storage.files import JsonFile, UnusableFile
from vision.calibration import sheets
from vision.calibration.backdrop import ACROSS, TILE, Backdrop
from vision.calibration.layout import Layout
from vision.calibration.surveyor import Record
from vision.geometry import Pose, Station

NAME = "calibration.json"

Number = Annotated[float, Meta(gt=-1e7, lt=1e7)]
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]
Pixels = Annotated[int, Meta(gt=0, lt=10**7)]
StoredStation = tuple[int, Pair, Pair]  # the seat, its anchor, and the way that it faces


class StoredLayout(Struct):
    size: tuple[Pixels, Pixels]
    focal: Annotated[float, Meta(gt=0, lt=1e7)]
    eye: Triple
    axes: tuple[Triple, Triple, Triple]
    evidence: int
    sheets: list[StoredStation]
    marked: list[StoredStation]

    def __post_init__(self) -> None:
        axes = np.array(self.axes)
        if self.eye[2] <= 0 or not np.allclose(axes @ axes.T, np.eye(3), 0, 1e-4):
            raise ValueError("not a camera")
        for seat, _, facing in self.sheets + self.marked:
            if seat not in (sheets.TRAY, *sheets.SEATS) or abs(np.hypot(*facing) - 1) > 1e-4:
                raise ValueError("not a station")


class StoredBackdrop(Struct):
    ignored: list[list[int]]
    grey: bytes

    def __post_init__(self) -> None:
        rows, columns = np.shape(self.ignored)
        if max(rows, columns) != ACROSS or not 0 < len(self.grey) == rows * columns * TILE**2:
            raise ValueError("not a backdrop")


class StoredCalibration(Struct):
    outline: Annotated[tuple[Pair, ...], Meta(min_length=3)] | None
    astray: bool
    layout: StoredLayout | None
    backdrop: StoredBackdrop | None


class Unusable(Exception):
    """The file could not be used. The message says why, and where it is now."""


def load(folder: Path) -> Record | None:
    try:
        stored = _file(folder).load()
    except UnusableFile as error:
        kept = _set_aside(folder / NAME)
        why = f"The stored calibration {error.why}, and is kept as {kept.name}. Calibrate again."
        raise Unusable(why) from None
    if stored is None:
        return None
    layout = _layout(stored.layout) if stored.layout else None
    backdrop = _backdrop(stored.backdrop) if stored.backdrop else None
    return Record(layout, stored.outline, backdrop, stored.astray)


def save(folder: Path, record: Record) -> None:
    layout = _stored_layout(record.layout) if record.layout else None
    backdrop = None
    if seen := record.backdrop:
        backdrop = StoredBackdrop(seen.ignored.astype(int).tolist(), seen.grey.tobytes())
    _file(folder).save(StoredCalibration(record.outline, record.astray, layout, backdrop))


def forget_picture(folder: Path) -> None:
    """The backdrop is a small grey picture of the table, which may show people. Raises OSError."""
    with suppress(Unusable):
        if (record := load(folder)) and record.backdrop:
            save(folder, replace(record, backdrop=None))
    for unusable in folder.glob("calibration-unusable-*.json"):
        unusable.unlink()


def _file(folder: Path) -> JsonFile[StoredCalibration]:
    return JsonFile(folder / NAME, StoredCalibration, format_key="version")


def _set_aside(file: Path) -> Path:
    names = (file.with_name(f"calibration-unusable-{number}.json") for number in itertools.count(1))
    try:
        return file.rename(next(name for name in names if not name.exists()))
    except OSError:
        return file


def _stored_layout(layout: Layout) -> StoredLayout:
    pose = layout.pose
    found, marked = (
        [(each.seat, each.anchor, each.facing) for each in stations.values()]
        for stations in (layout.sheets, layout.marked)
    )
    eye, axes = pose.eye.tolist(), pose.axes.tolist()
    return StoredLayout(pose.size, pose.focal, eye, axes, layout.evidence, found, marked)


def _layout(stored: StoredLayout) -> Layout:
    pose = Pose(stored.size, stored.focal, np.array(stored.eye), np.array(stored.axes))
    found, marked = (
        {each[0]: Station(*each) for each in stations}
        for stations in (stored.sheets, stored.marked)
    )
    return Layout(pose, found, marked, stored.evidence)


def _backdrop(stored: StoredBackdrop) -> Backdrop:
    ignored = np.array(stored.ignored, bool)
    return Backdrop(np.frombuffer(stored.grey, np.uint8).reshape(len(ignored) * TILE, -1), ignored)
