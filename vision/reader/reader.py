"""Reads the dice in one picture, and says when it cannot be sure of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vision.geometry import Pose
from vision.reader import confidence
from vision.reader.crops import CropReader, Verdict
from vision.reader.describing import Describer, Finding
from vision.reader.detector import Detector, Spot, distinct, usual_scale
from vision.reader.memory import Lesson, Memory, look_of
from vision.reader.mirror import Mirror
from vision.reader.network import WEIGHTS, Floats
from vision.reader.numerals import REACH, Face, places
from vision.reader.outputs import KINDS
from vision.reader.searching import BEST, search
from vision.reader.stance import Vertical
from vision.reader.vertical import EstimatedVertical, TopDirection, top_direction
from vision.reader.viewpoint import Bearing, Viewpoint, backdrop_of
from vision.reader.weighing import weigh
from vision.reading import Box, Image, Reading
from vision.scaling import Pyramid


class Reader:
    def __init__(self, weights: Path = WEIGHTS, *, logo: int | None = None) -> None:
        """`logo` is the value of the face on which a d6 has a logo instead of pips."""
        if logo not in (None, *range(1, 7)):
            raise ValueError(f"A logo stands for a face from 1 to 6, not {logo!r}.")
        self.logo, self.memory = logo, Memory()
        self.detector = Detector(weights)
        self.crops = CropReader(weights)
        self.describer = Describer(weights, self.crops, self.memory, logo)
        fitted = weights if (weights / confidence.FILE).exists() else WEIGHTS
        self.fits = confidence.Fits.load(fitted / confidence.FILE)

    def read(
        self,
        image: Image,
        pose: Pose | None = None,
        *,
        regions: Sequence[Box] | None = None,
        die_size: float | None = None,
        flat: bool = False,
        viewpoint: Viewpoint | None = None,
    ) -> Reading:
        """The dice in a picture, or those whose centres lie in its `regions`, which costs less.

        With the camera's `pose`, more cocked dice are noticed. `die_size`, in pixels, saves
        searching for much smaller or larger dice. `flat` says that none is stacked or cocked.
        A `viewpoint` carries what is found out about the camera from one frame to the next.
        """
        picture = Pyramid(image)
        verdicts = search(self.detector, self.crops, picture, regions, die_size)
        findings = self.findings(picture, verdicts, pose, flat, viewpoint)
        return weigh(findings, self.fits, regions is None)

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

    def lesson(self, image: Image, box: Box, face: Face) -> tuple[Lesson, bool]:
        """What there is to learn from the die in a box, and whether that shows pips."""
        picture = Pyramid(image)
        (verdict,) = self.crops.judge(picture, [Spot.of(box)])
        numeral = self.describer.numerals.find(picture, verdict, face)
        bearing, spot = None, verdict.spot
        # A d4 has no top, and cubes speak for themselves.
        if numeral and face[0] not in ("d4", "d6"):
            right, down = ((numeral[1] - (spot.x, spot.y)) / spot.size / REACH).tolist()
            place = spot.x / image.shape[1], spot.y / image.shape[1]
            bearing = Bearing(place, (right, down), backdrop_of(image))
        look = look_of(picture, verdict, numeral or next(places(verdict), None))
        return Lesson(look, face, bearing=bearing), bool(verdict.faces[1:7].sum() > 0.5)

    def verdicts(self, picture: Pyramid) -> list[Verdict]:
        """What the crop reader makes of every separate thing that might be a die."""
        return search(self.detector, self.crops, picture)

    def findings(
        self,
        picture: Pyramid,
        verdicts: list[Verdict],
        pose: Pose | None,
        flat: bool = False,
        viewpoint: Viewpoint | None = None,
    ) -> list[Finding]:
        """All the evidence about those things, not yet weighed."""
        directions = {each: way for each in verdicts if (way := top_direction(each))}
        spots = [each.spot for each in verdicts if each.is_die]
        earlier: list[TopDirection] = []
        if viewpoint and spots and not pose:
            earlier = viewpoint.trade(directions.values(), spots, picture.image)
        verticals: dict[Verdict, Vertical] = {}
        for verdict in verdicts:
            level = earlier + [way for other, way in directions.items() if other is not verdict]
            vertical = pose or EstimatedVertical.near(verdict.spot, level, picture.image)
            if vertical is None and verdict.kind != "d6":
                vertical = self.memory.vertical_near(verdict.spot, picture.image)
            verticals[verdict] = vertical
        mirror = viewpoint.mirror if viewpoint else Mirror()
        return self.describer.describe(picture, verticals, flat, mirror)
