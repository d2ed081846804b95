"""The pictures on which the confidence is fitted: renders that no network learned, and photos."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from training import confidence, pictures
from training.render import sensor
from training.render.bodies import Array, Random
from training.render.scenes import SIDE, Props, Theme, scene
from training.simulation import stills
from vision.geometry import Pose
from vision.reader import Reader

FIRST_SEED = 1_000_000  # of the stills, far from those of the benchmarks
THEMES: tuple[Theme, ...] = ("pips", "numerals", "few", "empty", "pips", "numerals", "few")


@dataclass(frozen=True)
class Exam:
    picture: Array
    labels: Array
    pose: Pose | None = None


def renders(rng: Random, props: Props, rounds: int) -> Iterator[Exam]:
    """Each round has a scene of each theme, and trays: flat, with a leaning die, with a tower."""
    for seed in range(FIRST_SEED, FIRST_SEED + rounds):
        for theme in THEMES:
            made = scene(rng, props, theme)
            left, top = rng.integers(SIDE // 5, size=2) * (rng.random() < 0.3)  # to cut some dice
            made.labels["box"] -= (left, top, left, top)
            yield Exam(sensor.photograph(rng, made.picture[top:, left:], 0.8), made.labels)
        trays = [stills.flat(seed), stills.leaning(seed), stills.tower(seed, 2 + seed % 4)]
        for tray in trays:
            yield from (Exam(tray.picture, tray.labels, pose) for pose in (None, tray.pose))


def cases(
    rng: Random, reader: Reader, exams: list[Exam], photos: Path
) -> Iterator[confidence.Case]:
    for exam in exams:
        findings = confidence.findings_in(reader, exam.picture, exam.pose)
        yield confidence.rendered(findings, exam.labels, exam.picture.shape[1::-1])
    for number, (photo, label) in enumerate(pictures.labelled(photos)):
        # The networks learned most of these photos, so the others count for more, and all are
        # shown through another camera.
        for _ in range(4 if label["source"] in pictures.HELD_OUT else number % 3 > 0):
            changed = sensor.photograph(rng, photo, max(photo.shape) / 400)
            changed = np.asarray(cv2.flip(changed, 1)) if rng.random() < 0.2 else changed
            findings = confidence.findings_in(reader, changed, None)
            yield confidence.photographed(findings, label["dice"])
