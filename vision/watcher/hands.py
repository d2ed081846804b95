"""Where hands are, and cups, sleeves and whatever else reaches in over the dice."""

import math
from collections import deque
from itertools import takewhile
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision import motion
from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.watcher.trails import CLEAR, NUDGE, ROLL, WARM
from vision.watcher.views import View

LINGER = 0.05  # seconds for which a place still counts as handled
STALL = 0.3  # seconds between frames, beyond which what changed says nothing of what is there
FURNITURE = 3.0  # what looks like a hand but has not stirred for this long is the table
REACH = 0.85  # die widths from a die's centre, within which a hand may be touching it
HUE = 0.07  # a change in the share of red or green that is more than a shadow makes
MEMORY = 1.0  # seconds for which each frame's changes are kept
BULK = 5  # dice that a change must be the size of, to be more than one that is smeared
FAINT = 0.2  # the detector's likelihood of a hand, at a fingertip
SMALLEST = 0.006  # the share of the picture that a hand's fingers take


class Stir(NamedTuple):
    at: float
    changed: Mask
    bulk: Floats  # for each pixel, the area of the change that reaches it from the picture's edge


class Hands:
    def __init__(self, view: View) -> None:
        self._view, self._table = view, view.thumbnail
        self._likelihood = np.zeros(view.changed.shape, np.float32)
        self._stirred_at = np.full(view.changed.shape, -np.inf)
        self._hand_at = self._stirred_at.copy()
        self._stirs: deque[Stir] = deque()
        self._fingers: deque[Mask] = deque(maxlen=2)
        self.mask = view.blank()
        self.in_view = False
        self.seen_at = -math.inf

    def note(self, likelihood: Floats, left: int, top: int, width: int, height: int) -> None:
        """Take the detector's map of hands for one rectangle of the thumbnail."""
        part = cv2.resize(likelihood, (width, height))
        self._likelihood[top : top + height, left : left + width] = part

    def see(self, view: View, spots: list[Spot]) -> None:
        """`spots` are the places where a die may be, or just was. A clear one is no hand's."""
        self._view = view
        if not (view.stirs or self.in_view):
            return
        self._stirred_at[motion.grown(view.changed, 6)] = view.at
        likelihood = self._likelihood * (self._stirred_at > view.at - FURNITURE)
        others = view.changed.copy() if view.stirs and view.interval < STALL else view.blank()
        solid = view.blank()
        if likelihood.max() > FAINT or others.mean() > SMALLEST:
            unlike, lighter = _against(self._table, view.thumbnail)
            likelihood *= unlike  # wood passes for skin, but it was there before
            if not view.is_relit:  # a lamp recolours everything
                solid = (_recoloured(view) | lighter) & motion.grown(others, 3)
        self._fingers.append(likelihood > FAINT)
        dice = [spot for spot in spots if spot.heat > CLEAR]
        for spot in dice:
            solid[view.around(spot, 0.7)] = others[view.around(spot, 0.7)] = False
        plain = solid.copy()  # of any die, even a blurred one on its way over the edge
        for spot in spots:
            plain[view.around(spot, 0.8)] &= spot.heat < WARM
        hand = _hand(likelihood, solid, plain, (dice[0].size * view.scale) ** 2 if dice else 0)
        self._hand_at[hand] = view.at
        self._stirs.append(Stir(view.at, view.changed, _bulk(others, hand)))
        while view.at - self._stirs[0].at > MEMORY:
            self._stirs.popleft()
        self.mask = self._hand_at >= view.at - LINGER
        self.in_view = bool(self.mask.any())
        self.seen_at = view.at if self.in_view else self.seen_at

    def remember_the_table(self) -> None:
        if not self.in_view:
            self._table = self._view.thumbnail

    def near(self, spot: Spot, reach: float = REACH) -> bool:
        return self.in_view and bool(self.mask[self._view.around(spot, reach)].any())

    def grips(self, spot: Spot) -> bool:
        """Whether the detector itself saw fingers there just now. A shadow is not enough."""
        return any(fingers[self._view.around(spot, REACH)].any() for fingers in self._fingers)

    def may_reach(self, spot: Spot) -> bool:
        """Whether a hand, or anything as large, was near just now. It may have been a shadow."""
        recent = (stir for stir in self._stirs if stir.at > self._view.at - 0.15)
        return self.near(spot) or any(self._reaches(stir, spot) for stir in recent)

    def way_to(self, spot: Spot) -> tuple[float, float] | None:
        """How far something came to a place by itself, in die widths, and from when.

        This is told from the changes alone, for a die that the detector lost against the cloth.
        """
        view = self._view
        alone = list(takewhile(lambda stir: not self._reaches(stir, spot), reversed(self._stirs)))
        times = [stir.at for stir in alone if view.fills(stir.changed, spot)]
        if len(times) < 2:
            return None
        # A lamp that blinks changes one place, but a die that rolls in changes others first.
        around = view.around(spot, 3)
        swept = np.logical_or.reduce(
            [stir.changed[around] for stir in alone if stir.at <= times[-1]]
        )
        is_far = np.count_nonzero(swept) > 2 * (spot.size * view.scale) ** 2
        return NUDGE if is_far else ROLL, times[-1]

    def _reaches(self, stir: Stir, spot: Spot) -> bool:
        bulk = stir.bulk[self._view.around(spot, 1.3)].max(initial=0)
        return bool(bulk > BULK * (spot.size * self._view.scale) ** 2)


def _hand(likelihood: Floats, solid: Mask, plain: Mask, die_area: float) -> Mask:
    """Fingers are fainter than their arm, so a faint blob with a clear core counts whole.

    The detector misses many a real hand, so a large thing that moves at the edge counts too.
    """
    either, least = solid | (likelihood > FAINT), SMALLEST * solid.size
    if not either.any():
        return either
    blobs, at_edge = _blobs(either)
    cores, moving = (
        np.bincount(blobs[m], minlength=len(at_edge)) for m in (likelihood > 0.5, plain)
    )
    is_hand = (cores >= least) | (at_edge & (moving >= max(2 * least, 3 * die_area)))
    return np.asarray(is_hand[blobs] & either)


def _bulk(changed: Mask, hand: Mask) -> Floats:
    either = changed | hand
    blobs, at_edge = _blobs(either)
    areas = (np.bincount(blobs[changed], minlength=len(at_edge)) * at_edge).astype(np.float32)
    areas[blobs[hand]] = hand.size
    return np.asarray(areas[blobs] * either)


def _blobs(mask: Mask) -> tuple[NDArray[np.int32], Mask]:
    """A number for each patch of a mask, and for each number, whether it touches the edge."""
    count, labels = cv2.connectedComponents(motion.grown(mask, 2).view(np.uint8))
    blobs, at_edge = np.asarray(labels, np.int32), np.zeros(count, bool)
    at_edge[np.concatenate([blobs[0], blobs[-1], blobs[:, 0], blobs[:, -1]])] = True
    return blobs, at_edge


def _against(table: Floats, now: Floats) -> tuple[Mask, Mask]:
    """Where a picture is not the table in any light, and where it is lighter, unlike a shadow."""
    gains = [motion.middle((now[::2, ::2, c] + 4) / (table[::2, ::2, c] + 4)) for c in range(3)]
    table, summed = cast(Floats, cv2.transform(table, np.diag(gains))), np.ones((1, 3), np.float32)
    apart, above = (
        cv2.blur(cv2.transform(part, summed), (3, 3))
        for part in (cv2.absdiff(table, now), now - 1.1 * table)
    )
    least = 4 * motion.faintest(now)
    return motion.grown(np.asarray(apart > least), 1), np.asarray(above > least)


def _recoloured(view: View) -> Mask:
    """Where the colour has changed, as it does not under a shadow."""
    now, before = _hues(view.thumbnail), _hues(view.before)
    reds, greens = (a - b for a, b in zip(now, before, strict=True))
    change = np.maximum(np.abs(reds - motion.middle(reds)), np.abs(greens - motion.middle(greens)))
    return np.asarray(change > max(HUE, 4 * motion.middle(change)))


def _hues(picture: Floats) -> tuple[Floats, Floats]:
    """The shares of red and of green in each pixel. The darkest are drawn towards grey."""
    blue, green, red = cv2.split(cv2.blur(picture, (3, 3)) + 5)
    light = blue + green + red
    return cast(Floats, red / light), cast(Floats, green / light)
