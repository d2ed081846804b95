"""The rounds of training, and the jobs that make up each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from training import mining, pictures, samples, shards
from training.fit import Batches, export, fit, steady
from training.networks import CropReader, Detector
from training.render.bodies import Array, Random
from training.render.scenes import UNKNOWN, Props, Scene, scene
from training.render.surfaces import surface
from vision.faces import HIDDEN
from vision.reader import Reader

SHARD = 2000  # scenes
REAL_SHARE = 0.08  # of samples, once the photographs have been given boxes


@dataclass(frozen=True)
class Round:
    shards: int
    detector_steps: int
    reader_steps: int
    rate: float


ROUNDS = (
    Round(6, 4000, 4500, 0.004),
    Round(6, 10000, 8000, 0.003),
    Round(6, 12000, 9000, 0.002),
    Round(5, 12000, 7500, 0.0015),
)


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
        textures = [surface(rng) for _ in range(200)]
        textures += [
            pool[i] for pool in (real, real, tables) for i in rng.integers(len(pool), size=35)
        ]
        return Props(textures, pictures.things(self.work), pictures.hands(self.photos, self.work))

    def render(self, shard: int) -> None:
        path, rng = self.work / f"render-{self.round}-{shard:02}", self.random(0, shard)
        if not shards.exists(path):
            props, count = self.props(rng), min(self.scaled(SHARD * self.plan.shards), SHARD)
            shards.save(path, (scene(rng, props) for _ in range(count)))

    def mine_photos(self) -> None:
        """Give the training photos boxes. Each round's reader manages more of them."""
        scenes = list(mining.real_scenes(self.random(3), Reader(self.weights), self.photos))
        shards.save(self.work / "photos", (s for s in scenes if len(s.labels)))
        shards.save(self.work / "backdrops", (s for s in scenes if not len(s.labels)))

    def mine_phantoms(self) -> None:
        path, rng = self.work / f"phantoms-{self.round}", self.random(4)
        if not shards.exists(path):
            shards.save(
                path, mining.phantoms(rng, Reader(self.weights), self.props(rng), self.scaled(6000))
            )

    def _scenes(self, rng: Random, phantoms: float) -> Callable[[], Scene]:
        """Draws scenes by how much they teach: by their dice, and the newest rounds most."""

        def pool(pattern: str, least: int = 1) -> list[Scene]:
            scenes = [s for s in shards.load(self.work, pattern) if len(s.labels)]
            return [s for s in scenes for _ in range(max(len(s.labels), least))]

        ages = [(number, 1 + number**2 // 2) for number in range(self.round + 1)]
        renders = [s for number, weight in ages for s in pool(f"render-{number}-*", 7) * weight]
        pools = [renders, pool("photos"), pool("phantoms-*")]
        shares = np.array([1, REAL_SHARE, phantoms]) * [bool(scenes) for scenes in pools]
        limits = np.cumsum(shares) / shares.sum()

        def draw() -> Scene:
            scenes = pools[np.searchsorted(limits, rng.random())]
            return scenes[rng.integers(len(scenes))]

        return draw

    def _fit(self, name: str, network: torch.nn.Module, batch: Batches, steps: int) -> None:
        if self.round:
            network.load_state_dict(torch.load(self.work / f"{name}-{self.round - 1}.pt")[1])
        checkpoint = self.work / f"{name}-{self.round}.pt"
        fit(network, batch, self.scaled(steps), self.plan.rate, checkpoint)
        steady(network, batch, self.scaled(120))
        export(network, self.weights / f"{name}.onnx")

    def fit_detector(self) -> None:
        rng = self.random(1)
        draw, textures = (
            self._scenes(rng, phantoms=0.3),
            self.props(rng).textures + pictures.backdrops(self.photos, self.work),
        )

        def batch() -> list[tuple[Array, Array]]:
            # A network that only ever saw small patches comes to rely on their edges.
            side = int(rng.choice([96, 160, 224, 224, 320]))
            backdrops = (textures[i] for i in rng.integers(len(textures), size=800_000 // side**2))
            return [samples.patch(rng, draw(), backdrop, side) for backdrop in backdrops]

        self._fit("detector", Detector(), batch, self.plan.detector_steps)

    def fit_reader(self) -> None:
        rng = self.random(2)
        draw = self._scenes(rng, phantoms=0.27)

        def sample() -> tuple[Array, Array]:
            chosen = draw()
            index = int(rng.integers(len(chosen.labels)))
            face, cocked = chosen.labels[["face", "cocked"]][index]
            if (face == UNKNOWN and not cocked) or (
                face in (UNKNOWN, HIDDEN) and rng.random() < 0.6
            ):
                return sample()  # dice that barely show would teach that any smudge is a die
            return samples.crop(rng, chosen, index)

        self._fit(
            "crops", CropReader(), lambda: [sample() for _ in range(128)], self.plan.reader_steps
        )
