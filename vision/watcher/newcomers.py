"""Tells the dice that are new to the tray from those that were only slid, nudged or knocked."""

from dataclasses import dataclass, field, replace
from typing import Self

from vision.watcher.resting import RestingDie
from vision.watcher.trails import NUDGE, ROLL

PUSH = 0.7  # seconds from touch to rest: enough to push a die, but not to pick it up and throw it
TOGETHER = 1.0  # seconds within which a cup uncovers all its dice
SHAKE = 1.5  # seconds for which dice are hidden, at the least, to be scooped up and thrown
UNSEEN = "A die was not seen to roll."


@dataclass(frozen=True)
class Newcomers:
    dice: list[RestingDie] = field(default_factory=list)
    rolled: bool = False  # they were seen to be thrown
    uncovered: bool = False  # they may have come from under a cup
    doubts: tuple[str, ...] = ()

    def completed_by(self, offered: list[RestingDie], expected: tuple[int, ...]) -> Self:
        """Dice that come one at a time are one throw, if neither part would do by itself."""
        parts = len(self.dice), len(offered)
        if any(part in (0, *expected) for part in parts) or sum(parts) not in expected:
            return self
        doubts = (*self.doubts, UNSEEN) if self.rolled else self.doubts
        return replace(self, dice=[*offered, *self.dice], doubts=doubts)


def newcomers(
    fresh: list[RestingDie], gone: list[RestingDie], expected: tuple[int, ...], cup: bool
) -> Newcomers:
    """The new dice among those that have come to rest since the last account."""
    gone = [was for was in gone if was.counted and not was.removed]
    moved = _same_faces(fresh, gone)
    knocked = {e: was for e in fresh for was in gone if was.trail is e.trail and not was.by_hand}
    pushed = [each for each, was in moved.items() if each.arrived_at - was.left_at < PUSH]
    rolled = [e for e in fresh if e.rolled >= ROLL and e not in knocked and e not in pushed]
    if any(e not in moved or e.rolled >= NUDGE or e.apart(moved[e]) >= NUDGE for e in rolled):
        return _thrown(fresh, rolled, moved, knocked, expected)
    if strangers := [each for each in fresh if each not in moved]:
        began = min(each.arrived_at for each in strangers) - TOGETHER
        together = [each for each in fresh if each in strangers or each.arrived_at > began]
        dice = _first_that_fits(expected, together, strangers, fresh)
        return Newcomers(dice, uncovered=any(each not in knocked for each in strangers))
    # The faces are the same, which one throw in six of a single die is too.
    hidden = [each for each, was in moved.items() if each.arrived_at - was.left_at > SHAKE]
    may_be_cup = cup and hidden == list(moved) and len(hidden) in (expected or [len(gone)])
    return Newcomers(fresh if may_be_cup else rolled)


def _thrown(
    fresh: list[RestingDie],
    rolled: list[RestingDie],
    moved: dict[RestingDie, RestingDie],
    knocked: dict[RestingDie, RestingDie],
    expected: tuple[int, ...],
) -> Newcomers:
    began = min(each.rolled_from for each in rolled)
    # A new die that stopped a moment before was let go first, but one with an old face was slid.
    unrolled = (each for each in fresh if each not in rolled)
    early = [each for each in unrolled if each.arrived_at < began - PUSH * (each not in moved)]
    unchanged = [
        each for each in moved if each in early or (each in knocked and each.shows(knocked[each]))
    ]
    # With no count to go by, a die that the throw knocked over is part of it.
    changed = [each for each in fresh if each not in unchanged]
    thrown = [each for each in changed if each not in early and not (expected and each in knocked)]
    strangers = [each for each in thrown if each in rolled or each not in moved]
    dice = _first_that_fits(expected, thrown, strangers, changed, fresh, rolled)
    doubts = []
    if any(each in knocked and each not in dice for each in changed):
        doubts.append("The throw knocked a die that was lying in the tray.")
    # When most turn up long after the roll, a hand is setting them down, and one slipped.
    stopped = max(each.arrived_at for each in rolled)
    late = [each for each in dice if each.arrived_at > stopped + PUSH]
    is_early = any(each in early and (each in dice or not expected) for each in changed)
    if is_early or len(late) > len(rolled):
        doubts.append(UNSEEN)
    return Newcomers(dice if expected else changed, rolled=True, doubts=tuple(doubts))


def _same_faces(fresh: list[RestingDie], gone: list[RestingDie]) -> dict[RestingDie, RestingDie]:
    """For each die that may be one that lay elsewhere before, that die."""
    pairs = [(each, was) for each in fresh for was in gone if each.shows(was)]
    pairs.sort(
        key=lambda pair: (
            pair[0].trail is not pair[1].trail,
            pair[0].rolled >= ROLL,
            pair[0].apart(pair[1]),
        )
    )
    matched: dict[RestingDie, RestingDie] = {}
    for each, was in pairs:
        if each not in matched and was not in matched.values():
            matched[each] = was
    return matched


def _first_that_fits(expected: tuple[int, ...], *choices: list[RestingDie]) -> list[RestingDie]:
    return next((dice for dice in choices if len(dice) in expected), choices[0])
