"""Reads the numeral that gives a die's value, whichever way it is turned."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.geometry import Array
from vision.reader import squaring
from vision.reader.confidence import Signs, logit
from vision.reader.crops import Verdict
from vision.reader.network import Network, softmax
from vision.reader.outputs import KIND, KINDS, NOT_UPRIGHT, NUMERAL, TEXTS, TURNS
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
# A 2 in a mirror is too like a 5 for either to show whether there is one.
_HANDED = [index for index, text in enumerate(TEXTS) if text not in ("2", "5")]
_FAINT = np.full(2, 0.05)  # evidence for either hand that is as good as none

RIVALS, SLIGHTEST = 3, 0.03  # places that are read at most, and the least likely that is
REACH = 0.4  # from the middle of a die to its top, in widths of its box
CERTAIN_FACE = 0.95
CEILING = 0.04  # odds beyond one to this count for no more
SMUDGE = 0.0005  # the evidence that any face has, even when nothing can be read
ILLEGIBLE = 0.012  # a numeral with no more evidence than this is as likely misread as not


@dataclass(frozen=True)
class Glimpses:
    """What could be read on one die."""

    verdict: Verdict
    shares: list[float]  # how likely it is that the numeral is at each place, likeliest first
    texts: list[Array]  # at the first few: the evidence for each text, as it is and mirrored

    @property
    def mirrored(self) -> float:
        """The log odds that this die gives for a mirrored picture."""
        places = zip(self.shares, self.texts, strict=False)
        plain, mirrored = sum((share * t[:, _HANDED].sum(axis=1) for share, t in places), _FAINT)
        return math.log(mirrored / plain)

    def read(self, mirrored: float) -> tuple[str, tuple[int, ...], Signs]:
        """The die's kind, its faces from the likeliest down, and the signs that this is right.

        `mirrored` is the log odds of that, going by everything but this die.
        """
        verdict, hands = self.verdict, np.exp(np.minimum((-mirrored, mirrored), 0))
        chances, plainest = np.zeros(len(PRINTED)), 0.0
        for share, texts in zip(self.shares, self.texts, strict=False):
            chances += share / sum(self.shares) * _faces(hands @ texts, verdict)
            plainest = max(plainest, share * float((hands[:, None] * texts).max()))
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
            "shape dissent": abs(verdict.dissent(KIND.start + _SHAPES[best])),
            "place": logit(min(self.shares[0], 1)) if self.shares else 0,
            kind: 1,
        }
        return kind, tuple(value for each, value in ranked if each == kind), signs


class NumeralReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "numerals.onnx")

    def look(self, picture: Pyramid, verdict: Verdict, up: Array | None) -> Glimpses:
        """`up` is the vertical, if it is known. It tells a top face from its neighbours."""
        found, read = list(places(verdict, up)), []
        for share, centre, shape in found:
            axes = squaring.axes_of(shape)
            texts = self._texts(picture, centre, axes)
            if share > 0.2 and _faces(texts.max(axis=0), verdict).max() < CERTAIN_FACE:
                closer = 0.88 * axes @ squaring.turn(math.pi / TURNS)  # and between the turns
                texts = (texts + self._texts(picture, centre, closer)) / 2
            read.append(texts)
            if share * _faces(texts.max(axis=0), verdict).max() > CERTAIN_FACE:
                break
        return Glimpses(verdict, [share for share, _, _ in found], read)

    def find(self, picture: Pyramid, verdict: Verdict, face: Face) -> Place | None:
        """Where a face's numeral can be read on a die, if anywhere."""
        text, found = TEXTS.index(PRINTED[face]), list(places(verdict))
        texts = (self._texts(picture, centre, squaring.axes_of(s)) for _, centre, s in found)
        evidence = [float(each[:, text].max()) for each in texts]
        return (
            found[int(np.argmax(evidence))] if max(evidence, default=0) > 10 * ILLEGIBLE else None
        )

    def _texts(self, picture: Pyramid, centre: Array, axes: Array) -> Array:
        """The evidence for each text: its odds against not being upright, at every turn.

        The first row is for the picture as it is, and the second for its mirror image.
        """
        turns = (axes @ squaring.turn(2 * math.pi * step / TURNS) for step in range(TURNS))
        patches = np.array([squaring.patch(picture, centre, turned) for turned in turns])
        answers = softmax(self.network(np.concatenate([patches, patches[:, :, ::-1]])))
        odds = answers[:, :NOT_UPRIGHT] / (1 + answers[:, NOT_UPRIGHT:] / CEILING)
        return np.asarray(odds.reshape(2, TURNS, -1).sum(axis=1), float)


def _faces(texts: Array, verdict: Verdict) -> Array:
    prior = (verdict.kinds[_SHAPES] + 0.002) * _SHARES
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
