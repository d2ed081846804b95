"""Follows one station: waits for the hand to leave, and works out what it did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.events import Frame
from vision.geometry import Array
from vision.motion import Mask
from vision.reader import Reader
from vision.reader.outputs import KINDS
from vision.reading import Image
from vision.stacking.arms import Arms
from vision.stacking.build import ANCHOR, DIE, SIDES, TOP, USUAL, Build, Standing
from vision.stacking.changes import Change, Kind
from vision.stacking.comparison import Comparison
from vision.stacking.finding import Survey, arrivals, find_build, hidden_places, outlined
from vision.stacking.looks import PIXELS, USUAL_NOISE, Look, area, grown, share, shrunk
from vision.stacking.visit import PALM, Visit
from vision.stacking.window import Window

# In seconds.
STAND = 1.0  # a die must stand this long to count
BLINK = 0.5  # between frames, beyond which a hand could come and go unseen
SLIP = 0.9  # cover that is still for so long may be the whole picture out of place
# Cover that is still, and no hand, is part of the table after this long: if it is slight, if it
# has the bulk of an arm, and if it hides the build as well.
FURNITURE, BULKY, LOST = 1.5, 4.5, 6.0

MOVED = 0.36 * DIE  # from where the anchor was set
FLECK, SCRAP = 0.08, 3  # die faces: of change that is nothing, and of cover that is no arm


class StationWatcher:
    def __init__(self, reader: Reader, window: Window) -> None:
        self.window, self.seat = window, window.station.seat
        self.build: Build | None = None
        self.covered = False  # by a hand or anything else
        self.stood_at = 0.0  # when the tower was last seen as it should be
        self.shaken_at = -np.inf  # when its top die was last found changed, for no plain reason
        self.palm_from: float | None = None  # a palm is looked for only from then on
        self.visit = Visit()
        self._reader, self._arms = reader, Arms(window)
        self._frame: Frame | None = None
        self._before: Look | None = None  # the station when it was last at rest
        self._last: Look | None = None  # and in the last frame, unless it was at rest then
        self._glance: cv2.typing.MatLike | None = None
        self._noise = USUAL_NOISE
        self._screen: Mask = np.zeros(window.shape, bool)
        self._zoned: tuple[object, Mask] = None, self._screen
        self._sought: list[str] | None = []  # places of a build to find; None while it is spent
        # Dice that have not stood long enough yet: since when, and where else to frame them.
        self._fresh: dict[Standing, tuple[float, list[Standing]]] = {}
        self._stills: list[Image] = []  # of the window since, to average the noise away
        self._is_moved = self._must_stand = self._was_down = False
        self._slip_tried = -1.0

    # What is known by other means.

    def seek(self, places: Sequence[str] = ()) -> None:
        """Forget the build, and find one with dice at these places. A missing tower is reported."""
        self.build, self._sought, self._glance = None, list(places), None
        self._fresh.clear()
        self._is_moved, self._must_stand = False, TOP in places

    def retire(self) -> None:
        """The build is over. What stands there is no anchor until a hand has been."""
        is_bare = self._sought == [] if self.build is None else len(self.build.dice) == 1
        self.seek()
        self._sought = [] if is_bare else None

    def rehome(self) -> None:
        """The anchor belongs where it is now."""
        if self.build:
            self.build.home, self._is_moved = self.build.anchor.centre, False

    def agree(self, places: Sequence[str]) -> None:
        """The players take dice to be at these places. Some may be hidden, or come later."""
        build, window = self.build, self.window
        if build is None:
            if list(places) != (self._sought or []):
                self._sought, self._glance = list(places), None
            return
        for place in build.agree(places):
            die = replace(build.foresee(place), seen=False, agreed=True)
            spot = window.spot(die)
            for other in [other for other in build.dice[1:] if not other.agreed]:
                if window.spot(other).distance(spot) < 0.6 * spot.size:
                    # It was seen, but taken to be at another place on the same line of sight.
                    build.dice.remove(other)
                    centre = window.die_at(window.spot(other), die.floor).centre
                    die = replace(other, place=place, centre=centre, fit=None, agreed=True)
                    break
            build.dice.append(die)
            self._glance = None

    # Frame by frame.

    def see(self, frame: Frame, neighbours: Sequence[Standing]) -> list[Change]:
        self.visit.is_handled |= bool(self._frame and frame.at - self._frame.at > BLINK)
        self._frame, self._at = frame, frame.at
        survey, picture = (
            Survey(self._reader, self.window, frame.image),
            self.window.thumbnail(frame.image),
        )
        glance = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        changes = []
        if self._last or self._glance is None or _stirred(self._glance, glance):
            self._glance, now = glance, Look(picture)
            if neighbours:
                self._screen = self._screen | self.window.mask(neighbours, 1.3)
            before = self._before = self._before or now
            seen = Comparison(
                self.window, survey, now, before, self._noise, self._screen, neighbours
            )
            changes += self._watch(seen)
        else:
            self.stood_at, self.visit = frame.at, Visit()
        return changes + list(self._ripen(frame.image))

    def _watch(self, seen: Comparison) -> list[Change]:
        arms, zone, last, self._last = self._arms, self._zone(), self._last, seen.now
        arms.see(seen.changed, seen.survey, self._at)
        self.covered = area(arms.cover & zone) > 0.3
        anchor = self.build.anchor if self.build else Standing(ANCHOR, self.window.middle)
        is_touched = self.covered and share(arms.cover, self.window.mask([anchor])) > 0.15
        self.visit.see(self._at, self.covered, is_touched)
        was_down, self._was_down = self._was_down, self._is_down(seen)
        if self._was_down:
            # A hand can hide a tower and bring a loose die, so then something must have rolled.
            sure = not self.covered or arms.something_rolled
            return [self._collapse(sure and not self._has_grown(seen))] if was_down else []
        if self.covered:
            return self._under_cover(seen)
        if not self.visit.began and area(seen.changed & zone) < FLECK:
            self.visit = Visit()  # whatever passed over has left the build as it was
        if last is None:
            return []
        noise = seen.now.noise(last)
        moving = seen.now.redrawn(last, max(noise, self._noise))
        # With nothing to judge there is no hurry, and an arm on its way must not be taken as table.
        is_pressing = self.visit.began or self._must_stand or area(seen.changed & zone) > FLECK
        if area(moving & grown(zone, PIXELS) if is_pressing else moving) > FLECK:
            return []
        self._noise = noise or self._noise  # a camera may repeat a frame
        if arms.cover.any() and self._is_furniture(seen):
            arms.disregard()
        elif arms.cover.any() and not is_pressing:
            return []
        return self._at_rest(seen)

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

    def _is_furniture(self, seen: Comparison) -> bool:
        arms, rested = self._arms, self._at - self._arms.rest_since
        if not self.covered and area(arms.cover) < SCRAP:
            return True
        return rested > (BULKY if arms.is_bulky else FURNITURE) and not arms.is_hand(seen.survey)

    def _under_cover(self, seen: Comparison) -> list[Change]:
        build, since = self.build, self._arms.rest_since
        if self._at - since > SLIP and self._slip_tried != since:
            self._slip_tried = since
            if self._follow_slip(seen):
                return []
        self._count_palm(seen)
        if not self._is_furniture(seen):
            return []
        self.visit.was_hand = None
        if build and seen.stands(build.summit):
            self.visit.began = None  # it was a shadow's edge or the like, and no hand
        if build and not self._is_in_sight(seen, build):
            if self._at - since < LOST:
                return []
            # A lamp has come on, say, and nothing looks as it did.
            self.seek([die.place for die in build.dice[1:] if die.agreed])
        self._arms.disregard()
        return self._at_rest(seen)

    def _is_in_sight(self, seen: Comparison, build: Build) -> bool:
        summit = build.summit
        return (
            seen.stands(summit) or seen.is_gone(summit, build) or seen.is_there(build.foresee(TOP))
        )

    def _follow_slip(self, seen: Comparison) -> bool:
        """Whether it is the whole card, or the camera, that has moved."""
        if any(slip := seen.now.slip(seen.before)):
            self.window.follow(*slip)
            self.visit = Visit()
            self.visit.is_handled = True  # what happened meanwhile went unseen
        return any(slip)

    def _count_palm(self, seen: Comparison) -> None:
        visit, arms = self.visit, self._arms
        if self.palm_from is None or self.build is None:
            visit.palm, visit.was_hand = 0, None
            return
        held = int(self._at - max(arms.rest_since, self.palm_from))
        if held != visit.counted:
            is_own = held > 0 and arms.is_own_palm(seen.survey.image, self.build.summit.centre)
            visit.is_shared &= held > 1  # hands that were only passing as it began
            visit.palm, visit.counted = 0 if is_own is False else held, held
            if visit.palm >= PALM:
                visit.was_hand = bool(is_own) and arms.is_hand(seen.survey)

    def _is_down(self, seen: Comparison) -> bool:
        """Asked in every frame, since the dice may roll for longer than the call can wait."""
        build = self.build
        if build is None or build.summit is build.anchor:
            self.stood_at = self.stood_at if self.covered else self._at
            return False
        if seen.stands(build.summit):
            self.stood_at = self._at
            return False
        if seen.is_screened(build.summit):
            return False
        is_gone, is_alone = seen.is_gone(build.summit, build), not self.visit.is_handled
        if not (is_gone and is_alone):
            strays = self._strays(seen) if is_gone or is_alone else ()
            was_brief = not (self.visit.began or self.covered)  # a jolt, or an arm passing over
            if not any(was_brief or self._arms.came_alone(spot) for _, spot in strays):
                return False
        if (by := seen.slide_of(build.summit)) is None:
            return True
        # It is the same way up: either the whole build has slid, or just this die has dropped.
        if self.visit.began or np.linalg.norm(by) < MOVED or any(seen.now.slip(seen.before)):
            return False
        return not seen.is_raised(replace(build.summit, centre=build.summit.centre + by))

    def _has_grown(self, seen: Comparison) -> bool:
        """A new top die of the card's own colour can make the one below seem gone."""
        assert self.build
        return self.visit.is_handled and seen.is_there(self.build.foresee(TOP))

    def _strays(self, seen: Comparison) -> Iterator[tuple[Standing, Mask]]:
        return seen.strays(shrunk(self._arms.cover, PIXELS + 9))

    def _collapse(self, sure: bool) -> Change:
        assert self.build
        fall = self._change("falling", self.build.summit, sure)
        fall = replace(fall, since=self.stood_at, handled=self.visit.is_handled)
        self.retire()
        self.visit = Visit()
        return fall

    def _ripen(self, image: Image) -> Iterator[Change]:
        if not self._fresh or self.covered or self.stood_at < self._at:
            return
        self._stills = [*self._stills[-3:], self.window.crop(image).copy()]
        for die, (since, framings) in list(self._fresh.items()):
            # It stood already in the frame before the one that showed it at rest.
            if self._at - since >= STAND - 0.15:
                del self._fresh[die]
                clean = np.asarray(np.mean(self._stills, 0, np.float32).round(), np.uint8)
                survey = Survey(self._reader, self.window, image, clean)
                die.sightings = [survey.kinds(framing) for framing in framings]
                self._allow_for_cover(die)
                yield self._change("placed", die)

    def _allow_for_cover(self, die: Standing) -> None:
        """A die that is partly hidden is often taken for the one in front of it."""
        for other in self.build.dice if self.build else ():
            hidden = self.window.visible(die, [])[1] - self.window.visible(die, [other])[1]
            if other.sightings or other.place == ANCHOR:
                kind = other.kinds.argmax() if other.sightings else KINDS.index("d6")
                for sighting in die.sightings:
                    sighting[kind] *= 0.01**hidden
        die.sightings = [sighting / sighting.sum() for sighting in die.sightings]

    # Once all is still.

    def _at_rest(self, seen: Comparison) -> list[Change]:
        build = self.build
        if build and not seen.stands(build.summit) and self._follow_slip(seen):
            return []
        if self._sought is None and self.visit.began:
            self._sought = []
        changes = list(self._compare(seen, build) if build else self._find(seen))
        if build and self.visit.began and not changes and not self._fresh:
            changes = [self._empty_visit(seen, build)]
        self._before = seen.now.without(self._arms.cover, seen.before)
        self._screen = self.window.mask(seen.neighbours, 1.3)
        self._arms.start_afresh(seen.survey.image)
        self.visit, self.covered, self.stood_at, self._last = Visit(), False, self._at, None
        return changes

    def _find(self, seen: Comparison) -> Iterator[Change]:
        if self._sought is None:
            return
        self.build = find_build(seen.survey, self.window, self._sought)
        must_stand, self._must_stand = self._must_stand, False
        if self.build and not self._sought:
            yield self._change("anchor", self.build.anchor)
        elif self.build is None and must_stand:
            yield self._change("falling", sure=False)
        elif self.build is None and self.visit.began:
            yield self._change("unclear", sure=False)

    def _empty_visit(self, seen: Comparison, build: Build) -> Change:
        """A hand has been, and the build is as it was."""
        hidden = hidden_places(self.window, build, seen.neighbours)
        if self.visit.was_hand is None:
            kind: Kind = "dropped" if self._has_dropped(seen) else "covered"
            return replace(self._change(kind), places=hidden)
        change = area(seen.changed & ~self._arms.cover & self.window.yard)
        is_same = change + area(seen.traced & self._zone()) / 2 < 2 * FLECK
        is_own = self.visit.was_hand and not self.visit.is_shared
        sure = is_own and is_same and seen.stands(build.summit)
        return replace(self._change("palm", sure=sure), places=hidden)

    def _has_dropped(self, seen: Comparison, placed: Standing | None = None) -> bool:
        """Whether a die may have come off the tower before it was ever seen there."""
        if self._arms.something_rolled or area(seen.changed) < 0.4:
            return self._arms.something_rolled
        own = self.window.mask([placed] if placed else [], 1.4)
        return any(share(own, spot) < 0.5 for _, spot in self._strays(seen))

    def _may_have_slid(self, seen: Comparison, build: Build, new: Standing) -> bool:
        """Whether a new die is badly placed, or came with a loose one, where a tower stands."""
        return len(build.tower) > 1 and bool(
            new.fit or not new.place or self._has_dropped(seen, new)
        )

    def _compare(self, seen: Comparison, build: Build) -> Iterator[Change]:
        window, changed = self.window, seen.traced if self.visit.began else seen.changed
        changed = changed & ~self._arms.cover
        for die in build.dice:
            if (
                not die.seen
                and share(changed, window.mask([die])) < 0.1
                and seen.is_there(die, 0.2)
            ):
                die.seen = window.visible(die, build.dice)[1] > 0.5
        summit = build.summit
        stands = seen.is_screened(summit) or seen.stands(summit)
        if stands and area(changed & self._zone()) < FLECK:
            return
        if not stands and (by := seen.slide_of(summit)) is not None:
            if summit is not build.anchor and np.linalg.norm(by) > MOVED:
                self.shaken_at = self._at
            yield from self._follow(build, by)
            return
        shaken = [] if stands else [summit]
        for die in build.dice:
            shows, in_view = window.visible(die, [*build.dice, *seen.neighbours])
            is_open = die.place in SIDES and die.seen and in_view > 0.3
            if is_open and share(changed, shows) > 0.35 and not seen.stands(die):
                shaken.append(die)
        taken = [(die, die.behind) for die in shaken if die.behind and seen.is_gone(die, build)]
        if summit.agreed and any(die is summit for die, _ in taken):
            yield self._collapse(sure=False)
            return
        for die, behind in taken:
            changed = changed & ~(window.mask([die], 1.3) & ~seen.now.changes(behind, seen.noise))
            yield self._change("taken", die)
            build.dice.remove(die)
            shaken.remove(die)
            self._fresh.pop(die, None)

        found = arrivals(
            seen.survey, window, build, changed, seen.overlaid, shaken, seen.neighbours
        )
        best = found[0] if found and found[0].score > (-2 if self.visit.began else 0) else None
        is_tower_shaken = summit in shaken and summit is not build.anchor
        if is_tower_shaken and not (best and best.die.place == TOP and not best.replaces):
            self.shaken_at = self._at
            if self._arms.something_rolled and summit.agreed:
                yield self._collapse(sure=False)
                return
        if best and best.die.place != TOP and is_tower_shaken:  # it may have come off the top
            is_there = seen.is_there(summit, unless=best.die)
            if not (is_there and self.visit.is_handled):
                came_alone = self._arms.came_alone(window.mask([best.die], 0.8))
                yield self._collapse(sure=came_alone and not is_there)
                return
        if best and best.replaces is build.anchor:
            yield from self._follow(build, (best.die.centre - build.anchor.centre) * (1, 1, 0))
        elif best:
            if best.replaces and best.replaces.agreed and best.replaces.seen and self.visit.began:
                yield replace(self._change("unclear", sure=False), places=(TOP,))
            elif self.visit.began and not taken and self._may_have_slid(seen, build, best.die):
                yield self._change("dropped")
            self._admit(seen, build, best.die, best.replaces)
        elif summit in shaken and not seen.is_there(summit):
            yield self._collapse(False) if is_tower_shaken else self._change("cleared", summit)
            if not is_tower_shaken:
                self.seek()
        elif self.visit.began and not taken:
            shown = {p: window.visible(build.foresee(p), build.dice)[0] for p in build.free_places}
            shares = {place: share(changed, shows) for place, shows in shown.items()}
            if places := sorted((p for p in shares if shares[p] > 0.3), key=lambda p: -shares[p]):
                kind: Kind = "dropped" if self._has_dropped(seen) else "unclear"
                yield replace(self._change(kind, sure=False), places=tuple(places))

    def _admit(self, seen: Comparison, build: Build, die: Standing, old: Standing | None) -> None:
        if not die.place:
            return  # a spare die
        around = [other for other in build.dice if other.seen and other is not old]
        boxed, outline = replace(die), outlined(self.window, die, around, seen.evidence(around))
        foreseen = replace(old) if old else build.foresee(die.place, 0.93 * build.anchor.size)
        if die.place == TOP:
            die.centre, die.size = (
                (die.centre + outline.centre) / 2,
                0.95 * (die.size + outline.size) / 2,
            )
        if old:
            old.centre, old.size, old.fit, old.in_view = die.centre, die.size, die.fit, die.in_view
            old.seen, die = True, old
        else:
            build.dice.append(die)
        die.behind = die.behind or seen.before
        self._fresh[die], self._stills = (self._at, [boxed, outline, foreseen]), []

    def _follow(self, build: Build, by: Array) -> Iterator[Change]:
        build.slide(by)
        is_off = bool(np.linalg.norm(build.anchor.centre - build.home) > MOVED)
        if is_off != self._is_moved:
            yield self._change("moved" if is_off else "returned", build.anchor)
        self._is_moved = is_off

    def _change(self, kind: Kind, die: Standing | None = None, sure: bool = True) -> Change:
        assert self._frame
        since = self.visit.touched or self.visit.began or self._at
        picture = self.window.crop(self._frame.image).copy()
        box = self.window.spot(die).box if die else None
        return Change(kind, self.seat, self._at, since, sure, die, picture=picture, box=box)


def _stirred(before: cv2.typing.MatLike, now: cv2.typing.MatLike) -> bool:
    step = cv2.cvtColor(cv2.absdiff(before, now), cv2.COLOR_BGR2GRAY)
    return bool(np.count_nonzero(cv2.blur(step, (2, 2)) > 9) > 8)
