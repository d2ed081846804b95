"""Random makes of pipped dice."""

import numpy as np

from training.render import colours, decals
from training.render.bodies import BOX_ACROSS, BOX_UPWARD, TOP, Array, Body, Random, box


def finish(rng: Random, die: Body, colour: Array | None = None) -> None:
    """Give a die its material and ink: plain, marbled, speckled, wooden or clear."""
    if colour is None:
        makes = (colours.white, colours.white, colours.red, colours.vivid, colours.any_colour)
        colour = makes[rng.integers(5)](rng)
    ink = colours.ink_for(rng, colour)
    die["colour"], die["ink"], die["decal_ink"] = colour**2, ink**2, ink**2
    die["gloss"], die["shine"] = rng.uniform(0.05, 1.1), np.exp(rng.uniform(2, 5.3))
    die["pip_depth"] = rng.choice([0, 0.4, 0.8, 1.3, 1.8]) * rng.uniform(0.7, 1.2)
    die["pip_metal"] = rng.random() * (ink @ colours.LUMA > 0.5 and rng.random() < 0.3)
    if colour @ colours.LUMA < 0.42 and rng.random() < 0.3:  # gilt or silvered pips
        ink = colours.gold(rng) * rng.uniform(0.65, 1)
        die["ink"], die["pip_metal"], die["pip_depth"] = (
            ink**2,
            rng.uniform(0.3, 1),
            rng.uniform(0.5, 1.5),
        )
    die["vein_seed"] = rng.uniform(0, 16)
    material, pale = rng.random(), colour.min() > 0.6
    if material < (0.04 if pale else 0.3):
        die["clear"] = rng.uniform(0.4, 1)
        if pale or rng.random() < 0.85:
            die["ink"] = die["decal_ink"] = (colours.black if pale else colours.white)(rng) ** 2
    elif material < (0.14 if pale else 0.58):
        other = colours.any_colour(rng) if rng.random() < 0.45 else colour * rng.uniform(0.3, 1.7)
        if abs((other - ink) @ colours.LUMA) < 0.15:
            other = (other + colour) / 2
        die["vein"], die["vein_contrast"] = other.clip(0, 1) ** 2, rng.uniform(0.5, 2.5)
        die["vein_scale"] = rng.choice([1.5, 2.5, 4, 7, 18]) * np.exp(rng.normal(0, 0.4, 3))
    elif material > 0.9:  # grime, or glitter
        die["vein"], die["vein_contrast"] = (colour * rng.uniform(0.45, 1.4)).clip(0, 1) ** 2, 6
        die["vein_scale"], die["vein_rarity"] = rng.uniform(6, 16), rng.uniform(0.4, 0.7)
    elif material > 0.8 and not pale:
        die["metal"] = rng.uniform(0.3, 1)


def pipped(rng: Random, size: float = 1, colour: Array | None = None) -> Body:
    die = box(np.full(3, size / 2), size * rng.choice([0.02, 0.05, 0.09, 0.13, 0.2]), (0, 0, 0))
    die["kind"] = 6
    finish(rng, die, colour)
    spread = rng.uniform(0.2, 0.3)
    if rng.random() < 0.5:  # ball corners leave a round face, with less room for pips
        die["ball"], spread = size * rng.uniform(0.66, 0.78), rng.uniform(0.18, 0.255)
        die["rounding"] = size * rng.uniform(0.02, 0.1)
    spread = min(spread, 0.42 - die["rounding"] / size * 0.9)
    spread = min(spread, 0.53 * ((die["ball"] / size) ** 2 - 0.25) ** 0.5)
    radius = min(rng.uniform(0.062, 0.125), spread * 0.56)
    die["pip_spread"], die["pip_radius"] = spread * size, radius * size
    die["six_spread"] = spread * size * np.array([rng.uniform(0.8, 1), rng.uniform(1, 1.13)])
    style = rng.random()
    if style < 0.07:  # casino dice: razor edges, and big pips filled flush
        die["rounding"], die["ball"], die["pip_depth"] = 0.01, size, 0
        die["pip_radius"], spread = size * rng.uniform(0.1, 0.135), size * rng.uniform(0.28, 0.33)
        die["pip_spread"] = die["six_spread"] = spread
    elif style < 0.32:
        die["pip_radius"][1] = size * rng.uniform(0.12, 0.24)
        if rng.random() < 0.5:  # as made in East Asia, with a fat, upright two
            die["pip_radius"][2] = size * rng.uniform(0.095, 0.135)
            die["two_spread"] = die["pip_radius"][2] * rng.uniform(1.3, 1.8)
        if die["colour"].min() > 0.3 and rng.random() < 0.7:  # the big red one, and often four
            die["ink"][[1, 4] if rng.random() < 0.6 else [1]] = colours.red(rng) ** 2
    if rng.random() < 0.03:
        die["pip_ring"] = rng.uniform(0.5, 0.7)
    if rng.random() < 0.03:
        die["ink"] = [colours.ink_for(rng, die["colour"] ** 0.5) ** 2 for _ in range(7)]
    show(rng, die, int(rng.integers(1, 7)))
    return die


def _draw_pips_in(rng: Random, die: Body, room: float) -> None:
    """Fit the pips within a circle of this radius."""
    spread = room * rng.uniform(0.42, 0.54)
    die["pip_spread"], die["two_spread"] = spread, 0
    die["six_spread"] = spread * np.array([rng.uniform(0.85, 1), rng.uniform(1, 1.1)])
    die["pip_radius"] = spread * rng.uniform(0.3, 0.48)
    die["pip_radius"][1] *= rng.choice([1, 1, 1, rng.uniform(1, 1.8)])


def restyle(rng: Random, die: Body) -> None:
    """Make a pipped die a rarer sort: all but round, with inset discs, small pips, or a crest."""
    size, luck = 2 * die["half"][0], rng.random()
    if luck < 0.68:  # the fewer its pips, the more a round face is like a bead or a button
        show(rng, die, int(rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 6])))
    if luck < 0.33:
        die["ball"], die["decal"][:6] = size * rng.uniform(0.51, 0.65), 0
        _draw_pips_in(rng, die, size * rng.uniform(0.33, 0.43))
    elif luck < 0.68:
        face = min(size / 2 - die["rounding"] / 2, (die["ball"] ** 2 - size**2 / 4) ** 0.5)
        die["decal_size"] = face * rng.uniform(0.75, 1)
        _draw_pips_in(rng, die, die["decal_size"])
        die["decal"][:6] = decals.DISCS + rng.integers(decals.EACH)
        if rng.random() < 0.7:
            disc = colours.any_colour(rng)
            die["decal_ink"], die["ink"] = disc**2, colours.ink_for(rng, disc) ** 2
        else:
            die["decal_ink"] = die["colour"] * rng.uniform(0.4, 0.85)
    elif luck < 0.8:
        die["pip_radius"] = size * rng.uniform(0.042, 0.065)
    else:
        face = TOP if rng.random() < 0.75 else rng.integers(4)
        sort = decals.CRESTS if rng.random() < 0.55 else decals.WORDS
        die["pips"][face], die["decal"][face] = 0, sort + rng.integers(decals.EACH)
        die["decal_size"], die["decal_ink"] = size * rng.uniform(0.3, 0.44), die["ink"][0]


def show(rng: Random, die: Body, value: int, face: int = 4) -> None:
    """Number a die's faces, opposite ones adding to seven, so that `face` shows `value`."""
    others = [low for low in rng.permutation(3) + 1 if low not in (value, 7 - value)]
    pairs = [(low, 7 - low)[:: 1 if rng.random() < 0.5 else -1] for low in others]
    pairs.insert(face // 2, (7 - value, value) if face % 2 else (value, 7 - value))
    die["pips"][:6] = np.ravel(pairs)
    turned = rng.random((6, 1)) < 0.5
    die["across"][:6] = np.where(turned, BOX_UPWARD, BOX_ACROSS)
