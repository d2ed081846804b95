"""Passes each view through the four stages, and gives a verdict's event when it is due."""

import math
from dataclasses import replace
from statistics import median

from vision import motion
from vision.events import Event, Frame
from vision.geometry import Pose
from vision.reader import Reader
from vision.watcher.classify import WAIT_FEWER, Verdict, Wanted, classify
from vision.watcher.phases import Backdrop, Gap, Phase
from vision.watcher.piles import Piles
from vision.watcher.signs import Fits
from vision.watcher.surveying import REMEMBERED, Surveyor, followed
from vision.watcher.tracking import LONGEST, LOST, REST, Motion, Tracker
from vision.watcher.trays import RestingDie, Tray, difference, tops_of
from vision.watcher.views import STALL, View

AGAIN = 0.06  # seconds between two readings
FLINCH = 0.2  # seconds of spoilt or repeated frames in which nothing is missed
JOLT = 0.04  # the share of the picture by which it must jump, for the tracks to be in doubt
RUSH = 5  # die widths a second from which a die cannot stop dead
WARM_UP = 1.2  # seconds that a camera takes to find its focus and exposure


class Pipeline:
    """One camera's view of one tray."""

    def __init__(self, reader: Reader, fits: Fits, view: View, is_waking: bool) -> None:
        """A camera `is_waking` if it has given only blank pictures so far."""
        self._fits, self._piles = fits, Piles()
        self._backdrop, self._tracker = Backdrop(view), Tracker(reader, view)
        self._surveyor = Surveyor(reader)
        self.viewpoint = self._surveyor.viewpoint
        self._before: Tray = ()  # the tray when it was last accounted for
        self._found: Tray = ()  # what has been read since
        self._offered: Tray = ()
        self._verdict: Verdict | None = None  # as things stand
        self._snatched: Motion | None = None  # as things stood when a hand came for the dice
        self._seen_phase = self.phase = Phase.RESTING
        self._stirred_at, self._warm_at = view.at, view.at + WARM_UP * is_waking
        self.is_settled = False  # all is accounted for, so only a change is worth a look

    @property
    def tray(self) -> Tray:
        untouched = (was for was in self._before if not was.disturbed)
        return (*untouched, *(each for each in self._found if each.is_there))

    @property
    def motion(self) -> Motion:
        return self._tracker.motion

    @property
    def is_in_mid_throw(self) -> bool:
        """Whether dice have come, or are coming, of which there is no event to give yet."""
        is_waiting = bool(self._verdict and self._verdict.event)
        return self._seen_phase is Phase.MOVING or (self._unread(0) and not is_waiting)

    def see(
        self, frame: Frame, unseen: float, wanted: Wanted, pose: Pose | None, noisy: bool
    ) -> list[Event]:
        """`unseen` is the time since the last frame that was not blind."""
        was_blind, tracker, self.is_settled = self.phase is Phase.BLIND, self._tracker, False
        view = self._backdrop.see(frame, unseen, self._seen_phase, self._is_rushing())
        if view is None:
            self.phase = Phase.BLIND
            return []
        is_busy = self._seen_phase is not Phase.RESTING
        is_jolted = unseen < STALL and math.hypot(*view.shift) > JOLT * len(view.image)
        is_gap = is_jolted or unseen >= (FLINCH if was_blind else STALL)
        gap = Gap(view.at - unseen, view.at, was_blind or is_jolted, is_busy) if is_gap else None
        self._before, self._found, self._offered = (
            followed(tray, view) for tray in (self._before, self._found, self._offered)
        )
        lying = [each.spot for each in self.tray if each.is_settled]
        moves = tracker.see(view, self._backdrop, gap, lying, noisy)
        self._seen_phase = self.phase = _phase(moves, wanted)
        self._stirred_at = view.at if view.stirs or gap else self._stirred_at
        self._surveyor.see(view, noisy)

        # A hand may take the dice of a throw before it is called. The throw then ends there.
        last = self._verdict.event if self._verdict else None
        is_call = last is not None and last.kind != "offer"
        left = (e for e in self._found if is_call and not (e.is_there or e.vague or e.removed))
        hidden = [each for each in left if self._snatched or self._is_snatched(each)]
        self._snatched = (self._snatched or moves) if hidden else None
        if is_read := self._is_time_to_read():
            self._before, found = self._surveyor.read(
                self._before, self._found, moves, self._backdrop, tracker.hands, pose
            )
            until = self._snatched.at if self._snatched else math.inf
            others = (e for e in found if not any(e.spot.overlaps(each.spot) for each in hidden))
            self._found = (*hidden, *(each for each in others if each.since < until))
        if self.phase is Phase.MOVING and not (is_read or hidden):
            return []

        verdict = self._verdict = self._classify(self._snatched or moves, wanted)
        if hidden:
            is_gone = not any(tracker.hands.reach(each.spot) for each in hidden)
            return self._give(verdict, wanted) if is_gone or view.at >= verdict.due else []
        is_taken = any(not (e.is_there or tracker.hands.reach(e.spot)) for e in self._offered)
        events = self._lapse() if is_taken and is_read else []
        return events + (self._give(verdict, wanted) if self._is_due(verdict, is_read) else [])

    def finish(self, wanted: Wanted) -> list[Event]:
        """No more will be seen: give what was waiting, or ask about what was still rolling."""
        moves, verdict = self.motion, self._verdict
        if not (verdict and verdict.event and (self._snatched or not self.is_in_mid_throw)):
            gap = Gap(moves.at, math.inf, True, self._seen_phase is not Phase.RESTING)
            verdict = self._classify(replace(moves, gaps=(*moves.gaps, gap)), wanted)
        return self._give(verdict, wanted) if verdict.event else self._lapse()

    def resume(self, gap: Gap) -> None:
        """Another camera saw a throw begin, so whatever dice this one finds may be part of it."""
        self._tracker.motion = replace(self.motion, gaps=(gap,))
        self._backdrop.forget()

    def take_as_counted(self, dice: Tray) -> None:
        """These are all the dice in the tray, and they need no event."""
        self._before, self._found, self._offered = (), dice, ()
        self._close(forget=True)

    def _classify(self, moves: Motion, wanted: Wanted) -> Verdict:
        left = (each for each in self._found if not (each.is_there or each.vague))
        tray = (*self.tray, *(e if self._snatched else replace(e, removed=True) for e in left))
        offered = tuple(difference(self._offered, tray).same)
        return classify(self._before, tray, moves, replace(wanted, offered=offered), self._fits)

    def _is_snatched(self, die: RestingDie) -> bool:
        """Whether a die that had stopped has gone under a hand, and was not struck by another."""
        moves = self.motion
        near = (t for t in moves.tracks if t.spot.distance(die.spot) < 1.5 * t.spot.size)
        sources = (t.sightings[-2:][0] for t in near if t.is_moving(moves.at))
        is_struck = any(not each.spot.is_same(die.spot) for each in sources)
        has_lain = die.left_at - die.since >= REST / 2
        return has_lain and not is_struck and self._tracker.hands.reach(die.spot, 3)

    def _is_rushing(self) -> bool:
        moves = self.motion
        lasts = (track.sightings[-1] for track in moves.tracks if track.moved_at == moves.at)
        return any(not last.held and last.step > RUSH * last.seconds for last in lasts)

    def _unread(self, still: float) -> bool:
        """Whether something that has lain still for so long has not been read since it stopped."""
        at, read_at = self.motion.at, self._surveyor.read_at
        tracks = (t for t in self.motion.tracks if t.seen_at == at or t.sightings[-1].step)
        free = (track for track in tracks if not self._tracker.hands.hold(track.spot))
        return any(read_at - REST < track.moved_at <= at - still for track in free)

    def _is_time_to_read(self) -> bool:
        at = self.motion.at
        since, calm = at - self._surveyor.read_at, at - self._stirred_at
        if self._unread(REST) or (self._surveyor.was_hasty and self.phase is not Phase.MOVING):
            return since >= 3 * AGAIN or self.phase is not Phase.MOVING
        if unsure := [e for e in self._found if not (e.is_settled or e.vague or e.removed)]:
            return since >= AGAIN + (at - max(each.found_at for each in unsure)) / 8
        if self.phase is not Phase.RESTING:
            return since > WAIT_FEWER and calm > LOST
        return since >= (AGAIN + min(calm, 1) / 2 if calm >= REST else 2 * LOST)

    def _is_due(self, verdict: Verdict, is_read: bool) -> bool:
        moves = self.motion
        late = moves.at - verdict.due
        if verdict.dice and (verdict.event and late > (WAIT_FEWER if verdict.is_full else LONGEST)):
            return True  # whatever still moves is no part of it
        if late < 0 or self.phase is Phase.MOVING or self._unread(0):
            return False
        if verdict.event and verdict.chance >= 0.5:
            return True
        # What nobody was seen to throw is judged only on a fresh reading of a bare tray.
        quiet = moves.at - max([moves.handled_at, *(track.moved_at for track in moves.tracks)])
        if verdict.event:
            return self._surveyor.read_at > moves.handled_at or late > WAIT_FEWER
        fresh = (each for each in self._found if moves.at - each.found_at < LOST)
        is_doubtful = any(not (each.is_settled or each.removed) for each in fresh)
        is_calm = moves.at - self._stirred_at >= REST or quiet > WAIT_FEWER
        is_bare = self.phase is Phase.RESTING and quiet >= REST
        return is_read and is_bare and is_calm and not is_doubtful

    def _give(self, verdict: Verdict, wanted: Wanted) -> list[Event]:
        moves, view, event = self.motion, self._backdrop.last, verdict.event
        dice = tuple(each for each in self.tray if not each.vague)
        change, towers = difference(self._before, dice), []
        if self.phase is Phase.RESTING:
            handled = moves.handled_at > -math.inf
            towers = self._piles.see(tops_of(dice), handled, Frame(view.image, view.at))
            fell = sum(len(each.reading.dice) for each in towers if each.kind == "toppled")
            is_offer = event is not None and event.kind == "offer"
            is_built = bool(towers) and handled
            # Dice that come into focus seem to stir, but they go nowhere.
            starts = ((t.sightings[0].spot, t.spot) for t in moves.tracks)
            has_come = handled or any(a.distance(b) > b.size for a, b in starts)
            was_there = not has_come and all(each.since < self._warm_at for each in verdict.dice)
            if (
                (is_offer and is_built)
                or (verdict.dice and was_there)
                or 0 < len(verdict.dice) <= fell
            ):
                event = None  # dice moved, but nobody threw them
        is_changed = len(difference(self._offered, dice).same) < len(self._offered)
        events = self._lapse() if event or towers or is_changed or change.moved else []
        had, has = (
            any(not e.removed and wanted.depth(e.spot, moves.size) >= 0 for e in tray)
            for tray in (self._before, dice)
        )
        if event:
            events += [*towers, replace(event, at=view.at, picture=view.image)]
            self._offered = verdict.dice if event.kind == "offer" else ()
        else:
            events += towers + [Event("cleared", view.at)] * (had and not has)
        self._close(forget=bool(event and event.kind != "offer"), unread=verdict.dice)
        self.is_settled = event is None
        return events

    def _lapse(self) -> list[Event]:
        offered, self._offered = self._offered, ()
        return [Event("lapsed", self.motion.at)] * bool(offered)

    def _close(self, forget: bool, unread: Tray = ()) -> None:
        """Whatever lies there now is accounted for. With `forget`, what has gone stays gone."""
        hands, view = self._tracker.hands, self._backdrop.last
        there = tuple(each for each in self.tray if not each.vague or each in unread)
        same = difference(self._before, there).same
        dice = [
            replace(e, readings=same[e].readings) if e in same and e.die.doubt else e for e in there
        ]
        away = [was for was in self._before if was not in same.values()]
        away += [each for each in self._found if not (each.is_there or each.vague or each.removed)]
        away = [
            replace(
                e, removed=e.removed or not hands.reach(e.spot), left_at=min(e.left_at, view.at)
            )
            for e in away
        ]
        away = [each for each in away if not (forget and each.removed)][-REMEMBERED:]
        self._before = (*away, *(replace(each, disturbed=False, missed=0) for each in dice))
        self._found, self._verdict, self._snatched = (), None, None
        if sizes := [each.spot.size for each in dice if not each.die.doubt]:
            self._tracker.die_size = median(sizes)
        self._backdrop.keep(view, motion.grown(hands.mask, 3))
        self._tracker.start_afresh()
        self._surveyor.reads_everything = False


def _phase(moves: Motion, wanted: Wanted) -> Phase:
    moving = (track.spot for track in moves.tracks if track.is_moving(moves.at))
    if any(wanted.depth(spot, moves.size) > -3 for spot in moving):
        return Phase.MOVING
    return Phase.COVERED if moves.hands.any() else Phase.RESTING
