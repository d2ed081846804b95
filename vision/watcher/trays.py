"""Stage 3: the dice that lie at rest, and the difference between two lists of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from vision.reader.describing import HARD_TO_READ
from vision.reader.detector import Spot
from vision.reading import Die, Image
from vision.watcher.patches import ALIKE, CLOSELY, LOOSELY, match

BEYOND_DOUBT = 0.98  # a confidence at which one reading is enough
SNATCH = 0.5  # seconds in which nobody picks a die up and throws it
IN_PLACE = 0.35  # die widths between two boxes round a die that has not moved


@dataclass(frozen=True, eq=False)
class RestingDie:
    """A die at rest, or a thing that may be one."""

    spot: Spot
    look: Image
    readings: tuple[Die, ...]  # the newest last
    since: float  # when it stopped
    found_at: float  # when it was first read, or last seen to rock
    vague: bool = False  # it may be no die at all
    familiar: float = 0  # how like it its place looked before, from 0 to 1
    left_at: float = math.inf  # when it was last seen, if it is not there now
    missed: float = 0  # seconds for which it was last out of sight
    disturbed: bool = False  # it has been out of sight, so it must be read again
    removed: bool = False  # its place has been seen without it

    @cached_property
    def die(self) -> Die:
        """What most readings said. It has a doubt until they agree well enough."""
        plain = [die for die in self.readings if not die.doubt or die.level or die.cocked]
        guesses = [die for die in self.readings if die not in plain and die.value is not None]

        def lead(die: Die) -> int:
            against = sum(_gist(guess) != _gist(die) for guess in guesses) // 2
            return sum(1 if _gist(vote) == _gist(die) else -1 for vote in plain) - against

        best = max(plain[::-1], key=lead, default=self.readings[-1])
        if lead(best) > 1 or (0 < lead(best) == len(plain) and best.confidence > BEYOND_DOUBT):
            return best
        return replace(best, doubt=best.doubt or HARD_TO_READ, confidence=min(best.confidence, 0.5))

    @property
    def is_settled(self) -> bool:
        """Whether another reading would add nothing."""
        die = self.die
        is_askew = bool(die.level or die.cocked) and len(self.readings) > 1
        return not self.vague and (not die.doubt or is_askew) and not self.disturbed

    @property
    def is_there(self) -> bool:
        return self.left_at == math.inf

    def apart(self, other: "RestingDie") -> float:
        """In die widths."""
        return self.spot.distance(other.spot) / other.spot.size

    def shows(self, other: "RestingDie") -> bool:
        """Whether the two may show one face."""
        mine, theirs = self.die, other.die
        in_doubt = bool(mine.doubt and theirs.doubt)
        return mine.level == theirs.level and (mine.value == theirs.value or in_doubt)

    def is_same(self, other: "RestingDie") -> bool:
        """Whether it lies in the same place, at the same turn, with the same face."""
        if self.apart(other) > IN_PLACE or self.die.level != other.die.level:
            return False
        likeness = match(self.look, other.look)[0]
        if other.removed:  # a new die can land where an old one lay, but hardly just as it did
            return likeness > ALIKE and self.shows(other)
        if self.shows(other) or self.die.doubt or other.die.doubt:
            return likeness > LOOSELY
        return likeness > CLOSELY  # so alike that one of the readings is wrong


Tray = tuple[RestingDie, ...]


@dataclass(frozen=True)
class Difference:
    same: dict[RestingDie, RestingDie]  # each die that is as it was, and its earlier self
    moved: dict[RestingDie, RestingDie]  # each that shows the face of one that has gone
    new: Tray
    gone: Tray  # the earlier dice that are not as they were, with those that may have moved
    passing: Tray  # those that came to rest meanwhile, and went again

    @property
    def back(self) -> dict[RestingDie, RestingDie]:
        """Those of the same dice that were out of sight for long enough to have been thrown."""
        return {
            each: was
            for each, was in self.same.items()
            if each is not was
            and (was.removed or max(was.missed, each.since - was.left_at) > SNATCH)
        }


def difference(before: Tray, after: Tray) -> Difference:
    passing = tuple(each for each in after if each.removed)
    after = tuple(each for each in after if not each.removed)
    same = {each: each for each in after if each in before}
    others = [each for each in after if each not in same]
    earlier = [was for was in before if was not in same]
    same |= _matched([(each, was) for each in others for was in earlier if each.is_same(was)])
    gone = tuple(was for was in before if was not in same.values() and not was.removed)
    rest = [each for each in others if each not in same]
    dice = [each for each in rest if not each.vague]
    moved = _matched([(each, was) for each in dice for was in gone if each.shows(was)])
    return Difference(same, moved, tuple(e for e in rest if e not in moved), gone, passing)


def _matched(pairs: list[tuple[RestingDie, RestingDie]]) -> dict[RestingDie, RestingDie]:
    """One partner for each, those first that could have got there soonest and by the least way."""
    matched: dict[RestingDie, RestingDie] = {}
    for each, was in sorted(pairs, key=lambda pair: pair[0].apart(pair[1]) + 10 * pair[0].since):
        if each not in matched and was not in matched.values():
            matched[each] = was
    return matched


def blank(spot: Spot) -> Die:
    """A die for a place where one seems to be, though nothing was read there."""
    return Die("d6", None, spot.box, 0, doubt=HARD_TO_READ, presence=0)


def _gist(die: Die) -> tuple[object, ...]:
    return (die.level, die.cocked) if die.level or die.cocked else (die.kind, die.value)


def tops_of(dice: Iterable[RestingDie]) -> list[Die]:
    """The dice from left to right, boxed where they are now."""
    tops = []
    for each in dice:
        left, top, right, bottom = each.spot.box
        tops.append(replace(each.die, box=(max(left, 0), max(top, 0), right, bottom)))
    return sorted(tops, key=lambda die: die.centre)


def dice_of(dice: Iterable[RestingDie]) -> tuple[Die, ...]:
    return tuple(die for top in tops_of(dice) for die in top.pile)
