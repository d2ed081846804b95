"""The faces that a table's players have put a value to, and how they are known again by sight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from vision.geometry import Array
from vision.reader import squaring
from vision.reader.crops import Verdict
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reader.numerals import Face, Place
from vision.reader.vertical import NEAREST, EstimatedVertical
from vision.reader.viewpoint import Bearing, backdrop_of, directions
from vision.reading import Image
from vision.scaling import Pyramid

FACE = 80  # pixels across the picture of a face. These are stored, so its framing must not change
HEIGHTS = 2.8  # of its numeral, across the picture of a face that is not a cube's
SEEN, RADIUS = 40, 12  # pixels across the copy that is compared, and the radius of the part that is
TURNS, SIZES = 36, (0.78, 0.88, 1, 1.13, 1.28)
ALIKE = 0.7  # the correlation from which two pictures may show the same face
LEAD = 0.08  # a lesson that is this much less alike than the best one is of another face
HUE = 0.12  # the most by which one die's shares of blue, green and red differ between pictures
ASTRAY = 0.17  # about ten degrees, where a d20's faces are over forty apart
_DISC = np.hypot(*np.indices((2 * RADIUS + 1,) * 2) - RADIUS) <= RADIUS


@dataclass(frozen=True, eq=False)
class Look:
    """The picture of a face."""

    picture: Image

    @cached_property
    def detail(self) -> Floats:
        """Its lines and holes, without the shading or the grain."""
        small = cv2.resize(self.picture, (SEEN, SEEN), interpolation=cv2.INTER_AREA)
        grey = small.astype(np.float32).mean(axis=2)
        return np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 2))

    @cached_property
    def hue(self) -> Array:
        quarters = cv2.resize(self.picture, (4, 4), interpolation=cv2.INTER_AREA)
        colour = quarters[1:3, 1:3].mean(axis=(0, 1)) + 20
        return np.asarray(colour / colour.sum())

    def poses(self) -> Floats:
        """Its middle disc, at every turn and size."""
        return _unit(np.asarray(cv2.remap(self.detail, *_sweep(), cv2.INTER_LINEAR)))

    def places(self) -> Floats:
        """The discs around its middle, since a box is never quite true."""
        windows = np.lib.stride_tricks.sliding_window_view(self.detail[3:-3, 3:-3], _DISC.shape)
        return _unit(windows[:, :, _DISC].reshape(-1, _DISC.sum()))


@dataclass(frozen=True, eq=False)
class Lesson:
    look: Look
    face: Face
    misread: Face | None = None  # what the reader took it for, if that was something else
    remembered: bool = False  # a player said that it always counts so
    bearing: Bearing | None = None  # going by where its answered numeral lay

    def fits(self, look: Look) -> bool:
        """Whether the colours could be one die's. A maker's logo is the same in every colour."""
        is_logo = self.remembered and self.face[0] == "d6"
        return is_logo or float(abs(self.look.hue - look.hue).sum()) < HUE


@dataclass(frozen=True)
class Recollection:
    face: Face  # as it was last answered
    misread: Face | None
    likeness: float
    is_settled: bool  # by two answers that agree, or by a player's say-so


class Memory:
    def __init__(self, lessons: Sequence[Lesson] = ()) -> None:
        self.lessons = lessons  # oldest first. Any thread may put others in their place

    def was_misread(self, face: tuple[str, int | None]) -> bool:
        return any(lesson.misread == face for lesson in self.lessons)

    def vertical_near(self, spot: Spot, image: Image) -> EstimatedVertical | None:
        """If the latest answers under this very view agree on it."""
        if not (bearings := [lesson.bearing for lesson in self.lessons if lesson.bearing]):
            return None
        latest = directions(bearings, backdrop_of(image), image.shape[1])[-NEAREST:]
        if len(latest) < 2 or not (found := EstimatedVertical.near(spot, latest, image)):
            return None
        agree = [math.dist(found.up_at(x, y)[:2], up) < ASTRAY for x, y, *up in latest]
        return found if agree[-1] and sum(agree) >= max(2, len(agree) - 1) else None

    def recall(self, look: Look) -> Recollection | None:
        lessons = [lesson for lesson in self.lessons if lesson.fits(look)]
        if not lessons:
            return None
        poses = look.poses()
        likeness = {each: float((poses @ each.look.places().T).max()) for each in lessons}
        best = max(likeness.values())
        alike = [each for each in lessons if likeness[each] > max(ALIKE, best - LEAD)]
        if not alike:
            return None
        last = alike[-1]
        agreeing = [likeness[each] for each in alike if each.face == last.face]
        misread = next((each.misread for each in alike[::-1] if each.misread), None)
        is_repeated = len(alike) > 1 and alike[-2].face == last.face
        is_vouched = len(agreeing) == len(alike) and any(each.remembered for each in alike)
        return Recollection(last.face, misread, max(agreeing), is_repeated or is_vouched)


def look_of(picture: Pyramid, verdict: Verdict, numeral: Place | None) -> Look:
    """A die's top, as if from straight above, with a little of what is around it."""
    if verdict.kind != "d6" and numeral:
        _, centre, shape = numeral
        steps = squaring.axes_of(shape) * HEIGHTS / FACE
    else:
        spot, top = verdict.spot, verdict.up.astype(float)
        edge, cosine = spot.size / 1.2, math.sqrt(max(1 - top @ top, 0.25))
        steps = (np.eye(2) - np.outer(top, top) / (1 + cosine)) * 1.4 * edge / FACE
        centre = (spot.x, spot.y) + top * edge / 2
    return Look(picture.warp(centre - steps.sum(axis=1) * FACE / 2, steps, (FACE, FACE)))


@cache
def _sweep() -> tuple[Floats, Floats]:
    """Where each pixel of the middle disc comes from, with a row for each turn and size."""
    rows, columns = np.array(np.nonzero(_DISC)) - RADIUS
    poses = np.outer(np.exp(2j * np.pi * np.arange(TURNS) / TURNS), SIZES)
    points = np.outer(poses, columns + 1j * rows) + (1 + 1j) * (SEEN - 1) / 2
    return points.real.astype(np.float32), points.imag.astype(np.float32)


def _unit(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1))
