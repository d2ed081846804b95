"""Dice notation, such as 2d20kh1+5, worked out on dice that were really thrown.

The `dice` library does the sums, and is handed the real values in place of its random ones. Its
own notation is wider than a tray can serve (rerolls, exploding dice) and spells things its own
way, so the common spelling is checked and translated here.
"""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn

from rules.moves import MOST_DICE, Refused, fold, parse_kind, quote
from rules.words import listed, spell

LONGEST = 60
MOST_BRACKETS = 2  # the library's parser recurses deeply for each
TERM = re.compile(
    r"(?P<many>[0-9]{0,3})(?P<kind>d(?:[0-9]+|%))"
    r"(?:(?P<keep>k[hl]?|d[hl])(?P<kept>[0-9]{0,3}))?"
    r"(?:(?P<test>>=|>)(?P<least>[0-9]{1,3}))?"
)
OPERAND = r"\(*(?:T|[0-9]{1,4})\)*"  # T stands for a term
SUM = re.compile(rf"{OPERAND}(?:[-+*/]{OPERAND})*")
SIGNS = str.maketrans({"≥": ">=", "×": "*", "−": "-", "–": "-", "÷": "/", " ": ""})

Roll = tuple[str, int]  # a kind and its value. A percentile pair is one d100, from 1 to 100


@dataclass(frozen=True)
class Term:
    kind: str
    many: int
    kept: int
    highest: bool


@dataclass(frozen=True)
class Expression:
    text: str
    terms: tuple[Term, ...]
    tree: Any  # the library's

    @property
    def kinds(self) -> list[str]:
        """The dice to throw."""
        rolls = [term.kind for term in self.terms for _ in range(term.many)]
        return [kind for roll in rolls for kind in ([roll, "d10"] if roll == "d100" else [roll])]

    @property
    def needs(self) -> str:
        return listed(f"{spell(many)} {kind}" for kind, many in Counter(self.kinds).items())

    @property
    def counts(self) -> bool:
        """Whether the result is a number of successes."""
        return ">" in self.text

    def total(self, rolls: Sequence[Roll]) -> int:
        return int(self.tree.evaluate(random=_Thrown(rolls)))

    def dropped(self, rolls: Sequence[Roll]) -> set[int]:
        """The places in `rolls` of those that are not kept."""
        left, dropped = list(range(len(rolls))), set()
        for term in self.terms:
            own = [place for place in left if rolls[place][0] == term.kind][: term.many]
            left = [place for place in left if place not in own]
            own.sort(key=lambda place: rolls[place][1], reverse=term.highest)
            dropped.update(own[term.kept :])
        return dropped


class _Thrown:
    """Stands in for the library's source of chance. Dice of a kind are used left to right."""

    def __init__(self, rolls: Sequence[Roll]) -> None:
        self._left = list(rolls)

    def randint(self, lowest: int, highest: int) -> int:
        roll = next(roll for roll in self._left if roll[0] == f"d{highest}")
        self._left.remove(roll)
        return roll[1]

    def shuffle(self, values: list[int]) -> None:
        pass


@lru_cache(maxsize=32)
def parse_expression(typed: str) -> Expression:
    if re.search(r"[0-9] [0-9]", fold(typed)):
        _unreadable(typed)  # or 2d6 3 would become 2d63
    text = fold(typed).translate(SIGNS)
    if len(text) > LONGEST or text.count("(") > MOST_BRACKETS:
        raise Refused(f"An expression has at most {LONGEST} characters and two pairs of brackets.")
    terms = tuple(map(_term, TERM.finditer(text)))
    if not terms or not SUM.fullmatch(TERM.sub("T", text)):
        _unreadable(typed)
    if re.search(r"/(?![1-9][0-9]*(?:[-+/)]|$))", text) or {"*", "/"} <= set(text):
        # The library would divide before it multiplied, and round too soon.
        raise Refused("An expression may divide only by a plain number, and not multiply as well.")
    expression = Expression(text, terms, _tree(TERM.sub(_translate, text), typed))
    kinds = Counter(expression.kinds)
    if kinds.total() > MOST_DICE:
        raise Refused(f"A throw has at most {MOST_DICE} dice.")
    if kinds["d100"] and kinds["d10"] > 1:
        raise Refused("A d100 is thrown with one d10, so it cannot share a throw with another.")
    return expression


def _term(found: re.Match[str]) -> Term:
    kind, many, keep = parse_kind(found["kind"]), int(found["many"] or 1), found["keep"] or ""
    chosen = int(found["kept"] or 1)
    kept = many - chosen if keep.startswith("d") else chosen if keep else many
    if not 0 < kept <= many:
        raise Refused(f"{quote(found[0])} must keep at least one die, and no more than it throws.")
    if found["test"] and _least(found) > int(kind[1:]):
        raise Refused(f"No {kind} can reach {_least(found)}.")
    return Term(kind, many, kept, highest=keep not in ("kl", "dh"))


def _least(found: re.Match[str]) -> int:
    return int(found["least"]) + (found["test"] == ">")


def _translate(found: re.Match[str]) -> str:
    term = _term(found)
    keep = f"{'h' if term.highest else 'l'}{term.kept}" if found["keep"] else ""
    return f"{term.many}{term.kind}{keep}{f'e{_least(found)}' if found['test'] else 't'}"


def _tree(notation: str, typed: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # it calls pyparsing by older names
        import dice  # slow to load, and most tables never need it

        try:
            return dice.roll(notation, raw=True)
        except dice.DiceBaseException:
            _unreadable(typed)


def _unreadable(typed: str) -> NoReturn:
    raise Refused(
        f"{quote(typed)} is not an expression that can be thrown. Write it as 8d6, 2d20kh1+5, "
        "4d6dl1 or, to count dice of 4 or more, 8d6>=4."
    )
