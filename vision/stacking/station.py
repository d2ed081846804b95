"""Follows one station: waits for the hand to leave, and works out what it did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.events import Frame
from vision.motion import Mask
from vision.reader import Reader
from vision.reading import Image
from vision.stacking.arms import Arms
from vision.stacking.build import ANCHOR, DIE, SIDES, TOP, USUAL, Build, Standing
from vision.stacking.changes import Change, Kind
from vision.stacking.finding import Survey, arrivals, find_build, hidden_places, is_die
from vision.stacking.looks import PIXELS, USUAL_NOISE, Look, area, grown, share, shrunk
from vision.stacking.window import Window

# In seconds.
STAND = 1.0  # a die must stand this long to count
PAUSE = 0.3  # a hand that stays for less was only passing
PALM = 3
SLIP = 0.9  # cover that is still for so long may be the whole picture out of place
FURNITURE, LOST = 1.5, 6.0  # for cover that is still and no hand, with the build in sight or not

ALIKE = 0.8  # correlation between two pictures of a die that has not been disturbed
REVEALED = 0.6  # a die is gone when its place looks this much less unlike what was behind it
MOVED, DROPPED = 0.36 * DIE, 3 * DIE  # from where the anchor was set; from the anchor
FLECK = 0.08  # die faces of change that are nothing
LIKELY = 0.0  # the score of an arrival that is believed


class StationWatcher:
    def __init__(self, reader: Reader, window: Window) -> None:
        self.window, self.seat = window, window.station.seat
        self.build: Build | None = None
        self.covered = False  # by a hand or anything else
        self.stood_at = 0.0  # when the tower was last seen as it should be
        self.palm_from: float | None = None  # a palm is looked for only from then on
        self.palm = self._counted = 0  # seconds for which it has been held
        self._reader, self._arms = reader, Arms(window)
        self._before: Look | None = None  # the station when it was last at rest
        self._last: Look | None = None
        self._noise = USUAL_NOISE
        self._glance: Image | None = None
        self._changed: Mask = np.zeros(window.shape, bool)
        self._screen = self._changed  # where neighbours' towers are, or were in `_before`
        self._neighbours: Sequence[Standing] = ()
        self._sought: list[str] | None = []  # places of a build to find; None while it is spent
        self._fresh: dict[Standing, float] = {}  # dice that have not stood long enough yet
        self._busy, self._handled, self._moved, self._must_stand = True, False, False, False
        self._visit: float | None = None  # when a hand first stopped over the station
        self._touch: float | None = None  # and over the anchor itself
        self._covered_at = self._touched_at = np.inf
        self._palm_held: bool | None = None  # if it was held in full: whether that is certain
        self._down = 0  # frames in a row in which the tower has been down
        self._hand, self._slipped = (-1.0, False), False  # both for the cover's latest rest
        self._zoned: tuple[object, Mask] = None, self._changed

    # What is known by other means.

    def seek(self, places: Sequence[str] = ()) -> None:
        """Forget the build, and find one with dice at these places. A missing tower is reported."""
        self.build, self._sought, self._busy = None, list(places), True
        self._fresh.clear()
        self._moved, self._must_stand = False, TOP in places

    def retire(self) -> None:
        """The build is over. What stands there is no anchor until a hand has been."""
        is_bare = self._sought == [] if self.build is None else len(self.build.dice) == 1
        self.seek()
        self._sought = [] if is_bare else None

    def rehome(self) -> None:
        """The anchor belongs where it is now."""
        if self.build:
            self.build.home, self._moved = self.build.anchor.centre, False

    def agree(self, places: Sequence[str]) -> None:
        """The players take dice to be at these places. Some may be hidden, or be set there later."""
        if self.build is None:
            if list(places) != (self._sought or []):
                self._sought, self._busy = list(places), True
            return
        owed = list(places)
        for die in self.build.dice[1:]:
            die.agreed = die.place in owed
            if die.agreed:
                owed.remove(die.place)
            elif not die.seen:
                self.build.dice.remove(die)
        for place in owed:
            die = replace(self.build.foresee(place), seen=False, agreed=True)
            spot = self.window.spot(die)
            for other in [other for other in self.build.dice[1:] if not other.agreed]:
                if self.window.spot(other).distance(spot) < 0.6 * spot.size:
                    # It was seen, but taken to be at another place on the same line of sight.
                    self.build.dice.remove(other)
                    found = self.window.die_at(self.window.spot(other), die.floor)
                    die = replace(other, place=place, centre=found.centre, fit=None, agreed=True)
                    break
            self.build.dice.append(die)
            self._busy = True

    # Watching.

    def see(self, frame: Frame, neighbours: Sequence[Standing]) -> list[Change]:
        self._frame, self._survey = frame, Survey(self._reader, self.window, frame.image)
        picture = self.window.thumbnail(frame.image)
        glance = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        changes = []
        if self._busy or self._glance is None or _stirred(self._glance, glance):
            self._glance, self._neighbours = np.asarray(glance, np.uint8), neighbours
            changes += self._watch(Look(picture))
        else:
            self.stood_at = frame.at
        return changes + list(self._ripen())

    def _watch(self, look: Look) -> list[Change]:
        at, arms, was_busy = self._frame.at, self._arms, self._busy
        before = self._before = self._before or look
        if self._neighbours:
            self._screen = self._screen | self.window.mask(self._neighbours, 1.3)
        changed, zone = look.changes(before, self._noise) & ~self._screen, self._zone()
        arms.see(changed, at)
        last, self._last = self._last if was_busy else None, look
        self._changed, self._busy = changed, True
        self.covered = area(arms.cover & zone) > 0.3
        self._handled |= self.covered
        self._note_visit(at)
        if fall := self._fall(look, before):
            return [fall]
        if self.covered:
            return self._under_cover(look, before)
        self.palm = 0
        if self._down or last is None:
            return []
        noise = look.noise(last)
        if area(look.redrawn(last, max(noise, self._noise)) & grown(zone, PIXELS)) > FLECK:
            return []
        self._noise = noise or self._noise  # a camera may repeat a frame
        if arms.cover.any() and self._is_furniture():
            arms.disregard()
        elif arms.cover.any() and not self._visit and area(changed & zone) < FLECK:
            self._handled = False
            return []
        return self._at_rest(look, before)

    def _note_visit(self, at: float) -> None:
        anchor = self.build.anchor if self.build else Standing(ANCHOR, self.window.middle)
        is_touched = self.covered and share(self._arms.cover, self.window.mask([anchor])) > 0.5
        self._covered_at = min(self._covered_at, at) if self.covered else np.inf
        self._touched_at = min(self._touched_at, at) if is_touched else np.inf
        if at - self._covered_at > PAUSE:
            self._visit = self._visit or self._covered_at
        if at - self._touched_at > PAUSE:
            self._touch = self._touched_at

    def _zone(self) -> Mask:
        """Where the build is, and where it could grow."""
        build, levels = self.build, (self._sought or []).count(TOP) + 1
        key = [die.centre.tobytes() for die in build.dice] if build else levels
        if key != self._zoned[0]:
            column = [self.window.middle + (0, 0, (level + 0.5) * DIE) for level in range(levels)]
            dice = [Standing(ANCHOR, centre, 1.7 * USUAL) for centre in column]
            dice = [*build.dice, *map(build.foresee, build.free_places)] if build else dice
            self._zoned = key, self.window.mask(dice, 1.2)
        return self._zoned[1]

    def _is_hand(self) -> bool:
        """Whether the cover is a hand. The network is asked once each time that it comes to rest."""
        arms = self._arms
        if self._hand[0] != arms.rest_since:
            self._hand = arms.rest_since, share(self._survey.hands, arms.cover) > 0.1
        return self._hand[1]

    def _is_furniture(self) -> bool:
        return self._frame.at - self._arms.rest_since > FURNITURE and not self._is_hand()

    def _under_cover(self, look: Look, before: Look) -> list[Change]:
        at, since, build = self._frame.at, self._arms.rest_since, self.build
        if at - since < PAUSE:
            self.palm, self._slipped = 0, False
            return []
        if not self._slipped and at - since > SLIP:
            self._slipped = True
            if any(slip := look.slip(before)):  # it is the card or the camera that has moved
                self.window.follow(*slip)
                self._visit = None
                return []
        held = 0 if self.palm_from is None else int(at - max(since, self.palm_from))
        if build and held != self._counted:
            is_palm = held and self._arms.is_own_palm(self._frame.image, build.summit.centre)
            self.palm = held if is_palm else 0
            if self.palm >= PALM:
                self._palm_held = self._is_hand()
        self._counted = held
        if not self._is_furniture():
            return []
        summit = build and build.summit
        if (
            build
            and summit
            and not self._stands(summit, look, before)
            and not self._is_gone(summit, look, before)
        ):
            if at - since < LOST:
                return []
            # A lamp has come on, say, and nothing looks as it did.
            self.seek([die.place for die in build.dice[1:] if die.agreed])
        self._visit = self._touch = self._palm_held = None
        self._arms.disregard()
        return self._at_rest(look, before)

    def _fall(self, look: Look, before: Look) -> Change | None:
        """Checked in every frame, since the dice may roll for longer than the call can wait."""
        build, window = self.build, self.window
        if build is None or build.summit is build.anchor:
            if not self.covered:
                self.stood_at = self._frame.at
            return None
        summit, down, self._down = build.summit, self._down, 0
        shape = window.mask([summit])
        if self._stands(summit, look, before):
            self.stood_at = self._frame.at
            return None
        if share(self._screen, shape) > 0.4:
            return None
        if self._is_gone(summit, look, before):
            is_down = not self._handled or self._has_tumbled()
        else:
            is_down = not self._handled and self._has_tumbled()
        is_down = is_down and self._slid(summit, look, before) is None
        if is_down and not down:
            self._down = 1
        elif is_down:
            return self._collapse(sure=True)
        return None

    def _collapse(self, sure: bool) -> Change:
        assert self.build
        fall = self._change("falling", self.build.summit, sure)
        fall = replace(fall, since=self.stood_at, handled=self._handled)
        self.retire()
        self._visit = self._touch = self._palm_held = None
        return fall

    def _strays(self) -> Iterator[tuple[Standing, bool]]:
        """Each die that is new on the table, and whether it lies where no hand has put it."""
        for verdict in self._survey.dice(self._changed & ~shrunk(self._arms.cover, PIXELS + 9)):
            die = self.window.die_at(verdict.spot)
            spot = self.window.mask([die], 0.8)
            if is_die(verdict) > 0.5 and share(self._changed, spot) > 0.5:
                yield die, self._arms.came_alone(spot)

    def _has_tumbled(self) -> bool:
        return any(came_alone for _, came_alone in self._strays())

    def _has_dropped(self, build: Build) -> bool:
        """Whether a die may have come off the tower before it was ever seen there."""
        if self._arms.something_rolled:
            return True
        return area(self._changed & ~self._arms.cover) > 0.4 and any(
            came_alone or np.linalg.norm(die.centre - build.anchor.centre) < DROPPED
            for die, came_alone in self._strays()
        )

    def _stands(self, die: Standing, look: Look, before: Look) -> bool:
        return look.find(before, self.window.patch(die), 3)[0] > ALIKE

    def _slid(self, die: Standing, look: Look, before: Look) -> tuple[int, int] | None:
        """How far a die has shifted in the picture, if it is still the same way up."""
        patch = self.window.patch(die)
        best, *shift = max(look.find(before, patch, 2 * PIXELS, turn) for turn in (0, -12, 12))
        there = replace(die, centre=die.centre + self.window.slide(die, *shift))
        if best < ALIKE or share(self._changed, self.window.mask([there])) < 0.2:
            return None
        colours = look.shade(self.window.patch(there)) - before.shade(patch)
        is_same = abs(colours).max() < (0.25 if best > 0.9 else 0.12) and self._is_there(there)
        return (shift[0], shift[1]) if is_same else None

    def _is_gone(self, die: Standing, look: Look, before: Look) -> bool:
        """Whether a die's place shows what it did before this die, or one under it, came."""
        assert self.build
        patch = self.window.patch(die)
        earlier = [die] if die.place in SIDES else self.build.tower
        unlike = [look.unlikeness(each.behind, patch) for each in earlier if each.behind]
        return min(unlike, default=np.inf) < REVEALED * look.unlikeness(before, patch)

    def _at_rest(self, look: Look, before: Look) -> list[Change]:
        if self._sought is None and self._handled:
            self._sought = []
        if self.build:
            changes = list(self._compare(self.build, look, before))
            if self._visit and not changes and not self._fresh:
                hidden = hidden_places(self.window, self.build, self._neighbours)
                kind: Kind = "covered" if self._touch else "visited"
                kind = kind if self._palm_held is None else "palm"
                kind = "dropped" if self._has_dropped(self.build) else kind
                change = self._change(kind, sure=self._palm_held is not False)
                changes = [replace(change, places=hidden)]
        else:
            changes = list(self._find())
        self._before = look.without(self._arms.cover, before)
        self._busy = self._handled = self.covered = False
        self._visit = self._touch = self._palm_held = None
        self._changed = np.zeros(self.window.shape, bool)
        self._screen = self.window.mask(self._neighbours, 1.3)
        self._arms.start_afresh(self._frame.image)
        self.stood_at, self.palm = self._frame.at, 0
        return changes

    def _find(self) -> Iterator[Change]:
        if self._sought is None:
            return
        self.build = find_build(self._survey, self.window, self._sought)
        must_stand, self._must_stand = self._must_stand, False
        if self.build and not self._sought:
            yield self._change("anchor", self.build.anchor)
        elif self.build is None and must_stand:
            yield self._change("falling", sure=False)
        elif self.build is None and self._visit:
            yield self._change("unclear", sure=False)

    def _compare(self, build: Build, look: Look, before: Look) -> Iterator[Change]:
        window, changed = self.window, self._changed & ~self._arms.cover
        for die in build.dice:
            if (
                not die.seen
                and share(changed, window.mask([die])) < 0.1
                and self._is_there(die, 0.2)
            ):
                die.seen = window.visible(die, build.dice)[1] > 0.5
        summit = build.summit
        is_hidden = share(self._screen, window.mask([summit])) > 0.4
        stands = is_hidden or self._stands(summit, look, before)
        if stands and area(changed & self._zone()) < FLECK:
            return
        if not stands and (shift := self._slid(summit, look, before)):
            yield from self._follow(build, window.slide(summit, *shift))
            return
        shaken = [] if stands else [summit]
        for die in build.dice:
            shows, in_view = window.visible(die, [*build.dice, *self._neighbours])
            is_open = die.place in SIDES and die.seen and in_view > 0.3
            if is_open and share(changed, shows) > 0.35 and not self._stands(die, look, before):
                shaken.append(die)
        taken = []
        for die in [die for die in shaken if die.behind and self._is_gone(die, look, before)]:
            changed = changed & ~(
                window.mask([die], 1.3) & ~look.changes(die.behind or before, self._noise)
            )
            build.dice.remove(die)
            shaken.remove(die)
            self._fresh.pop(die, None)
            taken.append(self._change("taken", die))
        yield from taken
        found = arrivals(self._survey, window, build, changed, shaken, self._neighbours)
        best = found[0] if found and found[0].score > LIKELY else None
        is_down = best and best.die.place != TOP and summit in shaken and summit is not build.anchor
        if best and is_down and not (self._handled and self._is_there(summit)):
            came_alone = self._arms.came_alone(window.mask([best.die], 0.8))
            yield self._collapse(sure=came_alone and not self._is_there(summit))
        elif best:
            yield from self._admit(build, best.die, best.replaces, before)
        elif summit in shaken and not self._is_there(summit):
            if summit is build.anchor:
                yield self._change("cleared", summit)
                self.seek()
            else:
                yield self._collapse(sure=False)
        elif self._visit and not taken and not best:
            shares = {
                place: share(changed, window.visible(build.foresee(place), build.dice)[0])
                for place in build.free_places
            }
            if places := [place for place in shares if shares[place] > 0.3]:
                places.sort(key=lambda place: -shares[place])
                yield replace(self._change("unclear", sure=False), places=tuple(places))

    def _is_there(self, die: Standing, within: float = 0.25) -> bool:
        spot = self.window.spot(die)
        verdicts = self._survey.dice(self.window.mask([die]), [die])
        return any(is_die(v) > 0.5 and v.spot.distance(spot) < within * spot.size for v in verdicts)

    def _admit(
        self, build: Build, die: Standing, old: Standing | None, before: Look
    ) -> Iterator[Change]:
        if old is build.anchor:
            yield from self._follow(build, (die.centre - old.centre) * (1, 1, 0))
        elif old:
            old.centre, old.size, old.fit, old.in_view = die.centre, die.size, die.fit, die.in_view
            old.behind, old.seen = old.behind or before, True
            old.sightings, self._fresh[old] = [self._survey.kinds(old)], self._frame.at
        elif die.place:
            die.behind, die.sightings = before, [self._survey.kinds(die)]
            build.dice.append(die)
            self._fresh[die] = self._frame.at

    def _follow(self, build: Build, by: np.ndarray) -> Iterator[Change]:
        build.slide(by)
        is_off = bool(np.linalg.norm(build.anchor.centre - build.home) > MOVED)
        if is_off != self._moved:
            yield self._change("moved" if is_off else "returned", build.anchor)
        self._moved = is_off

    def _ripen(self) -> Iterator[Change]:
        for die, since in list(self._fresh.items()):
            # It stood already in the frame before the one that showed it at rest.
            if self._frame.at - since >= STAND - 0.15 and not self._busy_on_build():
                del self._fresh[die]
                die.sightings.append(self._survey.kinds(die))
                yield self._change("placed", die)

    def _busy_on_build(self) -> bool:
        return self.covered or self.stood_at < self._frame.at

    def _change(self, kind: Kind, die: Standing | None = None, sure: bool = True) -> Change:
        at, picture = self._frame.at, self.window.crop(self._frame.image).copy()
        box = self.window.spot(die).box if die else None
        return Change(
            kind,
            self.seat,
            at,
            self._touch or self._visit or at,
            sure,
            die,
            picture=picture,
            box=box,
        )


def _stirred(before: Image, now: cv2.typing.MatLike) -> bool:
    step = cv2.cvtColor(cv2.absdiff(before, now), cv2.COLOR_BGR2GRAY)
    return np.count_nonzero(cv2.blur(step, (2, 2)) > 9) > 8
