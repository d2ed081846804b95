"""Asks the networks what is at a station, and works out where in a build each die stands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.geometry import Array
from vision.motion import Mask
from vision.reader import Reader
from vision.reader.crops import Verdict
from vision.reader.detector import PIXELS as SEARCHED
from vision.reader.detector import Spot
from vision.reader.network import Floats
from vision.reader.outputs import NO_DIE
from vision.reading import Image
from vision.scaling import Pyramid
from vision.stacking.build import ANCHOR, DIE, TOP, USUAL, Build, Standing
from vision.stacking.looks import area, share
from vision.stacking.window import Window

DETECTED = 26  # pixels across a die in the detector's copy
SIZES = (0.55 * USUAL, 1.6 * USUAL)  # from a small d4 to a large d20
OFF_SPOT = 26  # millimetres that an anchor may be from its spot
ASTRAY = 0.2 * DIE  # how far a top die is usually seen from where it was foreseen
_CUBE = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


class Survey:
    """What the networks make of one picture of a station."""

    def __init__(
        self, reader: Reader, window: Window, image: Image, crop: Image | None = None
    ) -> None:
        self._reader, self._window, self.image = reader, window, image
        self._picture = Pyramid(window.crop(image) if crop is None else crop)
        self._verdicts: dict[Spot, Verdict] = {}
        self._found: tuple[list[Spot], Mask] | None = None

    def _search(self) -> tuple[list[Spot], Mask]:
        if self._found is None:
            rows, columns = self._picture.image.shape[:2]
            zoom = DETECTED / self._window.die_pixels * math.sqrt(rows * columns / SEARCHED)
            spots, hands = self._reader.detector.search(self._picture, (zoom,))
            sized = [s for s in spots if SIZES[0] < self._window.die_at(s).size < 1.2 * SIZES[1]]
            self._found = sized, cv2.resize(hands, self._window.shape[::-1]) > 0.4
        return self._found

    @property
    def hands(self) -> Mask:
        return self._search()[1]

    def dice(self, within: Mask, guesses: Sequence[Standing] = ()) -> list[Verdict]:
        """What may be dice, among the detector's spots in a mask and the places guessed."""
        zoom, (rows, columns) = self._window.zoom, within.shape
        spots = [
            spot
            for spot in self._search()[0]
            if within[
                int(np.clip(spot.y * zoom, 0, rows - 1)),
                int(np.clip(spot.x * zoom, 0, columns - 1)),
            ]
        ][:16]
        guessed = [replace(self._window.spot(die), heat=0.3) for die in guesses]
        spots += [
            guess for guess in guessed if all(guess.distance(s) > 0.2 * s.size for s in spots)
        ]
        new = [spot for spot in spots if spot not in self._verdicts]
        self._verdicts |= zip(new, self._reader.crops.judge(self._picture, new), strict=True)
        return [self._verdicts[spot] for spot in spots if is_die(self._verdicts[spot]) > 0.1]

    def kinds(self, die: Standing) -> Array:
        """Every kind's probability, over a few framings."""
        spot = self._window.spot(die)
        spots = [replace(spot, width=spot.width * k, height=spot.height * k) for k in (0.92, 1.08)]
        verdicts = self._reader.crops.judge(self._picture, spots)
        return np.asarray(np.mean([verdict.kinds for verdict in verdicts], axis=0), float)

    def turn_of(self, anchor: Standing) -> float:
        """The angle by which a cube is off square to its player, from the slant of its outline."""
        smooth = cv2.GaussianBlur(self._picture.image, (0, 0), 1).astype(np.float32)
        window, best = self._window, (0.0, 0.0)
        spot, origin = window.spot(anchor), window.pose.project(anchor.centre)
        steps, nudges = np.linspace(0.2, 0.8, 5)[:, None, None], np.linspace(-0.08, 0.08, 5)
        for turn in np.radians(np.arange(-24, 25, 6)):
            cos, sin = math.cos(turn), math.sin(turn)
            axes = np.eye(3)
            axes[:2, :2] = np.array([[cos, sin], [-sin, cos]]) @ window.station.axes
            corners = window.pose.project(_CUBE * anchor.height @ axes + anchor.centre) - origin
            corners *= 1.04 * spot.size / np.ptp(corners, axis=0).mean()
            start = cv2.convexHull(corners.astype(np.float32))[:, 0] + (spot.x, spot.y)
            edges = np.roll(start, -1, axis=0) - start
            lengths = np.linalg.norm(edges, axis=1)
            out = edges[:, ::-1] * (1, -1) / lengths[:, None]
            points = start + steps * edges + nudges[:, None, None, None] * spot.size * out
            step = _sample(smooth, points + out) - _sample(smooth, points - out)
            contrast = np.linalg.norm(step, axis=-1).mean(axis=1).max(axis=0)
            score = float(np.sqrt(contrast) @ lengths / lengths.sum())
            best = max(best, (score * (1 - 0.15 * turn**2), turn))  # players aim for square
        return best[1]


def _sample(picture: Floats, points: Array) -> Floats:
    x, y = (points.reshape(1, -1, 2) - 0.5).astype(np.float32).transpose(2, 0, 1)
    colours = cv2.remap(picture, x, y, cv2.INTER_LINEAR)
    return np.asarray(colours, np.float32).reshape(*points.shape[:-1], 3)


def is_die(verdict: Verdict) -> float:
    """Unlike `presence`, this does not favour pips: any die is as likely at a station."""
    return 1 - float(verdict.votes[:, NO_DIE].mean())


def find_build(survey: Survey, window: Window, places: Sequence[str]) -> Build | None:
    """The build that is known to have dice at these places, or with none a bare anchor."""
    levels = places.count(TOP)
    verdicts = [v for v in survey.dice(window.yard) if is_die(v) > 0.5 and v.spot.heat > 0.2]
    if not verdicts:
        return None

    def cost(verdict: Verdict) -> float:
        die = window.die_at(verdict.spot, levels * DIE)
        above = window.spot(replace(die, centre=die.centre + (0, 0, die.height)))
        others = [other.spot for other in verdicts if not other.spot.is_same(verdict.spot)]
        is_under = any(spot.distance(above) < 0.3 * spot.size for spot in others)
        off = float(np.linalg.norm((die.centre - window.middle)[:2])) / (OFF_SPOT + 3 * levels)
        return off + 0.6 * is_under + 0.5 * abs(verdict.raised - bool(levels))

    best = min(verdicts, key=cost)
    if cost(best) > 1.1 or (not places and best.raised > 0.7):
        return None
    summit = window.die_at(best.spot, levels * DIE)
    foot = np.append(summit.centre[:2], DIE / 2)
    anchor = Standing(ANCHOR, foot) if levels else replace(summit, place=ANCHOR)
    build = Build(window.station, anchor, 0 if places else survey.turn_of(anchor))
    if not places:
        for verdict in verdicts:
            other = window.die_at(verdict.spot)
            is_other = not verdict.spot.is_same(best.spot) and is_die(verdict) > 0.8
            if (
                is_other
                and verdict.spot.heat > 0.4
                and build.beside(other.centre, other.size)[1] < 0.3
            ):
                return None
    for place in places:
        die = build.foresee(place)
        if place == TOP:
            level = len(build.tower)
            die.centre = foot + (summit.centre - foot) * level / levels
            die.size = summit.size if level == levels else USUAL
        build.dice.append(die)
    return build


@dataclass(frozen=True)
class Arrival:
    """One account of a die that was not there before."""

    die: Standing
    score: float  # roughly the logarithm of its odds against nothing having come
    replaces: Standing | None = None


def arrivals(
    survey: Survey,
    window: Window,
    build: Build,
    changed: Mask,
    overlaid: Mask,
    shaken: Sequence[Standing],
    neighbours: Sequence[Standing],
) -> list[Arrival]:
    """Every account of what has changed, best first. `shaken` dice no longer look as they did."""
    around = [*(die for die in build.dice if die.seen), *neighbours]
    awaited = [die for die in build.dice if not die.seen]
    guesses = [*map(build.foresee, build.free_places), *awaited, *shaken]
    zone = window.mask(guesses, 2.2)
    guesses = [die for die in guesses if share(changed, window.visible(die, around)[0]) > 0.25]
    steady = [window.spot(die) for die in around if die not in shaken]
    found, known = [], window.mask(around)
    for verdict in survey.dice(zone, guesses):
        if any(verdict.spot.distance(spot) < 0.15 * spot.size for spot in steady):
            continue
        for die, score, old in _accounts(verdict, window, build, [*shaken, *awaited]):
            shows, die.in_view = window.visible(die, [d for d in around if d is not old])
            fresh = shows & ~known
            score += 7 * (area(fresh & changed) - 0.55 * area(fresh & ~changed))
            # Where it overlaps other dice, it has covered them if it is in front, and else not.
            overlap = window.mask([die], 0.85) & window.mask(around, 0.85)
            for part, sign in ((overlap & shows, 1), (overlap & ~shows, -0.6)):
                is_covered = np.clip((share(overlaid, part) - 0.16) / 0.14, -1, 1)
                score += 4 * sign * is_covered * min(area(part) / 0.2, 1)
            score += 2 * (die.place == build.likely and old is None)
            score += 1.5 * math.log(is_die(verdict)) + math.log(verdict.spot.heat) - 1
            if share(changed, shows) > 0.15:
                found.append(Arrival(die, score, old))
    return sorted(found, key=lambda arrival: -arrival.score)


def _accounts(
    verdict: Verdict, window: Window, build: Build, open_dice: Sequence[Standing]
) -> list[tuple[Standing, float, Standing | None]]:
    """Each place where a spot could be standing, how well it fits, and whose place that was."""
    accounts: list[tuple[Standing, float, Standing | None]] = []
    raised = float(np.clip(verdict.raised, 0.07, 0.93))
    tower = build.tower
    for below, old in zip(tower, [*tower[1:], None], strict=True):
        if old is None or (old in open_dice and (old is build.summit or not old.seen)):
            die = window.die_at(verdict.spot, below.centre[2] + below.height / 2)
            astray = float(np.linalg.norm((die.centre - below.centre)[:2])) / ASTRAY
            score = math.log(2 * raised) - astray**2 / 2 - 3 * bool(old and old.agreed and old.seen)
            score -= 8 * (build.is_capped and old is None)
            accounts.append((replace(die, place=TOP), score, old))
    die = window.die_at(verdict.spot)
    side, gap = build.beside(die.centre, die.size)
    score = math.log(2 - 2 * raised) - (min(gap + 0.1, 0) / 0.15) ** 2 / 2
    old = next((each for each in build.dice if side and each.place == side.place), None)
    if side and (old is None or old in open_dice):
        accounts.append((side, score - 1.5 * bool(side.fit), old))
    elif gap > 0:
        accounts.append((die, score - 5, None))  # a spare die, with no place
    if build.summit is build.anchor and build.anchor in open_dice:
        astray = float(np.linalg.norm((die.centre - build.anchor.centre)[:2])) / ASTRAY
        score = math.log(2 - 2 * raised) - 5 - min(astray**2 / 2, 2)
        accounts.append((replace(die, place=ANCHOR), score, build.anchor))
    return [account for account in accounts if SIZES[0] < account[0].size < SIZES[1]]


def outlined(
    window: Window, die: Standing, around: Sequence[Standing], evidence: Floats
) -> Standing:
    """A die, fitted to the pixels that it changed. Its box often takes in the die below as well.

    `evidence` runs from 1 where a pixel has surely changed to -1 where it has not.
    """
    evidence = evidence * ~window.mask(other for other in around if window.hides(other, die))
    spot, (x, y) = window.spot(die), window.small(die.centre)
    rows, columns = np.indices(window.shape) + 0.5
    far, fits = (columns - x) ** 2 + (rows - y) ** 2, []
    for scale in (0.65, 0.75, 0.85, 0.95, 1.05):
        radius = 0.46 * spot.size * window.zoom * scale
        reach = int(radius) + 1
        disc = np.hypot(*np.indices((2 * reach + 1,) * 2) - reach) <= radius
        scores = cv2.filter2D(evidence, -1, disc.astype(np.float32)) - far - 300 * (scale - 1) ** 2
        best = scores.argmax()
        fits.append((scores.flat[best], columns.flat[best] - x, rows.flat[best] - y, scale))
    _, across, down, scale = max(fits)
    return replace(die, centre=die.centre + window.slide(die, across, down), size=die.size * scale)


def hidden_places(window: Window, build: Build, neighbours: Sequence[Standing]) -> tuple[str, ...]:
    """The free places where a small die could stand unnoticed."""
    around = [*build.dice, *neighbours]
    shown = {
        place: window.visible(build.foresee(place, 0.85 * USUAL), around)[1]
        for place in build.free_places
    }
    return tuple(sorted((place for place in shown if shown[place] < 0.3), key=shown.__getitem__))
