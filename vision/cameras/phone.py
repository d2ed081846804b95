"""A phone's browser as the camera. Its frames are handed in, in any order and at any time."""

import io
import math
import threading
import time
from collections import deque
from collections.abc import Iterator

import PIL.Image

from vision.cameras.camera import CameraError
from vision.events import Frame
from vision.photos import from_pillow
from vision.reading import Image

MOST_BYTES = 1_000_000
MOST_PIXELS = 1920 * 1440
MOST_RATE = 60  # frames a second: twice what the page sends, since frames arrive in bursts
SILENT_SECONDS = 2.0
TURN_SECONDS = 1.5  # for which a turned phone's frames are dropped, so that players can read why

NO_PHONE = "No phone is sending pictures. Invite one under More, Set-up, Choose the camera."
SILENT = (
    "The camera phone has stopped sending pictures. "
    "Unlock it, bring its page to the front, and check its Wi-Fi."
)
TURNED = "The camera phone was turned. Keep it still, with the whole tray in its picture."


class FrameRefused(Exception):
    """The message says why. This class itself is for what is no JPEG."""


class TooLarge(FrameRefused):
    pass


class TooFast(FrameRefused):
    pass


class Taken(FrameRefused):
    pass


class PhoneCamera:
    """Holds only the newest frame. After a CameraError, `frames` can be asked again at once."""

    name = "a phone"

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._next: Frame | str | None = None  # a frame, or why there is a break in them
        self._arrivals: deque[float] = deque(maxlen=MOST_RATE)
        self._sender: str | None = None
        self._heard = -math.inf  # when its newest frame came, by our clock
        self._began = self._newest = 0.0  # by the sender's clock
        self._shape: tuple[int, ...] = ()
        self._asked = self._closed = False

    def receive(self, jpeg: bytes, at: float, sender: str) -> bool:
        """Take a frame that was made at `at`, by its sender's clock. False if it came too late."""
        with self._changed:
            self._admit(sender)
        image = _decode(jpeg)
        with self._changed:
            now = time.monotonic()
            if now - self._heard >= SILENT_SECONDS:  # perhaps a new phone, with a new clock
                self._sender, self._began, self._shape = sender, at, image.shape
            elif sender != self._sender or at <= self._newest:
                return False
            elif image.shape != self._shape:
                self._began, self._shape, self._next = at + TURN_SECONDS, image.shape, TURNED
            self._heard, self._newest = now, at
            if at >= self._began and not isinstance(self._next, str):
                self._next = Frame(image, at - self._began)
            self._changed.notify_all()
            return True

    def frames(self) -> Iterator[Frame]:
        if self._sender is None and not self._asked:
            self._asked = True
            raise CameraError(NO_PHONE)  # at once, or the page would claim to be watching
        last = -1.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._next or self._closed, SILENT_SECONDS)
                if self._closed:
                    return
                if isinstance(self._next, Frame) and self._next.at <= last:
                    raise CameraError(SILENT)  # it began again while we were busy
                found, self._next = self._next, None
            if not isinstance(found, Frame):
                raise CameraError(found or (SILENT if self._sender else NO_PHONE))
            last = found.at
            yield found

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _admit(self, sender: str) -> None:
        now = time.monotonic()
        if sender != self._sender and now - self._heard < SILENT_SECONDS:
            raise Taken("Another phone is the camera. Close its page to use this one.")
        if len(self._arrivals) == MOST_RATE and now - self._arrivals[0] < 1:
            raise TooFast(f"Send at most {MOST_RATE} frames a second.")
        self._arrivals.append(now)


def _decode(jpeg: bytes) -> Image:
    too_large = TooLarge(f"A frame has at most {MOST_PIXELS:,} pixels.")
    try:
        with PIL.Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise too_large
            return from_pillow(picture)
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError):
        raise FrameRefused("A frame must be one whole JPEG.") from None
