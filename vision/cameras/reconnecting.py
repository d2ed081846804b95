"""A camera that may be missing, busy or unplugged now, and there again later."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing

from vision.cameras.camera import CameraError
from vision.cameras.newest import CLOSE_SECONDS, NewestFrame
from vision.events import Frame

OPEN_SECONDS = 20.0  # enough for a Zero 2 W to import picamera2 and focus


class Reconnecting:
    """Each call of `frames` opens the camera anew, and its clock starts again from zero."""

    def __init__(
        self, name: str, opener: Callable[[], NewestFrame], first: NewestFrame | None = None
    ):
        self.name = first.name if first else name
        self.live = True  # false once the source proves to be a recording, which plays only once
        self._opener = opener
        self._changed = threading.Condition()
        self._opened: NewestFrame | Exception | None = first
        self._opening = False
        self._camera: NewestFrame | None = None
        self._closed = False

    @property
    def stuck(self) -> bool:
        """The driver will not let the camera go. Only a new process can have it."""
        return self._camera is not None and self._camera.stuck

    def frames(self) -> Iterator[Frame]:
        if self.stuck:
            raise CameraError(f"{self.name} hangs. Check its cable, then restart dicewatch.")
        if camera := self._take():
            self.name, self.live = camera.name, not camera.paced
            with closing(camera):
                yield from camera.frames()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            # So that a camera that is being opened is free afterwards, and its driver at rest.
            self._changed.wait_for(lambda: not self._opening, CLOSE_SECONDS)
            cameras = (self._camera, self._opened)
        for camera in cameras:
            if isinstance(camera, NewestFrame):
                camera.close()

    def _take(self) -> NewestFrame | None:
        with self._changed:
            # One attempt at a time: a second would only queue behind a driver that hangs.
            if not (self._opened or self._opening or self._closed):
                self._opening = True
                threading.Thread(target=self._open, name="camera opening", daemon=True).start()
            if not self._changed.wait_for(lambda: self._opened or self._closed, OPEN_SECONDS):
                raise CameraError("The camera does not answer. Switch off, then check its cable.")
            if self._closed:
                return None
            opened, self._opened = self._opened, None
            if isinstance(opened, Exception):
                raise opened
            self._camera = opened
            return opened

    def _open(self) -> None:
        opened: NewestFrame | Exception
        try:
            opened = self._opener()
        except Exception as error:
            opened = error  # raised on the consumer's thread
        with self._changed:
            self._opened, self._opening = opened, False
            self._changed.notify_all()
        if self._closed and isinstance(opened, NewestFrame):
            opened.close()
