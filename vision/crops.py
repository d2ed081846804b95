"""Looks closely at each spot, from several framings, and says what is there."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from vision.detector import Spot
from vision.faces import COCKED, CROP, FACE, FIT, KIND, KINDS, MARGIN, NO_DIE, RAISED
from vision.network import Floats, Network, sigmoid
from vision.reading import Image
from vision.scaling import Pyramid

# Each framing's zoom, and whether it is mirrored. None turns the crop over: in a view
# from the side, up is what tells the top face from the others.
FRAMINGS = ((1.0, False), (1.0, True), (0.9, False), (1.12, True), (1.0, False))
AT_A_GLANCE, PLAIN = 0.99, 0.96  # one framing this certain needs no more, nor do two
UNLIKELY = 0.04  # a spot this unlikely to be a die is not looked at again
BATCH = 16  # crops at a time, which bounds the memory used


@dataclass
class Verdict:
    """The crop reader's answers about one spot."""

    spot: Spot
    answers: list[Floats] = field(default_factory=list)  # one for each framing, as probabilities

    @property
    def votes(self) -> Floats:
        return np.array(self.answers)[:, FACE]

    @property
    def is_plain(self) -> bool:
        """Whether every framing so far is all but certain of the same thing."""
        votes = self.votes.min(axis=0)
        return bool(votes.max() > (PLAIN if len(self.answers) > 1 else AT_A_GLANCE))

    @property
    def faces(self) -> Floats:
        """The probability of each class, given that this is a die."""
        faces = self.votes.mean(axis=0)
        faces[NO_DIE] = 0
        return np.asarray(faces / max(faces.sum(), 1e-9))

    @property
    def presence(self) -> float:
        """How likely it is that this is a die at all, on the word of both networks."""
        votes = (self.votes.sum(axis=0) / len(self.answers)).tolist()
        # Clutter that passes for a die is seldom taken for one clear number of pips.
        pips = max(votes[1:7])
        present = pips + 0.15 * (sum(votes[1:]) - pips)
        heat = min(self.spot.heat, 0.95)
        odds: float = 1.5 * present / max(votes[NO_DIE], 0.002) * heat / (1 - heat)
        return odds / (1 + odds)

    @property
    def kinds(self) -> Floats:
        """The probability of each of KINDS."""
        logits = np.array(self.answers)[:, KIND]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray((odds / odds.sum(axis=1, keepdims=True)).mean(axis=0))

    @property
    def kind(self) -> str:
        return KINDS[int(np.sum(self.answers, axis=0)[KIND].argmax())]

    @property
    def cocked(self) -> float:
        return float(np.array(self.answers)[:, COCKED].mean())

    @property
    def raised(self) -> float:
        return float(np.array(self.answers)[:, RAISED].mean())


class CropReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "crops.onnx")

    def judge(self, picture: Pyramid, spots: list[Spot]) -> list[Verdict]:
        verdicts = [Verdict(spot) for spot in spots]
        self._look(picture, verdicts, FRAMINGS[:1])
        unclear = [verdict for verdict in verdicts if verdict.presence > UNLIKELY]
        for verdict in unclear:
            verdict.spot = _fitted(verdict.spot, verdict.answers[0])
        unclear = [verdict for verdict in unclear if not verdict.is_plain]
        self._look(picture, unclear, FRAMINGS[1:2])
        unclear = [v for v in unclear if v.presence > UNLIKELY and not v.is_plain]
        self._look(picture, unclear, FRAMINGS[2:])
        for verdict in unclear:
            del verdict.answers[0]  # it was framed by the detector's rougher box
        return verdicts

    def _look(
        self, picture: Pyramid, verdicts: list[Verdict], framings: tuple[tuple[float, bool], ...]
    ) -> None:
        looks = [(verdict, framing) for verdict in verdicts for framing in framings]
        for start in range(0, len(looks), BATCH):
            batch = looks[start : start + BATCH]
            answers = self.network(np.array([_crop(picture, v.spot, *how) for v, how in batch]))
            odds = np.exp(answers[:, FACE] - answers[:, FACE].max(axis=1, keepdims=True))
            answers[:, FACE] = odds / odds.sum(axis=1, keepdims=True)
            answers[:, [COCKED, RAISED]] = sigmoid(answers[:, [COCKED, RAISED]])
            for (verdict, _), answer in zip(batch, answers, strict=True):
                verdict.answers.append(answer)


def _crop(picture: Pyramid, spot: Spot, zoom: float, mirrored: bool) -> Image:
    crop = picture.crop(spot.x, spot.y, max(spot.width, spot.height) * MARGIN * zoom, CROP)
    return crop[:, ::-1] if mirrored else crop


def _fitted(spot: Spot, answer: Floats) -> Spot:
    across, down, zoom = answer[FIT].clip(-0.3, 0.3).tolist()
    side, scale = max(spot.width, spot.height), math.exp(zoom)
    x, y = spot.x + across * side, spot.y + down * side
    return replace(spot, x=x, y=y, width=spot.width * scale, height=spot.height * scale)
