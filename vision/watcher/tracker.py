"""Keeps a track for every die in view, and notes those that leave."""

from collections import deque
from dataclasses import dataclass, replace
from statistics import median

from vision.events import Frame
from vision.geometry import Pose
from vision.motion import Mask
from vision.reader import Reader
from vision.reader.describing import SURE_DIE
from vision.reader.detector import Spot, usual_scale
from vision.reader.outputs import NO_DIE
from vision.reader.vertical import TopDirection
from vision.reading import Image
from vision.scaling import Pyramid
from vision.watcher.hands import Hands
from vision.watcher.settling import SPIN, read_resting, settle_early, without_doubles
from vision.watcher.sweeping import lost_dice
from vision.watcher.tracks import CLEAR, ROLL, Track, find_again, patch

PLAIN = 0.98  # a presence that cloth seldom reaches
LOST = 0.3  # seconds that a moving die may go unseen
WARM = 0.35  # detector heat that is worth a track, even at rest


@dataclass(eq=False)
class Departure:
    """A die that had settled, and is no longer where it was."""

    track: Track
    at: float
    by_hand: bool


class Tracker:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._zoom = 1.0
        self._last: Image | None = None
        self._before: Image | None = None  # the tray when nothing was last under way
        self._bobs: deque[TopDirection] = deque(maxlen=15)  # of the dice that settled last
        self.hands = Hands()
        self.tracks: list[Track] = []
        self.departures: list[Departure] = []  # the watcher removes those it has accounted for
        self.exits: list[Track] = []  # dice that rolled out of view
        self.unswept_at: float | None = None  # when something last rolled, until a sweep
        self.crowd = 0  # the most dice of this throw that have been in view at once

    def look(self, frame: Frame, changed: Mask, pose: Pose | None) -> None:
        image, at, picture = frame.image, frame.at, Pyramid(frame.image)
        spots, hands = self._reader.detector.search(picture, (self._zoom, 0.3))
        self.hands.see(hands, changed, (image.shape[1], image.shape[0]), at)
        calm = bool(changed.mean() < 0.1)  # not a shaken camera, or a lamp coming on
        if changed.mean() > 0.5:
            self._bobs.clear()  # the camera may have turned
        clear = [spot for spot in spots if spot.heat > CLEAR]
        if clear:
            spots = [spot for spot in spots if spot.heat > 0.7 or _could_join(spot, clear)]
        else:
            spots = [s for s in spots if s.heat > WARM or (calm and self._stirs(s, changed, image))]
        spots = [spot for spot in spots if not any(other.outshines(spot, 0.9) for other in spots)]
        moving = []
        for track in list(self.tracks):
            if track.stay(image, spots, at):
                continue
            if track.settled and not track.is_die and self._may_be_spinning(track, at):
                track.settled = track.lying = False
                moving.append(track)
            elif track.settled and not track.is_die:
                self.tracks.remove(track)
            elif self.hands.near(track.spot) and (track.settled or settle_early(track)):
                track.covered_at = at
            elif not track.settled:
                moving.append(track)
            elif not self._only_relit(track, spots, picture, at):
                self.tracks.remove(track)
                self.departures.append(Departure(track, at, track.covered))
        staying = [track for track in self.tracks if track not in moving]
        spots = [spot for spot in spots if not any(track.explains(spot) for track in staying)]
        self._follow(moving, spots, image, at, calm)
        if settled := read_resting(self._reader, self.tracks, picture, pose, self._bobs, at):
            if self._before is not None:
                self._drop_patterns(settled, self._before)
            self._bobs += [track.bob for track in settled if track.bob]
            self.tracks = without_doubles(self.tracks)
            self._refocus(image)
        self._last = image
        is_over = self.unswept_at is None and all(track.lying for track in self.tracks)
        if self._before is None or (is_over and not self.hands.in_view):
            self._before = image
        thrown = (t for t in self.tracks if t.free and not t.lying and t.seen_at == at)
        self.crowd = max(self.crowd, sum(t.is_die or t.spot.heat > CLEAR for t in thrown))

    def sweep(self, frame: Frame) -> bool:
        """Search closely for dice of this throw that have no track, and say if there were any."""
        self.unswept_at = None
        if self._before is None:
            return False
        lost = lost_dice(self._reader, frame.image, self._before, self.tracks, self._zoom, frame.at)
        lost = [track for track in lost if not self.hands.near(track.spot)]
        others = [t for t in self.tracks if not any(t.spot.overlaps(new.spot) for new in lost)]
        self.tracks = others + lost
        return bool(lost)

    def _drop_patterns(self, settled: list[Track], before: Image) -> None:
        """A doubtful die that was there before the throw is a pattern in the cloth."""
        for track in settled:
            # Seeming to roll there has raised its presence, so more is asked of it.
            plain = track.presence > PLAIN and track.agreed
            doubtful = not plain if track.free else track.presence < SURE_DIE
            if doubtful and find_again(track.look, before, track.spot):
                track.presence, track.free = 0, False

    def _stirs(self, spot: Spot, changed: Mask, image: Image) -> bool:
        """Whether a faint spot moves by itself in a still picture, as a camouflaged die does."""
        if self.hands.near(spot) or spot.size > 0.2 * len(image):
            return False
        scale = len(changed) / len(image)
        left, top, right, bottom = (max(round(edge * scale), 0) for edge in spot.box)
        return int(changed[top:bottom, left:right].sum()) > 0.25 * (spot.size * scale) ** 2

    def _may_be_spinning(self, track: Track, at: float) -> bool:
        """A blur that rolled in lately and now changes may be a die that topples from its spin."""
        return track.rolled > 3 and at - track.moved_at < SPIN and not self.hands.in_view

    def _only_relit(self, track: Track, spots: list[Spot], picture: Pyramid, at: float) -> bool:
        """Whether a die that looks different, as under a shadow's edge, has not in fact moved."""
        here = [spot for spot in spots if spot.distance(track.spot) < 0.2 * track.spot.size]
        if not here or track.value is None:
            return False
        (verdict,) = self._reader.crops.judge(picture, [track.spot])
        die = self._reader.describer.describe(picture, verdict)
        if (die.value, die.level) != (track.value, track.level):
            return False
        track.look, track.seen_at = patch(picture.image, track.spot), at
        return True

    def _follow(
        self, moving: list[Track], spots: list[Spot], image: Image, at: float, calm: bool
    ) -> None:
        pairs = [(t, s) for t in moving for s in spots if t.could_reach(s, at)]
        pairs.sort(key=lambda pair: pair[0].mismatch(pair[1], at))
        for track, spot in pairs:
            if track in moving and spot in spots:
                track.move(spot, image, at, free=not self.hands.near(spot))
                if track.rolled >= ROLL and not track.held:
                    self.unswept_at = at
                moving.remove(track)
                spots.remove(spot)
        for track in moving:
            track.still_looks, track.unseen = 0, True
            if self.hands.near(track.spot):
                track.covered_at = at
            if at - track.seen_at > LOST:
                self.tracks.remove(track)
                if self._rolled_out(track):
                    self.exits.append(track)
        for spot in spots:
            track = Track.new(spot, image, at, self.hands.near(spot))
            track.old = self._last is None or bool(find_again(track.look, self._last, spot))
            track.free = calm and not track.old and not track.held  # it can only have rolled there
            self.tracks.append(track)

    def _rolled_out(self, track: Track) -> bool:
        """Whether a lost track was a die, on its way over the picture's edge by itself."""
        if track.held or track.old or track.best is None:
            return False
        spot, image = track.best
        ahead = track.heading_for(track.seen_at + 0.18)
        # Seen only once, it was going fast, and being near the edge must do.
        span = 2.5 if track.seen_at == track.first_seen else 0.8
        if replace(ahead, width=ahead.width * span, height=ahead.height * span).is_inside(image):
            return False
        # A die at speed is a blur, which either network may doubt, so the word of one will do.
        (verdict,) = self._reader.crops.judge(Pyramid(image), [spot])
        return spot.heat > 0.5 or bool(verdict.votes[:, NO_DIE].mean() < 0.6)

    def _refocus(self, image: Image) -> None:
        """Search a larger copy from now on if the dice are few pixels wide."""
        sizes = [track.spot.size for track in self.tracks if track.settled and track.agreed]
        if sizes:
            pixels = median(sizes) * usual_scale(image)
            self._zoom = 1.5 if pixels < 13 else 1 if pixels > 15 else self._zoom


def _could_join(spot: Spot, clear: list[Spot]) -> bool:
    """Dice that are thrown together are much alike, so the clearest set the measure."""
    usual = median(other.size for other in clear)
    return spot.heat > WARM and usual / 2 < spot.size < usual * 2
