"""Holds the newest frames as small JPEGs, and cuts a replay from them when a throw is called."""

import math
import threading
from collections import deque
from collections.abc import Callable
from functools import partial

import cv2

from pi_app.replays.store import Replay, ReplayStore, Shot
from pi_app.storage.pictures import MEGABYTE
from pi_app.storage.sighting import Sighting
from pi_app.table import News
from pi_app.table.listeners import Mailbox
from vision.events import Frame, Watched
from vision.scaling import shrink

PIXELS = 1024 * 576  # at most: a die of 60 pixels in a Pi camera's picture can still be read
QUALITY = 80
SECONDS, MOST_BYTES = 8.0, 10 * MEGABYTE  # of the frames that are held
MOST_WAITING = 10 * MEGABYTE  # of raw frames, beyond which a slow machine skips some
PACE = 1 / 40  # seconds between frames, at the least
STATION_PACE, RESTING_PACE = 1 / 16, 1.0  # the same in DICE, where the frames are large
PATIENCE = 3.0  # seconds that a request waits for a replay which is still being written


class Recorder:
    """The camera loop only hands it frames. All the work is done on a thread of its own."""

    def __init__(self, store: ReplayStore) -> None:
        self.store = store
        self._jobs: Mailbox[Callable[[], None]] = Mailbox("Recording throws", self._do, None)
        self._working = threading.Lock()
        self._waiting: deque[Frame] = deque()
        self._idle: Frame | None = None  # the newest frame in which nothing was going on
        self._taken_at = -math.inf
        self._erasures = 0
        self._opening: Shot | None = None  # the tray as it was before the shots
        self._shots: deque[Shot] = deque()
        self._size = (0, 0)

    def see(self, frame: Frame, is_idle: bool) -> None:
        """An idle frame costs nothing: only the last one before something happens is kept."""
        if is_idle:
            self._idle = frame
            return
        if idle := self._idle:
            self._idle = None
            self._jobs.post(partial(self._open_with, idle))
        if abs(frame.at - self._taken_at) >= PACE:
            self._take(frame)

    def see_stations(self, frame: Frame, is_resting: bool) -> None:
        """A tower falls without warning, so resting stations are recorded too, but slowly."""
        self._idle = None
        if abs(frame.at - self._taken_at) >= (RESTING_PACE if is_resting else STATION_PACE):
            self._take(frame)

    def cut(self, seen: Sighting, watched: Watched, area: tuple[float, ...] = ()) -> None:
        """Keep what led up to a call, under the name of the table's `seen`."""
        self._jobs.post(partial(self._cut, seen, watched, area, self._erasures))

    def hear(self, news: News) -> None:
        if (answer := news.answer) and answer.seen.kind != "move":  # only throws make clips
            self._jobs.post(partial(self.store.label, answer.seen, answer.move))

    def find(self, id: str) -> Replay | None:
        self.catch_up()
        return self.store.find(id)

    def catch_up(self) -> None:
        self._jobs.wait(PATIENCE)

    def erase(self) -> None:
        """Raises OSError, since whoever asked must know if clips remain."""
        with self._working:
            self._erasures += 1
            self.store.erase()

    def close(self) -> None:
        self._jobs.close(PATIENCE)

    def _take(self, frame: Frame) -> None:
        if len(self._waiting) * frame.image.nbytes < MOST_WAITING:
            self._taken_at = frame.at
            self._waiting.append(frame)
            self._jobs.post(self._hold)

    # The rest runs on the recorder's thread.

    def _do(self, job: Callable[[], None]) -> None:
        with self._working:
            job()

    def _open_with(self, frame: Frame) -> None:
        self._shots.clear()
        self._opening = self._shot(frame)

    def _hold(self) -> None:
        shots, shot = self._shots, self._shot(self._waiting.popleft())
        if (last := shots[-1] if shots else self._opening) and shot.at <= last.at:
            self._opening = None  # the camera has started again
            shots.clear()
        shots.append(shot)
        while shot.at - shots[0].at > SECONDS or sum(len(s.jpeg) for s in shots) > MOST_BYTES:
            shots.popleft()

    def _shot(self, frame: Frame) -> Shot:
        rows, columns = frame.image.shape[:2]
        scale = min(math.sqrt(PIXELS / (rows * columns)), 1)
        size = max(round(columns * scale / 2), 1) * 2, max(round(rows * scale / 2), 1) * 2
        if size != self._size:  # it is another camera
            self._size, self._opening = size, None
            self._shots.clear()
        jpeg = cv2.imencode(".jpg", shrink(frame.image, *size), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
        return Shot(frame.at, jpeg[1].tobytes())

    def _cut(
        self, seen: Sighting, watched: Watched, area: tuple[float, ...], erasures: int
    ) -> None:
        if self._shots and erasures == self._erasures:
            shots = (self._opening or self._shots[0], *self._shots)
            replay = Replay(seen.id, self._size, shots, watched, seen.size, seen.dice, area)
            self.store.keep(replay)
            # What follows a call, with no rest between, begins from the dice that were called.
            self._opening = self._shots[-1]
            if not area:  # another station's call may be about the same seconds
                self._shots.clear()
