"""What the camera believes to stand at one station, beside what the players have agreed on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from vision.geometry import Array
from vision.reader.network import Floats, softmax
from vision.reading import Box
from vision.stacking.outputs import FITS, SIDES, TALLEST
from vision.stacking.sight import BuildSight, CloseUp, Glimpse

TOP, ANCHOR = "top", "anchor"
CERTAIN = 0.9  # the probability from which the camera acts without asking
PLAYERS_WORD = 30  # the odds that the game has a tower's height right, before it is counted
# The close-up's say in a die's kind, and the reader's, near what `benchmarks.stacking_kinds` fits.
SAY = np.array([0.9, 0.4])
# Steps of a box's left, top, right and bottom, in its own widths.
FRAMINGS = (
    (0, 0, 0, 0),
    (0, -0.15, 0, -0.15),
    (0, 0.15, 0, 0.15),
    (0.1, 0.1, -0.1, -0.1),
    (-0.08, -0.08, 0.08, 0.08),
)


@dataclass(eq=False)
class Standing:
    """One die on or against the anchor."""

    place: str
    chance: float = 1  # that it is really there
    since: float | None = None  # when it came, until it has stood long enough to count
    is_agreed: bool = False  # the players take it as placed
    is_due: bool = False  # it has stood long enough, and the players have not been told of it
    miscount: int = 0  # dice too many in the count of the tower, when this one was seen to come
    glimpses: list[Glimpse] = field(default_factory=list)
    close_up: CloseUp | None = None  # from when it came
    kinds: Floats | None = None  # the probability of each of KINDS, once it has stood
    box: Box | None = None  # in the frame

    @property
    def fit(self) -> str | None:
        """For a side die that is plainly not against the full face, "touching" or "apart"."""
        square, _, apart = self._fits
        return None if square > 1 - CERTAIN else FITS[2 if apart > CERTAIN else 1]

    @property
    def colour(self) -> Array | None:
        """If enough of it shows."""
        return self.close_up.colour if self.close_up and self.glimpses[0].in_view > 0.7 else None

    @property
    def is_crooked(self) -> bool:
        """It may lie as a die falls, and not as one is set down."""
        return self._fits[0] < 0.7

    @property
    def _fits(self) -> list[float]:
        fits = [each.fits for each in self.glimpses if each.fits is not None]
        return list(np.mean(fits, axis=0).tolist()) if fits else [1, 0, 0]

    @property
    def framings(self) -> list[Box]:
        """Its box, and others near it, since that is only roughly known."""
        box = np.array(self.box)
        steps = np.array(FRAMINGS) * (box[2] - box[0])
        return [(a, b, c, d) for a, b, c, d in (box + steps).round().astype(int).tolist()]

    def kind_votes(self, readings: Floats) -> Array:
        """The close-up's log odds for each kind, and the reader's, as far as the die shows."""
        assert self.close_up
        read = np.average(readings, 0, readings.max(axis=1) ** 6)  # a good framing reads clearly
        trust = min(1.25 * self.glimpses[-1].in_view, 1) ** 2
        return np.array([np.log(self.close_up.kinds + 1e-4), trust * np.log(read + 0.003)])

    def weigh_kinds(self, readings: Floats) -> None:
        self.kinds = softmax(SAY @ self.kind_votes(readings)).astype(np.float32)


@dataclass
class Build:
    dice: list[Standing] = field(default_factory=list)  # without the anchor; a tower bottom up
    astray: Array = field(default_factory=lambda: np.zeros(2))  # how far the anchor has moved
    knocked: list[str] = field(default_factory=list)  # sides whose agreed die has been seen to go
    # Agreed places that were seen to be empty. Each is filled only by a die that is seen to come.
    to_rebuild: list[str] = field(default_factory=list)
    # Places where the players have overruled the camera. There it goes only by what changes.
    overruled: set[str] = field(default_factory=set)

    @classmethod
    def found(cls, sight: BuildSight, tops: int) -> Self:
        """What a single picture shows, where the players take the tower to have so many dice."""
        odds = sight.levels * np.where(np.arange(TALLEST + 1) == tops + 1, PLAYERS_WORD, 1)
        levels = int(odds[1:].argmax()) + 1
        tower = [Standing(TOP, float(odds[n:].sum() / odds.sum())) for n in range(2, levels + 1)]
        sides = [Standing(side, seen.occupied) for side, seen in sight.sides.items()]
        return cls([*tower, *(die for die in sides if die.chance > 0.5)])

    @property
    def tower(self) -> list[Standing]:
        return [die for die in self.dice if die.place == TOP]

    @property
    def levels(self) -> int:
        """Dice in the tower, with the anchor, as far as the network can count them."""
        return min(len(self.tower) + 1, TALLEST)

    @property
    def free_sides(self) -> list[str]:
        return [side for side in SIDES if self.at(side) is None]

    def at(self, place: str) -> Standing | None:
        """The die at a side, or the tower's highest."""
        return next((die for die in reversed(self.dice) if die.place == place), None)

    def agree(self, places: Sequence[str], sight: BuildSight) -> None:
        """The players take dice to be at these places. Some may be hidden, or come later."""
        owed = list(places)
        for die in self.dice:
            die.is_agreed = die.place in owed
            if die.is_agreed:
                owed.remove(die.place)
                die.chance, die.is_due = 1, False
        self.knocked = [side for side in self.knocked if side in owed]
        self.to_rebuild = [place for place in owed if place in self.to_rebuild]
        for place in owed:
            if place not in self.knocked + self.to_rebuild and self._may_be_there(place, sight):
                self.dice.append(Standing(place, is_agreed=True))

    def note_what_is_missing(self, places: Sequence[str]) -> None:
        missing = Counter(places) - Counter(die.place for die in self.dice)
        self.to_rebuild = list(missing.elements())

    def forget(self, die: Standing) -> None:
        """The players say that this die is not there."""
        if die in self.dice:
            self.dice.remove(die)
            self.overruled.add(die.place)

    def _may_be_there(self, place: str, sight: BuildSight) -> bool:
        """With the players' word for it, a little evidence is enough."""
        if place != TOP:
            return sight.sides[place].occupied > 0.3
        return TOP in self.overruled or bool(sight.levels[self.levels + 1 :].sum() > 0.3)
