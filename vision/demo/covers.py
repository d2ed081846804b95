"""Dice that are never seen to roll: a hand sets them down, or a cup is lifted off them."""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from vision.demo.rolls import Roll
from vision.demo.sprites import load, paste
from vision.reading import Image

COVERS = ("placed", "cup")
MIDDLE, AWAY = (500, 400), (120, 1150)  # where the dice are left, and where the hand comes from
APART = 92  # pixels between dice
REACH, STAY = 0.6, 0.35  # seconds to come or go, and over each place
LEATHER, RIM = (35, 62, 110), (22, 40, 74)


@dataclass(frozen=True)
class Cover:
    times: tuple[float, ...]
    places: tuple[tuple[float, float], ...]  # where the hand is at each time
    radius: int  # of the cup in it, or 0

    def draw(self, picture: Image, at: float) -> None:
        if self.times[0] < at < self.times[-1]:
            x, y = (round(np.interp(at, self.times, way)) for way in zip(*self.places, strict=True))
            if self.radius:
                cv2.circle(picture, (x, y), self.radius, RIM, -1, cv2.LINE_AA)
                cv2.circle(picture, (x, y - 12), self.radius * 4 // 5, LEATHER, -1, cv2.LINE_AA)
            paste(picture, _hand(), x + 22, y)


def covered(rolls: list[Roll], way: str, at: float) -> tuple[list[Roll], Cover]:
    """The same dice, lying close together from the moment when they are hidden."""
    across = math.ceil(math.sqrt(len(rolls)))
    corner = np.array(MIDDLE) - APART * np.array([across - 1, (len(rolls) - 1) // across]) / 2
    spots = [corner + APART * np.array([n % across, n // across]) for n in range(len(rolls))]
    places = [(float(x), float(y)) for x, y in spots]
    stops = [MIDDLE] if way == "cup" else places
    arrivals = [at + REACH + 1.5 * STAY * n for n in range(len(stops))]
    lying = [
        replace(roll, distance=x, lane=y, starts=arrivals[n % len(stops)] + STAY / 2, lasts=1e-6)
        for n, (roll, (x, y)) in enumerate(zip(rolls, places, strict=True))
    ]
    times = [at, *(t + stay for t in arrivals for stay in (0, STAY)), arrivals[-1] + STAY + REACH]
    radius = round(math.dist(places[0], MIDDLE) + 0.9 * APART) * (way == "cup")
    path = (AWAY, *(stop for stop in stops for _ in range(2)), AWAY)
    return lying, Cover(tuple(times), path, radius)


@cache
def _hand() -> Image:
    return load("hand-1-palm.webp")
