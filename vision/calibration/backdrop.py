"""Tells, without markers, whether the camera still sees the table from the same place.

The picture is compared with an earlier one tile by tile, by correlation, which light does not
change. Hands and dice only spoil tiles; a bump is a shift that makes spoilt tiles match again.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Array
from vision.reader.network import Floats
from vision.reading import Image
from vision.scaling import shrink

Verdict = Literal["steady", "moved", "strange", "unknown"]  # strange: nothing in view is familiar
Tiles = NDArray[np.bool_]

TILE, ACROSS = 16, 20  # pixels, and tiles along the longer side
FAINTEST = 0.012  # of a tile's brightness: less detail than this may be noise
ALIKE = 0.7
FEWEST = 8  # tiles that can prove anything
SMALLEST_BUMP = 1.2  # pixels of the small picture: 0.4% of its width
DOUBLE = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])  # from a picture's pixels to its double's


class Backdrop:
    def __init__(self, grey: Image, ignored: Tiles) -> None:
        self.grey, self.ignored = grey, ignored
        self._detail = _detail(grey)
        self._telling = _has_detail(self._detail) & ~ignored

    @classmethod
    def of(cls, image: Image, loose: Sequence[Array] = ()) -> Self:
        """`loose` outlines things that may be taken away, in shares of the picture."""
        grey = _small(image)
        covered = np.zeros(grey.shape, np.uint8)
        for outline in loose:
            cv2.fillPoly(covered, [(outline * grey.shape[::-1]).astype(np.int32)], (1,))
        return cls(grey, _by_tile(covered.astype(np.float32)) > 0)

    def judge(self, image: Image) -> Verdict:
        grey = _small(image)
        if grey.shape != self.grey.shape:
            return "moved"
        telling, detail = self._telling.sum(), _detail(grey)
        if telling < FEWEST:
            return "unknown"
        held = self._matches(detail)
        if held.sum() > 0.85 * telling:
            return "steady"
        if any(self._is_bump(warp, detail, held) for warp in self._shifts(grey, detail)):
            return "moved"
        if held.sum() >= max(FEWEST, 0.15 * telling):
            return "steady"
        rich = min(self._telling.mean(), _has_detail(detail).mean()) > 0.4
        return "strange" if rich and held.sum() < 3 else "unknown"

    def _matches(self, detail: Floats) -> Tiles:
        power = np.sqrt(_by_tile(self._detail**2) * _by_tile(detail**2))
        return np.asarray(self._telling & (_by_tile(self._detail * detail) > ALIKE * power + 1e-9))

    def _is_bump(self, warp: Array, detail: Floats, held: Tiles) -> bool:
        size = detail.shape[1], detail.shape[0]
        back = cv2.warpPerspective(
            detail, warp, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        )
        matched = self._matches(np.asarray(back, np.float32))
        gained = np.argwhere(matched & ~held)[:, ::-1]
        if len(gained) < max(FEWEST, 3 * (held & ~matched).sum()):
            return False
        middles = (gained + 0.5) * TILE
        gaps = cv2.perspectiveTransform(middles[None], warp)[0] - middles
        # A hand, or dice pushed along together, fills only a part of the picture.
        wide = (np.ptp(gained, axis=0) + 1 >= 0.4 * np.array(held.shape[::-1])).all()
        return bool(wide and np.median(np.linalg.norm(gaps, axis=1)) > SMALLEST_BUMP)

    def _shifts(self, grey: Image, detail: Floats) -> Iterator[Array]:
        """Ways in which the picture may have moved: judged by its edges, then by its corners."""
        kept = cv2.resize((~self.ignored).astype(np.uint8), grey.shape[::-1], interpolation=0)
        old = np.asarray(self._detail * kept, np.float32)
        (x, y), _ = cv2.phaseCorrelate(old.copy(), detail.copy())
        yield np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
        with suppress(cv2.error):  # it raises when it finds no likeness
            yield _aligned(old, detail)

        orb = cv2.ORB.create(500, nlevels=2, edgeThreshold=12, patchSize=21, fastThreshold=8)
        before, looks = orb.detectAndCompute(_as_picture(self._detail), kept * 255)
        after, new_looks = orb.detectAndCompute(_as_picture(detail), np.ones_like(kept))
        if min(len(before), len(after)) < FEWEST:
            return
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(looks, new_looks)
        if len(pairs) < FEWEST:
            return
        ends = np.array([(before[pair.queryIdx].pt, after[pair.trainIdx].pt) for pair in pairs])
        warp, _ = cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC, 2, maxIters=300)
        if warp is not None:
            yield np.asarray(warp, float)


def _aligned(old: Floats, new: Floats) -> Array:
    """The warp that lays the edges of one picture on another's, found from coarse to fine."""
    warp: Floats | None = None
    for times in (8, 4, 2):
        size = old.shape[1] // times, old.shape[0] // times
        before, after = (
            cv2.resize(np.abs(each), size, interpolation=cv2.INTER_AREA) for each in (old, new)
        )
        if warp is None:
            (x, y), _ = cv2.phaseCorrelate(before.copy(), after.copy())
            warp = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float32)
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3
        _, found = cv2.findTransformECC(before, after, warp, cv2.MOTION_HOMOGRAPHY, stop)
        warp = np.asarray(DOUBLE @ found @ np.linalg.inv(DOUBLE), np.float32)
    return np.asarray(warp, float)


def _small(image: Image) -> Image:
    rows, columns = (
        max(round(ACROSS * side / max(image.shape[:2])), 1) for side in image.shape[:2]
    )
    grey = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)
    return shrink(grey, columns * TILE, rows * TILE)


def _detail(grey: Image) -> Floats:
    """Edges and grain as a share of the light that falls on them, none outweighing the rest."""
    fine, broad = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), blur) for blur in (0.8, 2))
    return np.asarray(np.clip((fine - broad) / (broad + 20), -0.1, 0.1), np.float32)


def _as_picture(detail: Floats) -> Image:
    return (detail * 1270 + 128).astype(np.uint8)


def _has_detail(detail: Floats) -> Tiles:
    return _by_tile(detail**2) > FAINTEST**2


def _by_tile(values: Floats) -> Floats:
    size = values.shape[1] // TILE, values.shape[0] // TILE
    return np.asarray(cv2.resize(values, size, interpolation=cv2.INTER_AREA), np.float32)
