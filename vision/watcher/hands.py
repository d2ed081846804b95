"""Where hands are, and cups, sleeves and whatever else reaches in over the dice."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision import motion
from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.watcher.views import STALL, View

CLEAR = 0.6  # detector heat that is seldom anything but a die
WARM = 0.35  # and that is worth following among clear dice
FAINT = 0.2  # the detector's likelihood of a hand, at a fingertip
TOUCH = 0.85  # die widths from a die's centre, within which a hand may be holding it
FURNITURE = 3.0  # seconds for which what looks like a hand must lie still, to be the table
HUE = 0.07  # a change in the share of red or green that is more than a shadow makes
BULK = 5  # dice that a change must be the size of, to be more than one that is smeared
SMALLEST = 0.006  # the share of the picture that a hand's fingers take
LINGER, TRAIL = 0.05, 0.15  # seconds for which a hand, and anything as large, still count


class Hands:
    def __init__(self, view: View) -> None:
        self._view = view
        self._likelihood = np.zeros(view.changed.shape, np.float32)
        self._hand_at, self._bulk_at = (np.full(view.changed.shape, -np.inf) for _ in range(2))
        self._stirred_at = self._hand_at.copy()
        self._distance = np.full(view.changed.shape, np.inf, np.float32)
        self.mask = view.blank()
        self.unlike = view.blank()  # where the picture is not the table, in any light
        self.bulk = view.blank()  # the hands, and large changes from the edge, which may be shadows

    def note(self, likelihood: Floats, left: int, top: int, width: int, height: int) -> None:
        """Take the detector's map of hands for one rectangle of the thumbnail."""
        part = cv2.resize(likelihood, (width, height))
        self._likelihood[top : top + height, left : left + width] = part

    def see(self, view: View, table: Floats, spots: list[Spot], die_size: float) -> None:
        """`spots` are the places where a die may be, or just was. A clear one is no hand's."""
        self._view = view
        if not (view.stirs or self.bulk.any()):
            return
        self._stirred_at[motion.grown(view.changed, 6)] = view.at
        is_alive = self._stirred_at > view.at - FURNITURE
        likelihood = self._likelihood * is_alive
        others = view.changed.copy() if view.unseen < STALL else view.blank()
        solid, least = view.blank(), SMALLEST * others.size
        self.unlike, lighter = _against(table, view.thumbnail)
        likelihood *= self.unlike  # wood passes for skin, but it was there before
        if self.unlike.mean() > SMALLEST:
            recoloured, skin = _recoloured(view, table)
            solid = (recoloured | lighter) & motion.grown(others, 3) | skin & self.unlike & is_alive
        for spot in spots:
            solid[view.around(spot, 0.8)] = False
            others[view.around(spot, 0.7)] &= spot.heat < CLEAR
        # Fingers are fainter than their arm, so a faint blob with a clear core counts whole. The
        # detector misses many a real hand, so a large thing that moves at the edge counts too.
        either, die_area = solid | (likelihood > FAINT), (die_size * view.scale) ** 2
        blobs, at_edge = _blobs(either)
        cores, moving = (_areas(blobs, mask, at_edge) for mask in (likelihood > 0.5, solid))
        is_hand = (cores >= least) | (at_edge & (moving >= max(2 * least, 3 * die_area)))
        hand = is_hand[blobs] & either
        blobs, at_edge = _blobs(others | hand)
        is_bulk = at_edge & (_areas(blobs, others, at_edge) > BULK * die_area)
        is_bulk[blobs[hand]] = True
        self._hand_at[hand] = self._bulk_at[is_bulk[blobs] & (others | hand)] = view.at
        self.mask, self.bulk = self._hand_at >= view.at - LINGER, self._bulk_at >= view.at - TRAIL
        self._distance = cast(
            Floats, cv2.distanceTransform((~self.mask).view("u1"), cv2.DIST_L2, 3)
        )

    def clearance(self, spot: Spot) -> float:
        """The die widths from a die's centre to the nearest hand, up to 3."""
        apart = self._distance[self._view.around(spot, 0.1)].min(initial=1e3)
        return min(float(apart) / (spot.size * self._view.scale), 3)

    def hold(self, spot: Spot) -> bool:
        return self.clearance(spot) < TOUCH

    def reach(self, spot: Spot, widths: float = 1.3) -> bool:
        """Whether a hand, or anything as large, was near just now."""
        return bool(self.bulk[self._view.around(spot, widths)].any())


def _blobs(mask: Mask) -> tuple[NDArray[np.int32], Mask]:
    """A number for each patch of a mask, and for each number, whether it touches the edge."""
    count, labels = cv2.connectedComponents(motion.grown(mask, 2).view(np.uint8))
    blobs, at_edge = np.asarray(labels, np.int32), np.zeros(count, bool)
    at_edge[np.concatenate([blobs[0], blobs[-1], blobs[:, 0], blobs[:, -1]])] = True
    return blobs, at_edge


def _areas(blobs: NDArray[np.int32], mask: Mask, each: Mask) -> NDArray[np.intp]:
    return np.bincount(blobs[mask], minlength=len(each))


def _against(table: Floats, now: Floats) -> tuple[Mask, Mask]:
    """Where a picture is not the table in any light, and where it is lighter, unlike a shadow."""
    gains = [motion.middle((now[::2, ::2, c] + 4) / (table[::2, ::2, c] + 4)) for c in range(3)]
    table, summed = cast(Floats, cv2.transform(table, np.diag(gains))), np.ones((1, 3), np.float32)
    apart, above = (
        cv2.blur(cv2.transform(part, summed), (3, 3))
        for part in (cv2.absdiff(table, now), now - 1.3 * table)
    )
    least = max(4 * motion.faintest(now), 3 * motion.middle(cast(Floats, apart), 0.3))  # noise
    return motion.grown(np.asarray(apart > least), 1), np.asarray(above > least)


def _recoloured(view: View, table: Floats) -> tuple[Mask, Mask]:
    """Where the hue has just changed, unlike a shadow's, and where the table is less red."""
    now = _hues(view.thumbnail)
    change = np.maximum(*(np.abs(each - motion.middle(each)) for each in now - _hues(view.before)))
    redder, least = now[0] - _hues(table)[0], max(HUE, 4 * motion.middle(change))
    return change > least, redder > least + motion.middle(redder, 0.3)


def _hues(picture: Floats) -> Floats:
    """The shares of red and of green in each pixel. The darkest are drawn towards grey."""
    blue, green, red = cv2.split(cv2.blur(picture, (3, 3)) + 5)
    return cast(Floats, np.stack([red, green]) / (blue + green + red))
