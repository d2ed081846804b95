"""Spoils a stretch of a clip, in the ways that cameras, cables and networks do."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from training.render.bodies import Random
from vision.events import Frame
from vision.reading import Image

# Each takes a picture, how far through the fault it is, and the same luck for every frame of it.
Spoiler = Callable[[Image, float, Random], cv2.typing.MatLike]


def _solid(*colour: int) -> Spoiler:
    return lambda image, *_: cv2.add(image * 0, np.array([*colour, 0.0]))


def _blurred(image: Image, share: float, rng: Random) -> cv2.typing.MatLike:
    """A hunt for focus, which comes on and wears off."""
    widest = math.sqrt(image.size / 3) * rng.uniform(0.01, 0.04)
    side = 1 + 2 * round(widest * math.sin(math.pi * (0.1 + 0.8 * share)) / 2)
    return cv2.blur(cv2.blur(image, (side, side)), (side, side))


def _torn(image: Image, share: float, rng: Random) -> Image:
    row, torn = int(len(image) * rng.uniform(0.2, 0.7)), image.copy()
    across = int(image.shape[1] * rng.uniform(0.05, 0.3) * (1 + share * rng.integers(2)))
    torn[row:] = np.roll(image[row:], across, axis=1)
    return torn


def _cut_off(image: Image, _: float, rng: Random) -> Image:
    """The end of a frame is lost, and the decoder fills it in or smears the last row down."""
    row, cut = int(len(image) * rng.uniform(0.2, 0.7)), image.copy()
    cut[row:] = ((0, 135, 0), (128, 128, 128), image[row])[rng.integers(3)]
    return cut


def _jolted(image: Image, share: float, rng: Random) -> cv2.typing.MatLike:
    shift = len(image) * rng.uniform(0.02, 0.1) * np.sin(share * rng.uniform(4, 30, 2) + 1)
    matrix = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _blocky(image: Image, _: float, rng: Random) -> cv2.typing.MatLike:
    blocks = cv2.resize(image, None, fx=(scale := rng.uniform(15, 50) / len(image)), fy=scale)
    return cv2.resize(blocks, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def _snowy(image: Image, share: float, _: Random) -> cv2.typing.MatLike:
    grain = np.random.default_rng(round(share * 1e6)).integers(256, size=(240, 320, 3), dtype="u1")
    snow = cv2.resize(grain, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.addWeighted(image, 1, snow, 0.7, -90)


def _twisted(image: Image, share: float, rng: Random) -> cv2.typing.MatLike:
    """The camera is knocked round, or its lens breathes."""
    swing, size = math.sin(share * rng.uniform(3, 15) + 1), image.shape[1::-1]
    turn, zoom = swing * rng.uniform(-8, 8), 1 + swing * rng.uniform(0, 0.12)
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), turn, zoom)
    return cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _scrambled(image: Image, share: float, rng: Random) -> Image:
    """A packet is lost, and the decoder takes some blocks from the wrong places."""
    side, scrambled = len(image) // 8, image.copy()
    for _ in range(rng.integers(4, 20)):
        y, x = rng.integers(0, np.subtract(image.shape[:2], side))
        down, across = (rng.normal(0, side, 2) * (0.5 + share)).astype(int)
        block = cv2.getRectSubPix(image, (side, side), (float(x + across), float(y + down)))
        scrambled[y : y + side, x : x + side] = block
    return scrambled


def _banded(image: Image, share: float, rng: Random) -> Image:
    """A dark or a bright bar runs down the picture."""
    height, banded = int(len(image) * rng.uniform(0.1, 0.4)), image.copy()
    top = int((share * rng.uniform(0, 3) + rng.random()) % 1 * (len(image) - height))
    bar = banded[top : top + height]
    bar[:] = cv2.convertScaleAbs(bar, alpha=float(rng.choice([0, 0.3, 3])))
    return banded


SPOILERS: dict[str, Spoiler] = {
    "green": _solid(0, 135, 0),
    "grey": _solid(128, 128, 128),
    "black": _solid(0, 0, 0),
    "flash": lambda image, *_: cv2.convertScaleAbs(image, alpha=2.5, beta=60),
    "recoloured": lambda image, *_: cv2.cvtColor(image, cv2.COLOR_BGR2RGB),
    "blurred": _blurred,
    "torn": _torn,
    "cut off": _cut_off,
    "jolted": _jolted,
    "blocky": _blocky,
    "snowy": _snowy,
    "twisted": _twisted,
    "scrambled": _scrambled,
    "banded": _banded,
}
KINDS = (*SPOILERS, "frozen", "missing")


@dataclass(frozen=True)
class Fault:
    kind: str
    start: float
    seconds: float
    seed: int = 0

    @classmethod
    def random(cls, rng: Random, earliest: float, latest: float) -> Self:
        """Of any kind, and from one frame to three seconds long."""
        seconds = math.exp(rng.uniform(math.log(0.04), math.log(3)))
        kind, start = KINDS[rng.integers(len(KINDS))], rng.uniform(earliest, latest)
        return cls(kind, round(start, 2), round(seconds, 2), int(rng.integers(10**6)))

    def on(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        last = None
        for frame in frames:
            share = (frame.at - self.start) / self.seconds
            if not 0 <= share < 1 or last is None:
                yield (last := frame)
            elif self.kind == "frozen":
                yield Frame(last.image, frame.at)
            elif self.kind != "missing":
                image = SPOILERS[self.kind](frame.image, share, np.random.default_rng(self.seed))
                yield Frame(np.asarray(image, np.uint8), frame.at)
