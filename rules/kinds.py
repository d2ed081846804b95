"""The kinds of dice, and the faces of each."""

from rules.moves import Refused, fold, quote
from rules.words import listed

# A d10's 0 counts as 10. A d100 is the tens die of a percentile pair.
FACES = {f"d{sides}": tuple(range(1, sides + 1)) for sides in (4, 6, 8, 10, 12, 20)} | {
    "d100": tuple(range(0, 100, 10))
}


def parse_kind(text: str) -> str:
    kind = {"d%": "d100", "d00": "d100"}.get(fold(text), fold(text))
    if kind not in FACES:
        raise Refused(f"A die is a {listed(FACES, 'or')}, not {quote(text)}.")
    return kind
