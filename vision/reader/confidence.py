"""Turns the networks' signs into probabilities, by the fits of training/confidence.py."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

# Is this a die? Are its pips, or its numeral and kind, read right? Does it lean, or sit on
# another? And is the whole reading right?
Question = Literal["die", "pips", "numeral", "cocked", "raised", "reading"]
Signs = dict[str, float]
FILE = "confidence.json"
SURE = 0.92  # a reading that is at least this likely to be right is scored without asking


@dataclass(frozen=True)
class Fits:
    """A logistic model for each question: a weight for each of its signs, and a bias."""

    weights: dict[Question, Signs]

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(json.loads(file.read_bytes())["weights"])

    def chance(self, question: Question, signs: Signs) -> float:
        weights = self.weights[question]
        total = weights["bias"] + sum(weights.get(name, 0) * sign for name, sign in signs.items())
        return (1 + math.tanh(total / 2)) / 2


def logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))
