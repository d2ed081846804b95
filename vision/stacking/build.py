"""What stands at one station, and where the next die could go. Lengths are millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vision.geometry import Array, Station
from vision.stacking.looks import Look

DIE = 16.0
TOP, ANCHOR = "top", "anchor"
SIDES = {"left": (-1, 0), "right": (1, 0), "near": (0, -1), "far": (0, 1)}
# Whatever its kind, a die is this tall, and reaches this far out, in widths of its box.
HEIGHT, REACH = 0.74, 0.42
USUAL = 1.35 * DIE  # the width of a box
FULL_FACE = 0.48  # anchor widths that a side die may be off the middle of the face
TOUCHING, NEARLY = 0.42, 0.8  # die widths of gap that pass for none, and for an attempt


@dataclass(eq=False)
class Standing:
    """One die of a build."""

    place: str
    centre: Array
    size: float = USUAL  # of its box
    fit: str | None = None  # "touching" or "apart", for a side die not against the full face
    sightings: list[Array] = field(default_factory=list)  # each gives every kind's probability
    in_view: float = 1  # the share of it that the camera sees
    behind: Look | None = None  # the station before this die came
    seen: bool = True  # False for a die that is known only by the players' word
    agreed: bool = False  # the players take it as placed, so it is unlikely to be swapped

    @property
    def height(self) -> float:
        return HEIGHT * self.size

    @property
    def floor(self) -> float:
        return float(self.centre[2]) - self.height / 2

    @property
    def kinds(self) -> Array:
        return np.asarray(np.mean(self.sightings, axis=0))


class Build:
    def __init__(self, station: Station, anchor: Standing, turn: float = 0) -> None:
        """`turn` is the angle, anticlockwise, by which the anchor is off square to the player."""
        self.dice = [anchor]
        self.likely: str | None = None  # where the next die is expected, if anywhere
        self.is_capped = False  # the tower ends in a point, where no die can stand
        self.home = anchor.centre.copy()
        cos, sin = np.cos(turn), np.sin(turn)
        self._square = station.axes
        self._axes = np.array([[cos, sin], [-sin, cos]]) @ station.axes

    @property
    def anchor(self) -> Standing:
        return self.dice[0]

    @property
    def tower(self) -> list[Standing]:
        return [die for die in self.dice if die.place not in SIDES]

    @property
    def summit(self) -> Standing:
        """The highest die that the camera has seen."""
        return [die for die in self.tower if die.seen][-1]

    @property
    def free_places(self) -> list[str]:
        return [TOP, *(side for side in SIDES if all(die.place != side for die in self.dice))]

    def foresee(self, place: str, size: float = USUAL) -> Standing:
        """Where a die of that size would stand."""
        if place == TOP:
            below = self.tower[-1]
            return Standing(TOP, below.centre + (0, 0, (below.height + HEIGHT * size) / 2), size)
        out = np.array(SIDES[place]) @ self._axes * (self.anchor.height / 2 + REACH * size)
        return Standing(place, np.append(self.anchor.centre[:2] + out, HEIGHT * size / 2), size)

    def beside(self, centre: Array, size: float) -> tuple[Standing | None, float]:
        """The side die that a die on the table would be, and its gap from the anchor in dice."""
        # The anchor's turn is only roughly known, so the player gets the benefit of the doubt.
        offsets = (axes @ (centre - self.anchor.centre)[:2] for axes in (self._axes, self._square))
        offset = min(offsets, key=lambda offset: float(abs(offset).min()))
        side = max(SIDES, key=lambda side: offset @ SIDES[side])
        along, out = sorted(abs(offset))
        gap = (out - self.anchor.height / 2 - REACH * size) / DIE
        if gap > NEARLY or along > self.anchor.height / 2 + REACH * size:
            return None, gap
        is_off = along > FULL_FACE * self.anchor.height
        fit = "apart" if gap > TOUCHING else "touching" if is_off else None
        return Standing(side, centre, size, fit), gap

    def agree(self, places: Sequence[str]) -> list[str]:
        """Mark just the dice at these places as agreed, and say which places lack one."""
        owed = list(places)
        for die in self.dice[1:]:
            die.agreed = die.place in owed
            if die.agreed:
                owed.remove(die.place)
            elif not die.seen:
                self.dice.remove(die)
        return owed

    def slide(self, by: Array) -> None:
        for die in self.dice:
            die.centre = die.centre + by
