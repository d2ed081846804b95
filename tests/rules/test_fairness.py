import numpy as np
import pytest

from rules import fairness

DICE = 4000


def accused(shares, throws):
    """The share of simulated dice that the page would call unfair."""
    samples = np.random.default_rng(9).multinomial(throws, shares, DICE).tolist()
    return sum(fairness.verdict(counts) == "unfair" for counts in samples) / DICE


@pytest.mark.slow
@pytest.mark.parametrize(("faces", "throws"), [(4, 200), (6, 500), (10, 1000), (20, 2000)])
def test_about_one_fair_die_in_twenty_is_accused(faces, throws):
    assert 0.04 <= accused([1 / faces] * faces, throws) <= 0.06


def test_a_d6_that_shows_one_face_a_quarter_of_the_time_is_caught_in_500_throws():
    assert accused([0.25] + [0.15] * 5, 500) >= 0.9


@pytest.mark.parametrize("faces", [4, 6, 20])
def test_the_throws_asked_for_catch_about_nine_biased_dice_in_ten(faces):
    shares = [1.5 / faces] + [(1 - 1.5 / faces) / (faces - 1)] * (faces - 1)
    assert 0.85 <= accused(shares, fairness.enough(faces)) <= 0.93


@pytest.mark.slow
def test_watching_the_early_verdicts_seldom_accuses_a_fair_die():
    throws = np.random.default_rng(9).multinomial(5, [1 / 6] * 6, (300, 65)).cumsum(axis=1)
    ever = [any(fairness.verdict(counts) == "unfair" for counts in die) for die in throws.tolist()]
    assert np.mean(ever) < 0.03


@pytest.mark.parametrize(
    ("statistic", "degrees", "p"),
    [(7.815, 3, 0.05), (11.070, 5, 0.05), (18.307, 10, 0.05), (43.820, 19, 0.001), (0, 5, 1)],
)
def test_the_tail_matches_the_printed_tables(statistic, degrees, p):
    assert fairness.tail(statistic, degrees) == pytest.approx(p, rel=1e-3)


def test_wilsons_interval():
    assert fairness.interval(10, 100) == (0.0552, 0.1744)
    assert fairness.interval(0, 0) == (0, 1)


@pytest.mark.parametrize(
    ("counts", "verdict", "words"),
    [
        ([0] * 6, "too-few", "330 more are needed"),
        ([20, 0, 0, 0, 0, 0], "too-few", "310 more"),
        ([54, 55, 55, 55, 55, 55], "too-few", "1 more is needed"),
        ([55] * 6, "fair", "looks fair"),
        ([2, 2, 2, 2, 2, 50], "unfair", "6 came up 50 times in 60, against about 10"),
        ([10**5, 0, 0, 0, 0, 0], "unfair", "one fair die in a thousand"),
    ],
)
def test_the_verdict_in_words(counts, verdict, words):
    report = fairness.report("d6", counts, 0)
    assert (report["verdict"], report["caveat"]) == (verdict, None) and words in report["words"]


@pytest.mark.parametrize(
    ("counts", "unanswered", "caveat"),
    [
        ([100] * 5 + [50], 2, "too few to change"),
        ([100] * 5 + [50], 45, "enough to change"),  # the sixes may be the ones asked about
        ([100] * 6, 2, "too few to change"),
        ([100] * 6, 60, "enough to change"),
    ],
)
def test_unanswered_throws_qualify_the_verdict(counts, unanswered, caveat):
    assert caveat in fairness.report("d6", counts, unanswered)["caveat"]
