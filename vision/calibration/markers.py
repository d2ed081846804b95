"""Finds the printed markers in a picture."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from vision.calibration import sheets
from vision.geometry import Array
from vision.reading import Image

FEWEST = 2  # markers of a sheet: one alone may be a chance pattern, or be cut short by a finger


@dataclass(frozen=True, eq=False)
class Sighting:
    """The corners of one sheet's markers."""

    places: Array  # on the sheet
    pixels: Array


Sightings = dict[int, Sighting]  # by sheet


def find(image: Image) -> Sightings:
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (3, 3), 0)
    quads, numbers, _ = _detector(max(grey.shape)).detectMarkers(grey)
    found = [] if numbers is None else [int(number) for number in np.ravel(numbers)]
    copies = Counter(found)
    by_sheet: dict[int, list[tuple[Array, Array]]] = {}
    for number, quad in zip(found, quads, strict=True):
        if number in sheets.MARKERS and copies[number] == 1:  # of two copies, neither is trusted
            pair = sheets.corners(number), np.asarray(quad[0], float) + 0.5
            by_sheet.setdefault(sheets.MARKERS[number][0], []).append(pair)
    whole = {sheet: _agreeing(pairs) for sheet, pairs in sorted(by_sheet.items())}
    return {sheet: sighting for sheet, sighting in whole.items() if sighting}


def _detector(width: int) -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    # One threshold, where the default tries three, and so a third of the time.
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = max(width // 100, 13)
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.minOtsuStdDev = 3  # dim light
    return cv2.aruco.ArucoDetector(sheets.DICTIONARY, settings)


def _agreeing(pairs: list[tuple[Array, Array]]) -> Sighting | None:
    """Without the corners that something has hidden, and so moved."""
    if len(pairs) < FEWEST:
        return None
    places, pixels = (np.concatenate(part) for part in zip(*pairs, strict=True))
    slack = max(1.5, 0.03 * float(np.linalg.norm(pixels[0] - pixels[2])))
    while len(places) >= 4 * FEWEST - 1:
        warp, _ = cv2.findHomography(places, pixels)
        if warp is None:
            break
        misses = np.linalg.norm(cv2.perspectiveTransform(places[None], warp)[0] - pixels, axis=1)
        if misses.max() < slack:
            return Sighting(places, pixels)
        places, pixels = (np.delete(part, misses.argmax(), axis=0) for part in (places, pixels))
    return None
