"""Which markers each printed sheet carries, and where.

Places are millimetres from the sheet's middle: to the player's right, and away from the player.
Sheets that are already printed depend on every number here.
"""

import cv2
import numpy as np

from vision.geometry import Array, Point

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
MARKER = 24.0

SEATS = range(1, 7)  # a station card goes by its seat's number
TRAY = 0  # and the tray's sheet by this

CARD = (120.0, 120.0)
BUILDING_AREA = 60.0
TRAY_SHEET = (180.0, 230.0)

_CLOCKWISE = ((-1, 1), (1, 1), (1, -1), (-1, -1))  # from the far left, as ArUco lists corners

# A marker's number: its sheet and its middle.
MARKERS: dict[int, tuple[int, Point]] = dict(
    enumerate(
        [(seat, (44.0 * x, 44.0 * y)) for seat in SEATS for x, y in _CLOCKWISE]
        + [(TRAY, (74.0 * x, 99.0 * y)) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    )
)


def corners(marker: int) -> Array:
    """A marker's four corners on its sheet."""
    return np.asarray(np.array(_CLOCKWISE) * MARKER / 2 + MARKERS[marker][1])


def edge(sheet: int) -> Array:
    """A sheet's own four corners."""
    return np.asarray(np.array(_CLOCKWISE) * (TRAY_SHEET if sheet == TRAY else CARD) / 2)
