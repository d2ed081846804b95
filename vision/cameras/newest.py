"""Keeps a slow consumer in the present: frames are dropped, never queued."""

import threading
import time
from collections.abc import Iterator

from vision.cameras.camera import Camera, CameraError
from vision.events import Frame

STALL_SECONDS = 8.0
CLOSE_SECONDS = 3.0


class NewestFrame:
    """Drains `camera` on a thread and holds only its latest frame.

    With `paced`, each frame is held back until its own time, so a file behaves like a live
    camera. Nothing is read before `frames` is. Any thread may call `close`.
    """

    def __init__(self, camera: Camera, paced: bool = False, stall: float = STALL_SECONDS) -> None:
        self.name = camera.name
        self._camera = camera
        self.paced = paced
        self._stall = None if paced else stall  # a file may rightly hold one frame for long
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._error: Exception | None = None
        self._ended = False
        self._given_up = False
        self._closed = threading.Event()
        # A daemon, because a wedged driver never returns and must not keep the program alive.
        self._thread = threading.Thread(target=self._drain, name="camera", daemon=True)

    @property
    def stuck(self) -> bool:
        """It was closed in good time, yet the camera's driver has still not returned."""
        return self._given_up and self._thread.is_alive()

    def frames(self) -> Iterator[Frame]:
        self._start()
        while (frame := self._take()) is not None:
            yield frame

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()
        self._start()  # only the thread touches the camera, so it does the closing too
        if not self._given_up:
            self._thread.join(CLOSE_SECONDS)
        self._given_up = True

    def _start(self) -> None:
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()

    def _take(self) -> Frame | None:
        with self._changed:
            if not self._changed.wait_for(
                lambda: self._frame is not None or self._ended or self._closed.is_set(), self._stall
            ):
                raise CameraError(f"{self.name} stopped sending pictures. Check its connection.")
            if self._closed.is_set():
                return None
            frame, self._frame = self._frame, None
            if frame is None and self._error:
                try:
                    raise self._error
                finally:
                    self._error = None  # a cycle, whose traceback would keep frames in memory
            return frame

    def _drain(self) -> None:
        try:
            if not self._closed.is_set():
                self._pass_frames()
        except Exception as error:
            self._error = error  # raised on the consumer's thread
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()
            self._camera.close()

    def _pass_frames(self) -> None:
        began = time.monotonic()
        for frame in self._camera.frames():
            early = began + frame.at - time.monotonic() if self.paced else 0
            if self._closed.wait(max(0, early)):
                return
            with self._changed:
                self._frame = frame
                self._changed.notify_all()
