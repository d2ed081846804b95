"""Follows whatever moves, to gather the evidence that chooses between accounts."""

import math
from statistics import median

import cv2

from vision import motion
from vision.reader import Reader
from vision.reader.detector import Spot
from vision.reading import Image
from vision.watcher.falls import Falls
from vision.watcher.hands import STALL, Hands
from vision.watcher.trails import CLEAR, ROLL, WARM, Trail, find_again, moved, patch
from vision.watcher.views import View

LOST = 0.3  # seconds that a moving die may go unseen
# Seconds between frames in which dice can roll to rest unseen, but can hardly be set down.
BLINK = (0.1, 1.6)
LEEWAY = 1.4  # times larger or smaller than it is told, at which the detector finds dice as well
USUAL, FINEST = 18, 26  # dice across a square picture: until their size is known, and at most


class Follower:
    def __init__(self, reader: Reader, view: View, scenery: Image | None) -> None:
        self._reader, self._last = reader, view
        self.scenery = scenery  # the picture when nothing was last under way
        self.die_size: float | None = None  # in pixels, once dice have been read
        self.hands = Hands(view)
        self.trails: list[Trail] = []
        self.falls = Falls()
        self.rolled_at = -math.inf  # when a die last moved by itself

    def look(self, view: View) -> None:
        image, at = view.image, view.at
        moving = [t for t in self.trails if not t.lies_still(view)]
        still = [trail for trail in self.trails if trail not in moving]
        spots = self._glance(view, moving)
        self.hands.see(view, [*spots, *(t.spot for t in moving)])
        for trail in still:
            if trail.still_looks == 1:  # its box and its look were taken when it was a blur
                trail.spot = next(filter(trail.spot.is_same, spots), trail.spot)
                trail.look = patch(image, trail.spot)
        spots = [s for s in self._likely(view, spots) if not any(t.spot.overlaps(s) for t in still)]
        spots = [spot for spot in spots if not self._was_there(spot, view, moving)]
        lost = self._extend(view, moving, spots) if view.interval < STALL else moving
        for spot in spots:
            self._begin(spot, view)
        just_lost = [trail for trail in lost if trail.seen_at == self._last.at]
        self.falls.see(view, self.trails, just_lost, self.hands)
        for trail in lost:
            trail.held |= self.hands.near(trail.spot)
            if at - trail.seen_at > LOST or view.interval >= STALL:
                self.trails.remove(trail)
        if any(t.moved_at == at and t.rolled >= ROLL and not t.held for t in self.trails):
            self.rolled_at = at
        self._last = view

    def forget(self, dice: list[Trail]) -> None:
        """All that has moved so far is accounted for. What lies still and is no die is dropped."""
        self.trails = [t for t in self.trails if t in dice or t.read_at < t.moved_at]
        self.falls, self.rolled_at = Falls(), -math.inf
        self.scenery = self._last.image
        self.hands.remember_the_table()
        for trail in self.trails:
            trail.start_afresh()

    def _glance(self, view: View, moving: list[Trail]) -> list[Spot]:
        """Run the detector over the part of the picture in which something happens."""
        if not (view.stirs or any(view.at - trail.seen_at < LOST / 2 for trail in moving)):
            return []
        side = math.sqrt(view.image.shape[0] * view.image.shape[1])
        known = self.die_size or side / USUAL
        size = max(min(side / USUAL, known * LEEWAY), known / LEEWAY, side / FINEST)
        busy = view.changed | self.hands.mask
        for trail in moving:
            busy[view.around(trail.spot)] = True
        if not busy.any():
            return []
        rectangle = cv2.boundingRect(motion.grown(busy, round(1.2 * size * view.scale)).view("u1"))
        left, top, right, bottom = view.box(*rectangle)
        spots, hands = self._reader.glance(view.image[top:bottom, left:right], size)
        self.hands.note(hands, *rectangle)
        return [moved(spot, (left, top)) for spot in spots]

    def _likely(self, view: View, spots: list[Spot]) -> list[Spot]:
        """Dice that are thrown together are much alike, so the clearest set the measure."""
        if clear := [spot.size for spot in spots if spot.heat > CLEAR]:
            usual = median(clear)
            alike = (s for s in spots if s.heat > WARM and usual / 2 < s.size < usual * 2)
            spots = list(alike)
        else:
            spots = [spot for spot in spots if spot.heat > WARM or self._stirs_alone(spot, view)]
        kept: list[Spot] = []
        for spot in spots:
            if not any(other.outshines(spot, 0.9) or other.overlaps(spot) for other in kept):
                kept.append(spot)
        return kept

    def _stirs_alone(self, spot: Spot, view: View) -> bool:
        """Whether a faint spot moves by itself in a still picture, as a blurred die does."""
        if self.hands.may_reach(spot) or spot.size > 0.2 * len(view.image):
            return False
        return bool(view.changed.mean() < 0.1 and view.fills(view.changed, spot))

    def _was_there(self, spot: Spot, view: View, moving: list[Trail]) -> bool:
        """Whether a spot is only part of the scenery, which a die may just have uncovered."""
        look = patch(view.image, spot)
        if spot.heat < CLEAR and self.scenery is not None and find_again(look, self.scenery, spot):
            return True
        if any(trail.spot.is_same(spot) for trail in moving):
            return False
        return bool(
            find_again(look, self._last.image, moved(spot, (-view.shift[0], -view.shift[1])))
        )

    def _extend(self, view: View, moving: list[Trail], spots: list[Spot]) -> list[Trail]:
        """Give each trail its likeliest spot, taking that from the list. Gives the trails left."""
        left, at = list(moving), view.at
        pairs = [(t, s) for t in moving for s in spots if t.could_reach(s, view)]
        for trail, spot in sorted(pairs, key=lambda pair: pair[0].mismatch(pair[1], at)):
            if trail in left and spot in spots:
                trail.extend(spot, view, self.hands.near(spot), self.hands.may_reach(spot))
                left.remove(trail)
                spots.remove(spot)
        return left

    def _begin(self, spot: Spot, view: View) -> None:
        trail = Trail.new(spot, view.image, view.at, self.hands.near(spot))
        is_alone = not self.hands.may_reach(spot) and view.changed.mean() < 0.5
        if is_alone and BLINK[0] < view.interval < BLINK[1]:
            trail.rolled, trail.rolled_from = ROLL, view.at - view.interval
        self.trails.append(trail)
