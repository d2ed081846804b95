"""Training samples, cut at random from scenes: patches for the detector, crops for the reader."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from training.render import sensor
from training.render.bodies import Array, Random
from training.render.scenes import SIDE, UNKNOWN, Scene
from vision.faces import CROP, HAND, HEAT, HIDDEN, MARGIN, NO_DIE, SHIFT, SPAN, STRIDE
from vision.scaling import cut, shrink

SMALLEST, LARGEST = 9, 110  # other dice are left to a search at another scale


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


def _stretch(rng: Random) -> Array:
    stretch = math.exp(rng.uniform(-0.2, 0.2)) if rng.random() < 0.3 else 1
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
    boxes = (
        scene.labels["box"][scene.labels["face"] != NO_DIE].reshape(-1, 2, 2) - source
    ) * scale + target
    centres = turn.offset(boxes.mean(axis=1) - side / 2) + side / 2
    for centre, span in zip(centres, abs(turn.offset(boxes[:, 1] - boxes[:, 0])), strict=True):
        size, out = (span[0] + span[1]) / 2, max(abs(centre - side / 2)) - side / 2
        if out > size / 2 or size < 7:
            continue
        apart = (ruler - centre[0]) ** 2 + (ruler[:, None] - centre[1]) ** 2
        if not SMALLEST < size < LARGEST or out > 0:
            maps[apart < max(0.3 * size, 7) ** 2, 6] = 0
            continue
        heat = np.exp((apart.min() - apart) / (2 * max(0.15 * size, 4) ** 2))
        mine = np.nonzero(heat > maps[..., HEAT] + 0.01)
        won = maps[mine]
        won[:, HEAT], won[:, 7] = heat[mine], heat[mine] * (heat[mine] > 0.15)
        won[:, SHIFT], won[:, SPAN] = (centre - grid[mine]) / size, np.log(span / 32)
        maps[mine] = won
    return sensor.photograph(rng, picture, 0.8), maps


def _decoy(rng: Random, scene: Scene, centre: Array, size: float) -> tuple[Array, float]:
    """A box that frames no one die: part of one, a huddle of them, or somewhere else."""
    dice = scene.labels["box"][scene.labels["face"] != NO_DIE]
    centres, sizes = (dice[:, :2] + dice[:, 2:]) / 2, (dice[:, 2:] - dice[:, :2]).max(axis=1)
    while True:
        width = size * np.exp(rng.uniform(-1.1, 1.3))
        spot = centre + rng.normal(0, 0.4 * size, 2) if rng.random() < 0.9 else rng.random(2) * SIDE
        near = np.linalg.norm(centres - spot, axis=1) < 0.4 * sizes
        if not (near & (abs(np.log(sizes / width)) < 0.6)).any():
            return spot, width


def crop(rng: Random, scene: Scene, index: int) -> tuple[Array, Array]:
    """A crop, and its face, kind, cocked, raised and the three numbers that correct its box."""
    label = scene.labels[index]
    centre, span = (label["box"][:2] + label["box"][2:]) / 2, label["box"][2:] - label["box"][:2]
    answers = [label["face"], label["kind"], label["cocked"], label["raised"]]
    if answers[0] != NO_DIE and rng.random() < 0.07:
        centre, span[:] = _decoy(rng, scene, centre, span.max())
        answers = [NO_DIE, UNKNOWN, UNKNOWN, UNKNOWN]
    turn, stretch = Turn.random(rng, scene.steep), _stretch(rng)
    slack = 1 if rng.random() < 0.75 else 2
    *shift, zoom = (rng.standard_normal(3).clip(-2.4, 2.4) * (0.045, 0.045, 0.075) * slack).tolist()
    width = max(span * stretch) * math.exp(-zoom) / stretch
    picture: Array = cut(
        scene.picture, *(centre - width * shift).tolist(), *(width * MARGIN).tolist()
    )

    # Some dice are seen with few pixels, so the camera's faults are applied at that size.
    side = int(rng.uniform(21, 48)) if rng.random() < 0.27 else CROP
    picture = turn.picture(shrink(picture, side, side))
    if answers[0] != NO_DIE and rng.random() < 0.008:  # too blurred to read, so it must say so
        soft = cv2.GaussianBlur(picture, (0, 0), side * rng.uniform(0.07, 0.09))
        picture = soft if rng.random() < 0.4 else sensor.whirl(rng, picture)
        answers = [HIDDEN, UNKNOWN, UNKNOWN, UNKNOWN]
    picture = sensor.photograph(rng, picture, 1.7 * (side / CROP) ** 2)
    wanted = [*answers, *turn.offset(np.array(shift)), zoom]
    return shrink(picture, CROP, CROP), np.array(wanted, np.float32)
