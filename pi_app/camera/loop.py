"""The camera loop: frames to a watcher, what it sees to the table, and the live picture."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2

from pi_app.calibration import Calibrator
from pi_app.stacking import Umpire
from pi_app.stacking.demo_players import DemoPlayers
from pi_app.table import Table
from vision.cameras import Camera, CameraError, Reconnecting
from vision.demo import DemoTray
from vision.draw import annotate
from vision.events import Frame
from vision.reader import Reader
from vision.reading import Die, Image
from vision.watcher import Watcher
from vision.watcher.calls import doubted

log = logging.getLogger(__name__)

LONGEST_SIDE = 960  # of the live picture, in pixels
RETRY_SECONDS = 2.0
CUT_SHORT = "The camera stopped during this throw."


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    dice: tuple[Die, ...]


class CameraLoop:
    def __init__(
        self, camera: Camera, reader: Reader, table: Table, calibrator: Calibrator
    ) -> None:
        self.calibrator = calibrator
        self.demo = camera if isinstance(camera, DemoTray) else None
        self._reconnecting = camera if isinstance(camera, Reconnecting) else None
        self._camera, self._reader, self._table = camera, reader, table
        self._watcher: Watcher | None = None  # none while DICE has the frames
        self._umpire = Umpire(table, reader)
        self._players = DemoPlayers(table, self.demo) if self.demo else None
        self._view: View | None = None
        self._drawn: tuple[View, bytes] | None = None
        # One thread draws, so that phones that ask together share one picture.
        self._artist = ThreadPoolExecutor(1, "artist")
        self._status: dict[str, object] = {}
        self._busy_since: float | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lookout", daemon=True)
        self._report()

    @property
    def frame(self) -> Frame | None:
        view = self._view
        return view.frame if view else None

    @property
    def camera_is_stuck(self) -> bool:
        return bool(self._reconnecting and self._reconnecting.stuck)

    @property
    def seconds_on_this_frame(self) -> float:
        """Waiting for a camera does not count: each such wait has a limit of its own."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def start(self) -> None:
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Wait for the frames to end, as a file's do. False if they have not in that time."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def close(self) -> None:
        self._stopping.set()
        self._artist.shutdown()
        self._camera.close()
        if self._thread.is_alive():
            self._thread.join(5)

    def picture(self) -> bytes | None:
        """The newest frame with its dice marked, drawn only on demand and once for all phones."""
        return self._artist.submit(self._draw).result()

    def _draw(self) -> bytes | None:
        view = self._view
        if view and (self._drawn is None or self._drawn[0] is not view):
            self._drawn = view, _jpeg(annotate(view.frame.image, view.dice, self._table.outline))
        return self._drawn[1] if self._drawn else None

    def _run(self) -> None:
        while True:
            problem = self._watch()
            if self._stopping.is_set():
                return
            watcher, self._watcher = self._watcher, None
            for event in watcher.finish() if watcher else ():
                self._table.see(doubted(event, CUT_SHORT) if problem else event)
            self._report(problem=problem or f"{self._camera.name} has ended.")
            live = self._reconnecting and self._reconnecting.live
            if not live or self._stopping.wait(RETRY_SECONDS):
                return

    def _watch(self) -> str | None:
        """Look at frames until they end, and say what went wrong, if anything did."""
        try:
            for frame in self._camera.frames():
                self._busy_since = time.monotonic()
                self._look(frame)
                self._busy_since = None
        except CameraError as error:
            return str(error)
        except Exception as error:  # the game must go on by hand, and the players must be told
            self._busy_since = None
            return f"The camera stopped: {type(error).__name__}: {error}"
        return None

    def _look(self, frame: Frame) -> None:
        self.calibrator.see(frame)  # first: it may move the tray's outline
        self._umpire.see(frame, self.calibrator.current)
        if self._umpire.watching:
            self._watcher = None
            self._view, advice = View(frame, self._umpire.dice), self._umpire.advice
        else:
            advice = self._look_at_the_tray(frame)
        self._report(self.calibrator.advice or advice)
        if self._players:
            self._players.act()

    def _look_at_the_tray(self, frame: Frame) -> str | None:
        watcher = self._watcher = self._watcher or Watcher(self._reader)
        watcher.expected, watcher.outline = self._table.expected, self._table.outline
        watcher.pose = self.calibrator.pose
        events = watcher.see(frame)
        self._view = View(frame, watcher.dice)
        for event in events:
            self._table.see(event)
        return watcher.advice

    def _report(self, advice: str | None = None, problem: str | None = None) -> None:
        name, demo = self._camera.name, self.demo is not None
        status: dict[str, object] = {"name": name, "demo": demo}
        status |= {"advice": advice, "problem": problem}
        if status == self._status:
            return
        if problem != self._status.get("problem"):
            log.warning("%s", problem or f"Watching {name}.")
        self._status = status
        self._table.show_camera(status)


def _jpeg(image: Image) -> bytes:
    scale = LONGEST_SIDE / max(image.shape[:2])
    small = cv2.resize(image, None, fx=scale, fy=scale) if scale < 1 else image
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()


Lookout = CameraLoop  # its released name
