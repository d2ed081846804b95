"""How sure a fall is, and whether it was one tower's or a bumped table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from vision.stacking.build import CERTAIN
from vision.stacking.changes import Change
from vision.stacking.visit import Visit

# In seconds.
TOGETHER = 1.0  # falls within this time are a bump
LATE = 0.5  # how much longer one fall may take to show than another
PATIENCE = 4.0  # how long to wait for another tower to come out from under an arm


@dataclass
class Fall:
    """A tower that has lost dice. Evidence gathers until it is called."""

    change: Change
    stood_at: float  # when it was last seen standing
    was_handled: bool  # a hand was over it in between
    may_be_lifted: bool  # that hand had a die to take back, which the players had not agreed on
    chance: float = 0  # that it has lost dice, by the latest look
    is_lower: bool = False  # counted afresh, without the earlier picture
    has_loose: bool = False
    has_rolled: bool = False

    def see(self, chance: float, is_lower: bool, visit: Visit) -> None:
        self.chance, self.is_lower = chance, is_lower
        self.has_loose |= visit.has_loose
        self.has_rolled |= visit.has_rolled

    @property
    def is_likely(self) -> bool:
        by_hand = self.was_handled and (self.may_be_lifted or not self.has_loose)
        return self.chance > CERTAIN and not by_hand

    @property
    def is_sure(self) -> bool:
        """A letter takes two signs, and no hand that could have lifted the die off."""
        by_itself = (self.has_loose or self.is_lower) and not self.was_handled
        rolled_off = self.has_rolled and self.is_lower and not self.may_be_lifted
        return self.chance > CERTAIN and (by_itself or rolled_off)


def verdict(falls: list[Fall], standing: Mapping[int, float], at: float) -> Change | None:
    """The call for the earliest fall, once it is due.

    `standing` gives each other tower's seat, and when it was last seen standing.
    """
    first, *later = sorted(falls, key=lambda fall: fall.change.at)
    until = first.change.at + TOGETHER - 0.1
    is_alone = all(stood_at >= until for stood_at in standing.values())
    if at < until or (not is_alone and at < first.change.at + PATIENCE):
        return None
    others = [fall for fall in later if fall.stood_at < until]
    change = replace(first.change, at=at)
    if not others:
        return replace(change, kind="fell", sure=first.is_sure and is_alone, likely=first.is_likely)
    together = [first, *(fall for fall in others if fall.change.at < until + LATE)]
    is_sure = sum(fall.is_likely for fall in together) > 1
    seats = tuple(fall.change.seat for fall in (first, *others))
    is_likely = any(fall.is_likely for fall in (first, *others))
    return replace(change, kind="bump", sure=is_sure, likely=is_likely, seats=seats)
