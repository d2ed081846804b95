"""What people do at a tray. Each action yields the frames that the camera takes of it."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from training.render import dice
from training.render.bodies import BOX_NORMALS, Array, Body, rotation, turn_onto, yaw
from training.simulation import physics
from training.simulation.physics import Launch, Pose
from training.simulation.studio import CUP, SIZE, WALL, Studio
from vision.events import Frame

Film = Iterator[Frame]
Way = Literal["hand", "tower", "drop"]


def value(die: Body) -> int:
    return int(die["pips"][(BOX_NORMALS @ die["turn"][2]).argmax()])


def _posed(die: Body, pose: Pose) -> Body:
    die = die.copy()
    die["centre"], die["turn"] = pose.centre, pose.turn
    return die


class Player:
    def __init__(self, studio: Studio, make: Body | None = None) -> None:
        self.studio, self.rng = studio, studio.rng
        self.make = dice.pipped(self.rng) if make is None else make
        self.dice: list[Body] = []  # those on the table
        self.thrown: list[int] = []  # the values of the last throw
        self.rest_at = 0.0
        self._grip: Array | None = None
        self._reach = np.array([np.cos(studio.bearing), np.sin(studio.bearing), 0])
        self._felt_grip = self.rng.uniform(0.25, 0.6)
        self._away = -self._reach * 19

    def wait(self, seconds: float) -> Film:
        for _ in range(round(seconds * self.studio.rate)):
            yield self.studio.film([self.dice], self._grip)

    def flash(self, seconds: float) -> Film:
        """A coloured LED blinks on the tray."""
        usual = self.studio.gain
        for blink in range(round(seconds * 6)):
            self.studio.gain = usual * (
                1 + 0.6 * np.eye(3)[self.rng.integers(3)] * (blink % 2 == 0)
            )
            yield from self.wait(1 / 6)
        self.studio.gain = usual

    def change_light(self) -> Film:
        self.studio.gain = self.rng.uniform(0.55, 1.15) * self.rng.uniform(0.9, 1.1, 3)
        yield from self.wait(0.5)

    def _move(
        self, target: Array, seconds: float, holding: Sequence[Body] = (), turning: float = 0
    ) -> Film:
        """The fingers turn what they are `holding` by so many radians a second."""
        axis = self.rng.normal(size=3) if turning else np.ones(3)
        start = self._away if self._grip is None else self._grip
        self._grip = start
        for share in np.linspace(0, np.pi, max(round(seconds * self.studio.rate), 2) + 1)[1:]:
            grip = start + (target - start) * (1 - np.cos(share)) / 2
            for die in holding:
                die["centre"][:2] += (grip - self._grip)[:2]
                die["turn"] = rotation(axis, turning / self.studio.rate) @ die["turn"]
            self._grip = grip
            yield self.studio.film([self.dice], grip)

    def withdraw(self, holding: Sequence[Body] = ()) -> Film:
        if self._grip is not None:
            yield from self._move(self._away, self.rng.uniform(0.25, 0.45), holding)
        self._grip = None

    def cover(self) -> Film:
        """Hold a hand over the dice, and take it away."""
        yield from self._move(self.dice[0]["centre"] + self._reach, 0.35)
        yield from self.wait(self.rng.uniform(0.1, 0.8))
        yield from self.withdraw()

    def collect(self, which: Sequence[Body] | None = None) -> Film:
        """Pick dice up one at a time. The last may show between the fingers as it leaves."""
        wanted, shown = list(self.dice if which is None else which), []
        for die in wanted:
            pinched = die is wanted[-1] and self.rng.random() < 0.5
            yield from self._move(die["centre"] + self._reach * (-2.6 if pinched else 1), 0.27)
            if pinched:
                shown = [die]
            else:
                self.dice = [other for other in self.dice if other is not die]
        yield from self.withdraw(shown)
        self.dice = [die for die in self.dice if all(die is not gone for gone in wanted)]

    def _free_place(self, near: Array | None = None, within: float = 0) -> Array:
        half = self.studio.in_view - 0.8
        while True:
            place = self.rng.uniform(-half, half)
            if near is not None:
                place = (near[:2] + self.rng.uniform(-within, within, 2)).clip(-half, half)
                within += 0.02
            if all(np.hypot(*die["centre"][:2] - place) > 1.45 for die in self.dice):
                return np.array([*place, 0.5])

    def slide(self, die: Body, within: float) -> Film:
        """Push a die with the fingertips, turning it a little."""
        step = self._free_place(die["centre"], within) - die["centre"]
        grip = die["centre"] - self._reach * self.rng.uniform(1, 3)
        yield from self._move(grip, 0.3)
        die["turn"] = yaw(self.rng.normal(0, 0.4)) @ die["turn"]
        yield from self._move(grip + step, 0.3, [die])

    def set_down(self, count: int) -> Film:
        for _ in range(count):
            die = _posed(self.make, Pose(self._free_place(), self._flat()))
            yield from self._move(die["centre"] - self._reach * self.rng.uniform(-1, 2.4), 0.35)
            self.dice.append(die)
            yield from self.wait(0.15)
        yield from self.withdraw()

    def carry_in(self, die: Body | None = None) -> Film:
        """Set a die down from the fingertips, in plain sight. One that lay there is turned over."""
        rng, tips = self.rng, self._reach * self.rng.uniform(2.2, 3.6)
        if die is None:
            self._grip = self._away if self._grip is None else self._grip
            die = _posed(
                self.make, Pose((self._grip + tips) * (1, 1, 0) + (0, 0, 0.5), self._flat())
            )
            others, place = list(self.dice), self._free_place()
            self.dice.append(die)
        else:
            others, place = (
                [d for d in self.dice if d is not die],
                self._free_place(die["centre"], 2),
            )
            yield from self._move(die["centre"] - tips, 0.3)
        self.dice = [*others, die]
        for _ in range(rng.integers(3)):
            waver = place + (*rng.normal(0, 1, 2), 0)
            yield from self._move(waver - tips, rng.uniform(0.2, 0.5), [die], rng.uniform(0, 6))
        die["turn"] = self._flat()
        yield from self._move(place - tips, rng.uniform(0.2, 0.6), [die])
        yield from self.wait(rng.uniform(0, 0.3))

    def push(self, die: Body) -> Film:
        """Jog a die, so that it slides on a little by itself."""
        step = self._free_place(die["centre"], 1.5) - die["centre"]
        yield from self._move(die["centre"] - self._reach * 3, 0.3)
        frames, start = max(round(0.15 * self.studio.rate), 2), die["centre"].copy()
        for share in np.linspace(0, 1, frames + 1)[1:]:
            die["centre"] = start + step * (1 - (1 - share) ** 2)
            die["turn"] = yaw(0.5 / frames) @ die["turn"]
            yield self.studio.film([self.dice], self._grip)
        yield from self.withdraw()

    def throw_from_cup(self, count: int, wanted: list[int] | None = None) -> Film:
        """Slam a cup down, and lift it off dice that were never seen to move."""
        room = np.maximum(self.studio.in_view - CUP - 1, 0)
        middle = np.array([*self.rng.uniform(-room, room), 0.5])
        self.studio.cup = tuple(self.rng.integers(20, 130, 3).tolist())
        yield from self._move(middle, 0.3)
        for index in range(count):
            die = _posed(self.make, Pose(self._free_place(middle, 0.6 * CUP), self._flat()))
            top = int((BOX_NORMALS @ die["turn"][2]).argmax())
            dice.show(self.rng, die, wanted[index] if wanted else int(self.rng.integers(1, 7)), top)
            self.dice.append(die)
        self.thrown = sorted(map(value, self.dice[-count:]))
        yield from self.wait(self.rng.uniform(0.2, 0.8))
        yield from self.withdraw()
        self.studio.cup, self.rest_at = None, self.studio.at

    def stack(self, below: Body) -> Film:
        """Set one more die on top of another."""
        die = _posed(self.make, Pose(below["centre"] + (0, 0, 1), self._flat()))
        yield from self._move(die["centre"] + self._reach, 0.35)
        self.dice.append(die)
        yield from self.wait(0.15)
        yield from self.withdraw()

    def topple(self) -> Film:
        """The highest die is jolted off its tower, with no hand in view."""
        top = max(self.dice, key=lambda die: die["centre"][2])
        push = -top["centre"] * (1, 1, 0) / np.hypot(*top["centre"][:2]) * 12
        launches = [
            Launch(Pose(die["centre"], die["turn"]), push * (die is top), np.zeros(3))
            for die in self.dice
        ]
        for poses in physics.roll(launches, self.studio.half, WALL, 0.5, self.studio.rate):
            self.dice = [_posed(*pair) for pair in zip(self.dice, poses, strict=True)]
            yield self.studio.film([self.dice])

    def _flat(self) -> Array:
        upward = turn_onto(BOX_NORMALS[self.rng.integers(6)], (0, 0, 1))
        return np.asarray(yaw(self.rng.uniform(0, 7)) @ upward)

    def _launches(self, count: int, escapes: bool, way: Way) -> list[Launch]:
        rng, side = self.rng, np.cross(self._reach, (0, 0, 1))
        start = -self._reach * (min(self.studio.half) - 2) + side * rng.uniform(-1, 1)
        if way == "drop":
            start = np.array([*rng.uniform(-0.4, 0.4, 2) * self.studio.half, 0])
        launches = [
            Launch(Pose(d["centre"], d["turn"]), np.zeros(3), np.zeros(3)) for d in self.dice
        ]
        for index in range(count):
            offset = side * (index % 3 - 1) * 1.5 + (0, 0, 2.3 + index // 3 * 1.8)
            velocity = self._reach * rng.uniform(16, 40) + rng.normal(0, 5, 3)
            if way == "tower":  # low and slow, off the end of a chute
                offset = side * (index % 3 - 1) * 1.5 + self._reach * (index // 3) * 1.8 + (0, 0, 1)
                velocity *= 0.45
            elif way == "drop":  # let go from a few centimetres up
                velocity = rng.normal(0, 2.5, 3)
            if escapes and index == 0:
                velocity = yaw(rng.normal(0, 0.6)) @ velocity * rng.uniform(0.8, 1.6)
                velocity[2] = rng.uniform(20, 50)
            turn = rotation(rng.normal(size=3), rng.uniform(0, 7))
            launches.append(Launch(Pose(start + offset, turn), velocity, rng.normal(0, 22, 3)))
        return launches

    def _place(self, pose: Pose) -> str:
        """Where a die ended: in the tray, beside it, gone from view, or somewhere in between."""
        out = (abs(pose.centre[:2]) - self.studio.half).max()
        beyond = (
            abs(self.studio.view.project(pose.centre) - np.array(SIZE) / 2) - np.array(SIZE) / 2
        ).max()
        if beyond > 40:
            return "gone"
        if abs(pose.turn[2]).max() < 0.995 or pose.centre[2] > 0.6 or beyond > -22:
            return "between"
        return "tray" if out < 0 else "beside"

    def _find_throw(
        self, count: int, stray: str | None, wanted: list[int] | None, half: int, way: Way
    ) -> list[list[Pose]]:
        """Throw unseen until the dice land flat where they should, and leave lying dice alone."""
        old, tray = len(self.dice), (self.studio.half, WALL, self._felt_grip)
        escape = None
        for _ in range(5000):
            launches = self._launches(count, stray is not None, way)
            if escape and self.rng.random() < 0.9:
                launches[old] = escape
            elif stray and self._place(physics.roll([launches[old]], *tray, 10)[-1][0]) != stray:
                continue  # trying the stray die alone is much quicker
            escape = launches[old] if stray else None
            film = physics.roll(launches, *tray, self.studio.rate * 8)
            ends = film[-1]
            kept = all(
                np.allclose(e.turn[2], d["turn"][2], atol=0.1)
                for e, d in zip(ends, self.dice, strict=False)
            )
            places = [self._place(launch.pose) for launch in launches[:old]]
            places += [stray or "tray"] + ["tray"] * (count - 1)
            if (
                kept
                and ends[-1].centre[0] * half >= 0
                and [self._place(end) for end in ends] == places
            ):
                break
        else:
            raise RuntimeError("No throw lands as asked in this tray.")
        for index in range(count):
            die, top = self.make.copy(), int((BOX_NORMALS @ ends[old + index].turn[2]).argmax())
            dice.show(self.rng, die, wanted[index] if wanted else int(self.rng.integers(1, 7)), top)
            self.dice.append(die)
        return film

    def throw(
        self,
        count: int,
        wanted: list[int] | None = None,
        stray: str | None = None,
        half: int = 0,
        way: Way = "hand",
    ) -> Film:
        """Throw from a hand in view or out of it, down a dice tower, or by a gentle drop.

        One `stray` die ends "beside" the tray or "gone". `half` is -1 for left, 1 for right.
        """
        lying = list(self.dice)
        film = self._find_throw(count, stray, wanted, half, way)
        bodies, self.dice = self.dice, lying
        release = film[0][-1].centre - self._reach * 2.5
        in_view = {"hand": self.rng.random() < 0.6, "tower": False, "drop": True}[way]
        if in_view:
            yield from self._move(release, 0.3)
        for index in [*range(1, len(film), 8), len(film) - 1]:
            self.dice = [_posed(*pair) for pair in zip(bodies, film[index], strict=True)]
            earlier = [_posed(*pair) for pair in zip(bodies, film[index - 1], strict=True)]
            back = (index / 8 / self.studio.rate) ** 2 * 60
            self._grip = release - self._reach * back if in_view and back < 16 else None
            fast = any(
                abs(a["centre"] - b["centre"]).max() > 0.05
                for a, b in zip(earlier, self.dice, strict=True)
            )
            yield self.studio.film([earlier, self.dice] if fast else [self.dice], self._grip)
        self._grip, self.rest_at = None, self.studio.at
        self.thrown = sorted(value(die) for die in self.dice[len(lying) :])
        if stray == "gone":
            del self.dice[len(lying)]

    def spin(self, seconds: float) -> Film:
        """Send one die in spinning on a corner, until it topples."""
        place, rate = self._free_place(), self.studio.rate
        corner, rest = turn_onto(np.ones(3) / 3**0.5, (0, 0, 1)), self._flat()
        for at in np.arange(0, seconds, 1 / rate):
            centre = place + (0, 0, 0.3) - self._reach * 9 * np.exp(-5 * at)
            angle, speed = 70 * at * (1 - at / seconds / 2.4), 70 * (1 - at / seconds / 1.2)
            turns = (yaw(angle + speed * lag / rate) @ corner for lag in (0, 0.15, 0.3, 0.45))
            yield self.studio.film(
                [[*self.dice, _posed(self.make, Pose(centre, t))] for t in turns]
            )
        self.dice.append(_posed(self.make, Pose(place, rest)))
        self.thrown, self.rest_at = [value(self.dice[-1])], self.studio.at
