"""How likely a whole reading is to be right, by the fit of training/confidence.py."""

import json
import math
from pathlib import Path

from vision.reading import Reading

FILE = "confidence.json"


class Confidence:
    """A logistic model: a weight for each of a reading's signs."""

    def __init__(self, file: Path) -> None:
        self._weights: dict[str, float] = json.loads(file.read_bytes())["weights"]

    def of(self, reading: Reading) -> float:
        total = sum(self._weights[name] * sign for name, sign in signs(reading).items())
        return (1 + math.tanh(total / 2)) / 2


def signs(reading: Reading) -> dict[str, float]:
    dice = reading.dice
    return {
        "bias": 1,
        "dice": logit(math.prod(die.confidence for die in dice)) if dice else 0,
        "vague": sum(die.presence for die in reading.vague),
        "empty": not dice,
        "doubted": not reading.sure,
        "unreadable": any(die.value is None or die.level or die.cocked for die in dice),
    }


def logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))
