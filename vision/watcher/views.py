"""One frame that is worth a look, and how it differs from the last such frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision import motion
from vision.events import Frame
from vision.motion import LEAST, Mask, Shift
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reading import Box, Image

STALL = 0.3  # seconds unseen, beyond which what changed says nothing of how it moved


def around(spot: Spot, reach: float, scale: float) -> tuple[slice, slice]:
    """The rows and columns of a mask that lie within so many die widths of a spot's centre."""
    x, y, half = spot.x * scale, spot.y * scale, reach * spot.size * scale
    rows = slice(max(round(y - half), 0), max(round(y + half + 0.5), 0))
    return rows, slice(max(round(x - half), 0), max(round(x + half + 0.5), 0))


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    at: float
    unseen: float  # seconds since the last good frame, whether or not that was worth a look
    elapsed: float  # seconds since the last view
    thumbnail: Floats  # in colour; every mask is of its size
    before: Floats  # the last view's thumbnail, lined up with this one
    changed: Mask
    shift: Shift  # of the camera since the last view, in pixels of the image

    @classmethod
    def of(cls, frame: Frame, last: "View | None", unseen: float) -> "View":
        now = motion.colour_thumbnail(frame.image)
        before, elapsed = (last.thumbnail, frame.at - last.at) if last else (now, 0)
        was, grey, shift = motion.grey(before), motion.grey(now), (0.0, 0.0)
        changed = motion.changes(was, grey)
        # Fine texture that shakes passes for noise, so the mask alone would not tell.
        may_have_moved = motion.middle(np.abs(grey - was)) >= 1 or changed.mean() >= 0.004
        if may_have_moved and (found := motion.camera_shift(was, grey)):
            before = motion.nearest_match(motion.shifted(before, found), now)
            changed, times = motion.changes(motion.grey(before), grey), len(frame.image) / len(now)
            shift = found[0] * times, found[1] * times
        return cls(frame.image, frame.at, unseen, elapsed, now, before, changed, shift)

    @property
    def stirs(self) -> bool:
        return int(np.count_nonzero(self.changed)) >= LEAST

    @property
    def scale(self) -> float:
        return len(self.thumbnail) / len(self.image)

    def blank(self) -> Mask:
        return np.zeros(self.changed.shape, bool)

    def around(self, spot: Spot, reach: float = 0.5) -> tuple[slice, slice]:
        return around(spot, reach, self.scale)

    def touches(self, spot: Spot) -> bool:
        """Whether anything at all has changed in a die's place."""
        return any(self.shift) or bool(self.changed[self.around(spot)].any())

    def fills(self, mask: Mask, spot: Spot) -> bool:
        """Whether a mask holds a fair part of a die's place."""
        part = mask[self.around(spot)]
        return bool(np.count_nonzero(part) > 0.2 * part.size)

    def box(self, left: int, top: int, width: int, height: int) -> Box:
        """A rectangle of a mask, in pixels of the image."""
        (rows, columns), (down, across) = self.image.shape[:2], self.changed.shape
        right, bottom = (left + width) * columns // across, (top + height) * rows // down
        return left * columns // across, top * rows // down, right, bottom

    def blobs(self, mask: Mask) -> list[Box]:
        """The box round each separate patch of a mask."""
        patches = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].tolist()
        return [self.box(*rectangle) for *rectangle, _ in patches]
