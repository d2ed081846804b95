"""Stage 1: what is going on at the table, and whether the picture shows the table at all."""

from enum import Enum, auto
from typing import NamedTuple, cast

import cv2
import numpy as np

from vision import motion
from vision.events import Frame
from vision.motion import Mask
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reading import Image
from vision.watcher.patches import moved, patch
from vision.watcher.views import View

NEW_TABLE = 2.0  # seconds after which a strange picture that holds steady is the table from then on
SOFT = 0.35  # the share of its edges' strength below which the table is out of focus
FILLED = 0.15  # the share of rows that may come to repeat the row above, as lost ones do
TORN = 0.6  # the correlation at which a strip of the picture is the table, out of place
EDGES = 40  # pixels of edge that it takes to tell


class Phase(Enum):
    RESTING = auto()
    MOVING = auto()  # something that may be a die moves by itself
    COVERED = auto()  # nothing does, but a hand or a cup is in view
    BLIND = auto()  # nothing is learned from this picture, and nothing is forgotten


class Gap(NamedTuple):
    """A time for which the table was not seen."""

    start: float
    end: float
    spoilt: bool  # frames came, but they did not show it
    busy: bool  # a hand or a die was moving when it began

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Backdrop:
    """The table as it was when last at rest, by which a good picture is told from a spoilt one."""

    def __init__(self, view: View) -> None:
        self.last = view  # the last good view
        self._strange: tuple[float, View] | None = None  # since when, and the newest such view
        self._noise = np.inf  # the usual difference between two views
        self.keep(view, view.blank())

    def keep(self, view: View, hidden: Mask) -> None:
        """This view shows the table, but for what is `hidden`."""
        old = self.lined_up() if hidden.any() else view.thumbnail
        self._thumbnail = np.where(hidden[..., None], old, view.thumbnail)
        self._image, self._drift = view.image, np.zeros(2)
        self._detail = _detail(view.thumbnail)
        least = max(motion.faintest(view.thumbnail), 3 * motion.middle(self._detail))
        self._edges = (self._detail > least) & ~hidden

    def see(self, frame: Frame, unseen: float, phase: Phase, rushing: bool) -> View | None:
        """The frame as a view, or None if it is blind. A `rushing` die cannot stop dead."""
        view = View.of(frame, self.last, unseen)
        is_stuck = rushing and float(cv2.absdiff(view.thumbnail, view.before).max()) <= 1
        if is_stuck or self._is_strange(view) or self._is_blurred(view) or self._is_torn(view):
            since, earlier = self._strange or (frame.at, view)
            if is_blank(view) or self._is_strange(View.of(frame, earlier, 0), np.inf):
                since = frame.at
            self._strange = since, view
            if frame.at - since < NEW_TABLE:
                return None
            self._edges, self._noise = view.blank(), np.inf
        if view.elapsed:  # not lined up, since that takes the noise away too
            noise = _noise(self.last.thumbnail, view.thumbnail)
            self._noise = noise if self._noise == np.inf else 0.8 * self._noise + 0.2 * noise
        self._strange, self.last = None, view
        self._drift += view.shift
        if phase in (Phase.MOVING, Phase.COVERED):  # what is moved or taken has not lost its focus
            self._edges &= ~motion.grown(view.changed, 1)
        return view

    def forget(self) -> None:
        """Nothing that lies on the table now was there before."""
        self._image = np.zeros_like(self._image)

    def lined_up(self) -> Floats:
        """Its thumbnail, moved as the camera has."""
        if not self._drift.any():
            return self._thumbnail
        across, down = self._drift * self.last.scale
        shifted = motion.shifted(self._thumbnail, (across, down))
        return motion.nearest_match(shifted, self.last.thumbnail)

    def differences(self) -> Mask:
        """Where the last view is not the table, in any colour."""
        pairs = zip(cv2.split(self.lined_up()), cv2.split(self.last.thumbnail), strict=True)
        masks = [motion.changes(cast(Floats, was), cast(Floats, now)) for was, now in pairs]
        return motion.without_specks(np.logical_or.reduce(masks))

    def patch(self, spot: Spot) -> Image:
        """What lay in the place where this spot is now."""
        return patch(self._image, moved(spot, (-self._drift[0], -self._drift[1])))

    def _is_strange(self, view: View, usual: float = 0) -> bool:
        was, now = cv2.mean(view.before)[:3], cv2.mean(view.thumbnail)[:3]
        if not all(1 / 2.5 < (a + 8) / (b + 8) < 2.5 for a, b in zip(was, now, strict=True)):
            return True
        is_filled_in = _repeated_rows(view.thumbnail) > _repeated_rows(view.before) + FILLED
        return is_filled_in or _noise(view.before, view.thumbnail) > 3 * max(self._noise, usual) + 3

    def _is_torn(self, view: View) -> bool:
        """Whether the foot of the picture shows the table, but shifted sideways."""
        foot = slice(-len(view.changed) // 4, None)
        columns = np.flatnonzero(view.changed[foot].any(0))
        if not len(columns) or np.ptp(columns) < view.changed.shape[1] / 2:
            return False
        was, now = (_detail(each[foot]) for each in (self.lined_up(), view.thumbnail))
        scores = cv2.matchTemplate(np.hstack([now, now]), was, cv2.TM_CCOEFF_NORMED)[0]
        return bool(scores[4:-4].max() > max(TORN, scores[:3].max(), scores[-3:].max()))

    def _is_blurred(self, view: View) -> bool:
        """Whether its strongest edges, wherever they now are, are much weaker than the table's."""
        edges = self._detail[self._edges]
        if len(edges) < EDGES:
            return False
        strongest = np.partition(_detail(view.thumbnail), -len(edges), axis=None)[-len(edges) :]
        dimmed = min(cv2.mean(view.thumbnail)[1] / (cv2.mean(self._thumbnail)[1] + 1), 1)
        return bool(strongest.sum() < SOFT * dimmed * edges.sum())


def is_blank(view: View) -> bool:
    """Whether the picture is all of one colour."""
    return float(cv2.meanStdDev(view.thumbnail)[1].max()) < 1.5


def _repeated_rows(thumbnail: Floats) -> float:
    steps = cv2.absdiff(thumbnail[1:], thumbnail[:-1]).reshape(len(thumbnail) - 1, -1)
    return float((cv2.reduce(steps, 1, cv2.REDUCE_AVG) < 0.05).mean())


def _detail(thumbnail: Floats) -> Floats:
    grey = motion.grey(thumbnail)
    return cast(Floats, cv2.absdiff(grey, cv2.blur(grey, (3, 3))))


def _noise(before: Floats, thumbnail: Floats) -> float:
    """How much the detail in most of the picture has changed."""
    now, was = thumbnail[::2, :, 1], before[::2, :, 1]
    # A lamp multiplies the picture, and a camera's brightness control adds to it.
    changes = (now - was * gain for gain in (1, now.mean() / (was.mean() + 1e-3)))
    return min(motion.middle(np.abs(each - cv2.blur(each, (7, 7)))) for each in changes)
