"""The atlas of things printed on bodies: numerals, logos, letters, brand names and card faces."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.render.bodies import Array, Random

SIDE, EACH = 64, 300
NUMERALS, LOGOS, LETTERS, BRANDS, SUITS, SERIALS = (1 + group * EACH for group in range(6))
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


def _legend(rng: Random, face: str) -> Array:
    """What is printed on a key or a tile: a letter, a short word, or one above a sign."""
    if rng.random() < 0.4:
        return _printed(word(rng, 1), face, int(rng.integers(20, 60)), [(32, rng.uniform(20, 34))])
    upper = _printed(word(rng, int(rng.integers(1, 4))), face, 22, [(rng.uniform(22, 32), 18)])
    lower = _printed(SIGNS[rng.integers(len(SIGNS))], FACES[0], 24, [(32, 46)])
    return np.asarray(np.maximum(upper, lower * (rng.random() < 0.6)))


@cache
def atlas() -> Array:
    rng, middle = np.random.default_rng(0), [(32.0, 32.0)]
    groups: list[list[Array]] = [[] for _ in range(6)]
    for index in range(EACH):
        face, number = FACES[rng.integers(len(FACES))], rng.integers(1, 21 if index >= 150 else 7)
        sign = _printed(SIGNS[index % len(SIGNS)], FACES[index // 2 % 2], 66, middle)
        spots = [(x, y) for x in (18.0, 46.0) for y in np.linspace(9, 55, rng.integers(2, 5))]
        groups[0].append(_printed(str(number), face, 62 if number < 10 else 44, middle))
        groups[1].append(sign if rng.random() < 0.55 else _emblem(rng))
        groups[2].append(_legend(rng, face))
        groups[3].append(_printed(word(rng, 6), face, int(rng.integers(10, 20)), [(32, 10)]))
        groups[4].append(_printed("♠♣♥♦"[index % 4], FACES[0], 18, spots + middle * (index % 3)))
        groups[5].append(np.rot90(_printed(str(rng.integers(100, 1000)), face, 20, middle)))
    blank = np.zeros((SIDE, SIDE), np.uint8)
    return np.array([blank, *(decal for group in groups for decal in group)])
