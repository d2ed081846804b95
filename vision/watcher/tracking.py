"""Stage 2: follows whatever moves, and sums one disturbance up. It judges nothing."""

import math
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from vision import motion
from vision.motion import Mask
from vision.reader import Reader
from vision.reader.detector import Spot
from vision.reading import Image
from vision.watcher.hands import CLEAR, TOUCH, WARM, Hands
from vision.watcher.patches import ALIKE, CLOSELY, find_again, match, moved, patch
from vision.watcher.phases import Backdrop, Gap
from vision.watcher.views import STALL, View, around

REST = 0.12  # seconds that a die must lie still. Cameras repeat frames, so counting those won't do
LOST = 0.3  # seconds that a moving die may go unseen
LONGEST = 8.0  # seconds that a die may go on rolling or spinning
CREEP, FASTEST = 2.5, 70  # die widths a second: of a swaying camera, and of a thrown die
USUAL, FINEST = 18, 26  # dice across a square picture: until their size is known, and at most
LEEWAY = 1.4  # times larger or smaller than it is told, at which the detector finds dice as well


class Sighting(NamedTuple):
    """A thing in a new place, or at a new turn."""

    at: float
    spot: Spot
    step: float  # die widths from where it last was
    seconds: float  # since it was last seen
    turn: float  # how unlike its last picture it is, from 0 to 1
    clearance: float  # die widths to the nearest hand
    reached: bool  # a hand or a shadow is near
    hemmed: float  # the share of its surroundings that is neither the table nor a die

    @property
    def held(self) -> bool:
        return self.clearance < TOUCH


@dataclass(frozen=True, eq=False)
class Track:
    """The way that one thing which may be a die has come."""

    sightings: tuple[Sighting, ...]
    spot: Spot  # where it was last seen, moved as the camera has
    look: Image  # its patch when it last moved
    seen_at: float
    velocity: tuple[float, float] = (0, 0)  # in pixels a second

    @property
    def moved_at(self) -> float:
        return self.sightings[-1].at

    def heading_for(self, at: float) -> Spot:
        across, down = (speed * (at - self.seen_at) for speed in self.velocity)
        return moved(self.spot, (across, down))

    def is_moving(self, at: float) -> bool:
        """Whether it moves by itself, or did so just before it was lost from sight."""
        last = self.sightings[-1]
        if last.held or last.at - self.sightings[0].at > LONGEST:
            return False
        return at - last.at < REST if self.seen_at == at else last.step > 0 and at - last.at < 0.15


@dataclass(frozen=True, eq=False)
class Motion:
    """All that has moved since the tray was last at rest."""

    at: float
    tracks: tuple[Track, ...]
    gaps: tuple[Gap, ...]
    handled_at: float  # when a hand, or anything as large, was last in view
    hands: Mask  # where they are now
    size: tuple[int, int]  # of the picture

    def may_hide(self, spot: Spot) -> bool:
        return bool(self.hands[around(spot, 1.5, len(self.hands) / self.size[1])].any())


class Tracker:
    def __init__(self, reader: Reader, view: View) -> None:
        self._reader, self._last = reader, view
        self.hands = Hands(view)
        self.die_size: float | None = None  # in pixels, once dice have been read
        size = view.image.shape[1], len(view.image)
        self.motion = Motion(view.at, (), (), -math.inf, view.blank(), size)

    def start_afresh(self) -> None:
        """All that has moved so far is accounted for."""
        was = self.motion
        tracks = (replace(t, sightings=t.sightings[-1:]) for t in was.tracks if t.is_moving(was.at))
        self.motion = replace(was, tracks=tuple(tracks), gaps=(), handled_at=-math.inf)

    def see(
        self, view: View, backdrop: Backdrop, gap: Gap | None, lying: list[Spot], noisy: bool
    ) -> Motion:
        """`lying` are the dice that have been read, and are known to be where they were."""
        was, at, hands = self.motion, view.at, self.hands
        ended, still, moving = [], [], []
        for track in (track for track in was.tracks if was.at - track.seen_at < LONGEST):
            if was.at - track.seen_at > LOST:
                ended.append(track)
            elif found := self._lies_still(track, view, lying):
                still.append(found)
            else:
                moving.append(replace(track, spot=moved(track.spot, view.shift)))
        if view.unseen >= STALL:
            ended, moving = ended + moving, []
        spots, size = self._glance(view, moving, noisy)
        places = [spot for spot in (*spots, *(t.spot for t in moving)) if spot.heat > WARM]
        places += lying + [track.spot for track in still if track.spot.heat > CLEAR]
        hands.see(view, backdrop.lined_up(), places, size)
        others = hands.unlike.copy()
        for spot in places:
            others[view.around(spot, 0.7)] = False
        taken = lying + [track.spot for track in still]
        spots = [spot for spot in self._likely(view, spots) if not any(map(spot.overlaps, taken))]
        looks = {spot: patch(view.image, spot) for spot in spots}
        spots = [s for s in spots if not self._was_there(s, looks[s], view, backdrop, moving)]

        def sighted(spot: Spot, track: Track | None = None) -> Track:
            ring = others[view.around(spot, 1.5)]
            hemmed = np.count_nonzero(ring) / max(ring.size, 1)
            now = Sighting(at, spot, 0, 0, 0, hands.clearance(spot), hands.reach(spot), hemmed)
            if track is None:
                return Track((now,), spot, looks[spot], at)
            # The detector's box changes its size, which must not pass for turning.
            look = patch(view.image, replace(track.spot, x=spot.x, y=spot.y))
            seconds, turn = max(at - track.seen_at, 1e-3), 1 - match(track.look, look)[0]
            now = now._replace(step=spot.distance(track.spot) / spot.size, seconds=seconds)
            velocity = (spot.x - track.spot.x) / seconds, (spot.y - track.spot.y) / seconds
            sightings = (*track.sightings[:1], *track.sightings[1:][-60:], now._replace(turn=turn))
            return Track(sightings, spot, looks[spot], at, velocity)

        pairs = _pair(moving, spots, at)
        tracks = [sighted(pairs[track], track) if track in pairs else track for track in moving]
        tracks += [sighted(spot) for spot in spots if spot not in pairs.values()]
        gaps = (*was.gaps[-20:], gap) if gap else was.gaps
        handled_at = at if hands.bulk.any() else was.handled_at
        self.motion = Motion(at, (*ended, *still, *tracks), gaps, handled_at, hands.mask, was.size)
        self._last = view
        return self.motion

    def _lies_still(self, track: Track, view: View, lying: list[Spot]) -> Track | None:
        """The track brought up to date, if the thing lies as it did."""
        still, last = track.seen_at - track.moved_at, self.motion.at
        spot = next(filter(track.spot.is_same, lying), None) if still >= REST else None
        if (
            spot is None
            and still >= REST
            and track.seen_at == last
            and not view.touches(track.spot)
        ):
            spot = track.spot
        if spot is None:
            is_stopping = still < REST / 2 and (len(track.sightings) > 1 or not self.motion.gaps)
            alike = self._alike(track.spot, view) if is_stopping else ALIKE
            if not (spot := find_again(track.look, track.spot, view, alike)):
                return None
            crept = min(spot.distance(track.spot), spot.distance(moved(track.spot, view.shift)))
            if still < REST and crept > spot.size * (0.05 + CREEP * (view.at - track.seen_at)):
                return None
        return Track(track.sightings, spot, track.look, view.at)

    def _stirs(self, spot: Spot, view: View) -> bool:
        return view.unseen < STALL and view.fills(view.changed, spot) and not self.hands.reach(spot)

    def _alike(self, spot: Spot, view: View) -> float:
        """A round die that rocks or spins looks much the same, but its place changes."""
        return CLOSELY if self._stirs(spot, view) else ALIKE

    def _glance(self, view: View, moving: list[Track], noisy: bool) -> tuple[list[Spot], float]:
        """Run the detector over the part of the picture in which something happens."""
        side = math.sqrt(view.image.shape[0] * view.image.shape[1])
        known = self.die_size or side / USUAL
        size = max(min(side / USUAL, known * LEEWAY), known / LEEWAY, side / FINEST)
        lately = [track for track in moving if view.at - track.seen_at < LOST / 2]
        busy = view.changed | self.hands.mask
        for track in lately:
            busy[view.around(track.spot)] = True
        if not ((view.stirs or lately) and busy.any()):
            return [], known
        rectangle = cv2.boundingRect(motion.grown(busy, round(1.2 * size * view.scale)).view("u1"))
        left, top, right, bottom = view.box(*rectangle)
        if right == left or bottom == top:
            return [], known
        part, blur = view.image[top:bottom, left:right], round(size / 10)
        part = np.asarray(cv2.blur(part, (blur, blur)), np.uint8) if noisy and blur else part
        spots, hands = self._reader.glance(part, size)
        self.hands.note(hands, *rectangle)
        is_clear = bool(spots) and spots[0].heat > CLEAR
        return [moved(spot, (left, top)) for spot in spots], spots[0].size if is_clear else known

    def _likely(self, view: View, spots: list[Spot]) -> list[Spot]:
        """Dice that are thrown together are much alike, so the clearest set the measure."""
        if clear := [spot.size for spot in spots if spot.heat > CLEAR]:
            usual = median(clear)
            spots = [s for s in spots if s.heat > WARM and usual / 2 < s.size < usual * 2]
        else:  # a blurred die is faint, but it moves by itself in a still picture
            is_calm = view.changed.mean() < 0.1
            spots = [s for s in spots if s.heat > WARM or (is_calm and self._stirs(s, view))]
        kept: list[Spot] = []
        for spot in spots:
            if not any(other.outshines(spot, 0.9) or other.overlaps(spot) for other in kept):
                kept.append(spot)
        return kept

    def _was_there(
        self, spot: Spot, look: Image, view: View, backdrop: Backdrop, moving: list[Track]
    ) -> bool:
        """Whether a spot is only part of the scenery, which a die may just have uncovered."""
        if spot.heat < CLEAR and match(look, backdrop.patch(spot))[0] > ALIKE:
            return True
        if any(track.spot.is_same(spot) for track in moving):
            return False
        earlier = patch(self._last.image, moved(spot, (-view.shift[0], -view.shift[1])))
        return match(look, earlier)[0] > self._alike(spot, view)


def _pair(tracks: list[Track], spots: list[Spot], at: float) -> dict[Track, Spot]:
    """The likeliest next spot of each track: near where it was heading, and clear."""
    costs = [
        (t.heading_for(at).distance(s) / t.spot.size - 3 * (s.heat + t.spot.heat), t, s)
        for t in tracks
        for s in spots
        if t.spot.distance(s) < min(0.6 + FASTEST * (at - t.seen_at), 6) * t.spot.size
        and 0.5 < s.size / t.spot.size < 2
    ]
    pairs: dict[Track, Spot] = {}
    for _, track, spot in sorted(costs, key=lambda each: each[0]):
        if track not in pairs and spot not in pairs.values():
            pairs[track] = spot
    return pairs
