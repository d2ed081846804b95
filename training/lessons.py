"""What each network is shown: which scenes, and which of their dice most often."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from training import samples, shards
from training.render.bodies import Array, Random
from training.render.labels import UNKNOWN
from training.render.scenes import SIDE, Scene
from training.samples import Batches
from vision.reader.outputs import HIDDEN, KINDS, LOGO, NO_DIE, NUMERAL, TEXTS

Shares = dict[str, float]  # of the samples, for each sort of shard
CONFUSED = [KINDS.index(kind) for kind in ("d8", "d10", "d20")]  # the hardest shapes to tell


def _dice(
    rng: Random, work: Path, weigh: Callable[[Array], Array], shares: Shares
) -> Callable[[], tuple[Scene, int]]:
    """Draws a scene and one of its labels, by the labels' weights."""
    dice, weights = [], []
    for sort, share in shares.items():
        scenes = shards.load(work, f"{sort}-*")
        dice += [(scene, index) for scene in scenes for index in range(len(scene.labels))]
        own = weigh(np.concatenate([scene.labels for scene in scenes]))
        weights.append(share * own / max(own.sum(), 1e-9))
    limits = np.cumsum(np.concatenate(weights))
    return lambda: dice[np.searchsorted(limits, rng.random() * limits[-1], "right")]


def detector(rng: Random, work: Path) -> Batches:
    def weigh(labels: Array) -> Array:
        face = labels["face"]
        return np.select([labels["covered"], face == NO_DIE, face == UNKNOWN], [0.3, 0.3, 0.4], 1)

    draw = _dice(rng, work, weigh, {"mixed": 1, "empty": 0.25, "photos": 0.12, "collages": 0.2})
    tables = [scene.picture for scene in shards.load(work, "tables-*")]

    def batch() -> list[tuple[Array, Array]]:
        # A network that only ever saw small patches comes to rely on their edges.
        side = int(rng.choice([64, 96, 160, 224, 224, 320]))
        chosen = rng.integers(len(tables), size=min(800_000 // side**2, 96))
        return [samples.patch(rng, draw()[0], tables[index], side) for index in chosen]

    return batch


def crops(rng: Random, work: Path) -> Batches:
    def weigh(labels: Array) -> Array:
        face, cocked = labels["face"], labels["cocked"] == 1
        # Dice that barely show would teach that any smudge is a die.
        cases = [cocked, face == UNKNOWN, face == HIDDEN, labels["level"] > 0, face == NUMERAL]
        # A lone pip is easily taken for a logo, which is far the rarer on tables.
        rarity = np.select([face == NO_DIE, face == 1, face == LOGO], [0.3, 1.3, 1.4], 1)
        rarity[np.isin(labels["kind"], CONFUSED)] = 1.8
        return np.asarray(np.select(cases, [2.5, 0, 0.25, 1.3, 1.1], 1) * rarity)

    shares = {"mixed": 1, "numerals": 0.5, "empty": 0.18, "photos": 0.16, "collages": 0.14}
    draw = _dice(rng, work, weigh, shares)
    return partial(_batch, lambda: samples.crop(rng, *draw()), 96)


def _heights(labels: Array) -> Array:
    return np.asarray(np.linalg.norm(labels["numeral"][:, 2] - labels["numeral"][:, 0], axis=1))


def numerals(rng: Random, work: Path) -> Batches:
    def weigh(labels: Array) -> Array:
        """Numerals that are large enough to read, and the rarer texts more often."""
        texts, is_large = labels["text"] + 1, _heights(labels) > 8
        return np.where(is_large, (np.bincount(texts, is_large)[texts] + 1) ** -0.5, 0)

    draw = _dice(rng, work, weigh, {"mixed": 1, "numerals": 1.3, "unusual": 0.2, "photos": 0.18})
    return partial(_batch, lambda: samples.numeral(rng, *draw()), 160)


def outlines(rng: Random, work: Path) -> Batches:
    def weigh(labels: Array) -> Array:
        """Tens give a d10 away, so they teach little of its shape."""
        is_confused = np.isin(labels["kind"], CONFUSED) & (labels["text"] <= TEXTS.index("20"))
        return np.where(_heights(labels) > 10, np.where(is_confused, 2, 1), 0)

    draw = _dice(rng, work, weigh, {"mixed": 0.25, "numerals": 1, "photos": 0.07, "collages": 0.04})
    return partial(_batch, lambda: samples.outline(rng, *draw()), 128)


def towers(rng: Random, work: Path) -> Batches:
    def weigh(labels: Array) -> Array:
        is_overhead = np.linalg.norm(labels["down"], axis=1) < 0.2  # not known, in real photos
        tops = ~labels["covered"] & ~is_overhead & (labels["level"] != UNKNOWN)
        face = labels["face"]
        weights = np.select([labels["level"] > 0, face != UNKNOWN], [1, 0.3], 0.1)
        cut_off = (abs(labels["box"] - SIDE / 2) > SIDE / 2).any(axis=1)
        return np.where(tops, weights * np.where(cut_off | (face == HIDDEN), 0.3, 1), 0)

    draw = _dice(rng, work, weigh, {"towers": 1, "mixed": 0.12, "numerals": 0.05, "photos": 0.03})
    return partial(_batch, lambda: samples.strip(rng, *draw()), 96)


def _batch(sample: Callable[[], tuple[Array, Array]], size: int) -> list[tuple[Array, Array]]:
    return [sample() for _ in range(size)]
