"""`Track` and `pick_out`, which exist only for programs written against the first release.

The watcher itself uses neither: see `trails.py` and `newcomers.py`.
"""

import math
from dataclasses import dataclass, field, replace
from statistics import median

from vision.reader.detector import Spot
from vision.reading import Die, Image
from vision.watcher.trails import CLEAR, CREEP, FASTEST, ROLL, TUMBLE, Course, find_again, patch


@dataclass(eq=False)
class Track(Course):
    unseen: bool = False  # the last look did not find it
    covered_at: float = -math.inf  # when a hand last hid it
    old: bool = False  # it was there already in the look before it was noticed
    free: bool = False  # it has moved with no hand near
    held: bool = False  # a hand was near when it last moved
    best: tuple[Spot, Image] | None = None  # the clearest sight of it on the move
    rolled: float = 0  # die widths covered, or tumbled, with no hand near
    die: Die | None = None  # the latest reading
    bob: object = None  # which way is up, by that reading
    presence: float = 1  # until it has been read
    read_at: float = -math.inf
    agreed: int = 0  # readings in a row that were sure of one value
    settled: bool = False  # at rest and read
    lying: bool = False  # settled, and no part of the throw under way

    @classmethod
    def new(cls, spot: Spot, image: Image, at: float, held: bool) -> "Track":
        best = None if held else (spot, image)
        return cls(spot, patch(image, spot), [spot], at, at, at, held=held, best=best)

    def stay(self, image: Image, spots: list[Spot], at: float) -> bool:
        """Whether it lies as it did. A settled die may slide, so long as it does not turn."""
        found = find_again(self.look, image, self.spot)
        if found is None and self.settled:
            near = min(spots, key=self.spot.distance, default=None)
            if near and near.distance(self.spot) < 0.8 * self.spot.size:
                found = find_again(self.look, image, replace(self.spot, x=near.x, y=near.y))
        if found is None:
            return False
        allowed = self.spot.size * (0.05 + CREEP * (at - self.seen_at))
        if not self.settled and found.distance(self.spot) > allowed:
            return False
        self.spot, self.seen_at, self.velocity = found, at, (0, 0)
        self.still_looks += 1
        if self.still_looks == 1 and not self.settled:
            self._reframe(image, spots)
        return True

    def _reframe(self, image: Image, spots: list[Spot]) -> None:
        """Its box and its look were taken on the move, when it was a blur."""
        self.spot = next((spot for spot in spots if spot.is_same(self.spot)), self.spot)
        self.look = patch(image, self.spot)

    def explains(self, spot: Spot) -> bool:
        """Whether a spot is this thing again, or a part of this die, or a frame around it."""
        return spot.overlaps(self.spot) if self.is_die else spot.is_same(self.spot)

    def stands_for(self, other: "Track") -> bool:
        """Whether another track is on this same die, or on one that carries it."""
        carried = self.die is not None and other.die is not None and self.die.speaks_for(other.die)
        return carried or self.explains(other.spot)

    def could_reach(self, spot: Spot, at: float) -> bool:
        reach = min(0.6 + FASTEST * (at - self.seen_at), 4 if self.unseen else 5) * self.spot.size
        return self.spot.distance(spot) < reach and 0.5 < spot.size / self.spot.size < 2

    def move(self, spot: Spot, image: Image, at: float, free: bool) -> None:
        elapsed = max(at - self.seen_at, 1e-3)
        self.velocity = (spot.x - self.spot.x) / elapsed, (spot.y - self.spot.y) / elapsed
        step = spot.distance(self.spot) / spot.size
        self.held, self.unseen = not free, False
        if free and (self.best is None or spot.heat > self.best[0].heat):
            self.best = spot, image
        if self.covered:  # what comes out from under a hand may be something else
            self.free = self.rolled >= ROLL
        elif free:
            self.free = True
            self.rolled += max(step, TUMBLE * min(elapsed, 0.08))
        if len(self.path) < 40 and spot.distance(self.path[-1]) > spot.size:
            self.path.append(spot)
        self.spot, self.look = spot, patch(image, spot)
        self.moved_at = self.seen_at = at
        if spot.heat > CLEAR:
            self.presence = 1
        self.still_looks, self.agreed, self.die, self.settled = 0, 0, None, False

    def settle_in_doubt(self, doubt: str) -> None:
        if self.die:
            self.die, self.settled = replace(self.die, doubt=self.die.doubt or doubt), True

    @property
    def travelled(self) -> bool:
        """Whether it has come two die widths or more."""
        return len(self.path) > 2

    @property
    def covered(self) -> bool:
        return self.covered_at > self.seen_at

    @property
    def is_die(self) -> bool:
        return self.die is not None and self.presence >= 0.5

    @property
    def level(self) -> int:
        return self.die.level if self.die else 0

    @property
    def value(self) -> int | None:
        return self.die.value if self.die else None


@dataclass(eq=False)
class Departure:
    """A die that had settled, and is no longer where it was."""

    track: Track
    at: float
    by_hand: bool


@dataclass
class Thrown:
    tracks: list[Track] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def pick_out(fresh: list[Track], departures: list[Departure], expected: tuple[int, ...]) -> Thrown:
    """The throw among the dice that have come to rest since the last one."""
    knocked = [d for d in departures if d.track.lying and not d.by_hand]
    rolled = [track for track in fresh if track.rolled >= ROLL]
    if not rolled:
        dropped = len(fresh) in expected and not knocked and any(track.free for track in fresh)
        return Thrown(fresh, ["The dice hardly rolled. Were they thrown?"]) if dropped else Thrown()
    # A thing that never moved and is much smaller than the dice that did is a mark on the cloth.
    least = 0.65 * median(track.spot.size for track in rolled)
    fresh = [track for track in fresh if track.rolled or track.spot.size > least]
    if not expected:
        # With no count to go by, a die that the throw knocked over is part of it.
        return Thrown(fresh if len(fresh) > len(knocked) else [])

    thrown = Thrown(list(fresh))
    for departure in knocked[: len(fresh)]:
        before = departure.track
        nearest = min(thrown.tracks, key=lambda track: track.path[0].distance(before.spot))
        thrown.tracks.remove(nearest)
        if nearest.value != before.value and not thrown.doubts:
            thrown.doubts.append("The throw knocked a die that was lying in the tray.")
    if not thrown.tracks and thrown.doubts and len(rolled) in expected:
        return Thrown(fresh, ["The dice moved, but no one was seen to throw them."])

    free = [track for track in thrown.tracks if track.free]
    if len(thrown.tracks) not in expected and len(free) in expected:
        thrown.tracks = free  # the others came out from under a hand
    sure = [t for t in thrown.tracks if t.agreed or t.rolled >= ROLL]
    if len(thrown.tracks) > max(expected) == len(sure):
        thrown.tracks = sure  # the others neither rolled nor look like dice
    return thrown
