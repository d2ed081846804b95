"""Finds where dice may be, and where hands are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vision.reader.network import Floats, Network, sigmoid
from vision.reader.outputs import HAND, HEAT, SHIFT, SPAN, STRIDE
from vision.reading import Box, Image
from vision.scaling import Pyramid, shrink

PIXELS = 448 * 320  # in the copy that is searched: enough for dice a fortieth of the picture wide
FAINTEST = 0.13  # heat below this is not worth a crop
MOST = 300  # spots in one picture
CONTEXT = 16  # pixels of the copy around a region, which show the rest of a die at its edge


@dataclass(frozen=True)
class Spot:
    """A place that may hold a die, in pixels of the full picture."""

    x: float
    y: float
    width: float
    height: float
    heat: float

    @classmethod
    def of(cls, box: Box) -> "Spot":
        """A place where a die is known to be."""
        left, top, right, bottom = box
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 1)

    @property
    def size(self) -> float:
        return (self.width + self.height) / 2

    @property
    def box(self) -> Box:
        across, down = self.width / 2, self.height / 2
        return (
            round(self.x - across),
            round(self.y - down),
            round(self.x + across),
            round(self.y + down),
        )

    def lies_in(self, region: Box, image: Image) -> bool:
        """Whether its centre is in a region. A centre beyond the picture counts as on the edge."""
        left, top, right, bottom = region
        x, y = min(max(self.x, 0), image.shape[1]), min(max(self.y, 0), image.shape[0])
        return left <= x <= right and top <= y <= bottom

    def distance(self, other: "Spot") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def is_inside(self, image: Image) -> bool:
        left, top, right, bottom = self.box
        return left > 0 and top > 0 and right < image.shape[1] and bottom < image.shape[0]

    def overlap(self, other: "Spot") -> float:
        """The share of the smaller box that lies within the other."""
        if 2 * abs(self.x - other.x) > self.width + other.width:
            return 0  # most pairs are far apart, and this is the quick way to see it
        across = _shared(self.x, self.width, other.x, other.width)
        down = _shared(self.y, self.height, other.y, other.height)
        return across * down / min(self.width * self.height, other.width * other.height)

    def overlaps(self, other: "Spot") -> bool:
        """Whether one lies mostly within the other, as two dice side by side never do."""
        return self.overlap(other) > 0.62

    def is_twin(self, other: "Spot") -> bool:
        """Whether the two boxes are so alike that their crops would be too."""
        return self.distance(other) < 0.12 * self.size and 0.85 < other.size / self.size < 1.18

    def outshines(self, other: "Spot", reach: float) -> bool:
        """Whether another, much fainter spot may be only this one's shadow or edge."""
        near = self.distance(other) < reach * min(self.size, other.size)
        return near and other.heat < 0.5 * self.heat

    def is_same(self, other: "Spot") -> bool:
        if abs(self.x - other.x) + abs(self.y - other.y) > self.width + self.height:
            return False  # most pairs are far apart, and this is the quick way to see it
        small, large = sorted((self.size, other.size))
        return large < 1.8 * small and self.distance(other) < 0.42 * small


def _shared(a: float, a_length: float, b: float, b_length: float) -> float:
    return max(min((a_length + b_length) / 2 - abs(a - b), a_length, b_length), 0)


def distinct(spots: list[Spot]) -> list[Spot]:
    """The hottest of each group of spots that are one and the same."""
    kept: list[Spot] = []
    for spot in sorted(spots, key=lambda spot: -spot.heat):
        if len(kept) < MOST and not any(map(spot.is_same, kept)):
            kept.append(spot)
    return kept


def usual_scale(image: Image) -> float:
    """The size of the copy that is searched at a zoom of 1, as a share of the picture's."""
    return math.sqrt(PIXELS / (image.shape[0] * image.shape[1]))


def _extent(start: int, end: int, length: int, scale: float) -> tuple[int, int, int]:
    """A window's side, grown to suit the network, and its length in the copy.

    The network takes multiples of 32. It was taught to bear a stretch, for want of room to grow.
    """
    pixels = 32 * math.ceil(max((end - start) * scale, 64) / 32)
    span = min(max(round(pixels / scale), 1), length)
    start = min(max((start + end - span) // 2, 0), length - span)
    return start, start + span, 32 * min(max(round(span * scale / 32), 2), 64)


def _windows(regions: Sequence[Box], margin: int) -> list[Box]:
    """A window round each region, or one round them all if that is less to search."""
    if not regions:
        return []
    each = np.array(regions) + (-margin, -margin, margin, margin)
    around = np.array([[*each[:, :2].min(axis=0), *each[:, 2:].max(axis=0)]])
    # The smallest copy that the network takes is four margins across.
    least = min(around, each, key=lambda w: (w[:, 2:] - w[:, :2]).clip(4 * margin).prod(1).sum())
    return [(left, top, right, bottom) for left, top, right, bottom in least.tolist()]


def _brightened(image: Image) -> Image:
    sample = np.sort(image[::6, ::6], axis=None, kind="stable")  # a radix sort
    gain = min(170 / max(int(sample[-len(sample) // 600 - 1]), 1), 4)
    return np.asarray(cv2.convertScaleAbs(image, alpha=gain), np.uint8) if gain > 1 else image


class Detector:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "detector.onnx")

    def find(
        self,
        picture: Pyramid,
        scales: Sequence[float],
        regions: Sequence[Box] | None = None,
        grey: bool = False,
    ) -> list[Spot]:
        """The spots whose centres lie in the regions, or else anywhere, hottest first.

        Each scale, largest first, finds dice about 11 to 100 pixels wide in its copy.
        """
        rows, columns = picture.image.shape[:2]
        regions = [(0, 0, columns, rows)] if regions is None else regions
        spots = []
        for scale in scales:
            for window in _windows(regions, round(CONTEXT / scale)):
                found = self.scan(picture, scale, window, grey)[0]
                if scale != scales[0]:  # smaller and fainter ones were seen better in the first
                    found = [s for s in found if s.size * scale > 17 and s.heat > 2 * FAINTEST]
                spots += found
        return distinct([s for s in spots if any(s.lies_in(r, picture.image) for r in regions)])

    def scan(
        self, picture: Pyramid, scale: float, window: Box | None = None, grey: bool = False
    ) -> tuple[list[Spot], Floats]:
        """The spots in a copy of the picture, or of a window on it, and its map of hands."""
        rows, columns = picture.image.shape[:2]
        left, top, right, bottom = window or (0, 0, columns, rows)
        (left, right, width), (top, bottom, height) = (
            _extent(left, right, columns, scale),
            _extent(top, bottom, rows, scale),
        )
        steps = (right - left) / width, (bottom - top) / height
        nearest, times = picture.reduced(min(steps))
        part = nearest[top // times : -(-bottom // times), left // times : -(-right // times)]
        copy = shrink(part, width, height)
        if grey:
            copy = np.repeat(cv2.cvtColor(copy, cv2.COLOR_BGR2GRAY)[..., None], 3, axis=2)
        maps = self.network(_brightened(copy)[None])[0]
        return _peaks(maps, FAINTEST, (left, top), steps), sigmoid(maps[HAND])


def _peaks(
    maps: Floats, faintest: float, corner: tuple[float, float], scale: tuple[float, float]
) -> list[Spot]:
    """The spots in a copy that begins at `corner`, and has `scale` picture pixels to its one."""
    heat = sigmoid(maps[HEAT])
    # Touching dice can peak in neighbouring cells, so near-peaks count too.
    peaks = (heat > faintest) & (heat > 0.7 * cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    down, across = np.nonzero(peaks)
    span = 32 * np.exp(maps[SPAN][:, down, across].clip(-2, 2)).T
    shift = maps[SHIFT][:, down, across].T * span.mean(axis=1, keepdims=True)
    centre = (np.column_stack([across, down]) + 0.5) * STRIDE + shift
    found = np.column_stack([centre * scale + corner, span * scale, heat[down, across]])
    return [Spot(*spot) for spot in found.tolist()]
