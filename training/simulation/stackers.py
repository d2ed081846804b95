"""People at a game of DICE: their dice, their hands, and what else they do at the table.

Each action is a generator that yields once for every frame. Lengths are in die widths.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from training.render import dice, numerals
from training.render.bodies import Array, Body, yaw
from training.render.hands import Hand
from training.simulation import towers
from training.simulation.gaming_table import MM, RATE, GamingTable, Overlay, heading
from training.stacking.hands import showing
from vision.geometry import Station
from vision.reader.outputs import KINDS

Action = Iterator[None]
MATERIAL = ("colour", "vein", "vein_scale", "vein_contrast", "vein_rarity", "clear", "metal")
INK = ("decal_ink", "gloss", "shine", "pip_metal")
PINCH, FLAT = 0.85, 0.08  # how far the fingers are curled
TALLEST = 6  # dice in a tower
AWAY = 17  # how far a hand draws back


def wait(seconds: float) -> Action:
    yield from [None] * round(seconds * RATE)


def together(*actions: Action) -> Action:
    going = list(actions)
    while going := [action for action in going if next(action, True) is None]:
        yield


class Stacker:
    def __init__(self, table: GamingTable, station: Station, size: float = 1) -> None:
        self.table, self.station, self.size = table, station, size
        self.rng = rng = table.rng
        self.spot, self._heading = np.array([*station.anchor, 0]) / MM, heading(station)
        self._hand, self._sprites = Hand.random(rng), dict[tuple[float, float, int], Overlay]()
        self._bearing = float(np.arctan2(*station.facing[::-1]) + rng.uniform(-0.45, 0.45))
        self._set = numerals.numbered(rng, "d6") if rng.random() < 0.5 else None  # all of a colour
        self.tower: list[Body] = []
        self.sides: dict[str, Body] = {}
        self.fallen: list[Body] = []
        self.spares: list[Body] = []
        self._bag: list[tuple[str, Body, Body]] = []  # each die's kind, as made and as last used
        for _ in range(rng.integers(4)):
            self.put_spare_down()

    def pick(self, kind: str) -> Body:
        """One of the player's dice that is not on the table."""
        rng, in_use = self.rng, {id(die) for die in self.table.dice}
        free = [n for n, own in enumerate(self._bag) if own[0] == kind and id(own[2]) not in in_use]
        is_used = free and rng.random() < 0.75
        made = self._bag.pop(rng.choice(free))[1] if is_used else self._new_die(kind)
        die = made.copy()
        if die["decal"].any():
            numerals.rolled(rng, die)
        elif is_used:
            dice.show(rng, die, int(rng.integers(1, 7)))
        self._bag.append((kind, made, die))
        return die

    def _new_die(self, kind: str) -> Body:
        rng = self.rng
        size = self.size * rng.uniform(0.95, 1.05)
        if kind == "d6" and rng.random() < 0.5:
            return dice.pipped(rng, size)
        die = numerals.numbered(rng, kind, size)
        while kind == "d4" and die["faces"] != 4:
            die = numerals.numbered(rng, kind, size)
        if self._set is not None:
            for part in MATERIAL + INK:
                die[part] = self._set[part]
        return die

    def put_spare_down(self) -> None:
        rng, die = self.rng, self.pick(self.rng.choice(KINDS))
        place = (rng.choice([-1, 1]) * rng.uniform(3.2, 5.5), rng.uniform(-3.5, 1), 0)
        die["centre"] += self.spot + self._heading @ place
        die["turn"] = yaw(rng.uniform(0, 7)) @ die["turn"]
        if all(np.linalg.norm(die["centre"] - other["centre"]) > 1.6 for other in self.table.dice):
            self.spares.append(die)
            self.table.dice.append(die)

    @property
    def built(self) -> list[Body]:
        return [*self.tower, *self.sides.values()]

    @property
    def free_places(self) -> list[str]:
        """To choose from at random, so the top comes as often as all the sides and more."""
        sides = [side for side in towers.SIDES if side not in self.sides]
        is_flat = self.tower[-1]["faces"] > 4 and len(self.tower) < TALLEST
        return sides + ["top"] * 5 * int(is_flat)

    def remove(self, gone: Sequence[Body]) -> None:
        def kept(bodies: Sequence[Body]) -> list[Body]:
            return [body for body in bodies if all(body is not other for other in gone)]

        self.table.dice, self.tower = kept(self.table.dice), kept(self.tower)
        self.sides = {side: die for side, die in self.sides.items() if kept([die])}

    def shift(self, by: Array, turn: float = 0) -> None:
        """Slide the whole build."""
        middle = self.tower[0]["centre"] * (1, 1, 0)
        for die in self.built:
            die["centre"] = yaw(turn) @ (die["centre"] - middle) + middle + (*by, 0)
            die["turn"] = yaw(turn) @ die["turn"]

    # Hands.

    def reach(
        self,
        target: Array,
        hold: float,
        arriving: Callable[[], object] = lambda: None,
        leaving: Callable[[], object] = lambda: None,
        curl: float = PINCH,
        bearing: float | None = None,
        fingers: int = 0,
    ) -> Action:
        """Bring a pinch, a flat palm or so many fingers to a point; stay there; and draw back."""
        rng, table = self.rng, self.table
        bearing = self._bearing if bearing is None else bearing
        along, drawn_at = yaw(bearing)[:, 0], self.spot + (0, 0, 2)
        if (curl, bearing, fingers) not in self._sprites:
            grip = along * 0.8 + (0, 0, 1) if curl == FLAT else along * -1.1 + (0, 0, 2.7)
            limbs = self._hand.posed(drawn_at + grip, bearing, curl)
            if fingers:
                limbs, _ = showing(rng, self._hand, fingers, drawn_at + (0, 0, 1), bearing)
            self._sprites[curl, bearing, fingers] = table.cut_out(limbs)
        key = object()

        def show(back: float) -> None:
            point = target - along * AWAY * back + (0, 0, 2 * back)
            shift = table.view.project(point) - table.view.project(drawn_at)
            table.overlays[key] = (
                self._sprites[curl, bearing, fingers],
                shift + rng.normal(0, 0.8, 2),
            )

        for back in np.arange(1 - rng.random() / 3, 0, -1 / RATE / rng.uniform(0.3, 0.55)):
            show(back**2)
            yield
        arriving()
        for _ in range(max(round(hold * RATE), 1)):
            show(0)
            yield
        leaving()
        step = 1 / RATE / rng.uniform(0.3, 0.55)
        for back in np.arange(step * rng.random(), 1, step):
            show(back**1.5)
            yield
        del table.overlays[key]

    def _hold(self) -> float:
        return float(self.rng.uniform(*(2.5, 4) if self.rng.random() < 0.03 else (0.4, 1)))

    def clear(self) -> Action:
        yield from self.reach(self.spot + (0, 0, 1), 0.4, leaving=self._sweep)

    def gather(self) -> Action:
        """Pick up the dice that have fallen."""
        yield from self.reach(self.spot + (0, 0, 1), 0.6, leaving=lambda: self.remove(self.fallen))

    def _sweep(self) -> None:
        self.remove([*self.built, *self.fallen])
        self.fallen = []

    def set_anchor(self, keep: bool, fingers: int = 0, seconds: float = 0) -> Action:
        """Take the old build away and set an anchor, or `keep` the old one. Fingers may stay."""
        anchor = self.tower[0] if keep and self.tower else self.pick("d6")
        if not (keep and self.tower):
            anchor["centre"][:2] = self.spot[:2] + self.rng.normal(0, 0.2, 2)
            anchor["turn"] = self._heading @ yaw(self.rng.normal(0, 0.12))

        def swap() -> None:
            self._sweep()
            self.tower = [anchor]
            self.table.dice.append(anchor)

        hold = seconds or self.rng.uniform(0.5, 0.8)
        yield from self.reach(anchor["centre"], hold, swap, fingers=fingers)

    def rest_fingers(self, fingers: int, seconds: float) -> Action:
        tip = self.tower[0]["centre"] + (*self.rng.normal(0, 0.25, 2), 0)
        yield from self.reach(tip, seconds, fingers=fingers)

    def place(
        self, kind: str, place: str, along: float = 0, leaving: Callable[[], object] = lambda: None
    ) -> Action:
        rng, die = self.rng, self.pick(kind)
        if place == "top":
            towers.set_on(rng, die, self.tower[-1])
        else:
            towers.set_beside(rng, die, self.tower[0], place, along + rng.normal(0, 0.06))

        def set_down() -> None:
            if place == "top":
                self.tower.append(die)
            else:
                self.sides[place] = die
            self.table.dice.append(die)
            if rng.random() < 0.3:  # nobody's hand is quite steady
                self.shift(rng.normal(0, 0.03, 2), rng.normal(0, 0.015))

        yield from self.reach(die["centre"].copy(), self._hold(), set_down, leaving)

    def take_back(self, place: str) -> Action:
        die = self.tower[-1] if place == "top" else self.sides[place]
        yield from self.reach(die["centre"], 0.4, leaving=lambda: self.remove([die]))

    def knock(self, side: str) -> Action:
        """Brush a side die away, and then put it back."""
        die = self.sides[side]
        home = die["centre"].copy()
        out = (home - self.tower[0]["centre"]) * (1, 1, 0) * self.rng.uniform(1.3, 3)

        def slide(to: Array) -> None:
            die["centre"] = to

        yield from self.reach(home, 0.3, lambda: slide(home + out))
        yield from wait(2)
        yield from self.reach(home, 0.5, lambda: slide(home))

    def push(self, by: Array) -> Action:
        turn = self.rng.normal(0, 0.06)
        yield from self.reach(self.tower[0]["centre"].copy(), 0.5, lambda: self.shift(by, turn))

    def hover(self, seconds: float, curl: float) -> Action:
        height = towers.summit(self.tower[-1]) + self.rng.uniform(0.5, 1.5) * (curl == FLAT)
        over = self.spot + (*self.rng.normal(0, 0.3, 2), height)
        yield from self.reach(over, seconds, curl=curl)

    def rest_hand(self) -> Action:
        """Leave a hand lying by the card, and perhaps a die."""
        place = self.spot + self._heading @ (self.rng.choice([-5.5, 5.5]), -3, 0.5)
        leave = self.put_spare_down if len(self.spares) < 4 else lambda: None
        yield from self.reach(place, self.rng.uniform(0.5, 3), leaving=leave)

    def reach_over(self, other: "Stacker") -> Action:
        """Reach for something beyond another player's build."""
        way = (other.spot - self.spot) / np.linalg.norm(other.spot - self.spot)
        target = other.spot + way * self.rng.uniform(0, 9) + (0, 0, len(other.tower) + 1)
        seconds = self.rng.choice([0.3, 0.8, 1.5, 3.6])
        yield from self.reach(target, seconds, curl=FLAT, bearing=float(np.arctan2(way[1], way[0])))

    # Falls.

    def topple(self, level: int) -> Action:
        """The tower comes down, from `level` up."""
        falling, self.tower = self.tower[level:], self.tower[:level]
        self.fallen += falling
        others = [die for die in self.table.dice if all(die is not each for each in falling)]
        near = [die for die in others if np.linalg.norm(die["centre"] - self.spot) < 9]
        for poses in towers.topple(self.rng, falling, near, RATE):
            for die, pose in zip(falling, poses, strict=True):
                die["centre"], die["turn"] = pose.centre, pose.turn
            yield


def unsteady_light(table: GamingTable, stackers: Sequence[Stacker]) -> Action:
    """For ever: the exposure jumps, people lean over the table, and a seat's LED blinks."""
    rng, usual = table.rng, table.exposure
    while True:
        yield from wait(rng.uniform(2, 8))
        spot, luck = stackers[int(rng.integers(len(stackers)))].spot, rng.random()
        if luck < 0.3:
            table.exposure = usual * rng.uniform(0.75, 1.3)
            continue
        middle, is_led = spot + (*rng.normal(0, 3, 2), 0), luck < 0.65
        glow, shade = np.roll((1.5, 1.1, 1), rng.integers(3)), np.full(3, rng.uniform(0.55, 0.8))
        patch = table.patch(middle, 7, glow if is_led else shade)
        drift = rng.normal(0, 8, 2) * (not is_led)
        for frame in range(rng.integers(RATE, 3 * RATE)):
            if not is_led or frame % 4 < 2:
                table.overlays["light"] = patch, drift * frame
            yield
            table.overlays.pop("light", None)
