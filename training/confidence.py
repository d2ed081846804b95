"""Fits the confidence of a whole reading, to fresh renders and the training photos."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from training import pictures
from training.render import sensor
from training.render.bodies import Array, Random
from training.render.labels import UNKNOWN
from training.render.scenes import Props, Theme, scene
from training.simulation import stills
from vision.reader import Reader
from vision.reader.confidence import signs
from vision.reader.numerals import PRINTED
from vision.reader.outputs import KINDS, NO_DIE, TEXTS
from vision.reading import Reading

Face = tuple[str, str]  # a shape, and the number as it is printed
Case = tuple[Reading, bool]  # and whether scoring it would be right
FIRST_SEED = 1_000_000  # of the stills, far from those of the benchmarks
THEMES: tuple[Theme, ...] = ("few", "few", "empty")  # the others are heaps, unlike any throw


def cases(rng: Random, reader: Reader, props: Props, photos: Path, rounds: int) -> Iterator[Case]:
    for seed in range(FIRST_SEED, FIRST_SEED + rounds):
        for theme in THEMES:
            made = scene(rng, props, theme)
            yield _case(reader.read(sensor.photograph(rng, made.picture, 0.8)), _shown(made.labels))
        for tray in (stills.flat(2 * seed), stills.flat(2 * seed + 1), stills.leaning(seed)):
            yield _case(reader.read(tray.picture), _shown(tray.labels))
    for photo, label in pictures.labelled(photos):
        if all(die["value"] for die in label["dice"]):
            # The networks learned these very photos, so they are shown through another camera.
            reading = reader.read(sensor.photograph(rng, photo, max(photo.shape) / 400))
            yield _case(reading, [_face(die["kind"], die["value"]) for die in label["dice"]])


def _face(kind: str, value: int | None) -> Face:
    return kind.replace("d100", "d10"), "" if value is None else PRINTED.get((kind, value), "")


def _shown(labels: Array) -> Iterator[Face | None]:
    """Each die's face, or None if it must not be scored."""
    for label in labels[labels["face"] != NO_DIE]:
        if label["cocked"] or label["level"]:
            yield None
        elif label["face"] in range(1, 7):
            yield "d6", str(label["face"])
        else:
            yield None if label["text"] == UNKNOWN else (KINDS[label["kind"]], TEXTS[label["text"]])


def _case(reading: Reading, faces: Iterable[Face | None]) -> Case:
    return reading, Counter(_face(die.kind, die.value) for die in reading.dice) == Counter(faces)


def fit(examples: Iterable[Case], file: Path) -> None:
    rows = [(signs(reading), 1 if is_right else -1) for reading, is_right in examples]
    table = np.array([np.multiply(list(each.values()), side) for each, side in rows], float)
    best = minimize(lambda w: w @ w / 2 - log_expit(table @ w).sum(), np.zeros(table.shape[1])).x
    weights = dict(zip(rows[0][0], best.round(3).tolist(), strict=True))
    file.write_text(json.dumps({"format": 1, "weights": weights}, indent=1) + "\n")
