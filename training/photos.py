"""Turns the training photos into scenes: tiles of them, and their dice on other tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from training import pictures
from training.render import sensor
from training.render.bodies import Array, Random
from training.render.labels import LABEL, UNKNOWN, plain
from training.render.scenes import SIDE, Props, Scene, tabletop
from training.render.stage import View
from vision.reader import Reader, squaring
from vision.reader.crops import Verdict
from vision.reader.detector import Spot
from vision.reader.network import softmax
from vision.reader.numerals import PRINTED, places
from vision.reader.outputs import KINDS, NUMERAL, TEXTS
from vision.scaling import Pyramid, cut, shrink

Listed = dict[str, Any]  # a die, as labels.jsonl gives it
Cutout = tuple[Array, Array]  # a die on a clear ground, and its label
NO_HAND = np.zeros((SIDE, SIDE), np.uint8)
CUTOUT = 96  # pixels across
D6 = KINDS.index("d6")


def _labels(reader: Reader, photo: Array, dice: list[Listed], has_boxes: bool) -> Array:
    """A label for each listed die, and a blank one for anything else that is plainly a die."""
    picture = Pyramid(photo)
    found = sorted(reader.verdicts(picture), key=lambda v: -v.presence * v.spot.heat)
    if has_boxes:
        labels = [plain(die["box"], die["value"] or UNKNOWN, D6) for die in dice]
        boxes = [Spot.of(die["box"]) for die in dice]
        spare = [v for v in found if all(v.spot.overlap(box) < 0.5 for box in boxes)]
    elif len(found) < len(dice) or found[len(dice) - 1].presence < 0.02:
        return np.empty(0, LABEL)
    elif len(dice) == 1 and (dice[0]["kind"] != "d6" or found[0].faces.argmax() == NUMERAL):
        labels, spare = [_numbered(reader, picture, found[0], dice[0])], []
    else:
        labels, spare = _pipped(found[: len(dice)], dice), found[len(dice) :]
    # Sources leave out some of the dice that the edge cuts.
    cut_off = [v for v in spare if v.is_die and not v.spot.is_inside(photo)]
    return np.array(labels + [plain(v.spot.box, UNKNOWN) for v in cut_off], LABEL)


def _pipped(found: list[Verdict], dice: list[Listed]) -> list[Array]:
    """Deal the listed values to the boxes. If several are misread, none is trusted."""
    values = [die["value"] or 0 for die in dice]
    chances = np.array([verdict.faces[values] for verdict in found])
    rows, columns = linear_sum_assignment(-np.log(chances + 1e-6))
    is_dealt = (chances[rows, columns] < 0.5).sum() < 2
    faces = [values[column] if is_dealt else 0 for column in columns]
    return [
        plain(v.spot.box, f or UNKNOWN, D6, flat=True) for v, f in zip(found, faces, strict=True)
    ]


def _numbered(reader: Reader, picture: Pyramid, verdict: Verdict, die: Listed) -> Array:
    """A die with numerals, and the place and turn at which its listed value reads best."""
    kind, value = die["kind"], die["value"]
    label = plain(verdict.spot.box, NUMERAL, KINDS.index(kind.replace("d100", "d10")), flat=True)
    if (kind, value) not in PRINTED or not verdict.numerals:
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


def _moved(labels: Array, centre: Array, scale: float, to: Array | float) -> Array:
    labels = labels.copy()
    labels["box"] = (labels["box"] - np.tile(centre, 2)) * scale + np.resize(to, 4)
    labels["numeral"] = (labels["numeral"] - centre) * scale + to
    return labels


def _tile(photo: Array, labels: Array, centre: Array, width: float) -> Scene:
    labels = _moved(labels, centre, SIDE / width, SIDE / 2)
    inside = (labels["box"][:, :2] < SIDE - 8).all(axis=1) & (labels["box"][:, 2:] > 8).all(axis=1)
    labels["face"][((labels["box"] < 0) | (labels["box"] > SIDE)).any(axis=1)] = UNKNOWN
    picture = shrink(cut(photo, centre[0], centre[1], width, width), SIDE, SIDE)
    return Scene(picture, labels[inside], NO_HAND, steep=True)


def tiles(rng: Random, reader: Reader, folder: Path) -> Iterator[Scene]:
    """Tiles of the training photos: around their dice, and of the bare table beside them."""
    for photo, listed in pictures.labelled(folder):
        if listed["source"] in pictures.HELD_OUT:
            continue
        has_boxes = "box" in listed["dice"][0] and listed["source"] not in pictures.PIP_BOXES
        labels = _labels(reader, photo, listed["dice"], has_boxes)
        if not len(labels):
            continue
        size = float(np.median(labels["box"][:, 2:] - labels["box"][:, :2]))
        for box in rng.permutation(labels["box"])[:4]:
            centre = (box[:2] + box[2:]) / 2 + rng.normal(0, 0.4 * size, 2)
            yield _tile(photo, labels, centre, size * SIDE / rng.uniform(50, 100))
        width = min(photo.shape[:2]) * rng.uniform(0.3, 0.6)
        centre = rng.uniform(width / 2, np.array(photo.shape[1::-1]) - width / 2)
        if not len(_tile(photo, labels, centre, width + size).labels):
            yield _tile(photo, labels[:0], centre, width)


def cutouts(scenes: list[Scene]) -> Iterator[Cutout]:
    """From each tile, the middle die, if it lies apart and its outline can be told."""
    for scene in scenes:
        spots = [Spot.of(box) for box in scene.labels["box"].tolist()]
        index = int(np.argmin([np.hypot(s.x - SIDE / 2, s.y - SIDE / 2) for s in spots]))
        spot, label = spots.pop(index), scene.labels[index : index + 1]
        if label["face"] == UNKNOWN or any(spot.overlap(other) > 0.02 for other in spots):
            continue
        width = 1.3 * max(spot.width, spot.height)
        piece = shrink(cut(scene.picture, spot.x, spot.y, width, width), CUTOUT, CUTOUT)
        label = _moved(label, np.array([spot.x, spot.y]), CUTOUT / width, CUTOUT / 2)
        if (outline := _outline(piece, Spot.of(label["box"][0].tolist()))) is not None:
            yield np.dstack([piece, outline]), label


def _outline(piece: Array, spot: Spot) -> Array | None:
    """GrabCut's, at half size for speed, and made convex, as dice are."""
    rows, columns = 2 * np.indices((CUTOUT // 2,) * 2) + 1
    x, y = 2 * abs(columns - spot.x) / spot.width, 2 * abs(rows - spot.y) / spot.height
    cases = [np.hypot(x, y) < 0.6, np.hypot(x, y) < 1, np.maximum(x, y) < 1.06]
    mask = np.select(cases, [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype("u1")
    small, models = shrink(piece, *mask.shape), np.zeros((2, 1, 65))
    cv2.grabCut(small, mask, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
    die = cv2.morphologyEx(mask & 1, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    hull, outline = cv2.convexHull(cv2.findNonZero(die)), np.zeros_like(piece[..., 0])
    cv2.fillConvexPoly(outline, 2 * hull + 1, [255])
    _, _, width, height = cv2.boundingRect(outline)
    is_whole = min(width / spot.width, height / spot.height) > 0.85
    return cv2.blur(outline, (3, 3)) if is_whole else None


def collage(rng: Random, props: Props, dice: list[Cutout]) -> Scene:
    """Real dice in any colours on any table, some of them touching."""
    pixels = np.exp(rng.uniform(np.log(32), np.log(80)))
    picture = tabletop(rng, View.of_table((SIDE, SIDE), pixels, 30, 0.3, 0), props, pixels)
    taken, labels, shadow = np.zeros((SIDE, SIDE), bool), [], rng.normal(0, 0.1 * pixels, 2)
    place = rng.uniform(0, SIDE, 2)
    for _ in range(int(rng.uniform(500, 1100) / pixels)):
        cutout, label = dice[rng.integers(len(dice))]
        side = int(1.5 * pixels * np.exp(rng.normal(0, 0.1)))
        beside = place + squaring.turn(rng.uniform(0, 7))[0] * side * rng.uniform(0.6, 0.8)
        place = (beside if rng.random() < 0.5 else rng.uniform(0, SIDE, 2)).clip(0, SIDE - side)
        (x, y), cutout = place.astype(int), shrink(cutout, side, side)
        window, alpha = np.s_[y : y + side, x : x + side], cutout[..., 3] / np.float32(255)
        if (taken[window] & (alpha > 0.5)).mean() > 0.015:
            continue
        cast = cv2.warpAffine(alpha, np.column_stack([np.eye(2), shadow]), (side, side))
        lit = (1 - alpha) * (1 - cv2.blur(cast, (side // 8,) * 2) * rng.uniform(0, 0.6))
        die = sensor.recolour(rng, cutout[..., :3][..., rng.permutation(3)].copy(), 0.2)
        picture[window] = picture[window] * lit[..., None] + die * alpha[..., None]
        taken[window] |= alpha > 0.5
        labels.append(_moved(label, np.zeros(2), side / CUTOUT, np.array([x, y])))
    return Scene(sensor.dapple(rng, picture), np.concatenate(labels), NO_HAND, steep=True)
