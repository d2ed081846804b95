"""Stage 4: says what happened between two trays. It is pure, and sees no frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.events import Event, Outline
from vision.reader.detector import Spot
from vision.reading import Reading
from vision.watcher import choosing
from vision.watcher.choosing import AT_ONCE, BLINK, HANDFUL, UNSEEN, Dice
from vision.watcher.hands import WARM
from vision.watcher.patches import LOOSELY
from vision.watcher.signs import ALWAYS, NEVER, PLAINLY, Evidence, Fits, of_a_track
from vision.watcher.tracking import LOST, REST, Motion, Track
from vision.watcher.trays import Tray, blank, dice_of, difference

# The chances from which...
THROWN = 0.75  # dice are scored, and not merely offered
SUSPECT = 0.45  # the players are asked about a die that may be missing, or unreadable
FELL = 0.6  # a die has fallen, or a throw of which no die is to be seen is asked about

# Seconds from the last die's stopping to the event, when the throw has...
WAIT_DOUBT = 0.8  # a die that second looks may read better
WAIT_FEWER = 1.0  # a number of dice that will do though more would too, or a hand over it
WAIT_FALLEN = 1.5  # lost a die, which may bounce back
WAIT_MISSING = 4.0  # too few dice

INTERRUPTED = "The camera missed part of this throw."
NOT_STOPPED = "A die had not stopped."
LOST_DIE = "A die that was rolling is not in the tray."
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six")


@dataclass(frozen=True)
class Wanted:
    """What the game takes for a throw."""

    counts: tuple[int, ...] = ()  # of dice; () for any
    outline: Outline | None = None
    cup: bool = False
    offered: Tray = ()  # dice that lie there on offer, and that others may make up to a throw

    def depth(self, spot: Spot, size: tuple[int, int]) -> float:
        """How many die widths inside the tray a spot is, in a picture of this size."""
        if not self.outline:
            return math.inf
        corners = (np.array(self.outline) * size).astype("f4")
        return cv2.pointPolygonTest(corners, (spot.x, spot.y), True) / spot.size


@dataclass(frozen=True)
class Verdict:
    event: Event | None  # None if there is nothing to score
    due: float  # when to give it, unless the tray changes first
    dice: Tray  # those that it speaks of
    chance: float  # that they were thrown
    is_full: bool  # no more dice are expected


def classify(before: Tray, after: Tray, motion: Motion, wanted: Wanted, fits: Fits) -> Verdict:
    """The one event for all that has happened."""
    seen, counts = _evidence(before, after, motion, wanted, fits), wanted.counts
    inside = [e for e in after if not e.removed and wanted.depth(e.spot, motion.size) >= 0]
    arrived = choosing.arrivals(seen)
    vague = [each for each in arrived if each.vague and each in inside]
    arrived = [e for e in arrived if not e.vague and (e in inside or seen.rolled(e) > 0)]
    if not arrived:  # what rolled in and cannot be read must still be asked about
        arrived, vague = [each for each in vague if seen.rolled(each) > 0], []
    chance = fits.chance("thrown", seen.of_a_throw(arrived)) if arrived else 0
    began = choosing.beginning(arrived, seen)
    dice = [each for each in arrived if each in inside]
    is_thrown = chance >= (THROWN if any(not each.vague for each in arrived) else SUSPECT)
    if is_thrown:
        dice, doubts = choosing.thrown(dice, seen, began, counts)
    else:
        dice, doubts = choosing.set_down(dice, seen, counts), []
    parts = len(dice), len(wanted.offered)
    if sum(parts) in counts and not {*parts} & {0, *counts}:  # neither part would do by itself
        dice, doubts = [*wanted.offered, *dice], doubts + [UNSEEN] * is_thrown

    same, thrown = seen.change.same, dice_of(dice)
    lying = [each for each in inside if each not in dice and not each.vague]
    rolled = sum(seen.rolled(each) > 0 or each.since > began + AT_ONCE for each in dice)
    event = Event("throw", motion.at, Reading(thrown), rolled=(rolled or bool(dice)) * is_thrown)
    event = replace(event, lying=dice_of(same.get(each, each) for each in lying))
    event = replace(event, kept=dice_of(same[each] for each in lying if each in same))
    is_full = len(thrown) >= max(counts, default=math.inf)
    is_short = bool(counts) and not is_full and len(thrown) not in counts
    stops = [each.since for each in arrived]
    stops += [track.moved_at for track, odds in seen.odds.items() if odds > 0 and not is_full]
    stopped = max(stops, default=-math.inf)

    def verdict(event: Event | None, wait: float) -> Verdict:
        second_looks = (each.found_at + WAIT_DOUBT for each in dice if not each.is_settled)
        return Verdict(event, max([stopped + wait, *second_looks]), tuple(dice), chance, is_full)

    missing = fell = 0.0
    if not is_full and (is_thrown or not dice):
        loss = seen.of_a_loss(arrived, vague, began - HANDFUL)
        missing = fits.chance("missing" if is_thrown else "all missing", loss)
        fell = fits.chance("fell", loss | {"short": is_short}) if is_thrown else missing
        fell *= loss["exit"] > 0
    is_new = any(each not in seen.change.moved for each in dice)
    is_counted = is_thrown or (wanted.cup and is_new and motion.handled_at > -math.inf)
    is_cut = _is_cut(dice, seen, began, is_counted, is_full)

    if not any(gap.end > began - LOST for gap in motion.gaps):
        if is_counted and (askew := [die.doubt for die in thrown if die.beneath or die.cocked]):
            return verdict(replace(event, kind="void").doubted(*askew), 0 if is_full else LOST)
        if is_thrown and not is_full and any(each not in inside for each in arrived):
            jumped = Reading(dice_of(arrived), ("A die is outside the tray.",))
            return verdict(replace(event, kind="void", reading=jumped), LOST)
        # Dice that jump after they have stopped may mean that the picture is torn.
        if fell >= FELL and all(each.since < began for each in seen.change.passing):
            return verdict(replace(event, kind="fallen", rolled=len(thrown) + 1), WAIT_FALLEN)
    if not dice:
        best = max(seen.odds, key=seen.odds.__getitem__, default=None)
        is_unseen = any(
            best and gap.start < best.moved_at + LOST < gap.end + LOST for gap in motion.gaps
        )
        if best is None or not (missing >= FELL or (is_unseen and seen.odds[best] > PLAINLY)):
            return verdict(None, LOST)
        event = replace(event, reading=Reading((blank(best.spot),)), rolled=1)
        return verdict(event.doubted(INTERRUPTED if is_unseen else LOST_DIE), WAIT_FALLEN)
    if all(each.vague for each in dice):
        return verdict(event.doubted("Something was thrown that is hard to read."), WAIT_FEWER)

    wait = 0.0 if is_full else WAIT_FEWER if counts else REST
    if is_short:
        short = min(count for count in counts if count > len(thrown)) - len(thrown)
        number = NUMBERS[short] if short < len(NUMBERS) else short
        doubts.insert(
            0, f"{number} {'die is' if short == 1 else 'dice are'} missing: off the table?"
        )
        event, wait = replace(event, missing=short), WAIT_MISSING if is_counted else WAIT_FEWER
    elif is_full and len(thrown) not in counts:
        doubts.append(f"There are {len(thrown)} dice instead of {max(counts)}.")
    elif missing + fell >= SUSPECT:  # hidden or fallen, it must not be scored without
        doubts.append("Something in the tray may be another die." if vague else LOST_DIE)
        event, wait = replace(event, rolled=len(thrown) + 1), WAIT_FALLEN
    rolling = (t for t, odds in seen.odds.items() if odds > 0 and not t.sightings[-1].reached)
    if not is_full and any(track.is_moving(motion.at) for track in rolling):
        doubts.append(NOT_STOPPED)
    if not is_full and any(motion.may_hide(each.spot) for each in (*dice, *seen.change.gone)):
        wait = max(wait, WAIT_FEWER)
    if not is_thrown:  # a hand in view may have more dice to set down
        wait = max(wait, 2 * WAIT_FEWER if motion.hands.any() else LOST)
        wait = math.inf if any(motion.may_hide(each.spot) for each in dice) else wait
    event = event.doubted(*[INTERRUPTED] * is_cut, *doubts, *(die.doubt for die in thrown))
    return verdict(event if is_counted or is_cut else replace(event, kind="offer"), wait)


def _evidence(before: Tray, after: Tray, motion: Motion, wanted: Wanted, fits: Fits) -> Evidence:
    odds = {
        track: min(max(fits.odds("rolled", of_a_track(track)), NEVER), ALWAYS)
        for track in motion.tracks  # but what was never near the tray is someone's spare
        if any(wanted.depth(each.spot, motion.size) > -1 for each in track.sightings)
    }
    odds |= {track: PLAINLY for track in _thrown_in_a_stall(motion) if track in odds}
    seen = Evidence(change := difference(before, after), motion, odds)
    alike = change.back | {e: was for e, was in change.moved.items() if e.apart(was) < 2}
    from_afar = (e for e, was in alike.items() if seen.start(e).distance(was.spot) > e.spot.size)
    again = {each for each in from_afar if seen.rolled(each) > PLAINLY}
    others = sum(not each.vague for each in (*change.moved, *change.new) if each not in alike)
    is_most = 2 * len(again) > len(alike) + others
    if motion.gaps or not (is_most or again & change.back.keys()):
        return seen
    # A throw has ended just as an earlier one did, so places prove nothing.
    earlier = change.same.values() if is_most else before
    before = tuple(was for was in earlier if was not in change.back.values())
    return replace(seen, change=difference(before, after))


def _thrown_in_a_stall(motion: Motion) -> Iterator[Track]:
    """What is all at once lying there after a short stall can only have been thrown."""
    for gap in (gap for gap in motion.gaps if not gap.spoilt and gap.seconds <= BLINK):
        firsts = ((track, track.sightings[0]) for track in motion.tracks)
        come = [t for t, first in firsts if first.at == gap.end and first.spot.heat > WARM]
        is_handled = len(come) == 1 and motion.handled_at > gap.start - LOST
        if not (is_handled or any(track.sightings[0].held for track in come)):
            yield from come


def _is_cut(dice: Dice, seen: Evidence, began: float, is_counted: bool, is_full: bool) -> bool:
    """Whether so much of a throw went unseen that the players must be asked."""
    gaps = [gap for gap in seen.motion.gaps if gap.end > began - LOST]
    new = [each.since for each in dice if each not in seen.change.moved]
    # A die that only turned where it lay may have been spinning when the camera came on.
    is_late = seen.motion.handled_at == -math.inf and all(
        each.familiar > LOOSELY and seen.start(each).distance(each.spot) < each.spot.size
        for each in dice
    )
    if not is_counted:
        is_late &= bool(new) and all(seen.rolled(each) > NEVER / 2 for each in dice)
        return is_late or any(gap.busy and gap.end <= since for gap in gaps for since in new)
    # With no count to go by, a hand that is there after a gap may have taken dice away.
    unsafe = (gap.spoilt or seen.motion.handled_at >= gap.end + LOST for gap in gaps)
    return is_late or any(gap.seconds > BLINK for gap in gaps) or (not is_full and any(unsafe))
