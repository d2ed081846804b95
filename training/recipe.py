"""The rounds of training, and the jobs that make up each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch

from training import confidence, exams, mining, pictures, samples, shards
from training.fit import export, fit, steady
from training.networks import CropReader, Detector, NumeralReader, TowerReader
from training.quantise import quantise
from training.render.bodies import Array, Random
from training.render.collage import sticker
from training.render.decals import atlas
from training.render.labels import UNKNOWN
from training.render.scenes import SIDE, Props, Scene, Theme, scene
from training.render.surfaces import board, markers, printed, surface
from training.revive import revive
from training.samples import Batches
from vision.calibration import artwork
from vision.calibration.sheets import TRAY
from vision.reader import Reader
from vision.reader.confidence import FILE
from vision.reader.outputs import HIDDEN, KINDS, LOGO, NO_DIE, NUMERAL

Draw = Callable[[], tuple[Scene, int]]
Lesson = tuple[torch.nn.Module, Batches]
NETWORKS = ("detector", "crops", "numerals", "towers")
SETS = ("render", "pips", "numerals", "few")  # the shards that all but the tower reader learn from
SHARD = 2000  # scenes
EXAMS = 130  # rounds of them, to which the confidence is fitted
CONFUSED = ("d8", "d10", "d20")  # whose shapes, or top faces, are the hardest to tell
REAL_SHARE = 0.08  # of samples, once the photographs have been given boxes


@dataclass(frozen=True)
class Round:
    shards: int
    fits: dict[str, tuple[int, float]]  # each network's steps and rate
    themed: tuple[Theme, ...] = ()  # further shards, each of one theme, for the reader of that
    phantoms: int = 1  # shards of clutter that fools the last round's reader
    drill: float = 0  # the extra weight of dice whose pips the last round's reader doubts
    # The share of each network's weights from before the latest new scenes that is mixed back in.
    # Real photos are read better so than by either alone.
    blend: dict[str, float] = field(default_factory=dict)


ROUNDS = (
    Round(6, {"detector": (4000, 0.004), "crops": (4500, 0.004)}),
    Round(6, {"detector": (10000, 0.003), "crops": (8000, 0.003)}),
    Round(6, {"detector": (12000, 0.002), "crops": (9000, 0.002)}),
    Round(5, {"detector": (12000, 0.0015), "crops": (7500, 0.0015)}),
    Round(
        6,
        {
            "detector": (2500, 0.003),
            "crops": (4000, 0.003),
            "numerals": (3000, 0.003),
            "towers": (1500, 0.003),
        },
    ),
    Round(
        2,
        {
            "detector": (3000, 0.0012),
            "crops": (5000, 0.0016),
            "numerals": (4500, 0.0025),
            "towers": (2500, 0.0025),
        },
    ),
    Round(
        9,
        {"detector": (8000, 0.0015), "crops": (9000, 0.0015), "towers": (10000, 0.003)},
        drill=2.5,
    ),
    Round(  # on fresh phantoms
        0,
        {"detector": (2000, 0.0005), "crops": (1400, 0.0004)},
        blend={"detector": 0.1, "crops": 0.5},
    ),
    Round(
        3,
        {"crops": (6000, 0.0008), "towers": (8000, 0.002)},
        themed=("towers", "towers", "towers", "towers", "towers", "pips", "pips"),
        drill=2.5,
    ),
    Round(0, {"crops": (1400, 0.0004)}, blend={"crops": 0.5}),
    Round(
        5,
        {"numerals": (8000, 0.0015)},
        themed=("numerals", "numerals", "numerals", "pips", "few"),
        phantoms=0,
        blend={"numerals": 0.4},
    ),
)


def _batches(
    sample: Callable[[Random, Scene, int], tuple[Array, Array]], rng: Random, draw: Draw, size: int
) -> Batches:
    return lambda: [sample(rng, *draw()) for _ in range(size)]


@dataclass(frozen=True)
class Job:
    work: Path
    photos: Path
    weights: Path
    seed: int
    round: int
    scale: float = 1

    @property
    def plan(self) -> Round:
        return ROUNDS[self.round]

    def scaled(self, count: int) -> int:
        return math.ceil(count * self.scale)

    def random(self, *purpose: int) -> Random:
        cv2.setNumThreads(1)
        torch.set_num_threads(1)
        torch.manual_seed(self.seed)
        return np.random.default_rng([self.seed, self.round, *purpose])

    def props(self, rng: Random) -> Props:
        real = pictures.backdrops(self.photos, self.work)
        tables = [s.picture for s in shards.load(self.work, "backdrops")] or real
        textures = [surface(rng) for _ in range(200)] + [markers(rng) for _ in range(20)]
        cards = (artwork.texture(seat, rng.uniform(1.5, 4)) for seat in (TRAY, 1, 2, 3, 4, 5, 6))
        textures += [(card * rng.uniform(0.6, 0.95)).astype(np.uint8) for card in cards] * 2
        textures += [
            pool[i] for pool in (real, real, tables) for i in rng.integers(len(pool), size=35)
        ]
        things, hands = pictures.things(self.work), pictures.hands(self.photos, self.work)
        textures += [board(rng, things) for _ in range(36)]
        things += [sticker(rng, t) for t in (*textures, *(printed(rng) for _ in range(100)))]
        return Props(textures, things, hands, atlas(pictures.typefaces(self.work)))

    def render(self, shard: int) -> None:
        theme = None if shard < self.plan.shards else self.plan.themed[shard - self.plan.shards]
        path = self.work / f"{theme or 'render'}-{self.round}-{shard:02}"
        if not shards.exists(path):
            rng = self.random(0, shard)
            props, count = self.props(rng), min(self.scaled(SHARD * self.plan.shards), SHARD)
            scenes = (scene(rng, props, theme) for _ in range(count))
            if self.round:
                reader = Reader(self.weights)
                scenes = (mining.with_phantoms(rng, reader, each) for each in scenes)
            shards.save(path, scenes)

    def mine_photos(self) -> None:
        """Give the training photos boxes. Each round's reader manages more of them."""
        reader = Reader(self.weights)
        numerals = self.has_learned("numerals")
        scenes = list(mining.real_scenes(self.random(3), reader, self.photos, numerals))
        shards.save(self.work / "photos", (s for s in scenes if len(s.labels)))
        shards.save(self.work / "backdrops", (s for s in scenes if not len(s.labels)))

    def mine_phantoms(self, shard: int) -> None:
        path, rng = self.work / f"phantoms-{self.round}-{shard:02}", self.random(4, shard)
        if not shards.exists(path):
            shards.save(
                path, mining.phantoms(rng, Reader(self.weights), self.props(rng), self.scaled(3000))
            )

    def _dice(
        self,
        rng: Random,
        weigh: Callable[[Array], Array],
        phantoms: float = 0,
        drill: float = 0,
        sets: tuple[str, ...] = ("render",),
    ) -> Draw:
        """Draws a scene and one of its labels, by the labels' weights, and new rounds most."""
        pools, reader = [], Reader(self.weights)
        ages = [(f"{name}-{n}-*", 1 + n**2 / 2) for name in sets for n in range(self.round + 1)]
        for share, patterns in (
            (1, ages),
            (REAL_SHARE, [("photos", 1)]),
            (phantoms, [("phantoms-*", 1)]),
        ):
            found = [(s, age) for name, age in patterns for s in shards.load(self.work, name)]
            dice = [(s, index) for s, _ in found for index in range(len(s.labels))]
            if dice:
                weights = weigh(np.concatenate([s.labels for s, _ in found]))
                weights = weights * np.concatenate([[age] * len(s.labels) for s, age in found])
                if drill:
                    doubted = [mining.doubtful(reader, s) for s, _ in found]
                    weights *= 1 + drill * np.concatenate(doubted)
                pools += [(dice, share * weights / weights.sum())] if weights.any() else []
        dice = [die for pool, _ in pools for die in pool]
        limits = np.cumsum(np.concatenate([weights for _, weights in pools]))
        return lambda: dice[np.searchsorted(limits, rng.random() * limits[-1], "right")]

    def has_learned(self, name: str) -> bool:
        return any(name in plan.fits for plan in ROUNDS[: self.round])

    def _lesson(self, name: str) -> Lesson:
        lessons = self._detector, self._crops, self._numerals, self._towers
        return lessons[NETWORKS.index(name)]()

    def ship(self, folder: Path) -> None:
        """Make the networks 8-bit, and then fit the confidence to them as they are."""
        for name in NETWORKS:
            quantise(self.weights / f"{name}.onnx", folder / f"{name}.onnx", self._lesson(name)[1])
        rng = self.random(7)
        renders = list(exams.renders(rng, self.props(rng), self.scaled(EXAMS)))
        cases = list(exams.cases(self.random(8), Reader(folder), renders, self.photos))
        confidence.save(confidence.fit(cases), folder / FILE)

    def fit(self, name: str) -> None:
        network, batch = self._lesson(name)
        last = self.work / f"{name}-{self.round - 1}.pt"
        if last.exists() and name not in ROUNDS[self.round - 1].blend:
            network.load_state_dict(torch.load(last)[1])
        elif self.has_learned(name):
            revive(network, self.weights / f"{name}.onnx", batch)
        checkpoint, (steps, rate) = self.work / f"{name}-{self.round}.pt", self.plan.fits[name]
        fit(network, batch, self.scaled(steps), rate, checkpoint)
        steady(network, batch, self.scaled(60))
        export(network, batch, self.weights / f"{name}.onnx")

    def _detector(self) -> Lesson:
        rng = self.random(1)

        def weigh(labels: Array) -> Array:
            face = labels["face"]
            cases = [labels["covered"], face == NO_DIE, face == UNKNOWN, face == NUMERAL]
            return np.select(cases, [0.3, 0.3, 0.4, 0.8], 1)

        draw = self._dice(rng, weigh, phantoms=0.3, sets=SETS)
        textures = self.props(rng).textures + pictures.backdrops(self.photos, self.work)

        def batch() -> list[tuple[Array, Array]]:
            # A network that only ever saw small patches comes to rely on their edges.
            side = int(rng.choice([64, 96, 160, 224, 224, 320]))
            count = min(800_000 // side**2, 96)
            backdrops = (textures[i] for i in rng.integers(len(textures), size=count))
            return [samples.patch(rng, draw()[0], backdrop, side) for backdrop in backdrops]

        return Detector(), batch

    def _crops(self) -> Lesson:
        def weigh(labels: Array) -> Array:
            face, cocked = labels["face"], labels["cocked"] == 1
            # Dice that barely show would teach that any smudge is a die.
            cases = [cocked, face == UNKNOWN, face == HIDDEN, labels["level"] > 0, face == NUMERAL]
            # A lone pip is easily taken for a logo, which is far the rarer on tables.
            rarity = np.select([face == NO_DIE, face == 1, face == LOGO], [0.22, 1.3, 0.9], 1)
            rarity[np.isin(labels["kind"], [KINDS.index(kind) for kind in CONFUSED])] = 1.3
            return np.asarray(np.select(cases, [2, 0, 0.25, 1.3, 1.1], 1) * rarity)

        rng = self.random(2)
        draw = self._dice(rng, weigh, phantoms=0.22, drill=self.plan.drill, sets=SETS)
        return CropReader(), _batches(samples.crop, rng, draw, 96)

    def _numerals(self) -> Lesson:
        def weigh(labels: Array) -> Array:
            """Numerals that are large enough to read, and the rarer texts more often."""
            heights = np.linalg.norm(labels["numeral"][:, 2] - labels["numeral"][:, 0], axis=1)
            counts = np.bincount(labels["text"] + 1)[labels["text"] + 1]
            return np.where(heights > 8, counts**-0.5, 0)

        rng = self.random(5)
        draw = self._dice(rng, weigh, sets=SETS)
        return NumeralReader(), _batches(samples.numeral, rng, draw, 160)

    def _towers(self) -> Lesson:
        def weigh(labels: Array) -> Array:
            tops = ~labels["covered"] & (np.linalg.norm(labels["down"], axis=1) > 0.2)
            face = labels["face"]
            cases = [labels["level"] > 0, labels["cocked"] == 1, face != UNKNOWN]
            weights = np.select(cases, [1, 0.12, 0.045], 0)
            cut_off = (abs(labels["box"] - SIDE / 2) > SIDE / 2).any(axis=1)
            return np.where(tops, weights * np.where(cut_off | (face == HIDDEN), 0.2, 1), 0)

        rng, network = self.random(6), TowerReader()
        draw = self._dice(rng, weigh, sets=("render", "towers"))
        if not self.has_learned("towers"):  # begin with what the crop reader knows
            crops = torch.load(self.work / f"crops-{self.round}.pt")[1]
            shared = ("trunk", "deep.0", "deep.1.0")
            network.load_state_dict({k: crops[k] for k in crops if k.startswith(shared)}, False)
        else:  # its first layers have settled, and they are the dearest to train
            network.trunk[:3].requires_grad_(False)
        return network, _batches(samples.strip, rng, draw, 96)
