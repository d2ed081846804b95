"""The earlier pictures that a tray at rest is compared with, or averaged with."""

from collections import deque

import numpy as np

from vision import motion
from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reading import Image
from vision.watcher.views import View

STEADIED = 6  # frames that are averaged, at most, to read a noisy picture


class Backdrop:
    def __init__(self) -> None:
        self._read: Floats | None = None  # the thumbnail, as each part was when last read
        self._drift = np.zeros(2)  # of the camera since then, in its pixels
        self._changed: Mask | None = None  # all that has differed since the last account
        self._recent: deque[View] = deque(maxlen=STEADIED)

    def see(self, view: View, noisy: bool) -> None:
        if not noisy or any(view.shift):
            self._recent.clear()
        self._recent.append(view)
        self._drift += np.multiply(view.shift, view.scale)

    def steadied(self, places: list[Spot], since: float) -> Image:
        """The mean of the frames since things stopped in these places. It has less noise."""
        images: list[Image] = []
        for view in reversed(self._recent):
            if images and view.at <= since:
                break
            images.append(view.image)
            if any(view.fills(view.changed, place) for place in places):
                break
        return motion.mean_of(images)

    def differences(self, view: View, hands: Mask, again: bool) -> Mask:
        """Where the picture is not as it was last read. What hands hide is left for later.

        With `again`, what has been read since `keep` is given too.
        """
        now, differs = view.thumbnail, ~view.blank()
        later = motion.grown(hands, 3)
        before = likest = now if self._read is None else self._read
        if self._drift.any():
            before = motion.shifted(before, (self._drift[0], self._drift[1]))
            likest = motion.nearest_match(before, now)
        if self._read is not None:
            colours = (motion.changes(likest[..., c].copy(), now[..., c].copy()) for c in range(3))
            differs = view.without_specks(np.logical_or.reduce(list(colours))) & ~later
        self._read, self._drift = np.where(later[..., None], before, now), np.zeros(2)
        self._changed = differs if self._changed is None else self._changed | differs
        return (self._changed if again else differs).copy()

    def has_changed(self, view: View, spot: Spot) -> bool:
        return self._changed is not None and view.fills(self._changed, spot)

    def keep(self) -> None:
        self._changed = None
