"""The camera loop: frames to the watcher, its events to the table, and the live picture."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2

from pi_app.table import Table
from vision.cameras import Camera, CameraError
from vision.demo import DemoTray
from vision.draw import annotate
from vision.events import Frame
from vision.reading import Die, Image
from vision.watcher import Watcher

log = logging.getLogger(__name__)

LONGEST_SIDE = 960  # of the live picture, in pixels


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    dice: tuple[Die, ...]


class Lookout:
    def __init__(self, camera: Camera, watcher: Watcher, table: Table) -> None:
        self.demo = camera if isinstance(camera, DemoTray) else None
        self._camera, self._watcher, self._table = camera, watcher, table
        self._view: View | None = None
        self._drawn: tuple[View, bytes] | None = None
        # One thread draws, since the allocator keeps frame-sized scratch space for each that has.
        self._artist = ThreadPoolExecutor(1, "artist")
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="lookout", daemon=True)
        self._report()

    def start(self) -> None:
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Wait for the frames to end, as a file's do. False if they have not in that time."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def close(self) -> None:
        self._stopping = True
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
            self._drawn = view, _jpeg(annotate(view.image, view.dice, self._table.outline))
        return self._drawn[1] if self._drawn else None

    def _run(self) -> None:
        try:
            for frame in self._camera.frames():
                self._look(frame)
            if self._stopping:
                return
            for event in self._watcher.finish():
                self._table.see(event)
            problem = f"{self._camera.name} has ended."
        except CameraError as error:
            problem = str(error)
        except Exception as error:  # the game must go on by hand, and the players must be told
            problem = f"The camera stopped: {type(error).__name__}: {error}"
        if not self._stopping:
            log.warning("%s", problem)
            self._report(problem)

    def _look(self, frame: Frame) -> None:
        watcher, advice = self._watcher, self._watcher.advice
        watcher.expected, watcher.outline = self._table.expected, self._table.outline
        events = watcher.see(frame)
        self._view = View(frame.image, watcher.dice)
        for event in events:
            self._table.see(event)
        if watcher.advice != advice:
            self._report()

    def _report(self, problem: str | None = None) -> None:
        self._table.show_camera(
            {
                "name": self._camera.name,
                "demo": self.demo is not None,
                "advice": None if problem else self._watcher.advice,
                "problem": problem,
            }
        )


def _jpeg(image: Image) -> bytes:
    scale = LONGEST_SIDE / max(image.shape[:2])
    small = cv2.resize(image, None, fx=scale, fy=scale) if scale < 1 else image
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
