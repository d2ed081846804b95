"""One random set-up: a tray, a lamp, a hand and a cheap camera that films them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from training.render import colours, sensor
from training.render.bodies import CORNERS, Array, Body, Random, box
from training.render.hands import Hand
from training.render.stage import NO_DECALS, View, draw, room_light
from training.render.surfaces import surface
from vision.events import Frame, Outline

SIZE = (640, 480)
WALL = 1.3
HAND_HEIGHT = 2.4
CUP = 1.9  # die widths from a cup's middle, within which its dice lie


class Studio:
    def __init__(self, rng: Random, margin: float = 0.6, texture: Array | None = None) -> None:
        """`margin` is how many die widths of table show around the tray. Under 0, it is cut off."""
        self.rng, self.at, self.rate = rng, 0.0, float(rng.choice([15, 24, 30]))
        pixels = rng.uniform(33, 41) if margin < 2 else rng.uniform(27, 29)
        tilt = np.radians(rng.choice([rng.uniform(0, 8), rng.uniform(20, 32)]))
        self.view = View.of_table(SIZE, pixels, rng.uniform(26, 36), tilt)
        near = self.view.on_table(*SIZE)
        self.half = (near[0] - margin - 0.6, -near[1] - margin - 0.6)
        self.in_view = np.array(self.half) + min(margin, 0)  # half of the floor that can be seen
        self.light = room_light(rng, self.view)
        self.decals = NO_DECALS  # dice with numerals need the atlas
        self.sway = 0.0  # pixels
        self.gain = np.ones(3)  # the lamp's, or an LED's, on blue, green and red
        noise = rng.uniform(1, 4) * rng.standard_normal((520, 680, 3), np.float32)
        self._noise = noise.round().astype(np.int8)
        self._exposure, self._blur = rng.uniform(0.55, 1.1), rng.uniform(0.4, 0.8)

        felt = surface(rng) if texture is None else texture
        table = sensor.dapple(rng, self.view.lay(felt, pixels, rng.uniform(0, 7)))
        self._tray = draw(self.view, table, self._walls(), self.light)[0]
        self._drawn: tuple[bytes, Array] = (b"", self._tray)
        self._hand, self.bearing = Hand.random(rng), rng.uniform(0, 2 * np.pi)
        self._hand_layers = self._cut_out_hand()
        self.cup: tuple[int, ...] | None = None  # the colour of one that the hand holds

    def camouflage_hand(self) -> None:
        """Give the hand and its sleeve the table's own colour."""
        colour = (np.median(self._tray[::8, ::8], axis=(0, 1)) / 255) ** 2
        self._hand = replace(self._hand, skin=colour, sleeve=colour)
        self._hand_layers = self._cut_out_hand()

    def _walls(self) -> list[Body]:
        (x, y), colour, walls = self.half, colours.wood(self.rng) ** 2, []
        for a, b in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            walls.append(box((0.3 if a else x + 0.6, 0.3 if b else y + 0.6, 0.3), 0.05, colour))
            walls[-1]["centre"][:2] = a * (x + 0.3), b * (y + 0.3)
        return walls

    @property
    def outline(self) -> Outline:
        corners = CORNERS[[0, 2, 6, 4]] * (self.half[0] + 0.3, self.half[1] + 0.3, 0) + (0, 0, 0.5)
        return tuple((x, y) for x, y in (self.view.project(corners) / SIZE).tolist())

    def _cut_out_hand(self) -> tuple[Array, Array]:
        """The hand is drawn once and slid about: what it lets through, and what it adds."""
        view = View(
            SIZE[0] * 3 // 2, SIZE[1] * 3 // 2, self.view.focal / 2, self.view.eye, self.view.axes
        )
        limbs = self._hand.posed(
            np.array([0, 0, HAND_HEIGHT]), self.bearing, self.rng.uniform(0.3, 0.9)
        )
        grey = np.full((view.height, view.width, 3), 128, np.uint8)
        picture, owners = draw(view, grey, limbs, self.light)
        skin = (owners >= 0)[..., None]
        layers = np.where(skin, 0, picture.clip(0, 127) * 2 + 1), np.where(skin, picture, 0)
        through, added = (
            cv2.resize(cv2.blur(x.astype(np.uint8), (2, 2)), None, fx=2, fy=2) for x in layers
        )
        return through, added

    def _with_hand(self, picture: Array, grip: Array) -> Array:
        shift = self.view.project(np.array([*grip[:2], 0.5])) - self.view.project(
            np.array([0, 0, HAND_HEIGHT])
        )
        x, y = (SIZE - shift).clip(0, 2 * np.array(SIZE)).astype(int)
        if self.cup:
            picture = self._with_cup(picture, grip)
        through, added = (layer[y : y + SIZE[1], x : x + SIZE[0]] for layer in self._hand_layers)
        return cv2.add(cv2.multiply(picture, through, scale=1 / 255), added)

    def _with_cup(self, picture: Array, grip: Array) -> Array:
        """An upturned cup: its mouth on the table, and its bottom under the hand."""
        turns = np.linspace(0, 2 * np.pi, 32)
        ring = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
        mouth, bottom = (
            self.view.project(ring * radius + (*grip[:2], height)).astype(np.int32)
            for radius, height in ((CUP + 1.2, 0), (CUP + 0.6, 3))
        )
        colour = np.array(self.cup)
        side = cv2.convexHull(np.vstack([mouth, bottom]))
        picture = cv2.fillConvexPoly(picture.copy(), side, (0.7 * colour).tolist(), cv2.LINE_AA)
        return cv2.fillConvexPoly(picture, bottom, colour.tolist(), cv2.LINE_AA)

    def film(self, exposures: Sequence[Sequence[Body]], grip: Array | None = None) -> Frame:
        """The next frame. Several exposures of the dice are averaged into motion blur."""
        key = b"".join(die.tobytes() for dice in exposures for die in dice)
        if key != self._drawn[0]:
            picture = self._tray
            for count, dice in enumerate(exposures, 1):
                drawn = draw(self.view, self._tray, dice, self.light, self.decals)[0]
                picture = cv2.addWeighted(picture, 1 - 1 / count, drawn, 1 / count, 0)
            self._drawn = key, picture
        picture = self._drawn[1] if grip is None else self._with_hand(self._drawn[1], grip)
        if self.sway:
            shift = self.sway * np.sin(self.at * np.array([4.1, 2.9]))
            picture = cv2.getRectSubPix(picture, SIZE, (np.array(SIZE) / 2 + shift).tolist())
        picture = cv2.transform(
            cv2.GaussianBlur(picture, (3, 3), self._blur), np.diag(self.gain * self._exposure)
        )
        x, y = self.rng.integers(40, size=2)
        picture = cv2.add(picture, self._noise[y : y + SIZE[1], x : x + SIZE[0]], dtype=cv2.CV_8U)
        self.at += 1 / self.rate
        return Frame(np.asarray(picture, np.uint8), self.at)
