"""Plays the lights and tunes on threads of their own, so that no frame or move waits."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from pi_app.cues import beats
from pi_app.cues.beats import Beat
from pi_app.cues.game_lights import lights_of
from pi_app.cues.legend import TICK
from pi_app.cues.light_frames import LightFrame
from pi_app.pins import Pins
from pi_app.table import News

log = logging.getLogger(__name__)

Tick = TypeVar("Tick", Beat, LightFrame)


class Sequencer(Generic[Tick]):
    """Shows a cue once and then a resting loop, and nothing for less than a tick."""

    def __init__(self, show: Callable[[Tick], None], dark: Tick) -> None:
        self._show: Callable[[Tick], None] = show
        self._dark: Tick = dark
        self._showing: Tick = dark
        self._cue: deque[Tick] = deque()
        self._rest: list[Tick] = [dark]
        self._rested = 0  # ticks
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="announcer", daemon=True)
        self._thread.start()

    def play(self, cue: list[Tick] | None, rest: list[Tick]) -> None:
        with self._changed:
            if cue is not None:
                gap = [self._dark] if self._showing.pitch else []  # or two cues would run together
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
        while tick := self._next():
            try:
                self._show(tick)
            except Exception:  # the game goes on
                log.exception("The lights failed.")
            time.sleep(TICK)

    def _next(self) -> Tick | None:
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


class Announcer(Sequencer[Beat]):
    """The output for the LEDs and the buzzer."""

    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        super().__init__(lambda beat: pins.show(beat.lit, beat.pitch), Beat())

    def hear(self, news: News) -> None:
        # First, and without waiting for the tick: a beep that is under way is cut off here and now.
        self._pins.silent = news.state["silent"]
        self.play(beats.cue(news), beats.rest(news))


class ColourAnnouncer(Sequencer[LightFrame]):
    """The output for lights that give each seat a colour. `show` must return at once."""

    def __init__(self, show: Callable[[LightFrame], None]) -> None:
        self._before: News | None = None
        super().__init__(show, LightFrame())

    def hear(self, news: News) -> None:
        before, self._before = self._before or news, news
        lights = lights_of(news)
        self.play(lights.seat_cues(news, before) if news.events else None, lights.seat_rest(news))
