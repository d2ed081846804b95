"""The printable PDF: the tray's sheet, then two station cards to a page."""

import io
from collections.abc import Iterator, Sequence

from PIL import Image as Pictures

from vision.calibration import artwork, sheets
from vision.calibration.artwork import FAINT, FINE, INK, Light, Paper
from vision.geometry import Point

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
RULER = 100  # millimetres
CARD_MIDDLES = ((-28.0, 63.0), (-28.0, -63.0))


def pdf(paper: str, seats: int, legend: Sequence[Light], colours: Sequence[str] = ()) -> bytes:
    first, *others = _pages(PAPERS[paper], seats, legend, colours)
    file = io.BytesIO()
    first.save(
        file,
        "PDF",
        save_all=True,
        append_images=others,
        resolution=FINE * 25.4,
        quality=90,
        title="dicewatch mat",
    )
    return file.getvalue()


def _pages(
    size: Point, seats: int, legend: Sequence[Light], colours: Sequence[str]
) -> Iterator[Pictures.Image]:
    page = Paper(size)
    _place(page, artwork.tray_sheet(), (0, 0), sheets.TRAY_SHEET)
    page.write("Lay this flat in the tray to calibrate, and take it out to play.", (0, 122), 4, 170)
    _ruler(page, (-35, -124))
    page.write("Print at 100%, not 'fit to page'.", (55, -121), 3.6, 65)
    page.write("This ruler must be 10 cm long.", (55, -126), 3.6, 65)
    yield page.picture

    wanted = sheets.SEATS[:seats]
    for start in range(0, len(wanted), len(CARD_MIDDLES)):
        page = Paper(size, in_colour=bool(colours))
        for seat, middle in zip(wanted[start:], CARD_MIDDLES, strict=False):
            _place(page, artwork.card(seat, legend, colours), middle, sheets.CARD)
        margin = Paper((240, 40))
        margin.write("Print at 100% on matt paper, and cut along the lines.", (0, 13), 4.5, 220)
        _ruler(margin, (0, -2))
        margin.write("This ruler must be 10 cm long.", (0, -12), 3.6, 220)
        page.paste(margin.picture.transpose(Pictures.Transpose.ROTATE_270), (66, 0))
        yield page.picture


def _place(page: Paper, picture: Pictures.Image, middle: Point, size: Point) -> None:
    page.box(middle, (size[0] + 0.4, size[1] + 0.4), FAINT)  # the line to cut along
    page.paste(picture, middle)


def _ruler(page: Paper, middle: Point) -> None:
    x, y = middle
    page.box(middle, (RULER, 0.2), INK)
    for mark in range(RULER + 1):
        height, place = 1.5 + (mark % 5 == 0) + (mark % 10 == 0), x - RULER / 2 + mark
        page.box((place, y + height / 2), (0.2, height), INK)
        if mark % 10 == 0:
            page.write(str(mark // 10), (place, y - 2.5), 3, 9)
