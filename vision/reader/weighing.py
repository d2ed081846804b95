"""Weighs the findings into a reading: which are dice, how sure that is, and what is in doubt."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vision.reader.confidence import SURE, Fits, Signs, logit
from vision.reader.describing import HARD_TO_READ, Finding
from vision.reading import Die, Reading

# The chances from which a die is asked about as cocked, and called so, which voids a throw.
CALIBRATED, UNCALIBRATED = (0.3, 0.8), (0.07, 0.3)
WHOLLY_SEEN = 0.98  # the chance that a thing is a die, below which its lean is only asked about
LISTED = 0.5  # the chance that a thing is a die
DISPUTED = 0.3  # the least chance that a thing is a die, when the two networks disagree
# A face that is less likely than this to be read right is asked about. The fit for whole readings
# would pass some, since the networks know the training photos too well.
LEAST_READ = 0.86
LEARNED = 0.998  # the least chance that a die is right, when it shows a face that was taught
ANOTHER = "Something in the picture may be another die."


@dataclass(frozen=True)
class Account:
    """What one thing is taken for."""

    die: Die
    listed: bool
    chance: float  # that this is right in every way
    weakness: str  # the likeliest way in which it is not


def weigh(findings: list[Finding], fits: Fits, whole: bool = True) -> Reading:
    """A `whole` picture was taken for its dice, so one with none is seldom sure."""
    found = accounts(findings, fits)
    confidence = fits.chance("reading", signs_of_a_reading(found))
    doubted = [each for each in found if each.listed and each.die.doubt]
    rest = sorted((each for each in found if each not in doubted), key=lambda each: -each.chance)
    while rest and fits.chance("reading", signs_of_a_reading(rest)) < SURE:
        doubted.append(rest.pop())  # ask about the weakest, until the others would do
    tops, vague = [], []
    for each in sorted(found, key=lambda each: each.die.box):
        die = (
            replace(each.die, doubt=each.die.doubt or each.weakness)
            if each in doubted
            else each.die
        )
        if each.listed:
            tops.append(die)
        elif each in doubted:
            vague.append(die)
    doubts = each_once([*(top.doubt for top in tops), ANOTHER if vague else None])
    if whole and found and not tops and not vague:
        doubts = ("No dice were found, but the picture is not plainly empty.",)
    return Reading(tuple(die for top in tops for die in top.pile), doubts, tuple(vague), confidence)


def accounts(findings: list[Finding], fits: Fits) -> list[Account]:
    """A tower speaks for all its dice, though several of them may have been found."""
    kept: list[Account] = []
    every = [_account(finding, fits) for finding in findings]
    for each in sorted(every, key=lambda each: _rank(each.die), reverse=True):
        if not any(other.die.speaks_for(each.die) for other in kept):
            kept.append(each)
    return kept


def _rank(die: Die) -> tuple[bool, bool, int, float]:
    """A tower is counted best from its real top, which is the die whose face shows."""
    return die.level > 0, die.value is not None, die.level, die.confidence


def signs_of_a_reading(found: list[Account]) -> Signs:
    chances = [each.chance for each in found] or [1]
    return {"all": logit(math.prod(chances)), "weakest": logit(min(chances))}


def _account(finding: Finding, fits: Fits) -> Account:
    stance = finding.stance
    presence = max(fits.chance("die", finding.signs), DISPUTED * finding.is_disputed)
    cocked = fits.chance("cocked", stance.cocked) if stance.cocked else 0
    raised = fits.chance("raised", stance.raised) if stance.raised else 0
    top, beneath = finding.pile if finding.pile and raised > 0.5 else (finding.top, ())
    read = fits.chance(top.question, top.signs)
    if top.is_learned:
        read, presence = max(read, LEARNED), max(presence, LEARNED)
    risks = {
        "A die may be sitting on another.": raised,
        "A die may be cocked.": cocked,
        HARD_TO_READ: 1 - read,
        "Something in the picture may not be a die.": 1 - presence,
    }
    weakness, doubt = max(risks, key=risks.__getitem__), top.doubt
    chance = math.prod(1 - risk for risk in risks.values()) * (top.value is not None)
    if read < LEAST_READ:
        doubt = doubt or HARD_TO_READ
    may_lean, leans = CALIBRATED if "calibrated" in (stance.cocked or ()) else UNCALIBRATED
    is_cocked = cocked > leans and presence > WHOLLY_SEEN and not beneath
    if beneath or is_cocked:
        doubt = "A die is sitting on another." if beneath else "A die is cocked."
    elif max(raised, cocked) > 0.5:  # and then its face is beside the point
        doubt = "A die may be sitting on another." if raised > cocked else "A die may be cocked."
    elif cocked > may_lean or stance.is_askew:
        doubt = doubt or "A die may be cocked."
    die = Die(
        kind=top.kind,
        value=top.value,
        box=top.box,
        confidence=presence * read,
        level=len(beneath),
        cocked=is_cocked,
        likely=top.likely,
        doubt=doubt,
        beneath=beneath,
        presence=presence,
    )
    listed = (presence > LISTED and not finding.is_scrap) or bool(beneath)
    return Account(die, listed, chance if listed else 1 - presence, weakness)


def each_once(doubts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for doubt in doubts if doubt))
