"""Looks at one station: cuts its views, keeps the earlier pictures, and runs the networks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.events import Frame
from vision.geometry import Array, Pose, Station
from vision.reading import Box, Image
from vision.stacking.build import Standing
from vision.stacking.outputs import CELL, SIDES
from vision.stacking.sight import BuildSight, CloseUp, HandSight, beside, read
from vision.stacking.views import (
    CLOSE_ANCHOR,
    DIE,
    SHARPER,
    WIDE_ANCHOR,
    WIDE_SCALE,
    WIDE_SIZE,
    StationView,
)

GLANCE = 48  # pixels across the grey copy that tells whether anything stirs
STIRRED = 10  # grey levels by which one of them must change
BUILT = 30.0  # millimetres from the tower, within which a die may be part of the build
HAND, FINGER = 6, 3  # cells of the wide view; a smaller patch is some die that passes for skin
SLIPPED = 2.0  # millimetres by which the card must be out of place to be followed
# Only the card and table count towards a slip: not the build, and not the view's own edges.
_FROM_ANCHOR = np.hypot(*(np.indices(WIDE_SIZE).T - WIDE_ANCHOR).T) / WIDE_SCALE
_SURROUNDINGS = np.float32(
    cv2.createHanningWindow(WIDE_SIZE, cv2.CV_32F) * (_FROM_ANCHOR / DIE - 2).clip(0, 1)
)


@dataclass(frozen=True, eq=False)
class Look:
    hands: HandSight
    build: BuildSight | None  # None while a hand is over it

    @property
    def has_hand(self) -> bool:
        """Anywhere near the card."""
        return bool(self.hands.cover.max() > 0.5)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A station's part of a frame, to show to the players."""

    picture: Image
    area: tuple[float, ...]  # its left, top, right and bottom, as shares of the frame
    box: Box | None  # of a die in it


class StationCamera:
    def __init__(self, pose: Pose, station: Station) -> None:
        self._aim = np.zeros(2)  # from the card's cross to the middle of the close view
        self._summit = np.array(CLOSE_ANCHOR, float)  # the tower's top in the close view
        self._earlier: tuple[Image, Image] | None = None  # the wide and close views at rest
        self._earlier_sharp: Image | None = None  # and the close one with more pixels
        self._glance: Image | None = None
        self.point(pose, station)

    def point(self, pose: Pose, station: Station) -> None:
        self._pose, self.station = pose, station
        self._wide = StationView.wide(pose.eye, station)
        self._close = StationView.close(pose.eye, station.anchor + self._aim)
        corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
        outline = np.vstack([v.in_frame(pose, corners * v.size) for v in (self._wide, self._close)])
        left, top = outline.min(axis=0).clip(0, np.subtract(pose.size, 2)).astype(int).tolist()
        right, bottom = outline.max(axis=0).clip((left + 2, top + 2)).astype(int).tolist()
        self._corner, self._area = np.array([left, top]), np.s_[top:bottom, left:right]

    @property
    def aimed_at(self) -> Array:
        return np.asarray(self.station.anchor + self._aim)

    def is_near(self, pose: Pose, station: Station) -> bool:
        """Whether another calibration shows this station at much the same place."""
        spots = [(0, 0), (0, 2 * DIE)]
        mine = self._pose.project(self.station.to_table(spots))
        apart = abs(mine - pose.project(station.to_table(spots))).max()
        return pose.size == self._pose.size and bool(apart < DIE * pose.scale_at(station.anchor))

    def stirs(self, frame: Frame) -> bool:
        """Whether anything has changed since this was last true. It costs almost nothing."""
        coarse = cv2.resize(frame.image[self._area], (2 * GLANCE, 2 * GLANCE))
        glance = cv2.pyrDown(cv2.cvtColor(coarse, cv2.COLOR_BGR2GRAY))
        if self._glance is not None and cv2.absdiff(glance, self._glance).max() < STIRRED:
            return False
        self._glance = np.asarray(glance, np.uint8)
        return True

    def look(self, frame: Frame, afresh: bool = False) -> Look:
        """Hold the station against its earlier pictures, or `afresh`, against none."""
        look, wide = self._look(frame, None if afresh else self._earlier)
        if look.build and self._earlier and not afresh and self._follow(self._earlier[0], wide):
            look, _ = self._look(frame, self._earlier)
        return look

    def keep(self, frame: Frame, build: BuildSight, is_hand_leaving: bool = False) -> None:
        """The station as it is now is what later looks are held against."""
        has_anchor = build.has_anchor
        summit = self._close.at_height(build.summit.pixel, DIE)
        self._aim = (build.anchor - self.station.anchor).clip(-2 * DIE, 2 * DIE) * has_anchor
        self.point(self._pose, self.station)
        self._summit = self._close.project(summit) if has_anchor else np.array(CLOSE_ANCHOR, float)
        wide, close = (view.cut(self._pose, frame.image) for view in (self._wide, self._close))
        self._earlier = self._earlier[0] if self._earlier and is_hand_leaving else wide, close
        self._earlier_sharp = self._close.sharper.cut(self._pose, frame.image)

    def close_ups(
        self, frame: Frame, sight: BuildSight, places: Sequence[str], thorough: bool = False
    ) -> dict[str, CloseUp]:
        if not places:
            return {}
        now = self._close.sharper.cut(self._pose, frame.image)
        before = now if self._earlier_sharp is None else self._earlier_sharp
        return {
            at: CloseUp.of(now, before, sight.die_at(at).pixel * SHARPER, at not in SIDES, thorough)
            for at in places
        }

    def glimpse(self, frame: Frame, sight: BuildSight, die: Standing) -> None:
        """Take one more look at a new die, before this frame is kept."""
        seen = sight.die_at(die.place)
        middle, edge = self._close.in_frame(
            self._pose, [seen.pixel, seen.pixel + (seen.size / 2, 0)]
        )
        (x, y), half = middle.tolist(), float(np.linalg.norm(edge - middle))
        die.glimpses.append(seen)
        die.box = round(x - half), round(y - half), round(x + half), round(y + half)
        if die.close_up is None:  # only now is the earlier picture without it
            die.close_up = self.close_ups(frame, sight, [die.place], thorough=True)[die.place]

    def snapshot(self, frame: Frame, box: Box | None) -> Snapshot:
        x, y = self._corner.tolist()
        inside = box and (box[0] - x, box[1] - y, box[2] - x, box[3] - y)
        picture = frame.image[self._area].copy()
        corners = np.array([self._corner, self._corner + picture.shape[1::-1]]) / self._pose.size
        return Snapshot(picture, tuple(corners.ravel().tolist()), inside)

    def _look(self, frame: Frame, earlier: tuple[Image, Image] | None) -> tuple[Look, Image]:
        wide = self._wide.cut(self._pose, frame.image)
        before = earlier[0] if earlier else wide
        hands = HandSight.of(wide, before)
        anchor = np.append(self.aimed_at, DIE / 2)
        ends = self._wide.project([anchor, self._close.at_height(self._summit, DIE)])
        # A die that has just been added to the build is new too, but not loose.
        cells = (np.indices(hands.loose.shape).T + 0.5) * CELL
        column = np.linspace(ends[0], ends[1], 4)[:, None, None]
        is_apart = np.linalg.norm(cells - column, axis=-1).min(axis=0) > BUILT * WIDE_SCALE
        hands = replace(hands, loose=hands.loose * is_apart)
        # A fingertip on a tall tower is easily overlooked, so a hand one cell away counts too.
        near = np.asarray(cv2.dilate(hands.cover, np.ones((3, 3))), np.float32)
        area = (hands.cover > 0.5).sum()
        over_tower = read(near[None], list(ends)).max() * (area >= HAND)
        if max(over_tower, hands.palm, (1 - hands.fingers[0]) * (area >= FINGER)) > 0.5:
            if np.linalg.norm(lean := ends[1] - ends[0]) > CELL:
                # A palm is held over the tower's top, which a tilted camera sees off the anchor.
                over_top = HandSight.of(_slid(wide, -lean), _slid(before, -lean))
                hands = replace(hands, palm=max(hands.palm, over_top.palm))
            return Look(hands, None), wide
        close = self._close.cut(self._pose, frame.image)
        build = BuildSight.of(close, earlier[1] if earlier else close, self._close, self.station)
        tower = np.linspace(CLOSE_ANCHOR, self._summit - (0, 1.5 * DIE), 6)
        places = [*tower, *self._close.project(beside(anchor, self.station))]
        # A hand comes in from the view's edge, and a die that passes for skin does not.
        edge = max(build.cover[[0, -1]].max(), build.cover[:, [0, -1]].max())
        is_covered = min(read(build.cover[None], places).max(), edge, hands.cover.max()) > 0.5
        return Look(hands, None if is_covered else build), wide

    def _follow(self, before: Image, now: Image) -> bool:
        """If the card or the camera has slipped, keep to the card."""
        (x, y), response = cv2.phaseCorrelate(_detail(before), _detail(now))
        slip = np.array([x, -y]) / WIDE_SCALE
        if response < 0.3 or not SLIPPED < np.linalg.norm(slip) < 3 * DIE:
            return False
        x, y = self.station.to_table(slip)[:2].tolist()
        self.point(self._pose, replace(self.station, anchor=(x, y)))
        return True


def _slid(picture: Image, by: Array) -> Image:
    warp = np.column_stack([np.eye(2), by.round()])
    return np.asarray(cv2.warpAffine(picture, warp, WIDE_SIZE), np.uint8)


def _detail(picture: Image) -> Array:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray((grey - cv2.blur(grey, (9, 9))) * _SURROUNDINGS)
