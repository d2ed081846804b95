"""Procedural table tops: felt, wood, cloth, carpet and print."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw

from training.render import colours, decals
from training.render.bodies import Array, Random

SIDE = 448


def cloud(rng: Random, cells: float, stretch: float = 1, side: int = SIDE) -> Array:
    """Smooth noise of about unit spread."""
    grid = rng.standard_normal((int(cells) + 2, int(cells / stretch) + 2), np.float32)
    return cv2.resize(grid, (side, side), interpolation=cv2.INTER_CUBIC)


def _fractal(rng: Random, stretch: float = 1) -> Array:
    slope = rng.uniform(-0.7, 0.5)
    layers = [cloud(rng, cells, stretch) * cells**slope for cells in (3, 9, 27, 80, 240)]
    total = np.sum(layers, axis=0)
    return np.asarray(total / total.std())


def _paint(rng: Random) -> list[float]:
    return list(colours.any_colour(rng) * 255)


def _blank(rng: Random) -> Array:
    return np.full((SIDE, SIDE, 3), _paint(rng), np.uint8)


def plain(rng: Random) -> Array:
    grain = 1 + _fractal(rng) * rng.uniform(0.03, 0.3) ** 2
    return np.asarray(_blank(rng) * grain[..., None])


def carpet(rng: Random) -> Array:
    pile = cloud(rng, rng.uniform(40, 220)) + _fractal(rng) * rng.random()
    share = (0.4 + pile * rng.uniform(0.1, 0.5)).clip(0, 1)[..., None]
    first = np.array(_paint(rng))
    second = first * rng.uniform(0.2, 0.7) if rng.random() < 0.6 else np.array(_paint(rng))
    return np.asarray(first + (second - first) * share)


def wood(rng: Random) -> Array:
    rings = np.sin(cloud(rng, rng.uniform(2, 9), rng.uniform(2, 8)) * rng.uniform(3, 20))
    pores = (cloud(rng, 200, rng.uniform(3, 12)) - 1).clip(0) * rng.uniform(0, 0.5)
    grain = 1 + rings * rng.uniform(0, 0.15) + _fractal(rng, 14) * rng.uniform(0.02, 0.15) - pores
    return np.asarray(colours.wood(rng) * 255 * grain[..., None])


def checks(rng: Random) -> Array:
    """Gingham, stripes, tiles, graph paper and grilles."""
    ruler = np.arange(SIDE)
    period, duty = rng.uniform(5, 70), rng.uniform(0.05, 0.6)
    rows = (ruler / period % 1 < duty)[:, None] * 1.0
    columns = (ruler / (period * rng.choice([1, 1, 0.6, 2])) % 1 < duty)[None] * 1.0
    weaves = (
        (rows + columns) / 2,
        np.maximum(rows, columns),
        abs(rows - columns),
        rows + 0 * columns,
    )
    share = cv2.GaussianBlur(weaves[rng.integers(4)].astype("f4"), (3, 3), 0)[..., None]
    return np.asarray(plain(rng) * (1 - share) + share * _paint(rng))


def tiles(rng: Random) -> Array:
    """A chequerboard or a mosaic, whose squares are about as large as dice."""
    side, grout = int(rng.integers(28, 90)), int(rng.choice([0, 0, 2, 4]))
    glazes = np.array(
        [_paint(rng), _paint(rng), colours.white(rng) * 255, colours.black(rng) * 255]
    )
    rows, columns = np.indices((SIDE // side + 1,) * 2)
    pattern = (rows + columns) % 2 if rng.random() < 0.75 else rng.integers(3, size=rows.shape)
    glazes = rng.permutation(glazes)
    sheet = glazes[pattern].repeat(side, 0).repeat(side, 1)[:SIDE, :SIDE]
    joints = np.arange(SIDE) % side < grout
    sheet[joints] = sheet[:, joints] = glazes[3]
    grain = 1 + _fractal(rng) * rng.uniform(0, 0.08)
    return np.asarray((sheet * grain[..., None]).clip(0, 255), np.uint8)


def dotted(rng: Random) -> Array:
    """Polka dots, pegboard and mesh: pips without a die."""
    sheet, ink, step = _blank(rng), _paint(rng), int(rng.integers(10, 60))
    radius, stagger = int(step * rng.uniform(0.12, 0.42)), rng.integers(2) * step // 2
    jitter = rng.choice([0, 0, step / 3])
    for row, y in enumerate(range(0, SIDE, step)):
        for x in range(row % 2 * stagger, SIDE, step):
            spot = (int(x + jitter * rng.normal()), int(y + jitter * rng.normal()))
            cv2.circle(sheet, spot, radius, ink, -1, cv2.LINE_AA)
    return sheet


def ornament(rng: Random) -> Array:
    """Blotches of a few dyes, as on a rug or a map."""
    field = cloud(rng, rng.uniform(5, 36)) + 0.3 * cloud(rng, 70)
    dyes = np.array([_paint(rng) for _ in range(rng.integers(2, 6))], np.float32)
    blotches = dyes[(field * rng.uniform(0.6, 2) + 50).astype(int) % len(dyes)]
    return np.asarray(
        cv2.GaussianBlur(blotches, (3, 3), 0) * (1 + 0.1 * cloud(rng, 200))[..., None]
    )


def scraps(rng: Random) -> Array:
    """Overlapping shapes of every size."""
    sheet, inks = _blank(rng), [_paint(rng) for _ in range(rng.integers(2, 9))]
    for size in sorted(4 / rng.uniform(0.03, 1, rng.integers(15, 300)), reverse=True):
        centre, ink = rng.integers(0, SIDE, 2), inks[rng.integers(len(inks))]
        shape, stroke = rng.integers(4), int(rng.choice([-1, -1, 2, 5]))
        sides = (2 * size, 2 * size * rng.choice([1, rng.uniform(0.2, 1)]))
        frame = (centre.tolist(), sides, rng.uniform(0, 180))
        if shape < 2:
            cv2.ellipse(sheet, frame, ink, stroke, cv2.LINE_AA)
        elif shape == 2:
            cv2.drawContours(sheet, [cv2.boxPoints(frame).astype(int)], 0, ink, stroke, cv2.LINE_AA)
        else:
            end = (centre + rng.normal(0, size * 6, 2)).astype(int)
            cv2.line(sheet, centre.tolist(), end.tolist(), ink, abs(stroke), cv2.LINE_AA)
    return sheet


def printed(rng: Random) -> Array:
    sheet, y = Image.new("RGB", (SIDE, SIDE)), 0
    pen = ImageDraw.Draw(sheet)
    while y < SIDE:
        size, paper = int(np.exp(rng.uniform(2.4, 4.4))), colours.any_colour(rng)
        if y == 0 or rng.random() < 0.25:
            pen.rectangle((0, y, SIDE, SIDE), tuple((paper * 255).astype(int).tolist()))
            ink = tuple((colours.ink_for(rng, paper) * 255).astype(int).tolist())
        text = "".join(rng.choice(list("abdegoprstnmiOBDQRSEMN0368945.:%#@*    "), 900 // size))
        pen.text(
            (0, y), text, ink, decals.font(decals.FACES[rng.integers(len(decals.FACES))], size)
        )
        y += int(size * rng.uniform(1, 1.8))
    return np.array(sheet)


def markers(rng: Random) -> Array:
    """Paper with square markers and rules on it, like the printed mat and station cards."""
    paper = colours.white(rng) * 255 * rng.uniform(0.6, 1)
    sheet, ink = np.full((SIDE, SIDE, 3), paper, np.uint8), (colours.black(rng) * 255).tolist()
    for _ in range(rng.integers(4, 16)):
        cells, cell = int(rng.integers(4, 6)), int(rng.integers(4, 16))
        code = np.kron(np.pad(rng.random((cells, cells)) < 0.5, 1), np.ones((cell, cell), bool))
        x, y = rng.integers(SIDE - len(code), size=2).tolist()
        if rng.random() < 0.3:
            grey = (paper * rng.uniform(0.3, 0.9)).tolist()
            cv2.rectangle(sheet, (x, y), (x + len(code), y + len(code)), grey, 2)
        else:
            sheet[y : y + len(code), x : x + len(code)] = np.where(code[..., None], paper, ink)
    return sheet


def board(rng: Random, drawings: list[Array]) -> Array:
    """A game board, or cards in rows: framed spaces with bands of colour, drawings and captions."""
    sheet, papers = _blank(rng), [colours.white(rng) * 255, _paint(rng), _paint(rng)]
    wide = int(rng.integers(26, 80))
    tall, gap = int(wide * rng.choice([1, 1, 1.5])), int(rng.choice([1, 2, 3, 12]))
    for y in range(0, SIDE - tall, tall + gap):
        for x in range(0, SIDE - wide, wide + gap):
            space, luck = sheet[y : y + tall, x : x + wide], rng.random(4)
            space[:] = papers[rng.choice([0, 0, 0, 1, 2])]
            if luck[0] < 0.4:
                space[: tall // 4] = _paint(rng)
            if luck[1] < 0.6:
                side = int(wide * rng.uniform(0.4, 0.95))
                drawing = drawings[rng.integers(len(drawings))]
                drawing = cv2.resize(drawing, (side, side), interpolation=cv2.INTER_AREA)
                under = space[(tall - side) // 2 :, (wide - side) // 2 :][:side, :side]
                under[:] = under + (drawing[..., :3] - 1.0 * under) * (drawing[..., 3:] / 255)
            elif luck[2] < 0.5:
                sign = str(rng.choice(["?", "!", "$", "+", str(rng.integers(1, 100))]))
                cv2.putText(space, sign, (wide // 5, tall * 3 // 4), 2, wide / 60, _paint(rng), 2)
            for line in rng.uniform(0.3, 1, int(luck[3] * 4)):
                start, words = (wide // 8, int(tall * line)), decals.word(rng, 7)
                cv2.putText(space, words, start, 0, wide / 170, (30, 30, 30), 1, cv2.LINE_AA)
    return sheet


def sun_spot(rng: Random, table: Array, pixels: float) -> Array:
    """A small soft patch of light or shade, which is much like a die on the move."""
    spot = np.zeros(table.shape[:2], np.float32)
    frame = rng.uniform(0, len(table), 2).tolist(), (pixels * rng.uniform(0.6, 2.2, 2)).tolist()
    cv2.ellipse(spot, (*frame, rng.uniform(0, 180)), [rng.choice([-0.6, 0.7, 1.5, 3])], -1)
    soft = cv2.blur(spot, (int(pixels * rng.uniform(0.1, 0.6)) + 1,) * 2)
    return cv2.multiply(table, cv2.merge([1 + soft] * 3), dtype=cv2.CV_8U)


def stain(rng: Random, table: Array, pixels: float) -> Array:
    """A ragged blot or a knot in wood, about as large as a die."""
    side = len(table)
    offsets = (np.indices((side, side)).T - rng.uniform(0, side, 2)) / pixels
    out = np.hypot(*(offsets / rng.uniform(0.3, 0.9, 2)).T)
    out += cloud(rng, side / pixels * rng.uniform(1, 4), side=side) * rng.uniform(0.03, 0.25)
    rings = 1 + np.sin(out * rng.uniform(5, 25)) * rng.uniform(0, 0.4)
    grain = 1 + cloud(rng, rng.uniform(30, 150), side=side) * rng.uniform(0, 0.35)
    depth = ((1 - out) * rng.choice([1, 2, 8])).clip(0, 1) * rings * grain
    tint = rng.uniform(0.15, 0.7) * np.sort(rng.uniform(0.6, 1.1, 3))[::-1]
    return np.asarray((table * (1 - depth[..., None] * tint)).clip(0, 255), np.uint8)


def coaster(rng: Random, table: Array, centre: Array, pixels: float) -> None:
    """Bold rings and a grille around a place, like a bowl, a cup or a lit dice shaker."""
    tones = (colours.white, colours.black, colours.white, colours.any_colour)
    x, y = (centre + rng.normal(0, 0.25 * pixels, 2)).astype(int).tolist()
    radii = np.sort(rng.uniform(0.85, 2.6, rng.integers(1, 6)))[::-1] * pixels
    for radius in radii:
        cv2.circle(
            table, (x, y), int(radius), list(tones[rng.integers(4)](rng) * 290), -1, cv2.LINE_AA
        )
    if rng.random() < 0.6:
        rows, columns = np.indices(table.shape[:2])
        angle, pitch, bar = (
            rng.uniform(0, 2),
            pixels * rng.uniform(0.15, 0.45),
            rng.uniform(0.15, 0.4),
        )
        along = rows * np.cos(angle) + columns * np.sin(angle)
        across = rows * np.sin(angle) - columns * np.cos(angle)
        bars = (along / pitch % 1 < bar) | (across / pitch / rng.uniform(1, 2) % 1 < bar)
        inside = np.hypot(rows - y, columns - x) < radii[-1]
        table[inside] = colours.black(rng) * 255
        table[inside & bars] = colours.white(rng) * 255


MAKERS: tuple[Callable[[Random], Array], ...] = (
    *(plain, plain, plain, plain, wood, wood, carpet, carpet),
    *(checks, dotted, ornament, scraps, printed),
)


def surface(rng: Random) -> Array:
    return MAKERS[rng.integers(len(MAKERS))](rng).clip(0, 255).astype(np.uint8)
