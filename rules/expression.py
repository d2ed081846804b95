"""Dice notation, such as 2d20kh1+5, worked out on dice that were really thrown."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

from rules.moves import MOST_DICE, Refused, fold, parse_kind, quote
from rules.words import listed, spell

LONGEST = 60
TERM = re.compile(
    r"(?P<many>[0-9]{0,3})(?P<kind>d(?:[0-9]+|%))"
    r"(?:(?P<keep>k[hl]?|d[hl])(?P<kept>[0-9]{0,3}))?"
    r"(?:(?P<test>>=|>)(?P<least>[0-9]{1,3}))?"
)
OPERAND = r"\(*(?:T|[0-9]{1,4})\)*"  # T stands for a term
SUM = re.compile(rf"{OPERAND}(?:[-+*/]{OPERAND})*")
SIGNS = str.maketrans({"≥": ">=", "×": "*", "−": "-", "–": "-", "÷": "/", " ": ""})
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,  # games round down
}

Roll = tuple[str, int]  # a kind and its value. A percentile pair is one d100, from 1 to 100


@dataclass(frozen=True)
class Term:
    kind: str
    many: int
    kept: int
    highest: bool
    least: int | None = None  # with this, the term counts the dice that reach it

    def total(self, values: Sequence[int]) -> int:
        return sum(value if self.least is None else value >= self.least for value in values)


@dataclass(frozen=True)
class Expression:
    text: str
    terms: tuple[Term, ...]
    tree: ast.expr  # the arithmetic, with a name in the place of each term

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
        totals = (
            term.total([rolls[place][1] for place in places[: term.kept]])
            for term, places in self._ranked(rolls)
        )
        return _work_out(self.tree, totals)

    def dropped(self, rolls: Sequence[Roll]) -> set[int]:
        """The places in `rolls` of those that are not kept."""
        return {place for term, places in self._ranked(rolls) for place in places[term.kept :]}

    def _ranked(self, rolls: Sequence[Roll]) -> Iterator[tuple[Term, list[int]]]:
        """The places of each term's dice, best first. Dice of a kind are used left to right."""
        left = list(range(len(rolls)))
        for term in self.terms:
            own = [place for place in left if rolls[place][0] == term.kind][: term.many]
            left = [place for place in left if place not in own]
            yield term, sorted(own, key=lambda place: rolls[place][1], reverse=term.highest)


def _work_out(tree: ast.expr, term_totals: Iterator[int]) -> int:
    match tree:
        case ast.BinOp(left, sign, right):
            sides = _work_out(left, term_totals), _work_out(right, term_totals)
            return int(OPERATORS[type(sign)](*sides))
        case ast.Constant(int(number)):
            return number
        case _:
            return next(term_totals)


@lru_cache(maxsize=32)
def parse_expression(typed: str) -> Expression:
    if re.search(r"[0-9] [0-9]", fold(typed)):
        _unreadable(typed)  # or 2d6 3 would become 2d63
    text = fold(typed).translate(SIGNS)
    if len(text) > LONGEST:
        raise Refused(f"An expression has at most {LONGEST} characters.")
    terms = tuple(map(_term, TERM.finditer(text)))
    arithmetic = re.sub(r"\b0+(?=[0-9])", "", TERM.sub("T", text))  # Python refuses 05
    if not terms or not SUM.fullmatch(arithmetic):
        _unreadable(typed)
    if re.search(r"/(?![1-9])", arithmetic):
        raise Refused("An expression may divide only by a plain number above 0.")
    try:
        expression = Expression(text, terms, ast.parse(arithmetic, mode="eval").body)
    except SyntaxError:  # the brackets do not pair up
        _unreadable(typed)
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
    least = int(found["least"]) + (found["test"] == ">") if found["test"] else None
    if least and least > int(kind[1:]):
        raise Refused(f"No {kind} can reach {least}.")
    return Term(kind, many, kept, keep not in ("kl", "dh"), least)


def _unreadable(typed: str) -> NoReturn:
    raise Refused(
        f"{quote(typed)} is not an expression that can be thrown. Write it as 8d6, 2d20kh1+5, "
        "4d6dl1 or, to count dice of 4 or more, 8d6>=4."
    )
