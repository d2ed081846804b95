"""Measures the camera from printed sheets that lie anywhere on the table."""

import math

import numpy as np

from vision.calibration import fitting, markers
from vision.calibration.fitting import CalibrationError
from vision.calibration.layout import Layout
from vision.calibration.markers import Sighting, Sightings
from vision.geometry import Array, Calibration, Pose, Size, Station
from vision.reading import Image

# Of the picture's longer side. Corners are found more finely, but paper curls and lenses bend.
CORNER_ERROR = 0.0004
WORST_FIT = 0.0015


def survey(image: Image) -> Calibration:
    return measure(markers.find(image), (image.shape[1], image.shape[0])).calibration()


def measure(seen: Sightings, size: Size) -> Layout:
    """Fit the camera and the place of every sheet at once, leaving out any that is not flat."""
    if not seen:
        raise CalibrationError(
            "No markers show. Lay the tray sheet or a station card flat in the picture, "
            "in good light, and take your hands away."
        )
    pose, placed = _fit(seen, size)
    misses = {sheet: miss(pose, placed[sheet], seen[sheet]) for sheet in seen}
    worst = max(misses, key=lambda sheet: misses[sheet])
    if misses[worst] <= WORST_FIT:
        fitting.check(pose)
        return Layout(pose, placed, evidence=corners_in(seen))
    if len(seen) == 1:
        raise CalibrationError("The sheet is not flat. Smooth it out, or tape it down.")
    return measure({sheet: seen[sheet] for sheet in seen if sheet != worst}, size)


def corners_in(seen: Sightings) -> int:
    return sum(len(sighting.pixels) for sighting in seen.values())


def miss(pose: Pose, station: Station, sighting: Sighting) -> float:
    """How far a sheet shows from where it should, as a share of the picture's longer side."""
    gaps = pose.project(station.to_table(sighting.places)) - sighting.pixels
    return math.sqrt((gaps**2).sum(axis=1).mean()) / max(pose.size)


def locate(pose: Pose, sighting: Sighting) -> tuple[float, float, float]:
    return fitting.lay(sighting.places, pose.on_table(*sighting.pixels.T))


def _fit(seen: Sightings, size: Size) -> tuple[Pose, dict[int, Station]]:
    # The table's origin is the middle of the sheet that shows best.
    first, *others = sorted(seen, key=lambda sheet: -len(seen[sheet].pixels))
    usual = fitting.usual_focal(size)
    pixels = np.concatenate([seen[sheet].pixels for sheet in (first, *others)])

    def unpack(numbers: Array) -> tuple[Pose, dict[int, Station]]:
        places = zip((first, *others), [(0, 0, 0), *numbers[7:].reshape(-1, 3)], strict=True)
        pose = fitting.camera(size, usual * math.exp(np.clip(numbers[6], -2, 2)), numbers)
        return pose, {sheet: fitting.laid(sheet, *place) for sheet, place in places}

    def misses(numbers: Array) -> Array:
        pose, placed = unpack(numbers)
        points = np.concatenate([placed[sheet].to_table(seen[sheet].places) for sheet in placed])
        gaps = (pose.project(points) - pixels) / (CORNER_ERROR * max(size))
        return np.append(gaps, numbers[6] / fitting.FOCAL_SPREAD)

    best: tuple[float, Array] | None = None
    for guess in fitting.guesses(size, usual, seen[first].places, seen[first].pixels):
        pose = fitting.camera(size, usual, guess)
        start = np.concatenate([guess, [0], *(locate(pose, seen[sheet]) for sheet in others)])
        fit = fitting.least_squares(misses, start)
        if best is None or fit[0] < best[0]:
            best = fit
        if others and best[0] < len(pixels):  # several sheets that agree leave no doubt
            break
    if best is None:
        raise CalibrationError("The markers make no sense. Lay the sheets flat, apart.")
    return unpack(best[1])
