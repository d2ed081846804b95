"""Turns frames into events: one for each throw, when its dice rest."""

import math
from dataclasses import replace

import numpy as np

from vision import motion
from vision.advice import Adviser
from vision.events import Event, Frame, Outline
from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.describing import MAYBE_DIE
from vision.reader.network import Floats
from vision.reading import Die
from vision.watcher.calls import WAIT_ANY, doubted, propose
from vision.watcher.piles import Piles
from vision.watcher.throws import NUDGE, PUSH, is_back
from vision.watcher.tracker import Tracker
from vision.watcher.tracks import CLEAR, ROLL, Track, dice_of, tops_of
from vision.watcher.tray import Tray

FORGET = 0.35  # seconds of quiet after which dice that moved are no part of the next throw
GLANCE = 2.0  # seconds between looks at an idle tray, in case a change was too faint to notice
STRAGGLER = 1.0  # seconds that other motion can hold up a throw that has all its dice


class Watcher:
    """Give it every frame in order. `expected`, `outline` and `pose` may change between frames."""

    def __init__(self, reader: Reader, cup: bool = False) -> None:
        self.cup = cup  # whether dice that are newly uncovered are a throw
        self.expected: tuple[int, ...] = ()  # the numbers of dice that make a throw; () for any
        self.outline: Outline | None = None
        self.pose: Pose | None = None  # with it, more cocked dice are noticed
        self._reader = reader
        self._adviser = Adviser()
        self._begin()

    def _begin(self) -> None:
        self._tracker = Tracker(self._reader)
        self._frame: Frame | None = None
        self._thumbnail: Floats | None = None
        self._stirred_at = -math.inf  # when the picture last changed
        self._looked_at = -math.inf
        self._rolled_at = -math.inf  # when a die last moved by itself
        self._waiting: Event | None = None  # the throw as it stands, until it can be called
        self._most = 0  # dice of this throw that have been seen at rest together
        self._occupied = False
        self._piles = Piles()
        self._handled = False  # whether a hand has been seen since the towers were counted

    @property
    def dice(self) -> tuple[Die, ...]:
        """The dice at rest now."""
        return dice_of([t for t in self._tracker.tracks if t.settled and not t.covered])

    @property
    def advice(self) -> str | None:
        return self._adviser.advice

    def see(self, frame: Frame) -> list[Event]:
        last = self._frame
        if last and (last.image.shape != frame.image.shape or frame.at < last.at):
            self._begin()  # another camera, or the same one started again
        self._frame = frame
        if self._adviser.is_due(frame.at):
            self._adviser.see(frame.image, self.dice, frame.at)
        if not self._stirs(frame) and not self._has_business():
            return []
        self._recognise()
        tray = Tray(self.outline, frame.image)
        towers = self._count_towers(frame)
        return [*towers, *self._judge(tray, frame), *self._clear(tray, frame.at)]

    def finish(self) -> list[Event]:
        """The source has ended: call the throw that was still waiting."""
        waiting, self._waiting = self._waiting, None
        return [replace(waiting, at=self._frame.at)] if waiting and self._frame else []

    def _stirs(self, frame: Frame) -> bool:
        """Look for dice if the picture has changed of late, or a die has yet to be read."""
        now = motion.thumbnail(frame.image)
        first = self._thumbnail is None
        changed = motion.changes(now if self._thumbnail is None else self._thumbnail, now)
        if first or np.count_nonzero(changed) >= 3:
            self._stirred_at = frame.at
        unread = any(not track.settled for track in self._tracker.tracks)
        due = frame.at - self._stirred_at <= 0.1 or frame.at - self._looked_at > GLANCE
        if not (due or unread or self._tracker.hands.in_view):
            return False
        self._thumbnail, self._looked_at = now, frame.at
        self._tracker.look(frame, changed, self.pose)
        return True

    def _has_business(self) -> bool:
        tracker = self._tracker
        is_open = tracker.unswept_at is not None or any(not t.lying for t in tracker.tracks)
        return bool(is_open or tracker.departures or tracker.exits)

    def _recognise(self) -> None:
        """Find out which of the dice that have just settled were there before."""
        tracker = self._tracker
        for track in tracker.tracks:
            if track.settled and not track.lying:
                before = next((d for d in tracker.departures if is_back(track, d)), None)
                if before:
                    tracker.departures.remove(before)
                    track.lying = before.track.lying
                    track.rolled, track.free = before.track.rolled, before.track.free
                if track.presence < MAYBE_DIE:
                    track.lying = True

    def _count_towers(self, frame: Frame) -> list[Event]:
        tracker = self._tracker
        self._handled |= tracker.hands.in_view
        if any(t.covered or not (t.settled or t.presence < MAYBE_DIE) for t in tracker.tracks):
            return []
        if any(tracker.hands.near(departure.track.spot) for departure in tracker.departures):
            return []
        events = self._piles.see(tops_of(tracker.tracks), self._handled, frame)
        fresh = [track for track in tracker.tracks if track.is_die and not track.lying]
        fell = sum(len(event.reading.dice) for event in events if event.kind == "toppled")
        built = events and self._handled and all(track.rolled < NUDGE for track in fresh)
        if built or 0 < len(fresh) <= fell:
            self._drop(frame.at)  # dice moved, but nobody threw them
        self._handled = tracker.hands.in_view
        return events

    def _unfinished(self, tray: Tray, at: float) -> list[Track]:
        """The tracks that may yet join the throw. Dice in a hand do not, nor do spares."""
        tracks, hands = [t for t in self._tracker.tracks if not t.lying], self._tracker.hands
        stopped = [t.moved_at for t in tracks if t.settled and t.is_die and tray.holds(t)]
        full = bool(self.expected) and len(stopped) >= max(self.expected)
        if full and at - max(stopped) > STRAGGLER:
            return []
        return [
            track
            for track in tracks
            if not track.settled
            and track.presence > MAYBE_DIE
            and (not hands.near(track.spot) or (track.free and track.spot.heat > CLEAR))
            and (tray.holds(track) or (track.rolled >= ROLL and not full))
        ]

    def _judge(self, tray: Tray, frame: Frame) -> list[Event]:
        tracker, at = self._tracker, frame.at
        unfinished = self._unfinished(tray, at)
        busy = any(t.still_looks or t.free or t.first_seen == at for t in unfinished)
        rolling = any(track.travelled and track.rolled >= ROLL for track in unfinished)
        taken = any(
            d.by_hand and not d.track.lying and d.track.rolled >= ROLL for d in tracker.departures
        )
        if self._waiting and taken and not rolling:
            return self._call(self._waiting, at)

        self._rolled_at = max([self._rolled_at, *(t.moved_at for t in unfinished + tracker.exits)])
        proposal = propose(tracker, tray, self.expected, frame)
        if not busy and self._finds_more(proposal, frame):
            self._rolled_at = at
            return []
        if proposal is None:
            if not busy and at - self._rolled_at > FORGET:
                if self._waiting:  # its dice have vanished
                    return self._call(self._waiting, at)
                self._close(at)
            return []

        event, wait = proposal
        if event.kind == "throw" and len(event.reading.dice) < self._most and wait:
            event = doubted(event, "A die was picked up before the throw was over.")
        if not busy:
            self._most = max(self._most, len(event.reading.dice))
        if not busy and at - self._rolled_at >= wait:
            return self._call(event, at)
        if rolling:
            self._waiting = doubted(event, "A die had not stopped.")
        elif not busy or self._waiting is None:
            self._waiting = doubted(event, "A die had not stopped." if busy else None)
        return []

    def _finds_more(self, proposal: tuple[Event, float] | None, frame: Frame) -> bool:
        """A throw that has room for more dice gets one closer search, once all is still."""
        since, is_full = self._tracker.unswept_at, proposal is not None and proposal[1] == 0
        if since is None or is_full or frame.at - since < WAIT_ANY:
            return False
        return self._tracker.sweep(frame)

    def _call(self, event: Event, at: float) -> list[Event]:
        self._drop(at)
        return [replace(event, at=at)]

    def _drop(self, at: float) -> None:
        self._tracker.unswept_at = None
        for track in self._tracker.tracks:
            track.rolled, track.free = 0, False  # any that still move are not the next throw
        self._close(at)

    def _close(self, at: float) -> None:
        """Whatever rests in view now is no part of the next throw."""
        self._waiting, self._most = None, 0
        self._tracker.exits.clear()
        self._tracker.crowd = 0
        # A die that a finger has just pushed may still be sliding.
        recent = [
            d for d in self._tracker.departures if d.by_hand and d.track.lying and d.at > at - PUSH
        ]
        self._tracker.departures[:] = recent
        for track in self._tracker.tracks:
            track.lying = track.settled

    def _clear(self, tray: Tray, at: float) -> list[Event]:
        tracks = [track for track in self._tracker.tracks if tray.holds(track)]
        if any(track.lying and track.is_die for track in tracks):
            self._occupied = True
        elif self._occupied and not self._tracker.departures and all(t.lying for t in tracks):
            self._occupied = False
            return [Event("cleared", at)]
        return []
