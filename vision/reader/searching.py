"""Finds everything in a picture that may be a die: one quick pass, and a closer one if need be."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import median_low

import numpy as np

from vision.reader.crops import WARM, CropReader, Verdict
from vision.reader.detector import Detector, Spot, distinct, usual_scale
from vision.reader.network import Floats
from vision.reader.outputs import HIDDEN, NUMERAL
from vision.reading import Box
from vision.scaling import Pyramid

QUICK, CLOSEST = (0.72, 0.24), 1.7  # zooms
# Pixels across a die in the detector's copy: above which it would also have seen one of half the
# size, at which it finds dice cheaply, at which it parts those that touch, and at which it parts
# those that overlap.
AMPLE, BEST, CLOSE, OVERLAPPING = 18, 26, 36, 46
CLEAR = 0.55  # the detector's heat
FAINT_SPOTS = 5  # that are judged as well as the warm ones, since a missed die is a wrong score
SPECK = 12  # pixels across, below which any fleck passes for a die
SLANT = 0.42  # the sine of a view from which one die can hide part of another, or lie far off
CERTAIN_DIE, LIKELY_DIE = 0.95, 0.7  # presence
BEHIND = 0.52  # from a die to one that it half hides, in widths of its box


def search(
    detector: Detector,
    crops: CropReader,
    picture: Pyramid,
    regions: Sequence[Box] | None = None,
    die_size: float | None = None,
) -> list[Verdict]:
    """What the crop reader makes of every separate thing that might be a die."""

    def look(scales: Sequence[float], known: list[Verdict], grey: bool = False) -> list[Verdict]:
        plain = [verdict for verdict in known if verdict.presence > CERTAIN_DIE]
        spots = detector.find(picture, scales, regions, grey)
        spots = [spot for spot in spots if spot.size >= SPECK]
        spots = spots[: sum(spot.heat > WARM for spot in spots) + FAINT_SPOTS]
        again = [verdict for verdict in plain if any(map(verdict.spot.is_twin, spots))]
        new = [spot for spot in spots if not any(v.spot.is_twin(spot) for v in again)]
        return separate(again + crops.judge(picture, new))

    usual = usual_scale(picture.image)
    scales = [BEST / die_size] if die_size else [zoom * usual for zoom in QUICK]
    first = look(scales, [])
    sizes = [v.spot.size for v in first if v.presence > CERTAIN_DIE]
    if _is_tidy(first, scales[0]) and (sizes or die_size) and not _slants(first):
        return first
    closest = max(CLOSEST * usual, 1.8 * scales[0])
    if size := median_low(sizes) if sizes else die_size:
        # A lone box may be around two dice, each of them smaller.
        pixels = 1.6 * CLOSE if len(sizes) == 1 else OVERLAPPING if _slants(first) else CLOSE
        second = look([min(pixels / size, closest)], first)
    else:  # a die can hide in loud colours
        second = look([closest, 0.3 * closest], first, grey=True)
    found = [verdict.spot for verdict in second if verdict.presence > CERTAIN_DIE]
    if not found and not sizes:  # a die in a ring or on a grille is boxed with it
        hottest = distinct([verdict.spot for verdict in first + second])[:3]
        inner = [_scaled(spot, 0.6) for spot in hottest]
        second += [
            verdict for verdict in crops.judge(picture, inner) if verdict.presence > CERTAIN_DIE
        ]
    # What the first pass took for one die may have been two.
    both = separate(second + [v for v in first if sum(map(v.spot.overlaps, found)) < 2])
    return _with_half_hidden(crops, picture, both, regions)


def _with_half_hidden(
    crops: CropReader, picture: Pyramid, known: list[Verdict], regions: Sequence[Box] | None
) -> list[Verdict]:
    """The detector misses a die that peers over another, so look where each such die would be."""
    if not (slants := _slants(known)):
        return known
    dice = [verdict for verdict in known if verdict.presence > CERTAIN_DIE]
    away = np.median(slants, axis=0)
    right, down = (BEHIND * away / max(math.hypot(*away), SLANT)).tolist()
    spots = [
        Spot(s.x + right * s.size, s.y + down * s.size, 0.9 * s.size, 0.9 * s.size, heat=0.4)
        for s in (verdict.spot for verdict in dice if verdict.faces[HIDDEN] < 0.5)  # not in a tower
    ]
    spots = [s for s in spots if not any(s.is_same(verdict.spot) for verdict in dice)]
    spots = [verdict.spot for verdict in crops.glance(picture, spots) if verdict.is_die]
    if regions is not None:
        spots = [s for s in spots if any(s.lies_in(region, picture.image) for region in regions)]
    # The side of a die can pass for another, but its top then faces the wrong way.
    found = [v for v in crops.judge(picture, spots) if v.presence > LIKELY_DIE and v.up @ away > 0]
    return separate(known + found) if found else known


def _slants(verdicts: list[Verdict]) -> list[Floats]:
    """The ways that tops face, if they are seen aslant. Only a cube's is plain enough."""
    tops = [v.up for v in verdicts if v.presence > CERTAIN_DIE and v.kind == "d6"]
    return [up for up in tops if math.hypot(*up) > SLANT]


def _scaled(spot: Spot, by: float) -> Spot:
    return replace(spot, width=spot.width * by, height=spot.height * by)


def _is_tidy(verdicts: list[Verdict], scale: float) -> bool:
    """Whether each thing is plainly a die, large and apart from the rest, or plainly none."""
    warm = [verdict for verdict in verdicts if verdict.spot.heat > WARM or verdict.presence > 0.05]
    spots = [verdict.spot for verdict in warm]
    return (
        all(verdict.presence > CERTAIN_DIE for verdict in warm)
        and all(spot.heat > CLEAR and spot.size * scale >= AMPLE for spot in spots)
        and all(a.distance(b) > 0.45 * (a.size + b.size) for a, b in combinations(spots, 2))
    )


def separate(verdicts: list[Verdict]) -> list[Verdict]:
    """Of the things that overlap, keep the likeliest to be one whole die."""
    plain = [
        v for v in verdicts if v.presence > 0.75 and v.faces[[*range(1, 7), NUMERAL]].max() > 0.9
    ]
    # A pip can pass for a one, but never for more: what holds such a die is a tray.
    held = [v.spot for v in plain if v.presence > CERTAIN_DIE and v.faces[2:7].max() > 0.9]
    verdicts = [v for v in verdicts if not any(_holds(v.spot, spot, 3.5) for spot in held)]
    whole = [v.spot for v in plain if v in verdicts]
    kept: list[Verdict] = []
    # Where no box seems to hold a die, the detector's best is the one that is worth doubting.
    for verdict in sorted(verdicts, key=lambda v: -max(v.presence, v.spot.heat / 2)):
        is_part = any(_holds(spot, verdict.spot, 2.2) for spot in whole)
        # A doubtful fleck may be a pip, and so must not rule out the die around it.
        rivals = (
            v for v in kept if v.presence > CERTAIN_DIE or not _holds(verdict.spot, v.spot, 2.2)
        )
        if not is_part and not any(_is_same_die(verdict, rival) for rival in rivals):
            kept.append(verdict)
    return kept


def _is_same_die(one: Verdict, other: Verdict) -> bool:
    """A die close behind another lies mostly within its box, but off its middle."""
    if not one.spot.overlaps(other.spot):
        return False
    small, large = sorted((one.spot.size, other.spot.size))
    is_apart = large < 1.6 * small and one.spot.distance(other.spot) > 0.35 * (small + large) / 2
    return not is_apart or min(one.presence, other.presence) <= LIKELY_DIE


def _holds(large: Spot, small: Spot, times: float) -> bool:
    return large.size > times * small.size and large.overlaps(small)
