"""Pictures from a video file or a stream, through FFmpeg.

PyAV and not OpenCV, which keeps a video's first size: it paints a smaller picture over the last
large one, so that the dice show twice, and it never shows a larger one.
"""

import errno
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from vision.cameras.packets import LivePackets
from vision.reading import Image

USUAL_FPS = 30.0
NO_PICTURE_SECONDS = 5.0  # longer than cameras leave between key frames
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
            late = isinstance(error, av.ExitError)
            if (late or error.errno == errno.EIO) and _answers(location):
                raise NotVideo from None  # it ended, or ran on, and FFmpeg could not place it
            raise Unreachable("No answer" if late else error.strerror) from None
        self.closed = False
        self._live: LivePackets | None = None
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or _codec(stream) in (None, *TEXT):
            self.close()
            raise NotVideo
        self._stream = stream
        fps = float(stream.average_rate or stream.guessed_rate or 0)
        self.interval = 1 / (fps if 0 < fps < 1000 else USUAL_FPS)
        seconds = (self._container.duration or 0) / av.time_base
        self.length = stream.frames or round(seconds / self.interval)  # in frames; 0 if live
        # Decoding several frames at once is faster, but it would hold a live picture back.
        stream.codec_context.thread_type = "AUTO" if self.length > 1 else "SLICE"
        self.seconds_read = 0.0  # of the sound too, which may outlast the picture
        self._colours = VideoReformatter()

    def pictures(self) -> Iterator[tuple[Image, float | None]]:
        """Each with its timestamp, if it has one, until the video ends or breaks off."""
        began = (self._container.start_time or 0) / av.time_base
        with suppress(av.FFmpegError):
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    seconds = float(packet.pts * packet.time_base) - began
                    self.seconds_read = max(self.seconds_read, seconds)
                for frame in self._decode(packet) if packet.stream is self._stream else ():
                    yield self._upright(frame), frame.time
                    if self.closed:
                        return

    def live_pictures(self) -> Iterator[tuple[Image, float]]:
        """Each with the time at which it arrived, until the stream ends or has none to give."""
        live = self._live = LivePackets(self._container.demux(self._stream))
        give_up = time.monotonic() + NO_PICTURE_SECONDS
        while time.monotonic() < give_up and (arrival := live.take(give_up - time.monotonic())):
            if arrival.after_gap:
                self._stream.codec_context.flush_buffers()
            for frame in self._decode(arrival.packet):
                yield self._upright(frame), arrival.at
                if self.closed:
                    return
                give_up = time.monotonic() + NO_PICTURE_SECONDS

    def close(self) -> None:
        self.closed = True
        if self._live:
            self._live.close()
        self._container.close()

    def _decode(self, packet: Any) -> list[av.VideoFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:  # one damaged picture does not end a video
            return []

    def _upright(self, frame: av.VideoFrame) -> Image:
        image: cv2.typing.MatLike = self._colours.reformat(frame, format="bgr24").to_ndarray()
        if (turn := TURNS.get(frame.rotation % 360)) is not None:
            image = cv2.rotate(image, turn)
        return np.ascontiguousarray(image, np.uint8)


def _answers(location: str) -> bool:
    with suppress(av.FFmpegError), av.open(location, format="data", timeout=1):
        return True
    return False


def _codec(stream: av.VideoStream) -> str | None:
    return stream.codec_context.name if stream.codec_context else None
