"""A second opinion on whether a photo holds a die that the search overlooked.

Its networks were trained further, on round dice, inset discs and dice that the edge cuts. They
find those, but take more clutter for dice, so what they find is asked about and never scored.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from vision.reader.crops import CropReader
from vision.reader.describing import CUT, CUT_FACE, box_of
from vision.reader.detector import Detector, Spot
from vision.reader.outputs import NO_DIE, NUMERAL
from vision.reader.searching import QUICK
from vision.reading import Die
from vision.scaling import Pyramid

HOT = 0.58  # the detector's heat
POSSIBLE, LIKELY = 0.05, 0.6  # that it is a die, to the crop reader
MOST = 4  # spots that are worth a crop


class SecondOpinion:
    def __init__(self, weights: Path) -> None:
        self.detector, self.crops = Detector(weights), CropReader(weights)

    def overlooked(self, picture: Pyramid, dice: Sequence[Die]) -> Iterator[Die]:
        known = [Spot.of(die.box) for die in dice]
        spots = [spot for spot in self.detector.search(picture, QUICK)[0] if spot.heat > HOT]
        spots = [s for s in spots if not any(s.overlaps(k) or k.is_same(s) for k in known)]
        for verdict in self.crops.judge(picture, spots[:MOST]):
            faces, presence = verdict.faces, 1 - float(verdict.mean[NO_DIE])
            # Keys and lettered tiles are hot too, and pass for dice with numerals.
            if presence < POSSIBLE or faces.argmax() == NUMERAL:
                continue
            likely = tuple(sorted(range(1, 7), key=lambda value: -faces[value]))
            is_cut = verdict.spot.beyond(picture.image) > CUT_FACE
            yield Die(
                kind="d6",
                value=likely[0] if faces[likely[0]] > 0.5 else None,
                box=box_of(verdict.spot, picture.image),
                confidence=presence * float(faces[likely[0]]),
                likely=likely,
                doubt=CUT if is_cut else "Something in the picture may not be a die.",
                presence=presence,
            )
