"""Uses the last round's reader to find harder lessons: real dice, and its own false finds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from training import pictures
from training.render.bodies import Array, Random
from training.render.labels import LABEL, UNKNOWN, plain
from training.render.scenes import SIDE, Props, Scene, scene
from vision.reader import Reader, squaring
from vision.reader.crops import Verdict
from vision.reader.detector import Spot, usual_scale
from vision.reader.network import softmax
from vision.reader.numerals import PRINTED, places
from vision.reader.outputs import KINDS, NO_DIE, NUMERAL, TEXTS
from vision.scaling import Pyramid, cut, shrink

NO_HAND = np.zeros((SIDE, SIDE), np.uint8)


def boxed(reader: Reader, photo: Array, dice: list[dict[str, Any]], numerals: bool) -> Array | None:
    """Join a photo's listed values to the reader's boxes, if they agree well enough."""
    picture = Pyramid(photo)
    verdicts = reader.verdicts(picture)
    verdicts.sort(key=lambda verdict: -verdict.presence * verdict.spot.heat)
    found, spare = verdicts[: len(dice)], verdicts[len(dice) :]
    if len(found) < len(dice) or found[-1].presence < 0.8 or found[-1].spot.heat < 0.55:
        return None
    if spare and spare[0].presence * spare[0].spot.heat > found[-1].spot.heat - 0.1:
        return None
    if len(dice) == 1 and (dice[0]["kind"] != "d6" or found[0].faces.argmax() == NUMERAL):
        value = dice[0]["value"] if numerals else None
        return _numbered(reader, picture, found[0], dice[0]["kind"], value)[None]
    values = [die["value"] for die in dice]
    if None in values:
        return None
    chances = np.array([verdict.faces[values] for verdict in found])
    rows, columns = linear_sum_assignment(-np.log(chances + 1e-6))
    if (chances[rows, columns] < 0.5).sum() > len(dice) // 4:
        return None
    d6 = KINDS.index("d6")
    pairs = zip(found, columns, strict=True)
    return np.array([plain(v.spot.box, values[c], d6, flat=True) for v, c in pairs], LABEL)


def _numbered(
    reader: Reader, picture: Pyramid, verdict: Verdict, kind: str, value: int | None
) -> Array:
    """A die with numerals, and the place and turn at which its listed value reads best."""
    label = plain(verdict.spot.box, NUMERAL, KINDS.index(kind.replace("d100", "d10")), flat=True)
    if value is None or (kind, value) not in PRINTED or not verdict.numerals:
        return label
    text, best = TEXTS.index(PRINTED[kind, value]), 0.02
    for share, centre, shape in places(verdict):
        turns = [squaring.axes_of(shape) @ squaring.turn(step * np.pi / 18) for step in range(36)]
        patches = np.array([squaring.patch(picture, centre, axes) for axes in turns])
        chances = softmax(reader.describer.numerals.network(patches))[:, text]
        around = sum(np.roll(chances, step) for step in range(-2, 3)) * share / 5
        if np.max(around) > best:
            best, (right, below) = np.max(around), turns[np.argmax(around)].T
            label["text"], label["numeral"] = text, (centre, centre + right, centre - below)
    return label


def _tile(photo: Array, labels: Array, centre: Array, width: float) -> Scene:
    labels = labels.copy()
    labels["box"] = (labels["box"] - np.tile(centre, 2)) * SIDE / width + SIDE / 2
    labels["numeral"] = (labels["numeral"] - centre) * SIDE / width + SIDE / 2
    inside = (labels["box"][:, :2] < SIDE - 8).all(axis=1) & (labels["box"][:, 2:] > 8).all(axis=1)
    labels["face"][((labels["box"] < 0) | (labels["box"] > SIDE)).any(axis=1)] = UNKNOWN
    picture = shrink(cut(photo, centre[0], centre[1], width, width), SIDE, SIDE)
    return Scene(picture, labels[inside], NO_HAND, steep=True)


def real_scenes(rng: Random, reader: Reader, folder: Path, numerals: bool) -> Iterator[Scene]:
    """Tiles of the training photos: around their dice, and of the bare table beside them.

    `numerals` is whether the reader has learned to find those yet.
    """
    for photo, label in pictures.labelled(folder):
        labels = boxed(reader, photo, label["dice"], numerals)
        if labels is None:
            continue
        size = float(np.median(labels["box"][:, 2:] - labels["box"][:, :2]))
        for box in labels["box"].repeat(2, axis=0):
            centre = (box[:2] + box[2:]) / 2 + rng.normal(0, 0.4 * size, 2)
            yield _tile(photo, labels, centre, size * SIDE / rng.uniform(50, 100))
        for _ in range(0 if max(photo.shape) < 600 else 6):
            width = min(photo.shape[:2]) * rng.uniform(0.25, 0.5)
            centre = rng.uniform(width / 2, np.array(photo.shape[1::-1]) - width / 2)
            if not len(_tile(photo, labels, centre, width + size).labels):
                yield _tile(photo, labels[:0], centre, width)


def doubtful(reader: Reader, scene: Scene) -> Array:
    """Which of a scene's dice have pips that the reader is not yet sure of."""
    pipped = np.isin(scene.labels["face"], range(1, 7))
    low, high = scene.labels["box"][pipped].reshape(-1, 2, 2).swapaxes(0, 1)
    spots = [Spot(x, y, w, h, 1) for x, y, w, h in np.hstack([(low + high) / 2, high - low])]
    verdicts = reader.crops.glance(Pyramid(scene.picture), spots)
    pipped[pipped] = [verdict.votes.max() < 0.95 for verdict in verdicts]
    return pipped


def with_phantoms(rng: Random, reader: Reader, made: Scene) -> Scene:
    """Label what the detector takes for dice and are none: clutter, and the dice's own shadows."""
    zooms = rng.uniform(0.35, 1), 0.3, 0.12
    picture, usual = Pyramid(made.picture), usual_scale(made.picture)
    dice = [Spot.of(box) for box in made.labels["box"][made.labels["face"] != NO_DIE].tolist()]
    spots = reader.detector.find(picture, [zoom * usual for zoom in zooms])
    spots = [s for s in spots if s.heat > 0.18 and all(s.overlap(die) < 0.3 for die in dice)]
    verdicts = reader.crops.judge(picture, spots[:6])
    # Those that fool the crop reader as well are listed more often, and so drawn more often.
    boxes = [v.spot.box for v in verdicts for _ in range(4 if v.presence > 0.05 else 1)]
    found = np.array([plain(box, NO_DIE) for box in boxes], LABEL)
    return replace(made, labels=np.concatenate([made.labels, found]))


def phantoms(rng: Random, reader: Reader, props: Props, tries: int) -> Iterator[Scene]:
    """Scenes without dice in which the detector finds some."""
    mined = (with_phantoms(rng, reader, scene(rng, props, "empty")) for _ in range(tries))
    return (each for each in mined if len(each.labels))
