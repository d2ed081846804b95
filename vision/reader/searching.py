"""Finds everything in a photo that may be a die, and searches harder the harder the photo is."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import median

import cv2
import numpy as np

from vision.reader.crops import CropReader, Verdict
from vision.reader.describing import MAYBE_DIE, SURE_DIE
from vision.reader.detector import Detector, Spot, distinct, usual_scale
from vision.reader.outputs import HIDDEN, NUMERAL
from vision.reading import Box
from vision.scaling import Pyramid

QUICK, GREY = (0.72, 0.24), (0.85, 0.5)  # zooms
WARM, DIM, CLEAR = 0.3, 0.45, 0.67  # the detector's heat
FAINT_SPOTS, LAST_SPOTS = 3, 12
BEYOND_DOUBT = 0.93  # asked of the last tries, since one in so many may fool the crop reader
SLANT = 0.45  # the sine of a view from which one die can hide part of another
CROWD = 7  # dice, above which some are likely to touch
SPECK = 12  # pixels across, below which any fleck passes for a die
# Pixels across a die in the detector's copy: below which it starts to miss them, and above which
# it would also have seen one of half the size.
SMALL, AMPLE = 15, 18
BEST = 26  # the same, at which it finds them best


def search(detector: Detector, crops: CropReader, picture: Pyramid) -> list[Verdict]:
    """What the crop reader makes of every separate thing that might be a die."""
    return _with_neighbours(detector, crops, picture, _survey(detector, crops, picture))


def search_regions(
    detector: Detector,
    crops: CropReader,
    picture: Pyramid,
    regions: Sequence[Box],
    die_size: float | None,
) -> list[Verdict]:
    """The same, for things whose centres lie in the regions."""
    usual = usual_scale(picture.image)
    scales = [BEST / die_size] if die_size else [1.2 * usual, 0.36 * usual]
    spots = []
    for region in regions:
        for scale in scales:
            reach = round(BEST / scale * 0.6)
            window = region[0] - reach, region[1] - reach, region[2] + reach, region[3] + reach
            found = detector.scan(picture, scale, window)[0]
            spots += [spot for spot in found if spot.size >= SPECK and spot.lies_in(region)]
    spots = distinct(spots)
    likeliest = spots[: sum(spot.heat > WARM for spot in spots) + FAINT_SPOTS]
    return _with_neighbours(detector, crops, picture, separate(crops.judge(picture, likeliest)))


def _with_neighbours(
    detector: Detector, crops: CropReader, picture: Pyramid, verdicts: list[Verdict]
) -> list[Verdict]:
    """Seen at a slant, a die and the one close behind it can pass for one."""
    slanted = [v for v in verdicts if v.is_die and np.hypot(*v.up) > SLANT]
    close_ups = detector.around(picture, [verdict.spot for verdict in slanted])
    for verdict, spots in zip(slanted, close_ups, strict=True):
        size, others = verdict.spot.size, [v for v in verdicts if v.is_die and v is not verdict]
        spots = [s for s in spots if 0.5 < s.size / size < 1.3 and s.distance(verdict.spot) < size]
        spots = [s for s in spots if not any(s.is_same(other.spot) for other in others)]
        if len(spots) < 2:
            continue
        parts: list[Verdict] = []
        for part in crops.judge(picture, spots[:3]):
            known = (other.spot for other in others + parts)
            has_top = part.faces.argmax() != HIDDEN  # unlike the dice in a tower
            if has_top and part.presence > BEYOND_DOUBT and not any(map(part.spot.is_same, known)):
                parts.append(part)
        if len(parts) > 1:
            rest = [v for v in verdicts if v is not verdict]
            verdicts = parts + [
                v for v in rest if v.is_die or not any(v.spot.overlaps(p.spot) for p in parts)
            ]
    return verdicts


def _survey(detector: Detector, crops: CropReader, picture: Pyramid) -> list[Verdict]:
    scale = usual_scale(picture.image)

    def spots(copy: Pyramid, zooms: tuple[float, ...], known: list[Verdict]) -> list[Spot]:
        dice = [verdict.spot for verdict in known if verdict.presence > SURE_DIE]
        found = (spot for spot in detector.search(copy, zooms)[0] if spot.size >= SPECK)
        return [spot for spot in found if not any(map(spot.is_same, dice))]

    def likeliest(zooms: tuple[float, ...], known: list[Verdict]) -> list[Verdict]:
        """Every warm spot, and the best few of the faint ones: a missed die is a wrong score."""
        found = spots(picture, zooms, known)
        return crops.judge(picture, found[: sum(s.heat > WARM for s in found) + FAINT_SPOTS])

    verdicts = first = separate(likeliest(QUICK, []))
    is_ample = min(_sizes(verdicts), default=0) * scale * QUICK[0] >= AMPLE
    is_tidy = all(verdict.is_die or verdict.spot.heat < WARM for verdict in verdicts)
    if is_ample and is_tidy and not _is_hard(verdicts, DIM):
        return verdicts

    # Small dice were framed badly in so small a copy, so they are found afresh.
    large = [v for v in verdicts if v.is_die and v.spot.size * scale * QUICK[0] > SMALL]
    verdicts = separate(large + likeliest((1,), large) + _clear(verdicts))
    is_hard, sizes = _is_hard(verdicts, CLEAR), _sizes(verdicts)
    if not sizes or median(sizes) * scale < SMALL * (1.7 if is_hard else 1):
        large = [v for v in verdicts if v.spot.size * scale > 30]
        again = large + likeliest((2,), large)
        found = [verdict.spot for verdict in again if verdict.is_die]
        missed = [v for v in verdicts if v.is_die and not any(map(v.spot.overlaps, found))]
        verdicts = separate(again + missed)
    if is_hard:  # a die can hide in loud colours
        grey = cv2.cvtColor(cv2.cvtColor(picture.image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        copy = Pyramid(np.asarray(grey, np.uint8))
        last = spots(copy, GREY, verdicts)[:LAST_SPOTS]
        if not _sizes(verdicts):  # and one in a ring or on a grille is boxed badly
            hottest = distinct([verdict.spot for verdict in first + verdicts])[:FAINT_SPOTS]
            last += [_scaled(s, by) for s in hottest + last[:FAINT_SPOTS] for by in (0.6, 1.4)]
        verdicts += [v for v in crops.judge(picture, last) if v.presence > BEYOND_DOUBT]
    return separate(verdicts)


def _scaled(spot: Spot, by: float) -> Spot:
    return replace(spot, width=spot.width * by, height=spot.height * by)


def _sizes(verdicts: list[Verdict]) -> list[float]:
    return [verdict.spot.size for verdict in verdicts if verdict.is_die]


def _clear(verdicts: list[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.presence > SURE_DIE]


def _is_hard(verdicts: list[Verdict], faint: float) -> bool:
    """Whether there are no dice, or they are faint, crowded or touching, or one is in doubt."""
    dice = [verdict.spot for verdict in verdicts if verdict.is_die]
    return (
        not 0 < len(dice) <= CROWD
        or median(spot.heat for spot in dice) < faint
        or any(a.distance(b) < 0.45 * (a.size + b.size) for a, b in combinations(dice, 2))
        or any(MAYBE_DIE < verdict.presence < SURE_DIE for verdict in verdicts)
    )


def separate(verdicts: list[Verdict]) -> list[Verdict]:
    """Drop second sightings of a die, its parts, and the tray around it."""
    # A pip can pass for a one, but never for more: what holds such a die is a tray.
    held = [v.spot for v in verdicts if v.presence > BEYOND_DOUBT and v.faces[2:7].max() > 0.9]
    verdicts = [v for v in verdicts if not any(_holds(v.spot, spot, 3.5) for spot in held)]
    plain = [*range(1, 7), NUMERAL]
    whole = [v.spot for v in verdicts if v.presence > 0.75 and v.faces[plain].max() > 0.9]
    kept: list[Verdict] = []
    for verdict in sorted(verdicts, key=lambda verdict: -verdict.presence):
        is_part = any(_holds(spot, verdict.spot, 2.2) for spot in whole)
        if not is_part and not any(verdict.spot.overlaps(other.spot) for other in kept):
            kept.append(verdict)
    return kept


def _holds(large: Spot, small: Spot, times: float) -> bool:
    return large.size > times * small.size and large.overlaps(small)
