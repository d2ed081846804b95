"""Dice notation, such as 2d20kh1+5, worked out on dice that were really thrown."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple, NoReturn

from rules.moves import Refused, fold, parse_kind, quote
from rules.words import listed, spell

LONGEST = 60
MOST_IN_A_ROLL = 200  # dice, with those that are thrown again or earned
REROLL = re.compile(r"r(?P<test><=|<)?(?P<face>[0-9]{1,3})")
KEEP = re.compile(r"(?P<keep>k[hl]?|d[hl])(?P<chosen>[0-9]{0,3})")
TERM = re.compile(
    r"(?P<many>[0-9]{0,3})(?P<kind>d(?:[0-9]+|%))"
    r"(?P<more>(?:!|r(?:<=?)?[0-9]{1,3}|(?:k[hl]?|d[hl])[0-9]{0,3})*)"
    r"(?:(?P<test>>=|>)(?P<least>[0-9]{1,3}))?"
)
NOTATION = re.compile(r"(?:d[0-9%]|k[hl]?|d[hl]|r(?![a-z])|[-+*/()<>=!0-9])+")  # one word of it
OPERAND = r"\(*(?:T|[0-9]{1,4})\)*"  # T stands for a term
SUM = re.compile(rf"{OPERAND}(?:[-+*/]{OPERAND})*")
SIGNS = str.maketrans({"≥": ">=", "×": "*", "−": "-", "–": "-", "÷": "/", " ": ""})
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,  # games round down
}

Die = tuple[str, int]  # a kind and its value
Mark = Literal["success", "dropped", "again", "replaced", "explodes"]


@dataclass(frozen=True)
class Term:
    kind: str
    many: int
    keeps: int | None = None  # so many of its dice
    drops: int = 0
    highest: bool = True  # are the ones kept
    least: int | None = None  # with this, the term counts the dice that reach it
    rerolls: frozenset[int] = frozenset()  # the faces that are thrown again, once
    explodes: bool = False

    @property
    def top(self) -> int:
        return int(self.kind[1:])


class Value(NamedTuple):
    """What one die shows. A percentile pair is one d100, from 1 to 100."""

    kind: str
    value: int
    places: tuple[int, ...]  # among the dice that were thrown


@dataclass(frozen=True)
class Working:
    """How a roll stands after some dice."""

    wanted: list[str]  # the kinds of those that are still to be thrown, before any more are known
    total: int | None  # once it is whole
    values: list[Value]  # those that were not thrown again
    marks: dict[int, Mark]  # by place
    is_cut_short: bool  # it would have had too many dice


def values_of(dice: Sequence[Die]) -> list[Value]:
    """The dice in order, with each d100 joined to its d10. Half a percentile is left out."""
    tens, units = ([n for n, die in enumerate(dice) if die[0] == k] for k in ("d100", "d10"))
    pairs = dict(zip(tens, units, strict=False))
    return [
        Value(kind, value + dice[pairs[n]][1] % 10 or 100, (n, pairs[n]))
        if n in pairs
        else Value(kind, value, (n,))
        for n, (kind, value) in enumerate(dice)
        if n in pairs or not (n in pairs.values() or kind == "d100")
    ]


def needs(kinds: Sequence[str]) -> str:
    return listed(f"{spell(many)} {kind}" for kind, many in Counter(kinds).items())


@dataclass(frozen=True)
class Expression:
    text: str
    terms: tuple[Term, ...]
    tree: ast.expr  # the arithmetic, with a name in the place of each term

    @cached_property
    def kinds(self) -> list[str]:
        """The first dice to throw."""
        return _kinds([term for term in self.terms for _ in range(term.many)])

    @property
    def counts(self) -> bool:
        """Whether the result is a number of successes."""
        return ">" in self.text

    def work_out(self, dice: Sequence[Die]) -> Working:
        """All first dice come first, then rerolls, then explosions. Keeping and counting are last.

        Each die goes to the first term that wants its kind.
        """
        terms, marks = self.terms, dict[int, Mark]()
        spare = values_of(dice)
        if "d100" in self.kinds:  # whose d10 may have come first
            spare = [each for each in spare if each.kind != "d10"]
        own: list[tuple[int, Value]] = []  # each with the place of its term
        room, is_cut_short = MOST_IN_A_ROLL, False

        def fill(due: Sequence[int]) -> list[int]:
            """Give these terms a die each. Returns those for which none has been thrown."""
            nonlocal room, is_cut_short
            unfilled = []
            for term in due:
                if (room := room - len(_kinds([terms[term]]))) < 0:
                    is_cut_short = True
                elif value := next((v for v in spare if v.kind == terms[term].kind), None):
                    spare.remove(value)
                    own.append((term, value))
                else:
                    unfilled.append(term)
            return unfilled

        def mark(value: Value, how: Mark) -> None:
            marks.update(dict.fromkeys(value.places, how))

        unfilled = fill([n for n, term in enumerate(terms) for _ in range(term.many)])
        for term, value in [] if unfilled else list(own):
            if value.value in terms[term].rerolls:
                unfilled += (missing := fill([term]))
                if not is_cut_short:
                    own.remove((term, value))
                    mark(value, "again" if missing else "replaced")
        for term, value in [] if unfilled else own:  # which grows with each die that is earned
            if terms[term].explodes and value.value == terms[term].top:
                unfilled += (missing := fill([term]))
                if missing:
                    mark(value, "explodes")
        values = sorted((value for _, value in own), key=lambda value: value.places)
        if not unfilled:
            total, counted = self._total(own)
            return Working([], total, values, marks | counted, is_cut_short)
        used = {*marks, *(place for value in values for place in value.places)}
        halves = Counter(kind for place, (kind, _) in enumerate(dice) if place not in used)
        wanted = Counter(_kinds([terms[term] for term in unfilled])) - halves
        return Working(list(wanted.elements()), None, values, marks, is_cut_short)

    def _total(self, own: Sequence[tuple[int, Value]]) -> tuple[int, dict[int, Mark]]:
        totals, marks = [], dict[int, Mark]()
        for number, term in enumerate(self.terms):
            ranked = [value for each, value in own if each == number]
            ranked.sort(key=lambda value: value.value, reverse=term.highest)
            kept = ranked[: term.keeps or len(ranked) - term.drops]
            marks |= {place: "dropped" for each in ranked[len(kept) :] for place in each.places}
            if term.least is None:
                totals.append(sum(each.value for each in kept))
            else:
                hits = [each for each in kept if each.value >= term.least]
                marks |= {place: "success" for each in hits for place in each.places}
                totals.append(len(hits))
        return _work_out(self.tree, iter(totals)), marks


def _kinds(terms: Sequence[Term]) -> list[str]:
    """Of one die for each."""
    return [kind for term in terms for kind in [term.kind, *["d10"] * (term.kind == "d100")]]


def _work_out(tree: ast.expr, term_totals: Iterator[int]) -> int:
    match tree:
        case ast.BinOp(left, sign, right):
            sides = _work_out(left, term_totals), _work_out(right, term_totals)
            return int(OPERATORS[type(sign)](*sides))
        case ast.Constant(int(number)):
            return number
        case _:
            return next(term_totals)


def split_label(typed: str) -> tuple[str, str]:
    """An expression, and its label, which begins at the first word that is not wholly notation."""
    words = typed.split()
    notation = list(takewhile(lambda word: NOTATION.fullmatch(fold(word).translate(SIGNS)), words))
    return " ".join(notation or words), " ".join(words[len(notation) :] if notation else ())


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
    if kinds.total() > MOST_IN_A_ROLL:
        raise Refused(f"A roll has at most {MOST_IN_A_ROLL} dice.")
    if kinds["d100"] and kinds["d10"] > 1:
        raise Refused("A d100 is thrown with one d10, so it cannot share a throw with another.")
    return expression


def _term(found: re.Match[str]) -> Term:
    kind, many, more = parse_kind(found["kind"]), int(found["many"] or 1), found["more"]
    top, keeps = int(kind[1:]), KEEP.findall(more)
    if keeps[1:] or more.count("!") > 1:
        _unreadable(found[0])
    keep, chosen = (keeps[0][0], int(keeps[0][1] or 1)) if keeps else ("d", 0)
    drops = keep.startswith("d")
    if not 0 < (many - chosen if drops else chosen) <= many:
        raise Refused(f"{quote(found[0])} must keep at least one die, and no more than it throws.")
    least = int(found["least"]) + (found["test"] == ">") if found["test"] else None
    if least and least > top:
        raise Refused(f"No {kind} can reach {least}.")
    rerolls: set[int] = set()
    for test, face in REROLL.findall(more):
        faces = set(range(1, int(face) + (test == "<=")) if test else [int(face)])
        if not (faces := faces & set(range(1, top + 1))):
            raise Refused(f"No {kind} fits r{test}{face}, so none would be thrown again.")
        rerolls |= faces
    return Term(
        kind,
        many,
        keeps=None if drops else chosen,
        drops=chosen if drops else 0,
        highest=keep not in ("kl", "dh"),
        least=least,
        rerolls=frozenset(rerolls),
        explodes="!" in more,
    )


def _unreadable(typed: str) -> NoReturn:
    raise Refused(
        f"{quote(typed)} is not an expression that can be thrown. Write it as 8d6, 2d20kh1+5, "
        "4d6dl1, 4d6r1, 3d6! or, to count dice of 4 or more, 8d6>=4."
    )
