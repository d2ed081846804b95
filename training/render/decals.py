"""The atlas of things printed on bodies: figures, logos, letters, brands, cards and numerals."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.render.bodies import Array, Random
from vision.reader.outputs import TEXTS

SIDE, EACH = 64, 300
FIGURES, LOGOS, LETTERS, BRANDS, SUITS, SERIALS, NUMERALS = (1 + n * EACH for n in range(7))
# Dice's numerals come last, in sets of one typeface each.
SET, SETS = (*TEXTS, "6.", "9.", "6_", "9_"), 200
# After them come the discs that some makers set their pips in, and finer logos.
DISCS = NUMERALS + len(SET) * SETS
CRESTS, ORNAMENTS, WORDS = (DISCS + n * EACH for n in (1, 2, 3))
FACES = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneralBol")
# Dingbats that no one would take for a single pip.
SIGNS = "☠☢☣☤☥☘☂☃☄★☆☎☭☮☸♔♕♘♚♛♜♞♠♣♥♻⚒⚓⚔⚕⚖⚘⚙⚚⚛⚜⚠⚡✂✈✠✪✯✵❀❄❦☀☹☺♆☫☬⚑"


@cache
def font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", f"{face}.ttf"), size)


def word(rng: Random, length: int) -> str:
    letters = string.ascii_uppercase + string.digits if rng.random() < 0.5 else string.ascii_letters
    return "".join(rng.choice(list(letters), length))


def _printed(text: str, face: str, size: int, places: list[tuple[float, float]]) -> Array:
    sheet = Image.new("L", (SIDE, SIDE))
    for place in places:
        ImageDraw.Draw(sheet).text(place, text, 255, font(face, size), "mm")
    return np.array(sheet)


def _emblem(rng: Random) -> Array:
    """A solid mirrored crest with a few holes, like the skulls and eagles on wargame dice."""
    half = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillPoly(half, [rng.integers((8, 4), (36, 60), (7, 2)).astype(np.int32)], [255])
    cv2.circle(half, (32, int(rng.integers(20, 36))), int(rng.integers(6, 22)), [255], -1)
    for _ in range(rng.integers(2, 6)):
        start = rng.integers((16, 14), (32, 50))
        end = start + rng.integers(-7, 8, 2)
        cv2.line(half, start.tolist(), end.tolist(), [0], int(rng.integers(1, 9)))
    half[:, SIDE // 2 :] = half[:, SIDE // 2 - 1 :: -1]
    return half


def _disc(rng: Random) -> Array:
    """A disc that fills its decal, or only the groove around one."""
    out = np.hypot(*np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)
    hole = rng.choice([-1, -1, -1, rng.uniform(25, 29)])
    return np.asarray(255 * np.minimum(31 - out, out - hole).clip(0, 1), np.uint8)


def _crest(rng: Random) -> Array:
    """A logo in fine lines: an outline, a badge in a ring, lettering, or a wheel of spokes."""
    sign = SIGNS[rng.integers(len(SIGNS))]
    crest = _printed(sign, FACES[0], 66, [(32, 32)]) if rng.random() < 0.4 else _emblem(rng)
    style, stroke = rng.integers(5), int(rng.integers(2, 5))
    if style == 0:
        crest = cv2.morphologyEx(crest, cv2.MORPH_GRADIENT, np.ones((stroke,) * 2, np.uint8))
    elif style == 1:
        crest = np.pad(cv2.resize(crest, (44, 44), interpolation=cv2.INTER_AREA), 10)
        cv2.circle(crest, (32, 32), 28, [255], stroke, cv2.LINE_AA)
    elif style == 2:
        lines = ([(32.0, 32.0)], [(32.0, 21.0), (32.0, 43.0)])[rng.integers(2)]
        name = "".join(rng.choice(list(string.ascii_uppercase), 4))
        crest = _printed(name, FACES[rng.integers(len(FACES))], 20, lines)
    elif style == 3:
        for angle in np.linspace(0, 2 * np.pi, rng.integers(3, 10), endpoint=False):
            tip = 32 + 29 * np.array([np.sin(angle), np.cos(angle)])
            cv2.line(crest, (32, 32), tip.astype(int).tolist(), [255], stroke, cv2.LINE_AA)
    else:  # worn, or too fine for the camera
        crest = crest * (cv2.resize(rng.random((14, 14)), crest.shape) > 0.38).astype(np.uint8)
    return crest


def _ornament(rng: Random) -> Array:
    """A quarter of an ornate face: filigree or foliage, rings, and a border."""
    cells = int(rng.integers(4, 15))
    field = cv2.resize(rng.standard_normal((cells, cells)), (SIDE, SIDE), None, 0, 0, 2)
    styles = abs(field) < rng.uniform(0.15, 0.4), field > rng.uniform(-0.3, 0.9), field > 2
    drawn, stroke = 255 * styles[rng.integers(3)].astype(np.uint8), int(rng.integers(2, 6))
    for _ in range(rng.choice([0, 0, 1, 2])):
        cv2.circle(drawn, (SIDE, 0), int(rng.integers(30, 60)), [255], stroke)
    for inset in rng.integers(2, 20, rng.choice([0, 1, 2])).tolist():
        cv2.rectangle(drawn, (inset, -9), (SIDE + 9, SIDE - inset), [255], stroke)
    return np.asarray(cv2.GaussianBlur(drawn, (3, 3), 0.7))


def _wording(rng: Random) -> Array:
    """A name or a motto in place of a face's pips. From afar it is a blot, much like one pip."""
    sheet, face = Image.new("L", (3 * SIDE, 3 * SIDE)), FACES[rng.integers(len(FACES))]
    length, lines = int(rng.integers(3, 9)), rng.choice([1, 1, 2, 3])
    text, size = "\n".join(word(rng, length) for _ in range(lines)), min(250 // length, 55)
    ImageDraw.Draw(sheet).text((96, 96), text, 255, font(face, size), "mm", align="center")
    return np.array(sheet.reduce(3))


def _legend(rng: Random, face: str) -> Array:
    """What is printed on a key or a tile: a letter, a short word, or one above a sign."""
    if rng.random() < 0.4:
        return _printed(word(rng, 1), face, int(rng.integers(20, 60)), [(32, rng.uniform(20, 34))])
    upper = _printed(word(rng, int(rng.integers(1, 4))), face, 22, [(rng.uniform(22, 32), 18)])
    lower = _printed(SIGNS[rng.integers(len(SIGNS))], FACES[0], 24, [(32, 46)])
    return np.asarray(np.maximum(upper, lower * (rng.random() < 0.6)))


def _typeset(rng: Random, typeface: Path) -> list[Array]:
    """A die maker's numerals, each half as tall as its decal."""
    face, digits = ImageFont.truetype(typeface, 90), {}
    weight, narrow = rng.uniform(-0.8, 1.8), rng.uniform(0.8, 1.1)
    for digit in string.digits:
        sheet = Image.new("L", (128, 128))
        ImageDraw.Draw(sheet).text((64, 64), digit, 255, face, "mm")
        soft = cv2.GaussianBlur(np.array(sheet, np.float32), (0, 0), 1.6)
        drawn = ((soft - 110 + 50 * weight) * 4 + 60).clip(0, 255).astype(np.uint8)
        left, top, width, height = cv2.boundingRect((drawn > 40).astype(np.uint8))
        size = (min(max(round(32 * narrow * width / height), 3), 29), 32)
        digits[digit] = cv2.resize(
            drawn[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA
        )
    if rng.random() < 0.15:  # a one that is a bare stroke
        digits["1"] = np.full((32, int(rng.integers(4, 7))), 255, np.uint8)
    gap, stroke, tight = int(rng.integers(1, 5)), int(rng.integers(3, 6)), rng.uniform(0.75, 1)
    drop, beside = int(rng.integers(2, 6)), rng.random() < 0.8
    decals = []
    for text in SET:
        parts = [digits[digit] for digit in text if digit in digits]
        line = np.hstack(
            [parts[0], np.zeros((32, gap), np.uint8), parts[1]] if parts[1:] else parts
        )
        line = cv2.resize(line, None, fx=tight if parts[1:] else 1, fy=1)
        left, right = 32 - line.shape[1] // 2, 32 - line.shape[1] // 2 + line.shape[1]
        decal = np.zeros((SIDE, SIDE), np.uint8)
        decal[16:48, left:right] = line
        if text.endswith("."):
            dot = (right + drop // 2 + 2, 46) if beside else (32, 51 + drop)
            cv2.circle(decal, dot, (stroke + 2) // 2, [255], -1, cv2.LINE_AA)
        elif text.endswith("_"):
            decal[48 + drop : 47 + drop + stroke, left + gap - 1 : right - gap + 1] = 255
        decals.append(cv2.GaussianBlur(decal, (3, 3), 0.6))
    return decals


@cache
def atlas(typefaces: tuple[Path, ...] = ()) -> Array:
    """With no typefaces given, numerals are set in Matplotlib's few."""
    rng, middle = np.random.default_rng(0), [(32.0, 32.0)]
    groups: list[list[Array]] = [[] for _ in range(6)]
    for index in range(EACH):
        face, number = FACES[rng.integers(len(FACES))], rng.integers(1, 21)
        sign = _printed(SIGNS[index % len(SIGNS)], FACES[index // 2 % 2], 66, middle)
        spots = [(x, y) for x in (18.0, 46.0) for y in np.linspace(9, 55, rng.integers(2, 5))]
        groups[0].append(_printed(str(number), face, 62 if number < 10 else 44, middle))
        groups[1].append(sign if rng.random() < 0.55 else _emblem(rng))
        groups[2].append(_legend(rng, face))
        groups[3].append(_printed(word(rng, 6), face, int(rng.integers(10, 20)), [(32, 10)]))
        groups[4].append(_printed("♠♣♥♦"[index % 4], FACES[0], 18, spots + middle * (index % 3)))
        groups[5].append(np.rot90(_printed(str(rng.integers(100, 1000)), face, 20, middle)))
    blank = np.zeros((SIDE, SIDE), np.uint8)
    typefaces = typefaces or tuple(Path(str(font(face, 20).path)) for face in FACES)
    groups += [_typeset(rng, typefaces[rng.integers(len(typefaces))]) for _ in range(SETS)]
    groups += [[draw(rng) for _ in range(EACH)] for draw in (_disc, _crest, _ornament, _wording)]
    return np.array([blank, *(decal for group in groups for decal in group)])
