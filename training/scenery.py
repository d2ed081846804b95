"""Makes the scenes that the networks learn from, a shard at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np

from training import photos, pictures, shards
from training.mining import with_phantoms
from training.render.bodies import Random
from training.render.collage import sticker
from training.render.decals import atlas
from training.render.labels import LABEL
from training.render.scenes import SIDE, Props, Scene, Theme, scene
from training.render.surfaces import board, markers, printed, surface, tiles
from vision.calibration import artwork
from vision.calibration.sheets import TRAY
from vision.reader import Reader
from vision.scaling import shrink

THEMED: dict[str, Theme] = {theme: theme for theme in get_args(Theme)}


def props(rng: Random, work: Path, folder: Path) -> Props:
    """Fresh surfaces and clutter. `folder` holds the training photos."""
    real = pictures.backdrops(folder, work)
    tables = [s.picture for s in shards.load(work, "photos-*") if not len(s.labels)] or real
    textures = [maker(rng) for maker in [surface] * 173 + [tiles] * 27 + [markers] * 20]
    cards = (artwork.texture(seat, rng.uniform(1.5, 4)) for seat in (TRAY, 1, 2, 3, 4, 5, 6))
    textures += [(card * rng.uniform(0.6, 0.95)).astype(np.uint8) for card in cards] * 2
    textures += [pool[i] for pool in (real, real, tables) for i in rng.integers(len(pool), size=35)]
    things = pictures.things(work)
    textures += [board(rng, things) for _ in range(36)]
    stickers = [sticker(rng, t) for t in (*textures, *(printed(rng) for _ in range(100)))]
    return Props(
        textures, things + stickers, pictures.hands(folder, work), atlas(pictures.typefaces(work))
    )


def scenes(
    rng: Random, sort: str, count: int, reader: Reader, work: Path, folder: Path
) -> Iterator[Scene]:
    if sort == "photos":
        return photos.tiles(rng, reader, folder)
    dressing = props(rng, work, folder)
    if sort == "tables":
        bare = (shrink(texture, SIDE, SIDE) for texture in dressing.textures)
        return (Scene(table, np.empty(0, LABEL), photos.NO_HAND) for table in bare)
    if sort == "collages":
        dice = list(photos.cutouts([s for s in shards.load(work, "photos-*") if len(s.labels)]))
        made = (photos.collage(rng, dressing, dice) for _ in range(count))
    else:
        made = (scene(rng, dressing, THEMED.get(sort)) for _ in range(count))
    mined = (with_phantoms(rng, reader, each) for each in made)
    return (each for each in mined if len(each.labels))
