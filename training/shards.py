"""Scenes on disk, in shards that both trainers map into memory and share."""

import pickle
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from training.render.scenes import SIDE, Scene

HAND_SIDE = SIDE // 4


def save(path: Path, scenes: Iterable[Scene]) -> None:
    notes = []
    with path.with_suffix(".part").open("wb") as pixels:
        for scene in scenes:
            pixels.write(scene.picture.tobytes())
            hand = cv2.resize(scene.hand, (HAND_SIDE, HAND_SIDE), interpolation=cv2.INTER_AREA)
            notes.append((scene.labels, hand, scene.steep, scene.owners))
    path.with_suffix(".part").replace(path.with_suffix(".pixels"))
    path.with_suffix(".labels").write_bytes(pickle.dumps(notes))  # last, to mark the shard whole


def exists(path: Path) -> bool:
    return path.with_suffix(".labels").exists()


def load(folder: Path, pattern: str) -> list[Scene]:
    scenes = []
    for path in sorted(folder.glob(f"{pattern}.labels")):
        if not path.with_suffix(".pixels").stat().st_size:
            continue
        pixels = np.memmap(path.with_suffix(".pixels"), np.uint8, "r").reshape(-1, SIDE, SIDE, 3)
        notes = pickle.loads(path.read_bytes())
        scenes += [Scene(p, *note) for p, note in zip(np.asarray(pixels), notes, strict=True)]
    return scenes
