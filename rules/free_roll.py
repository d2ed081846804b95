"""Free roll: any dice and no rules. Each throw gets its total, and a named die a fairness test."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from rules import fairness
from rules.expression import (
    MOST_IN_A_ROLL,
    Die,
    Expression,
    Value,
    Working,
    needs,
    parse_expression,
    split_label,
    values_of,
)
from rules.game import Game, WholeRoll
from rules.moves import (
    FACES,
    MOST_DICE,
    Move,
    OpenMove,
    Refused,
    fold,
    kind_showing,
    of_kinds,
    parse_kind,
)
from rules.names import LONGEST_NAME, clean_name
from rules.options import Text
from rules.words import listed, spell

UNANSWERED = "unanswered"  # the move for a throw that was asked about in vain
HANDFUL = 10  # dice. A larger roll is read out by its counts, and may come in parts unasked
BY_ITSELF = "A die under test is thrown by itself, with no expression."


class Purpose(NamedTuple):
    expression: str
    label: str


def _check_label(text: str) -> str:
    try:
        return clean_name(text)
    except Refused:
        raise Refused(f"A label is a few words, of at most {LONGEST_NAME} characters.") from None


@dataclass(frozen=True, kw_only=True)
class FreeRoll(Game):
    name = "free-roll"
    title = "Free roll"
    summary = "Any dice, no rules. Totals, rerolls, big pools, and whether a die is fair."
    emblem = (("d20", 20),)
    fewest_players = 0
    contest = False
    offered = (
        Text(
            "expression", "What to work out", "2d20kh1+5", lambda text: parse_expression(text).text
        ),
        Text("die", "The name of a die to test", "Old Red", clean_name),
        Text("kind", "The kind of that die", "d20", parse_kind),
        Text("label", "What the roll is for", "Stealth", _check_label),
        Text("roller", "Who is rolling", "Ann", clean_name),
    )
    unlisted = ("die", "kind", "label", "roller")

    roll: tuple[Die, ...] = ()  # every die of the roll that is open, or has just become whole
    total: int | None = None
    worked_out: bool = False  # the total is the expression's, and not a plain sum
    afterwards: Purpose | None = None  # what comes back after a roll that was asked for `once`
    made_for: Purpose | None = None  # of such a roll, now that it is whole
    counts: tuple[int, ...] = ()  # of each face of the die under test
    unanswered: int = 0

    @property
    def thrower(self) -> str:
        return super().thrower or self.options.get("roller", "")

    @property
    def expression(self) -> Expression | None:
        text = self.options.get("expression")
        return parse_expression(text) if text else None

    @property
    def purpose(self) -> Purpose:
        """What the dice of `roll` were thrown for."""
        return self.made_for or Purpose(*(self.options.get(key, "") for key in Purpose._fields))

    @property
    def tested(self) -> str | None:
        """The kind of the die under test, once that is known."""
        return self.options.get("kind")

    @cached_property
    def working(self) -> Working | None:
        """How the expression stands with the dice of `roll`."""
        is_plain_sum = self.total is not None and not self.worked_out
        text = self.purpose.expression
        return parse_expression(text).work_out(self.roll) if text and not is_plain_sum else None

    @property
    def is_open(self) -> bool:
        """Some of a roll's dice have been thrown, and it wants more."""
        return bool(self.roll) and self.total is None

    @property
    def kinds_wanted(self) -> list[str]:
        if self.is_open and self.working:
            return self.working.wanted
        return [self.tested] if self.tested else self.expression.kinds if self.expression else []

    @property
    def dice_rolled(self) -> tuple[int, ...]:
        is_a_pool = self.expression and len(self.expression.kinds) > HANDFUL
        return () if is_a_pool or not self.kinds_wanted else (len(self.kinds_wanted),)

    @property
    def usual_dice(self) -> int:
        return 1 if "die" in self.options else 2

    @property
    def only_kind(self) -> str | None:
        return self.tested

    @property
    def example_throw(self) -> str:
        kinds = self.kinds_wanted[:HANDFUL] or ["d20"]
        return " ".join(f"{kind}:{FACES[kind][-2]}" for kind in kinds)

    def kinds_meant(self, seen: Sequence[str]) -> list[str]:
        return [self.tested] if self.tested else list(seen)

    def wrong_kinds(self, kinds: str) -> str:
        return f"This looks like {kinds}, but {self.options['die']} is a {self.tested}."

    def misfit(self, kinds: Sequence[str]) -> str | None:
        if self.expression is None or Counter(kinds) <= Counter(self.kinds_wanted):
            return None
        wanted = f"{needs(self.kinds_wanted)}{' more' * self.is_open}"
        return f"{self.expression.text} takes {wanted}, not {needs(kinds)}."

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        most = 1 if "die" in self.options else min(len(self.kinds_wanted) or MOST_DICE, MOST_DICE)
        return tuple(range(1, most + 1))

    @property
    def prompt(self) -> str:
        if "die" in self.options:
            return f"Throw {self.options['die']}, by itself."
        dice = needs(self.kinds_wanted) if self.expression else "any dice"
        if self.is_open and self.working:
            dice += " again" if "again" in self.working.marks.values() else " more"
        label = f" for {self.options['label']}" if "label" in self.options else ""
        roller = self.options.get("roller")
        return f"{roller} to throw {dice}{label}." if roller else f"Throw {dice}{label}."

    def panel(self) -> dict[str, object]:
        report = self.tested and fairness.report(self.tested, self.counts, self.unanswered)
        marks = self.working.marks if self.working else {}
        return {
            "total": self.total,
            "dice": [
                {"kind": kind, "value": value, "mark": (mark := marks.get(place))}
                | {"kept": mark not in ("dropped", "again", "replaced")}
                for place, (kind, value) in enumerate(self.roll)
            ],
            "expression": self.options.get("expression"),
            "worked_out": self.worked_out,
            "fairness": {"die": self.options["die"], **report} if report else None,
            "label": self.options.get("label"),
            "roller": self.options.get("roller"),
            "wanted": self.kinds_wanted if self.is_open else [],
        }

    @property
    def whole_roll(self) -> WholeRoll | None:
        if self.total is None or self.tested:
            return None
        expression = self.purpose.expression if self.worked_out else None
        return {"total": self.total, "expression": expression, "label": self.purpose.label or None}

    def play(self, move: Move) -> Self:
        if self.total is None:
            return Game.play(self, move)
        return Game.play(replace(self, roll=(), total=None, worked_out=False, made_for=None), move)

    def maker_of(self, move: Move) -> str:
        game = self._roller(move.rest) if move.word == "roller" else self
        return game.options.get("roller", game.thrower)

    def _own_moves(self) -> Iterator[OpenMove]:
        yield OpenMove("roll", "Set what to work out", example="roll 2d20kh1+5")
        if self.expression:
            yield OpenMove("roll off", "Plain totals")
        yield OpenMove("roller", "Say who is rolling", example="roller Ann")

    def _opening_call(self) -> str:
        return f"Testing {self.options['die']}." if "die" in self.options else "Free roll."

    def _set_up(self) -> Self:
        if self.tested:
            parse_kind(self.tested)
        if self.tested and "die" not in self.options:
            raise Refused("To test a die, give both options: die, its name, and kind, such as d20.")
        if "die" in self.options and self.expression:
            raise Refused(BY_ITSELF)
        return replace(self, counts=(0,) * len(FACES[self.tested]) if self.tested else ())

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {UNANSWERED: self._unanswered}

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        seats = super()._detailed_moves() if self.seats else {"fallen": self._fallen}
        return seats | {"roll": self._roll, "roller": self._roller, "once": self._once}

    def _take_throw(self, throw: Move) -> Self:
        if not throw.dice:
            raise Refused("Give the dice, as in: d20:17 d6:4")
        if "die" in self.options and not self.tested:  # a test takes its kind from its first throw
            kinds = throw.kinds or [kind_showing(value) for value in throw.dice if value > 12]
            if len(kinds) != 1 or throw.dice[1:]:
                raise Refused("Give the first throw as one die with its kind, as in: d20:7")
            game = replace(self, options={**self.options, "kind": kinds[0]})
            return game._set_up()._take_throw(throw)
        wanted = self.kinds_wanted
        throw = of_kinds(throw, wanted[: len(throw.dice)] if self.edition > 2 else wanted)
        if len(set(wanted)) == 1 and self.edition > 2:  # too many, but of the right kind
            throw = of_kinds(throw, wanted[:1] * len(throw.dice))
        throw = of_kinds(throw, [] if throw.kinds else [kind_showing(n) for n in throw.dice])
        roll = (*self.roll, *zip(throw.kinds, throw.dice, strict=True))
        game = replace(self, dice=throw.dice, kinds=throw.kinds, roll=roll)
        if self.tested:
            return game._tally()
        if self.edition > 2 and (why := self.misfit(throw.kinds)):
            raise Refused(why)
        # Before the third edition a roll was one throw, and any other dice were simply added up.
        if self.expression and (self.edition > 2 or sorted(throw.kinds) == sorted(wanted)):
            return game._work_out(self.expression)
        return game._add_up()

    def _tally(self) -> Self:
        if list(self.kinds) != [self.tested]:
            raise Refused(f"{self.options['die']} is one {self.tested}. Throw it by itself.")
        (value,), counts = self.dice, list(self.counts)
        counts[FACES[self.kinds[0]].index(value)] += 1
        return replace(self, counts=tuple(counts), total=value)._call(f"{value}.", "roll")

    def _add_up(self) -> Self:
        values = [Value(*die, (place,)) for place, die in enumerate(self.roll)]
        if self.kinds.count("d100") == self.kinds.count("d10") == 1:
            values = values_of(self.roll)
        total = sum(each.value for each in values)
        if len(values) > HANDFUL and self.edition > 2:
            words = f"{total}, from {self._read_out([each.value for each in values])}."
        elif values[1:]:
            words = f"{' + '.join(str(each.value) for each in values)} = {total}."
        else:
            words = f"{total}{' percent' * (len(self.dice) > 1 and not self.expression)}."
        if self.expression:
            words += f" For {self.expression.text}, throw {needs(self.expression.kinds)}."
        return replace(self, total=total)._call_total(words, values)

    def _work_out(self, expression: Expression) -> Self:
        working = expression.work_out(self.roll)
        if (total := working.total) is None:
            words = self._read_out(self.dice)
            return self._call(f"{words[:1].upper()}{words[1:]}.", "more")
        values = [each.value for each in working.values]
        words = f"{total} success{'' if total == 1 else 'es'}" if expression.counts else f"{total}"
        if values != [total] or expression.counts or self.edition < 3:
            words += f", from {self._read_out(values)}"
        if working.is_cut_short:
            words += f". A roll stops at {MOST_IN_A_ROLL} dice"
        kept = [each for each in working.values if working.marks.get(each.places[0]) != "dropped"]
        game = replace(self, total=total, worked_out=True)._call_total(f"{words}.", kept)
        if self.afterwards:
            game = replace(game._meant_for(self.afterwards), roll=self.roll, made_for=self.purpose)
        return game

    def _call_total(self, words: str, kept: Sequence[Value]) -> Self:
        whose = "'s ".join(self.options[key] for key in ("roller", "label") if key in self.options)
        game = self._call(f"{whose}: {words}" if whose else words, "roll")
        for face in (20, 1):
            if any((each.kind, each.value) == ("d20", face) for each in kept):
                game = game._call(f"Natural {face}.", f"natural-{face}")
        return game

    def _read_out(self, values: Sequence[int]) -> str:
        if len(values) <= HANDFUL or self.edition < 3:
            return listed(map(str, values))
        counted = sorted(Counter(values).items(), reverse=True)
        return listed(f"{spell(many)} {_faces(face, many)}" for face, many in counted)

    def _roll(self, text: str) -> Self:
        if fold(text) in ("", "off"):
            return self._meant_for(Purpose("", ""))._call("Plain totals.", "expression")
        if "die" in self.options:
            raise Refused(BY_ITSELF)
        if re.fullmatch(r"[0-9\s,]+", text):
            raise Refused(f"That is a throw, not an expression. Give it without roll: {text}")
        text, label = split_label(text) if self.edition > 2 else (text, "")
        text, label = parse_expression(text).text, label and _check_label(label)
        game = self._meant_for(Purpose(text, label))
        return game._call(f"Rolling {text}{label and f' for {label}'}.", "expression")

    def _once(self, text: str) -> Self:
        if fold(text) not in ("", "off"):
            return replace(self._roll(text), afterwards=self.afterwards or self.purpose)
        if self.afterwards is None:
            raise Refused("No roll has been asked for once.")
        return self._meant_for(self.afterwards)._call("That roll is off.", "expression")

    def _meant_for(self, purpose: Purpose) -> Self:
        return replace(self._with(**purpose._asdict()), afterwards=None)

    def _roller(self, text: str) -> Self:
        if "die" in self.options:
            raise Refused("A fairness test is of a die, whoever throws it.")
        name = "" if fold(text) in ("", "off") else clean_name(text)
        return self._with(roller=name)._call(f"{name or 'Anyone'} is rolling.", "roller")

    def _with(self, **changed: str) -> Self:
        """Other options, which abandon an open roll. An empty one is taken away."""
        options = {key: value for key, value in {**self.options, **changed}.items() if value}
        return replace(self, options=options, roll=())

    def _unanswered(self) -> Self:
        words = "Not answered, so that roll is abandoned." if self.is_open else "Not answered."
        return replace(self, roll=(), unanswered=self.unanswered + 1)._call(words, UNANSWERED)

    def _fallen(self, name: str) -> Self:
        return super()._fallen(name if self.seats else "")

    def _skip(self) -> Self:
        if not self.seats:
            raise Refused("Free roll has no turns to skip.")
        return super()._skip()

    def _after_leaving(self, player: int) -> Self:
        return super()._after_leaving(player) if self.seats else self

    def _end(self) -> Self:
        return replace(self, over=True, roll=())._call("Free roll is over.", "draw")


def _faces(face: int, many: int) -> str:
    name = spell(face) if face else "00"
    return name if many == 1 else "sixes" if face == 6 else f"{name}s"
