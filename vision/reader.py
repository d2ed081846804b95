"""Reads the dice in one picture, and says when it cannot be sure of them."""

import math
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from vision.crops import CropReader, Verdict
from vision.detector import PIXELS, Detector, Spot, distinct
from vision.faces import HIDDEN, LOGO, NUMERAL
from vision.network import WEIGHTS
from vision.reading import Die, Image, Reading
from vision.scaling import Pyramid

# docs/accuracy.md says how these were chosen.
SURE_FACE = 0.9
SURE_DIE, MAYBE_DIE = 0.85, 0.2
ASKEW = 0.5
ZOOMS = (1, 0.55, 0.2)
WARM, FAINT_SPOTS = 0.3, 3
SPECK = 12  # pixels across, below which any fleck passes for a die
FEWEST_PIXELS = 16  # across a die, below which pips merge
SMALL = 15  # pixels across a die in the detector's copy, below which it starts to miss them


class Reader:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self.detector = Detector(weights)
        self.crops = CropReader(weights)

    def read(self, image: Image) -> Reading:
        verdicts = self.verdicts(image)
        dice = sorted(
            (as_die(v, image) for v in verdicts if v.presence >= 0.5), key=lambda d: d.box
        )
        doubts = [die.doubt for die in dice]
        if any(MAYBE_DIE < verdict.presence < 0.5 for verdict in verdicts):
            doubts.append("Something in the picture may be another die.")
        elif verdicts and not dice:
            doubts.append("No dice were found, but the picture is not plainly empty.")
        return Reading(tuple(dice), each_once(doubts))

    def verdicts(self, image: Image) -> list[Verdict]:
        """What the crop reader makes of every separate thing that might be a die."""
        picture = Pyramid(image)
        spots = self._spots(picture, ZOOMS)
        verdicts = self.crops.judge(picture, spots)
        scale = math.sqrt(PIXELS / (image.shape[0] * image.shape[1]))
        sizes = [verdict.spot.size * scale for verdict in verdicts if verdict.presence >= 0.5]
        if not sizes or median(sizes) < SMALL * (1.6 if len(sizes) > 6 else 1):
            closer = self._spots(picture, (2,))  # few pixels a die, or a crowd
            large = [spot for spot in spots if spot.size * scale > 30]
            verdicts = self.crops.judge(picture, distinct(closer + large))
        return separate(verdicts)

    def _spots(self, picture: Pyramid, zooms: tuple[float, ...]) -> list[Spot]:
        """Every warm spot, and the best few of the faint ones: a missed die is a wrong score."""
        spots, _ = self.detector.search(picture, zooms)
        spots = [spot for spot in spots if spot.size >= SPECK]
        return spots[: sum(spot.heat > WARM for spot in spots) + FAINT_SPOTS]


def separate(verdicts: list[Verdict]) -> list[Verdict]:
    """Drop second sightings of a die, and of its parts."""
    kept: list[Verdict] = []
    likely = [v.spot for v in verdicts if v.presence > 0.75 and v.faces[1:7].max() > SURE_FACE]
    for verdict in sorted(verdicts, key=lambda verdict: -verdict.presence):
        spot = verdict.spot
        is_pip = any(die.size > 3 * spot.size and die.overlaps(spot) for die in likely)
        if not is_pip and not any(spot.overlaps(other.spot) for other in kept):
            kept.append(verdict)
    return kept


def each_once(doubts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for doubt in doubts if doubt))


def as_die(verdict: Verdict, image: Image, rolled: bool = False) -> Die:
    """A thing that `rolled` to where it lies is no part of the cloth, however faint it is."""
    faces, (rows, columns) = verdict.faces, image.shape[:2]
    face, pips = int(faces.argmax()), int(faces[1:7].argmax()) + 1
    if face == LOGO and faces[pips] > faces[LOGO] / 3:  # logos are rarer on tables than in training
        face = pips
    left, top, right, bottom = verdict.spot.box
    return Die(
        kind=verdict.kind if face == NUMERAL else "d6",
        value=face if face <= 6 else None,
        box=(max(left, 0), max(top, 0), min(right, columns), min(bottom, rows)),
        confidence=float(faces[face]) * verdict.presence,
        level=int(verdict.raised > ASKEW),
        cocked=verdict.cocked > ASKEW,
        likely=tuple(sorted(range(1, 7), key=lambda value: -faces[value])),
        doubt=_doubt(verdict, face, float(faces[face]), 0.75 if rolled else SURE_DIE),
    )


def _doubt(verdict: Verdict, face: int, certainty: float, presence: float) -> str | None:
    reasons = (
        (face == NUMERAL, "A die has numerals, and only pips are read."),
        (verdict.raised > ASKEW, "A die may be sitting on another."),
        (verdict.cocked > ASKEW, "A die may be cocked."),
        (face == LOGO, "A die shows a logo instead of pips."),
        (face == HIDDEN, "A die's top is hidden or blurred."),
        (verdict.spot.size < FEWEST_PIXELS, "A die is too small in the picture to read."),
        (certainty < SURE_FACE, "A die is hard to read."),
        (verdict.presence < presence, "Something in the picture may not be a die."),
    )
    return next((reason for applies, reason in reasons if applies), None)
