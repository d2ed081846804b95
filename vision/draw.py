"""The one overlay: dice and the tray's outline, marked on a picture."""

from collections.abc import Iterable

import cv2
import numpy as np

from vision.events import Outline
from vision.reading import Box, Die, Image

Colour = tuple[int, int, int]  # blue, green, red

SURE: Colour = (110, 235, 70)
DOUBTFUL: Colour = (0, 170, 255)
TRAY: Colour = (255, 200, 80)
INK: Colour = (0, 0, 0)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotate(image: Image, dice: Iterable[Die], outline: Outline | None = None) -> Image:
    """A copy of `image` with each die boxed and numbered; doubtful ones are amber, with a "?"."""
    marked = image.copy()
    height, width = marked.shape[:2]
    # Sizes follow the picture, which is usually seen scaled to fit a screen.
    longest = max(height, width)
    stroke = max(1, round(longest / 400))
    if outline:
        _polygon(marked, [(x * width, y * height) for x, y in outline], TRAY, stroke)
    dice = list(dice)
    for die in dice:
        left, top, right, bottom = die.box
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        _polygon(marked, corners, _colour(die), stroke)
    taken = [die.box for die in dice]
    covered = {below for die in dice for below in die.beneath}
    for die in (
        die for die in dice if die not in covered
    ):  # last, so that no line crosses a number
        text_height = max(10, longest / 70, min(die.size * 0.4, longest / 20))
        taken.append(_tag(marked, die, round(text_height), taken))
    return marked


def caption(die: Die) -> str:
    """A die as people see it written: "4", "4?", "?", "d20:17", "4 cocked" or "4 stacked"."""
    value = "" if die.value is None else f"{die.value:02}" if die.kind == "d100" else str(die.value)
    kind = "" if die.kind == "d6" else f"{die.kind}:"
    if die.beneath or die.cocked:
        return f"{kind}{value or '?'} {'cocked' if die.cocked else 'stacked'}"
    return kind + (f"{value}?" if _doubtful(die) else value)


def listing(dice: Iterable[Die]) -> str:
    """Dice written out, lowest first."""
    return " ".join(map(caption, sorted(dice, key=lambda die: (die.value is None, die.value))))


def _doubtful(die: Die) -> bool:
    return die.doubt is not None or die.value is None or die.cocked


def _colour(die: Die) -> Colour:
    return DOUBTFUL if _doubtful(die) else SURE


def _polygon(
    image: Image, corners: Iterable[tuple[float, float]], colour: Colour, stroke: int
) -> None:
    points = [np.rint(list(corners)).astype(np.int32)]
    cv2.polylines(image, points, True, INK, stroke + 2, cv2.LINE_AA)  # shows on any cloth
    cv2.polylines(image, points, True, colour, stroke, cv2.LINE_AA)


def _tag(image: Image, die: Die, text_height: int, taken: list[Box]) -> Box:
    """Write the die's value on whichever side of it hides least, and return the place."""
    text = caption(die)
    weight = max(1, round(text_height / 8))
    scale = cv2.getFontScaleFromHeight(FONT, text_height, weight)
    (text_width, _), _ = cv2.getTextSize(text, FONT, scale, weight)
    pad = max(2, text_height // 5)
    width, height = text_width + 2 * pad, text_height + 2 * pad

    left, top, right, bottom = die.box
    places = []
    for x, y in ((left, top - height), (left, bottom), (right, top), (left - width, top)):
        x = max(0, min(x, image.shape[1] - width))
        y = max(0, min(y, image.shape[0] - height))
        places.append((x, y, x + width, y + height))
    place = min(places, key=lambda box: sum(_overlap(box, other) for other in taken))

    cv2.rectangle(image, place[:2], place[2:], _colour(die), cv2.FILLED)
    origin = (place[0] + pad, place[3] - pad - weight // 2)
    cv2.putText(image, text, origin, FONT, scale, INK, weight, cv2.LINE_AA)
    return place


def _overlap(a: Box, b: Box) -> int:
    across = min(a[2], b[2]) - max(a[0], b[0])
    down = min(a[3], b[3]) - max(a[1], b[1])
    return max(0, across) * max(0, down)
