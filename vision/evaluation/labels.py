"""Finds and checks `labels.jsonl` files: a JSON object a line, for one photo or clip."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vision.events import Watched
from vision.reading import Box

LABELS = "labels.jsonl"


class LabelError(Exception):
    """One line with the place and the fault."""


@dataclass(frozen=True)
class LabelledDie:
    value: int | None  # None when the labeller could not tell
    box: Box | None = None
    symbol: bool = False  # a logo in place of pips
    kind: str | None = None


@dataclass(frozen=True)
class LabelledThrow:
    values: tuple[int, ...]  # all dice in view, sorted
    rest_at: float
    undisturbed_until: float | None = None


@dataclass(frozen=True)
class LabelledFall:
    """A clip's one throw, of which some dice roll out of the picture."""

    thrown: int
    resting: tuple[int, ...]  # the values of the others, sorted


class Piles(NamedTuple):
    dice: int  # covered ones included
    tallest: int
    cocked: int


@dataclass(frozen=True)
class PhotoLabel:
    path: Path
    source: Path  # the folder that holds the labels: one set-up
    dice: tuple[LabelledDie, ...]
    stacked: bool = False  # a stack, a cocked die or a heap, which must never be sure
    rendered: bool = False
    piles: Piles | None = None


@dataclass(frozen=True)
class ClipLabel:
    path: Path
    source: Path
    throws: tuple[LabelledThrow, ...]
    rendered: bool = False
    fall: LabelledFall | None = None
    watched: Watched | None = None


@dataclass(frozen=True)
class GameLabel:
    """A film of a whole game. Its line is passed on unread, since `vision` knows no rules."""

    path: Path
    source: Path
    line: dict[str, Any]
    rendered: bool = False


Label = PhotoLabel | ClipLabel | GameLabel


def read_labels(
    folder: str | os.PathLike[str], on_error: Callable[[Exception], None] | None = None
) -> list[Label]:
    """Every label in or below `folder`. A bad line raises, unless `on_error` takes it."""
    folder = Path(folder)
    if not folder.is_dir():
        raise LabelError(f"{folder}: not a folder. Name one that holds a {LABELS}.")
    labels = []
    faults = 0
    for file in sorted(folder.rglob(LABELS)):
        for item in _read_file(file):
            if not isinstance(item, LabelError):
                labels.append(item)
            elif on_error:
                faults += 1
                on_error(item)
            else:
                raise item
    if not labels and not faults:
        raise LabelError(f"{folder}: no labels here or below. Each source needs a {LABELS}.")
    return labels


def _read_file(file: Path) -> Iterator[Label | LabelError]:
    try:
        lines = file.read_bytes().splitlines()
    except OSError as error:
        yield LabelError(f"{file}: {error.strerror}.")
        return
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            yield _label(json.loads(line.decode("utf-8-sig")), file.parent)
        except json.JSONDecodeError as error:
            yield LabelError(f"{file}, line {number}: not JSON, at column {error.colno}.")
        except UnicodeDecodeError:
            yield LabelError(f"{file}, line {number}: not UTF-8 text.")
        except ValueError as error:
            yield LabelError(f"{file}, line {number}: {error}.")


def _label(line: Any, source: Path) -> Label:
    if not isinstance(line, dict) or not isinstance(line.get("file"), str) or not line["file"]:
        raise ValueError('needs an object with "file", the name of a photo or clip')
    path = source / line["file"]
    rendered = line.get("labelled_by") == "renderer"
    if "game" in line:
        return GameLabel(path, source, line, rendered)
    try:
        watched = msgspec.convert(line.get("watched"), Watched | None)
    except msgspec.ValidationError as error:
        raise ValueError(f'"watched" is wrong: {error}') from None
    if "fallen" in line:
        return ClipLabel(path, source, (), rendered, _fall(line), watched)
    if "throws" in line:
        throws = sorted(map(_throw, _objects(line, "throws")), key=lambda throw: throw.rest_at)
        return ClipLabel(path, source, tuple(throws), rendered, watched=watched)
    if "dice" in line:
        dice = tuple(map(_die, _objects(line, "dice")))
    elif "top_values" in line:
        dice = tuple(map(LabelledDie, _values(line, "top_values")))
    elif "dice_count" in line:
        dice = (LabelledDie(None),) * (_whole(line, "dice_count") or 0)
    else:
        raise ValueError(
            'needs "dice" or "dice_count" for a photo, or "throws" or "fallen" for a clip'
        )
    heap = "dice_count" in line and line["dice_count"] is None
    stacked = heap or (_whole(line, "tallest_stack") or 0) > 1 or bool(_whole(line, "cocked"))
    counts = [_whole(line, key) for key in ("dice_count", "tallest_stack", "cocked")]
    known = [count for count in counts if count is not None]
    piles = Piles(*known) if known == counts else None
    return PhotoLabel(path, source, dice, stacked, rendered, piles)


def _die(die: dict[str, Any]) -> LabelledDie:
    if "value" not in die:
        raise ValueError('each die needs "value", a number or null')
    box = None
    if (corners := die.get("box")) is not None:
        if not isinstance(corners, list) or len(corners) != 4 or not all(map(_is_number, corners)):
            raise ValueError('"box" must be [left, top, right, bottom]')
        left, top, right, bottom = (round(corner) for corner in corners)
        box = (left, top, right, bottom)
    if not isinstance(kind := die.get("kind"), str | None):
        raise ValueError('"kind" must be a name such as "d20"')
    return LabelledDie(_whole(die, "value"), box, bool(die.get("symbol")), kind)


def _throw(throw: dict[str, Any]) -> LabelledThrow:
    until = throw.get("undisturbed_until_s")
    if not _is_number(throw.get("rest_at_s")):
        raise ValueError('each throw needs "rest_at_s", in seconds')
    if until is not None and not _is_number(until):
        raise ValueError('"undisturbed_until_s" must be in seconds')
    return LabelledThrow(_values(throw, "values"), throw["rest_at_s"], until)


def _fall(line: dict[str, Any]) -> LabelledFall:
    fallen, resting = _whole(line, "fallen"), _values(line, "resting")
    if not fallen:
        raise ValueError('"fallen" must be the number of dice that leave the picture')
    if _whole(line, "thrown") not in (None, fallen + len(resting)):
        raise ValueError('"thrown" must be the "fallen" and the "resting" dice together')
    return LabelledFall(fallen + len(resting), resting)


def _objects(line: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = line[key]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f'"{key}" must be a list of objects')
    return items


def _values(item: dict[str, Any], key: str) -> tuple[int, ...]:
    values = item.get(key)
    if values is None and key == "top_values":  # a heap
        return ()
    if not isinstance(values, list) or not all(map(_is_whole, values)):
        raise ValueError(f'"{key}" must be a list of whole numbers')
    return tuple(sorted(values))


def _whole(item: dict[str, Any], key: str) -> int | None:
    value: int | None = item.get(key)
    if value is not None and not _is_whole(value):
        raise ValueError(f'"{key}" must be a whole number from 0 to 1000, or null')
    return value


def _is_whole(value: object) -> bool:
    return type(value) is int and 0 <= value <= 1000


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9  # which NaN is not
