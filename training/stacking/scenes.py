"""Short stories of one station, a picture for each step. Lengths are in die widths."""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Literal

import cv2
import numpy as np

from pi_app.calibration.mat import LIGHTS
from training.render import decals, dice, numerals, sensor
from training.render.bodies import Array, Body, Random, rotation, yaw
from training.render.stage import View, draw, room_light
from training.render.surfaces import surface
from training.simulation import towers
from training.simulation.gaming_table import heading
from vision.calibration import artwork, sheets
from vision.geometry import Station
from vision.reader.outputs import KINDS
from vision.stacking.outputs import SIDE_REACH, SIDES, TALLEST, USUAL_BOX
from vision.stacking.views import DIE, StationView

MATERIAL = (
    *("colour", "vein", "vein_scale", "vein_contrast", "vein_rarity", "clear", "metal"),
    *("ink", "decal_ink", "gloss", "shine", "pip_metal"),
)
MOST_LOOSE = 8
Shot = Literal["wide", "close", "sharp"]  # the last is for close-ups, and mostly adds dice
# One die in a picture. Its number is 0 if there is none, and tells it from one that replaced it.
SPOT = np.dtype(
    [("number", "i4"), ("kind", "i4"), ("fit", "i4"), ("pixel", "f4", 2), ("size", "f4")]
)
FACTS = np.dtype(
    [
        ("story", "i4"),
        ("tilt", "f4"),
        ("levels", "i4"),
        ("anchor", "f4", 2),  # on the table, in millimetres
        ("anchor_pixel", "f4", 2),
        ("summit", SPOT),
        ("sides", SPOT, 4),
        ("side_pixels", "f4", (4, 2)),  # where the watcher would look for them
        ("loose", SPOT, MOST_LOOSE),
    ]
)


@cache
def _card(seat: int, has_legend: bool, pixels_per_mm: float) -> Array:
    return artwork.texture(seat, pixels_per_mm, LIGHTS if has_legend else ())


@cache
def _cloth(number: int) -> Array:
    return surface(np.random.default_rng(number))


class Story:
    def __init__(self, rng: Random, number: int, shot: Shot) -> None:
        self.rng, self._number = rng, number
        self._is_wide = is_wide = shot == "wide"
        self._is_sharp = shot == "sharp"
        tilt = np.radians(rng.uniform(0, 56) if rng.random() < 0.3 else rng.uniform(17, 47))
        eye = rng.uniform(380, 950) * np.array([0, -np.sin(tilt), np.cos(tilt)])
        angle = rng.uniform(0, 7) if rng.random() < 0.7 else rng.integers(4) * np.pi / 2
        self._station = Station(int(rng.integers(1, 7)), (0, 0), (np.cos(angle), np.sin(angle)))
        self._home = rng.normal(0, 0.25, 2)
        aim = self._home * DIE + rng.normal(0, 1.5 if rng.random() < 0.8 else 10, 2)
        view = StationView.wide(eye, self._station) if is_wide else StationView.close(eye, aim)
        view = view.sharper if self._is_sharp else view
        self._view, self._camera = view, _camera(view)
        self._light, self._table = room_light(rng, self._camera), self._lay_table()
        self._size = 1.0 if rng.random() < 0.6 else rng.uniform(0.75, 1.25)
        self._set = numerals.numbered(rng, "d6") if rng.random() < 0.55 else None
        self._numbers = count(1)
        self._facts: dict[int, tuple[Body, int, int, int]] = {}
        self.tower: list[Body] = []
        self.sides: dict[str, Body] = {}
        self.loose: list[Body] = []
        self._neighbours = self._neighbour() if rng.random() < 0.06 else []
        if self._is_sharp:
            self.set_anchor()
        elif rng.random() < 0.85:
            self.set_anchor()
            for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
                self.add_top(flat=True)
            for _ in range(rng.choice([0, 0, 1, 2])):
                self.add_side()
        for _ in range(rng.integers(4 if is_wide else 2)):
            self.add_loose()

    def step(self) -> None:
        """One thing happens, and now and then the build is nudged or the lamp changes too."""
        rng = self.rng
        chances: dict[Callable[[], None], int] = {
            self.add_top: 34 + 140 * self._is_sharp,
            self.add_side: 28 + 190 * self._is_sharp,
            self.nudge: 7,
            self.push: 7,
            self.topple: 7 + 25 * self._is_wide,
            self.knock_side: 4,
            self.swap: 7,
            self.set_anchor: 2,
            self.add_loose: 3 + 40 * self._is_wide,
        }
        odds = np.array(list(chances.values()))
        happen = list(chances)[rng.choice(len(odds), p=odds / odds.sum())]
        (happen if self.tower else self.set_anchor)()
        if rng.random() < 0.35:
            self.nudge()
        if rng.random() < 0.1:
            self._light = room_light(rng, self._camera)

    def set_anchor(self) -> None:
        anchor = self._die("d6", pipped=0.75, in_set=0.6)
        anchor["centre"][:2] = self._home + self.rng.normal(0, 0.08, 2)
        anchor["turn"] = heading(self._station) @ yaw(self.rng.normal(0, 0.15))
        self.tower, self.sides = [anchor], {}

    def add_top(self, flat: bool = False) -> None:
        rng, below = self.rng, self.tower[-1]
        if below["faces"] == 4 or len(self.tower) == TALLEST:
            self.tower.pop()
            return
        die = self._die(rng.choice([*KINDS[flat:], "d6"]))
        towers.set_on(rng, die, below)
        if die["faces"] == 6 and rng.random() < 0.5:  # many players stack cubes square
            die["turn"] = self.tower[0]["turn"] @ yaw(rng.normal(0, 0.08))
        self.tower.append(die)

    def add_side(self, side: str | None = None) -> None:
        rng = self.rng
        free = [each for each in SIDES if each not in self.sides]
        if not free:
            self.knock_side()
            return
        side, fit = side or rng.choice(free), rng.choice(3, p=(0.82, 0.11, 0.07))
        along = rng.choice([-1, 1]) * rng.uniform(0.55, 0.85) if fit == 1 else rng.normal(0, 0.1)
        die, anchor = self._die(rng.choice(KINDS), fit=fit), self.tower[0]
        towers.set_beside(rng, die, anchor, side, along * 2 * anchor["half"][0])
        gap = rng.uniform(0.5, 0.85) if fit == 2 else rng.choice([0, 0, 0.2]) * rng.random()
        die["centre"] += anchor["turn"] @ (*SIDES[side], 0) * gap
        self.sides[side] = die
        self.loose = [each for each in self.loose if _apart(each, die) > 1.2]

    def add_loose(self, farthest: float = 0) -> None:
        rng, die = self.rng, self._die(self.rng.choice(KINDS))
        middle = self.tower[0]["centre"][:2] if self.tower else self._home
        reach = rng.uniform(2.3, farthest or (8 if self._is_wide else 4.5))
        die["centre"][:2] = middle + yaw(rng.uniform(0, 7))[0, :2] * reach
        die["turn"] = yaw(rng.uniform(0, 7)) @ die["turn"]
        if rng.random() < 0.2:  # still tumbling
            die["turn"] = rotation(rng.normal(size=3), rng.uniform(0, 3)) @ die["turn"]
            die["centre"][2] += 0.2
        if all(_apart(die, other) > 1.2 for other in (*self.loose, *self.sides.values())):
            self.loose = [*self.loose, die][-MOST_LOOSE:]

    def nudge(self) -> None:
        self._slide(self.rng.normal(0, 0.045, 2), self.rng.normal(0, 0.04))
        if len(self.tower) > 1 and self.rng.random() < 0.3:
            self.tower[-1]["turn"] = yaw(self.rng.normal(0, 0.15)) @ self.tower[-1]["turn"]

    def push(self) -> None:
        back = self._home - self.tower[0]["centre"][:2]
        away = yaw(self.rng.uniform(0, 7))[0, :2] * self.rng.uniform(0.4, 1.2)
        self._slide(back if np.linalg.norm(back) > 0.4 else away, self.rng.normal(0, 0.1))

    def topple(self) -> None:
        rng = self.rng
        level = max(len(self.tower) - rng.choice([1, 1, 2, 6]), 1)
        fallen, self.tower = self.tower[level:], self.tower[:level]
        for _ in fallen:
            self.add_side() if rng.random() < 0.15 else self.add_loose(4.5)

    def knock_side(self) -> None:
        if self.sides:
            del self.sides[self.rng.choice(list(self.sides))]
            if self.rng.random() < 0.6:
                self.add_loose(3.5)

    def swap(self) -> None:
        if self.sides and self.rng.random() < 0.5:
            side = self.rng.choice(list(self.sides))
            del self.sides[side]
            self.add_side(side)
        elif len(self.tower) > 1:
            self.tower.pop()
            self.add_top()

    def picture(self) -> tuple[Array, Array]:
        bodies = [*self.tower, *self.sides.values(), *self.loose, *self._neighbours]
        picture, owners = draw(self._camera, self._table, bodies, self._light, decals.atlas())
        if self._is_wide and self.loose and self.rng.random() < 0.3:
            shows = owners == len(bodies) - len(self._neighbours) - 1
            if shows.any():
                sensor.smear(self.rng, picture, shows, self._camera.box(self.loose[-1]), 1)
        facts = np.zeros(1, FACTS)[0]
        facts["story"], facts["tilt"] = self._number, self._view.tilt
        facts["levels"] = len(self.tower)
        for number, die in enumerate(self.loose):
            facts["loose"][number] = self._spot(die)
        if self.tower:
            anchor = self.tower[0]["centre"] * DIE
            around = np.array(list(SIDES.values())) @ self._station.axes * SIDE_REACH
            facts["anchor"], facts["anchor_pixel"] = anchor[:2], self._view.project(anchor)
            facts["side_pixels"] = self._view.project(anchor + np.insert(around, 2, 0, 1))
            facts["summit"] = self._spot(self.tower[-1])
            for side, die in self.sides.items():
                facts["sides"][list(SIDES).index(side)] = self._spot(die)
        return picture, facts

    def _spot(self, die: Body) -> tuple[int, int, int, Array, float]:
        box = self._camera.box(die)
        size = np.log((box[2:] - box[:2]).mean() / USUAL_BOX)
        return *self._facts[id(die)][1:], (box[:2] + box[2:]) / 2, size

    def _die(self, kind: str, fit: int = 0, pipped: float = 0.55, in_set: float = 0.92) -> Body:
        rng = self.rng
        size = self._size * (
            rng.uniform(0.94, 1.06) if rng.random() < 0.8 else rng.uniform(0.8, 1.2)
        )
        if kind == "d6" and rng.random() < pipped:
            die = dice.pipped(rng, size)
        else:
            die = numerals.numbered(rng, kind, size)
            while kind == "d4" and die["faces"] != 4:
                die = numerals.numbered(rng, kind, size)
            numerals.rolled(rng, die)
        if self._set is not None and rng.random() < in_set:
            for part in MATERIAL:
                die[part] = self._set[part]
        self._facts[id(die)] = die, next(self._numbers), KINDS.index(kind), fit
        return die

    def _neighbour(self) -> list[Body]:
        """Another player's tower, between this one and the camera."""
        tower = [self._die("d6", in_set=0)]
        tower[0]["centre"][:2] = self.rng.normal(0, 1.5), -self.rng.uniform(6, 8)
        for kind in self.rng.choice(KINDS[1:], self.rng.integers(3, 6)):
            tower.append(self._die(kind, in_set=0))
            towers.set_on(self.rng, tower[-1], tower[-2])
        return tower

    def _slide(self, by: Array, turn: float) -> None:
        middle, turned = self.tower[0]["centre"] * (1, 1, 0), yaw(turn)
        built = [*self.tower, *self.sides.values()]
        for die in built:
            die["centre"] = turned @ (die["centre"] - middle) + middle + (*by, 0)
            die["turn"] = turned @ die["turn"]
        self.loose = [each for each in self.loose if _apart(each, built[0]) > 2.1]

    def _lay_table(self) -> Array:
        rng, view, station = self.rng, self._view, self._station
        cloth, texels = _cloth(int(rng.integers(400))), rng.uniform(12, 40) / (1 + self._is_wide)
        table = self._camera.lay(cloth, texels, rng.uniform(0, 7), rng.uniform(0, 400))
        if rng.random() < 0.82:
            card = _card(station.seat, rng.random() < 0.8, 0.8 if self._is_wide else 2)
            square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], "f4") * len(card)
            corners = np.insert(station.to_table(sheets.edge(station.seat)), 2, 0, 1)
            warp = cv2.getPerspectiveTransform(
                square - 0.5, view.project(corners).astype("f4") - 0.5
            )
            paper = cv2.convertScaleAbs(card, alpha=rng.uniform(0.6, 0.92), beta=rng.uniform(5, 45))
            cv2.warpPerspective(paper, warp, view.size, table, borderMode=cv2.BORDER_TRANSPARENT)
        return table


def _camera(view: StationView) -> View:
    """The ray caster's form of a view."""
    step = float(np.linalg.norm(view.rays[:, 0]))
    middle = view.rays @ (view.size[0] / 2, view.size[1] / 2, 1)
    distance = float(np.linalg.norm(middle))
    axes = np.vstack([view.rays[:, :2].T / step, middle / distance])
    return View(*view.size, distance / step, view.eye / DIE, axes)


def _apart(one: Body, other: Body) -> float:
    return float(np.hypot(*(one["centre"] - other["centre"])[:2]))


def render(seed: int, stories: int, steps: int, shot: Shot) -> tuple[Array, Array]:
    """Pictures, and the facts of each."""
    pictures, facts = [], []
    for number in range(stories):
        story = Story(np.random.default_rng([seed, number]), number, shot)
        for _ in range(steps):
            picture, fact = story.picture()
            if story.rng.random() < 0.4:
                quality = [cv2.IMWRITE_JPEG_QUALITY, int(story.rng.integers(55, 95))]
                picture = np.asarray(
                    cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
                )
            pictures.append(picture)
            facts.append(fact)
            story.step()
    return np.stack(pictures), np.array(facts, FACTS)
