"""Reads the dice in one picture, and says when it cannot be sure of them."""

from collections.abc import Iterable
from pathlib import Path
from statistics import median

from vision.crops import CropReader, Verdict
from vision.describing import MAYBE_DIE, SURE_FACE, Describer
from vision.detector import Detector, Spot, distinct, usual_scale
from vision.faces import NUMERAL
from vision.geometry import Pose
from vision.network import WEIGHTS
from vision.plumb import Plumb, bob
from vision.reading import Die, Image, Reading
from vision.scaling import Pyramid

ZOOMS = (1, 0.55, 0.2)
WARM, CLEAR, FAINT_SPOTS = 0.3, 0.67, 3
CROWD = 7  # dice, above which some are likely to touch
SPECK = 12  # pixels across, below which any fleck passes for a die
SMALL = 15  # pixels across a die in the detector's copy, below which it starts to miss them


class Reader:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self.detector = Detector(weights)
        self.crops = CropReader(weights)
        self.describer = Describer(weights, self.crops)

    def read(self, image: Image, pose: Pose | None = None) -> Reading:
        """With the camera's `pose`, more cocked dice are noticed."""
        picture = Pyramid(image)
        verdicts = self.verdicts(picture)
        possible = [verdict for verdict in verdicts if verdict.presence > MAYBE_DIE]
        bobs, found = [bob(verdict) for verdict in possible], []
        for index, verdict in enumerate(possible):
            others = [other for other in bobs[:index] + bobs[index + 1 :] if other]
            die = self.describer.describe(
                picture, verdict, pose or Plumb.near(verdict.spot, others, image)
            )
            if verdict.is_die or die.beneath:
                found.append(die)
        tops = uppermost(found)
        dice = [die for top in sorted(tops, key=lambda die: die.box) for die in top.pile]
        doubts = [die.doubt for die in tops]
        if any(die.kind != "d6" and _at_edge(die, image) for die in tops):
            doubts.append("A die is at the picture's edge.")  # and its outline tells its kind
        if any(MAYBE_DIE < verdict.presence < 0.5 for verdict in verdicts):
            doubts.append("Something in the picture may be another die.")
        elif verdicts and not dice:
            doubts.append("No dice were found, but the picture is not plainly empty.")
        return Reading(tuple(dice), each_once(doubts))

    def verdicts(self, picture: Pyramid) -> list[Verdict]:
        """What the crop reader makes of every separate thing that might be a die."""
        spots, scale = self._spots(picture, ZOOMS), usual_scale(picture.image)
        verdicts = self.crops.judge(picture, spots)
        dice = [verdict.spot for verdict in verdicts if verdict.is_die]
        hard = len(dice) > CROWD or not dice or median(spot.heat for spot in dice) < CLEAR
        if not dice or median(spot.size for spot in dice) * scale < SMALL * (1.7 if hard else 1):
            closer = self._spots(picture, (2,))  # few pixels a die; or a crowd, or faint dice
            large = [spot for spot in spots if spot.size * scale > 30]
            again = self.crops.judge(picture, distinct(closer + large))
            found = [verdict.spot for verdict in again if verdict.is_die]
            verdicts = again + [
                v for v in verdicts if v.is_die and not any(map(v.spot.overlaps, found))
            ]
        return separate(verdicts)

    def _spots(self, picture: Pyramid, zooms: tuple[float, ...]) -> list[Spot]:
        """Every warm spot, and the best few of the faint ones: a missed die is a wrong score."""
        spots, _ = self.detector.search(picture, zooms)
        spots = [spot for spot in spots if spot.size >= SPECK]
        return spots[: sum(spot.heat > WARM for spot in spots) + FAINT_SPOTS]


def _at_edge(die: Die, image: Image) -> bool:
    left, top, right, bottom = die.box
    return min(left, top, image.shape[1] - right, image.shape[0] - bottom) < 0.08 * die.size


def uppermost(dice: list[Die]) -> list[Die]:
    """A tower speaks for all its dice, though several of them may have been spotted."""
    tops: list[Die] = []
    for die in sorted(dice, key=lambda die: (-die.level, -die.confidence)):
        if not any(top.speaks_for(die) for top in tops):
            tops.append(die)
    return tops


def separate(verdicts: list[Verdict]) -> list[Verdict]:
    """Drop second sightings of a die, and of its parts."""
    kept: list[Verdict] = []
    plain = [*range(1, 7), NUMERAL]
    likely = [v.spot for v in verdicts if v.presence > 0.75 and v.faces[plain].max() > SURE_FACE]
    for verdict in sorted(verdicts, key=lambda verdict: -verdict.presence):
        spot = verdict.spot
        is_part = any(die.size > 2.2 * spot.size and die.overlaps(spot) for die in likely)
        if not is_part and not any(spot.overlaps(other.spot) for other in kept):
            kept.append(verdict)
    return kept


def each_once(doubts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for doubt in doubts if doubt))
