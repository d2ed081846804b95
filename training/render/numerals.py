"""Random makes of dice with numerals, from d4 to d20."""

import numpy as np

from training.render import colours, decals, dice
from training.render.bodies import (
    BOX,
    POLYHEDRON,
    TOP,
    Array,
    Body,
    Random,
    box,
    flatten,
    polyhedron,
    rotation,
    solid,
    turn_onto,
)
from vision.reader.outputs import TEXTS

# In widths of a 16 mm cube: from the centre to a face, and the least and most a numeral is tall.
MEASURES = {
    "d4": (0.26, 0.2, 0.3),
    "d6": (0.5, 0.38, 0.64),
    "d8": (0.45, 0.32, 0.5),
    "d10": (0.48, 0.32, 0.48),
    "d100": (0.48, 0.24, 0.35),
    "d12": (0.57, 0.31, 0.46),
    "d20": (0.61, 0.22, 0.33),
}


def _shape(rng: Random, kind: str, size: float) -> Body:
    inradius = MEASURES[kind][0] * size
    if kind == "d6":
        die = box(np.full(3, inradius), size * rng.uniform(0.015, 0.13), (0, 0, 0))
        if rng.random() < 0.15:
            die["ball"] = size * rng.uniform(0.68, 0.8)
    else:
        shape = kind.replace("d100", "d10")
        die = polyhedron(shape, inradius, size * rng.uniform(0.005, 0.075))
        if rng.random() < 0.4:  # blunt tips
            die["ball"] *= rng.uniform(*{"d4": (0.75, 0.95), "d8": (0.88, 1)}.get(kind, (0.94, 1)))
    die["kind"] = die["faces"]
    return die


def _finish(rng: Random, die: Body) -> None:
    """Role-players' dice are swirled, gilt or metal more often than pipped ones are."""
    dice.finish(rng, die, colours.any_colour(rng) if rng.random() < 0.75 else colours.black(rng))
    colour, ink, luck = die["colour"] ** 0.5, die["ink"][0] ** 0.5, rng.random(5)
    if luck[0] < 0.45 and not die["clear"]:
        other = colours.any_colour(rng) if luck[1] < 0.55 else colour * rng.uniform(0.4, 1.8)
        die["vein"], die["vein_contrast"] = other.clip(0, 1) ** 2, rng.uniform(0.5, 3)
        die["vein_scale"] = rng.choice([0.8, 1.3, 2, 3.5]) * np.exp(rng.normal(0, 0.45, 3))
    if luck[2] < 0.27:
        gilt = colours.gold(rng) * rng.uniform(0.7, 1)
        if np.linalg.norm(gilt - colour) > 0.35:
            ink, die["pip_metal"] = gilt, rng.uniform(0, 0.7)
    if luck[3] < 0.1:
        die["metal"], die["gloss"] = rng.uniform(0.4, 1), 1
    if luck[4] < 0.12:
        die["rim"] = die["rounding"] + rng.uniform(0.02, 0.07)
    die["decal_ink"], die["pip_depth"] = ink**2, rng.choice([0, 0.6, 1.3, 2.2])
    die["decal_bare"] = rng.choice([0, 0, 0.3, 0.5])


def engrave(rng: Random, die: Body) -> None:
    """Cover the faces with ornament, which leaves less room for the numerals."""
    die["ornament"] = decals.ORNAMENTS + rng.integers(decals.EACH)
    die["ornament_size"] = rng.uniform(0.42, 0.52) if rng.random() < 0.7 else rng.uniform(0.2, 0.4)
    die["decal_size"] *= rng.uniform(0.65, 0.9) if die["kind"] == 6 else rng.uniform(0.8, 1)
    die["rim"], die["vein_contrast"] = die["rim"] * rng.integers(2), 0
    if rng.random() < 0.4:  # a relief, with paint in its hollows
        die["colour"], die["decal_ink"] = die["decal_ink"].copy(), die["colour"].copy()


def reshape_d10(rng: Random, die: Body) -> None:
    """A d10 is no regular solid, so makers differ. With a blunt rim it is much like a d8."""
    flatten(die, round(rng.uniform(0.78, 1.18), 2))
    die["ball"] *= min(rng.uniform(0.88, 1.05), 1)
    die["decal_size"] *= rng.uniform(0.85, 1.1)
    die["decal_shift"] -= rng.uniform(0, 0.08)


def _number_d4(rng: Random, die: Body, numerals: Array) -> None:
    """Each corner has a number. It is printed by that corner, or by the edges far from it."""
    by_corner = rng.random() < 0.68
    die["decal_size"] *= 1 if by_corner else 0.85
    die["decal_shift"] = die["inradius"] * rng.uniform(*(1.1, 1.4) if by_corner else (-0.9, -0.75))
    for face, normal in enumerate(die["normal"][:4]):
        for third in range(3):
            upward = rotation(normal, third * 2 * np.pi / 3) @ np.cross(normal, die["across"][face])
            die["decal"][3 * face + third] = numerals[(solid("d4")[0] @ upward).argmin()]


def numbered(rng: Random, kind: str, size: float = 1) -> Body:
    """A die that rests at the origin, showing any number."""
    die = _shape(rng, kind, size)
    _finish(rng, die)
    die["decal_size"] = size * rng.uniform(*MEASURES[kind][1:])
    die["decal_narrow"] = rng.uniform(-0.1, 0.2)
    texts = [str(number + 1) for number in range(die["faces"])]
    if kind == "d100":
        texts = [f"{number}0" for number in range(10)]
    elif kind == "d10":
        texts[-1] = "0"
    if rng.random() < (0.93 if die["faces"] > 8 else 0.5):
        mark = rng.choice([".", "_"])
        texts = [text + mark if text in ("6", "9") else text for text in texts]
    first = decals.NUMERALS + len(decals.SET) * rng.integers(decals.SETS)
    numerals = rng.permutation([first + decals.SET.index(text) for text in texts])
    if kind == "d4" and rng.random() < 0.08:  # a bar with round ends, which lands on four sides
        die["shape"], die["faces"], die["ball"] = BOX, 6, size * rng.uniform(0.68, 0.8)
        bar = box(size * np.array([0.36, 0.68, 0.36]), size * rng.uniform(0.1, 0.25), (0, 0, 0))
        for part in ("half", "rounding", "centre", "turn", "normal", "across"):
            die[part] = bar[part]
        die["decal"][[0, 1, 4, 5]], die["decal_size"] = numerals, die["decal_size"] * 1.7
    elif kind == "d4":
        _number_d4(rng, die, numerals)
    else:
        die["decal"][: len(numerals)] = numerals
        die["decal_shift"] = die["decal_size"] * rng.uniform(-0.1, 0.15)
        # Numerals may point at an edge, and a d100's often run along the face.
        if kind == "d100" and rng.random() < 0.6:
            die["across"], die["decal_shift"] = np.cross(die["normal"], die["across"]), 0
        elif kind == "d12" and rng.random() < 0.3:
            die["across"] *= -1
    return die


def rolled(rng: Random, die: Body) -> None:
    """Put a resting die on another face."""
    if die["shape"] == POLYHEDRON:
        die["turn"] = turn_onto(die["normal"][rng.integers(die["faces"])], (0, 0, -1))
    else:
        printed = np.flatnonzero(die["decal"][:6])
        die["decal"][printed] = rng.permutation(die["decal"][printed])


def showing(die: Body, eye: Array) -> tuple[int, Array]:
    """Which of TEXTS gives the die's value, and that numeral's centre, right and top."""
    normals = die["normal"][: die["faces"]] @ die["turn"].T
    face = slot = int(normals[:, 2].argmax())
    across, depth = die["across"][face], die["inradius"] or die["half"][TOP // 2]
    if die["faces"] == 4:  # the upright numeral on the face that is seen best
        face = slot = int((normals @ (eye - die["centre"]) - 1e3 * (normals[:, 2] < 0)).argmax())
        turns = [rotation(die["normal"][face], third * 2 * np.pi / 3) for third in range(3)]
        acrosses = np.array(turns) @ die["across"][face]
        third = int((np.cross(die["normal"][face], acrosses) @ die["turn"][2]).argmax())
        across, slot = acrosses[third], 3 * face + third
    upward = np.cross(die["normal"][face], across)
    centre = die["normal"][face] * depth + upward * die["decal_shift"]
    points = centre + np.array([0 * across, across, upward]) * die["decal_size"]
    text = decals.SET[(die["decal"][slot] - decals.NUMERALS) % len(decals.SET)]
    return TEXTS.index(text.rstrip("._")), points @ die["turn"].T + die["centre"]
