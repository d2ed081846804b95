"""Tells the dice that were just thrown from those that were set down, nudged or knocked."""

from dataclasses import dataclass, field
from statistics import median

from vision.watcher.tracker import Departure
from vision.watcher.tracks import ROLL, Track

PUSH = 0.4  # seconds that a pushed die may slide on
NUDGE = 3.0  # die widths that a push may send a die without making it a throw


@dataclass
class Thrown:
    tracks: list[Track] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def is_back(track: Track, departure: Departure) -> bool:
    """Whether a die that has just settled is one that lay there before, showing the same face."""
    before = departure.track
    apart = track.spot.distance(before.spot) / before.spot.size
    if track.value != before.value and None not in (track.value, before.value):
        return False
    if track.level != before.level:
        return False
    if apart < 0.4 and len(track.path) == 1:  # only the light or the focus changed
        return True
    pushed = departure.by_hand and track.moved_at - departure.at < PUSH
    return pushed and track.rolled < NUDGE and apart < NUDGE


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
