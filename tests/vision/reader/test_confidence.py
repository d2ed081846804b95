"""The fit, and how its probabilities become a reading."""

import numpy as np
import pytest

from training import confidence
from vision.reader.confidence import Fits
from vision.reader.describing import Finding, Top
from vision.reader.weighing import ANOTHER, weigh

# Each probability is given outright, as its log odds.
OUTRIGHT = Fits({name: {"bias": 0, "odds": 1, "all": 1} for name in ("die", "pips", "reading")})


def found(place, present=0.9999, read=0.9999, **more):
    die, pips = ({"odds": np.log(chance / (1 - chance))} for chance in (present, read))
    top = Top((50 * place, 0, 50 * place + 40, 40), "d6", 3, (3,), "pips", pips)
    return Finding(top, die, **more)


def test_small_doubts_add_up_and_the_weakest_die_is_asked_about():
    dice = [found(place, read=0.985) for place in range(5)]
    assert weigh(dice[:2], OUTRIGHT).sure
    reading = weigh([*dice, found(5, read=0.95)], OUTRIGHT)
    assert reading.confidence == pytest.approx(0.985**5 * 0.95, abs=0.01)
    assert [die.doubt for die in reading.dice] == [None] * 5 + ["A die is hard to read."]


@pytest.mark.parametrize(("present", "doubts"), [(0.4, (ANOTHER,)), (0.02, ())])
def test_what_may_be_a_die_is_not_listed_but_lowers_the_confidence(present, doubts):
    reading = weigh([found(0), found(1, present)], OUTRIGHT)
    assert (len(reading.dice), reading.doubts, len(reading.vague)) == (1, doubts, len(doubts))
    assert reading.confidence == pytest.approx(1 - present, abs=0.01)


def test_what_only_the_detector_takes_for_one_more_die_is_asked_about():
    assert weigh([found(0), found(1, 0.02, is_disputed=True)], OUTRIGHT).doubts == (ANOTHER,)


def test_the_fit_recovers_known_odds(tmp_path):
    rng = np.random.default_rng(0)
    signs = rng.normal(size=4000)
    truths = rng.random(4000) < 1 / (1 + np.exp(1 - 2 * signs))
    examples = [("die", {"heat": sign}, truth) for sign, truth in zip(signs, truths, strict=True)]
    confidence.save(confidence.fit([confidence.Case([], examples, None)]), tmp_path / "fit.json")
    weights = Fits.load(tmp_path / "fit.json").weights["die"]
    assert weights == pytest.approx({"bias": -1, "heat": 2}, abs=0.15)
