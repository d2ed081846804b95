"""calibration.json in the data folder: written whole or not at all, and never thrown away."""

import base64
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from pi_app.storage.files import write_whole
from vision.calibration import sheets
from vision.calibration.backdrop import ACROSS, TILE, Backdrop
from vision.calibration.layout import Layout
from vision.calibration.surveyor import Record
from vision.geometry import Array, Pose, Station

NAME = "calibration.json"
VERSION = 1
MOST_BYTES = 1_000_000


class Unusable(Exception):
    """The file could not be used. The message says why, and where it is now."""


def load(folder: Path) -> Record | None:
    path = folder / NAME
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(MOST_BYTES))
        if stored["version"] == VERSION:
            return _record(stored)
        why = "is from another version of dicewatch"
    except FileNotFoundError:
        return None
    except OSError as error:
        why = f"cannot be read ({error.strerror})"
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        why = "is damaged"
    names = (folder / f"calibration-unusable-{number}.json" for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    try:
        path.rename(kept)
    except OSError:
        kept = path
    raise Unusable(f"The stored calibration {why}, and is kept as {kept.name}. Calibrate again.")


def save(folder: Path, record: Record) -> None:
    write_whole(folder / NAME, json.dumps(_plain(record)).encode())


def _plain(record: Record) -> dict[str, Any]:
    layout, backdrop = record.layout, record.backdrop
    return {
        "version": VERSION,
        "outline": record.outline,
        "astray": record.astray,
        "layout": layout
        and {
            "size": layout.pose.size,
            "focal": layout.pose.focal,
            "eye": layout.pose.eye.tolist(),
            "axes": layout.pose.axes.tolist(),
            "evidence": layout.evidence,
            "sheets": [[each.seat, each.anchor, each.facing] for each in layout.sheets.values()],
            "marked": [[each.seat, each.anchor, each.facing] for each in layout.marked.values()],
        },
        "backdrop": backdrop
        and {
            "ignored": backdrop.ignored.astype(int).tolist(),
            "grey": base64.b64encode(backdrop.grey.tobytes()).decode(),
        },
    }


def _record(stored: dict[str, Any]) -> Record:
    layout, corners, backdrop = stored["layout"], stored["outline"], stored["backdrop"]
    outline = None
    if corners is not None:
        outline = tuple((x, y) for x, y in _numbers(corners, max(len(corners), 3), 2).tolist())
    return Record(
        None if layout is None else _layout(layout),
        outline,
        None if backdrop is None else _backdrop(backdrop),
        bool(stored["astray"]),
    )


def _layout(stored: dict[str, Any]) -> Layout:
    width, height = map(int, _numbers(stored["size"], 2))
    focal, eye = float(_numbers(stored["focal"])), _numbers(stored["eye"], 3)
    axes = _numbers(stored["axes"], 3, 3)
    if min(width, height, focal, eye[2]) <= 0 or not np.allclose(axes @ axes.T, np.eye(3), 0, 1e-4):
        raise ValueError("not a camera")
    return Layout(
        Pose((width, height), focal, eye, axes),
        _stations(stored["sheets"]),
        _stations(stored["marked"]),
        int(stored["evidence"]),
    )


def _stations(stored: list[Any]) -> dict[int, Station]:
    stations = {}
    for seat, *vectors in stored:
        (x, y), (across, along) = _numbers(vectors, 2, 2).tolist()
        if seat not in (sheets.TRAY, *sheets.SEATS) or abs(np.hypot(across, along) - 1) > 1e-4:
            raise ValueError("not a station")
        stations[int(seat)] = Station(int(seat), (x, y), (across, along))
    return stations


def _backdrop(stored: dict[str, Any]) -> Backdrop:
    ignored = np.array(stored["ignored"], bool)
    rows, columns = ignored.shape
    if max(rows, columns) != ACROSS or not ignored.size:
        raise ValueError("not a backdrop")
    grey = np.frombuffer(base64.b64decode(stored["grey"]), np.uint8)
    return Backdrop(grey.reshape(rows * TILE, columns * TILE), ignored)


def _numbers(stored: Any, *shape: int) -> Array:
    numbers = np.array(stored, float)
    if numbers.shape != shape or not (np.abs(numbers) < 1e7).all():
        raise ValueError("not numbers")
    return numbers
