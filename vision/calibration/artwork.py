"""What the station cards and the tray's sheet look like."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np
from PIL import Image as Pictures
from PIL import ImageDraw, ImageFont

from vision.calibration import sheets
from vision.geometry import Point
from vision.reading import Image

FINE = 10  # pixels to a millimetre
INK, FAINT = "#222222", "#999999"
GROUND, MARK = "#c9c9c4", "#b4b4af"  # grey, so that white dice show as well as black


@dataclass(frozen=True)
class Light:
    """One entry in a card's legend."""

    meaning: str
    colour: str  # in words, since the printer may have none
    rhythm: Sequence[tuple[float, float]]  # seconds on, then off
    inks: Sequence[str] = ()  # the same colour as CSS writes it, or several for its bars in turn


class Paper:
    """A picture to draw on in millimetres from its middle, with y upwards."""

    def __init__(self, size: Point, in_colour: bool = False) -> None:
        pixels = round(size[0] * FINE), round(size[1] * FINE)
        self.picture = Pictures.new("RGB" if in_colour else "L", pixels, "white")
        self._size, self._pen = size, ImageDraw.Draw(self.picture)

    def box(self, middle: Point, size: Point, colour: str, rounding: float = 0) -> None:
        left, top = self._pixel(middle[0] - size[0] / 2, middle[1] + size[1] / 2)
        right, bottom = self._pixel(middle[0] + size[0] / 2, middle[1] - size[1] / 2)
        area = left, top, max(right - 1, left), max(bottom - 1, top)
        self._pen.rounded_rectangle(area, rounding * FINE, colour)

    def line(self, points: Sequence[Point], width: float, colour: str) -> None:
        self._pen.line([self._pixel(*p) for p in points], colour, round(width * FINE), "curve")

    def write(self, words: str, middle: Point, height: float, most: float) -> None:
        """A line of text, made smaller if it would be wider than `most`."""
        size = height * FINE
        size *= min(1, most * FINE / max(ImageFont.load_default(size).getlength(words), 1))
        self._pen.text(self._pixel(*middle), words, INK, ImageFont.load_default(size), "mm")

    def paste(self, picture: Pictures.Image, middle: Point) -> None:
        x, y = self._pixel(*middle)
        self.picture.paste(picture, (x - picture.width // 2, y - picture.height // 2))

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return round((self._size[0] / 2 + x) * FINE), round((self._size[1] / 2 - y) * FINE)


def card(seat: int, legend: Sequence[Light] = (), colours: Sequence[str] = ()) -> Pictures.Image:
    """A station card, with the player's edge at the bottom. It is grey without seats' `colours`."""
    paper = _marked(seat, sheets.CARD, in_colour=bool(colours))
    if colours:
        paper.box((0, 55.5), (36, 3), colours[seat - 1], rounding=1.5)
    paper.box((0, 0), (sheets.BUILDING_AREA,) * 2, GROUND, rounding=10)
    # A thin open cross: a square or a dot could be taken for a die or a pip.
    paper.line([(-14, 0), (14, 0)], 0.4, MARK)
    paper.line([(0, -14), (0, 14)], 0.4, MARK)
    paper.write(f"Seat {seat}", (0, 47), 12, 52)
    paper.write("Set your anchor die square on the cross", (0, 35), 2.8, 54)
    paper.write("This edge towards you", (0, -45), 4.2, 54)
    paper.line([(-9, -51), (0, -56), (9, -51)], 1, INK)
    rows = (len(legend) + 1) // 2
    for number, light in enumerate(legend):
        column, row = divmod(number, rows)
        pitch = min(54 / rows, 14)
        _explain(paper, light, 88 * column - 44, pitch * ((rows - 1) / 2 - row))
    return paper.picture


def tray_sheet() -> Pictures.Image:
    paper = _marked(sheets.TRAY, sheets.TRAY_SHEET)
    paper.write("dicewatch", (-37, 99), 6, 40)
    paper.write("Tray sheet", (37, 99), 6, 40)
    return paper.picture


def texture(
    sheet: int, pixels_per_mm: float, legend: Sequence[Light] = (), colours: Sequence[str] = ()
) -> Image:
    """A seat's card, or the tray's sheet, as a BGR picture to lay in a simulated scene."""
    picture = tray_sheet() if sheet == sheets.TRAY else card(sheet, legend, colours)
    scale = pixels_per_mm / FINE
    small = cv2.resize(
        np.asarray(picture.convert("RGB")), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2BGR), np.uint8)


def _marked(sheet: int, size: Point, in_colour: bool = False) -> Paper:
    paper = Paper(size, in_colour)
    for marker, (owner, middle) in sheets.MARKERS.items():
        if owner == sheet:
            bits = sheets.DICTIONARY.generateImageMarker(marker, round(sheets.MARKER * FINE))
            paper.paste(Pictures.fromarray(bits), middle)
    return paper


def _explain(paper: Paper, light: Light, x: float, y: float) -> None:
    """A light's meaning and colour, over its rhythm as bars along a line."""
    width = 22
    paper.write(light.meaning, (x, y + 3), 3.2, width + 3)
    paper.write(light.colour, (x, y), 2.5, width + 3)
    paper.box((x, y - 3.4), (width, 0.2), FAINT)
    pace, left = width / max(sum(map(sum, light.rhythm)), 2), x - width / 2
    for (on, off), ink in zip(light.rhythm, cycle(light.inks or [INK])):
        bar = left + on * pace / 2, y - 2.7
        paper.box(bar, (on * pace, 1.6), INK)  # an outline, for white and for a grey printer
        paper.box(bar, (on * pace - 0.5, 1.1), ink)
        left += (on + off) * pace
