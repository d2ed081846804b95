"""Measures the motion for the classifier, and weighs the measures by the fitted models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Literal

import msgspec

from vision.reader.detector import Spot
from vision.watcher.hands import CLEAR, WARM
from vision.watcher.patches import ALIKE, match
from vision.watcher.tracking import LOST, Motion, Sighting, Track
from vision.watcher.trays import SNATCH, Difference, RestingDie

# Did this thing roll by itself? Were these dice thrown? Is a thrown die not among them, and did it
# fall out of the picture? And if no die has come to rest, was one thrown all the same?
Question = Literal["rolled", "thrown", "missing", "fell", "all missing"]
Signs = dict[str, float]
FILE = Path(__file__).with_name("fits.json")
STEP = 0.07  # die widths that are more than the trembling of the detector's box
PLAINLY = 3.0  # the odds of a die that has rolled beyond doubt
NEVER, ALWAYS = -5.0, 7.0  # a track's odds are cut off here, so that no one track decides alone


class Fits(msgspec.Struct, frozen=True):
    """A logistic model for each question, from training/watcher_fits.py."""

    weights: dict[Question, Signs]
    version: Literal[1] = 1

    def odds(self, question: Question, signs: Signs) -> float:
        """As a logarithm, so that 0 is an even chance."""
        weights = self.weights[question]
        return weights["bias"] + sum(weights.get(name, 0) * sign for name, sign in signs.items())

    def chance(self, question: Question, signs: Signs) -> float:
        return (1 + math.tanh(self.odds(question, signs) / 2)) / 2


@cache
def shipped() -> Fits:
    return msgspec.json.decode(FILE.read_bytes(), type=Fits)


@lru_cache(maxsize=256)
def of_a_track(track: Track) -> Signs:
    """How far a thing went, how it tumbled, and how near a hand was meanwhile."""
    bouts = [[track.sightings[0]]]  # a die that has stopped may be jogged, or pass into a shadow
    for a, b in pairwise(track.sightings):
        if b.at - b.seconds - a.at > LOST:
            bouts.append([])
        bouts[-1].append(b)
    seen = max(bouts, key=lambda bout: sum(each.step for each in bout))
    steps = list(pairwise(seen))
    speeds = [each.step / each.seconds for each in seen[1:]]
    free = [b for a, b in steps if b.step > STEP and not b.held]
    clear = [b for a, b in steps if b.step > STEP and min(a.spot.heat, b.spot.heat) > CLEAR]
    amounts = {
        "steps, free": len(free),
        "way, escaping": sum(min(b.step, 2) for a, b in steps if b.clearance > a.clearance),
        "turns, clear": 3 * sum(each.turn for each in clear),
        "later pauses": len(bouts) - 1 - bouts.index(seen),
        "speeding up": sum(max(b - a, 0) for a, b in pairwise(speeds)) / 5,
        "pauses": 3 * (seen[-1].at - seen[0].at - sum(each.seconds for each in seen)),
    }
    return {name: math.log1p(max(amount, 0)) for name, amount in amounts.items()} | {
        "moved": any(each.step > STEP for each in seen),
        "ends reached": seen[-1].reached,
        "clearance": fmean(each.clearance for each in seen[-3:]),
        "hemmed": fmean(each.hemmed for each in seen[-4:]),
        "heat": fmean(each.spot.heat for each in seen),
    }


@dataclass(frozen=True)
class Evidence:
    change: Difference
    motion: Motion
    odds: dict[Track, float]  # that each rolled

    def track_to(self, die: RestingDie) -> Track | None:
        """Of the tracks that end where a die lies, the likeliest to have rolled."""
        lately = (track for track in self.odds if track.seen_at >= die.since - 2 * LOST)
        near = (track for track in lately if track.spot.distance(die.spot) < 0.7 * die.spot.size)
        return max(near, key=self.odds.__getitem__, default=None)

    def rolled(self, die: RestingDie) -> float:
        return self.odds[track] if (track := self.track_to(die)) else NEVER

    def start(self, die: RestingDie) -> Spot:
        return track.sightings[0].spot if (track := self.track_to(die)) else die.spot

    def of_a_throw(self, dice: Sequence[RestingDie]) -> Signs:
        first, moved = min(die.since for die in dice), self.change.moved
        lately = [odds for track, odds in self.odds.items() if track.moved_at > first - 1]
        tracks = [track for die in dice if (track := self.track_to(die))]
        sightings = [each for track in tracks for each in track.sightings]
        is_handled = self.motion.handled_at > first - 0.5
        is_reached = not tracks or any(each.reached for each in sightings)
        best = max(map(self.rolled, dice))
        is_free = best >= PLAINLY or any(each.step and not each.reached for each in sightings)
        return {
            "best": best,
            "steps": max((of_a_track(track)["steps, free"] for track in tracks), default=0),
            "best of all": max(lately, default=NEVER),
            "always reached": not is_free,
            "same faces": is_handled and is_reached and all(die in moved for die in dice),
            "stayed": all(map(self._has_stayed, dice)),
            "same looks": not is_handled and all(map(self._is_a_copy, dice)),
            "no hand": not is_handled,
            "vague only": all(die.vague for die in dice),
        }

    def of_a_loss(
        self, dice: Sequence[RestingDie], vague: Sequence[RestingDie], since: float
    ) -> Signs:
        """The evidence that more was rolling than the `dice` that have come to rest."""
        ends = {self.track_to(die) for die in dice}
        kept = {self.track_to(die) for die in self.change.same.keys() - self.change.back.keys()}
        tracks = [t for t in self.odds if t in ends or (t.moved_at > since and t not in kept)]
        free = {
            t: [s.spot.heat for s in t.sightings if not s.held and s.at > since] for t in tracks
        }
        rolling = _one_more({track: self.odds[track] for track in tracks}, ends, len(dice))
        clear = _one_more({track: max([0, *free[track]]) for track in tracks}, ends, len(dice))
        # A track that a gap cut short has gone nowhere. Only their number can tell of a loss.
        gaps = self.motion.gaps
        tracks = [t for t in tracks if not any(g.start - LOST < t.seen_at < g.end for g in gaps)]
        # A die's shadow or its reflection lies against it, and a mark on the cloth is smaller.
        strays = [t for t in tracks if t not in ends and all(_is_fellow(t.spot, d) for d in dice)]
        vague = [each for each in vague if all(_is_fellow(each.spot, die) for die in dice)]
        still = [track for track in strays if self._is_in_view(track)]
        lost = (self._of_an_exit(t) for t in tracks if t not in ends and not self._is_in_view(t))
        exit = max(lost, key=lambda signs: signs["exit"], default={"exit": 0})
        return exit | {
            "dice taken": any(was.left_at <= self.motion.handled_at for was in self.change.gone),
            "one more": max(rolling + 2, 0),
            "one more, clear": 5 * max(clear - WARM, 0),
            "stray, still": max([0, *(self.odds[track] * track.spot.heat for track in still)]),
            "vague": max([0, *(each.die.presence for each in vague)]),
        }

    def _has_stayed(self, die: RestingDie) -> bool:
        """Whether it was never far from a die that had only just gone, as when one is turned."""
        seen = track.sightings if (track := self.track_to(die)) else ()
        way = [die.spot, *(each.spot for each in seen if each.spot.heat > WARM)]
        earlier = self._just_gone(seen[0].at if seen else die.since)
        return any(max(map(spot.distance, way)) < 2 * spot.size for spot in earlier)

    def _just_gone(self, at: float) -> list[Spot]:
        """The places of the dice that have gone, but still lay there a moment before this time."""
        return [was.spot for was in self.change.gone if was.left_at > at - SNATCH]

    def _is_a_copy(self, die: RestingDie) -> bool:
        """Whether it looks just like one that lay there, as in a picture that has slipped."""
        earlier = (*self.change.same.values(), *self.change.gone)
        return any(match(die.look, was.look)[0] > ALIKE for was in earlier)

    def _is_in_view(self, track: Track) -> bool:
        """One whose middle is past the edge is not, though its patch there matches for ever."""
        (width, height), spot = self.motion.size, track.spot
        return track.seen_at == self.motion.at and 0 <= spot.x < width and 0 <= spot.y < height

    def _of_an_exit(self, track: Track) -> Signs:
        """How like a die that left the picture for good a lost track is."""

        def inside(spot: Spot) -> float:
            width, height = self.motion.size
            return max(min(spot.x, spot.y, width - spot.x, height - spot.y) / spot.size, 0)

        last = track.sightings[-1]
        # What only skirts the edge may be on its way in.
        heat = max(each.spot.heat * min(inside(each.spot), 1) for each in track.sightings)
        # It may have turned up again at the edge, or have been taken for another die at once.
        others = (each for other in self.odds if self.odds[other] > -2 for each in other.sightings)

        def is_itself(each: Sighting) -> bool:
            apart = each.spot.distance(last.spot) / each.spot.size
            was_unseen = not each.seconds or each.at - each.seconds < last.at - 0.01
            is_at_once = each.at < last.at + LOST / 2 and apart < min(each.step, 1.5)
            return is_at_once or (was_unseen and apart < 3 and inside(each.spot) < 2.5)

        is_back = any(is_itself(each) for each in others if each.at > last.at)
        has_stopped = last.at + 0.1 <= track.seen_at < self.motion.at
        gone = max(1 - inside(track.heading_for(track.seen_at + 0.05)) / 2, 0)
        first = track.sightings[0]
        is_picked_up = last.reached and any(map(first.spot.overlaps, self._just_gone(first.at)))
        is_carried = is_picked_up or all(each.held for each in track.sightings[-3:])
        gone *= heat * (not (is_back or has_stopped or is_carried))
        return {
            "exit": gone * (self.odds[track] - NEVER + 0.1) / 2,
            "exit, near": 4 * gone * max(1 - inside(last.spot), 0),
        }


def _one_more(scores: dict[Track, float], ends: set[Track | None], resting: int) -> float:
    """The best score of a thing too many, among those that were in view at one time."""

    def at(time: float) -> float:
        begun = (track for track in scores if track.sightings[0].at <= time)
        there = [scores[track] for track in begun if track in ends or time <= track.seen_at]
        return sorted([*there, *[NEVER] * (resting + 1)], reverse=True)[resting]

    return max((at(track.sightings[0].at) for track in scores), default=NEVER)


def _is_fellow(spot: Spot, die: RestingDie) -> bool:
    return spot.distance(die.spot) > 0.8 * die.spot.size and 0.5 < spot.size / die.spot.size < 2
