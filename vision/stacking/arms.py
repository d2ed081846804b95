"""Hands and arms at one station: what they cover, where they have been, and whether they rest."""

import cv2
import numpy as np

from vision.geometry import Array
from vision.motion import Mask
from vision.reading import Image
from vision.scaling import cut, shrink
from vision.stacking.build import DIE
from vision.stacking.finding import Survey
from vision.stacking.looks import AREA, PIXELS, USUAL_NOISE, Look, area, grown, share, shrunk
from vision.stacking.window import Window

# In die faces, the least that is an arm: reaching in, looking like a hand, and neither.
ARM, FINGERTIPS, HAND = 0.5, 5, 16
WIDE, WIDE_PIXELS = 28, 5  # the wide view: dice across it, and pixels across a die
FINGERS = 8  # dice from the middle of a palm, beyond which there is only its arm


class Arms:
    def __init__(self, window: Window) -> None:
        self._window = window
        self.cover: Mask = np.zeros(window.shape, bool)
        self._changed = self._near = self._swept = self._stirred = self._resting = self.cover
        self.rest_since = 0.0  # the cover has been still since then
        self._verdict = -1.0, False
        self._wide: Look | None = None

    def see(self, changed: Mask, survey: Survey, at: float) -> None:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(grown(changed, 5).view(np.uint8))
        sizes, blobs = stats[:, cv2.CC_STAT_AREA] / AREA, np.asarray(labels, np.intp)
        sizes[0] = 0  # what has not changed
        is_arm = sizes > HAND
        rim = np.concatenate([blobs[0], blobs[-1], blobs[:, 0], blobs[:, -1]])
        is_arm[rim] = sizes[rim] > ARM
        # Over a table of the skin's colour, only the part of a hand that is over the card shows.
        for blob in np.flatnonzero((sizes > FINGERTIPS) & ~is_arm):
            is_arm[blob] = share(survey.hands, blobs == blob) > 0.2
        self.cover = is_arm[blobs]
        near = grown(self.cover, PIXELS + 1)
        self._stirred = self._stirred | (changed & ~self._changed & ~near & ~self._near)
        self._changed, self._near, self._swept = changed, near, self._swept | near
        if area(self.cover ^ self._resting) >= 0.2 * area(self.cover):
            self.rest_since, self._resting = at, self.cover

    def disregard(self) -> None:
        """What passed for an arm is part of the table."""
        self.cover = np.zeros(self._window.shape, bool)

    def start_afresh(self, image: Image) -> None:
        """The station as it is now is what later pictures are compared with."""
        self._changed = self._swept = self.cover
        self._stirred = np.zeros(self._window.shape, bool)
        if self._wide is None or not self.cover.any():
            self._wide = self._wide_look(image)

    @property
    def is_bulky(self) -> bool:
        return bool(shrunk(self.cover, 2 * PIXELS + 1).any())

    def is_hand(self, survey: Survey) -> bool:
        """Whether the cover is a hand. The network is asked once each time that it rests."""
        if self._verdict[0] != self.rest_since:
            self._verdict = self.rest_since, share(survey.hands, self.cover) > 0.1
        return self._verdict[1]

    def came_alone(self, spot: Mask) -> bool:
        """Whether what lies at a spot got there with no hand over it."""
        return share(self._swept, spot) < 0.3 or share(self._stirred, spot) > 0.25

    @property
    def something_rolled(self) -> bool:
        return area(shrunk(self._stirred & self._window.yard, 9)) > 0.1

    def is_own_palm(self, image: Image, summit: Array) -> bool | None:
        """Whether the cover is broad, ends here, and comes from the player's own side.

        None if too little of the arm shows to tell.
        """
        window, filled = self._window, shrunk(grown(self.cover, 2 * PIXELS + 1), 2 * PIXELS + 1)
        depth = cv2.distanceTransform(filled.view(np.uint8), cv2.DIST_L2, 3)
        heights = summit + np.outer(np.linspace(0, 4 * DIE, 9), (0, 0, 1))
        x, y = window.small(heights).clip(0, np.subtract(window.shape[::-1], 1)).astype(int).T
        if self._wide is None or depth[y, x].max() < 1.3 * PIXELS:
            return False
        palm = summit + (0, 0, 2 * DIE)
        own_side = np.diff(window.pose.project([palm, palm - (*window.station.facing, 0)]), axis=0)[
            0
        ]
        middle = (
            window.pose.project(palm) - window.pose.project(window.middle)
        ) / window.die_pixels
        arm = self._wide_look(image).changes(self._wide, USUAL_NOISE)
        labels = np.asarray(cv2.connectedComponents(arm.view(np.uint8))[1])
        offsets = np.indices(arm.shape)[::-1].transpose(1, 2, 0) / WIDE_PIXELS - WIDE / 2 - middle
        distance = np.linalg.norm(offsets, axis=2)
        arm &= np.isin(labels, labels[arm & (distance < 2)])
        is_own = offsets @ own_side > 0.7 * distance * np.linalg.norm(own_side)
        own = (arm & is_own & (distance > FINGERS - 1)).sum() / WIDE_PIXELS**2
        foreign = (arm & ~is_own & (distance > FINGERS)).sum() / WIDE_PIXELS**2
        if foreign > 4 + 0.6 * own:
            return False
        return True if own > 4 and foreign < 1 + 0.25 * own else None

    def _wide_look(self, image: Image) -> Look:
        window = self._window
        step = max(int(window.die_pixels / WIDE_PIXELS / 2), 1)
        x, y = window.pose.project(window.middle) / step
        side = WIDE * window.die_pixels / step
        view = cut(image[::step, ::step], x, y, side, side)
        return Look(shrink(view, WIDE * WIDE_PIXELS, WIDE * WIDE_PIXELS))
