"""Where hands are, or were a moment ago."""

import cv2
import numpy as np

from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reader.network import Floats

LINGER = 0.05  # seconds for which a place still counts as handled
FURNITURE = 3.0  # what looks like a hand but has not stirred for this long is the table
REACH = 0.9  # die widths from a die's centre, within which a hand may be touching it


class Hands:
    def __init__(self) -> None:
        self._stirred_at = self._hand_at = np.zeros((0, 0))
        self._near: Mask = np.zeros((1, 1), bool)
        self._scale = (0.0, 0.0)
        self._looked_at = 0.0

    def see(self, likelihood: Floats, changed: Mask, size: tuple[int, int], at: float) -> None:
        rows, columns = likelihood.shape
        if self._hand_at.shape != likelihood.shape:
            self._stirred_at, self._hand_at = np.full((2, rows, columns), -np.inf)
        stirred = cv2.resize(
            changed.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA
        )
        self._stirred_at[cv2.dilate(stirred, np.ones((5, 5), np.uint8)) > 0.1] = at
        # Fingers are fainter than the arm they belong to, so a faint blob with a clear core counts.
        faint = ((likelihood > 0.2) & (self._stirred_at > at - FURNITURE)).astype(np.uint8)
        count, labels = cv2.connectedComponents(faint)
        blobs = np.asarray(labels, np.intp)
        cores = np.bincount(blobs[(likelihood > 0.5) & (faint > 0)], minlength=count)
        self._hand_at[cores[blobs] >= 0.004 * faint.size] = at  # a blurred die is too small
        # The last look always counts, however slow the camera.
        self._near = self._hand_at >= min(at - LINGER, self._looked_at)
        self._scale, self._looked_at = (columns / size[0], rows / size[1]), at

    def near(self, spot: Spot) -> bool:
        (across, down), reach = self._scale, REACH * spot.size
        left, right = max(round((spot.x - reach) * across), 0), round((spot.x + reach) * across)
        top, bottom = max(round((spot.y - reach) * down), 0), round((spot.y + reach) * down)
        return bool(self._near[top : max(bottom, 0), left : max(right, 0)].any())

    @property
    def in_view(self) -> bool:
        return bool(self._near.any())
