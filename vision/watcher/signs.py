"""Measures the motion for the classifier, and weighs the measures by the fitted models."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import fmean
from typing import Literal

import msgspec

from vision.reader.detector import Spot
from vision.watcher.hands import CLEAR, WARM
from vision.watcher.tracking import LOST, Motion, Track
from vision.watcher.trays import Difference, RestingDie

# Did this thing roll by itself? Were these dice thrown? Is a thrown die not among them, and did it
# fall out of the picture? And if no die has come to rest, was one thrown all the same?
Question = Literal["rolled", "thrown", "missing", "fell", "all missing"]
Signs = dict[str, float]
FILE = Path(__file__).with_name("fits.json")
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
    clear = [b for a, b in steps if min(a.spot.heat, b.spot.heat) > CLEAR]
    last = takewhile(lambda each: not each.held, seen[:0:-1])
    amounts = {
        "way, clear": sum(min(each.step, 2) for each in clear if not each.held),
        "way, escaping": sum(min(b.step, 2) for a, b in steps if b.clearance > a.clearance),
        "turns, clear": 3 * sum(each.turn for each in clear),
        "turns, last": 3 * sum(each.turn for each in last),
        "later pauses": len(bouts) - 1 - bouts.index(seen),
        "way, reached": sum(min(each.step, 2) for each in seen if each.reached),
        "speeding up": sum(max(b - a, 0) for a, b in pairwise(speeds)) / 5,
        "pauses": 3 * (seen[-1].at - seen[0].at - sum(each.seconds for each in seen)),
    }
    return {name: math.log1p(max(amount, 0)) for name, amount in amounts.items()} | {
        "moved": len(seen) > 1,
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
        may_be_slid = is_handled and all(die in moved for die in dice)
        return {
            "best": max(map(self.rolled, dice)),
            "best of all": max(lately, default=NEVER),
            "always reached": not any(each.step and not each.reached for each in sightings),
            "same faces": may_be_slid,
            "same places": may_be_slid and all(die.apart(moved[die]) < 2 for die in dice),
            "no hand": not is_handled,
            "vague only": all(die.vague for die in dice),
        }

    def of_a_loss(
        self, dice: Sequence[RestingDie], vague: Sequence[RestingDie], since: float
    ) -> Signs:
        """The evidence that more was rolling than the `dice` that have come to rest."""
        ends = {self.track_to(die) for die in dice}
        tracks = [track for track in self.odds if track.moved_at > since or track in ends]
        surplus = _surplus([t for t in tracks if t in ends or self.odds[t] > -2], ends, len(dice))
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
            "surplus": math.log1p(30 * surplus),
            "stray": max([0, *(self.odds[track] for track in strays)]),
            "stray, still": max([0, *(self.odds[track] * track.spot.heat for track in still)]),
            "vague": max([0, *(each.die.presence for each in vague)]),
        }

    def _is_in_view(self, track: Track) -> bool:
        """One whose middle is past the edge is not, though its patch there matches for ever."""
        (width, height), spot = self.motion.size, track.spot
        return track.seen_at == self.motion.at and 0 <= spot.x < width and 0 <= spot.y < height

    def _of_an_exit(self, track: Track) -> Signs:
        """How like a die that left the picture for good a lost track is."""

        def inside(spot: Spot) -> float:
            width, height = self.motion.size
            return max(min(spot.x, spot.y, width - spot.x, height - spot.y) / spot.size, 0)

        seen, last = [each.spot for each in track.sightings], track.sightings[-1]
        # It may have turned up again at the edge, or have been taken for another die at once.
        others = (each for other in self.odds if self.odds[other] > -2 for each in other.sightings)
        later = [(e, e.spot.distance(last.spot) / e.spot.size) for e in others if e.at > last.at]
        is_back = any(
            (not each.seconds and apart < 3 and inside(each.spot) < 2.5)
            or (each.at < last.at + LOST / 2 and apart < min(each.step, 1.5))
            for each, apart in later
        )
        has_stopped = last.at + 0.1 <= track.seen_at < self.motion.at
        gone = max(1 - inside(track.heading_for(track.seen_at + 0.05)) / 2, 0)
        gone *= max(spot.heat for spot in seen) * (not (is_back or has_stopped))
        depth = max((inside(spot) for spot in seen if spot.heat > WARM), default=0)
        return {
            "exit": gone * (self.odds[track] - NEVER + 0.1) / 2,
            "exit, from inside": gone * min(depth, 3),
            "exit, clear": 2 * gone * of_a_track(track)["way, clear"],
            "exit, near": 4 * gone * max(1 - inside(last.spot), 0),
            "exit, held": 2 * gone * last.held,
        }


def _is_fellow(spot: Spot, die: RestingDie) -> bool:
    return spot.distance(die.spot) > 0.8 * die.spot.size and 0.5 < spot.size / die.spot.size < 2


def _surplus(tracks: list[Track], ends: set[Track | None], resting: int) -> float:
    """The seconds for which more dice were seen at once than now rest."""
    sightings = [each for t in tracks for each in t.sightings if each.spot.heat > CLEAR]
    counts = Counter(each.at for each in sightings)
    seconds = {each.at: min(each.seconds, 0.1) for each in sightings if each.seconds}
    for at in counts:
        counts[at] += sum(track in ends and track.moved_at < at for track in tracks)
    return sum(seconds.get(at, 0) for at, count in counts.items() if count > resting)
