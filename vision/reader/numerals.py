"""Reads the numeral that gives a die's value, whichever way it is turned.

The numeral reader finds the turns at which it may be upright. At those, the outline reader sees the
whole face: a d8's triangle and a d10's kite are plain once it is known which way they point.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.geometry import Array
from vision.reader import squaring
from vision.reader.confidence import Signs, logit
from vision.reader.crops import Verdict
from vision.reader.network import Floats, Network, softmax
from vision.reader.outputs import (
    KINDS,
    NOT_UPRIGHT,
    NUMERAL,
    OUTLINE_KIND,
    OUTLINE_TEXT,
    TEXTS,
    TURNS,
)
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
_D8, _D10 = KINDS.index("d8"), KINDS.index("d10")
_TEXTS = [TEXTS.index(text) for text in PRINTED.values()]
_CUBE = [list(PRINTED).index(("d6", value)) for value in range(1, 7)]
# A 2 in a mirror is too like a 5 for either to show whether there is one.
_HANDED = [index for index, text in enumerate(TEXTS) if text not in ("2", "5")]
_FAINT = np.full(2, 0.05)  # evidence for either hand that is as good as none
_EITHER = np.ones(2)

RIVALS, SLIGHTEST = 3, 0.03  # places that are read at most, and the least likely that is
REACH = 0.4  # from the middle of a die to its top, in widths of its box
ASTRAY = 0.11  # how far from there its numeral may lie
CERTAIN_FACE = 0.95
CEILING = 0.04  # odds beyond one to this count for no more
SMUDGE = 0.0005  # the evidence that any face has, even when nothing can be read
ILLEGIBLE = 0.012  # a numeral with no more evidence than this is as likely misread as not
UPRIGHTS = 3  # framings of a numeral that the outline reader sees
TEXT_SHARE = 0.25  # its share in the evidence for a text
KIND_POWERS = 0.7, 0.7  # of the crop's word on the kind, and of its own. They err much alike


@dataclass(frozen=True)
class Glimpse:
    """What could be read at one place on a die."""

    share: float  # how likely it is that the numeral is here
    texts: Array  # the evidence for each text: a row as the picture is, and a row mirrored
    outline: Array  # the probability of each kind, going by the shape of this face

    def faces(self, hands: Array, verdict: Verdict) -> Array:
        """The probability of each of PRINTED. `hands` weighs the two rows of `texts`."""
        crop, own = KIND_POWERS
        kinds = (verdict.kinds + 0.002) ** crop * (self.outline + 0.02) ** own
        prior = kinds[_SHAPES]
        evidence = prior * ((hands @ self.texts)[_TEXTS] + SMUDGE)
        return np.asarray(evidence / (evidence.sum() + ILLEGIBLE * prior.max()))


@dataclass(frozen=True)
class Glimpses:
    """What could be read on one die."""

    verdict: Verdict
    places: list[Glimpse]  # likeliest first

    @property
    def mirrored(self) -> float:
        """The log odds that this die gives for a mirrored picture."""
        each = (place.share * place.texts[:, _HANDED].sum(axis=1) for place in self.places)
        plain, mirrored = sum(each, _FAINT)
        return math.log(mirrored / plain)

    def read(self, mirrored: float) -> tuple[str, tuple[int, ...], Signs]:
        """The die's kind, its faces from the likeliest down, and the signs that this is right.

        `mirrored` is the log odds of that, going by everything but this die.
        """
        verdict, hands = self.verdict, np.exp(np.minimum((-mirrored, mirrored), 0))
        chances, plainest = np.zeros(len(PRINTED)), 0.0
        shares = np.array([place.share for place in self.places])
        if verdict.kind == "d4":  # its value is on three sides, so the legible ones count most
            legible = shares * [min((hands @ p.texts).max(), 1) + 0.1 for p in self.places]
            shares = legible * shares.sum() / legible.sum()
        for place, share in zip(self.places, shares, strict=True):
            chances += share * place.faces(hands, verdict)
            plainest = max(plainest, place.share * float((hands[:, None] * place.texts).max()))
        either = chances * verdict.faces[NUMERAL]
        either[_CUBE] += verdict.faces[1:7]  # a smudge that is no clear numeral may well be pips
        ranked = [list(PRINTED)[index] for index in np.argsort(-either)]
        kind, best = ranked[0][0], int(either.argmax())
        first = self.places[0]
        signs = {
            "face": logit(chances[best]),
            "lead": logit(chances[best] / (np.sort(chances)[-2:].sum() + 1e-9)),
            "legible": math.log1p(plainest / ILLEGIBLE),
            "numeral": logit(float(verdict.faces[NUMERAL])),
            "shape": logit(float(verdict.kinds[_SHAPES[best]])),
            "outline": logit(float(first.outline[_SHAPES[best]])),
            "place": logit(min(first.share, 1)),
            "not a d10": logit(float(first.outline[_D8] / first.outline[[_D8, _D10]].sum())),
            kind: 1,
        }
        return kind, tuple(value for each, value in ranked if each == kind), signs


class NumeralReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "numerals.onnx")
        self.outlines = Network(weights / "outlines.onnx")

    def look(self, picture: Pyramid, verdict: Verdict, up: Array | None) -> Glimpses | None:
        """`up` is the vertical, if it is known. It tells a top face from its neighbours."""
        found, read = list(places(verdict, up)), []
        for share, centre, shape in found:
            share, axes = share / sum(each[0] for each in found), squaring.axes_of(shape)
            glimpse = Glimpse(share, *self._read(picture, centre, axes))
            if share > 0.2 and glimpse.faces(_EITHER, verdict).max() < CERTAIN_FACE:
                closer = 0.88 * axes @ squaring.turn(math.pi / TURNS)  # and between the turns
                texts, outline = self._read(picture, centre, closer)
                glimpse = Glimpse(
                    share, (glimpse.texts + texts) / 2, (glimpse.outline + outline) / 2
                )
            read.append(glimpse)
            if share * glimpse.faces(_EITHER, verdict).max() > CERTAIN_FACE:
                break
        return Glimpses(verdict, read) if read else None

    def find(self, picture: Pyramid, verdict: Verdict, face: Face) -> Place | None:
        """Where a face's numeral can be read on a die, if anywhere."""
        text, found = TEXTS.index(PRINTED[face]), list(places(verdict))
        texts = (self._read(picture, centre, squaring.axes_of(s))[0] for _, centre, s in found)
        evidence = [float(each[:, text].max()) for each in texts]
        return (
            found[int(np.argmax(evidence))] if max(evidence, default=0) > 10 * ILLEGIBLE else None
        )

    def _read(self, picture: Pyramid, centre: Array, axes: Array) -> tuple[Array, Array]:
        """A Glimpse's texts and outline."""
        turns = [axes @ squaring.turn(2 * math.pi * step / TURNS) for step in range(TURNS)]
        patches = np.array([squaring.patch(picture, centre, turned) for turned in turns])
        odds = _odds(self.network(np.concatenate([patches, patches[:, :, ::-1]])))
        framings, best = turns + [t * (-1, 1) for t in turns], np.argsort(-odds.sum(1))[:UPRIGHTS]
        faces = np.array([squaring.outline(picture, centre, framings[index]) for index in best])
        answers = self.outlines(faces)
        second = np.full_like(odds, SMUDGE)
        second[best] += _odds(answers[:, OUTLINE_TEXT])
        both = odds ** (1 - TEXT_SHARE) * second**TEXT_SHARE
        outline = np.average(softmax(answers[:, OUTLINE_KIND]), 0, both[best].sum(axis=1) + 1e-9)
        return both.reshape(2, TURNS, -1).sum(axis=1), outline.astype(float)


def _odds(answers: Floats) -> Array:
    """The evidence for each text: its odds against not being upright."""
    chances = softmax(answers).astype(float)
    return np.asarray(chances[:, :NOT_UPRIGHT] / (1 + chances[:, NOT_UPRIGHT:] / CEILING))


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
        cells[:, 0] *= np.exp(-((astray / ASTRAY) ** 2)) + 0.001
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
