"""Poor cameras and poor light, put on a good clip."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from vision.events import Frame
from vision.motion import mean_of
from vision.reading import Image

Frames = Iterable[Frame]
Condition = Callable[[Frames, Sequence[float]], Iterator[Frame]]  # it is given the times of rest

NOISE = 25 / math.sqrt(3)  # the deviation of FFmpeg's noise=alls=25, in each plane of YUV
PLAY = 64  # pixels by which one sheet of noise is shifted from frame to frame


def _each(change: Callable[[Image, float], cv2.typing.MatLike]) -> Condition:
    def condition(frames: Frames, _: Sequence[float]) -> Iterator[Frame]:
        for frame in frames:
            yield Frame(np.asarray(change(frame.image, frame.at), np.uint8), frame.at)

    return condition


def _flicker(image: Image, at: float) -> cv2.typing.MatLike:
    """A lamp that beats against a rolling shutter: two dark bands that run down the picture."""
    gains = 1 + 0.12 * np.sin(2 * np.pi * (np.linspace(0, 2, len(image)) + 7 * at))
    rows = np.repeat((200 * gains).astype(np.uint8), image[0].size).reshape(image.shape)
    return cv2.multiply(image, rows, scale=1 / 200)


def _pumping(image: Image, at: float) -> cv2.typing.MatLike:
    return cv2.addWeighted(image, 1, image, 0, 0.12 * 255 * math.sin(2 * math.pi * at))


def _noisy(frames: Frames, _: Sequence[float]) -> Iterator[Frame]:
    rng, sheet = np.random.default_rng(0), np.zeros((0, 0, 3), np.uint8)
    for frame in frames:
        rows, columns = frame.image.shape[:2]
        if sheet.shape[:2] != (rows + PLAY, columns + PLAY):
            sheet = _noise(rng, rows + PLAY, columns + PLAY)
        top, left = rng.integers(PLAY, size=2)
        noise = sheet[top : top + rows, left : left + columns]
        yield Frame(np.asarray(cv2.addWeighted(frame.image, 1, noise, 1, -128), np.uint8), frame.at)


def _noise(rng: np.random.Generator, rows: int, columns: int) -> Image:
    """Noise about mid-grey. As in video, its colour is half as fine as its brightness."""
    colour = rng.standard_normal((rows // 2 + 1, columns // 2 + 1, 2), np.float32)
    colour = colour.repeat(2, axis=0).repeat(2, axis=1)[:rows, :columns]
    planes = np.dstack([rng.standard_normal((rows, columns), np.float32), colour])
    levels = (128 + NOISE * planes).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.cvtColor(levels, cv2.COLOR_YCrCb2BGR), np.uint8)


def _thinned(rate: int, frames: Frames, _: Sequence[float]) -> Iterator[Frame]:
    last = None
    for frame in frames:
        if (tick := math.floor(frame.at * rate + 0.01)) != last:
            last = tick
            yield frame


def _smeared(frames: Frames, _: Sequence[float]) -> Iterator[Frame]:
    """A long exposure: each frame is the mean of the last tenth of a second."""
    recent: deque[Frame] = deque()
    for frame in frames:
        recent.append(frame)
        while frame.at - recent[0].at > 0.09 or recent[0].image.shape != frame.image.shape:
            recent.popleft()
        yield Frame(mean_of([each.image for each in recent]), frame.at)


def _gap(frames: Frames, rests: Sequence[float]) -> Iterator[Frame]:
    """The stream stalls for the very second in which the dice roll."""
    return (f for f in frames if not any(-0.95 < f.at - rest < 0.05 for rest in rests))


CONDITIONS: dict[str, Condition] = {
    "dim": _each(lambda image, _: cv2.convertScaleAbs(image, alpha=0.25)),
    "noisy": _noisy,
    "flicker": _each(_flicker),
    "pumping": _each(_pumping),
    "8fps": partial(_thinned, 8),
    "15fps": partial(_thinned, 15),
    "smeared": _smeared,
    "mirrored": _each(lambda image, _: cv2.flip(image, 1)),
    "gap": _gap,
}


def under(condition: str | None, frames: Frames, rests: Sequence[float] = ()) -> Frames:
    """The frames under a condition, or under several joined by +, as in "mirrored+15fps"."""
    for name in condition.split("+") if condition else ():
        frames = CONDITIONS[name](frames, rests)
    return frames
