"""What the reader makes of one picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]  # rows, columns, then blue, green, red
Box = tuple[int, int, int, int]  # left, top, right, bottom, in pixels


@dataclass(frozen=True)
class Die:
    kind: str
    value: int | None  # None when the top is covered or unreadable
    box: Box
    confidence: float  # how likely it is that this is a die, of this kind and value
    level: int = 0
    cocked: bool = False
    likely: tuple[int, ...] = ()  # every face, likeliest first
    doubt: str | None = None  # why this die cannot be scored unasked, in players' words
    beneath: tuple["Die", ...] = ()  # the dice that carry it, from the top down
    presence: float = 1.0  # how likely it is that this is a die at all

    @property
    def pile(self) -> tuple["Die", ...]:
        """The dice that carry it, from the table up, and then itself."""
        return (*self.beneath[::-1], self)

    def speaks_for(self, other: "Die") -> bool:
        """Whether this tops a tower, and a die that was found by itself is one of the tower's."""
        apart = min(math.dist(other.centre, die.centre) / die.size for die in self.pile)
        return bool(self.beneath) and apart < (0.6 if other.doubt else 0.25)

    @property
    def centre(self) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    @property
    def size(self) -> float:
        left, top, right, bottom = self.box
        return (right - left + bottom - top) / 2

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "value": self.value,
            "box": list(self.box),
            "confidence": round(self.confidence, 3),
            "level": self.level,
            "cocked": self.cocked,
        }


@dataclass(frozen=True)
class Reading:
    dice: tuple[Die, ...] = ()
    doubts: tuple[str, ...] = ()
    vague: tuple[Die, ...] = ()  # other things that may be dice
    confidence: float = 1.0  # how likely it is that the whole reading is right

    @property
    def sure(self) -> bool:
        """These dice, all of them and no others, can be scored without asking."""
        return not self.doubts

    @property
    def values(self) -> list[int]:
        return sorted(die.value for die in self.dice if die.value is not None)

    def as_json(self) -> dict[str, object]:
        return {
            "sure": self.sure,
            "doubts": list(self.doubts),
            "dice": [die.as_json() for die in self.dice],
            "confidence": round(self.confidence, 3),
        }
