"""Weighs the few things that can have happened to a build against what the network sees."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from vision.stacking.build import CERTAIN, TOP, Build, Standing
from vision.stacking.outputs import FEWER, MORE, SWAPPED
from vision.stacking.sight import BuildSight, CloseUp, between

POSSIBLE = 0.3  # the probability from which a new die is worth a question
BEYOND_DOUBT = 0.99  # and from which one picture alone overrules what was believed
# The network learned from pairs of pictures in which most places stay empty. After a hand has
# been at the station whose turn it is, the awaited places share these better odds.
AWAITED = 40
ROLLED = 100  # the odds that a fall gains when a die comes to the anchor's side with no hand there
HIDDEN = 0.2  # the share of an awaited side's chance of being occupied that counts as a new die's
OVERLOOKED = 0.005  # the least chance of a new die that the build network is believed on
COUNTED = 3  # the logarithm of the odds that a count of one die more, or fewer, adds


@dataclass(frozen=True)
class Explanation:
    fell: float  # the probability that the tower has lost dice, or the anchor is gone
    gone: tuple[Standing, ...]  # side dice that have gone, and dice that others have replaced
    came: dict[str, float]  # places with a new die, and the probability of each

    @property
    def outline(self) -> object:
        """Equal for two looks that tell the same story."""
        return self.fell > 0.5, self.gone, set(self.came)


NOTHING = Explanation(0, (), {})


def compare(
    sight: BuildSight, build: Build, awaited: Mapping[str, CloseUp], is_handled: bool
) -> Explanation:
    """What has changed since the earlier picture, in which `build` stood."""

    def closer(chance: float, place: str) -> float:
        """The build network overlooks some small dice. In a close-up, a moved one looks new."""
        if place not in awaited or sight.shifted > 0.5:
            return chance
        return between(max(chance, OVERLOOKED), awaited[place].is_new)

    # A side that the tower hides looks as it did, but it does not look empty.
    chances = {side: sight.sides[side].came for side in build.free_sides}
    for side in chances.keys() & awaited:
        hidden = HIDDEN * sight.sides[side].occupied * (side not in build.overruled)
        chances[side] = max(closer(chances[side], side), hidden)
    has_rolled = not is_handled and max(chances.values(), default=0) > CERTAIN
    growth, summit = _growth(sight, build, has_rolled), build.at(TOP)
    fell = max(float(sight.levels[0]), growth[FEWER])
    more = growth[MORE]
    gone = []
    if summit and not summit.is_agreed and growth[SWAPPED] > 0.5:
        gone.append(summit)
        more += growth[SWAPPED]
    chances[TOP] = closer(more, TOP) * (1 - fell)
    for die in build.dice:
        if seen := sight.sides.get(die.place):
            if max(seen.stayed, seen.occupied) < POSSIBLE:
                gone.append(die)
            elif seen.replaced > 0.5 and not die.is_agreed:
                gone.append(die)
                chances[die.place] = seen.stayed
    is_explained = fell > 0.5 or gone
    is_elsewhere = any(chance > CERTAIN for at, chance in chances.items() if at not in awaited)
    if awaited and not (is_explained or is_elsewhere):
        return Explanation(fell, (), _one_die(chances, awaited))
    return Explanation(fell, tuple(gone), {at: p for at, p in chances.items() if p > 0.5})


def _growth(sight: BuildSight, build: Build, has_rolled: bool) -> list[float]:
    """What became of the tower, with the count of its dice as a second opinion."""
    odds = sight.growth.astype(float)
    rise = float(np.clip(sight.rise, -1, 1))
    odds[[FEWER, MORE]] *= np.exp(COUNTED * (np.array([-rise, rise]) - 0.3))
    if has_rolled and build.tower:
        odds[FEWER] *= ROLLED
    if not build.tower:  # a bare anchor can lose nothing, so whatever changed there is a gain
        odds[[FEWER, MORE]] = 0, odds[MORE] + odds[FEWER] * (rise > 0)
    return list((odds / odds.sum()).tolist())


def _one_die(chances: dict[str, float], awaited: Collection[str]) -> dict[str, float]:
    """A turn adds one die or none, so the places compete, unless several are beyond doubt."""
    if len(plain := {at: p for at, p in chances.items() if p > BEYOND_DOUBT}) > 1:
        return plain
    odds = {
        at: p / max(1 - p, 1e-6) * (AWAITED / len(awaited) if at in awaited else 1)
        for at, p in chances.items()
    }
    best, total = max(odds, key=odds.__getitem__), 1 + sum(odds.values())
    # However much a die is awaited, it is certain only if the picture itself favours it.
    chance = min(odds[best] / total, 1 if chances[best] > 0.5 else 0.8)
    return {best: chance} if 1 - 1 / total > POSSIBLE else {}


def recount(sight: BuildSight, build: Build) -> Explanation:
    """Where the picture alone plainly differs from `build`, because a change was missed."""
    levels, trusted = build.levels, {TOP, *sight.sides} - build.overruled
    least, most = sorted((levels, levels + sum(die.miscount for die in build.tower[-1:])))
    more, fewer = float(sight.levels[most + 1 :].sum()), float(sight.levels[:least].sum())
    chances = {side: sight.sides[side].occupied for side in build.free_sides} | {TOP: more}
    gone = tuple(
        die
        for die in build.dice
        if die.place in trusted & sight.sides.keys()
        if sight.sides[die.place].occupied < 1 - BEYOND_DOUBT
        and sight.sides[die.place].die.in_view > 0.7
    )
    came = {at: p for at, p in chances.items() if p > BEYOND_DOUBT and at in trusted}
    return Explanation(fewer if fewer > BEYOND_DOUBT and TOP in trusted else 0, gone, came)
