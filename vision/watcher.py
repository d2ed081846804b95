"""Turns frames into events: one for each throw, when its dice rest."""

import math
from dataclasses import replace

import cv2
import numpy as np

from vision import motion
from vision.advice import Adviser
from vision.events import Event, Frame, Outline
from vision.network import Floats
from vision.reader import MAYBE_DIE, Reader, each_once
from vision.reading import Die, Reading
from vision.throws import ROLL, Thrown, is_back, pick_out
from vision.tracker import Departure, Tracker
from vision.tracks import Track

# Seconds of quiet before a throw is called, when it has...
WAIT_ANY = 0.2  # as many dice as it likes
WAIT_FEWER = 1.0  # a number of dice that will do, though more would too
WAIT_FALLEN = 1.5  # a die that rolled out of view, and may bounce back
WAIT_MISSING = 4.0  # too few dice
FORGET = 0.35  # seconds of quiet after which dice that moved are no part of the next throw
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six")


class Watcher:
    """Give it every frame in order. `expected` and `outline` may be changed between frames."""

    def __init__(self, reader: Reader) -> None:
        self.expected: tuple[int, ...] = ()  # the numbers of dice that make a throw; () for any
        self.outline: Outline | None = None
        self._reader = reader
        self._adviser = Adviser()
        self._begin()

    def _begin(self) -> None:
        self._tracker = Tracker(self._reader)
        self._frame: Frame | None = None
        self._thumbnail: Floats | None = None
        self._stirred_at = -math.inf  # when the picture last changed
        self._rolled_at = -math.inf  # when a die last moved by itself
        self._waiting: Event | None = None  # the throw as it stands, until it can be called
        self._most = 0  # dice of this throw that have been seen at rest together
        self._occupied = False

    @property
    def dice(self) -> tuple[Die, ...]:
        """The dice at rest now."""
        return _dice([track for track in self._tracker.tracks if track.settled])

    @property
    def advice(self) -> str | None:
        return self._adviser.advice

    def see(self, frame: Frame) -> list[Event]:
        last = self._frame
        if last and (last.image.shape != frame.image.shape or frame.at < last.at):
            self._begin()  # another camera, or the same one started again
        self._frame = frame
        self._adviser.see(frame.image, self.dice, frame.at)
        if not self._stirs(frame) and not self._has_business():
            return []
        self._recognise()
        return [*self._judge(frame), *self._clear(frame.at)]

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
        if frame.at - self._stirred_at > 0.1 and not unread and not self._tracker.hands.in_view:
            return False
        self._thumbnail = now
        self._tracker.look(frame, changed)
        return True

    def _has_business(self) -> bool:
        tracker = self._tracker
        return bool(tracker.departures or tracker.exits or any(not t.lying for t in tracker.tracks))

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

    def _in_tray(self, track: Track) -> bool:
        if not self.outline or not self._frame:
            return True
        corners = np.array(self.outline) * self._frame.image.shape[1::-1]
        place = (track.spot.x, track.spot.y)
        return cv2.pointPolygonTest(corners.astype(np.float32), place, False) >= 0

    def _judge(self, frame: Frame) -> list[Event]:
        tracker, at = self._tracker, frame.at
        active = [t for t in tracker.tracks if not t.lying and (t.die is None or t.presence > MAYBE_DIE)]
        # Dice in a hand hold nothing up, nor do dice that never came into the tray.
        pending = [t for t in active if not t.settled and (t.free or not tracker.hands.near(t.spot))]
        pending = [t for t in pending if self._in_tray(t) or (t.rolled >= ROLL and not self._is_full())]
        self._rolled_at = max([self._rolled_at, *(t.moved_at for t in pending), *tracker.exits])

        taken = any(d.by_hand and not d.track.lying and d.track.free for d in tracker.departures)
        self._most = max(self._most, sum(t.settled and t.is_die and t.free for t in active))
        if self._waiting and taken:
            return self._call(self._waiting, at)
        if any(not t.settled and (t.still_looks or t.free or t.first_seen == at) for t in pending):
            return []

        quiet = at - self._rolled_at
        event, wait = self._event([t for t in active if t.settled], frame)
        if event is None and quiet > FORGET:
            if self._waiting:  # its dice have vanished
                return self._call(self._waiting, at)
            self._close(at)
        if event and quiet >= wait:
            return self._call(event, at)
        if event and (not self._waiting or _differs(event, self._waiting)):
            self._waiting = event
        return []

    def _is_full(self) -> bool:
        inside = [t for t in self._tracker.tracks if t.settled and not t.lying and self._in_tray(t)]
        return bool(self.expected) and len(inside) >= max(self.expected)

    def _event(self, fresh: list[Track], frame: Frame) -> tuple[Event | None, float]:
        """What the dice that have settled amount to, and how long to wait before saying so."""
        tracker = self._tracker
        knocked = [d for d in tracker.departures if _was_knocked(d)]
        thrown = pick_out([t for t in fresh if t.is_die], knocked, self.expected)
        inside = [track for track in thrown.tracks if self._in_tray(track)]
        lying = _dice([t for t in tracker.tracks if t.settled and t not in inside and self._in_tray(t)])
        event = Event("throw", frame.at, lying=lying, picture=frame.image)
        full = bool(self.expected) and len(inside) >= max(self.expected)

        if not full:
            if len(inside) < len(thrown.tracks) and (inside or self._came_from_tray(thrown)):
                jumped = Reading(_dice(thrown.tracks), ("A die is outside the tray.",))
                return replace(event, kind="void", reading=jumped), WAIT_ANY
            if self._lost_one(thrown):
                return replace(event, kind="fallen", reading=Reading(_dice(inside))), WAIT_FALLEN
        if not inside:
            return None, 0

        dice = _dice(inside)
        doubts, missing = [*(die.doubt for die in dice), *thrown.doubts], 0
        if not full and any(not t.is_die and t.free and self._in_tray(t) for t in fresh):
            doubts.append("Something in the tray may be another die.")
        if not full and sum(track.is_die for track in fresh) < self._most:
            doubts.append("A die was picked up before the throw was over.")
        wait = 0 if full else WAIT_FEWER if self.expected else WAIT_ANY
        if full and len(dice) not in self.expected:
            doubts.append(f"There are {len(dice)} dice instead of {max(self.expected)}.")
        elif self.expected and len(dice) not in self.expected:
            missing, wait = min(n for n in self.expected if n > len(dice)) - len(dice), WAIT_MISSING
            count = NUMBERS[missing] if missing < len(NUMBERS) else str(missing)
            doubts.insert(0, f"{count} {'die is' if missing == 1 else 'dice are'} missing: off the table?")
        return replace(event, reading=Reading(dice, each_once(doubts)), missing=missing), wait

    def _came_from_tray(self, thrown: Thrown) -> bool:
        """Whether a die that rests outside the tray was ever in it. If not, it is a spare."""
        return any(self._in_tray(replace(t, spot=spot)) for t in thrown.tracks for spot in t.path)

    def _lost_one(self, thrown: Thrown) -> bool:
        exits = self._tracker.exits
        if exits and not self.expected:  # with no count to go by, a late arrival is the same die
            return len(exits) > sum(track.first_seen > min(exits) for track in thrown.tracks)
        return bool(exits)

    def _call(self, event: Event, at: float) -> list[Event]:
        for track in self._tracker.tracks:
            track.rolled, track.free = 0, False  # any that still move are not the next throw
        self._close(at)
        return [replace(event, at=at)]

    def _close(self, at: float) -> None:
        """Whatever rests in view now is no part of the next throw."""
        self._waiting, self._most = None, 0
        self._tracker.exits.clear()
        # A die that a finger has just pushed may still be sliding.
        recent = [d for d in self._tracker.departures if d.by_hand and d.track.lying and d.at > at - 0.4]
        self._tracker.departures[:] = recent
        for track in self._tracker.tracks:
            track.lying, track.best = track.settled, None

    def _clear(self, at: float) -> list[Event]:
        tracks = [track for track in self._tracker.tracks if self._in_tray(track)]
        if any(track.lying and track.is_die for track in tracks):
            self._occupied = True
        elif self._occupied and not self._tracker.departures and all(t.lying for t in tracks):
            self._occupied = False
            return [Event("cleared", at)]
        return []


def _dice(tracks: list[Track]) -> tuple[Die, ...]:
    dice = (t.die for t in tracks if t.die and t.is_die)
    return tuple(sorted(dice, key=lambda die: die.centre))


def _was_knocked(departure: Departure) -> bool:
    return departure.track.lying and departure.track.is_die and not departure.by_hand


def _differs(a: Event, b: Event) -> bool:
    return (a.kind, a.reading.values, a.reading.doubts) != (b.kind, b.reading.values, b.reading.doubts)
