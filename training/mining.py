"""Finds harder lessons: the things that the reader takes for dice, and that are none."""

from dataclasses import replace

import numpy as np

from training.render.bodies import Random
from training.render.labels import LABEL, plain
from training.render.scenes import Scene
from vision.reader import Reader
from vision.reader.detector import Spot, usual_scale
from vision.reader.outputs import NO_DIE
from vision.scaling import Pyramid


def with_phantoms(rng: Random, reader: Reader, made: Scene) -> Scene:
    """Label what the detector takes for dice and are none: clutter, and the dice's own shadows."""
    zooms = rng.uniform(0.35, 1), 0.3, 0.12
    picture, usual = Pyramid(made.picture), usual_scale(made.picture)
    dice = [Spot.of(box) for box in made.labels["box"][made.labels["face"] != NO_DIE].tolist()]
    spots = reader.detector.find(picture, [zoom * usual for zoom in zooms])
    spots = [s for s in spots if all(s.overlap(die) < 0.3 for die in dice)][:6]
    # The hotter ones are listed more often, and so drawn more often.
    boxes = [spot.box for spot in spots for _ in range(3 if spot.heat > 0.3 else 1)]
    found = np.array([plain(box, NO_DIE) for box in boxes], LABEL)
    return replace(made, labels=np.concatenate([made.labels, found]))
