"""Pictures from a video file or a stream, through FFmpeg.

PyAV and not OpenCV, which keeps a video's first size: it paints a smaller picture over the last
large one, so that the dice show twice, and it never shows a larger one.
"""

import errno
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from vision.reading import Image

USUAL_FPS = 30.0
TEXT = ("ansi", "bintext", "idf", "xbin")  # FFmpeg will play a text file as a film of a terminal
# Phones store video sideways, with a note to turn it by so many degrees.
TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
# Before 19, which Python 3.11 cannot have, PyAV refuses a video whose title is not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__[:2]) < 19 else {}


class NotVideo(Exception):
    """It could be read, but it is something else."""


class Unreachable(Exception):
    """It could not be read. The text is FFmpeg's reason, such as "Connection refused"."""


class Decoder:
    def __init__(self, location: str, timeout: float | None = None, **options: str) -> None:
        try:
            self._container = av.open(
                location, timeout=timeout, container_options=options, **ANY_TAGS
            )
        except (av.InvalidDataError, av.EOFError):
            raise NotVideo from None
        except av.FFmpegError as error:  # whose whole text holds the location, password and all
            if error.errno == errno.EIO and _answers(location, timeout):
                raise NotVideo from None  # it ended, unannounced, before FFmpeg could place it
            late = isinstance(error, av.ExitError)
            raise Unreachable("No answer" if late else error.strerror) from None
        self.closed = False
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or _codec(stream) in (None, *TEXT):
            self.close()
            raise NotVideo
        self._stream = stream
        fps = float(stream.average_rate or stream.guessed_rate or 0)
        self.interval = 1 / (fps if 0 < fps < 1000 else USUAL_FPS)
        seconds = (self._container.duration or 0) / av.time_base
        self.length = stream.frames or round(seconds / self.interval)  # in frames; 0 if live
        if self.length > 1:
            stream.thread_type = "AUTO"  # faster, but it would hold a live picture back

    def pictures(self) -> Iterator[tuple[Image, float | None]]:
        """Each with its timestamp, if it has one, until the video ends or breaks off."""
        colours = VideoReformatter()
        with suppress(av.FFmpegError):
            for frame in self._frames():
                image: cv2.typing.MatLike = colours.reformat(frame, format="bgr24").to_ndarray()
                if (turn := TURNS.get(frame.rotation % 360)) is not None:
                    image = cv2.rotate(image, turn)
                yield np.ascontiguousarray(image, np.uint8), frame.time
                if self.closed:
                    return

    def close(self) -> None:
        self.closed = True
        self._container.close()

    def _frames(self) -> Iterator[av.VideoFrame]:
        for packet in () if self.closed else self._container.demux(self._stream):
            with suppress(av.FFmpegError):  # one damaged picture does not end a video
                yield from packet.decode()


def _answers(location: str, timeout: float | None) -> bool:
    with suppress(av.FFmpegError), av.open(location, format="data", timeout=timeout):
        return True
    return False


def _codec(stream: av.VideoStream) -> str | None:
    return stream.codec_context.name if stream.codec_context else None
