"""One frame that is worth a look, and how it differs from the last such frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision import motion
from vision.events import Frame
from vision.motion import Mask, Shift
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reading import Box, Image

LEAST = 3  # changed pixels of a thumbnail that are more than noise


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    at: float
    interval: float  # seconds since the last frame that was seen
    elapsed: float  # and since the last view
    thumbnail: Floats  # in colour; every mask is of its size
    before: Floats  # the last view's thumbnail, lined up with this one
    changed: Mask
    shift: Shift  # of the camera since the last view, in pixels of the image

    @classmethod
    def of(cls, frame: Frame, last: "View | None", interval: float) -> "View":
        now = motion.colour_thumbnail(frame.image)
        before, elapsed = (last.thumbnail, frame.at - last.at) if last else (now, 0)
        was, grey = motion.grey(before), motion.grey(now)
        changed = motion.changes(was, grey)
        view = cls(frame.image, frame.at, interval, elapsed, now, before, changed, (0, 0))
        # Fine texture that shakes passes for noise, so the mask alone would not tell.
        if motion.middle(np.abs(grey - was)) < 1 and changed.mean() < 0.05:
            return view
        if not (shift := motion.camera_shift(was, grey)):
            return view
        before = motion.nearest_match(motion.shifted(before, shift), now)
        changed = motion.changes(motion.grey(before), grey)
        shift = shift[0] / view.scale, shift[1] / view.scale
        return replace(view, before=before, changed=changed, shift=shift)

    @property
    def stirs(self) -> bool:
        return int(np.count_nonzero(self.changed)) >= LEAST

    @property
    def is_relit(self) -> bool:
        return motion.is_relit(self.before, self.thumbnail)

    @property
    def scale(self) -> float:
        return len(self.thumbnail) / len(self.image)

    def blank(self) -> Mask:
        return np.zeros(self.changed.shape, bool)

    def around(self, spot: Spot, reach: float = 0.5) -> tuple[slice, slice]:
        """The rows and columns of a mask that lie within so many die widths of a spot's centre."""
        x, y, half = spot.x * self.scale, spot.y * self.scale, reach * spot.size * self.scale
        left, top, right, bottom = (
            max(round(edge), 0) for edge in (x - half, y - half, x + half + 0.5, y + half + 0.5)
        )
        return slice(top, bottom), slice(left, right)

    def fills(self, mask: Mask, spot: Spot) -> bool:
        """Whether a mask holds a fair part of a die's place."""
        part = mask[self.around(spot)]
        return bool(np.count_nonzero(part) > 0.2 * part.size)

    def box(self, left: int, top: int, width: int, height: int) -> Box:
        """A rectangle of a mask, in pixels of the image."""
        (rows, columns), (down, across) = self.image.shape[:2], self.changed.shape
        return (
            left * columns // across,
            top * rows // down,
            (left + width) * columns // across,
            (top + height) * rows // down,
        )

    def blobs(self, mask: Mask) -> list[Box]:
        """The box round each separate patch of a mask."""
        patches = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].tolist()
        return [self.box(*rectangle) for *rectangle, _ in patches]

    def without_specks(self, mask: Mask) -> Mask:
        _, labels, patches, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        return mask & (patches[:, cv2.CC_STAT_AREA] >= 2 * LEAST)[np.asarray(labels, np.int32)]
