"""Recorded video."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import cv2

from vision.cameras.camera import CameraError
from vision.cameras.capture import open_capture, read_image
from vision.events import Frame

TEXT = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg will play a text file as a film of a terminal
USUAL_FPS = 30.0


class Recording:
    """Every frame once, as fast as it decodes, on the container's own timestamps."""

    def __init__(self, name: str, capture: cv2.VideoCapture) -> None:
        self.name = name
        self._capture = capture
        fps = capture.get(cv2.CAP_PROP_FPS)
        self._interval = 1 / (fps if 0 < fps < 1000 else USUAL_FPS)
        self._promised = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self._decoded = 0
        self._at = 0.0
        # Two frames prove that this is a video, before anyone comes to depend on it.
        self._ahead = deque(frame for _ in range(2) if (frame := self._decode()))
        if not self._ahead or capture.get(cv2.CAP_PROP_FOURCC) == TEXT:
            self.close()
            raise CameraError(f"{name}: not a video, or damaged. Try an MP4, MOV, MKV or AVI file.")
        if len(self._ahead) == 1:
            self.close()
            raise CameraError(f"{name}: a still picture, not a video. Use `dicewatch read`.")

    def frames(self) -> Iterator[Frame]:
        while self._ahead:
            yield self._ahead.popleft()
        while frame := self._decode():
            yield frame
        if self._capture.isOpened() and self._ended_early():
            raise CameraError(
                f"{self.name}: the video is cut off or damaged at {self._at:.1f} s. Copy it again."
            )

    def close(self) -> None:
        self._ahead.clear()
        self._capture.release()

    def _decode(self) -> Frame | None:
        image = read_image(self._capture)
        if image is None:
            return None
        if self._decoded:
            at = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            # Bare streams, such as a Pi's .h264 files, carry no timestamps.
            self._at = at if at > self._at else self._at + self._interval
        self._decoded += 1
        return Frame(image, self._at)

    def _ended_early(self) -> bool:
        # Some containers only estimate their length, so both count and time must be well short.
        length = self._promised * self._interval
        return self._decoded < 0.9 * self._promised and self._at < 0.9 * length - 0.5


class VideoFile(Recording):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        path = Path(path)
        try:
            with path.open("rb") as file:
                empty = not file.read(1)
        except OSError as error:
            raise CameraError(f"{path}: {error.strerror}. Name a video file.") from None
        if empty:
            raise CameraError(f"{path}: the file is empty. Copy it again.")
        # Absolute, or FFmpeg takes a name such as "12:30.mp4" for a protocol.
        location = str(path.absolute())
        try:
            location.encode()
        except UnicodeEncodeError:  # OpenCV crashes on these
            raise CameraError(f"{path}: its name is not valid UTF-8. Rename it.") from None
        super().__init__(str(path), open_capture(location, cv2.CAP_FFMPEG))
