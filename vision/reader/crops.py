"""Looks closely at each spot, and says what is there.

The small crop reader settles plain pips by itself. The rest get more framings, and a second opinion
from a larger network that was pretrained on photos of the world, and so knows more of it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from vision.reader import outputs
from vision.reader.confidence import logit
from vision.reader.detector import Spot
from vision.reader.network import Floats, Network, sigmoid, softmax
from vision.reader.outputs import (
    COCKED,
    CROP,
    FACE,
    FIT,
    KIND,
    KINDS,
    MARGIN,
    NO_DIE,
    NUMERAL,
    RAISED,
    UP,
)
from vision.reading import Image
from vision.scaling import Pyramid

Framing = tuple[float, bool]  # a zoom, and whether the crop is mirrored
# None turns the crop over: in a view from the side, up is what tells the top face from the others.
FRAMINGS = ((1.0, False), (1.0, True), (0.9, False), (1.12, True), (1.0, False))
AT_A_GLANCE, AT_TWO_GLANCES = 0.99, 0.96  # one framing this certain needs no more, nor do two
UNLIKELY = 0.04  # a spot this unlikely to be a die is not looked at again
DOUBTFUL = 0.15  # nor is one this unlikely after two framings
WARM = 0.3  # the detector's heat, from which a spot is not dismissed on one network's word
FLOOR = 1e-4  # under each probability, so that neither network can rule anything out
OPINION_SHARES = ((slice(1, FACE.stop), 0.3), (KIND, 0.5))  # it counts pips less well
TALL = 1.25  # a box this many times as high as it is wide may hold two dice
BATCH = 8  # crops at a time, which bounds the memory used
_CELLS = np.indices((outputs.CELLS, outputs.CELLS))[::-1].reshape(2, -1) + (1 - outputs.CELLS) / 2


@dataclass(eq=False)
class Verdict:
    """The crop reader's answers about one spot."""

    spot: Spot
    answers: list[Floats] = field(default_factory=list)  # one for each framing, as probabilities
    opinions: list[Floats] = field(default_factory=list)  # the same, from the second opinion
    # For each framing, where the numeral may be. A row is a probability, a place and a shape.
    numerals: list[Floats] = field(default_factory=list)
    turns: int = 0  # quarter turns, anticlockwise, by which its crops are set upright
    mean: Floats = field(init=False)
    faces: Floats = field(init=False)  # the probability of each class, given that this is a die
    # Roughly how likely it is that this is a die: enough to tell what deserves more looks.
    presence: float = field(init=False)

    @property
    def votes(self) -> Floats:
        return np.array(self.answers)[:, FACE]

    def sum_up(self) -> None:
        """The two networks' odds are averaged. The crop reader alone gives places and poses."""
        self.mean = _mean(self.answers).copy()
        if self.opinions:
            own, second = self.mean, _mean(self.opinions)
            for part, share in OPINION_SHARES:
                both = (own[part] + FLOOR) ** (1 - share) * (second[part] + FLOOR) ** share
                own[part] = both / both.sum()
            odds = math.exp((logit(own[NO_DIE]) + logit(second[NO_DIE])) / 2)
            own[NO_DIE] = odds / (1 + odds)
            own[1 : FACE.stop] *= 1 - own[NO_DIE]
        self.faces = self.mean[FACE].copy()
        self.faces[NO_DIE] = 0
        self.faces /= max(self.faces.sum(), 1e-9)
        absent, heat = float(self.mean[NO_DIE]), min(self.spot.heat, 0.95)
        odds = (1 - absent) / max(absent, 0.002) * heat / (1 - heat)
        self.presence = odds / (1 + odds)

    def dissent(self, column: int) -> float:
        """By how much the second opinion exceeds the crop reader's own, in log odds."""
        if not self.opinions:
            return 0
        return logit(_mean(self.opinions)[column]) - logit(_mean(self.answers)[column])

    @property
    def needs_opinion(self) -> bool:
        """All but faint nothings and a plain two to five. Small print is like a one or a six."""
        if self.presence < UNLIKELY:
            return self.spot.heat > WARM
        return not self.is_plain or self.mean[FACE].argmax() not in range(2, 6)

    @property
    def is_plain(self) -> bool:
        """Whether every framing so far is all but certain of the same thing."""
        least = np.min(self.answers, axis=0)
        if self.opinions and self.opinions[-1][least[FACE].argmax()] < 0.5:
            return False
        if least[FACE].argmax() == NUMERAL:
            return len(self.answers) > 1 and min(least[NUMERAL], least[KIND].max()) > AT_TWO_GLANCES
        return bool(least[FACE].max() > (AT_TWO_GLANCES if len(self.answers) > 1 else AT_A_GLANCE))

    @property
    def is_die(self) -> bool:
        return self.presence >= 0.5

    @property
    def kinds(self) -> Floats:
        """The probability of each of KINDS."""
        return self.mean[KIND]

    @property
    def kind(self) -> str:
        return KINDS[int(self.kinds.argmax())]

    @property
    def cocked(self) -> float:
        return float(self.mean[COCKED])

    @property
    def raised(self) -> float:
        return float(self.mean[RAISED])

    @property
    def up(self) -> Floats:
        """The way its top faces: the right and down parts of a unit vector."""
        return self.mean[UP]


class CropReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "crops.onnx")
        self.opinion = Network(weights / "opinion.onnx")

    def judge(self, picture: Pyramid, spots: list[Spot]) -> list[Verdict]:
        verdicts = [self._uppermost(picture, verdict) for verdict in self.glance(picture, spots)]
        self._consult(picture, [v for v in verdicts if v.needs_opinion], FRAMINGS[0])
        unclear = [verdict for verdict in verdicts if verdict.presence > UNLIKELY]
        for verdict in unclear:
            verdict.spot = _fitted(verdict.spot, verdict.answers[0])
        unclear = [verdict for verdict in unclear if not verdict.is_plain]
        self._look(picture, unclear, FRAMINGS[1:2])
        unclear = [v for v in unclear if v.presence > DOUBTFUL and not v.is_plain]
        self._look(picture, unclear, FRAMINGS[2:])
        self._consult(picture, unclear, FRAMINGS[1])
        for verdict in unclear:
            del verdict.answers[0]  # it was framed by the detector's rougher box
            verdict.sum_up()
        return verdicts

    def _uppermost(self, picture: Pyramid, verdict: Verdict) -> Verdict:
        """The detector can take two dice of one colour, one on the other, for one tall die."""
        spot = verdict.spot
        if spot.height < TALL * spot.width or verdict.presence < UNLIKELY:
            return verdict
        height = 1.1 * spot.width
        upper = replace(spot, y=spot.y - (spot.height - height) / 2, height=height)
        (top,) = self.glance(picture, [upper])
        return top if top.is_die and top.raised > max(verdict.raised, 0.5) else verdict

    def turned(self, picture: Pyramid, verdict: Verdict, turns: int) -> Verdict:
        """A fresh verdict on the same spot, from crops that are turned."""
        fresh = Verdict(verdict.spot, turns=turns)
        self._look(picture, [fresh], FRAMINGS[:4])
        self._consult(picture, [fresh], FRAMINGS[0])
        return fresh

    def glance(self, picture: Pyramid, spots: list[Spot]) -> list[Verdict]:
        """One framing of each spot, just where it is."""
        verdicts = [Verdict(spot) for spot in spots]
        self._look(picture, verdicts, FRAMINGS[:1])
        return verdicts

    def look_again(self, picture: Pyramid, verdict: Verdict) -> None:
        """Make sure that a verdict rests on several framings, and on both networks."""
        if len(verdict.answers) < 3:
            self._look(picture, [verdict], FRAMINGS[2:4])
        if not verdict.opinions:
            self._consult(picture, [verdict], FRAMINGS[0])

    def _look(
        self, picture: Pyramid, verdicts: list[Verdict], framings: tuple[Framing, ...]
    ) -> None:
        looks = [(verdict, framing) for verdict in verdicts for framing in framings]
        answers = _answers(self.network, picture, looks)
        for (verdict, framing), answer in zip(looks, answers, strict=True):
            verdict.answers.append(answer[: outputs.COLUMNS])
            verdict.sum_up()
            if answer[NUMERAL] > 0.02 and not verdict.turns:
                verdict.numerals.append(_numerals(answer, verdict.spot, *framing))

    def _consult(self, picture: Pyramid, verdicts: list[Verdict], framing: Framing) -> None:
        rows, columns = picture.image.shape[:2]
        whole = Spot.of((0, 0, columns, rows))
        answers = _answers(self.opinion, picture, [(verdict, framing) for verdict in verdicts])
        for verdict, answer in zip(verdicts, answers, strict=True):
            # At the edge it takes any clutter for part of a die, so only a firm no counts.
            if verdict.spot.overlap(whole) <= 0.85 and answer[NO_DIE] < 1 - DOUBTFUL:
                continue
            verdict.opinions.append(answer[: outputs.COLUMNS])
            verdict.sum_up()
            if answer[NUMERAL] > 0.02 and not verdict.turns and not verdict.numerals:
                verdict.numerals.append(_numerals(answer, verdict.spot, *framing))


def _answers(
    network: Network, picture: Pyramid, looks: list[tuple[Verdict, Framing]]
) -> Iterator[Floats]:
    """As probabilities, and with directions as they are in the picture."""
    for start in range(0, len(looks), BATCH):
        batch = looks[start : start + BATCH]
        answers = network(np.array([_crop(picture, verdict, *how) for verdict, how in batch]))
        for part in (FACE, KIND):
            answers[:, part] = softmax(answers[:, part])
        answers[:, [COCKED, RAISED]] = sigmoid(answers[:, [COCKED, RAISED]])
        for (verdict, (_, mirrored)), answer in zip(batch, answers, strict=True):
            answer[UP.start] *= -1 if mirrored else 1
            for _ in range(verdict.turns):
                answer[UP] = answer[UP][::-1] * (-1, 1)
            yield answer


def _mean(answers: list[Floats]) -> Floats:
    first, *rest = answers
    return np.asarray(sum(rest, first) / len(answers)) if rest else first


def _width(spot: Spot, zoom: float) -> float:
    return max(spot.width, spot.height) * MARGIN * zoom


def _crop(picture: Pyramid, verdict: Verdict, zoom: float, mirrored: bool) -> Image:
    spot = verdict.spot
    crop = np.rot90(picture.crop(spot.x, spot.y, _width(spot, zoom), CROP), verdict.turns)
    return crop[:, ::-1] if mirrored else crop


def _numerals(answer: Floats, spot: Spot, zoom: float, mirrored: bool) -> Floats:
    """A crop's map of the numeral, in the picture's own pixels."""
    logits, across, down, size, level, diagonal = answer[outputs.COLUMNS :].reshape(6, -1)
    cell, side = _width(spot, zoom) / outputs.CELLS, -1 if mirrored else 1
    x, y = spot.x + side * (_CELLS[0] + across) * cell, spot.y + (_CELLS[1] + down) * cell
    return np.column_stack([softmax(logits), x, y, size + math.log(cell), level, side * diagonal])


def _fitted(spot: Spot, answer: Floats) -> Spot:
    across, down, zoom = answer[FIT].clip(-0.3, 0.3).tolist()
    side, scale = max(spot.width, spot.height), math.exp(zoom)
    x, y = spot.x + across * side, spot.y + down * side
    return replace(spot, x=x, y=y, width=spot.width * scale, height=spot.height * scale)
