"""Tells the dice of a throw from those that were only slid aside, knocked or overlooked."""

import math
from collections.abc import Sequence

from vision.watcher.patches import ALIKE, LOOSELY
from vision.watcher.signs import NEVER, Evidence
from vision.watcher.tracking import LOST
from vision.watcher.trays import SNATCH, RestingDie

Dice = list[RestingDie]
HANDFUL = 0.7  # seconds within which the dice of one throw leave the hand or the cup
BLINK = 1.6  # seconds in which dice can roll to rest, but can hardly be scooped up or set down
AT_ONCE = 0.1  # seconds in which no thrown die comes to rest
MAY_BE_KEPT = "One of these may be a kept die that was knocked or slid."
UNSEEN = "A die was not seen to roll."
KNOCKED = "The throw knocked a die that was lying in the tray."


def arrivals(seen: Evidence) -> Dice:
    """What has come to rest, without what lay there all along, overlooked or out of focus."""
    has_any_come = seen.motion.handled_at > -math.inf or max(seen.odds.values(), default=0) > 0
    return [
        each
        for each in (*seen.change.moved, *seen.change.new)
        if each.familiar < (ALIKE if has_any_come else LOOSELY)
        or seen.rolled(each) > NEVER / 2
        or any(each.apart(was) < 1 for was in seen.change.gone)
    ]


def beginning(dice: Dice, seen: Evidence) -> float:
    """When the first of the things that rolled got free of the hand."""
    latest = max((each.since for each in dice), default=-math.inf)
    rolled = (t for t, odds in seen.odds.items() if odds > 0 and t.seen_at > latest - BLINK)
    free = (next((s.at for s in t.sightings if not s.held), t.moved_at) for t in rolled)
    return min([*free, latest if dice else seen.motion.at])


def thrown(
    dice: Dice, seen: Evidence, began: float, counts: Sequence[int]
) -> tuple[Dice, list[str]]:
    """The dice of a throw, and any doubts. With no count, one that it knocked over is of them."""
    moved, rolled = seen.change.moved, [each for each in dice if seen.rolled(each) > 0]
    changed = [e for e in dice if e in rolled or e not in moved or e.since >= began]
    earlier = [*seen.change.gone, *(was for was in seen.change.passing if was.since < began - LOST)]
    tumbled = []  # lying dice that went in the throw, and whose faces are nowhere now
    for was in sorted(earlier, key=lambda was: -was.left_at):
        way = {e: min(seen.start(e).distance(was.spot), e.spot.distance(was.spot)) for e in changed}
        alike = [each for each in changed if each.shows(was)]
        if not began <= was.left_at < math.inf:  # the thrower's hand hid it, or else took it
            is_recent = was.left_at >= began - SNATCH
            alike = [
                e for e in alike if way[e] < 2 * was.spot.size and (is_recent or e not in rolled)
            ]
        if alike and changed[1:]:
            changed.remove(min(alike, key=way.__getitem__))
        elif began <= was.left_at < math.inf:
            tumbled.append(was)
    unstruck = list(changed := changed or dice)
    for was in tumbled[: len(changed[1:])]:
        unstruck.remove(min(unstruck, key=lambda each: seen.start(each).distance(was.spot)))
    strangers = [each for each in changed if each in rolled or each not in moved]
    chosen = _first_that_fits(counts, changed, unstruck, strangers, dice)
    is_early = any(each not in rolled and each.since < began - HANDFUL for each in chosen)
    # Where fewer dice would be a throw too, their number cannot give away one that was kept.
    kept = [e for e in chosen if e not in unstruck or (e in moved and e.since < began + AT_ONCE)]
    may_be_kept = bool(kept) and len(chosen) - len(kept) in counts
    doubts = [KNOCKED] * (chosen is unstruck) + [UNSEEN] * is_early
    return chosen, doubts or [MAY_BE_KEPT] * may_be_kept


def set_down(dice: Dice, seen: Evidence, counts: Sequence[int]) -> Dice:
    """The new ones among dice that were not seen to be thrown."""
    dice, moved = [each for each in dice if not each.vague], seen.change.moved
    if strangers := [each for each in dice if each not in moved]:
        first = min(each.since for each in strangers) - HANDFUL
        together = [each for each in dice if each in strangers or each.since > first]
        return _first_that_fits(counts, together, strangers, dice)
    # The faces are the same, which one throw in six of a single die is too.
    hidden = [each for each in dice if each.since - moved[each].left_at > 2 * SNATCH]
    is_elsewhere = any(e.apart(moved[e]) > 2.5 or seen.rolled(e) > NEVER / 2 for e in hidden)
    may_be_new = is_elsewhere and len(dice) == max(counts, default=len(seen.change.gone))
    return dice if may_be_new or any(seen.rolled(each) > 0 for each in dice) else []


def _first_that_fits(counts: Sequence[int], *choices: Dice) -> Dice:
    return next((dice for dice in choices if len(dice) in counts), choices[0])
