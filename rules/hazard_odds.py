"""Hazard's table of first throws, and the exact odds that follow from it."""

from fractions import Fraction
from functools import cache

MAINS = range(5, 10)
THROWS_IN = {5: (5,), 6: (6, 12), 7: (7, 11), 8: (8, 12), 9: (9,)}
THROWS_OUT = {5: (2, 3, 11, 12), 6: (2, 3, 11), 7: (2, 3, 12), 8: (2, 3, 11), 9: (2, 3, 11, 12)}


def ways(total: int) -> int:
    """How many of the 36 throws of two dice make this total."""
    return 6 - abs(total - 7)


@cache
def caster_wins(main: int | None, chance: int | None = None) -> Fraction:
    """The probability that the caster wins the round. No main means it is yet to be thrown."""
    if main is None:
        weighted = sum(ways(each) * caster_wins(each) for each in MAINS)
        return Fraction(weighted, sum(map(ways, MAINS)))
    if chance is not None:
        return Fraction(ways(chance), ways(chance) + ways(main))
    wins = Fraction(sum(map(ways, THROWS_IN[main])))
    for total in range(2, 13):
        if total not in THROWS_IN[main] + THROWS_OUT[main]:
            wins += ways(total) * caster_wins(main, total)
    return wins / 36


def odds_json(wins: Fraction) -> dict[str, object]:
    against = (1 - wins) / wins
    return {
        "wins": str(wins),
        "percent": round(float(wins) * 100, 1),
        "against": [against.numerator, against.denominator],
    }
