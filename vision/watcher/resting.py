"""A die that lies at rest, or did."""

import math
from dataclasses import dataclass, replace
from typing import Self

from vision.reader.describing import HARD_TO_READ
from vision.reader.detector import Spot
from vision.reading import Die, Image
from vision.watcher.trails import Trail

REST = 0.12  # seconds that a die must lie still. Cameras repeat frames, so counting those won't do


@dataclass(eq=False)
class RestingDie:
    die: Die  # as it was last read
    trail: Trail
    spot: Spot  # where it lies
    look: Image
    read_at: float
    arrived_at: float
    rolled: float  # die widths that it came by itself
    rolled_from: float  # when it began to
    vague: bool = False  # it may be no die at all
    settled: bool = False  # its reading, sure or not, is final
    counted: bool = False  # it is accounted for, and no part of the next throw
    votes: tuple[Die, ...] = ()  # the readings of it that left no doubt
    guesses: tuple[Die, ...] = ()  # and the others, which can only count against a face
    offered: bool = False  # it is part of the offer that stands
    left_at: float = math.inf  # when it was moved or hidden
    by_hand: bool = False
    missed: bool = False  # its place has been read since, and it is not there
    removed: bool = False  # nor was it anywhere else, once every hand had gone

    @classmethod
    def ending(cls, trail: Trail, die: Die, at: float, vague: bool) -> Self:
        """The die that a trail ends in."""
        arrival = trail.moved_at, trail.rolled, trail.rolled_from
        return cls(die, trail, trail.spot, trail.look, at, *arrival, vague)

    def lead(self, die: Die) -> int:
        """How many more of the votes are for this reading than against it."""
        against = sum(_gist(guess) != _gist(die) for guess in self.guesses)
        return sum(1 if _gist(vote) == _gist(die) else -1 for vote in self.votes) - against // 2

    def run_out_of_patience(self) -> None:
        """Settle on what most readings said, or else in doubt."""
        best = max(self.votes, key=self.lead, default=self.die)
        if self.lead(best) <= 1:
            best = replace(best, doubt=best.doubt or HARD_TO_READ)
        self.die, self.settled, self.vague = best, True, self.vague and not self.votes

    def shows(self, other: "RestingDie") -> bool:
        """Whether the two may show one face."""
        mine, theirs = self.die, other.die
        in_doubt = bool(mine.doubt and theirs.doubt)
        return mine.level == theirs.level and (mine.value == theirs.value or in_doubt)

    def apart(self, other: "RestingDie") -> float:
        """In die widths."""
        return self.spot.distance(other.spot) / other.spot.size

    def take_over(self, earlier: "RestingDie") -> None:
        """This is a later reading of that same die, which has not moved."""
        self.counted, self.arrived_at = earlier.counted, earlier.arrived_at
        self.offered = earlier.offered
        self.rolled, self.rolled_from = earlier.rolled, earlier.rolled_from


def _gist(die: Die) -> tuple[object, ...]:
    return (die.level, die.cocked) if die.level or die.cocked else (die.kind, die.value)


def tops_of(dice: list[RestingDie]) -> list[Die]:
    """The dice from left to right, boxed where they are now."""
    tops = []
    for each in dice:
        left, top, right, bottom = each.spot.box
        tops.append(replace(each.die, box=(max(left, 0), max(top, 0), right, bottom)))
    return sorted(tops, key=lambda die: die.centre)


def dice_of(dice: list[RestingDie]) -> tuple[Die, ...]:
    return tuple(die for top in tops_of(dice) for die in top.pile)
