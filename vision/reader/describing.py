"""Makes a die of the crop reader's verdict: its kind, its value, its height, and any doubt."""

import math
from dataclasses import dataclass
from pathlib import Path

from vision.geometry import Pose
from vision.reader.crops import CropReader, Verdict
from vision.reader.detector import Spot
from vision.reader.logos import Logos
from vision.reader.numerals import NumeralReader
from vision.reader.outputs import HIDDEN, KINDS, LOGO, NUMERAL
from vision.reader.stance import SUSPECT, Stance, StanceJudge, Vertical, askew
from vision.reader.towers import Tower
from vision.reading import Box, Die, Image
from vision.scaling import Pyramid

# docs/reading.md lists these. They were chosen on the photos of docs/accuracy.md.
SURE_FACE, SURE_NUMERAL = 0.95, 0.8
PLAIN_LOGO = 0.7  # from which a named logo is not taken for a numeral
SURE_DIE, MAYBE_DIE = 0.85, 0.2
RAISED, MAYBE_RAISED = 0.5, 0.07
LOOKS_RAISED = 0.2  # to the crop reader: a doubtful die that does may still be a tower's top
# From which a die is asked about as cocked, and called so. A wrongly void throw is the worse fault.
COCKED, COCKED_IF_CALIBRATED = (0.45, 0.85), (0.2, 0.91)
FEWEST_PIXELS = 16  # across a die, below which pips merge
CUT_FACE = 0.12  # the share of a die beyond the picture's edge that can hide a pip
OVERHEAD = 0.1  # the sine of a view so steep that no side of the picture is up
CUT = "A die is cut by the picture's edge."
COVERED = "A die is under another."


@dataclass(frozen=True)
class Top:
    """What a die shows."""

    kind: str
    likely: tuple[int, ...]
    certainty: float
    sure: bool
    blank: str | None = None  # why it has no value
    is_logo: bool = False  # a known one, which clutter does not have


class Describer:
    def __init__(self, weights: Path, crops: CropReader, logos: Logos, second: CropReader) -> None:
        """`second` is the second opinion's crop reader, which has seen more kinds of logo."""
        self._crops, self._logos, self._second = crops, logos, second
        self.numerals = NumeralReader(weights)
        self.stances = StanceJudge(weights, crops)

    def describe(
        self,
        picture: Pyramid,
        verdict: Verdict,
        vertical: Vertical = None,
        flat: bool = False,
    ) -> Die:
        verdict = self._set_upright(picture, verdict, vertical)
        top = self._top(picture, verdict, vertical)
        stance = Stance()
        may_top = verdict.presence > MAYBE_DIE and verdict.raised > LOOKS_RAISED
        if not flat and (verdict.is_die or may_top):
            stance = self.stances.judge(picture, verdict, vertical)
        cocked = COCKED_IF_CALIBRATED if isinstance(vertical, Pose) else COCKED
        beneath: tuple[Die, ...] = ()
        if stance.tower and stance.raised > RAISED:
            beneath = self._beneath(picture, stance.tower)
            if stance.top:
                verdict, top = stance.top, self._top(picture, stance.top, vertical)
        is_cut = verdict.spot.beyond(picture.image) > CUT_FACE
        return Die(
            kind=top.kind,
            value=None if top.blank else top.likely[0],
            box=box_of(verdict.spot, picture.image),
            confidence=top.certainty * verdict.presence,
            level=len(beneath),
            cocked=stance.cocked > cocked[1] and not beneath,
            likely=top.likely,
            doubt=CUT if is_cut else _doubt(verdict, top, stance, cocked),
            beneath=beneath,
            presence=verdict.presence,
        )

    def _set_upright(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Verdict:
        """The crop reader expects a die's side below its top, and takes others for cocked."""
        has_pips = verdict.is_die and verdict.faces[NUMERAL] < 0.2
        if vertical is None or not has_pips or askew(verdict, vertical) < SUSPECT:
            return verdict
        right, down, _ = vertical.up_at(verdict.spot.x, verdict.spot.y)
        turns = round(math.atan2(right, -down) / (math.pi / 2)) % 4
        if turns == 0 or math.hypot(right, down) < OVERHEAD:
            return verdict
        turned = self._crops.turned(picture, verdict, turns)
        return turned if turned.is_die else verdict

    def _top(self, picture: Pyramid, verdict: Verdict, vertical: Vertical) -> Top:
        faces = verdict.faces
        face, pips = int(faces.argmax()), int(faces[1:7].argmax()) + 1
        if face in (LOGO, NUMERAL) and (logo := self._logo(picture, verdict)):
            certainty = float(faces[[LOGO, NUMERAL, logo]].sum())
            likely = tuple(sorted(range(1, 7), key=lambda value: (value != logo, -faces[value])))
            return Top("d6", likely, certainty, certainty >= SURE_FACE, is_logo=True)
        if face == LOGO and faces[NUMERAL] > faces[LOGO] / 4:  # rarer on tables than in training
            face = NUMERAL
        if face == NUMERAL and verdict.numerals and verdict.presence > MAYBE_DIE:
            up = vertical.up_at(verdict.spot.x, verdict.spot.y) if vertical else None
            chances = self.numerals.read(picture, verdict, up)
            kind, value = max(chances, key=chances.__getitem__)
            values = sorted((v for k, v in chances if k == kind), key=lambda v: -chances[kind, v])
            certainty = chances[kind, value] * float(faces[NUMERAL])
            return Top(kind, tuple(values), certainty, certainty > SURE_NUMERAL)
        if face == LOGO and faces[pips] > faces[LOGO] / 3:
            face = pips
        kind, certainty = verdict.kind if face > LOGO else "d6", float(faces[face])
        if kind != "d6":
            return Top(kind, tuple(range(1, int(kind[1:]) + 1)), certainty, False, _BLANK[HIDDEN])
        likely = tuple(sorted(range(1, 7), key=lambda value: -faces[value]))
        return Top(kind, likely, certainty, certainty >= SURE_FACE, _BLANK.get(face))

    def _logo(self, picture: Pyramid, verdict: Verdict) -> int | None:
        """The value of a face that is not pips, if it is a known logo."""
        if verdict.kind != "d6" or not verdict.is_die:
            return None
        learned = self._logos.learned_value(picture, verdict)
        if learned or not self._logos.named:
            return learned
        (second,) = self._second.judge(picture, [verdict.spot])
        return (
            self._logos.named if max(verdict.faces[LOGO], second.faces[LOGO]) > PLAIN_LOGO else None
        )

    def _beneath(self, picture: Pyramid, tower: Tower) -> tuple[Die, ...]:
        dice = []
        for step, verdict in enumerate(self._crops.glance(picture, tower.beneath), 1):
            kinds = (verdict.kinds + 0.02) * tower.kinds[step]
            dice.append(
                Die(
                    kind=KINDS[int(kinds.argmax())],
                    value=None,
                    box=box_of(verdict.spot, picture.image),
                    confidence=float(kinds.max() / kinds.sum()),
                    level=len(tower.beneath) - step,
                    doubt=COVERED,
                )
            )
        return tuple(dice)


_BLANK = {
    LOGO: "A die shows a logo instead of pips.",
    NUMERAL: "A die is hard to read.",
    HIDDEN: "A die's top is hidden or blurred.",
}


def box_of(spot: Spot, image: Image) -> Box:
    left, top, right, bottom = spot.box
    return max(left, 0), max(top, 0), min(right, image.shape[1]), min(bottom, image.shape[0])


def _doubt(verdict: Verdict, top: Top, stance: Stance, cocked: tuple[float, float]) -> str | None:
    reasons = (
        (stance.raised > RAISED, "A die is sitting on another."),
        (stance.cocked > cocked[1], "A die is cocked."),
        (stance.raised > MAYBE_RAISED, "A die may be sitting on another."),
        (stance.cocked > cocked[0], "A die may be cocked."),
        (top.blank, top.blank),
        (verdict.spot.size < FEWEST_PIXELS, "A die is too small in the picture to read."),
        (not top.sure, "A die is hard to read."),
        (
            verdict.presence < SURE_DIE and not top.is_logo,
            "Something in the picture may not be a die.",
        ),
    )
    return next((reason for applies, reason in reasons if applies), None)
