"""Keeps the believed build up to date, each time that its station comes to rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from vision.geometry import Array
from vision.stacking.build import CERTAIN, TOP, Build, Standing
from vision.stacking.changes import Change
from vision.stacking.explanations import BEYOND_DOUBT, POSSIBLE, Explanation, recount
from vision.stacking.sight import BuildSight
from vision.stacking.visit import FLAT, Visit

MOVED = 6.0  # millimetres from where the anchor was set


@dataclass(frozen=True)
class Expected:
    """What the players take to be at a station, and what may come next."""

    places: tuple[str, ...] = ()
    awaited: tuple[str, ...] = ()  # where a die may be added now
    has_begun: bool = False  # until then, dice that stand there may be left from an earlier build
    palm_from: float | None = None  # a palm is counted only from this time


class BuildTracker:
    def __init__(self) -> None:
        self.expected = Expected()
        self.build: Build | None = None
        self.rested: BuildSight | None = None  # the station when it was last at rest
        self._miscount: object = None  # how that differed from the build

    def agree(self) -> None:
        if self.build and self.rested:
            self.build.agree(self.expected.places, self.rested)

    def find(self, sight: BuildSight, at: float) -> Iterator[Change]:
        """Take the build from one picture, when nothing is known of it."""
        was_empty = self.rested is not None and not self.rested.has_anchor
        tops = self.expected.places.count(TOP)
        build = self.build = Build.found(sight, tops) if sight.has_anchor else None
        if build is None:
            return
        build.agree(self.expected.places, sight)
        build.note_what_is_missing(self.expected.places)
        extra = [die for die in build.dice if not die.is_agreed]
        if self.expected.has_begun or (was_empty and len(extra) == 1):
            for die in extra:
                die.since, die.chance = at, _unwitnessed(die.chance)
        if not any(die.since for die in extra):
            yield Change("anchor")

    def update(
        self, sight: BuildSight, news: Explanation, visit: Visit, at: float, shift: Array
    ) -> Iterator[Change]:
        """Take in what has changed. `shift` is how far the anchor seems to have gone."""
        build = self.build
        assert build
        if not sight.has_anchor:
            self.build = None
            yield Change("cleared")
            return
        is_counted = any(die.kinds is not None or die.since for die in build.dice)
        is_cleared_up = news.fell > 0.5 or (build.dice and not (news.came or is_counted))
        if not self.expected.has_begun and (is_cleared_up or (news.gone and not is_counted)):
            yield from self.find(sight, at)
            return
        is_shifted = sight.shifted > (0.5 if np.linalg.norm(shift) > 1.5 * MOVED else CERTAIN)
        if is_shifted:  # then everything looks new, so only plain news counts
            news = replace(news, came={at: p for at, p in news.came.items() if p > CERTAIN})
        yield from _remove(build, news)
        self._add(build, sight, news, visit, at)
        if self.expected.has_begun and (build.astray.any() or (is_shifted and visit.is_handled)):
            yield from _follow_anchor(build, shift)
        if news.fell > 0.5 and visit.has_rolled:  # the die that went was not yet agreed on
            yield Change("dropped", sure=False, likely=False)
        elif visit.began and news.fell < 0.5 and not news.gone:
            yield from self._account_for_hand(build, news, visit)

    def heal(self, sight: BuildSight, at: float) -> Iterator[Change]:
        """Hold the picture alone against the build. It takes two looks to overrule a belief."""
        build, has_begun = self.build, self.expected.has_begun
        assert build
        if (top := build.at(TOP)) and top.since:  # it was seen to come, whatever the count says
            top.miscount = int(sight.levels.argmax()) - build.levels or top.miscount
        news = recount(sight, build)
        last, self._miscount = self._miscount, news.outline
        if last != news.outline:
            return
        if not has_begun and (news.fell or news.gone):
            yield from self.find(sight, at)
        elif news.fell and build.tower and build.tower[-1].is_agreed:
            build.overruled.add(TOP)  # so that it is asked only once
            yield Change("fell", sure=False, likely=False)
        else:
            yield from _remove(build, news)
            for place, chance in news.came.items():
                since = at if has_begun or not build.dice else None
                build.dice.append(Standing(place, _unwitnessed(chance), since))

    def _add(
        self, build: Build, sight: BuildSight, news: Explanation, visit: Visit, at: float
    ) -> None:
        if news.came and not self.expected.has_begun:
            build.dice = [die for die in build.dice if die.chance > BEYOND_DOUBT]
        is_cluttered = bool(build.dice) and not self.expected.has_begun
        for place, chance in news.came.items():
            if visit.palm > FLAT and chance < CERTAIN:
                continue  # the palm accounts for the hand, so no hidden die need be supposed
            if (doubt := build.at(place)) and not doubt.is_agreed and doubt.chance < CERTAIN:
                build.dice.remove(doubt)  # what was only suspected gives way to what is seen
            is_short = place == TOP and len(build.tower) < self.expected.places.count(TOP)
            is_short &= TOP not in build.to_rebuild
            if is_short and sight.levels[build.levels + 2 :].sum() > POSSIBLE:
                build.dice.append(Standing(TOP))  # the one below it, which the camera had missed
            die = Standing(place, chance, since=at)
            is_meant = place == TOP or self.expected.awaited == (place,)  # or it may have slid off
            if is_cluttered or not visit.is_handled or (visit.has_rolled and not is_meant):
                die.chance = min(chance, 0.5)
            if place != TOP and not visit.is_handled and (visit.has_loose or is_cluttered):
                die.since = None  # it rolled there
            if place == TOP:
                die.miscount = int(sight.levels.argmax()) - build.levels - 1
            build.dice.append(die)

    def _account_for_hand(self, build: Build, news: Explanation, visit: Visit) -> Iterator[Change]:
        """A hand has stayed at the station, and taken nothing away."""
        placed = [place for place, chance in news.came.items() if chance > CERTAIN]
        if any(side in build.knocked for side in news.came):
            yield Change("returned")
        elif not self.expected.has_begun and not build.dice:
            yield Change("anchor")
        elif TOP in placed or (placed and not visit.has_rolled):
            return
        elif visit.palm:
            is_sure = visit.palm > FLAT and not (visit.is_shared or visit.has_loose)
            yield Change("palm", sure=is_sure, likely=visit.palm > FLAT)
        elif TOP in self.expected.awaited and (
            visit.has_loose or (visit.may_have_loose and not news.came)
        ):
            for die in build.dice:
                die.since = None if die.place in news.came else die.since  # one question will do
            yield Change("dropped", sure=False, likely=visit.has_rolled)


def _remove(build: Build, news: Explanation) -> Iterator[Change]:
    lifted = build.tower[-1:] if news.fell > 0.5 else []
    for die in dict.fromkeys((*lifted, *news.gone)):
        build.dice.remove(die)
        is_knocked = die.is_agreed and die.place != TOP
        if is_knocked:
            build.knocked.append(die.place)
        yield Change("knocked" if is_knocked else "taken", die=die)


def _follow_anchor(build: Build, shift: Array) -> Iterator[Change]:
    was_off, is_off = build.astray.any(), np.linalg.norm(build.astray + shift) > MOVED
    build.astray = (build.astray + shift) * is_off
    if is_off != was_off:
        yield Change("moved" if is_off else "returned")


def _unwitnessed(chance: float) -> float:
    """A die that nobody saw being placed needs far plainer evidence to count unasked."""
    return max(chance**25, POSSIBLE)
