"""Gathers what the networks can say of one thing: what it shows, how it lies, if it is a die."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean, median

import cv2
import numpy as np

from vision.geometry import Array
from vision.reader.confidence import Question, Signs, logit
from vision.reader.crops import CropReader, Verdict
from vision.reader.detector import Spot
from vision.reader.memory import Memory, Recollection, look_of
from vision.reader.mirror import Mirror
from vision.reader.numerals import Glimpses, NumeralReader, places
from vision.reader.outputs import HIDDEN, KINDS, LOGO, NO_DIE, NUMERAL
from vision.reader.searching import CERTAIN_DIE
from vision.reader.stance import Stance, StanceJudge, Vertical, may_lean
from vision.reader.towers import Tower
from vision.reading import Box, Die, Image
from vision.scaling import Pyramid

WORTH_READING = 0.3  # presence, below which no numeral or tower is looked for
HOT = 0.48  # the detector's heat
FEWEST_PIXELS = 16  # across a die, below which pips merge
CUT = 0.12  # the share of a die's width beyond the picture's edge that can hide a pip
OVERHEAD = 0.1  # the sine of a view so steep that no side of the picture is up
ASLANT = 0.5  # the sine of a view in which a d20's top face looks like any of its neighbours
WORDY = 0.2  # the second opinion's chance of a logo, from which any face may be print
PLAIN_NUMERAL = 3  # a legibility that words seldom reach
PLAIN_TOP = 0.74  # the networks' own chance for a d20's face, below which it is asked about
HARD_TO_READ = "A die is hard to read."
COVERED = "A die is under another."
UNKNOWN_LOGO = "A die shows a logo instead of pips."
CORRECTED = "A face like this one has been corrected before."
_LEARNABLE = (None, HARD_TO_READ, UNKNOWN_LOGO)  # the doubts that knowing a face can lift
_BLANK = {LOGO: UNKNOWN_LOGO, NUMERAL: HARD_TO_READ, HIDDEN: "A die's top is hidden or blurred."}


@dataclass(frozen=True)
class Top:
    """What a die shows."""

    box: Box
    kind: str
    value: int | None
    likely: tuple[int, ...]
    question: Question  # that tells from the signs whether it was read right
    signs: Signs
    doubt: str | None = None  # why it cannot be scored, whatever they say
    is_learned: bool = False  # the players have taught this face, which outweighs the signs


@dataclass(frozen=True)
class Finding:
    top: Top
    signs: Signs  # that it is a die at all
    stance: Stance = field(default_factory=Stance)
    pile: tuple[Top, tuple[Die, ...]] | None = None  # if it tops a tower: itself, and those beneath
    is_scrap: bool = False  # too little shows past the picture's edge, or another die, to list it
    is_disputed: bool = False  # the two networks disagree on whether it is a die


@dataclass(frozen=True)
class View:
    """How one thing is seen."""

    picture: Pyramid
    vertical: Vertical
    mirrored: float  # the log odds of that


class Describer:
    def __init__(self, weights: Path, crops: CropReader, memory: Memory, logo: int | None) -> None:
        self._crops, self._memory, self._logo = crops, memory, logo
        self.numerals = NumeralReader(weights)
        self.stances = StanceJudge(weights, crops)

    def describe(
        self, picture: Pyramid, verticals: dict[Verdict, Vertical], flat: bool, mirror: Mirror
    ) -> list[Finding]:
        """A finding for each verdict. Their numerals together say if the picture is mirrored."""
        seen = {each: self._numeral(picture, each, verticals[each]) for each in verticals}
        signs = {each: glimpses.mirrored if glimpses else 0 for each, glimpses in seen.items()}
        mirrored, found = mirror.log_odds + sum(signs.values()), []
        mirror.learn(sum(signs.values()))
        for verdict, vertical in verticals.items():
            view = View(picture, vertical, mirrored - signs[verdict])
            others = [other for other in verticals if other is not verdict]
            found.append(self._finding(view, verdict, seen[verdict], others, flat))
        return found

    def _finding(
        self,
        view: View,
        verdict: Verdict,
        numeral: Glimpses | None,
        others: list[Verdict],
        flat: bool,
    ) -> Finding:
        picture, vertical = view.picture, view.vertical
        verdict = self._set_upright(picture, verdict, vertical)
        top, stance, pile = self._top(view, verdict, numeral), Stance(), None
        if verdict.presence > WORTH_READING and not flat:
            stance = self.stances.judge(picture, verdict, vertical)
        if stance.tower:
            afresh = stance.top and self._top(
                view, stance.top, self._numeral(picture, stance.top, vertical)
            )
            pile = afresh or top, self._beneath(picture, stance.tower)
        signs = _signs_of_a_die(verdict, top, others)
        is_cut_off = top.signs["cut"] > 1 and top.value is None and top.kind != "d6"
        is_scrap = is_cut_off or (signs["overlap"] > 0.5 and verdict.faces[:HIDDEN].max() < 0.9)
        return Finding(
            top, signs, stance, pile, is_scrap, _is_disputed(picture, verdict.spot, signs)
        )

    def _numeral(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Glimpses | None:
        has_numeral = verdict.faces.argmax() == NUMERAL and verdict.numerals
        if not has_numeral or verdict.presence <= WORTH_READING:
            return None
        return self.numerals.look(picture, verdict, _up(verdict, vertical))

    def _set_upright(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Verdict:
        """The crop reader expects a die's side below its top, and takes others for cocked."""
        has_pips = verdict.is_die and verdict.faces[NUMERAL] < 0.2
        if vertical is None or not has_pips or not may_lean(verdict, vertical):
            return verdict
        right, down, _ = vertical.up_at(verdict.spot.x, verdict.spot.y)
        turns = round(math.atan2(right, -down) / (math.pi / 2)) % 4
        if turns == 0 or math.hypot(right, down) < OVERHEAD:
            return verdict
        turned = self._crops.turned(picture, verdict, turns)
        return turned if turned.is_die else verdict

    def _top(self, view: View, verdict: Verdict, numeral: Glimpses | None) -> Top:
        """What the networks read, set against what the players have said of that face."""
        top = self._read(view, verdict, numeral)
        is_plain = verdict.faces[1:7].max() > 0.99 and verdict.presence > 0.99
        is_wanted = not is_plain or self._memory.was_misread((top.kind, top.value))
        if not (is_wanted and self._memory.lessons and verdict.presence > WORTH_READING):
            return top
        place = next(places(verdict, _up(verdict, view.vertical)), None)
        known = self._memory.recall(look_of(view.picture, verdict, place))
        if known is None:
            return top
        is_read = known.face == (top.kind, top.value)
        if known.is_settled and top.doubt in _LEARNABLE and _bears_out(known, top, verdict):
            kind, value = known.face
            likely = tuple(dict.fromkeys((value, *(top.likely if kind == top.kind else ()))))
            return replace(top, kind=kind, value=value, likely=likely, doubt=None, is_learned=True)
        is_contested = not is_read and known.misread == (top.kind, top.value)
        return replace(top, doubt=top.doubt or CORRECTED) if is_contested else top

    def _read(self, view: View, verdict: Verdict, numeral: Glimpses | None) -> Top:
        spot, faces = verdict.spot, verdict.faces.tolist()
        face, box = faces.index(max(faces)), _box(spot, view.picture.image)
        lost = 1 - min((box[2] - box[0]) / spot.width, (box[3] - box[1]) / spot.height)
        doubt = "A die is too small in the picture to read." if spot.size < FEWEST_PIXELS else None
        doubt = "A die is cut by the picture's edge." if lost > CUT else doubt
        signs = {"cut": min(max(lost, 0) / CUT, 2), "small": max(math.log(40 / spot.size), 0)}
        logo = self._logo if face == LOGO and verdict.kind == "d6" and verdict.is_die else None
        is_wordy = any(opinion[LOGO] > WORDY for opinion in verdict.opinions)
        if is_wordy and verdict.kind == "d6" and face not in (LOGO, HIDDEN):
            doubt = doubt or HARD_TO_READ
        if numeral:
            kind, likely, more = numeral.read(view.mirrored)
            if kind == "d20" and view.vertical is None and math.hypot(*verdict.up) > ASLANT:
                doubt = doubt or "A d20 is seen from one side, so its top is hard to tell."
            if _is_mistakable(kind, more):
                doubt = doubt or HARD_TO_READ
            return Top(box, kind, likely[0], likely, "numeral", signs | more, doubt)
        worst = float(verdict.votes[:, face].min() / (1.001 - verdict.votes[:, NO_DIE].min()))
        signs["dissent"] = verdict.dissent(face)
        if logo:  # the players' word settles that it is no numeral
            face, faces[logo] = logo, faces[logo] + faces[LOGO] + faces[NUMERAL]
            worst = faces[logo]
        signs |= {"face": logit(faces[face]), "worst framing": logit(worst)}
        kind = verdict.kind if face > LOGO else "d6"
        likely = tuple(range(1, int(kind[1:]) + 1))
        if kind == "d6":
            likely = tuple(sorted(likely, key=lambda value: -faces[value]))
        value = None if face in _BLANK else face
        return Top(box, kind, value, likely, "pips", signs, doubt or _BLANK.get(face))

    def _beneath(self, picture: Pyramid, tower: Tower) -> tuple[Die, ...]:
        dice = []
        for step, verdict in enumerate(self._crops.glance(picture, tower.beneath), 1):
            kinds = (verdict.kinds + 0.02) * tower.kinds[step]
            dice.append(
                Die(
                    kind=KINDS[int(kinds.argmax())],
                    value=None,
                    box=_box(verdict.spot, picture.image),
                    confidence=float(kinds.max() / kinds.sum()),
                    level=len(tower.beneath) - step,
                    doubt=COVERED,
                )
            )
        return tuple(dice)


def _up(verdict: Verdict, vertical: Vertical) -> Array | None:
    return vertical.up_at(verdict.spot.x, verdict.spot.y) if vertical else None


def _is_mistakable(kind: str, signs: Signs) -> bool:
    """The fit has met too few real dice to know these risks."""
    if kind == "d6":  # a word is much like a faint 1
        return signs["legible"] < PLAIN_NUMERAL
    if kind == "d8" and signs["not a d10"] < logit(0.92):  # makers shape a d10 as they like
        return True
    # A neighbour that is taken for a d20's top is squared up wrongly, and so looks like no d20's.
    return kind == "d20" and (signs["outline"] < 0 or signs["face"] < logit(PLAIN_TOP))


def _bears_out(known: Recollection, top: Top, verdict: Verdict) -> bool:
    """Whether a die is as like a learned face as it must be, given what the networks make of it."""
    kind, value = known.face
    is_read = known.face == (top.kind, top.value)
    if verdict.faces[1:7].sum() > 0.5:  # a four is much like a five, so pips are never overruled
        return is_read and known.likeness > 0.9
    is_logo = top.question == "pips" or top.signs["face"] < logit(0.8)  # or a poor numeral
    if kind == verdict.kind == "d6" and (is_read or is_logo):
        return True
    if top.signs.get("place", 0) < logit(0.7):  # it may be the numeral of a face beside the top
        return False
    if value in (6, 9) and kind not in ("d6", "d8"):  # only a dot tells these apart
        return is_read and top.signs["lead"] > logit(0.97)
    return known.likeness > (0.8 if is_read else 0.92)


def _box(spot: Spot, image: Image) -> Box:
    left, top, right, bottom = spot.box
    rows, columns = image.shape[:2]
    left, top = min(max(left, 0), columns - 1), min(max(top, 0), rows - 1)
    return left, top, max(min(right, columns), left + 1), max(min(bottom, rows), top + 1)


def _is_disputed(picture: Pyramid, spot: Spot, signs: Signs) -> bool:
    """Whether there seems to be one more die like the rest, though the fit may dismiss it.

    The fit has only met makes that the networks know. They can take a die in a row for half a
    domino, and a round die that shows a one for a bead.
    """
    if signs.get("odd size", 1) > 0.1 or signs["cut"] > 0.9:
        return False
    if signs["crop"] > 1 and signs["overlap"] < 0.1:  # however little the detector made of it
        return True
    kinder = signs["crop"] + abs(signs["dissent"]) / 2  # of the two networks
    if signs["clear pips"] > 2 and signs["one pip"] < 0.5 and kinder > -1.5:
        return True
    is_bare = signs["hidden"] + signs["one pip"] + signs["logo"] > 0.7
    if not is_bare or signs["overlap"] > 0.1 or spot.heat < HOT:
        return False
    # Shadows and stains look the same to it, but have no sharp mark in their middle.
    middle = picture.crop(spot.x, spot.y, 0.6 * spot.size, 12).astype(np.float32)
    marks = np.ptp(middle - cv2.blur(middle, (5, 5)), axis=(0, 1)).max()
    return bool(marks > 0.3 * (middle.mean() + 20))


def _signs_of_a_die(verdict: Verdict, top: Top, others: list[Verdict]) -> Signs:
    spot, faces = verdict.spot, verdict.faces.tolist()
    signs = {
        "crop": logit(1 - float(verdict.mean[NO_DIE])),
        "dissent": -verdict.dissent(NO_DIE),
        "heat": logit(spot.heat),
        "hot": max(logit(spot.heat), 0),
        "small": top.signs["small"],
        "cut": top.signs["cut"],
        # Clutter that passes for a die is seldom taken for one clear face, or has much to read.
        "clear pips": max(logit(max(faces[1:7])), 0),
        "one pip": faces[1],
        "logo": faces[LOGO],
        "numeral": faces[NUMERAL],
        "legible": top.signs.get("legible", 0),
        "hidden": faces[HIDDEN],
    }
    # Dice that are thrown together are much alike, and shadows and sides lie close to them.
    if plain := [other.spot for other in others if other.presence > CERTAIN_DIE]:
        signs["odd size"] = min(
            max(min(abs(math.log(s.size / spot.size)) for s in plain) - 0.2, 0), 1
        )
        signs["dimmer"] = max(median(each.heat for each in plain) - spot.heat, 0)
        signs["in company"] = 1
        pipped = fmean(o.faces[1:7].sum() for o in others if o.presence > CERTAIN_DIE)
        signs["odd sort"] = pipped * (faces[NUMERAL] + faces[HIDDEN])
    likelier = (other.spot for other in others if other.presence > verdict.presence)
    signs["overlap"] = max(map(spot.overlap, likelier), default=0)
    return signs
