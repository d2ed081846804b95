"""Keeps count of the towers in view, and tells when one has grown or come down."""

import math
from dataclasses import dataclass
from itertools import count
from typing import Literal

from vision.events import Event, Frame
from vision.reading import Die, Reading


@dataclass(frozen=True)
class Pile:
    top: Die
    tower: int | None = None  # its number, once it has been more than one die

    @property
    def base(self) -> Die:
        return self.top.pile[0]

    def is_where(self, other: "Pile") -> bool:
        return math.dist(self.base.centre, other.base.centre) < 0.55 * self.base.size


class Piles:
    def __init__(self) -> None:
        self._piles: list[Pile] | None = None
        self._numbers = count(1)

    def see(self, tops: list[Die], handled: bool, frame: Frame) -> list[Event]:
        """Compare the dice at rest with the last such time. `handled` is if a hand came between."""
        before, events, piles = self._piles, [], []
        left = list(before or ())
        for pile in map(Pile, tops):
            was = next((other for other in left if other.is_where(pile)), None)
            tower = was.tower if was else None
            if pile.top.level and tower is None:
                tower = next(self._numbers)
            piles.append(Pile(pile.top, tower))
            if was and pile.top.level >= was.top.level:
                left.remove(was)
            if before is not None and pile.top.level > (was.top.level if was else 0):
                events.append(_event("stacked", pile.top, tower, frame))
        # Dice that a hand took off a tower are gone. Those that fell are lying about.
        lost = sum(p.top.level + 1 for p in before or ()) - sum(top.level + 1 for top in tops)
        for was in left:
            now = next((pile.top.level for pile in piles if pile.is_where(was)), 0)
            if was.top.level and (not handled or lost < was.top.level - now):
                events.append(_event("toppled", was.top, was.tower, frame))
        self._piles = piles
        return events


def _event(kind: Literal["stacked", "toppled"], top: Die, tower: int | None, frame: Frame) -> Event:
    return Event(kind, frame.at, Reading(top.pile), tower=tower, picture=frame.image)
