"""Follows each die from frame to frame, and judges die by die when it rests."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.reader.detector import Spot
from vision.reader.vertical import TopDirection
from vision.reading import Die, Image
from vision.scaling import cut, shrink

WINDOW, PLAY = 32, 5  # pixels across the patch around a die, and how far the die may shift in it
WINDOW_SIZES = 1.35  # the patch's width, in die widths
ALIKE = 0.88  # correlation between two pictures of a die that has not turned
CLEAR = 0.6  # detector heat that is seldom anything but a die
CREEP = 2.5  # die widths a second: a swaying camera, or the last of a slide
TUMBLE = 8  # die widths that a second of turning on the spot is worth
ROLL = 1.0  # die widths that one die at least must cover by itself, to have been thrown
FASTEST = 70  # die widths a second that a thrown die may cover


def patch(image: Image, spot: Spot) -> Image:
    side = spot.size * WINDOW_SIZES
    grey = cv2.cvtColor(
        shrink(cut(image, spot.x, spot.y, side, side), WINDOW, WINDOW), cv2.COLOR_BGR2GRAY
    )
    return np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.uint8)


def find_again(look: Image, image: Image, near: Spot) -> Spot | None:
    """Where a die that looked like this is now, if it is close by and has not turned.

    Correlation ignores brightness, so shadows, LEDs and exposure jumps do not count as motion.
    """
    scores = cv2.matchTemplate(
        patch(image, near), look[PLAY:-PLAY, PLAY:-PLAY], cv2.TM_CCOEFF_NORMED
    )
    _, best, _, (across, down) = cv2.minMaxLoc(scores)
    if best < ALIKE:
        return None
    step = near.size * WINDOW_SIZES / WINDOW
    return replace(near, x=near.x + (across - PLAY) * step, y=near.y + (down - PLAY) * step)


@dataclass(eq=False)
class Track:
    spot: Spot
    look: Image  # its patch when it last moved
    path: list[Spot]  # where it has been, thinned out
    first_seen: float
    moved_at: float
    seen_at: float
    velocity: tuple[float, float] = (0, 0)
    still_looks: int = 0
    unseen: bool = False  # the last look did not find it
    covered_at: float = -math.inf  # when a hand last hid it
    old: bool = False  # it was there already in the look before it was noticed
    free: bool = False  # it has moved with no hand near
    held: bool = False  # a hand was near when it last moved
    best: tuple[Spot, Image] | None = None  # the clearest sight of it on the move
    rolled: float = 0  # die widths covered, or tumbled, with no hand near
    die: Die | None = None  # the latest reading
    bob: TopDirection | None = None  # which way is up, by that reading
    presence: float = 1  # until it has been read
    read_at: float = -math.inf
    agreed: int = 0  # readings in a row that were sure of one value
    settled: bool = False  # at rest and read
    lying: bool = False  # settled, and no part of the throw under way

    @classmethod
    def new(cls, spot: Spot, image: Image, at: float, held: bool) -> "Track":
        best = None if held else (spot, image)
        return cls(spot, patch(image, spot), [spot], at, at, at, held=held, best=best)

    def stay(self, image: Image, spots: list[Spot], at: float) -> bool:
        """Whether it lies as it did. A settled die may slide, so long as it does not turn."""
        found = find_again(self.look, image, self.spot)
        if found is None and self.settled:
            near = min(spots, key=self.spot.distance, default=None)
            if near and near.distance(self.spot) < 0.8 * self.spot.size:
                found = find_again(self.look, image, replace(self.spot, x=near.x, y=near.y))
        if found is None:
            return False
        allowed = self.spot.size * (0.05 + CREEP * (at - self.seen_at))
        if not self.settled and found.distance(self.spot) > allowed:
            return False
        self.spot, self.seen_at, self.velocity = found, at, (0, 0)
        self.still_looks += 1
        if self.still_looks == 1 and not self.settled:
            self._reframe(image, spots)
        return True

    def _reframe(self, image: Image, spots: list[Spot]) -> None:
        """Its box and its look were taken on the move, when it was a blur."""
        self.spot = next((spot for spot in spots if spot.is_same(self.spot)), self.spot)
        self.look = patch(image, self.spot)

    def explains(self, spot: Spot) -> bool:
        """Whether a spot is this thing again, or a part of this die, or a frame around it."""
        return spot.overlaps(self.spot) if self.is_die else spot.is_same(self.spot)

    def stands_for(self, other: "Track") -> bool:
        """Whether another track is on this same die, or on one that carries it."""
        carried = self.die is not None and other.die is not None and self.die.speaks_for(other.die)
        return carried or self.explains(other.spot)

    def heading_for(self, at: float) -> Spot:
        across, down = (speed * (at - self.seen_at) for speed in self.velocity)
        return replace(self.spot, x=self.spot.x + across, y=self.spot.y + down)

    def mismatch(self, spot: Spot, at: float) -> float:
        """How poor a next sighting a spot makes: far from where it was heading, or faint."""
        return self.heading_for(at).distance(spot) / self.spot.size + 3 * (
            2 - spot.heat - self.spot.heat
        )

    def could_reach(self, spot: Spot, at: float) -> bool:
        reach = min(0.6 + FASTEST * (at - self.seen_at), 4 if self.unseen else 5) * self.spot.size
        return self.spot.distance(spot) < reach and 0.5 < spot.size / self.spot.size < 2

    def move(self, spot: Spot, image: Image, at: float, free: bool) -> None:
        elapsed = max(at - self.seen_at, 1e-3)
        self.velocity = (spot.x - self.spot.x) / elapsed, (spot.y - self.spot.y) / elapsed
        step = spot.distance(self.spot) / spot.size
        self.held, self.unseen = not free, False
        if free and (self.best is None or spot.heat > self.best[0].heat):
            self.best = spot, image
        if self.covered:  # what comes out from under a hand may be something else
            self.free = self.rolled >= ROLL
        elif free:
            self.free = True
            self.rolled += max(step, TUMBLE * min(elapsed, 0.08))
        if len(self.path) < 40 and spot.distance(self.path[-1]) > spot.size:
            self.path.append(spot)
        self.spot, self.look = spot, patch(image, spot)
        self.moved_at = self.seen_at = at
        if spot.heat > CLEAR:
            self.presence = 1
        self.still_looks, self.agreed, self.die, self.settled = 0, 0, None, False

    def settle_in_doubt(self, doubt: str) -> None:
        if self.die:
            self.die, self.settled = replace(self.die, doubt=self.die.doubt or doubt), True

    @property
    def travelled(self) -> bool:
        """Whether it has come two die widths or more."""
        return len(self.path) > 2

    @property
    def covered(self) -> bool:
        return self.covered_at > self.seen_at

    @property
    def is_die(self) -> bool:
        return self.die is not None and self.presence >= 0.5

    @property
    def level(self) -> int:
        return self.die.level if self.die else 0

    @property
    def value(self) -> int | None:
        return self.die.value if self.die else None


def tops_of(tracks: list[Track]) -> list[Die]:
    """The uncovered dice among the tracks, left to right, boxed where they are now."""
    dice = []
    for track in tracks:
        if track.die and track.is_die:
            left, top, right, bottom = track.spot.box
            dice.append(replace(track.die, box=(max(left, 0), max(top, 0), right, bottom)))
    return sorted(dice, key=lambda die: die.centre)


def dice_of(tracks: list[Track]) -> tuple[Die, ...]:
    return tuple(die for top in tops_of(tracks) for die in top.pile)
