"""Reads the dice in one picture, and says when it cannot be sure of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from vision.geometry import Pose
from vision.reader.confidence import FILE, Confidence
from vision.reader.crops import CropReader, Verdict
from vision.reader.describing import MAYBE_DIE, SURE_DIE, Describer
from vision.reader.detector import Detector, Spot, distinct, usual_scale
from vision.reader.logos import Logos, face_of
from vision.reader.network import WEIGHTS, Floats
from vision.reader.outputs import HIDDEN, KINDS, LOGO, MARGIN, NUMERAL
from vision.reader.searching import BEST, search, search_regions
from vision.reader.second_opinion import LIKELY, SecondOpinion
from vision.reader.vertical import EstimatedVertical, top_direction
from vision.reading import Box, Die, Image, Reading
from vision.scaling import Pyramid


class Reader:
    def __init__(self, weights: Path = WEIGHTS, *, logo: int | None = None) -> None:
        """`logo` is the value of the face on which a d6 has a logo instead of pips."""
        self.logos = Logos(logo)
        self.detector = Detector(weights)
        self.crops = CropReader(weights)
        self.second_opinion = SecondOpinion(_or_shipped(weights / "second_opinion"))
        self.describer = Describer(weights, self.crops, self.logos, self.second_opinion.crops)
        self._confidence = Confidence(_or_shipped(weights / FILE))

    def read(
        self,
        image: Image,
        pose: Pose | None = None,
        *,
        regions: Sequence[Box] | None = None,
        die_size: float | None = None,
        flat: bool = False,
    ) -> Reading:
        """The dice in a picture, or those whose centres lie in its `regions`, which costs less.

        With the camera's `pose`, more cocked dice are noticed. `die_size`, in pixels, saves
        searching for much smaller or larger dice. `flat` says that none is stacked or cocked.
        """
        picture = Pyramid(image)
        if regions is None and die_size is None:
            verdicts = self.verdicts(picture)
        else:
            regions = [(0, 0, image.shape[1], image.shape[0])] if regions is None else regions
            verdicts = search_regions(self.detector, self.crops, picture, regions, die_size)
        possible = [verdict for verdict in verdicts if verdict.presence > MAYBE_DIE]
        directions, vague = [top_direction(verdict) for verdict in possible], []
        found: list[Die] = []
        for index, verdict in enumerate(possible):
            others = [other for other in directions[:index] + directions[index + 1 :] if other]
            vertical = pose or EstimatedVertical.near(verdict.spot, others, image)
            die = self.describer.describe(picture, verdict, vertical, flat=flat)
            if any(_one_tower(die, other) for other in found):
                continue  # it was counted already, starting from a plainer sight of it
            if die.beneath or _counts(verdict, possible):
                found.append(die)
            elif verdict.presence > MAYBE_DIE:
                vague.append(die)
        tops = uppermost(found)
        if regions is None:
            seen = [die for top in tops for die in top.pile] + vague
            for die in self.second_opinion.overlooked(picture, seen):
                (tops if die.presence > LIKELY else vague).append(die)
        dice = [die for top in sorted(tops, key=lambda die: die.box) for die in top.pile]
        doubts = [die.doubt for die in tops]
        if any(die.kind != "d6" and _at_edge(die, image) for die in tops):
            doubts.append("A die is at the picture's edge.")  # and its outline tells its kind
        if vague := [die for die in vague if not any(top.speaks_for(die) for top in tops)]:
            doubts.append("Something in the picture may be another die.")
        elif verdicts and not dice:
            doubts.append("No dice were found, but the picture is not plainly empty.")
        reading = Reading(tuple(dice), each_once(doubts), tuple(vague))
        return replace(reading, confidence=self._confidence.of(reading))

    def glance(self, image: Image, die_size: float | None = None) -> tuple[list[Spot], Floats]:
        """Where dice may be, even in motion, and a small map of how likely each place is a hand.

        This is one cheap search that reads nothing. The spots come hottest first.
        """
        scale = 0.8 * BEST / die_size if die_size else usual_scale(image)
        spots, hands = self.detector.scan(Pyramid(image), scale)
        return distinct(spots), hands

    def kinds(self, image: Image, boxes: Sequence[Box]) -> Floats:
        """For a die that is known to be in each box, the probability of each of KINDS."""
        picture = Pyramid(image)
        verdicts = self.crops.glance(picture, [Spot.of(box) for box in boxes])
        for verdict in verdicts:
            self.crops.look_again(picture, verdict)
        return np.array([verdict.kinds for verdict in verdicts], np.float32).reshape(-1, len(KINDS))

    def logo_in(self, image: Image, box: Box) -> Image | None:
        """The face of the die in a box, for `logos.teach`, if it may be a logo and is not pips."""
        picture = Pyramid(image)
        (verdict,) = self.crops.judge(picture, [Spot.of(box)])
        is_marked = verdict.faces[[LOGO, NUMERAL]].sum() > 0.5 and verdict.kind == "d6"
        return face_of(picture, verdict) if is_marked and verdict.faces[LOGO] > 0.05 else None

    def verdicts(self, picture: Pyramid) -> list[Verdict]:
        """What the crop reader makes of every separate thing that might be a die."""
        return search(self.detector, self.crops, picture)


def _or_shipped(path: Path) -> Path:
    """A folder of weights need hold only the four networks."""
    return path if path.exists() else WEIGHTS / path.name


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
    """Whether the die's crop runs off the picture, other than in a close-up that it fills."""
    (left, top, right, bottom), reach = die.box, (MARGIN - 1) / 2 * die.size
    return min(
        left, top, image.shape[1] - right, image.shape[0] - bottom
    ) < reach and die.size < 0.6 * min(image.shape[:2])


def uppermost(dice: list[Die]) -> list[Die]:
    """A tower speaks for all its dice, though several of them may have been spotted."""
    tops: list[Die] = []
    for die in sorted(dice, key=lambda die: (-die.level, -die.confidence)):
        if not any(top.speaks_for(die) for top in tops):
            tops.append(die)
    return tops


def each_once(doubts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for doubt in doubts if doubt))
