"""Random labelled scenes: dice on a surface, among clutter, walls and hands."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from training.render import clutter, collage, colours, decals, dice, sensor, surfaces
from training.render.bodies import (
    BOX,
    TOP,
    Array,
    Body,
    Random,
    box,
    hull,
    polyhedron,
    rotation,
    yaw,
)
from training.render.hands import Hand
from training.render.stage import View, draw, room_light
from vision.faces import HIDDEN, KINDS, LOGO, NUMERAL

SIDE = 320
WALL = 9  # half the length of a tray's wall
UNKNOWN = -1  # a label that the loss leaves out
LABEL = np.dtype(
    [("box", "f4", 4), ("face", "i1"), ("kind", "i1"), ("cocked", "i1"), ("raised", "i1")]
)
INRADIUS = {"d4": 0.25, "d8": 0.44, "d10": 0.48, "d12": 0.56, "d20": 0.6}
PIP_PLACES = np.array([(x, y, 1) for x, y in product((-0.5, 0, 0.5), repeat=2)])


@dataclass
class Scene:
    picture: Array
    labels: Array
    hand: Array  # 255 where a hand shows
    steep: bool = False  # seen so obliquely that the picture must stay upright


@dataclass
class Props:
    """The pictures that scenes are dressed with."""

    textures: list[Array]
    things: list[Array]
    hands: list[Array]


@dataclass
class Placed:
    body: Body
    cocked: bool = False
    raised: bool = False


def _numeral_die(rng: Random) -> Body:
    kind = KINDS[rng.integers(len(KINDS))]
    if kind == "d6":
        die = box((0.5, 0.5, 0.5), rng.uniform(0.02, 0.14), (0, 0, 0))
    else:
        die = polyhedron(kind, INRADIUS[kind], rng.uniform(0.01, 0.04))
    dice.finish(rng, die)
    die["decal"] = decals.NUMERALS + rng.integers(150 if kind == "d6" else decals.EACH, size=20)
    die["decal_size"] = {"d6": 0.38, "d20": 0.2}.get(kind, 0.26) * rng.uniform(0.8, 1.2)
    return die


def _another(rng: Random, make: Body) -> Body:
    """One more die of the same make, showing any face. Some have a logo or a brand name."""
    die = make.copy()
    die["vein_seed"] += 0.8 * rng.integers(20)
    if not die["pips"].any():
        return die
    dice.show(rng, die, int(rng.integers(1, 7)))
    extra, face = rng.random(), TOP if rng.random() < 0.5 else rng.integers(4)
    if extra < 0.1:
        die["pips"][face], die["decal"][face] = 0, decals.LOGOS + rng.integers(decals.EACH)
        die["decal_size"] *= rng.uniform(0.6, 0.9)
    elif extra < 0.3:
        die["decal"][:6][die["pips"][:6] == 1] = decals.BRANDS + rng.integers(decals.EACH)
        if die["six_spread"][0] > 0.55 * die["half"][0]:  # a casino's serial number
            die["decal"][:6][die["pips"][:6] == 6] = decals.SERIALS + rng.integers(decals.EACH)
        die["decal_size"] *= rng.uniform(0.75, 0.95)
        die["decal_ink"] = colours.ink_for(rng, die["colour"] ** 0.5) ** 2
    return die


def _reach(body: Body, direction: Array) -> float:
    """How far a body extends from its centre in a direction."""
    return float(
        min(((hull(body) - body["centre"]) @ direction).max() + body["rounding"], body["ball"])
    )


def _overlap(a: Body, b: Body) -> bool:
    apart = b["centre"] - a["centre"]
    gap = float(np.linalg.norm(apart))
    if gap > a["ball"] + b["ball"]:
        return False
    axes = [apart / (gap + 1e-9), *a["turn"].T, *b["turn"].T]
    return all(abs(apart @ axis) < _reach(a, axis) + _reach(b, axis) - 0.03 for axis in axes)


def _beside(rng: Random, die: Body, other: Body) -> None:
    """Move a die up against another, face to face or at any angle."""
    direction = yaw(rng.uniform(0, 7))[0]
    if die["shape"] == other["shape"] == BOX and other["turn"][2, 2] > 0.99 and rng.random() < 0.5:
        die["turn"] = yaw(rng.normal(0, 0.05)) @ other["turn"]
        direction = other["turn"][:, rng.integers(2)] * rng.choice([-1, 1])
    gap = _reach(die, direction) + _reach(other, direction) + rng.exponential(0.05)
    die["centre"][:2] = (other["centre"] + direction * gap)[:2]


def _lean(rng: Random, die: Body, support: Body, axis: int) -> None:
    """Tip a cube onto one edge, so that it leans on a side of another, or of a wall."""
    direction = support["turn"][:, axis] * rng.choice([-1, 1])
    tip = rotation(np.cross(direction, (0, 0, 1)), np.radians(rng.uniform(22, 45)))
    die["turn"] = tip @ yaw(rng.normal(0, 0.15)) @ support["turn"]
    die["centre"] = support["centre"] + direction * (_reach(die, direction) + support["half"][axis])
    die["centre"][2] = _reach(die, np.array([0, 0, 1]))


def _scatter(
    rng: Random, view: View, count: int, others: list[Body], ground: Array
) -> list[Placed]:
    placed: list[Placed] = []
    crowding, variety, numerals = (
        rng.choice([0.05, 0.3, 0.7]),
        rng.choice([0.2, 1, 1]),
        rng.random() < 0.07,
    )
    stacking = 0.25 * (rng.random() < 0.15)
    walls = [other for other in others if other["half"][0] == WALL]
    make, border = None, 0.8 * view.focal / np.linalg.norm(view.eye) / SIDE
    for _ in range(count):
        if make is None or rng.random() < variety:
            size = np.exp(rng.normal(0, rng.choice([0.03, 0.17])))
            make = dice.pipped(rng, size, ground if rng.random() < 0.07 else None)
            make = _numeral_die(rng) if numerals and rng.random() < 0.7 else make
        die = Placed(_another(rng, make))
        body, flat = die.body, [p.body for p in placed if not p.cocked and p.body["shape"] == BOX]
        body["turn"] = yaw(rng.uniform(0, 7)) @ body["turn"]
        if flat and rng.random() < stacking:
            below, die.raised = flat[-1], True
            body["centre"] += below["centre"] + (*rng.normal(0, 0.08, 2), below["half"][2])
        elif flat and body["shape"] == BOX and rng.random() < stacking:
            _lean(rng, body, flat[-1], int(rng.integers(2)))
            die.cocked = True
        elif walls and body["shape"] == BOX and rng.random() < 0.3:
            _lean(rng, body, walls[0], 1)
            die.cocked = rng.random() < 0.5
            if not die.cocked:  # flat against the wall, for contrast
                body["turn"], body["centre"][2] = (
                    yaw(rng.normal(0, 0.2)) @ walls[0]["turn"],
                    body["half"][2],
                )
            body["centre"] += walls[0]["turn"][:, 0] * rng.uniform(-2, 2)
        elif placed and rng.random() < crowding:
            _beside(rng, body, placed[rng.integers(len(placed))].body)
        else:
            body["centre"][:2] = view.on_table(*rng.uniform(border, 1 - border, 2) * SIDE)[:2]
        in_the_way = (_overlap(body, other) for other in others + [p.body for p in placed])
        if view.steepness(body["centre"]) < 58 and not any(in_the_way):
            placed.append(die)
    return placed


def _furnish(rng: Random, view: View, things: int) -> list[Body]:
    bodies = []
    groups = [clutter.thing(rng) for _ in range(things)]
    if rng.random() < 0.35:  # a tray's wall
        wall = box((WALL, rng.uniform(0.08, 0.6), rng.uniform(0.3, 0.9)), 0.08, (0, 0, 0))
        dice.finish(rng, wall, colours.any_colour(rng))
        wall["clear"] = 0
        groups.append([wall])
    for parts in groups:
        turn, spot = yaw(rng.uniform(0, 7)), view.on_table(*rng.uniform(0, SIDE, 2))
        for part in parts:
            part["centre"], part["turn"] = turn @ part["centre"] + spot, turn @ part["turn"]
        bodies += parts
    return bodies


def _table(rng: Random, view: View, props: Props, pixels: float) -> Array:
    def laid() -> Array:
        texture = props.textures[rng.integers(len(props.textures))]
        texels = pixels * np.exp(rng.uniform(-0.8, 0.6))
        table = view.lay(texture, float(texels), rng.uniform(0, 7), rng.uniform(0, len(texture)))
        return sensor.recolour(rng, table, 0.25) if rng.random() < 0.5 else table

    table = laid()
    if rng.random() < 0.3:  # a mat, a sheet of paper or a round tray
        patch = np.zeros((SIDE, SIDE), np.uint8)
        frame = (
            rng.uniform(0, SIDE, 2).tolist(),
            rng.uniform(100, 500, 2).tolist(),
            rng.uniform(0, 180),
        )
        if rng.random() < 0.4:
            cv2.ellipse(patch, frame, [1], -1)
        else:
            cv2.fillConvexPoly(patch, cv2.boxPoints(frame).astype(np.int32), [1])
        cv2.copyTo(laid(), patch, table)
    for _ in range(rng.choice([0, 0, 0, 0, 2, 6])):
        thing = props.things[rng.integers(len(props.things))]
        thing = collage.weathered(rng, thing, rng.uniform(0.3, 1.1) * rng.uniform(0.7, 1, 3))
        collage.paste(rng, table, thing, pixels * rng.uniform(0.8, 3.5))
    return table


def _label(view: View, die: Placed, shows: Array) -> tuple[Array, int, int, int, int] | None:
    body, bounds = die.body, view.box(die.body)
    seen = np.count_nonzero(shows) / np.prod(bounds[2:] - bounds[:2])
    if seen < 0.08:
        return None
    face = NUMERAL if not body["pips"].any() else body["pips"][TOP] or LOGO
    if face != NUMERAL:
        spots = view.project(PIP_PLACES * body["half"] @ body["turn"].T + body["centre"])
        x, y = spots[((spots >= 0) & (spots < SIDE)).all(axis=1)].astype(int).T
        visible = np.count_nonzero(shows[y, x])
        face = face if visible == 9 else UNKNOWN if visible == 8 else HIDDEN
    kind = KINDS.index(f"d{body['faces']}")
    return bounds, UNKNOWN if seen < 0.25 or die.cocked else face, kind, die.cocked, die.raised


def scene(rng: Random, props: Props, with_dice: bool = True) -> Scene:
    tilt = rng.choice([rng.uniform(0, 15), rng.uniform(10, 38), rng.uniform(28, 52)])
    roll = rng.uniform(-np.pi, np.pi) if tilt < 33 else rng.normal(0, 0.15)
    # Close-ups matter: without them, the crop reader learns that only clutter is ever sharp.
    pixels = (
        np.exp(rng.uniform(np.log(22), np.log(54))) if rng.random() < 0.4 else rng.uniform(52, 85)
    )
    view = View.of_table((SIDE, SIDE), pixels, rng.uniform(13, 36), np.radians(tilt), roll)
    table = _table(rng, view, props, pixels)
    others = _furnish(rng, view, int(rng.choice([0, 0, 0, 1, 2, 4] if with_dice else [0, 0, 2, 4])))
    ground = (np.array(cv2.mean(table)[:3]) / 255).clip(0.05, 1)
    placed = _scatter(
        rng, view, with_dice * int(rng.uniform(0.25, 1) * 850 / pixels), others, ground
    )
    if rng.random() < 0.15:
        centre = view.project(placed[0].body["centre"]) if placed else rng.uniform(0, SIDE, 2)
        surfaces.coaster(rng, table, centre, pixels)
    bodies = [die.body for die in placed] + others
    first_limb = len(bodies)
    if pixels < 36 and rng.random() < 0.3:
        grip = view.on_table(*rng.uniform(-0.1, 1.1, 2) * SIDE) + (0, 0, rng.uniform(1.6, 4))
        pose = (
            rng.uniform(0, 7),
            rng.uniform(0, 1.3),
            rng.choice([0, 0, np.pi]) + rng.normal(0, 0.4),
        )
        bodies += Hand.random(rng).posed(grip, *pose)
    picture, owners = draw(view, table, bodies, room_light(rng, view), decals.atlas())
    if pixels < 40 and rng.random() < 0.25:
        tint = rng.uniform(0.25, 1.15) * np.sort(rng.uniform(0.75, 1.1, 3))
        cutout = collage.weathered(rng, props.hands[rng.integers(len(props.hands))], tint)
        owners[collage.paste(rng, picture, cutout, pixels * rng.uniform(6, 13), 0.7)] = first_limb

    labels = []
    for index, die in enumerate(placed):
        if label := _label(view, die, owners == index):
            if rng.random() < 0.04:  # still rolling
                sensor.smear(rng, picture, owners == index, label[0], 0.9)
                label = (label[0], UNKNOWN, label[2], UNKNOWN, UNKNOWN)
            labels.append(label)
    hand = (owners >= first_limb).astype(np.uint8) * 255
    if hand.any() and rng.random() < 0.4:
        sensor.smear(rng, picture, hand > 0, np.array([0, 0, SIDE, SIDE]), 0.06)
    return Scene(sensor.dapple(rng, picture), np.array(labels, LABEL), hand, tilt >= 33)
