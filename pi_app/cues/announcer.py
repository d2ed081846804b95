"""Plays the lights and tunes on the pins, on a thread of its own, so that no frame waits."""

import logging
import threading
import time
from collections import deque

from pi_app.cues import beats
from pi_app.cues.beats import Beat
from pi_app.cues.legend import TICK
from pi_app.pins import Pins
from pi_app.table import News

log = logging.getLogger(__name__)


class Announcer:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._changed = threading.Condition()
        self._showing = Beat()
        self._cue: deque[Beat] = deque()
        self._rest = [Beat()]
        self._rested = 0  # ticks
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="announcer", daemon=True)
        self._thread.start()

    def hear(self, news: News) -> None:
        # First, and on the table's thread: a beep that is under way is cut off here and now.
        self._pins.silent = news.state["silent"]
        cue, rest = beats.cue(news), beats.rest(news)
        with self._changed:
            if cue is not None:
                gap = [Beat()] if self._showing.pitch else []  # or two cues would run together
                self._cue = deque(gap + cue)
            if cue is not None or rest != self._rest:
                self._rest, self._rested = rest, 0
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while beat := self._next():
            try:
                self._pins.show(beat.lit, beat.pitch)
            except Exception as error:  # whatever the GPIO library raises, the game goes on
                log.warning("A pin failed: %s", error)
            time.sleep(TICK)

    def _next(self) -> Beat | None:
        """Wait until there is something new to show. None means stop."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._cue or self._rest != [self._showing] or self._closed
            )
            if self._cue:
                self._showing = self._cue.popleft()
            else:
                self._showing = self._rest[self._rested % len(self._rest)]
                self._rested += 1
            return None if self._closed else self._showing
