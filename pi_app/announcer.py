"""Plays cues on the pins, on a thread of its own, so that no frame waits for a beep."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from pi_app.cues import BLUE, YELLOW, Cue, cue_for
from pi_app.pins import Pins
from pi_app.table import News
from rules.game import Game

log = logging.getLogger(__name__)

# Nothing shows for less than SHORT seconds, even when a new cue cuts in. A flash is one beat
# on and one off, so no light can flash more than three times in a second.
SHORT, LONG = 0.18, 0.5


@dataclass(frozen=True)
class Beat:
    lit: frozenset[str]
    pitch: float | None = None
    seconds: float = SHORT


class Announcer:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._changed = threading.Condition()
        self._beats: deque[Beat] = deque()
        self._rest = Beat(frozenset())
        self._cut_in = False
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="announcer", daemon=True)
        self._thread.start()

    def hear(self, news: News) -> None:
        cue = cue_for(news.events)
        with self._changed:
            self._rest = Beat(_steady_status(news) | _steady_seats(news.game))
            if cue:
                self._beats, self._cut_in = deque(_beats(cue, news)), True
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        beat = Beat(frozenset())
        while following := self._after(beat):
            beat = following
            try:
                self._pins.show(beat.lit, beat.pitch)
            except Exception as error:  # whatever the GPIO library raises, the game goes on
                log.warning("A pin failed: %s", error)
            time.sleep(SHORT)

    def _after(self, beat: Beat) -> Beat | None:
        """Wait out what is left of a beat, and give the next. None means stop."""
        with self._changed:
            self._changed.wait_for(lambda: self._cut_in or self._closed, beat.seconds - SHORT)
            self._changed.wait_for(lambda: self._beats or self._rest != beat or self._closed)
            if self._closed:
                return None
            if self._cut_in and beat.pitch:  # a gap, or two cues would run together
                return Beat(frozenset())
            self._cut_in = False
            return self._beats.popleft() if self._beats else self._rest


def _beats(cue: Cue, news: News) -> list[Beat]:
    """The seats that the move concerns flash with the cue. Otherwise the seats stay steady."""
    concerned = [event.player for event in news.events if event.player is not None]
    flashing = _seat_lights(news.game, concerned)
    steady = frozenset() if flashing else _steady_seats(news.game)
    beats = []
    for mark, pitch in zip(cue.rhythm, cue.tune, strict=True):
        lit = steady | flashing | frozenset(cue.colour)
        beats += [Beat(lit, pitch, SHORT if mark == "." else LONG), Beat(steady)]
    return beats


def _steady_status(news: News) -> frozenset[str]:
    return frozenset(YELLOW if news.state["question"] else BLUE if news.state["paused"] else ())


def _steady_seats(game: Game | None) -> frozenset[str]:
    if game is None:
        return frozenset()
    if game.over:
        return _seat_lights(game, [] if game.winner is None else [game.winner])
    return _seat_lights(game, game.rivals or [game.turn])


def _seat_lights(game: Game | None, players: Iterable[int]) -> frozenset[str]:
    seats = game.seats if game else ()
    return frozenset(f"seat{seats.index(player) + 1}" for player in players if player in seats)
