"""The recipe: make scenes, fit each network to them, make it 8-bit, and fit the confidence."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import cv2
import numpy as np
import torch

from training import confidence, exams, lessons, networks, scenery, shards
from training.blend import blend
from training.fit import export, fit, steady, steps_done
from training.quantise import quantise, restore
from training.render.bodies import Random
from training.revive import revive
from training.samples import Batches
from vision.reader import Reader
from vision.reader.confidence import FILE, Fits, Question


@dataclass(frozen=True)
class Course:
    network: Callable[[], torch.nn.Module]
    lesson: Callable[[Random, Path], Batches]
    steps: int
    rate: float
    # The share of the starting weights that is mixed back in, since the mean of the two reads
    # real photos better than either.
    kept: float
    # The fits of the confidence that are made afresh for it. Others stay, since refitting them has
    # only made the reader ask more.
    questions: tuple[Question, ...] = get_args(Question)


# Each sort of shard, how many there are, and the scenes in each. Later sorts use the photos.
SHARDS = {
    "photos": (1, 0),
    "collages": (2, 600),
    "tables": (1, 0),
    "empty": (3, 600),
    "numerals": (5, 1500),
    "mixed": (3, 2500),
    "unusual": (2, 1200),  # for their words and logos, which are no numerals
    "towers": (12, 1000),
}
COURSES = {
    "detector": Course(networks.Detector, lessons.detector, 7000, 0.001, 0.2),
    "numerals": Course(networks.NumeralReader, lessons.numerals, 13000, 0.002, 0, ()),
    "outlines": Course(networks.OutlineReader, lessons.outlines, 4000, 0.002, 0, ("numeral",)),
    "opinion": Course(networks.SecondOpinion, lessons.crops, 5000, 0.0012, 0.5),
    "crops": Course(networks.CropReader, lessons.crops, 3000, 0.0006, 0.5),
    "towers": Course(networks.TowerReader, lessons.towers, 11000, 0.0015, 0, ()),
}
USUAL = ("numerals", "towers")  # the others stay as they are, unless asked for
EXAMS = 130  # rounds of them, to which the confidence is fitted


@dataclass(frozen=True)
class Recipe:
    start: Path  # the 8-bit weights that it goes on from
    work: Path
    photos: Path
    seed: int = 0
    scale: float = 1

    def make(self, sort: str, number: int) -> None:
        if not shards.exists(path := self.work / f"{sort}-{number}"):
            rng, count = self._random(sort, number), self._scaled(SHARDS[sort][1])
            reader = Reader(self.start)
            shards.save(path, scenery.scenes(rng, sort, count, reader, self.work, self.photos))

    def fit(self, name: str) -> None:
        course, checkpoint = COURSES[name], self.work / f"{name}.pt"
        batch = course.lesson(self._random(name, steps_done(checkpoint)), self.work)
        network, before = course.network(), self.work / f"{name}-before.onnx"
        if (shipped := self.start / f"{name}.onnx").exists():  # or else it starts from nothing
            restore(shipped, before)
            revive(network, before, batch)
        fit(network, batch, self._scaled(course.steps), course.rate, checkpoint)
        steady(network, batch, self._scaled(40))
        export(network, batch, self.work / f"{name}-after.onnx")

    def ship(self, name: str, folder: Path) -> None:
        course, trained = COURSES[name], self.work / f"{name}-after.onnx"
        if course.kept:
            before, after, trained = self.work / f"{name}-before.onnx", trained, self.work / name
            blend(after, before, course.kept, trained)
        quantise(trained, folder / f"{name}.onnx", course.lesson(self._random(name), self.work))

    def fit_confidence(self, names: tuple[str, ...], folder: Path) -> None:
        """To the 8-bit networks, as they will run."""
        questions = {question for name in names for question in COURSES[name].questions}
        weights = Fits.load(self.start / FILE).weights
        if questions:
            fresh = confidence.fit(self._cases(Reader(folder))).weights
            weights |= {question: fresh[question] for question in questions}
        confidence.save(Fits(weights), folder / FILE)

    def _cases(self, reader: Reader) -> list[confidence.Case]:
        rng = self._random("exams")
        props = scenery.props(rng, self.work, self.photos)
        renders = list(exams.renders(rng, props, self._scaled(EXAMS)))
        return list(exams.cases(self._random("photos"), reader, renders, self.photos))

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.scale)

    def _random(self, purpose: str, number: int = 0) -> Random:
        cv2.setNumThreads(1)
        torch.set_num_threads(1)
        torch.manual_seed(self.seed)
        return np.random.default_rng([self.seed, number, *purpose.encode()])
