"""A table laid for DICE, and a Camera Module 3 that films it in dim light.

Lengths are in die widths. A frame is 3 megapixels, so only the parts that change are drawn again.
"""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np

from pi_app.calibration.mat import LIGHTS
from pi_app.cues.colours import SEAT_COLOURS
from training.render import decals, sensor
from training.render.bodies import CORNERS, Array, Body, Random, yaw
from training.render.stage import View, draw, room_light
from training.render.surfaces import surface
from vision.calibration import artwork, sheets
from vision.events import Frame
from vision.geometry import Pose, Station

MM = 16  # to a die width
SIZE, FOCAL, TILT = (2304, 1296), 1774, 30
RATE = 8  # frames a second
# Anchor spots in mm, clockwise, and the way that each player faces. The cards span 60 by 40 cm.
CHAIRS = (
    ((-240, -140), 75),
    ((-240, 0), 0),
    ((-240, 140), -75),
    ((0, 140), -90),
    ((240, 140), -105),
    ((240, 0), 180),
    ((240, -140), 105),
    ((0, -140), 90),
)
COARSE = 4  # hands are drawn this many times smaller
CLEAR = 128  # what an overlay lets through where it changes nothing
BAND = 64  # rows

Rect = tuple[int, int, int, int]


def cutout(whole: View, rect: Rect, shrink: int = 1) -> View:
    """A rectangle of another view's picture."""
    corner = np.array(rect[:2])
    size = (np.array(rect[2:]) - corner) // shrink
    aside = (corner + size * shrink / 2 - np.array([whole.width, whole.height]) / 2) / whole.focal
    axes = np.vstack([whole.axes[:2], whole.axes[2] + aside @ whole.axes[:2]])
    width, height = size.tolist()
    return View(width, height, whole.focal / shrink, whole.eye, axes)


class Overlay:
    """A hand, a shadow or a glow: what it lets through and what it adds, cut into bands."""

    def __init__(self, corner: Sequence[int], through: Array, added: Array, grow: int) -> None:
        matters = ((abs(through.astype(int) - CLEAR) > 1) | (added > 0)).any(axis=2)
        through, added = (cv2.resize(layer, None, fx=grow, fy=grow) for layer in (through, added))
        self.bands = []
        for top in range(0, len(through), BAND):
            columns = np.flatnonzero(matters[top // grow : (top + BAND) // grow].any(axis=0))
            if len(columns):
                left, right = max(columns[0] - 1, 0) * grow, (columns[-1] + 2) * grow
                band = np.s_[top : top + BAND, left:right]
                self.bands.append((corner[0] + left, corner[1] + top, through[band], added[band]))


def seat_players(rng: Random, count: int) -> tuple[Station, ...]:
    """Two always sit at opposite corners, so that even they use the whole table."""
    corners = [(0, 4), (2, 6)][rng.integers(2)]
    others = rng.permutation([chair for chair in range(len(CHAIRS)) if chair not in corners])
    stations = []
    for seat, chair in enumerate(sorted([*corners, *others[: count - 2]]), 1):
        spot, bearing = CHAIRS[chair]
        x, y = (spot + np.sign(spot) * rng.uniform(0, 8, 2)).tolist()
        angle = np.radians(bearing + rng.uniform(-10, 10))
        stations.append(Station(seat, (x, y), (float(np.cos(angle)), float(np.sin(angle)))))
    return tuple(stations)


def view_of(pose: Pose) -> View:
    return View(*pose.size, pose.focal, pose.eye / MM, pose.axes)


def lay_cards(
    table: Array, pose: Pose, stations: Sequence[Station], legend: Sequence[artwork.Light] = ()
) -> None:
    for station in stations:
        card = cv2.GaussianBlur(artwork.texture(station.seat, 5, legend, SEAT_COLOURS), (0, 0), 0.9)
        side = len(card)
        square = np.array([(0, 0), (side, 0), (side, side), (0, side)], "f4")
        corners = pose.project(station.to_table(sheets.edge(station.seat))).astype("f4")
        warp = cv2.getPerspectiveTransform(square - 0.5, corners - 0.5)
        paper = cv2.convertScaleAbs(card, alpha=0.84, beta=20)
        cv2.warpPerspective(paper, warp, pose.size, table, borderMode=cv2.BORDER_TRANSPARENT)


class GamingTable:
    def __init__(
        self,
        rng: Random,
        stations: Sequence[Station],
        cloth: Array | None = None,
        cards: bool = True,
    ) -> None:
        self.rng, self.stations, self.at = rng, stations, 0.0
        aimed = Pose.looking(SIZE, FOCAL, 660, TILT, rng.uniform(-1.5, 1.5))
        self.pose = Pose(SIZE, FOCAL, aimed.eye + (0, -10, 0), aimed.axes)
        self.view = view_of(self.pose)
        self.light = room_light(rng, self.view)
        self.dice: list[Body] = []
        self.overlays: dict[object, tuple[Overlay, Array]] = {}  # each with its shift in pixels
        self.exposure, self.jolt = rng.uniform(0.4, 0.75), (0, 0)

        cloth = surface(rng) if cloth is None else cloth
        table = self.view.lay(cloth, rng.uniform(20, 40), rng.uniform(0, 7))
        lay_cards(table, self.pose, stations if cards else (), LIGHTS)
        self._bare = sensor.dapple(rng, table)
        self._still = _softened(self._bare)
        self._scene, self._drawn = self._still.copy(), dict[bytes, Body]()
        self._overlaid: list[Rect] = []
        self._exposed = 0.0
        grain = (0.6 * sensor.GRAINS[1] + 0.5 * sensor.GRAINS[2]) * rng.uniform(3, 6) + 128
        grain = np.tile(grain.round().astype(np.uint8), (3, 5, 1))
        # Three frames take turns, each with its own noise and a list of its outdated parts.
        self._films = [
            (np.empty_like(table), grain[shift:, shift:], list[Rect]()) for shift in (0, 71, 167)
        ]
        self._turns = cycle(self._films)

    def cut_out(self, bodies: Sequence[Body]) -> Overlay:
        """Bodies and their shadow, drawn once to be slid about."""
        rect = self._reach(bodies, margin=500)
        view = cutout(self.view, rect, COARSE)
        grey = np.full((view.height, view.width, 3), 128, np.uint8)
        picture, owners = draw(view, grey, bodies, self.light)
        solid = (owners >= 0)[..., None]
        through, added = np.where(solid, 0, np.minimum(picture + 1, CLEAR)), picture * solid
        return Overlay(rect[:2], through.astype(np.uint8), added, COARSE)

    def patch(self, middle: Array, radius: float, gain: Array) -> Overlay:
        """A round patch of shadow or coloured light."""
        reach = int(radius * FOCAL / np.linalg.norm(self.view.eye - middle) / 8)
        out = np.hypot(*np.indices((2 * reach,) * 2) - reach)[..., None] / reach
        strength = ((1 - out) * (3 if min(gain) < 1 else 1)).clip(0, 1) ** 2
        through = (CLEAR * (1 + (gain - 1) * strength)).astype(np.uint8)
        corner = (self.view.project(middle) - 8 * reach).astype(int).tolist()
        return Overlay(corner, through, through * 0, 8)

    def film(self) -> Frame:
        """The next frame. Its picture is overwritten three frames later."""
        outdated = self._redraw() + self._overlaid
        for rect in outdated:
            self._scene[_inside(rect)] = self._still[_inside(rect)]
        self._overlaid = [rect for each in self.overlays.values() for rect in self._overlay(*each)]
        for _, _, rects in self._films:
            rects += outdated
            if self.exposure != self._exposed:
                rects[:] = [(0, 0, *SIZE)]
        self._exposed = self.exposure
        picture, grain, rects = next(self._turns)
        for area in map(_inside, {*rects, *self._overlaid}):
            cv2.addWeighted(self._scene[area], self.exposure, grain[area], 1, -128, picture[area])
        rects.clear()
        self.at += 1 / RATE
        return Frame(np.roll(picture, self.jolt, (0, 1)) if any(self.jolt) else picture, self.at)

    def _redraw(self) -> list[Rect]:
        now = {die.tobytes(): die for die in self.dice}
        rects: list[Rect] = []
        for key in sorted(now.keys() ^ self._drawn.keys()):
            rect = self._reach([now[key] if key in now else self._drawn[key]])
            for other in [other for other in rects if _meet(rect, other)]:
                rects.remove(other)
                rect = (*map(min, rect[:2], other[:2]), *map(max, rect[2:], other[2:]))  # type: ignore[assignment]
            if rect[2] - rect[0] > 4 and rect[3] - rect[1] > 4:
                rects.append(rect)
        self._drawn = {key: die.copy() for key, die in now.items()}
        for rect in rects:
            view, bare = cutout(self.view, rect), self._bare[_inside(rect)]
            picture = _softened(draw(view, bare, self.dice, self.light, decals.atlas())[0])
            self._still[_inside(rect)][1:-1, 1:-1] = picture[1:-1, 1:-1]
        return rects

    def _reach(self, bodies: Sequence[Body], margin: int = 0) -> Rect:
        """The part of the picture that bodies and their shadows touch."""
        key, softness = self.light["key"][0], self.light["softness"][0]
        corners = np.vstack([CORNERS * b["half"] @ b["turn"].T + b["centre"] for b in bodies])
        fall = corners[:, 2:].clip(0, 6) / key[2]
        blur = (fall * softness / 4 + 0.3) * (1, 1, 0)
        shadow = corners - key * corners[:, 2:].clip(0) / key[2]
        points = self.view.project(np.vstack([corners, shadow - blur, shadow + blur]))
        low, high = (
            edge.clip(-margin, np.add(SIZE, margin)).astype(int).tolist()
            for edge in (points.min(0) - 4, points.max(0) + 4)
        )
        return low[0], low[1], high[0], high[1]

    def _overlay(self, overlay: Overlay, shift: Array) -> list[Rect]:
        rects = []
        for x, y, through, added in overlay.bands:
            x, y = int(x + shift[0]), int(y + shift[1])
            right, bottom = min(x + through.shape[1], SIZE[0]), min(y + len(through), SIZE[1])
            rect = (max(x, 0), max(y, 0), right, bottom)
            if rect[0] < right and rect[1] < bottom:
                area, part = (
                    self._scene[_inside(rect)],
                    np.s_[rect[1] - y : bottom - y, rect[0] - x : right - x],
                )
                cv2.add(cv2.multiply(area, through[part], scale=1 / CLEAR), added[part], area)
                rects.append(rect)
        return rects


def heading(station: Station) -> Array:
    """Columns: the player's right, far and up."""
    return yaw(np.arctan2(*station.facing[::-1]) - np.pi / 2)


def _softened(picture: Array) -> Array:
    return cv2.GaussianBlur(picture, (3, 3), 0.6)


def _inside(rect: Rect) -> tuple[slice, slice]:
    return np.s_[rect[1] : rect[3], rect[0] : rect[2]]


def _meet(a: Rect, b: Rect) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
