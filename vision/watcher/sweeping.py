"""A closer search, once a throw has stopped, for dice that were lost against the cloth."""

from dataclasses import replace

from vision.reader import Reader
from vision.reader.describing import SURE_DIE
from vision.reader.detector import distinct
from vision.reading import Image
from vision.scaling import Pyramid
from vision.watcher.tracks import Track, find_again, patch

ZOOM = 1.6  # times the tracker's own
MOST = 8  # spots that are worth a crop


def lost_dice(
    reader: Reader, image: Image, before: Image, tracks: list[Track], zoom: float, at: float
) -> list[Track]:
    """New tracks for dice that no track has, and that were not there `before` the throw."""
    picture = Pyramid(image)
    spots, _ = reader.detector.search(picture, (ZOOM * zoom,))
    spots += reader.detector.search(picture, (zoom,))[0]
    dice = [track for track in tracks if track.is_die or not track.settled]
    spots = [spot for spot in distinct(spots) if not any(die.explains(spot) for die in dice)]
    new = [spot for spot in spots if not find_again(patch(image, spot), before, spot)]
    # Being new says as much for a spot as the detector's word.
    new = [replace(spot, heat=max(spot.heat, 0.5)) for spot in new[:MOST]]
    found: list[Track] = []
    for verdict in reader.crops.judge(picture, new):
        spot = verdict.spot
        if verdict.presence > SURE_DIE and not any(die.explains(spot) for die in dice + found):
            track = Track.new(spot, image, at, held=False)
            track.free = True
            track.rolled = max((t.rolled for t in tracks if t.spot.overlaps(spot)), default=0)
            found.append(track)
    return found
