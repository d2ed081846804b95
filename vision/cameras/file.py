"""Recorded video."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from vision.cameras.camera import CameraError
from vision.events import Frame

if TYPE_CHECKING:
    from vision.cameras.decoder import Decoder

NOT_VIDEO = "not a video, or damaged. Try an MP4, MOV, MKV or AVI file."


class Recording:
    """Every frame once, as fast as it decodes, on the container's own timestamps."""

    def __init__(self, name: str, decoder: "Decoder") -> None:
        self.name = name
        self._decoder = decoder
        self._decoded = 0
        self._at = 0.0
        self._rest = self._decode()
        # Two frames prove that this is a video, before anyone comes to depend on it.
        self._ahead = deque(islice(self._rest, 2))
        if not self._ahead:
            self.close()
            raise CameraError(f"{name}: {NOT_VIDEO}")
        if len(self._ahead) == 1:
            self.close()
            raise CameraError(f"{name}: a still picture, not a video. Use `dicewatch read`.")

    def frames(self) -> Iterator[Frame]:
        while self._ahead:
            yield self._ahead.popleft()
        while frame := next(self._rest, None):
            yield frame
        if not self._decoder.closed and self._ended_early():
            raise CameraError(
                f"{self.name}: the video is cut off or damaged at {self._at:.1f} s. Copy it again."
            )

    def close(self) -> None:
        self._ahead.clear()
        self._decoder.close()

    def _decode(self) -> Iterator[Frame]:
        start = 0.0
        for image, stamp in self._decoder.pictures():
            if self._decoded:
                at = (stamp or 0) - start
                # Bare streams, such as a Pi's .h264 files, carry no timestamps.
                self._at = at if at > self._at else self._at + self._decoder.interval
            else:
                start = stamp or 0
            self._decoded += 1
            yield Frame(image, self._at)

    def _ended_early(self) -> bool:
        # Some containers only estimate their length, so both count and time must be well short.
        promised = self._decoder.length
        seconds = promised * self._decoder.interval
        read = max(self._at, self._decoder.seconds_read)
        return self._decoded < 0.9 * promised and read < 0.9 * seconds - 0.5


class VideoFile(Recording):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        # Here, so that a Pi with a camera of its own does not hold FFmpeg in memory.
        from vision.cameras.decoder import Decoder, NotVideo, Unreachable

        path = Path(path)
        try:
            with path.open("rb") as file:
                empty = not file.read(1)
        except OSError as error:
            raise CameraError(f"{path}: {error.strerror}. Name a video file.") from None
        if empty:
            raise CameraError(f"{path}: the file is empty. Copy it again.")
        try:
            # Absolute, or FFmpeg takes a name such as "12:30.mp4" for a protocol.
            decoder = Decoder(str(path.absolute()))
        except (NotVideo, Unreachable):
            raise CameraError(f"{path}: {NOT_VIDEO}") from None
        super().__init__(str(path), decoder)
