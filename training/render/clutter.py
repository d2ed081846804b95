"""Things on a table that are not dice, however much they look like them."""

import numpy as np

from training.render import colours, decals
from training.render.bodies import DISC, TOP, Body, Random, box, limb
from training.render.dice import finish, pipped


def _plastic(rng: Random, half: tuple[float, float, float], rounding: float) -> Body:
    body = box(half, rounding, (0, 0, 0))
    finish(rng, body, colours.any_colour(rng))
    body["clear"] = 0
    return body


def domino(rng: Random) -> list[Body]:
    """Two pipped halves, flat or on edge, with a bar between them."""
    width, standing = rng.uniform(0.7, 1.5), rng.random() < 0.4
    half = pipped(rng, width, (colours.white, colours.any_colour)[rng.integers(2)](rng))
    thin, face = (1, 3) if standing else (2, TOP)
    half["half"][thin], half["ball"], half["clear"] = width * rng.uniform(0.1, 0.22), 9, 0
    half["pip_radius"] = half["pip_radius"][2]
    half["rounding"] = half["half"][thin] * rng.uniform(0.1, 0.9)
    half["half"][0] += half["rounding"]
    parts = [half.copy(), half.copy(), box(half["half"] * 1.01, 0.01, half["ink"][2])]
    parts[2]["half"][[0, 3 - thin]] *= (rng.uniform(0.03, 0.1), 0.8)
    for part, x in zip(parts, (-0.5, 0.5, 0), strict=True):
        part["pips"], part["centre"] = 0, (x * width, 0, half["half"][2])
        part["pips"][face] = rng.integers(7) if x else 0
    return parts


def keys(rng: Random) -> list[Body]:
    """Keyboard keys, or letter tiles."""
    key, parts = _plastic(rng, (0.5, 0.5, rng.uniform(0.08, 0.25)), rng.uniform(0.03, 0.15)), []
    pitch, columns = rng.uniform(1.04, 1.3), rng.integers(2, 7)
    if rng.random() < 0.6:  # a black keyboard, perhaps lit from below
        glow = (colours.white, colours.vivid)[rng.integers(2)](rng) ** 2
        key["colour"], key["decal_ink"], key["vein_contrast"] = colours.black(rng) ** 2, glow, 0
        parts.append(box((columns * pitch / 2 + 0.5, 2.3, 0.03), 0.02, glow * rng.random() ** 3))
        parts[0]["centre"][0] = (columns / 2 - 2) * pitch
    for row in range(rng.integers(2, 5)):
        for column in range(columns):
            parts.append(key.copy())
            parts[-1]["centre"][:2] = ((column - 2 + row * 0.3) * pitch, (row - 1) * pitch)
            parts[-1]["decal"][TOP] = decals.LETTERS + rng.integers(decals.EACH)
    return parts


def card(rng: Random) -> list[Body]:
    width = rng.uniform(0.5, 1.8)
    body = box((width, width * 1.45, 0.02), 0.02, colours.white(rng) ** 2)
    body["decal"][TOP], body["decal_size"] = decals.SUITS + rng.integers(decals.EACH), width * 1.2
    body["decal_ink"] = (colours.red, colours.black)[rng.integers(2)](rng) ** 2
    return [body]


def counter(rng: Random) -> list[Body]:
    """A coin, button, bottle top or stud."""
    radius = rng.uniform(0.25, 1.1)
    body = _plastic(rng, (radius, radius, rng.uniform(0.04, 0.3)), rng.uniform(0.02, 0.2))
    body["shape"] = DISC
    if rng.random() < 0.6:
        body["decal"][TOP] = decals.FIGURES + rng.integers(3 * decals.EACH)
        if rng.random() < 0.5:  # struck, not printed
            body["colour"] = (colours.white, colours.gold)[rng.integers(2)](rng) ** 2 * 0.7
            body["decal_ink"], body["metal"], body["pip_depth"] = body["colour"] * 0.7, 0.7, 4
    elif rng.random() < 0.6:
        body["pips"][TOP], body["pip_spread"] = rng.choice([1, 2, 4]), radius * 0.2
        body["pip_radius"] = radius * 0.1
        body["pip_radius"][1] = radius * rng.uniform(0.5, 0.85)
    return [body]


def ring(rng: Random) -> list[Body]:
    """A washer, a cup seen from above, or a grommet."""
    radius = rng.uniform(0.4, 1.5)
    body = _plastic(rng, (radius, radius, rng.uniform(0.05, 0.5)), rng.uniform(0.02, 0.2))
    body["shape"], body["pips"][TOP], body["pip_radius"] = DISC, 1, radius * rng.uniform(0.55, 0.9)
    body["ink"], body["pip_ring"] = colours.any_colour(rng) ** 2, rng.choice([0, 0.7, 0.85])
    return [body]


def lump(rng: Random) -> list[Body]:
    """A bead, sweet, eraser or blank cube."""
    x, y, z = rng.uniform(0.2, 0.6) * np.exp(rng.normal(0, rng.choice([0.02, 0.45]), 3))
    return [_plastic(rng, (x, y, z), rng.choice([0.05, 0.2, 1]))]


def cable(rng: Random) -> list[Body]:
    radius, colour = rng.uniform(0.06, 0.3), colours.any_colour(rng) ** 2
    bearings = np.cumsum(rng.normal(0, rng.choice([0, 0.5]), 6))
    steps = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros(6)])
    joints = np.cumsum(steps, axis=0) + np.array([-3, 0, radius])
    return [limb(joints[i], joints[i + 1], radius, colour) for i in range(5)]


def thing(rng: Random) -> list[Body]:
    makers = (
        domino,
        domino,
        domino,
        keys,
        keys,
        card,
        card,
        counter,
        counter,
        ring,
        lump,
        lump,
        cable,
    )
    return makers[rng.integers(len(makers))](rng)
