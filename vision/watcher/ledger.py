"""Reads whatever has changed, and keeps the lists of the dice that lie there and that have gone."""

import math
from dataclasses import replace
from itertools import cycle
from statistics import median

from vision import motion
from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.describing import HARD_TO_READ
from vision.reader.detector import Spot
from vision.reading import Die, Reading
from vision.watcher.backdrop import Backdrop
from vision.watcher.following import Follower
from vision.watcher.resting import REST, RestingDie
from vision.watcher.trails import ALIKE, NUDGE, ROLL, WARM, Trail, find_again, moved, patch
from vision.watcher.views import View

PATIENCE = 0.8  # seconds of second looks before a doubt stands
PLAIN = 0.98  # a confidence at which one reading is enough
SMEAR = 0.8  # die widths a second at which a moving camera can make a four of a two
CLOSER = 1.4  # times the usual enlargement, in the search for a die that is missing
LOOSELY = 0.6  # correlation between two pictures of a die, one of them blurred or in shadow
FEW = 8  # separate changes
REMEMBERED = 30  # dice that have gone


class Ledger:
    def __init__(self, reader: Reader, follower: Follower) -> None:
        self._reader, self._follower = reader, follower
        self._backdrop = Backdrop()
        self._zooms = cycle((1.2, 0.85, 1))  # so that second looks do not repeat one mistake
        self.dice: list[RestingDie] = []
        self.gone: list[RestingDie] = []  # moved, hidden or taken since the last throw
        self.surveyed_at = -math.inf

    @property
    def fresh(self) -> list[RestingDie]:
        return [each for each in self.dice if not each.counted]

    @property
    def counted(self) -> list[RestingDie]:
        """The dice that lay there when this throw began, whether or not they still do."""
        return [each for each in (*self.dice, *self.gone) if each.counted and not each.removed]

    def unread(self) -> list[Trail]:
        """The trails that end in something that has yet to be read, and is in no hand."""
        hands, trails = self._follower.hands, self._follower.trails
        unread = (trail for trail in trails if trail.read_at < trail.moved_at)
        return [t for t in unread if (t.rolled >= ROLL and not t.held) or not hands.near(t.spot)]

    def follow(self, view: View, noisy: bool) -> None:
        """Note which dice have been moved or hidden."""
        self._backdrop.see(view, noisy)
        for each in self.gone:
            each.spot = moved(each.spot, view.shift)
        for each in list(self.dice):
            if each.trail.seen_at == view.at and each.trail.moved_at <= each.read_at:
                each.spot = each.trail.spot
                continue
            each.spot = moved(each.spot, view.shift)
            self._displace(each, view.at)

    def survey(self, view: View, pose: Pose | None, closely: bool = False) -> None:
        """Read every place that may hold something new.

        `closely` searches again, enlarged, all that has changed since the last account.
        """
        follower, at = self._follower, view.at
        stopped = [t for t in self.unread() if t.still_looks and at - t.moved_at >= REST]
        wanted = self._backdrop.differences(view, follower.hands.mask, again=closely)
        changes = view.blobs(motion.grown(wanted, 1))
        for each in [each for each in self.dice if each.settled and not closely]:
            # On a loud cloth, a bare place can pass for the die that lay there.
            if view.fills(wanted, each.spot):
                self._displace(each, at)
        unsure = [each for each in self.dice if not each.settled]
        bared = [each for each in self.gone if not (each.missed or follower.hands.near(each.spot))]
        stopping = [
            trail.spot for trail in self.unread() if trail not in stopped and trail.seen_at == at
        ]
        bared = [each for each in bared if not any(map(each.spot.overlaps, stopping))]
        for each in self.dice:
            wanted[view.around(each.spot, 0.9)] = closely and not each.counted
        places = [trail.spot for trail in stopped]
        places += [each.spot for each in (*unsure, *bared, *self.fresh * closely)]
        for spot in places:  # where the detector saw nothing, the place is only roughly known
            wanted[view.around(spot, 0.4 if spot.heat else 1)] = True
        if regions := view.blobs(motion.grown(wanted, 2)):
            zoom = CLOSER if closely else next(self._zooms) if unsure else 1
            sizes = [spot.size / zoom for spot in places if spot.heat > WARM]
            trails = (*stopped, *(each.trail for each in unsure))
            image = self._backdrop.steadied(places, max((t.moved_at for t in trails), default=at))
            size = median(sizes) if sizes else None
            self._take(self._reader.read(image, pose, regions=regions, die_size=size), view)
        self._note_what_was_not_found(stopped, unsure, bared, at)
        # Beside dice that were read, or among many, it is likelier the doing of a shaken camera.
        if not all(each.vague for each in self.fresh):
            self.dice = [each for each in self.dice if each.trail.heat or each.die.presence]
        elif len(changes) <= FEW:
            for change in map(Spot.of, changes):
                if change.is_inside(view.image):
                    self._note_if_unexplained(change, view)
        if sure := [each.spot.size for each in self.dice if not each.die.doubt]:
            follower.die_size = median(sure)
        self.surveyed_at = at

    def close(self) -> None:
        """Whatever lies there now is accounted for."""
        self.dice = [each for each in self.dice if not each.vague]
        self.gone = self.gone[-REMEMBERED:]
        for each in (*self.dice, *self.gone):
            each.counted, each.rolled = True, 0
            each.removed |= each.missed and not self._follower.hands.in_view
        self._backdrop.keep()

    def forget_the_missed(self) -> None:
        self.gone = [each for each in self.gone if not each.missed]

    def _displace(self, each: RestingDie, at: float) -> None:
        self.dice.remove(each)
        each.left_at, each.by_hand = at, self._follower.hands.may_reach(each.spot)
        if not each.vague:
            self.gone.append(each)

    def _take(self, reading: Reading, view: View) -> None:
        covered = {below for die in reading.dice for below in die.beneath}
        for die in (*reading.dice, *reading.vague):
            if die not in covered:
                self._enter(die, view, vague=die in reading.vague)

    def _enter(self, die: Die, view: View, vague: bool) -> None:
        follower, at = self._follower, view.at
        spot = replace(Spot.of(die.box), heat=die.presence)
        known = self._at(spot) or next((d for d in self.dice if d.die.speaks_for(die)), None)
        if known and (known.settled or known.read_at == at):
            return
        trail = known.trail if known else self._trail_to(spot, view, vague)
        if trail in follower.trails and at - trail.moved_at < REST and not known:
            return  # it has not stopped
        if trail.rolled < ROLL and follower.hands.near(spot) and not known:
            return  # it may be in the hand
        trail.spot, trail.look, trail.read_at = spot, patch(view.image, spot), at
        trail.seen_at, trail.still_looks = at, max(trail.still_looks, 2)
        is_old = self._is_scenery(trail)
        is_old &= not (trail.rolled >= NUDGE and self._backdrop.has_changed(view, spot))
        if is_old and vague:
            return  # a pattern in the cloth
        if trail not in follower.trails:
            follower.trails.append(trail)
        each = RestingDie.ending(trail, die, at, vague)
        if known:
            self.dice.remove(known)
            each.take_over(known)
        self._trust(each, known, view)
        each.counted |= is_old and (len(trail.path) == 1 or die.presence < PLAIN)
        self._recognise(each, view)
        self.dice.append(each)

    def _at(self, spot: Spot) -> RestingDie | None:
        there = (each for each in self.dice if each.spot.overlaps(spot))
        return min(there, key=lambda each: each.spot.distance(spot), default=None)

    def _is_scenery(self, trail: Trail) -> bool:
        """Whether it was there before. If nothing came near, it may have been out of focus then."""
        if (scenery := self._follower.scenery) is None:
            return False
        untouched = not trail.rolled and not self.gone and self._follower.hands.seen_at < 0
        return bool(find_again(trail.look, scenery, trail.spot, LOOSELY if untouched else ALIKE))

    def _trail_to(self, spot: Spot, view: View, vague: bool) -> Trail:
        follower, taken = self._follower, [each.trail for each in self.dice]
        near = [t for t in follower.trails if t.spot.distance(spot) < 0.7 * spot.size]
        near = [trail for trail in near if trail not in taken]
        trail = max(near, key=lambda trail: (trail.seen_at, trail.rolled), default=None)
        trail = trail or Trail.new(spot, view.image, view.at, follower.hands.near(spot))
        if (way := follower.hands.way_to(spot)) and trail.rolled < (way[0] if vague else ROLL):
            trail.rolled, trail.rolled_from = way[0], min(way[1], trail.rolled_from)
        return trail

    def _trust(self, each: RestingDie, known: RestingDie | None, view: View) -> None:
        """Settle a reading that is plain or has been confirmed, or that will get no better."""
        die, still = each.die, view.at - each.trail.moved_at
        is_plain = not each.vague and (not die.doubt or die.level > 0 or die.cocked)
        each.votes = (known.votes if known else ()) + (die,) * is_plain
        is_guess = not (is_plain or each.vague or die.value is None)
        each.guesses = (known.guesses if known else ()) + (die,) * is_guess
        lead = each.lead(die)
        is_calm = not view.fills(view.changed, each.spot)
        is_beyond_doubt = die.confidence > PLAIN and is_calm and lead == len(each.votes)
        is_sharp = math.hypot(*view.shift) <= SMEAR * each.spot.size * view.elapsed
        each.settled = is_plain and is_sharp and still >= REST and (lead > 1 or is_beyond_doubt)
        if known and not each.settled and still > PATIENCE:
            each.run_out_of_patience()

    def _recognise(self, each: RestingDie, view: View) -> None:
        """A die that is back in its place with the same face was only hidden, or lit anew."""
        if each.rolled >= NUDGE and len(each.trail.path) > 1:
            return
        for was in reversed(self.gone):
            if was.removed and each.rolled >= ROLL:
                continue  # a new throw can end just as an old one did
            is_there = each.apart(was) < (0.2 if was.removed else 0.4)
            is_unclear = bool(each.die.doubt) and each.die.level == was.die.level
            looks_so = is_unclear and bool(find_again(was.look, view.image, each.spot, LOOSELY))
            if is_there and (looks_so or (each.shows(was) and not each.vague)):
                self.gone.remove(was)
                each.take_over(was)
                if was.settled and not was.die.doubt:
                    each.die, each.settled, each.vague = was.die, True, False
                return

    def _note_if_unexplained(self, change: Spot, view: View) -> None:
        """What rolled in and has a die's size must be asked about, whatever the reader says."""
        follower, side = self._follower, math.sqrt(view.image.shape[0] * view.image.shape[1])
        size = follower.die_size
        least, most = (0.8 * size, 2.5 * size) if size else (side / 30, side / 6)
        if not least < min(change.width, change.height) <= max(change.width, change.height) < most:
            return
        others = [each for each in (*self.dice, *self.gone) if not each.removed]
        if any(each.spot.distance(change) < change.size for each in others):
            return
        spot = replace(change, width=0.7 * change.width, height=0.7 * change.height, heat=0)
        if (way := follower.hands.way_to(spot)) and way[0] >= NUDGE:
            self._enter(_blank(spot), view, vague=True)

    def _note_what_was_not_found(
        self, stopped: list[Trail], unsure: list[RestingDie], bared: list[RestingDie], at: float
    ) -> None:
        for each in (each for each in unsure if each in self.dice):
            each.vague |= not each.votes
            if at - each.trail.moved_at > PATIENCE:
                each.run_out_of_patience()
            elif each.vague and each.trail.heat < WARM and each.rolled < NUDGE:
                self.dice.remove(each)
        for trail in (trail for trail in stopped if trail.read_at < at):
            trail.read_at = at
            is_likely = trail.heat > 0.5 and self._follower.rolled_at > 0 and trail.spot.heat > WARM
            if is_likely and not self._is_scenery(trail) and not self._at(trail.spot):
                self.dice.append(RestingDie.ending(trail, _blank(trail.spot), at, vague=True))
        for each in bared:
            each.missed = True


def _blank(spot: Spot) -> Die:
    return Die("d6", None, spot.box, 0, doubt=HARD_TO_READ, presence=0)
