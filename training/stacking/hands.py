"""Cut-out hands to lay over a station: photographed ones, and ones built of capsules."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from training.render import colours
from training.render.bodies import Array, Body, Random, limb, rotation, yaw
from training.render.hands import Hand
from training.render.stage import View, draw, room_light
from training.render.surfaces import surface
from vision.stacking.views import DIE

SCALE = 0.8  # pixels to a millimetre
SIZE, TIP = (208, 256), np.array([104.0, 32.0])  # of a cut-out, whose fingers point up
TO_PALM = 120  # millimetres from the longest finger's tip to the middle of the palm
HELD_OUT = 6  # one photo in so many is never trained on
# From the index finger to the thumb, in die widths: where each begins, and its length.
KNUCKLES = (
    (0.1, 1.75, 5.0),
    (0.3, 0.58, 5.5),
    (0.1, -0.58, 5.1),
    (-0.4, -1.7, 4.1),
    (-3.6, 2.1, 4.6),
)
# The ways in which people show each number.
SHOWN: dict[int, list[tuple[int, ...]]] = {
    1: [(0,)],
    2: [(0, 1)],
    3: [(0, 1, 2), (0, 1, 2), (0, 1, 2), (0, 1, 4), (1, 2, 3)],
    4: [(0, 1, 2, 3)],
    5: [(0, 1, 2, 3, 4)],
}


@dataclass(frozen=True)
class Cutout:
    picture: Array  # with alpha
    fingers: int  # 0 for a fist or a pinch
    is_flat: bool
    tips: Array  # the pixels of the stretched fingers' tips


def showing(
    rng: Random, hand: Hand, fingers: int, tip: Array, bearing: float, plainly: bool = False
) -> tuple[list[Body], Array]:
    """A hand with so many fingers stretched out, the longest at `tip`, and all their tips."""
    out: Sequence[int] = SHOWN[fingers][rng.integers(len(SHOWN[fingers]))] if fingers else ()
    spread = rng.uniform(-0.03, 0.02) if rng.random() < 0.55 else rng.uniform(0.02, 0.2)
    droop, fold, girth = rng.uniform(0, 0.3), rng.uniform(1.15, 1.9), rng.uniform(0.5, 0.6)
    if plainly:
        out, spread, droop, fold = range(fingers), 0.13, 0.12, 1.9
    limbs: list[tuple[ArrayLike, ArrayLike, float, Array, float]] = [
        ((-3.8, 0, 0.2), (-0.8, 0, 0), 0.95, hand.skin, 2.35),
        ((-5.2, 0, 0.3), (-8, 0, 0.6), 1.2, hand.skin, 1.75),
        ((-rng.uniform(7.5, 11), 0, 0.7), (-26, 0, 3), 1.6, hand.sleeve, 2.1),
    ]
    tips = [np.array([1.5, 0, -1.5])]
    for finger, (forward, across, length) in enumerate(KNUCKLES):
        joint, fan = np.array([forward, across, 0]), across * spread + rng.normal(0, 0.015)
        bend = droop + rng.normal(0, 0.04) if finger in out else fold + rng.normal(0, 0.12)
        if finger == 4:
            fan, bend = (
                (rng.uniform(0.4, 1.1), droop) if 4 in out else (rng.uniform(-0.5, 0.15), 0.4)
            )
        for number, share in enumerate((0.45, 0.3, 0.25)):
            angle, radius = bend * (0.7 + 0.8 * number), girth * (1.06 - 0.07 * number)
            way = yaw(fan) @ (np.cos(angle), 0, -np.sin(angle))
            end = joint + way * length * share * 0.93
            limbs.append((joint, end, radius, hand.skin * rng.uniform(0.9, 1.1), 0))
            joint = end
        if finger in out:
            tips.append(joint)
            nail = joint + (0, 0, radius * 0.55)
            limbs.append((nail - way * 0.3, nail + way * 0.1, radius * 0.6, hand.skin**0.75, 0))
    turn = yaw(bearing) @ rotation((1, 0, 0), rng.normal(0, 0.2))
    to_table = turn * (1, hand.side, 1) * hand.size
    origin = tip - to_table @ max(tips, key=lambda point: point[0])
    bodies = []
    for start, end, radius, colour, width in limbs:
        start, end = (origin + to_table @ np.asarray(point) for point in (start, end))
        body = limb(start, end, radius * hand.size, colour, width * hand.size)
        body["vein"], body["vein_contrast"] = colour * (0.55, 0.55, 0.7), 0.9
        body["vein_scale"], body["gloss"] = (2.5, 1.2, 1.2), 0.06
        bodies.append(body)
    return bodies, origin + np.array(tips)[1:] @ to_table.T


def rendered(rng: Random) -> Cutout:
    hand, tip, luck = Hand.random(rng), np.array([0, 0, 5.0]), rng.random()
    hand = Hand(hand.skin, hand.sleeve, 1, hand.spread, hand.side)
    fingers = int(rng.choice(6, p=(0.08, 0.15, 0.2, 0.22, 0.2, 0.15)))
    bodies, tips = showing(rng, hand, fingers, tip, np.pi / 2)
    if luck < 0.16:  # a pinch, as when a die is set down
        bodies = hand.posed(tip + (0, -1.1, 2.7), np.pi / 2, rng.uniform(0.7, 1.1))
        fingers, tips = 0, tips[:0]
    elif luck < 0.22:  # a flat hand of the same make, which is never used to claim a place
        bodies = hand.posed(tip + (0, -4.8, 0), np.pi / 2, rng.uniform(0, 0.2))
        fingers, tips = 5, tips[:0]
    # It is seen from one side, as a tilted camera would, and flattened onto the fingertip's level.
    sight = np.array([*rng.normal(0, 0.42, 2), -1]) * 40
    pixels, eye = SCALE * DIE, tip - sight
    middle = sight + np.append((np.array(SIZE) / 2 - TIP) * (1, -1), 0) / pixels
    view = View(*SIZE, 40 * pixels, eye, np.array([(1, 0, 0), (0, -1, 0), middle / 40]))
    grey = np.full((*SIZE[::-1], 3), 128, np.uint8)
    picture, owners = draw(view, grey, bodies, room_light(rng, view))
    alpha = cv2.GaussianBlur((owners >= 0).astype(np.uint8) * 255, (3, 3), 0.5)
    return Cutout(np.dstack([picture, alpha]), fingers, fingers >= 4, view.project(tips))


def photographed(rng: Random, folder: Path, held_out: bool = False) -> Iterator[Cutout]:
    """Each hand of a folder of hands before a plain wall, in a few skins and sleeves."""
    lines = (folder / "labels.jsonl").read_text("utf-8").splitlines()
    for number, label in enumerate(map(json.loads, lines)):
        if (number % HELD_OUT == 0) != held_out:
            continue
        hand, fingers = (
            _upright(np.asarray(cv2.imread(str(folder / label["file"])))),
            label["fingers"],
        )
        if hand is None:
            continue
        tips = _tips(hand, fingers)
        for _ in range(3):
            yield Cutout(_dressed(rng, hand), fingers, fingers >= 4, tips)
        for more in (1, 2, 3) * 2 if fingers == 1 and len(tips) else ():
            if together := _with_more_fingers(rng, hand, tips[0], more):
                yield Cutout(_dressed(rng, together[0]), 1 + more, False, together[1])


def _tips(hand: Array, fingers: int) -> Array:
    """The ends of what sticks out from the palm, or none if there are not as many as labelled."""
    solid = (hand[..., 3] > 128).view(np.uint8)
    outline = max(cv2.findContours(solid, cv2.RETR_EXTERNAL, 1)[0], key=len)[:, 0]
    palm = TIP + (0, 1.15 * TO_PALM * SCALE)
    outline = np.roll(outline, -outline[:, 1].argmax(), axis=0)
    reach = np.linalg.norm(outline - palm, axis=1) * (outline[:, 1] < palm[1])
    around = np.lib.stride_tricks.sliding_window_view(np.pad(reach, 25), 51)
    # How far each point stands above the dips on both sides of it.
    rise = reach - np.maximum(around[:, :25].min(axis=1), around[:, 26:].min(axis=1))
    is_peak = (around[:, 13:38].argmax(axis=1) == 12) & (reach > 55 * SCALE) & (rise > 8 * SCALE)
    ends = outline[is_peak][np.argsort(-rise[is_peak])[:fingers]]
    inward = (palm - ends) / np.linalg.norm(palm - ends, axis=1, keepdims=True)
    return np.asarray(ends + 7 * SCALE * inward)[: fingers * (len(ends) == fingers)]


def _upright(photo: Array) -> Array | None:
    """The hand cut from its wall, and turned and scaled to a cut-out's layout."""
    lab = cv2.cvtColor(cv2.GaussianBlur(photo, (3, 3), 0), cv2.COLOR_BGR2LAB).astype("f4")
    wall = np.median(np.vstack([lab[0], lab[:, 0], lab[:, -1]]), axis=0)
    unlike = np.maximum((lab[..., 1] - wall[1]) / 5, (wall[0] - lab[..., 0]) / wall[0] / 0.5)
    unlike = np.maximum(unlike, (lab[..., 2] - wall[2]) / 9)
    outlines = cv2.findContours((unlike > 1).view(np.uint8), cv2.RETR_EXTERNAL, 1)[0]
    mask: Array = np.zeros(photo.shape[:2], np.uint8)
    cv2.drawContours(mask, [max(outlines, key=cv2.contourArea)], 0, [255], -1)
    mask[unlike < 0.45] = 0
    mask = cv2.erode(cv2.medianBlur(mask, 3), np.ones((2, 2), np.uint8))
    points = np.argwhere(mask)[:, ::-1].astype(float)
    rim = points[((points < 3) | (points > np.array(mask.shape[::-1]) - 4)).any(axis=1)]
    if len(rim) < 10 or rim.std(axis=0).max() > 0.2 * len(mask):
        return None
    along = points.mean(axis=0) - rim.mean(axis=0)
    tip = points[(points @ along).argmax()]
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    palm = np.array(np.unravel_index(depth.argmax(), depth.shape)[::-1])
    length = float(np.linalg.norm(tip - palm))
    zoom = SCALE * np.sqrt(TO_PALM / length * 36 / depth.max())
    x, y = (tip - palm) / length
    turn = np.array([[-y, x], [-x, -y]]) * zoom
    photo = cv2.convertScaleAbs(photo, alpha=150 / np.percentile(photo[mask > 0][:, 2], 70))
    cut = np.dstack([photo, cv2.GaussianBlur(mask, (3, 3), 0)])
    return cv2.warpAffine(cut, np.column_stack([turn, TIP - turn @ tip]), SIZE)


def _with_more_fingers(
    rng: Random, hand: Array, tip: Array, more: int
) -> tuple[Array, Array] | None:
    """The photos show only spread fingers, so a single one is copied to lie beside itself."""
    solid, top = hand[..., 3] > 128, int(TIP[1])
    widths = solid.sum(axis=1)
    width = float(np.median(widths[top + 12 : top + 36]))
    root = top + int((widths[top:] > 2 * width).argmax())
    if not 8 < width < 22 or root < top + 40:
        return None
    base = np.flatnonzero(solid[root - 10]).mean()
    side = np.sign(np.flatnonzero(solid[root + 20]).mean() - base)
    finger, result, tips = hand.copy(), hand.copy(), [tip]
    finger[..., 3] = finger[..., 3] * np.clip((root - np.arange(SIZE[1])) / 8, 0, 1)[:, None]
    for number, drop in enumerate((-6, 0, 14)[:more], 1):
        shift = np.array([[1, 0, side * number * width * rng.uniform(0.9, 1)], [0, 1.25, 0]])
        shift[1, 2] = drop + rng.normal(0, 2) - 0.25 * top
        tips.append(shift @ (*tip, 1))
        copy = cv2.warpAffine(finger, shift, SIZE)
        alpha = copy[..., 3:] / 255
        result[..., :3] = copy[..., :3] * alpha + result[..., :3] * (1 - alpha)
        result[..., 3] = np.maximum(result[..., 3], copy[..., 3])
    return result, np.array(tips)


def _dressed(rng: Random, hand: Array) -> Array:
    """In another skin tone, and with an arm that runs off the cut-out."""
    tone = np.exp(rng.normal(0, 0.05, 3)) * rng.uniform(0.45, 1.7)
    paler = rng.uniform(-0.7, 0.3)
    # The photos are lit hard from one side, and a table seldom is.
    curve = 140 * (np.arange(256) / 140) ** rng.uniform(0.35, 1)
    picture = cv2.LUT(hand[..., :3], curve.astype(np.uint8))
    picture = cv2.transform(picture, ((1 - paler) * np.eye(3) + paler / 3) * tone[:, None])
    alpha, solid = hand[..., 3].copy(), hand[..., 3] > 128
    wrist = min(np.flatnonzero(solid.sum(axis=1) > 30).max() - 14, TIP[1] + 190 * SCALE)
    x, half = np.flatnonzero(solid[int(wrist)]).mean(), rng.uniform(24, 36)
    lean, arm = rng.normal(0, 8), np.zeros_like(alpha)
    corners = [(-half, wrist), (half, wrist), (half + 5 + lean, 999), (lean - half - 5, 999)]
    cv2.fillConvexPoly(arm, (np.array(corners) + (x, 0)).astype(np.int32), [255])
    plain = picture[solid].mean(axis=0) if rng.random() < 0.4 else colours.any_colour(rng) * 255
    shading = 1 - 0.4 * ((np.arange(SIZE[0]) - x) / half).clip(-1.2, 1.2)[:, None] ** 2
    cloth = surface(rng)[: SIZE[1], : SIZE[0]] if rng.random() < 0.25 else plain
    sleeve = np.broadcast_to(cloth * shading, picture.shape)
    picture[arm > 0] = sleeve[arm > 0]
    return np.dstack([picture, np.maximum(alpha, arm)])
