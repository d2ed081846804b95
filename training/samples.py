"""Training samples, cut at random from scenes: a kind for each network."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from training.render import sensor
from training.render.bodies import Array, Random
from training.render.labels import UNKNOWN
from training.render.scenes import SIDE, Scene
from vision.reader import outputs, squaring
from vision.reader.outputs import CROP, HAND, HEAT, HIDDEN, MARGIN, NO_DIE, SHIFT, SPAN, STRIDE
from vision.scaling import Pyramid, cut, shrink

Batches = Callable[[], list[tuple[Array, Array]]]  # gives pictures, each with what is wanted
SMALLEST, LARGEST = 9, 110  # other dice are left to a search at another scale
SYMMETRIC = ("0", "00", "8")  # numerals that look the same in a mirror
SLIVER = 0.22  # of a die's width: with less than this in the picture, it need not be found


@dataclass(frozen=True)
class Turn:
    """Mirror images and quarter turns: the changes under which a box stays a box."""

    mirror: bool
    upend: bool
    swap: bool

    @classmethod
    def random(cls, rng: Random, steep: bool) -> "Turn":
        luck = rng.random(4).tolist()
        free = not steep or luck[3] < 0.04
        return cls(luck[0] < 0.5, free and luck[1] < 0.5, free and luck[2] < 0.5)

    def picture(self, picture: Array) -> Array:
        picture = cv2.flip(picture, 1) if self.mirror else picture
        picture = cv2.flip(picture, 0) if self.upend else picture
        return cv2.transpose(picture) if self.swap else picture

    def offset(self, offset: Array) -> Array:
        return (offset * (-1 if self.mirror else 1, -1 if self.upend else 1))[
            ..., :: -1 if self.swap else 1
        ]


def _stretch(rng: Random, share: float = 0.3) -> Array:
    stretch = math.exp(rng.uniform(-0.2, 0.2)) if rng.random() < share else 1
    return np.array([stretch, 1 / stretch])


def patch(rng: Random, scene: Scene, backdrop: Array, side: int) -> tuple[Array, Array]:
    """A picture, and the detector's maps with two more: where heat and where boxes count."""
    zoom = math.exp(np.interp(rng.random(), (0, 0.05, 0.95, 1), (-2, -1.1, 0.1, 1)))
    turn, scale = Turn.random(rng, scene.steep), zoom * _stretch(rng)
    taken = np.minimum(side / scale, SIDE).astype(int)
    shown = np.minimum(taken * scale, side).round().astype(int)
    source, target, scale = (
        rng.integers(SIDE - taken + 1),
        rng.integers(side - shown + 1),
        shown / taken,
    )
    (x, y), (u, v) = source, target
    centre, width = (
        rng.uniform(0.3, 0.7, 2) * backdrop.shape[1::-1],
        min(side * rng.uniform(0.7, 2), 450),
    )
    picture = shrink(cut(backdrop, centre[0], centre[1], width, width), side, side)
    hand = np.zeros((side, side), np.uint8)
    window = np.s_[v : v + shown[1], u : u + shown[0]]
    picture[window] = shrink(scene.picture[y : y + taken[1], x : x + taken[0]], *shown)
    hand[window] = cv2.resize(
        scene.hand[y // 4 : (y + taken[1]) // 4, x // 4 : (x + taken[0]) // 4], shown
    )
    picture = turn.picture(picture)

    cells = side // STRIDE
    ruler = (np.arange(cells) + 0.5) * STRIDE
    grid = np.dstack(np.meshgrid(ruler, ruler))
    maps = np.zeros((cells, cells, 8), np.float32)
    maps[..., HAND] = turn.picture(cv2.resize(hand, (cells, cells))) / 255
    maps[..., 6] = 1
    tops = (scene.labels["face"] != NO_DIE) & ~scene.labels["covered"]  # the rest are found by them
    boxes = (scene.labels["box"][tops].reshape(-1, 2, 2) - source) * scale + target
    centres = turn.offset(boxes.mean(axis=1) - side / 2) + side / 2
    for centre, span in zip(centres, abs(turn.offset(boxes[:, 1] - boxes[:, 0])), strict=True):
        size, out = (span[0] + span[1]) / 2, max(abs(centre - side / 2)) - side / 2
        if out > size / 2 or size < 7:
            continue
        x, y = centre.clip(0, side)  # a die that the edge cuts is marked at the edge
        apart = (ruler - x) ** 2 + (ruler[:, None] - y) ** 2
        if not SMALLEST < size < LARGEST or (out > 0 and size / 2 - out < max(SLIVER * size, 5)):
            maps[apart < max(0.3 * size, 7) ** 2, 6] = 0
            continue
        heat = np.exp((apart.min() - apart) / (2 * max(0.15 * size, 4) ** 2))
        mine = np.nonzero(heat > maps[..., HEAT] + 0.01)
        won = maps[mine]
        won[:, HEAT], won[:, 7] = heat[mine], heat[mine] * (heat[mine] > 0.15)
        won[:, SHIFT], won[:, SPAN] = (centre - grid[mine]) / size, np.log(span / 32)
        maps[mine] = won
    return sensor.harsh(rng, sensor.photograph(rng, picture, 0.8)), maps


def _darkest_beside(rng: Random, scene: Scene, centre: Array, size: float) -> Array:
    ways = np.exp(1j * rng.uniform(0, 2 * np.pi, 8)) * size * rng.uniform(0.85, 1.4)
    places = (centre + np.column_stack([ways.real, ways.imag])).clip(0, SIDE - 1)
    x, y = places.T.astype(int)
    return np.asarray(places[scene.picture[y, x].sum(axis=1).argmin()])


def _decoy(rng: Random, scene: Scene, centre: Array, size: float) -> tuple[Array, float]:
    """A box that frames no one die: part of one, its shadow, a huddle of them, or elsewhere."""
    dice = scene.labels["box"][scene.labels["face"] != NO_DIE]
    centres, sizes = (dice[:, :2] + dice[:, 2:]) / 2, (dice[:, 2:] - dice[:, :2]).max(axis=1)
    while True:
        width = size * np.exp(rng.uniform(-1.1, 1.3))
        spot = centre + rng.normal(0, 0.4 * size, 2) if rng.random() < 0.9 else rng.random(2) * SIDE
        if rng.random() < 0.2:
            spot, width = _darkest_beside(rng, scene, centre, size), size * rng.uniform(0.8, 1.3)
        near = np.linalg.norm(centres - spot, axis=1) < 0.4 * sizes
        if not (near & (abs(np.log(sizes / width)) < 0.6)).any():
            return spot, width


def _swollen(rng: Random, label: Array) -> Array:
    """A box that takes in some of what is below its die, as the detector's often do in towers."""
    box, below = label["box"], label["beneath"][int(label["level"] > 1 and rng.random() < 0.15)]
    if not label["level"]:
        below = box + np.tile(label["down"], 2) * (box[2] - box[0]) * rng.uniform(0, 0.6)
    both = np.concatenate([np.minimum(box[:2], below[:2]), np.maximum(box[2:], below[2:])])
    return np.asarray(box + (both - box) * rng.uniform(0.2, 1))


def _trimmed(rng: Random, picture: Array, box: Array) -> tuple[Array, Array, float]:
    """The picture cut off at or in a box, its new corner, and the share of the box lost."""
    frame, span = np.array([0, 0, SIDE, SIDE], float), np.tile(box[2:] - box[:2], 2)
    inward = span * (1, 1, -1, -1)
    if rng.random() < 0.25:  # a close-up that the die all but fills
        frame, lost = box - inward * rng.uniform(0, 0.17, 4), 0.0
    else:
        edge, lost = rng.integers(4), rng.uniform(-0.15, 1 - SLIVER)
        frame[edge] = box[edge] + inward[edge] * lost
    left, top, right, bottom = frame.clip(0, SIDE).astype(int)
    if min(right - left, bottom - top) < 4:
        return picture, np.zeros(2), 0
    return picture[top:bottom, left:right], np.array([left, top]), lost


def _obscure(rng: Random, crop: Array, nearest: float, furthest: float) -> Array:
    """Something lies over one side of the die, so that its outline no longer tells its kind."""
    x, y = np.indices(crop.shape[:2]) / len(crop) - 0.5
    right, down = squaring.turn(rng.uniform(0, 7))[0]
    cover = ((x * right + y * down - rng.uniform(nearest, furthest)) * 40).clip(0, 1)[..., None]
    return np.asarray(crop + (rng.uniform(0, 255, 3) * rng.random() - crop) * cover, np.uint8)


def _dazzled(rng: Random, crop: Array, up: Array, face: int) -> tuple[Array, int]:
    """Glare on a die's top. If it burns out the places of some pips, the rest must not count."""
    is_burnt, way = rng.random() < 0.45, squaring.turn(rng.uniform(0, 7))[0]
    centre = (0.5 + 0.28 * up + way * rng.uniform(0.12, 0.22)) * len(crop)
    reach, strength = rng.uniform(0.17, 0.25) * len(crop), 1 if is_burnt else rng.uniform(0.2, 0.7)
    return sensor.glare(rng, crop, centre, reach, strength), HIDDEN if is_burnt else face


def crop(rng: Random, scene: Scene, index: int) -> tuple[Array, Array]:
    """A crop, and its face, kind, cocked, raised, fit, up, and its numeral's place and shape."""
    label, wanted = scene.labels[index], np.full(14, np.nan, np.float32)
    centre, span = (label["box"][:2] + label["box"][2:]) / 2, label["box"][2:] - label["box"][:2]
    wanted[:4] = label["face"], label["kind"], label["cocked"], min(label["level"], 1)
    if wanted[0] != NO_DIE and rng.random() < 0.06:
        centre, span[:] = _decoy(rng, scene, centre, span.max())
        wanted[:4] = NO_DIE, UNKNOWN, UNKNOWN, UNKNOWN
    turn, stretch = Turn.random(rng, scene.steep), _stretch(rng, 0.15)
    slack = 1 if rng.random() < 0.8 or label["covered"] else 2
    *shift, zoom = (rng.standard_normal(3).clip(-2.4, 2.4) * (0.045, 0.045, 0.075) * slack).tolist()
    if wanted[0] != NO_DIE and label["level"] > 0 and not label["covered"] and rng.random() < 0.3:
        low, high = _swollen(rng, label).reshape(2, 2)
        zoom = zoom / 2 + math.log(span.max() / (high - low).max())
        shift = (np.divide(shift, 2) + (centre - (low + high) / 2) / (high - low).max()).tolist()
    width = max(span * stretch) * math.exp(-zoom) / stretch
    centre, width = centre - width * shift, width * MARGIN
    picture, corner = scene.picture, np.zeros(2)
    if rng.random() < (0.2 if wanted[0] == NO_DIE else 0.07):
        box = np.r_[centre - width / MARGIN / 2, centre + width / MARGIN / 2]
        picture, corner, lost = _trimmed(rng, picture, box if wanted[0] == NO_DIE else label["box"])
        if wanted[0] != NO_DIE and lost > 0.1:
            wanted[0], wanted[2:4] = HIDDEN if lost > 0.33 else UNKNOWN, UNKNOWN
    picture = cut(picture, *(centre - corner).tolist(), *width.tolist())

    # Some dice are seen with few pixels, so the camera's faults are applied at that size.
    side = int(rng.uniform(21, 52)) if rng.random() < 0.24 else CROP
    picture = turn.picture(shrink(picture, side, side))
    if wanted[0] == outputs.NUMERAL and label["kind"] > 1 and rng.random() < 0.08:
        picture = _obscure(rng, picture, 0.17, 0.32)
    if wanted[0] in range(1, 7) and not np.isnan(label["up"][0]) and rng.random() < 0.04:
        picture, wanted[0] = _dazzled(rng, picture, turn.offset(label["up"]), wanted[0])
    if wanted[0] == NO_DIE and rng.random() < 0.03:  # or any blur would pass for a die
        picture = cv2.GaussianBlur(picture, (0, 0), side * rng.uniform(0.03, 0.09))
    if wanted[0] != NO_DIE:
        wanted[4:7] = *turn.offset(np.array(shift)), zoom
        if rng.random() < 0.008:  # too blurred to read, so it must say so
            soft = cv2.GaussianBlur(picture, (0, 0), side * rng.uniform(0.07, 0.09))
            picture = soft if rng.random() < 0.4 else sensor.whirl(rng, picture)
            wanted[:4] = HIDDEN, UNKNOWN, UNKNOWN, UNKNOWN
        else:
            wanted[7:9] = turn.offset(label["up"])
        if wanted[0] == outputs.NUMERAL and label["text"] != UNKNOWN:
            points = turn.offset((label["numeral"] - centre) / width) * outputs.CELLS
            wanted[9:] = *points[0] + outputs.CELLS / 2, *squaring.shape_of(points[1:] - points[0])
    picture = sensor.harsh(rng, sensor.photograph(rng, picture, 1.7 * (side / CROP) ** 2))
    return shrink(picture, CROP, CROP), wanted


def _framed(rng: Random, label: Array, upright: float, mirrored: float) -> tuple[Array, Array, int]:
    """A centre and axes for a numeral, and its text. The shares say how it is to be turned."""
    luck, printed = rng.random(3), outputs.TEXTS[label["text"]]
    centre, (right, above) = label["numeral"][0], label["numeral"][1:] - label["numeral"][0]
    half_step = math.pi / outputs.TURNS
    if luck[0] < upright:
        text, angle = int(label["text"]), rng.uniform(-1.2, 1.2) * half_step
    else:  # upside down is the turn most often mistaken
        slack = 1.2 * half_step if luck[1] < 0.1 / (1 - upright) else math.pi - 1.9 * half_step
        text, angle = outputs.NOT_UPRIGHT, math.pi + rng.uniform(-slack, slack)
    astray = rng.standard_normal(5) * (0.08, 0.08, 0.11, 0.06, 0.06) * (1 + (luck[2] < 0.2) * 0.7)
    if luck[2] > 0.8 and len(printed) > 1:  # centred on one digit of two
        astray[:2] = squaring.turn(-angle)[:, 0] * rng.uniform(-0.42, 0.42)
    if luck[0] > 0.9 + 0.1 * upright:  # beside the numeral
        astray[:2], angle = squaring.turn(rng.uniform(0, 7))[0] * rng.uniform(0.7, 1.5), luck[1] * 7
    axes = np.column_stack([right, -above]) @ squaring.axes_of(astray[2:]) @ squaring.turn(angle)
    if label["text"] == UNKNOWN:  # a logo or a word
        text = outputs.NOT_UPRIGHT
    elif rng.random() < mirrored * (2.25 if printed in ("2", "5") else 1):
        # This is how the reader tells that a camera mirrors its picture.
        axes, text = axes * (-1, 1), text if printed in SYMMETRIC else outputs.NOT_UPRIGHT
    return centre + axes @ astray[:2], axes, text


def _worn(rng: Random, picture: Array, blur: float) -> Array:
    """As a camera may show an engraved numeral, now and then with few pixels."""
    full = len(picture)
    side = int(full * rng.uniform(0.5, 0.875)) if rng.random() < 0.15 else full
    picture = sensor.engrave(rng, picture) if rng.random() < 0.35 else picture
    picture = sensor.photograph(rng, shrink(picture, side, side), blur * (side / full) ** 2)
    return shrink(picture, full, full)


def numeral(rng: Random, scene: Scene, index: int) -> tuple[Array, Array]:
    """A patch around a numeral, and its text if it is upright."""
    centre, axes, text = _framed(rng, scene.labels[index], upright=0.6, mirrored=0.2)
    return _worn(rng, squaring.patch(Pyramid(scene.picture), centre, axes), 1.1), np.array(text)


def outline(rng: Random, scene: Scene, index: int) -> tuple[Array, Array]:
    """The face around a numeral, its die's kind, and its text if it is upright."""
    centre, axes, text = _framed(rng, scene.labels[index], upright=0.84, mirrored=0.07)
    axes = axes @ squaring.axes_of(rng.normal((-0.04, 0, 0), (0.1, 0.06, 0.06)))
    picture = squaring.outline(Pyramid(scene.picture), centre, axes)
    picture = _obscure(rng, picture, 0.14, 0.26) if rng.random() < 0.22 else picture
    return sensor.harsh(rng, _worn(rng, picture, 0.6)), np.array(
        [scene.labels[index]["kind"], text]
    )


def strip(rng: Random, scene: Scene, index: int) -> tuple[Array, Array]:
    """The strip below a top die, and its level, slant, dice, and whose each cell is."""
    label, luck = scene.labels[index].copy(), rng.random()
    if np.isnan(label["down"]).any():  # in a real photo, whose dice all lie flat
        label["down"] = 0, rng.uniform(0.2, 0.7)
    box = _swollen(rng, label) if luck < 0.33 else label["box"]
    if luck > 0.95 and label["level"]:  # a small top die can be missed altogether
        box = label["beneath"][0]
    low, high = box.reshape(2, 2)
    size = (high - low).max() * math.exp(rng.normal(0.01, 0.07))
    centre = (low + high) / 2 + rng.normal(0, 0.045 * size, 2)
    down = squaring.turn(rng.normal(0, rng.choice([0.08, 0.22]))) @ label["down"]
    axes = squaring.hanging(down, size, mirrored=rng.random() < 0.5)
    picture = squaring.strip(Pyramid(scene.picture), centre, axes)

    lows, highs = np.vstack([label["box"], label["beneath"]]).reshape(-1, 2, 2).swapaxes(0, 1)
    offsets = ((lows + highs) / 2 - centre) @ np.linalg.inv(axes).T
    places = np.column_stack([offsets, np.log((highs - lows).max(axis=1) / size)])
    sine = np.linalg.norm(down) + rng.normal(0, 0.025)
    slant = (sine - outputs.USUAL_SINE) / outputs.SINE_STEP
    owners = _owners(scene, label, centre, axes)
    wanted = np.r_[label["level"], slant, places.ravel(), owners.ravel()]
    # A strip is a reduced copy, which hides most of a camera's faults.
    faulty = rng.random() < 0.45
    picture = sensor.photograph(rng, picture, 0.4) if faulty else sensor.recolour(rng, picture, 0.3)
    return picture, wanted.astype(np.float32)


def _owners(scene: Scene, top: Array, centre: Array, axes: Array) -> Array:
    """For each cell of a strip, whose it is, and then for each its kind."""
    columns, rows = (side // outputs.STRIP_CELL for side in outputs.STRIP)
    if scene.owners is None:
        return np.full((2, rows, columns), UNKNOWN)
    cells = (np.indices((rows, columns))[::-1].T + 0.5) * outputs.STRIP_CELL
    points = (
        centre + (cells - (outputs.STRIP[0] / 2, outputs.STRIP_TOP)) @ axes.T / outputs.STRIP_DIE
    )
    x, y = points.T.astype(int).clip(0, SIDE - 1)
    labels, own = scene.labels, scene.labels["pile"] == top["pile"]
    owners = np.where(own, outputs.TOP_DIE + top["level"] - labels["level"], outputs.STRANGER)
    kinds = np.where(own, labels["kind"], UNKNOWN)
    return np.column_stack([(outputs.NOBODY, UNKNOWN), [owners, kinds]])[:, scene.owners[y, x]]
