"""Random colours, as blue, green and red from 0 to 1."""

import colorsys

import numpy as np

from training.render.bodies import Array, Random

LUMA = np.array([0.114, 0.587, 0.299])


def hsv(hue: float, saturation: float, value: float) -> Array:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value)[::-1])


def white(rng: Random) -> Array:
    return hsv(rng.uniform(0.08, 0.17), rng.uniform(0, 0.6) ** 2, rng.uniform(0.75, 1))


def black(rng: Random) -> Array:
    return hsv(rng.random(), rng.uniform(0, 0.4), rng.uniform(0.04, 0.22))


def red(rng: Random) -> Array:
    return hsv(rng.normal(0, 0.015), rng.uniform(0.75, 0.97), rng.uniform(0.4, 0.95))


def vivid(rng: Random) -> Array:
    return hsv(rng.random(), rng.uniform(0.55, 0.97), rng.uniform(0.35, 1))


def muted(rng: Random) -> Array:
    return hsv(rng.random(), rng.uniform(0, 0.55), rng.uniform(0.2, 0.95))


def wood(rng: Random) -> Array:
    return hsv(rng.uniform(0.04, 0.12), rng.uniform(0.25, 0.8), rng.uniform(0.3, 0.92))


def gold(rng: Random) -> Array:
    return hsv(rng.uniform(0.09, 0.15), rng.uniform(0.35, 0.8), rng.uniform(0.7, 1))


def any_colour(rng: Random) -> Array:
    return (white, white, black, red, vivid, vivid, muted, muted, wood)[rng.integers(9)](rng)


def ink_for(rng: Random, ground: Array) -> Array:
    """A colour that a maker would print on this one."""
    while True:
        ink = (white, white, white, black, black, black, gold, red, vivid)[rng.integers(9)](rng)
        if abs((ink - ground) @ LUMA) > 0.27:
            return ink
