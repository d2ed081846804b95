"""A make-believe table laid for DICE, with hands that build on it. Lengths are millimetres."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from vision.demo.sprites import load, paste
from vision.geometry import Array, Pose, Station
from vision.reader.outputs import KINDS
from vision.reading import Image
from vision.stacking.build import ANCHOR, TOP
from vision.stacking.outputs import SIDES

POSE = Pose.looking((1600, 900), 1232, 470, 30)
STATIONS = (
    Station(1, (-150, -70), (0.26, 0.966)),
    Station(2, (-150, 85), (0.5, -0.866)),
    Station(3, (5, 95), (0.34, -0.94)),
    Station(4, (160, 85), (-0.26, -0.966)),
    Station(5, (150, -70), (-0.26, 0.966)),
    Station(6, (0, -75), (0, 1)),
)
CAST = (ANCHOR, *KINDS)  # a seat's row of sprites; each has a shadow, and a copy below it has none
SPRITE = 112  # pixels across a die's sprite
HAND_SPRITE, HAND_ZOOM = 1100, 2  # pixels across a hand's, and how much larger it is shown
# From the middle of a die down to the table, and out to its side.
MEASURES = {
    ANCHOR: (8, 8),
    "d4": (4.2, 8),
    "d6": (8, 8),
    "d8": (7.2, 9),
    "d10": (7.7, 9.5),
    "d12": (9.1, 10.3),
    "d20": (9.8, 10.8),
}
TRAVEL, AWAY = 0.45, 220  # seconds that a hand takes to come, and from how far
TUMBLE = 0.6  # seconds


@dataclass
class Piece:
    kind: str
    place: str
    centre: Array
    fall: tuple[float, Array] | None = None  # when it began to fall, and where it will lie


@dataclass
class Reach:
    seat: int
    target: Array
    starts: float
    hold: float
    deed: Callable[[], object] | None  # done half-way through the hold
    pose: str = "pinch"  # or "palm", or a number of fingers


@dataclass
class DemoStations:
    """Each action begins at the time of the latest picture. It gives only pictures."""

    luck: random.Random
    at: float = 0
    builds: dict[int, list[Piece]] = field(default_factory=dict)  # by seat, the anchor first
    _reaches: list[Reach] = field(default_factory=list)
    _table: Image = field(default_factory=lambda: load("stations.jpg"))

    @property
    def busy(self) -> bool:
        return bool(self._reaches)

    @property
    def reaches(self) -> tuple[Reach, ...]:
        """The hands that are at work, or about to be."""
        return tuple(self._reaches)

    def shows(self, seat: int, side: str) -> bool:
        """Whether a side of a seat's anchor is out from behind it."""
        station = STATIONS[seat - 1]
        sight = np.subtract(station.anchor, POSE.eye[:2])
        return bool(SIDES[side] @ station.axes @ sight < 0.7 * np.linalg.norm(sight))

    def set_anchor(self, seat: int, after: float = 0) -> None:
        """Clear a station, and set its anchor."""
        anchor = Piece(ANCHOR, ANCHOR, np.array([*STATIONS[seat - 1].anchor, 8.0]))
        self._reach(seat, anchor.centre, lambda: self.builds.update({seat: [anchor]}), after)

    def rest_fingers(self, seat: int, fingers: int, after: float = 0, seconds: float = 3) -> None:
        """Claim a place in the order, from one finger to a whole hand."""
        anchor = np.array([*STATIONS[seat - 1].anchor, 20.0])
        self._reaches.append(Reach(seat, anchor, self.at + after, seconds, None, str(fingers)))

    def clear(self, seat: int) -> None:
        self._reach(seat, self.builds[seat][0].centre, lambda: self.builds.pop(seat))

    def place(self, seat: int, kind: str, place: str) -> None:
        build, (height, reach) = self.builds[seat], MEASURES[kind]
        if place == TOP:
            below = [piece for piece in build if piece.place not in SIDES][-1]
            centre = below.centre + (0, 0, MEASURES[below.kind][0] + height)
        else:
            centre = np.append(
                STATIONS[seat - 1].to_table(np.multiply(SIDES[place], 8 + reach)), height
            )
        self._reach(seat, centre, lambda: build.append(Piece(kind, place, centre)))

    def take_back(self, seat: int) -> None:
        self._reach(seat, self.builds[seat][-1].centre, self.builds[seat].pop)

    def hold_palm(self, seat: int) -> None:
        summit = max((piece.centre for piece in self.builds[seat]), key=lambda centre: centre[2])
        self._reaches.append(Reach(seat, summit, self.at, 3.8, None, "palm"))

    def topple(self, seat: int) -> None:
        bearing = self.luck.uniform(0, 2 * math.pi)
        for level, piece in enumerate(p for p in self.builds[seat] if p.place == TOP):
            way = np.array([math.cos(bearing + 0.7 * level), math.sin(bearing + 0.7 * level)])
            rest = np.append(piece.centre[:2] + way * (40 + 6 * level), MEASURES[piece.kind][0])
            piece.fall = self.at, rest

    def _reach(
        self, seat: int, target: Array, deed: Callable[[], object], after: float = 0
    ) -> None:
        self._reaches.append(Reach(seat, target, self.at + after, 0.7, deed))

    def picture(self, at: float) -> Image:
        self.at, picture = at, self._table.copy()
        for reach in self._reaches:
            if reach.deed and at > reach.starts + TRAVEL + reach.hold / 2:
                reach.deed()
                reach.deed = None
        self._reaches = [r for r in self._reaches if at < r.starts + r.hold + 2 * TRAVEL]
        for seat, build in self.builds.items():
            poses = [(piece.kind, *self._pose(piece)) for piece in build]
            poses.sort(key=lambda pose: (pose[1][2] > 12, -np.linalg.norm(pose[1] - POSE.eye)))
            for kind, centre, spin in poses:
                paste(picture, _die(seat, kind, round(centre[2]), spin), *POSE.project(centre))
        for reach in self._reaches:
            if at >= reach.starts:
                off = abs(at - reach.starts - TRAVEL - reach.hold / 2) - reach.hold / 2
                back = (
                    np.append(STATIONS[reach.seat - 1].facing, 0)
                    * AWAY
                    * (max(off, 0) / TRAVEL) ** 2
                )
                hand, offset = _hand(reach.seat, reach.pose)
                paste(picture, hand, *(POSE.project(reach.target - back) + offset))
        return picture

    def _pose(self, piece: Piece) -> tuple[Array, int]:
        """Where a die is, and by how many degrees it has still to spin."""
        if piece.fall is None:
            return piece.centre, 0
        began, rest = piece.fall
        left = max(1 - (self.at - began) / TUMBLE, 0)
        shares = np.array([left**2, left**2, max(1 - 9 * (1 - left) ** 2, 0)])
        return rest + (piece.centre - rest) * shares, round(400 * left**2) + 50


def hand_file(seat: int, pose: str) -> str:
    return f"{'stations-' * pose.isdigit()}hand-{seat}-{pose}.webp"


@lru_cache(maxsize=1)
def _sheet() -> Image:
    return load("stations-dice.webp")


@lru_cache(maxsize=64)
def _die(seat: int, kind: str, height: int, spin: int) -> Image:
    top, left = (2 * (seat - 1) + (height > 12 or spin > 0)) * SPRITE, CAST.index(kind) * SPRITE
    spot = STATIONS[seat - 1].anchor
    nearer = POSE.scale_at((*spot, height)) / POSE.scale_at((*spot, 8))
    warp = cv2.getRotationMatrix2D((SPRITE / 2 - 0.5,) * 2, spin, nearer)
    sprite = _sheet()[top : top + SPRITE, left : left + SPRITE]
    return np.asarray(cv2.warpAffine(sprite, warp, (SPRITE, SPRITE)), np.uint8)


@lru_cache(maxsize=len(STATIONS))
def _hand(seat: int, pose: str) -> tuple[Image, Array]:
    """A hand, trimmed, and how far its middle is from the point that it reaches for."""
    sprite = load(hand_file(seat, pose))
    x, y, width, height = cv2.boundingRect((sprite[..., 3] > 4).astype(np.uint8))
    hand = cv2.resize(sprite[y : y + height, x : x + width], None, fx=HAND_ZOOM, fy=HAND_ZOOM)
    middle = np.array([x + width / 2, y + height / 2]) - HAND_SPRITE / 2
    return np.asarray(hand, np.uint8), middle * HAND_ZOOM
