"""The camera loop: frames to a watcher, what it sees to the table, and the live picture."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2

from pi_app.calibration import Calibrator
from pi_app.replays import Recorder
from pi_app.stacking import Umpire
from pi_app.stacking.demo_players import DemoPlayers
from pi_app.storage.sighting import Sighting
from pi_app.table import Table
from vision.cameras import Camera, CameraError, PhoneCamera, Reconnecting
from vision.demo import DemoTray
from vision.draw import annotate
from vision.events import Event, Frame, Watched
from vision.reader import Reader
from vision.reading import Die, Image
from vision.watcher import Watcher

log = logging.getLogger(__name__)

LONGEST_SIDE = 960  # of the live picture, in pixels
RETRY_SECONDS = 2.0
CUT_SHORT = "The camera stopped during this throw."


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    dice: tuple[Die, ...]
    camera: Camera | None = None


class CameraLoop:
    def __init__(
        self, camera: Camera, reader: Reader, table: Table, calibrator: Calibrator
    ) -> None:
        self.calibrator = calibrator
        self.recorder: Recorder | None = None
        self._reader, self._table = reader, table
        self._use(camera)
        self._watcher: Watcher | None = None  # none while DICE has the frames
        self._watching = threading.Lock()  # `read` comes to the watcher on a request's thread
        self._umpire = Umpire(table, reader, self._keep_station_replay)
        self._view: View | None = None
        self._drawn: tuple[View, bytes] | None = None
        # One thread draws, so that phones that ask together share one picture.
        self._artist = ThreadPoolExecutor(1, "artist")
        self._status: dict[str, object] = {}
        self._busy_since: float | None = None
        self._switching = threading.Lock()
        self._closed = False
        self._thread: threading.Thread | None = None  # one for each camera, in turn
        table.tray_now = self._tray_now
        self._report()

    def _use(self, camera: Camera) -> None:
        self._camera, self._stopping = camera, threading.Event()
        self.demo = camera if isinstance(camera, DemoTray) else None
        self.phone = camera if isinstance(camera, PhoneCamera) else None
        self._reconnecting = camera if isinstance(camera, Reconnecting) else None
        self._players = DemoPlayers(self._table, self.demo) if self.demo else None

    @property
    def frame(self) -> Frame | None:
        view = self._view
        return view.frame if view and view.camera is self._camera else None

    @property
    def camera_is_stuck(self) -> bool:
        return bool(self._reconnecting and self._reconnecting.stuck)

    @property
    def seconds_on_this_frame(self) -> float:
        """Waiting for a camera does not count: each such wait has a limit of its own."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def start(self) -> None:
        turn = self._camera, self._stopping, self._thread
        thread = threading.Thread(target=self._run, args=turn, name="camera loop", daemon=True)
        thread.start()
        self._thread = thread

    def switch(self, camera: Camera) -> None:
        """Close the present camera and watch this one. It does not wait for frames."""
        with self._switching:
            if self._closed:
                camera.close()
                return
            self._stopping.set()
            self._camera.close()  # first, since the new one may be the same device
            self._use(camera)
            self.calibrator.use_camera(camera.name)
            self._report()
            if self._thread:
                self.start()

    def wait(self, seconds: float) -> bool:
        """Wait for the frames to end, as a file's do. False if they have not in that time."""
        if thread := self._thread:
            thread.join(seconds)
        return not (thread and thread.is_alive())

    def close(self) -> None:
        with self._switching:
            self._closed = True
            self._stopping.set()
            self._artist.shutdown()
            self._camera.close()
        self.wait(5)

    def picture(self) -> bytes | None:
        """The newest frame with its dice marked, drawn only on demand and once for all phones."""
        return self._artist.submit(self._draw).result()

    def _draw(self) -> bytes | None:
        view = self._view
        if view is None or view.camera is not self._camera:
            return None
        if self._drawn is None or self._drawn[0] is not view:
            self._drawn = view, _jpeg(annotate(view.frame.image, view.dice, self._table.outline))
        return self._drawn[1]

    def _run(
        self, camera: Camera, stopping: threading.Event, earlier: threading.Thread | None
    ) -> None:
        if earlier:
            earlier.join()
            self._finish(cut_short=True)
        while not stopping.is_set():
            problem = self._watch(camera, stopping)
            if stopping.is_set():
                return
            is_phone = isinstance(camera, PhoneCamera)  # which does its own waiting
            may_return = is_phone or (isinstance(camera, Reconnecting) and camera.live)
            self._finish(cut_short=problem is not None, may_return=may_return)
            self._report(problem=problem or f"{camera.name} has ended.")
            if not may_return:
                return
            stopping.wait(0 if is_phone else RETRY_SECONDS)

    def _finish(self, cut_short: bool, may_return: bool = False) -> None:
        """If the camera `may_return`, a throw under way is asked about once its dice are seen."""
        with self._watching:
            watcher, self._watcher = self._watcher, self._watcher if may_return else None
            is_over = watcher and not (may_return and watcher.is_in_mid_throw)
            events = watcher.finish() if watcher and is_over else []
        for event in events:
            self._tell(event.doubted(CUT_SHORT) if cut_short else event, self._watched())

    def _tell(self, event: Event, watched: Watched) -> None:
        if (seen := self._table.see(event)) and self.recorder:
            self.recorder.cut(seen, watched)

    def _keep_station_replay(self, seen: Sighting, area: tuple[float, ...]) -> None:
        if self.recorder:
            self.recorder.cut(seen, Watched(), area)

    def _watched(self) -> Watched:
        return Watched(self._table.expected, self._table.cup, self._table.outline)

    def _watch(self, camera: Camera, stopping: threading.Event) -> str | None:
        """Look at frames until they end, and say what went wrong, if anything did."""
        try:
            for frame in camera.frames():
                if stopping.is_set():
                    break
                self._busy_since = time.monotonic()
                self._look(camera, frame)
                self._busy_since = None
        except CameraError as error:
            return str(error)
        except Exception as error:  # the game must go on by hand, and the players must be told
            self._watcher = None  # it may have been left half way through a frame
            problem = f"The camera stopped: {type(error).__name__}: {error}"
            if problem != self._status.get("problem"):  # it may recur at every retry
                log.exception("The camera loop failed.")
            return problem
        finally:
            self._busy_since = None
        return None

    def _look(self, camera: Camera, frame: Frame) -> None:
        self.calibrator.use_camera(self._camera.name)
        self.calibrator.see(frame)  # first: it may move the tray's outline
        self._umpire.see(frame, self.calibrator.current)
        if self._umpire.watching:
            self._watcher = None
            self._view, advice = View(frame, self._umpire.dice, camera), self._umpire.advice
            if self.recorder:
                self.recorder.see_stations(frame, self._umpire.is_resting)
        else:
            advice = self._look_at_the_tray(camera, frame)
        self._report(self.calibrator.advice or advice)
        if self._players:
            self._players.act()

    def _look_at_the_tray(self, camera: Camera, frame: Frame) -> str | None:
        watched = self._watched()
        with self._watching:
            watcher = self._watcher = self._watcher or Watcher(self._reader)
            watcher.expected, watcher.outline = watched.dice, watched.outline
            watcher.pose, watcher.cup = self.calibrator.pose, watched.cup
            events = watcher.see(frame)
            self._view = View(frame, watcher.dice, camera)
        if self.recorder:
            self.recorder.see(frame, watcher.is_idle)
        for event in events:
            self._tell(event, watched)
        return watcher.advice

    def _tray_now(self) -> Event | None:
        with self._watching:
            return self._watcher.read_tray() if self._watcher else None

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
