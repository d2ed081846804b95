"""Compares small pictures of a station, in ways that shadows, LEDs and exposure do not upset.

Brightness is kept as its logarithm, so that a change of light adds to it and leaves detail alone.
"""

from functools import cache

import cv2
import numpy as np

from vision.motion import Mask
from vision.reader.network import Floats
from vision.reading import Image

PIXELS = 20  # across a 16 mm die
AREA = PIXELS**2
LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + 16)  # the 16 keeps black's noise small
FAINT, SHARP, TINT, BRIGHTER, DEEPEST_SHADOW = 0.008, 0.022, 0.08, 0.1, 0.85
USUAL_NOISE = 2.0  # grey levels

Box = tuple[int, int, int, int]


@cache
def _square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


def grown(mask: Mask, side: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), _square(side))).view(bool)


def shrunk(mask: Mask, side: int) -> Mask:
    return np.asarray(cv2.erode(mask.view(np.uint8), _square(side))).view(bool)


def area(mask: Mask) -> float:
    """In faces of a 16 mm die."""
    return np.count_nonzero(mask) / AREA


def share(mask: Mask, of: Mask) -> float:
    return int(np.count_nonzero(mask & of)) / max(int(np.count_nonzero(of)), 1)


class Look:
    def __init__(self, picture: Image) -> None:
        self._picture = picture
        smooth = cv2.GaussianBlur(picture, (3, 3), 0)
        self.colour: Floats = np.asarray(cv2.LUT(smooth, LOGARITHMS), np.float32)
        self._planes = cv2.split(self.colour)
        grey = cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY)
        self._level = cv2.erode(cv2.exp(grey), _square(3))
        self._detail = grey - cv2.blur(grey, (7, 7))
        self._least = cv2.erode(self._detail, _square(3))
        self._most = cv2.dilate(self._detail, _square(3))

    def without(self, arm: Mask, earlier: "Look") -> "Look":
        """This look, with an earlier one showing where an arm is in the way."""
        if not arm.any():
            return self
        gain = np.exp(_quantile((self.colour - earlier.colour)[::7, ::7], 0.5))
        relit = cv2.convertScaleAbs(earlier._picture, alpha=gain, beta=16 * (gain - 1))
        return Look(np.where(grown(arm, 9)[..., None], relit, self._picture))

    def noise(self, other: "Look") -> float:
        """How many grey levels of noise there are, going by a second look at the same scene."""
        steps = abs(self._detail[::3, ::3] - other._detail[::3, ::3]) * self._level[::3, ::3]
        return _quantile(steps, 0.5) / 0.675

    def redrawn(self, other: "Look", noise: float) -> Mask:
        """Where detail differs by more than noise, or a shift of one pixel, would explain."""
        beyond = np.maximum(
            np.maximum(self._detail - other._most, other._least - self._detail),
            np.maximum(other._detail - self._most, self._least - other._detail),
        )
        # An edge that is in both may still differ in contrast, with the light.
        beyond -= 0.2 * np.minimum(self._most - self._least, other._most - other._least)
        edges = beyond > SHARP + 1.3 * noise / np.minimum(self._level, other._level)
        return np.asarray(
            edges & (cv2.boxFilter(edges.view(np.uint8), -1, (5, 5), normalize=False) > 2)
        )

    def changes(self, other: "Look", noise: float) -> Mask:
        """Where something solid has come or gone.

        A shadow is darker with the same colour and detail. An LED's glow has colour, but no edges.
        """
        grain = noise / np.minimum(self._level, other._level)  # most where either is dark
        steps = [mine - theirs for mine, theirs in zip(self._planes, other._planes, strict=True)]
        blue, green, red = (cv2.blur(s, (3, 3)) - _quantile(s[::7, ::7], 0.5) for s in steps)
        tint = np.maximum(np.maximum(blue, green), red) - np.minimum(np.minimum(blue, green), red)
        light = abs(green)
        recoloured = (tint > TINT + 0.12 * light + 3 * grain) | (light > DEEPEST_SHADOW)
        edges = self.redrawn(other, noise)
        solid = edges | (recoloured & grown(edges, 2 * PIXELS + 1))
        solid |= (green > BRIGHTER + 2 * grain) & grown(edges, PIXELS // 2 + 1)  # a white die
        # Gaps are filled, and then the thin outlines of hard shadows are dropped.
        return grown(shrunk(grown(solid, 7), 11), 5)

    def traces(self, other: "Look", noise: float) -> Mask:
        """Where detail differs however faintly, as when a grey die is set on grey."""
        contrast = np.minimum(self._most - self._least, other._most - other._least)
        grain = noise / np.minimum(self._level, other._level)
        energy = (self._detail - other._detail) ** 2 - (0.25 * contrast) ** 2 - 2.2 * grain**2
        return grown(shrunk(grown(cv2.blur(energy, (7, 7)) > FAINT**2, 5), 9), 3)

    def overlaid(self, other: "Look", noise: float) -> Mask:
        """The single pixels whose colour was nowhere next to them before."""
        now = self.colour - _quantile((self.colour - other.colour)[::7, ::7], 0.5)
        least, most = cv2.erode(other.colour, _square(3)), cv2.dilate(other.colour, _square(3))
        beyond = np.maximum(now - most, 0.6 * (least - now)).max(axis=2)  # darker may be shadow
        return np.asarray(beyond > 0.04 + 1.5 * noise / np.minimum(self._level, other._level))

    def unlikeness(self, other: "Look", box: Box) -> float:
        """How much a patch differs, apart from its brightness."""
        left, top, right, bottom = box
        step = (self.colour - other.colour)[max(top, 0) : bottom, max(left, 0) : right]
        return float(step.std()) if step.size else 0.0

    def shade(self, box: Box) -> Floats:
        """A patch's mean colour, against that of the whole picture."""
        left, top, right, bottom = box
        patch = self.colour[max(top, 0) : max(bottom, 1), max(left, 0) : max(right, 1)]
        whole = _quantile(self.colour[::7, ::7], 0.5)
        return np.array(cv2.mean(patch)[:3] if patch.size else (0, 0, 0), np.float32) - whole

    def find(self, other: "Look", box: Box, reach: int, turn: float = 0) -> tuple[float, int, int]:
        """How well a patch of `other` is matched near the same place, and with what shift."""
        rows, columns = self.colour.shape[:2]
        left, top = max(box[0], 0), max(box[1], 0)
        right, bottom = min(box[2], columns), min(box[3], rows)
        if min(right - left, bottom - top) < 4:
            return 0.0, 0, 0
        source = other.colour
        if turn:
            warp = cv2.getRotationMatrix2D(((left + right) / 2, (top + bottom) / 2), turn, 1)
            source = np.asarray(cv2.warpAffine(source, warp, (columns, rows)), np.float32)
        x, y = max(left - reach, 0), max(top - reach, 0)
        around = self.colour[y : bottom + reach, x : right + reach]
        scores = cv2.matchTemplate(around, source[top:bottom, left:right], cv2.TM_CCOEFF_NORMED)
        _, best, _, (across, down) = cv2.minMaxLoc(scores)
        return best, x + across - left, y + down - top

    def slip(self, other: "Look") -> tuple[float, float]:
        """How far the whole picture has moved, if it plainly has."""
        (x, y), response = cv2.phaseCorrelate(other._detail, self._detail)
        return (x, y) if response > 0.25 and 0.7 < np.hypot(x, y) < 2 * PIXELS else (0, 0)


def _quantile(values: Floats, share: float) -> float:
    rank = int(values.size * share)
    return float(np.partition(values, rank, axis=None)[rank])
