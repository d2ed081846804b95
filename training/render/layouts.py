"""Where dice lie in a scene: apart, touching, in rows, in towers, leaning or still rolling."""

from dataclasses import dataclass, field

import numpy as np

from training.render import colours, decals, dice, numerals
from training.render.bodies import BOX, TOP, Array, Body, Random, box, hull, rotation, yaw
from training.render.stage import View

WALL = 9  # half the length of a tray's wall
UPWARD = np.array([0.0, 0, 1])
BAG = (*["d4", "d6", "d8", "d20"] * 3, *["d10", "d100", "d12"] * 2)


@dataclass
class Placed:
    body: Body
    beneath: list["Placed"] = field(default_factory=list)  # the dice that carry it, top first
    covered: bool = False
    cocked: bool = False
    rolling: bool = False


def reach(body: Body, direction: Array) -> float:
    """How far a body extends from its centre in a direction."""
    return float(
        min(((hull(body) - body["centre"]) @ direction).max() + body["rounding"], body["ball"])
    )


def _gaps(a: Body, b: Body, direction: Array) -> tuple[Array, Array]:
    """For each axis that might part two bodies: the gap along it, and its share of a direction."""
    axes = np.vstack([direction, *(x["normal"][: x["faces"]] @ x["turn"].T for x in (a, b))])
    axes *= np.where(axes @ direction < 0, -1, 1)[:, None]
    near = np.minimum(((hull(a) - a["centre"]) @ axes.T).max(0) + a["rounding"], a["ball"])
    far = np.minimum(((b["centre"] - hull(b)) @ axes.T).max(0) + b["rounding"], b["ball"])
    return axes @ (b["centre"] - a["centre"]) - near - far, axes @ direction


def overlap(a: Body, b: Body) -> bool:
    apart = b["centre"] - a["centre"]
    gap = float(apart @ apart) ** 0.5
    near = gap < a["ball"] + b["ball"]
    return bool(near and _gaps(a, b, apart / (gap + 1e-9))[0].max() < -0.03)


def _against(die: Body, other: Body, direction: Array, gap: float = 0) -> None:
    """Slide a die out from inside another body, along the table, until they only touch."""
    gaps, shares = _gaps(other, die, direction)
    die["centre"] += direction * ((-gaps / np.maximum(shares, 1e-3))[shares > 0.1].min() + gap)


class Layout:
    """Dice that are added one by one. Any that would pass through something is left out."""

    def __init__(
        self, rng: Random, view: View, others: list[Body], ground: Array, numbered: float = 0
    ) -> None:
        """`numbered` is the share of dice with numerals, and `ground` the table's colour."""
        self.rng, self.view, self.others = rng, view, others
        self.placed: list[Placed] = []
        self.choices = 1  # of places for each new die, which takes the loneliest
        self.unusual = 0.0  # the share of dice of rarer sorts
        self._ground, self._numbered = ground, numbered
        self._variety, self._make = rng.choice([0.2, 1, 1]), None

    def die(self, cube: bool = False, flat_top: bool = False) -> Body:
        """One more die at the origin, often of the last one's make, showing any face."""
        rng, make = self.rng, self._make
        while (
            make is None
            or (make is self._make and rng.random() < self._variety)
            or (cube and make["kind"] != 6)
            or (flat_top and make["kind"] == 4)
        ):
            size = np.exp(rng.normal(0, rng.choice([0.03, 0.17])))
            if rng.random() < self._numbered:
                make = numerals.numbered(rng, rng.choice(BAG), size**0.6)
            else:
                make = dice.pipped(rng, size, self._ground if rng.random() < 0.07 else None)
        self._make, die = make, make.copy()
        die["vein_seed"] += 0.8 * rng.integers(20)
        if die["pips"].any():
            dice.show(rng, die, int(rng.integers(1, 7)))
            _brand(rng, die)
        else:
            if self.unusual and die["kind"] == 10:
                numerals.reshape_d10(rng, die)
            numerals.rolled(rng, die)
        if self.unusual and rng.random() < self.unusual:
            self._restyle(die)
        die["turn"] = yaw(rng.uniform(0, 7)) @ die["turn"]
        return die

    def _restyle(self, die: Body) -> None:
        if die["pips"].any():
            dice.restyle(self.rng, die)
        elif self.rng.random() < 0.65:
            numerals.engrave(self.rng, die)
        else:  # of the table's colour, so that only its numerals show
            die["colour"], die["vein_contrast"], die["clear"] = self._ground**2, 0, 0
            die["decal_ink"] = colours.ink_for(self.rng, self._ground) ** 2

    def add(self, die: Placed) -> bool:
        bodies = self.others + [placed.body for placed in self.placed]
        fits = self.view.steepness(die.body["centre"]) < 60
        if fits := fits and not any(overlap(die.body, other) for other in bodies):
            self.placed.append(die)
        return fits

    def anywhere(self, die: Body, headroom: float = 0) -> Placed:
        view = self.view
        pixels = view.focal / np.linalg.norm(view.eye)
        low, high = 0.8 * pixels, np.array([view.width, view.height]) - 0.8 * pixels
        corner = low, min(low + headroom * pixels, high[1] - 1)
        places = self.rng.uniform(corner, high, (self.choices, 2))
        if self.placed and self.choices > 1:
            taken = view.project(np.array([other.body["centre"] for other in self.placed]))
            apart = np.linalg.norm((places[:, None] - taken) * (1, 0.6), axis=2).min(axis=1)
            places = places[np.argsort(-apart)]
        die["centre"][:2] = view.on_table(*places[0])[:2]
        return Placed(die)

    def beside(self, other: Body, direction: Array | None = None, square: float = 0.5) -> bool:
        """Put a die up against another, face to face or at any angle."""
        rng, die = self.rng, self.die()
        way = yaw(rng.uniform(0, 7))[0] if direction is None else direction
        cubes = die["shape"] == other["shape"] == BOX and other["turn"][2, 2] > 0.99
        if cubes and rng.random() < square:
            die["turn"] = yaw(rng.normal(0, 0.05)) @ other["turn"]
            sides = np.vstack([other["turn"].T[:2], -other["turn"].T[:2]])
            way = sides[(sides @ way).argmax()]
        die["centre"][:2] = other["centre"][:2] + rng.normal(0, 0.04, 2)
        _against(die, other, way, rng.exponential(0.05))
        return self.add(Placed(die))

    def loose(self, crowding: float = 0) -> bool:
        if self.placed and self.rng.random() < crowding:
            return self.beside(self.placed[self.rng.integers(len(self.placed))].body)
        return self.add(self.anywhere(self.die()))

    def squared(self) -> None:
        """A cube that is set square to the picture, as for its portrait."""
        die = self.die(cube=True)
        die["turn"] = yaw(self.rng.integers(4) * np.pi / 2 + self.rng.normal(0, 0.05))
        self.add(self.anywhere(die))

    def row(self, length: int) -> None:
        """Dice in a line that runs away from the camera, as a tower's picture does."""
        first = self.anywhere(self.die(), headroom=length)
        away = (first.body["centre"] - self.view.eye) * (1, 1, 0)
        away = yaw(self.rng.normal(0, 0.12)) @ away / np.linalg.norm(away)
        square = self.rng.choice([0, 1])
        if square and first.body["shape"] == BOX:
            first.body["turn"] = yaw(np.arctan2(away[1], away[0]))
        if self.add(first):
            all(self.beside(self.placed[-1].body, away, square) for _ in range(length - 1))

    def block(self) -> None:
        """Cubes of one make packed square, as they come in their box."""
        rng, first = self.rng, self.anywhere(self.die(cube=True)).body
        pitch, variety = 2 * first["half"][0] * rng.uniform(1, 1.05), self._variety
        self._variety = 0
        for place in np.ndindex(*rng.integers((1, 2), 4)):
            die = self.die(cube=True)
            die["turn"] = yaw(rng.normal(0, 0.015)) @ first["turn"]
            die["centre"] = first["centre"] + first["turn"] @ (*place, 0) * pitch
            self.add(Placed(die))
        self._variety = variety

    def tower(self, height: int) -> None:
        rng = self.rng
        below = self.anywhere(self.die(rng.random() < 0.6, flat_top=True), headroom=0.7 * height)
        if not self.add(below):
            return
        base, square, slack = below.body, rng.random() < 0.3, rng.choice([0.03, 0.07, 0.12])
        for level in range(1, height):
            die, floor = self.die(flat_top=level < height - 1), below.body
            if square and die["shape"] == floor["shape"] == BOX:
                die["turn"] = yaw(rng.normal(0, 0.1)) @ floor["turn"]
            shift = rng.normal(0, slack if floor["shape"] == BOX else 0.03, 2)
            die["centre"] += floor["centre"] + (*shift, floor["inradius"] or floor["half"][2])
            above = Placed(die, [below, *below.beneath])
            if not self.add(above):
                break
            below.covered, below = True, above
        for _ in range(rng.choice([0, 0, 0, 1, 1, 3])):
            self.beside(base, square=0.8)

    def bridge(self) -> None:
        """A die across two others."""
        left = self.anywhere(self.die(cube=True), headroom=1)
        right, top = Placed(left.body.copy()), Placed(self.die(), [left])
        step = left.body["turn"][:, 0] * (2 * left.body["half"][0] + 0.02)
        right.body["centre"] += step
        top.body["centre"] += left.body["centre"] + step * self.rng.uniform(0.2, 0.5)
        top.body["centre"][2] += left.body["half"][2]
        if self.add(left) and self.add(right) and self.add(top):
            left.covered = True

    def leaning(self, degrees: float, cube: bool = True) -> bool:
        """A die tipped against a wall, another die or something small. At 0° it lies flat there."""
        rng, die = self.rng, self.die(cube)
        walls = [other for other in self.others if other["half"][0] == WALL]
        if walls and rng.random() < 0.5:
            prop = walls[rng.integers(len(walls))]
            way = prop["turn"][:, 1] * (1 if prop["turn"][:, 1] @ prop["centre"] < 0 else -1)
            along = prop["turn"][:, 0] * rng.uniform(-3, 3)
        else:
            small = rng.random() < 0.2
            half = (*rng.uniform(0.15, 0.6, 2), rng.uniform(0.06, 0.25))
            prop = box(half, 0.06, colours.any_colour(rng) ** 2) if small else self.die(cube=True)
            prop["turn"] = yaw(rng.uniform(0, 7))
            if not self.add(self.anywhere(prop)):
                return False
            if small:
                self.others.append(self.placed.pop().body)
            way = prop["turn"][:, rng.integers(2)] * rng.choice([-1, 1])
            along = np.cross(way, UPWARD) * rng.normal(0, 0.2)
        if die["shape"] == BOX and rng.random() < 0.75:  # on an edge, and not on a corner
            die["turn"] = yaw(rng.normal(0, 0.15)) @ prop["turn"]
        tip = np.radians(degrees) * rng.choice([-1, 1])
        die["turn"] = rotation(np.cross(way, UPWARD), tip) @ die["turn"]
        die["centre"] = prop["centre"] + along
        die["centre"][2] = reach(die, -UPWARD)
        _against(die, prop, way)
        return self.add(Placed(die, cocked=degrees > 0))

    def rolling(self) -> None:
        die = self.anywhere(self.die()).body
        die["turn"] = rotation(self.rng.normal(size=3), self.rng.uniform(0, 3)) @ die["turn"]
        die["centre"][2] = reach(die, -UPWARD) + self.rng.exponential(0.4)
        self.add(Placed(die, rolling=True))


def _brand(rng: Random, die: Body) -> None:
    """Some pipped dice have a logo or a brand name."""
    extra, face = rng.random(), TOP if rng.random() < 0.5 else rng.integers(4)
    if extra < 0.1:
        die["pips"][face], die["decal"][face] = 0, decals.LOGOS + rng.integers(decals.EACH)
        die["decal_size"] *= rng.uniform(0.6, 0.9)
    elif extra < 0.3:
        die["decal"][:6][die["pips"][:6] == 1] = decals.BRANDS + rng.integers(decals.EACH)
        if die["six_spread"][0] > 0.55 * die["half"][0]:  # a casino's serial number
            die["decal"][:6][die["pips"][:6] == 6] = decals.SERIALS + rng.integers(decals.EACH)
        die["decal_size"] *= rng.uniform(0.75, 0.95)
        die["decal_ink"] = colours.ink_for(rng, die["colour"] ** 0.5) ** 2
