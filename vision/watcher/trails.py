"""The way that one thing which may be a die has come, and whether it came by itself."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from vision.motion import Shift
from vision.reader.detector import Spot
from vision.reading import Image
from vision.scaling import cut, shrink
from vision.watcher.views import View

WINDOW, PLAY = 32, 5  # pixels across the patch around a die, and how far the die may shift in it
WINDOW_SIZES = 1.35  # the patch's width, in die widths
ALIKE = 0.88  # correlation between two pictures of a die that has not turned
CLEAR = 0.6  # detector heat that is seldom anything but a die
WARM = 0.35  # and that is worth following among clear dice
CREEP = 2.5  # die widths a second: a swaying camera, or the last of a slide
TUMBLE = 8  # die widths that a second of turning on the spot is worth
ROLL = 1.0  # die widths that one die at least must cover by itself, to have been thrown
NUDGE = 3.0  # die widths that a push may send a die without making it a throw
SETTLED = 5  # looks, after which a thing is still for as long as nothing changes round it
FASTEST = 70  # die widths a second that a thrown die may cover


def patch(image: Image, spot: Spot) -> Image:
    side = spot.size * WINDOW_SIZES
    grey = cv2.cvtColor(
        shrink(cut(image, spot.x, spot.y, side, side), WINDOW, WINDOW), cv2.COLOR_BGR2GRAY
    )
    return np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.uint8)


def find_again(look: Image, image: Image, near: Spot, alike: float = ALIKE) -> Spot | None:
    """Where a die that looked like this is now, if it is close by and has not turned.

    Correlation ignores brightness, so shadows, LEDs and exposure jumps do not count as motion.
    """
    scores = cv2.matchTemplate(
        patch(image, near), look[PLAY:-PLAY, PLAY:-PLAY], cv2.TM_CCOEFF_NORMED
    )
    _, best, _, (across, down) = cv2.minMaxLoc(scores)
    if best < alike:
        return None
    step = near.size * WINDOW_SIZES / WINDOW
    return moved(near, ((across - PLAY) * step, (down - PLAY) * step))


def moved(spot: Spot, shift: Shift) -> Spot:
    return Spot(spot.x + shift[0], spot.y + shift[1], spot.width, spot.height, spot.heat)


def is_by_edge(spot: Spot, widths: float, image: Image) -> bool:
    """Whether a spot's centre is within so many die widths of the picture's edge, or beyond it."""
    side = 2 * widths * spot.size
    return not replace(spot, width=side, height=side).is_inside(image)


@dataclass(eq=False)
class Course:
    """Where a thing has been, and where it is going."""

    spot: Spot
    look: Image  # its patch when it last moved
    path: list[Spot]  # where it has been, thinned out
    first_seen: float
    moved_at: float
    seen_at: float
    velocity: tuple[float, float] = (0, 0)
    still_looks: int = 0

    def heading_for(self, at: float) -> Spot:
        across, down = (speed * (at - self.seen_at) for speed in self.velocity)
        return moved(self.spot, (across, down))

    def mismatch(self, spot: Spot, at: float) -> float:
        """How poor a next sighting a spot makes: far from where it was heading, or faint."""
        faintness = 2 - spot.heat - self.spot.heat
        return self.heading_for(at).distance(spot) / self.spot.size + 3 * faintness


@dataclass(eq=False)
class Trail(Course):
    held: bool = False  # a hand was near when it last moved
    rolled: float = 0  # die widths covered, or tumbled, with no hand near
    heat: float = 0  # the most that the detector gave it with no hand near
    rolled_from: float = math.inf  # when it first moved by itself
    read_at: float = -math.inf

    @classmethod
    def new(cls, spot: Spot, image: Image, at: float, held: bool) -> Self:
        return cls(
            spot, patch(image, spot), [spot], at, at, at, held=held, heat=spot.heat * (not held)
        )

    def lies_still(self, view: View) -> bool:
        """Whether it lies as it did, in a picture that may have shifted."""
        image, shift, at = view.image, view.shift, view.at
        if (
            self.still_looks > SETTLED
            and not any(shift)
            and not view.changed[view.around(self.spot)].any()
        ):
            self.seen_at = at
            return True
        allowed = self.spot.size * (0.05 + CREEP * (at - self.seen_at))
        for near in dict.fromkeys((moved(self.spot, shift), self.spot)):
            found = find_again(self.look, image, near)
            if found and (self.still_looks > 1 or found.distance(near) <= allowed):
                self.spot, self.seen_at, self.velocity = found, at, (0, 0)
                self.still_looks += 1
                return True
        self.spot, self.still_looks = moved(self.spot, shift), 0
        return False

    def could_reach(self, spot: Spot, view: View) -> bool:
        reach = min(0.6 + FASTEST * (view.at - self.seen_at), 6) * self.spot.size
        if is_by_edge(self.spot, 1, view.image) and not is_by_edge(self.path[0], 1, view.image):
            reach = min(reach, 1.5 * self.spot.size)  # it has likelier gone out than bounced far
        return self.spot.distance(spot) < reach and 0.5 < spot.size / self.spot.size < 2

    def extend(self, spot: Spot, view: View, held: bool, in_reach: bool) -> None:
        """It is next seen at `spot`: `held` by a hand, or `in_reach` of what may be one."""
        image, at = view.image, view.at
        elapsed = max(at - self.seen_at, 1e-3)
        self.velocity = (spot.x - self.spot.x) / elapsed, (spot.y - self.spot.y) / elapsed
        if not held:
            self.heat = max(self.heat, spot.heat)
        step = spot.distance(self.spot) / spot.size
        # What comes out from under a hand may be something else, and a fingertip can pass for a
        # faint die, so near one only a plain die that plainly moves earns anything.
        was_followed = at - self.seen_at < view.elapsed + 1e-6
        is_plain = was_followed and min(spot.heat, self.spot.heat) > 0.5 and step > 0.15
        if not held and (is_plain or not (in_reach or self.held)):
            self.rolled += max(step, TUMBLE * min(elapsed, 0.08))
            self.rolled_from = min(self.rolled_from, self.seen_at)
        if len(self.path) < 40 and spot.distance(self.path[-1]) > spot.size:
            self.path.append(spot)
        self.spot, self.look, self.held = spot, patch(image, spot), held
        self.moved_at = self.seen_at = at

    def start_afresh(self) -> None:
        """What it has done so far is accounted for."""
        self.path, self.rolled, self.rolled_from = [self.spot], 0, math.inf
