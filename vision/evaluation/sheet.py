"""A contact sheet: each failure's picture, cropped to its dice, with what was read and why."""

import textwrap
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from vision.cameras import VideoFile
from vision.draw import FONT, annotate
from vision.evaluation.failures import Failure
from vision.evaluation.photos import lies_in
from vision.photos import load_photo
from vision.reading import Box, Image

MAX_TILES = 48
COLUMNS = 3
TILE = 640  # pixels, each way
GAP = 8
LINES, LINE_HEIGHT, LINE_LENGTH = 6, 20, 70
PAPER = 30
WHITE = (235, 235, 235)
RED = (110, 110, 255)
MAGENTA = (255, 0, 255)


def contact_sheet(failures: Sequence[Failure]) -> Image:
    """The first MAX_TILES failures, three abreast."""
    tiles = [_tile(failure) for failure in failures[:MAX_TILES]] or [_text(["No failures."])]
    columns = min(COLUMNS, len(tiles))
    tiles += [np.full_like(tiles[0], PAPER)] * (-len(tiles) % columns)
    tiles = [np.pad(tile, ((GAP, GAP), (GAP, GAP), (0, 0))) for tile in tiles]
    return np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])


def _tile(failure: Failure) -> Image:
    picture = _picture(failure)
    left, top, right, bottom = _region(failure, picture)
    scale = TILE / max(right - left, bottom - top)
    size = (max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale)))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    crop = cv2.resize(picture[top:bottom, left:right], size, interpolation=method)
    tile = np.full((TILE, TILE, 3), PAPER, np.uint8)
    tile[: size[1], : size[0]] = crop

    def moved(box: Box) -> Box:
        x1, x2 = (round((x - left) * scale) for x in box[0::2])
        y1, y2 = (round((y - top) * scale) for y in box[1::2])
        return x1, y1, x2, y2

    for box in _overlooked(failure):
        cv2.rectangle(tile, moved(box)[:2], moved(box)[2:], MAGENTA, 2)
    marked = annotate(tile, [replace(die, box=moved(die.box)) for die in failure.read])
    when = "" if failure.at is None else f" at {failure.at:.2f} s"
    lines = [
        failure.kind.upper() + when,
        f"{failure.path.parent.name}/{failure.path.name}"[:LINE_LENGTH],
        f"label {failure.labelled_text}",
        f"read  {failure.read_text}",
        " ".join(failure.notes),
    ]
    return np.vstack([_text(lines), marked])


def _picture(failure: Failure) -> Image:
    if failure.at is None:
        return load_photo(failure.path)
    with closing(VideoFile(failure.path)) as video:
        for frame in video.frames():
            if frame.at >= failure.at:
                break
    return frame.image


def _region(failure: Failure, picture: Image) -> Box:
    """The dice and their surroundings, or the whole picture if a die could be anywhere."""
    height, width = picture.shape[:2]
    placed = [die.box for die in failure.labelled if die.box]
    boxes = placed + [die.box for die in failure.read]
    if not boxes or max(len(placed), len(failure.read)) < len(failure.labelled):
        return 0, 0, width, height
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    margin = max(box[2] - box[0] for box in boxes)
    left, top = max(0, min(lefts) - margin), max(0, min(tops) - margin)
    right, bottom = min(width, max(rights) + margin), min(height, max(bottoms) + margin)
    # A label's boxes may lie off the picture altogether.
    return (left, top, right, bottom) if left < right and top < bottom else (0, 0, width, height)


def _overlooked(failure: Failure) -> list[Box]:
    """Labelled boxes in which no die was found."""
    boxes = [die.box for die in failure.labelled if die.box]
    return [box for box in boxes if not any(lies_in(die, box) for die in failure.read)]


def _text(lines: Sequence[str]) -> Image:
    panel = np.full((LINES * LINE_HEIGHT + GAP, TILE, 3), PAPER, np.uint8)
    wrapped = [part for line in lines for part in textwrap.wrap(line, LINE_LENGTH)]
    for row, line in enumerate(wrapped[:LINES], start=1):
        colour = RED if row == 1 else WHITE
        cv2.putText(panel, line, (4, row * LINE_HEIGHT), FONT, 0.48, colour, 1, cv2.LINE_AA)
    return panel
