"""Keeps the list of the dice at rest true to the picture, by reading only what has changed."""

import math
from collections import deque
from dataclasses import replace
from itertools import cycle
from statistics import median

from vision import motion
from vision.geometry import Pose
from vision.reader import Reader, Viewpoint
from vision.reader.describing import HARD_TO_READ
from vision.reader.detector import Spot
from vision.reading import Image, Reading
from vision.watcher.hands import WARM, Hands
from vision.watcher.patches import ALIKE, find_again, match, moved, patch
from vision.watcher.phases import Backdrop
from vision.watcher.tracking import LONGEST, REST, Motion
from vision.watcher.trays import BEYOND_DOUBT, RestingDie, Tray, blank
from vision.watcher.views import View

ZOOMS = (1.2, 0.85, 1.4, 1)  # so that second looks do not repeat one mistake
STEADIED = 6  # frames that are averaged, at most, to read a noisy picture
REMEMBERED = 30  # dice that have gone, in case they were only out of sight
SMEAR = 0.8  # die widths a second at which a moving camera can make a four of a two


def followed(tray: Tray, view: View) -> Tray:
    """The dice where they are in this view, with a note of those that are out of sight."""

    def follow(each: RestingDie) -> RestingDie:
        if not view.touches(each.spot):
            return each
        if not each.removed and (spot := find_again(each.look, each.spot, view)):
            missed = each.missed if each.is_there else view.at - each.left_at
            return replace(each, spot=spot, left_at=math.inf, missed=missed)
        if each.is_there:
            each = replace(each, left_at=view.at - view.unseen, disturbed=True)
        return replace(each, spot=moved(each.spot, view.shift))

    return tuple(map(follow, tray))


class Surveyor:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._zooms = reader, cycle(ZOOMS)
        self.viewpoint = Viewpoint()
        self._recent: deque[View] = deque(maxlen=STEADIED)
        self.reads_everything = True  # as it must, until the tray has once been at rest
        self.read_at = -math.inf
        self.was_hasty = False  # the last reading was only of the dice that were seen to stop

    def see(self, view: View, noisy: bool) -> None:
        if not noisy or any(view.shift):
            self._recent.clear()
        self._recent.append(view)

    def read(
        self,
        before: Tray,
        found: Tray,
        moves: Motion,
        backdrop: Backdrop,
        hands: Hands,
        pose: Pose | None,
    ) -> tuple[Tray, Tray]:
        """Read whatever may be new. Gives `before` and what has been `found` since, up to date."""
        view = self._recent[-1]
        differs = backdrop.differences() & ~motion.grown(hands.mask, 3)
        # On a loud cloth, a bare place can pass for the die that lay there.
        before = tuple(
            replace(was, disturbed=True) if view.fills(differs, was.spot) else was for was in before
        )
        tracks = [track for track in moves.tracks if track.seen_at == view.at]
        passing = [replace(e, removed=True) for e in found if not (e.is_there or e.vague)]
        found = tuple(each for each in found if each.is_there)
        settled = [e for e in before if not e.disturbed] + [e for e in found if e.is_settled]
        rolling = [track.spot for track in tracks if view.at - track.moved_at < REST]
        stopped = {t.spot: t.moved_at for t in tracks if view.at - t.moved_at >= REST}
        taken = [*rolling, *(each.spot for each in settled)]
        places = [*stopped, *(each.spot for each in (*found, *before) if not each.removed)]
        places = [spot for spot in places if not any(map(spot.overlaps, taken))]
        # While dice roll, time is short, and most of what differs is only them or their shadows.
        self.was_hasty = any(
            track.is_moving(view.at) and track.spot.heat > WARM for track in tracks
        )
        places = [spot for spot in places if spot.heat > WARM or not self.was_hasty]
        wanted = view.blank() if self.was_hasty else differs | self.reads_everything
        for spot in taken:
            wanted[view.around(spot, 0.9)] = False
        for spot in places:
            wanted[view.around(spot, 0.4)] = True
        is_again = self.read_at > max(stopped.values(), default=moves.handled_at) + REST
        reading, self.read_at = Reading(), view.at
        if regions := view.blobs(motion.grown(wanted, 2)):
            sizes = [spot.size for spot in places if spot.heat > WARM]
            size = median(sizes) / (next(self._zooms) if is_again else 1) if sizes else None
            size = None if self.reads_everything and not stopped else size
            image = self._steadied(places, max(stopped.values(), default=view.at - REST))
            reading = self._reader.read(
                image, pose, regions=regions, die_size=size, viewpoint=self.viewpoint
            )

        covered = {below for die in reading.dice for below in die.beneath}
        things = [(die, False) for die in reading.dice if die not in covered]
        things += [(die, True) for die in reading.vague]
        things += [
            (blank(spot), True) for spot in stopped if spot.heat > WARM or view.fills(differs, spot)
        ]

        now = [each for each in found if each.is_settled]
        unsure = [each for each in found if not each.is_settled]
        for die, vague in things:
            spot = replace(Spot.of(die.box), heat=die.presence)
            there = [*settled, *now]
            if any(map(spot.overlaps, (*rolling, *(each.spot for each in there)))):
                continue
            if any(each.die.speaks_for(die) for each in there):
                continue
            since = next((at for place, at in stopped.items() if place.is_same(spot)), None)
            known = next((each for each in unsure if each.spot.overlaps(spot)), None)
            if since is None and not known and hands.hold(spot):
                continue  # it may be in the hand
            look, since = patch(view.image, spot), view.at if since is None else since
            is_smeared = math.hypot(*view.shift) > SMEAR * spot.size * view.elapsed
            is_rocking = view.fills(view.changed, spot) and view.at - since < LONGEST / 2
            if is_smeared or view.at - (known.since if known else since) < REST:
                die = replace(die, doubt=die.doubt or HARD_TO_READ, level=0, cocked=False)
            elif is_rocking:
                die = replace(die, confidence=min(die.confidence, BEYOND_DOUBT))
            if known:
                unsure.remove(known)
                readings = (*known.readings[-8:], die) if die.presence else known.readings
                spot, look = (spot, look) if die.presence else (known.spot, known.look)
                vague &= known.vague
                each = replace(known, spot=spot, look=look, readings=readings, vague=vague)
                found_at = view.at if is_rocking else known.found_at
                now.append(replace(each, found_at=found_at, disturbed=False))
                continue
            familiar = match(look, backdrop.patch(spot))[0]
            if not (vague and familiar > ALIKE):  # or else it is a pattern in the cloth
                now.append(RestingDie(spot, look, (die,), since, view.at, vague, familiar))
        now += [each for each in unsure if any(not die.doubt for die in each.readings)]
        return before, (*passing[-REMEMBERED:], *now)

    def _steadied(self, places: list[Spot], since: float) -> Image:
        """The mean of the frames since things stopped in these places. It has less noise."""
        images: list[Image] = []
        for view in reversed(self._recent):
            if images and view.at <= since:
                break
            images.append(view.image)
            if any(view.fills(view.changed, place) for place in places):
                break
        return motion.mean_of(images)
