"""Looks closely at each spot, from several framings, and says what is there."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from vision.detector import Spot
from vision.faces import COCKED, CROP, FACE, FIT, KIND, KINDS, MARGIN, NO_DIE, RAISED
from vision.network import Floats, Network, sigmoid
from vision.reading import Image
from vision.scaling import cut, shrink

# Each framing's zoom, and whether it is mirrored. None turns the crop over: in a view
# from the side, up is what tells the top face from the others.
FRAMINGS = ((1.0, False), (1.0, True), (0.9, False), (1.12, True), (0.9, True), (1.12, False))
PLAIN = 0.985  # two framings this certain need no more
BATCH = 16  # crops at a time, which bounds the memory used


@dataclass
class Verdict:
    """The crop reader's answers about one spot."""

    spot: Spot
    answers: list[Floats] = field(default_factory=list)

    @property
    def votes(self) -> Floats:
        """Each framing's probability for each class."""
        scores = np.array(self.answers)[:, FACE]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    @property
    def faces(self) -> Floats:
        """The probability of each class, given that this is a die."""
        faces = self.votes.mean(axis=0)
        faces[NO_DIE] = 0
        return np.asarray(faces / max(faces.sum(), 1e-9))

    @property
    def presence(self) -> float:
        """How likely it is that this is a die at all, on the word of both networks."""
        absent = min(max(float(self.votes[:, NO_DIE].mean()), 0.002), 0.998)
        heat = min(self.spot.heat, 0.95)
        odds = (1 - absent) / absent * (heat / (1 - heat)) ** 2
        return odds / (1 + odds)

    @property
    def kind(self) -> str:
        return KINDS[int(np.sum(self.answers, axis=0)[KIND].argmax())]

    @property
    def cocked(self) -> float:
        return float(sigmoid(np.array(self.answers)[:, COCKED]).mean())

    @property
    def raised(self) -> float:
        return float(sigmoid(np.array(self.answers)[:, RAISED]).mean())


class CropReader:
    def __init__(self, weights: Path) -> None:
        self.network = Network(weights / "crops.onnx")

    def judge(self, image: Image, spots: list[Spot]) -> list[Verdict]:
        verdicts = [Verdict(spot) for spot in spots]
        self._look(image, verdicts, FRAMINGS[:1])
        open_cases = [verdict for verdict in verdicts if verdict.presence > 0.02]
        for verdict in open_cases:
            verdict.spot = _fitted(verdict.spot, verdict.answers[0])
        self._look(image, open_cases, FRAMINGS[1:2])
        unclear = [v for v in open_cases if v.votes.min(axis=0).max() < PLAIN]
        self._look(image, unclear, FRAMINGS[2:])
        for verdict in unclear:
            del verdict.answers[0]  # it was framed by the detector's rougher box
        return verdicts

    def _look(
        self, image: Image, verdicts: list[Verdict], framings: tuple[tuple[float, bool], ...]
    ) -> None:
        looks = [(verdict, framing) for verdict in verdicts for framing in framings]
        for start in range(0, len(looks), BATCH):
            batch = looks[start : start + BATCH]
            crops = np.array([_crop(image, verdict.spot, *framing) for verdict, framing in batch])
            for (verdict, _), answer in zip(batch, self.network(crops), strict=True):
                verdict.answers.append(answer)


def _crop(image: Image, spot: Spot, zoom: float, mirrored: bool) -> Image:
    side = max(spot.width, spot.height) * MARGIN * zoom
    crop = shrink(cut(image, spot.x, spot.y, side, side), CROP, CROP)
    return crop[:, ::-1] if mirrored else crop


def _fitted(spot: Spot, answer: Floats) -> Spot:
    across, down, zoom = answer[FIT].clip(-0.3, 0.3).tolist()
    side, scale = max(spot.width, spot.height), math.exp(zoom)
    x, y = spot.x + across * side, spot.y + down * side
    return replace(spot, x=x, y=y, width=spot.width * scale, height=spot.height * scale)
