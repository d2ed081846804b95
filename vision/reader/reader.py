"""Reads the dice in one picture, and says when it cannot be sure of them."""

import math
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from vision.geometry import Pose
from vision.reader.crops import CropReader, Verdict
from vision.reader.describing import MAYBE_DIE, SURE_DIE, Describer
from vision.reader.detector import Detector
from vision.reader.network import WEIGHTS
from vision.reader.outputs import HIDDEN, MARGIN
from vision.reader.searching import search
from vision.reader.vertical import EstimatedVertical, top_direction
from vision.reading import Die, Image, Reading
from vision.scaling import Pyramid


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
        directions, vague = [top_direction(verdict) for verdict in possible], []
        found: list[Die] = []
        for index, verdict in enumerate(possible):
            others = [other for other in directions[:index] + directions[index + 1 :] if other]
            die = self.describer.describe(
                picture, verdict, pose or EstimatedVertical.near(verdict.spot, others, image)
            )
            if any(_one_tower(die, other) for other in found):
                continue  # it was counted already, starting from a plainer sight of it
            if die.beneath or _counts(verdict, possible):
                found.append(die)
            elif verdict.presence > MAYBE_DIE:
                vague.append(die)
        tops = uppermost(found)
        dice = [die for top in sorted(tops, key=lambda die: die.box) for die in top.pile]
        doubts = [die.doubt for die in tops]
        if any(die.kind != "d6" and _at_edge(die, image) for die in tops):
            doubts.append("A die is at the picture's edge.")  # and its outline tells its kind
        if any(not any(top.speaks_for(die) for top in tops) for die in vague):
            doubts.append("Something in the picture may be another die.")
        elif verdicts and not dice:
            doubts.append("No dice were found, but the picture is not plainly empty.")
        return Reading(tuple(dice), each_once(doubts))

    def verdicts(self, picture: Pyramid) -> list[Verdict]:
        """What the crop reader makes of every separate thing that might be a die."""
        return search(self.detector, self.crops, picture)


def _one_tower(a: Die, b: Die) -> bool:
    return bool(a.beneath and b.beneath) and math.dist(a.centre, b.centre) < 0.45 * a.size


def _counts(verdict: Verdict, others: list[Verdict]) -> bool:
    """Whether to list it as a die. What falls short only makes the reading unsure."""
    is_edge = any(other.spot.outshines(verdict.spot) for other in others)
    if verdict.presence >= SURE_DIE:
        return not is_edge
    plain = [other.spot.heat for other in others if other.presence >= SURE_DIE]
    is_dim = verdict.spot.heat < median(plain or [0]) / 2
    return verdict.is_die and not (is_edge or is_dim or verdict.faces.argmax() == HIDDEN)


def _at_edge(die: Die, image: Image) -> bool:
    """Whether the die's crop runs off the picture."""
    (left, top, right, bottom), reach = die.box, (MARGIN - 1) / 2 * die.size
    return min(left, top, image.shape[1] - right, image.shape[0] - bottom) < reach


def uppermost(dice: list[Die]) -> list[Die]:
    """A tower speaks for all its dice, though several of them may have been spotted."""
    tops: list[Die] = []
    for die in sorted(dice, key=lambda die: (-die.level, -die.confidence)):
        if not any(top.speaks_for(die) for top in tops):
            tops.append(die)
    return tops


def each_once(doubts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for doubt in doubts if doubt))
