"""Whether a die is fair: Pearson's chi-squared test on how often each face came up."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

from rules.moves import FACES

LEVEL = 0.05
# Players watch the verdict after every throw, and so many looks at 5% would accuse far more than
# one fair die in twenty. So until there are enough throws, only gross bias is called.
EARLY_LEVEL = 0.001
LEAST_A_FACE = 5  # expected throws of each face, below which chi-squared is a poor guide
BIAS, POWER = 1.5, 0.9  # enough throws catch a face that comes this much too often, this often


def report(kind: str, counts: Sequence[int], unanswered: int) -> dict[str, object]:
    throws = sum(counts)
    statistic = chi_squared(counts)
    return {
        "kind": kind,
        "throws": throws,
        "unanswered": unanswered,
        "faces": [
            {"face": face, "count": count, "interval": interval(count, throws)}
            for face, count in zip(FACES[kind], counts, strict=True)
        ],
        "chi_squared": round(statistic, 2),
        "degrees": len(counts) - 1,
        "p": tail(statistic, len(counts) - 1) if _testable(counts) else None,
        "more": max(enough(len(counts)) - throws, 0),
        "verdict": verdict(counts),
        "words": _words(kind, counts),
        "caveat": _caveat(counts, unanswered),
    }


def verdict(counts: Sequence[int]) -> str:
    early = sum(counts) < enough(len(counts))
    p = tail(chi_squared(counts), len(counts) - 1)
    if _testable(counts) and p < (EARLY_LEVEL if early else LEVEL):
        return "unfair"
    return "too-few" if early else "fair"


def chi_squared(counts: Sequence[int]) -> float:
    expected = sum(counts) / len(counts)
    return sum((count - expected) ** 2 for count in counts) / expected if expected else 0.0


def tail(statistic: float, degrees: int) -> float:
    """The chance that chi-squared is at least `statistic`, by the finite series for it."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    powers = (degrees / 2 - step for step in range(1, degrees // 2 + 1))
    series = sum(math.exp(n * math.log(half) - half - math.lgamma(n + 1)) for n in powers)
    return min(1.0, series + degrees % 2 * math.erfc(math.sqrt(half)))


def interval(count: int, throws: int) -> tuple[float, float]:
    """Wilson's 95% interval for a face's true share."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    middle = count + z**2 / 2
    reach = z * math.sqrt(count * (throws - count) / max(throws, 1) + z**2 / 4)
    return round((middle - reach) / (throws + z**2), 4), round(
        (middle + reach) / (throws + z**2), 4
    )


@cache
def enough(faces: int) -> int:
    """The throws that give the test its `POWER` against `BIAS`, rounded up to ten."""
    degrees = faces - 1
    critical = bisect_left(range(10_000), True, key=lambda n: tail(n / 100, degrees) < LEVEL) / 100

    def power(throws: int) -> float:  # the noncentral distribution, as a Poisson mixture
        mean = throws * (BIAS - 1) ** 2 / degrees / 2
        weights = (math.exp(n * math.log(mean) - mean - math.lgamma(n + 1)) for n in range(60))
        return sum(weight * tail(critical, degrees + 2 * n) for n, weight in enumerate(weights))

    tries = range(10, 150 * faces, 10)
    return tries[bisect_left(tries, POWER, key=power)]


def _testable(counts: Sequence[int]) -> bool:
    return sum(counts) >= LEAST_A_FACE * len(counts)


def _words(kind: str, counts: Sequence[int]) -> str:
    throws, found = sum(counts), verdict(counts)
    if found == "too-few":
        more = enough(len(counts)) - throws
        return f"Too few throws to tell: {more} more {'is' if more == 1 else 'are'} needed."
    if found == "fair":
        return "This die looks fair: a fair die often gives counts as uneven as these."
    expected = throws / len(counts)
    face, count = max(zip(FACES[kind], counts, strict=True), key=lambda n: abs(n[1] - expected))
    gross = tail(chi_squared(counts), len(counts) - 1) < EARLY_LEVEL
    return (
        f"This die looks unfair: {face} came up {count} times in {throws}, against about "
        f"{expected:.0f} expected. Fewer than one fair die in {'a thousand' if gross else 'twenty'}"
        " is so uneven."
    )


def _caveat(counts: Sequence[int], unanswered: int) -> str | None:
    """Some faces are harder to read than others, so the missing throws are no fair sample."""
    if not unanswered:
        return None
    filled, found = list(counts), verdict(counts)
    for _ in range(unanswered):  # in the way that most goes against the verdict
        filled[filled.index(min(filled) if found == "unfair" else max(filled))] += 1
    missing = f"{unanswered} {'throw was' if unanswered == 1 else 'throws were'} never answered"
    if found == "too-few":
        return f"{missing}. Hard faces get asked about most, so gaps can make a die look unfair."
    if verdict(filled) == found:
        return f"{missing}: too few to change the verdict."
    return f"{missing}: enough to change the verdict, so do not rely on it."
