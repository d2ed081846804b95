"""Reads the numeral that gives a die's value, whichever way it is turned."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vision.geometry import Array
from vision.reader import squaring
from vision.reader.confidence import Signs, logit
from vision.reader.crops import Verdict
from vision.reader.network import Network, softmax
from vision.reader.outputs import KINDS, NOT_UPRIGHT, NUMERAL, TEXTS, TURNS
from vision.scaling import Pyramid

Face = tuple[str, int]  # a kind and a value
Place = tuple[
    float, Array, Array
]  # how likely it is that the numeral is here, a centre and a shape

# Every face of every kind, and what is printed on it.
PRINTED: dict[Face, str] = {
    (kind, value): str(value) for kind in KINDS for value in range(1, int(kind[1:]) + 1)
}
PRINTED["d10", 10] = "0"
PRINTED |= {("d100", tens): f"{tens:02}" for tens in range(0, 100, 10)}
_SHAPES = [KINDS.index(kind.replace("d100", "d10")) for kind, _ in PRINTED]
_TEXTS = [TEXTS.index(text) for text in PRINTED.values()]
_CUBE = [list(PRINTED).index(("d6", value)) for value in range(1, 7)]
_SHARES = 1 / np.bincount(_SHAPES)[_SHAPES]  # of its shape's faces

RIVALS, SLIGHTEST = 3, 0.03  # places that are read at most, and the least likely that is
REACH = 0.4  # from the middle of a die to its top, in widths of its box
PLAIN = 0.95
CEILING = 0.04  # odds beyond one to this count for no more
SMUDGE = 0.0005  # the evidence that any face has, even when nothing can be read
ILLEGIBLE = 0.012  # a numeral with no more evidence than this is as likely misread as not


class NumeralReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "numerals.onnx")

    def read(
        self, picture: Pyramid, verdict: Verdict, up: Array | None
    ) -> tuple[str, tuple[int, ...], Signs]:
        """The die's kind, its faces from the likeliest down, and the signs that this is right.

        `up` is the vertical, if it is known. It tells a top face from its neighbours.
        """
        found = list(places(verdict, up))
        prior, total = (verdict.kinds[_SHAPES] + 0.002) * _SHARES, sum(p[0] for p in found)
        chances, plainest = np.zeros(len(PRINTED)), 0.0
        for share, centre, shape in found:
            axes = squaring.axes_of(shape)
            texts = self._texts(picture, centre, axes)
            if _faces(texts, prior).max() < PLAIN and share > 0.2:  # look closer, between the turns
                closer = 0.88 * axes @ squaring.turn(math.pi / TURNS)
                texts = (texts + self._texts(picture, centre, closer)) / 2
            chances += share / total * _faces(texts, prior)
            plainest = max(plainest, share * float(texts.max()))
            if chances.max() > 0.95:
                break
        either = chances * verdict.faces[NUMERAL]
        either[_CUBE] += verdict.faces[1:7]  # a smudge that is no clear numeral may well be pips
        ranked = [list(PRINTED)[index] for index in np.argsort(-either)]
        kind, best = ranked[0][0], int(either.argmax())
        signs = {
            "face": logit(chances[best]),
            "lead": logit(chances[best] / (np.sort(chances)[-2:].sum() + 1e-9)),
            "legible": math.log1p(plainest / ILLEGIBLE),
            "numeral": logit(float(verdict.faces[NUMERAL])),
            "shape": logit(float(verdict.kinds[_SHAPES[best]])),
            "place": logit(min(found[0][0], 1)) if found else 0,
            kind: 1,
        }
        return kind, tuple(value for each, value in ranked if each == kind), signs

    def find(self, picture: Pyramid, verdict: Verdict, face: Face) -> Place | None:
        """Where a face's numeral can be read on a die, if anywhere."""
        text = TEXTS.index(PRINTED[face])
        evidence = [
            (self._texts(picture, centre, squaring.axes_of(shape))[text], (share, centre, shape))
            for share, centre, shape in places(verdict)
        ]
        most, place = max(evidence, key=lambda each: each[0], default=(0, None))
        return place if most > 10 * ILLEGIBLE else None

    def _texts(self, picture: Pyramid, centre: Array, axes: Array) -> Array:
        """The evidence for each text: its odds against not being upright, at every turn."""
        turns = (axes @ squaring.turn(2 * math.pi * step / TURNS) for step in range(TURNS))
        patches = np.array([squaring.patch(picture, centre, turned) for turned in turns])
        answers = softmax(self.network(patches))
        odds = answers[:, :NOT_UPRIGHT] / (1 + answers[:, NOT_UPRIGHT:] / CEILING)
        return np.asarray(odds.sum(axis=0), float)


def _faces(texts: Array, prior: Array) -> Array:
    evidence = prior * (texts[_TEXTS] + SMUDGE)
    return np.asarray(evidence / (evidence.sum() + ILLEGIBLE * prior.max()))


def places(verdict: Verdict, up: Array | None = None) -> Iterator[Place]:
    """Where the framings put the numeral, likeliest first."""
    if not verdict.numerals:
        return
    cells = np.vstack(verdict.numerals).astype(float)
    if up is not None and verdict.kind != "d4":
        spot = verdict.spot
        astray = np.linalg.norm(
            (cells[:, 1:3] - (spot.x, spot.y)) / spot.size - REACH * up[:2], axis=1
        )
        cells[:, 0] *= np.exp(-((astray / 0.15) ** 2)) + 0.01
    cells[:, 0] /= cells[:, 0].sum()
    for _ in range(RIVALS):
        best = cells[cells[:, 0].argmax()]
        near = np.linalg.norm(cells[:, 1:3] - best[1:3], axis=1) < 0.6 * math.exp(best[3])
        share = float(cells[near, 0].sum())
        if share < SLIGHTEST:
            return
        mean = np.average(cells[near, 1:], axis=0, weights=cells[near, 0])
        yield share, mean[:2], mean[2:]
        cells[near, 0] = 0
