"""OpenCV's VideoCapture, as files, streams and USB cameras share it."""

import os
import time
from collections.abc import Iterator

import cv2
import numpy as np

from vision.cameras.camera import CameraError
from vision.events import Frame
from vision.reading import Image

# OpenCV's and FFmpeg's logs would bury our one-line messages, and can show passwords. This is done
# on import because FFmpeg's level is read only once, when any code first opens a video.
if not os.environ.get("DICEWATCH_DEBUG"):
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # AV_LOG_QUIET
    cv2.setLogLevel(0)  # LOG_LEVEL_SILENT


def open_capture(source: str | int, backend: int, *settings: int) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(source, backend, list(settings))
    # Phones store video sideways, with a note to turn it.
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def read_image(capture: cv2.VideoCapture) -> Image | None:
    try:
        read, image = capture.read()
    except cv2.error:
        return None
    return np.asarray(image, np.uint8) if read else None


class LiveCapture:
    """A capture with no end, timed by when each frame arrives."""

    RETRIES = 5  # USB cameras send the odd broken frame, above all as they start

    def __init__(self, name: str, capture: cv2.VideoCapture, remedy: str) -> None:
        self.name = name
        self._capture = capture
        self._remedy = remedy

    def frames(self) -> Iterator[Frame]:
        began = time.monotonic()
        failures = 0
        while failures <= self.RETRIES:
            image = read_image(self._capture)
            if image is None:
                failures += 1
            else:
                failures = 0
                yield Frame(image, time.monotonic() - began)
        raise CameraError(f"{self.name} stopped sending pictures. {self._remedy}")

    def close(self) -> None:
        self._capture.release()
