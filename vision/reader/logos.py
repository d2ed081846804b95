"""The values of logo faces: one named for them all, and those that were learned by sight."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.reader.crops import Verdict
from vision.reader.network import Floats
from vision.reading import Image
from vision.scaling import Pyramid

FACE = 80  # pixels across the picture of a face. These are stored, so its framing must not change
SEEN, RADIUS = 40, 12  # pixels across the copy that is compared, and the radius of the part that is
TURNS, SIZES = 36, (0.78, 0.88, 1, 1.13, 1.28)
ALIKE = 0.7  # the correlation from which two faces have the same logo
LEAD = 0.08  # by which that must beat any logo of another value
_DISC = np.hypot(*np.indices((2 * RADIUS + 1,) * 2) - RADIUS) <= RADIUS


class Logos:
    def __init__(self, named: int | None = None) -> None:
        if named not in (None, *range(1, 7)):
            raise ValueError(f"A logo stands for a face from 1 to 6, not {named!r}.")
        self.named = named
        self._learned: list[tuple[Floats, int]] = []

    def teach(self, faces: Sequence[tuple[Image, int]]) -> None:
        """Know these faces by these values from now on, and no others. Any thread may call it."""
        self._learned = [(_poses(face), value) for face, value in faces]

    def learned_value(self, picture: Pyramid, verdict: Verdict) -> int | None:
        return self.value_of(face_of(picture, verdict)) if self._learned else None

    def value_of(self, face: Image) -> int | None:
        best, places = [0.0] * 7, _places(face)
        for poses, value in self._learned:
            best[value] = max(best[value], float((poses @ places.T).max()))
        *_, second, first = sorted(best)
        return best.index(first) if first > max(ALIKE, second + LEAD) else None


def face_of(picture: Pyramid, verdict: Verdict) -> Image:
    """A cube's top, as if from straight above, with a little of what is around it."""
    spot, up = verdict.spot, verdict.up.astype(float)
    edge, cosine = spot.size / 1.2, math.sqrt(max(1 - up @ up, 0.25))
    steps = (np.eye(2) - np.outer(up, up) / (1 + cosine)) * 1.4 * edge / FACE
    centre = (spot.x, spot.y) + up * edge / 2
    return picture.warp(centre - steps.sum(axis=1) * FACE / 2, steps, (FACE, FACE))


def _detail(face: Image) -> Floats:
    """Its lines and holes, without the shading or the grain."""
    small = cv2.resize(face, (SEEN, SEEN), interpolation=cv2.INTER_AREA)
    grey = small.astype(np.float32).mean(axis=2)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 2))


def _places(face: Image) -> Floats:
    """The discs around the middle of a face, since a box is never quite true."""
    windows = np.lib.stride_tricks.sliding_window_view(_detail(face)[3:-3, 3:-3], _DISC.shape)
    return _unit(windows[:, :, _DISC].reshape(-1, _DISC.sum()))


def _poses(face: Image) -> Floats:
    """The middle disc of a face, at every turn and size."""
    detail, middle, discs = _detail(face), (SEEN - 1) / 2, []
    for size in SIZES:
        for step in range(TURNS):
            warp = cv2.getRotationMatrix2D((middle, middle), 360 * step / TURNS, size)
            warp = warp + np.array([0, 0, RADIUS - middle])
            discs.append(cv2.warpAffine(detail, warp, _DISC.shape)[_DISC])
    return _unit(np.array(discs))


def _unit(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1))
