"""Reads the dice that have stopped, until each reading can be trusted or must be asked about."""

from dataclasses import replace

from vision.crops import CropReader, Verdict
from vision.faces import HIDDEN
from vision.reader import MAYBE_DIE, SURE_DIE, as_die
from vision.reading import Image
from vision.scaling import Pyramid
from vision.tracks import Track

REST = 0.12  # seconds that a die must lie still. Cameras repeat frames, so counting those won't do
PATIENCE = 1.0  # seconds of second looks before a doubt stands
SPIN = 6.0  # the same for a blurred die, which may be spinning on a corner


def read_resting(crops: CropReader, tracks: list[Track], picture: Pyramid, at: float) -> bool:
    """Read the tracks that are due. True if any has settled."""
    due = [track for track in tracks if _is_due(track, at)]
    # Having travelled there says as much for a spot as the detector's word.
    spots = [replace(t.spot, heat=max(t.spot.heat, 0.5 * t.travelled)) for t in due]
    for track, verdict in zip(due, crops.judge(picture, spots), strict=True):
        _take(track, verdict, picture.image, at)
    return any(track.settled for track in due)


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


def _take(track: Track, verdict: Verdict, image: Image, at: float) -> None:
    die = as_die(verdict, image, rolled=track.travelled)
    track.agreed = 0 if die.doubt else track.agreed * (track.value == die.value) + 1
    track.die, track.presence, track.read_at = die, verdict.presence, at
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


def settle_early(track: Track) -> bool:
    """A hand has come for a die: settle it if it was read, though not yet confirmed."""
    if track.is_die and track.value and track.still_looks >= 2 and track.free:
        track.settle_in_doubt("A hand came before the dice could be read.")
    return track.settled


def without_doubles(tracks: list[Track]) -> list[Track]:
    """Two tracks can end on one die, which must not be counted twice."""
    kept: list[Track] = []
    dice = [track for track in tracks if track.is_die and track.settled and not track.covered]
    for track in sorted(dice, key=lambda t: (not t.lying, -t.agreed, t.spot.size)):
        if double := next((other for other in kept if other.explains(track.spot)), None):
            double.rolled = max(double.rolled, track.rolled)
            double.free |= track.free
        else:
            kept.append(track)
    return [track for track in tracks if track in kept or track not in dice]
