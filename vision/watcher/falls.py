"""The evidence that more dice were rolling than now lie in the tray."""

import math
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from vision.reader.detector import Spot
from vision.watcher.hands import STALL, Hands
from vision.watcher.resting import RestingDie
from vision.watcher.trails import CLEAR, NUDGE, ROLL, WARM, Trail, is_by_edge
from vision.watcher.tray import Tray
from vision.watcher.views import View

# Seconds for which one die too many was seen: more than one frame's mistake, and more than two.
GLIMPSE, SIGHT = 0.06, 0.1
SLOW = 6  # die widths a second


class Loss(Enum):
    NONE = auto()
    MAYBE = auto()
    FALLEN = auto()


@dataclass
class Exit:
    """A thing that was last seen on its way over the picture's edge."""

    trail: Trail
    went_out: bool  # unlike the fingers that flit at the edge as dice are thrown in
    is_plain: bool  # it was a die, and it went right to the edge
    was_held: bool  # a hand seemed near it as it went
    is_alone: bool  # not even a shadow was near it
    followers: list[Trail]  # what was beside it, or has since turned up there
    came_back: bool = False  # one of those has come well into the picture


class Crowd(NamedTuple):
    """The plain dice in one look."""

    seconds: float
    dice: list[Trail]
    free: list[Trail]  # what moved by itself just then
    is_sharp: bool  # none is so fast that a long exposure could show it twice


class Falls:
    def __init__(self) -> None:
        self._exits: list[Exit] = []
        self._crowds: deque[Crowd] = deque(maxlen=240)

    def see(self, view: View, trails: list[Trail], lost: list[Trail], hands: Hands) -> None:
        """`lost` are the trails that the last look had, and this one has not."""
        seen = [trail for trail in trails if trail.seen_at == view.at]
        if free := [trail for trail in seen if trail.moved_at == view.at and not trail.held]:
            clear = [trail for trail in seen if trail.spot.heat > CLEAR]
            is_slow = all(math.hypot(*t.velocity) < SLOW * t.spot.size for t in seen)
            self._crowds.append(Crowd(view.elapsed, clear, free, is_slow or view.interval >= SIGHT))
        self._exits = [each for each in self._exits if each.trail not in seen]
        come = [t for t in seen if t.first_seen == view.at and t.spot.heat > WARM]
        for each in self._exits:
            place = each.trail.spot
            each.followers += [t for t in come if t.spot.distance(place) < 4 * place.size]
            each.came_back |= any(not is_by_edge(t.spot, 1.5, view.image) for t in each.followers)
        if view.interval < STALL:
            free = [t for t in lost if t.rolled or not (t.held and hands.grips(t.spot))]
            leaving = (trail for trail in free if _is_leaving(trail, view))
            self._exits += [_exit(trail, view, hands, seen) for trail in leaving]

    def loss(
        self, tray: Tray, thrown: list[RestingDie], counted: list[RestingDie], is_short: bool
    ) -> Loss:
        """Whether a die is lost, given the `thrown` dice at rest and those that lay there."""
        exits = [each for each in self._exits if tray.was_visited_by(each.trail)]
        if thrown and is_short and exits:  # a die is missing, so a glimpse of it leaving is enough
            return Loss.FALLEN
        exits = [each for each in exits if not each.was_held]
        # A die that stops where one was lost from sight is that one.
        exits = [e for e in exits if all(_is_far(e.trail.spot, each.spot) for each in thrown)]
        exits = [each for each in exits if each.went_out and not each.came_back]
        lay_there = [each.trail for each in counted]
        plain = [each for each in exits if each.is_plain and each.trail not in lay_there]
        if not thrown:  # it may be a die that a hand is taking away
            is_clear = any(e.is_alone or (e.trail.rolled >= NUDGE and not lay_there) for e in plain)
            return Loss.FALLEN if is_clear else Loss.NONE
        fuller = self._fuller(tray, thrown, lay_there)
        if plain or (exits and sum(crowd.seconds for crowd in fuller) >= GLIMPSE):
            return Loss.FALLEN
        seconds = sum(crowd.seconds for crowd in fuller if crowd.is_sharp or self._has_come_back())
        return Loss.MAYBE if seconds >= SIGHT or (exits and fuller) else Loss.NONE

    def _has_come_back(self) -> bool:
        return any(each.is_plain and each.came_back for each in self._exits)

    def _fuller(self, tray: Tray, thrown: list[RestingDie], lay_there: list[Trail]) -> list[Crowd]:
        """The looks in which there were more dice than there are now."""
        resting = [each.trail for each in thrown]

        def count(crowd: Crowd) -> int:
            others = (trail for trail in crowd.dice if trail not in lay_there)
            moved = (trail for trail in others if trail.rolled >= ROLL or trail in crowd.free)
            return len(
                {*filter(tray.was_visited_by, moved), *(t for t in crowd.dice if t in resting)}
            )

        return [crowd for crowd in self._crowds if count(crowd) > len(thrown)]


def _is_far(a: Spot, b: Spot) -> bool:
    return a.distance(b) > 1.5 * b.size


def _is_leaving(trail: Trail, view: View) -> bool:
    if trail.seen_at - trail.moved_at > GLIMPSE:
        return False
    # Seen only once, it was going fast, and being near the edge must do.
    reach = 2 if trail.seen_at == trail.first_seen else 0.5
    return is_by_edge(trail.heading_for(view.at + 0.1), reach, view.image)


def _exit(trail: Trail, view: View, hands: Hands, seen: list[Trail]) -> Exit:
    image, spot = view.image, trail.spot
    went_out = not all(is_by_edge(place, 1.5, image) for place in trail.path)
    went_out |= trail.rolled >= ROLL and is_by_edge(trail.heading_for(view.at), 0, image)
    is_die = trail.rolled >= (ROLL if trail.heat > 0.5 else 2 * NUDGE)
    was_due_out = is_by_edge(trail.heading_for(view.at), 0.5, image)
    is_out = is_by_edge(spot, 2.5 if was_due_out else 1, image)
    beside = [other for other in seen if not _is_far(other.spot, spot)]  # any may be it, mixed up
    return Exit(trail, went_out, is_die and is_out, trail.held, not hands.may_reach(spot), beside)
