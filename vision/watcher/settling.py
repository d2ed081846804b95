"""Reads the dice that have stopped, until each reading can be trusted or must be asked about."""

from collections.abc import Sequence
from dataclasses import replace

from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.crops import Verdict
from vision.reader.describing import MAYBE_DIE, SURE_DIE
from vision.reader.outputs import HIDDEN
from vision.reader.vertical import EstimatedVertical, TopDirection, top_direction
from vision.reading import Die, Image
from vision.scaling import Pyramid
from vision.watcher.tracks import Track

REST = 0.12  # seconds that a die must lie still. Cameras repeat frames, so counting those won't do
PATIENCE = 1.0  # seconds of second looks before a doubt stands
SPIN = 6.0  # the same for a blurred die, which may be spinning on a corner


def read_resting(
    reader: Reader,
    tracks: list[Track],
    picture: Pyramid,
    pose: Pose | None,
    directions: Sequence[TopDirection],
    at: float,
) -> list[Track]:
    """Read the tracks that are due, and give those that have settled."""
    due = [track for track in tracks if _is_due(track, at)]
    # Having travelled there says as much for a spot as the detector's word.
    spots = [replace(t.spot, heat=max(t.spot.heat, 0.7 * t.travelled)) for t in due]
    for track, verdict in zip(due, reader.crops.judge(picture, spots), strict=True):
        vertical = pose or EstimatedVertical.near(verdict.spot, directions, picture.image)
        die = reader.describer.describe(picture, verdict, vertical, rolled=track.travelled)
        _take(track, verdict, die, picture.image, at)
    return [track for track in due if track.settled]


def _is_due(track: Track, at: float) -> bool:
    if track.settled or track.seen_at < at:
        return False
    if not track.still_looks:
        # Restless for long, or going nowhere: a spinning die, or no die at all?
        overdue = len(track.path) == 1 or at - track.first_seen > 1.5
        return overdue and at - max(track.first_seen, track.read_at) > 0.3
    if track.die is None:
        return at - track.moved_at >= REST / 2
    return at - track.moved_at >= REST and (track.agreed > 0 or at - track.read_at > 0.06)


def _take(track: Track, verdict: Verdict, die: Die, image: Image, at: float) -> None:
    plain = not die.doubt or die.level or die.cocked
    same = track.die is not None and _gist(track.die) == _gist(die)
    track.agreed = track.agreed * same + 1 if plain else 0
    track.die, track.presence, track.read_at = die, verdict.presence, at
    track.bob = top_direction(verdict)
    if track.old and len(track.path) == 1 and track.presence < SURE_DIE:
        track.presence = 0  # a pattern in the cloth
    blurred = verdict.faces.argmax() == HIDDEN and track.spot.is_inside(image)
    if blurred and track.travelled and not track.held and track.best and track.best[0].heat > 0.5:
        track.presence = max(track.presence, 0.5)  # a die that rolled in, and now spins
    if track.still_looks >= 2 and at - track.moved_at >= REST:
        track.settled = track.agreed >= 2 or track.presence < MAYBE_DIE
        if not track.settled and at - track.moved_at > (SPIN if blurred else PATIENCE):
            track.settle_in_doubt("A die is hard to read.")
    if track.settled:
        track.best = None  # it holds a whole frame


def _gist(die: Die) -> tuple[object, ...]:
    return (die.level, die.cocked) if die.level or die.cocked else (die.kind, die.value)


def settle_early(track: Track) -> bool:
    """A hand has come for a die: settle it if it was read, though not yet confirmed."""
    if track.is_die and track.value and track.still_looks >= 2 and track.free:
        track.settle_in_doubt("A hand came before the dice could be read.")
    return track.settled


def without_doubles(tracks: list[Track]) -> list[Track]:
    """Two tracks can end on one die, which must not be counted twice."""
    kept: list[Track] = []
    dice = [track for track in tracks if track.is_die and track.settled and not track.covered]
    for track in sorted(dice, key=lambda t: (-t.level, not t.lying, -t.agreed, t.spot.size)):
        if double := next((other for other in kept if other.stands_for(track)), None):
            double.rolled = max(double.rolled, track.rolled)
            double.free |= track.free
        else:
            kept.append(track)
    return [track for track in tracks if track in kept or track not in dice]
