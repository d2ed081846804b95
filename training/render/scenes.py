"""Random labelled scenes: dice on a surface, among clutter, walls and hands."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from training.render import clutter, collage, colours, dice, sensor, surfaces
from training.render.bodies import Array, Body, Random, box, yaw
from training.render.hands import Hand
from training.render.labels import LABEL, label, plain
from training.render.layouts import WALL, Layout
from training.render.stage import View, draw, room_light
from vision.reader.outputs import NO_DIE

SIDE = 320
Theme = Literal[
    "empty", "pips", "numerals", "towers", "leaning", "rolling", "few", "overhead", "unusual"
]
THEMES: dict[Theme, float] = {
    "pips": 0.3,
    "numerals": 0.28,
    "towers": 0.08,
    "leaning": 0.15,
    "rolling": 0.03,
    "few": 0.04,
    "overhead": 0.12,  # through a long lens, so that a cube is only a square
}
NUMBERED: dict[Theme, list[float]] = {  # the shares of dice with numerals that a scene may have
    "numerals": [1],
    "towers": [0, 0.5, 0.8, 1],
    "pips": [0],
    "unusual": [0],
    "overhead": [0, 0.7, 1],
}
UNUSUAL: dict[Theme, list[float]] = {"towers": [0], "unusual": [1]}  # and those of rarer sorts


@dataclass
class Scene:
    picture: Array
    labels: Array
    hand: Array  # 255 where a hand shows
    steep: bool = False  # seen so obliquely that the picture must stay upright
    owners: Array | None = None  # among towers: one more than the label that each pixel shows


@dataclass
class Props:
    """The pictures that scenes are dressed with."""

    textures: list[Array]
    things: list[Array]
    hands: list[Array]
    decals: Array


def _arrange(layout: Layout, theme: Theme, count: int) -> None:
    rng = layout.rng
    crowding = rng.choice([0.05, 0.3, 0.7])
    if theme == "towers":
        layout.choices = rng.choice([2, 12, 12, 12])
        for _ in range(count // 3):
            luck = rng.random()
            if luck < 0.78:
                layout.tower(int(rng.choice([2, 3, 4, 5, 6], p=[0.26, 0.23, 0.23, 0.24, 0.04])))
            elif luck < 0.97:
                layout.row(int(rng.integers(2, 5)))
            else:
                layout.bridge()
        count //= 12
    if theme == "pips" and rng.random() < 0.12:
        layout.block()
    for _ in range(count):
        if theme == "leaning" and rng.random() < 0.5:
            layout.leaning(rng.uniform(17, 45) * (rng.random() < 0.8), cube=rng.random() < 0.7)
        elif theme == "overhead" and rng.random() < 0.35:
            layout.squared()
        elif rng.random() < (0.7 if theme == "rolling" else 0.02):
            layout.rolling()
        else:
            layout.loose(crowding)


def _furnish(rng: Random, view: View, things: int, walled: float) -> list[Body]:
    bodies = []
    groups = [clutter.thing(rng) for _ in range(things)]
    if rng.random() < walled:  # a tray's wall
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


def tabletop(rng: Random, view: View, props: Props, pixels: float) -> Array:
    def laid() -> Array:
        texture = props.textures[rng.integers(len(props.textures))]
        texels = pixels * np.exp(rng.uniform(-0.8, 0.6))
        table = view.lay(texture, float(texels), rng.uniform(0, 7), rng.uniform(0, len(texture)))
        return sensor.recolour(rng, table, 0.25) if rng.random() < 0.5 else table

    table = laid()
    if rng.random() < 0.06:  # black velvet, on which a dark die has no outline
        table = cv2.convertScaleAbs(table, alpha=rng.uniform(0, 0.15))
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
    for _ in range(rng.choice([0, 0, 0, 1, 2, 6])):
        thing = props.things[rng.integers(len(props.things))]
        thing = collage.weathered(rng, thing, rng.uniform(0.45, 1.2) * rng.uniform(0.75, 1, 3))
        collage.paste(rng, table, thing, pixels * rng.uniform(0.8, 3.5))
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):
        table = surfaces.stain(rng, table, pixels)
    return surfaces.sun_spot(rng, table, pixels) if rng.random() < 0.15 else table


def _view(rng: Random, theme: Theme) -> tuple[View, float, bool]:
    """A camera, the pixels that it gives a die, and whether its picture is upright."""
    tilt = rng.choice([rng.uniform(0, 15), rng.uniform(10, 38), rng.uniform(28, 55)])
    # Close-ups matter: without them, the crop reader learns that only clutter is ever sharp.
    close = rng.random() < {"numerals": 0.85, "towers": 0, "rolling": 0, "few": 0}.get(theme, 0.55)
    pixels = rng.uniform(50, 80) if close else np.exp(rng.uniform(np.log(22), np.log(52)))
    if theme in ("numerals", "leaning") and close:
        pixels = rng.uniform(38, 62)
    if theme == "overhead":
        view = View.of_table((SIDE, SIDE), pixels, rng.uniform(40, 90), rng.uniform(0, 0.08), 0)
        return view, pixels, False
    if theme == "towers":
        tilt, pixels = rng.triangular(10, 28, 52), rng.uniform(24, 40)
    # Only the picture's up tells a d20's top face from its neighbours, or a lean from a tilt.
    # Yet a phone that looks almost straight down is held any way round.
    held = {"numerals": 0.4 if tilt < 24 else 0.85, "towers": 0.9, "leaning": 0.9}.get(theme, 0)
    upright = tilt >= 33 or rng.random() < held
    roll = rng.normal(0, 0.15) if upright else rng.uniform(-np.pi, np.pi)
    distance = rng.uniform(18, 45) if theme == "towers" else rng.uniform(11, 36)
    view = View.of_table((SIDE, SIDE), pixels, distance, np.radians(tilt), roll)
    if rng.random() < 0.55:
        aside = view.aside(*rng.uniform(-1, 1, 2) * (0.55, 0.4) * rng.uniform(0.4, 1))
        view = aside if 14 * (theme == "towers") < aside.steepness(np.zeros(3)) < 50 else view
    return view, pixels, upright and tilt > 10


def _hollow(rng: Random, view: View, moulded: list[Body], light: Array) -> None:
    """Plastic sinks as it cools, so a lamp shows in a top face as a spot or an arc, like a pip."""
    for die in moulded:
        die["sink"], die["gloss"] = rng.uniform(0.08, 0.3), rng.uniform(0.5, 1.1)
        die["shine"] = rng.uniform(80, 500)
    mirrored = view.eye * (-1, -1, 1) / np.linalg.norm(view.eye) + rng.normal(0, 0.2, 3)
    light["fill"] = mirrored / np.linalg.norm(mirrored)


def scene(rng: Random, props: Props, theme: Theme | None = None) -> Scene:
    theme = theme or list(THEMES)[rng.choice(len(THEMES), p=list(THEMES.values()))]
    view, pixels, upright = _view(rng, theme)
    table = tabletop(rng, view, props, pixels)
    is_backlit = rng.random() < (0.4 if theme == "overhead" else 0.04)
    if is_backlit:
        table[:] = 255 * (colours.white(rng) if rng.random() < 0.75 else colours.any_colour(rng))
    things = {"empty": [0, 0, 2, 4], "pips": [0, 0, 0, 1, 2, 4]}.get(theme, [0, 0, 0, 0, 1])
    walled = {"leaning": 0.8, "numerals": 0.12}.get(theme, 0.4)
    others = _furnish(rng, view, int(rng.choice(things)), walled)
    ground = (np.array(cv2.mean(table)[:3]) / 255).clip(0.05, 1)
    layout = Layout(rng, view, others, ground, rng.choice(NUMBERED.get(theme, [0, 0, 0.5])))
    layout.unusual = rng.choice(UNUSUAL.get(theme, [0.05, 0.15, 0.3, 0.6]))
    fullness = {"empty": 0, "pips": rng.uniform(0.3, 1.1)}.get(theme, rng.uniform(0.8, 1.3))
    _arrange(layout, theme, int(rng.integers(1, 7) if theme == "few" else fullness * 850 / pixels))
    placed = layout.placed
    if rng.random() < 0.12:
        centre = view.project(placed[0].body["centre"]) if placed else rng.uniform(0, SIDE, 2)
        surfaces.coaster(rng, table, centre, pixels)
    bodies = [die.body for die in placed] + others
    first_limb = len(bodies)
    handled = 0.25 if theme == "towers" else 1
    if pixels < 38 and rng.random() < 0.35 * handled:
        grip = view.on_table(*rng.uniform(-0.1, 1.1, 2) * SIDE) + (0, 0, rng.uniform(1.6, 4))
        pose = (
            rng.uniform(0, 7),
            rng.uniform(0, 1.3),
            rng.choice([0, 0, np.pi]) + rng.normal(0, 0.4),
        )
        bodies += Hand.random(rng).posed(grip, *pose)
    light = room_light(rng, view)
    if theme == "pips" and rng.random() < 0.3:
        _hollow(rng, view, [die.body for die in placed], light)
    picture, owners = draw(view, table, bodies, light, props.decals)
    if is_backlit:  # a light box, or a sheet that is overexposed: no shadows, and some haze
        picture[owners < 0] = np.maximum(picture, table * rng.uniform(0.8, 1.2))[owners < 0].clip(
            0, 255
        )
        haze = rng.uniform(0, 0.3)
        picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.8, 1.2), beta=haze * 255)
    if pixels < 42 and rng.random() < 0.28 * handled:
        tint = rng.uniform(0.25, 1.15) * np.sort(rng.uniform(0.75, 1.1, 3))
        cutout = collage.weathered(rng, props.hands[rng.integers(len(props.hands))], tint)
        owners[collage.paste(rng, picture, cutout, pixels * rng.uniform(6, 13), 0.7)] = first_limb

    labels: list[Array] = []
    numbers = np.zeros(len(bodies) + 2, np.uint8)
    feet = [id((die.beneath or [die])[-1]) for die in placed]
    for index, die in enumerate(placed):
        if (known := label(view, die, owners == index)) is not None:
            known["pile"], numbers[index] = feet.index(feet[index]), len(labels) + 1
            if die.rolling and rng.random() < 0.85:
                sensor.smear(rng, picture, owners == index, known["box"], rng.choice([0.6, 1.2]))
            labels.append(known)
    if theme == "few":  # with dark corners, the whole picture is much like one face of a die
        labels += [plain((0, 0, SIDE, SIDE), NO_DIE)]
    if rng.random() < (0.7 if theme == "few" else 0.06):
        picture = sensor.vignette(rng, picture)
    hand = (owners >= first_limb).astype(np.uint8) * 255
    if hand.any() and rng.random() < 0.4:
        sensor.smear(rng, picture, hand > 0, np.array([0, 0, SIDE, SIDE]), 0.06)
    shown = numbers[owners] if theme in ("towers", "leaning") else None
    return Scene(sensor.dapple(rng, picture), np.array(labels, LABEL), hand, upright, shown)
