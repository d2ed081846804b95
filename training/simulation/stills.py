"""Photos of trays with a tower, a leaning die or only flat dice, from seeds unseen in training."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from training.render import colours, decals, sensor
from training.render.bodies import Array, Body, Random, box, yaw
from training.render.labels import LABEL, label
from training.render.layouts import WALL, Layout
from training.render.stage import View, draw, room_light
from training.render.surfaces import surface
from vision.geometry import Pose

UNSEEN = 7_000_000  # begins every seed here, and none of training's
SIZE = (800, 600)
DIE = 16  # millimetres


@dataclass(frozen=True)
class Still:
    picture: Array
    pose: Pose  # as calibration would find it: about a degree out
    layout: Layout
    labels: Array
    throw: Callable[[int], Array]  # a photo of so many other flat cubes, in the same tray and light


class _Tray:
    def __init__(self, seed: list[int], numbered: float) -> None:
        self.rng = rng = np.random.default_rng([UNSEEN, *seed])
        pixels, tilt = rng.uniform(38, 52), np.radians(rng.uniform(25, 40))
        self.view = View.of_table(SIZE, pixels, rng.uniform(22, 34), tilt, rng.normal(0, 0.1))
        self.table = self.view.lay(surface(rng), pixels, rng.uniform(0, 7))
        ground = (np.array(cv2.mean(self.table)[:3]) / 255).clip(0.05, 1)
        self.layout = Layout(rng, self.view, _walls(rng), ground, numbered)

    def fill(self, count: int) -> Still:
        """Add loose dice, up to `count` in all."""
        rng, view, layout = self.rng, self.view, self.layout
        while len(layout.placed) < count:
            if layout.loose(crowding=0.15) and not self.in_view(len(layout.placed) - 1):
                layout.placed.pop()
        throw = partial(self._throw, deepcopy(rng))
        picture, owners = self._photo(rng, layout)
        known = (label(view, die, owners == index) for index, die in enumerate(layout.placed))
        labels = np.array([each for each in known if each is not None], LABEL)
        slip = cv2.Rodrigues(np.radians(rng.normal(0, 0.7, 3)))[0]
        pose = Pose(SIZE, view.focal, view.eye * DIE, view.axes @ slip)
        return Still(picture, pose, layout, labels, throw)

    def _throw(self, light: Random, count: int) -> Array:
        layout = Layout(self.rng, self.view, self.layout.others[:4], np.full(3, 0.5))
        while len(layout.placed) < count:
            if layout.loose() and (abs(layout.placed[-1].body["centre"][:2]) > (7, 5.5)).any():
                layout.placed.pop()
        return self._photo(deepcopy(light), layout)[0]

    def _photo(self, rng: Random, layout: Layout) -> tuple[Array, Array]:
        view, bodies = self.view, [die.body for die in layout.placed] + layout.others
        picture, owners = draw(view, self.table, bodies, room_light(rng, view), decals.atlas())
        picture = cv2.GaussianBlur(sensor.dapple(rng, picture), (3, 3), rng.uniform(0.4, 0.8))
        noise = rng.standard_normal(picture.shape, np.float32) * rng.uniform(1, 4)
        picture = (picture * np.float32(rng.uniform(0.6, 1.05)) + noise).clip(0, 255)
        return picture.astype(np.uint8), owners

    def in_view(self, first: int = 0) -> bool:
        """Whether the dice from this one on are inside the tray and the picture."""
        for die in self.layout.placed[first:]:
            low, high = self.view.box(die.body).reshape(2, 2)
            if min(*low, *(SIZE - high)) < 4 or (abs(die.body["centre"][:2]) > (7, 5.5)).any():
                return False
        return True

    def clear(self) -> None:
        del self.layout.placed[:], self.layout.others[4:]


def _walls(rng: Random) -> list[Body]:
    colour, height, walls = colours.wood(rng) ** 2, rng.uniform(0.4, 0.7), []
    for quarter, reach in enumerate((5.8, 7.3, 5.8, 7.3)):
        wall = box((WALL, 0.3, height), 0.05, colour)
        wall["turn"] = yaw(quarter * np.pi / 2)
        wall["centre"] += wall["turn"][:, 1] * reach
        walls.append(wall)
    return walls


def tower(seed: int, height: int) -> Still:
    """One tower of mixed kinds, and up to three other dice."""
    tray = _Tray([1, seed], numbered=0.7)
    while max((len(die.beneath) + 1 for die in tray.layout.placed), default=0) != height:
        tray.clear()
        tray.layout.tower(height)
        if not tray.in_view():
            tray.clear()
    return tray.fill(height + int(tray.rng.integers(4)))


def leaning(seed: int) -> Still:
    """A d6 that leans by 20° to 45° on a wall, a die or something small, among two to five."""
    tray = _Tray([2, seed], numbered=0.25 * (seed % 2))
    while not (tray.layout.leaning(tray.rng.uniform(20, 45)) and tray.in_view()):
        tray.clear()
    return tray.fill(int(tray.rng.integers(2, 6)))


def flat(seed: int) -> Still:
    """Two to five flat dice. Every other tray has a row, and every fourth a die at a wall."""
    tray = _Tray([3, seed], numbered=0.7 * (seed % 3 == 0))
    while seed % 4 and len(tray.layout.placed) < 1 + seed % 2:
        tray.clear()
        if seed % 2:
            tray.layout.row(int(tray.rng.integers(2, 6)))
        else:
            tray.layout.leaning(0)
        if not tray.in_view():
            tray.clear()
    return tray.fill(int(tray.rng.integers(2, 6)))
