"""Free roll: any dice and no rules. Each throw gets its total, and a named die a fairness test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from rules import fairness
from rules.expression import Expression, Roll, parse_expression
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
from rules.names import clean_name
from rules.options import Text
from rules.words import listed

UNANSWERED = "unanswered"  # the move for a throw that was asked about in vain


@dataclass(frozen=True, kw_only=True)
class FreeRoll(Game):
    name = "free-roll"
    title = "Free roll"
    summary = "Any dice, no rules. Totals, percentiles, and whether a die is fair."
    emblem = (("d20", 20),)
    fewest_players = 0
    contest = False
    offered = (
        Text(
            "expression", "What to work out", "2d20kh1+5", lambda text: parse_expression(text).text
        ),
        Text("die", "The name of a die to test", "Old Red", clean_name),
        Text("kind", "The kind of that die", "d20", parse_kind),
    )
    unlisted = ("die", "kind")

    total: int | None = None
    worked_out: bool = False  # the total is the expression's, and not a plain sum
    dropped: tuple[int, ...] = ()  # the places in `dice` of those that the expression left out
    counts: tuple[int, ...] = ()  # of each face of the die under test
    unanswered: int = 0

    @property
    def expression(self) -> Expression | None:
        text = self.options.get("expression")
        return parse_expression(text) if text else None

    @property
    def tested(self) -> str | None:
        """The kind of the die under test, once that is known."""
        return self.options.get("kind")

    @property
    def kinds_wanted(self) -> list[str]:
        """The dice that the next throw should be of. Empty if any will do."""
        return [self.tested] if self.tested else self.expression.kinds if self.expression else []

    @property
    def only_kind(self) -> str | None:
        return self.tested

    @property
    def example_throw(self) -> str:
        kinds = self.kinds_wanted or ["d20"]
        return " ".join(f"{kind}:{FACES[kind][-2]}" for kind in kinds)

    def kinds_meant(self, seen: Sequence[str]) -> list[str]:
        return [self.tested] if self.tested else list(seen)

    def wrong_kinds(self, kinds: str) -> str:
        return f"This looks like {kinds}, but {self.options['die']} is a {self.tested}."

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return (1,) if "die" in self.options else tuple(range(1, MOST_DICE + 1))

    @property
    def prompt(self) -> str:
        if "die" in self.options:
            return f"Throw {self.options['die']}, by itself."
        return f"Throw {self.expression.needs}." if self.expression else "Throw any dice."

    def panel(self) -> dict[str, object]:
        report = self.tested and fairness.report(self.tested, self.counts, self.unanswered)
        return {
            "total": self.total,
            "dice": [
                {"kind": kind, "value": value, "kept": place not in self.dropped}
                for place, (kind, value) in enumerate(zip(self.kinds, self.dice, strict=False))
            ],
            "expression": self.options.get("expression"),
            "worked_out": self.worked_out,
            "fairness": {"die": self.options["die"], **report} if report else None,
        }

    @property
    def whole_roll(self) -> WholeRoll | None:
        if self.total is None:
            return None
        expression = self.options.get("expression") if self.worked_out else None
        return {"total": self.total, "expression": expression, "label": None}

    def play(self, move: Move) -> Self:
        return Game.play(replace(self, total=None, worked_out=False, dropped=()), move)

    def _own_moves(self) -> Iterator[OpenMove]:
        yield OpenMove("roll", "Set what to work out", example="roll 2d20kh1+5")
        if self.expression:
            yield OpenMove("roll off", "Plain totals")

    def _opening_call(self) -> str:
        return f"Testing {self.options['die']}." if "die" in self.options else "Free roll."

    def _set_up(self) -> Self:
        if self.tested:
            parse_kind(self.tested)
        if self.tested and "die" not in self.options:
            raise Refused("To test a die, give both options: die, its name, and kind, such as d20.")
        if "die" in self.options and self.expression:
            raise Refused("A die under test is thrown by itself, with no expression.")
        return replace(self, counts=(0,) * len(FACES[self.tested]) if self.tested else ())

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {UNANSWERED: self._unanswered}

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        seats = super()._detailed_moves() if self.seats else {"fallen": self._fallen}
        return seats | {"roll": self._roll}

    def _take_throw(self, throw: Move) -> Self:
        if "die" in self.options and not self.tested:  # a test takes its kind from its first throw
            if len(throw.kinds) != 1:
                raise Refused("Give the first throw as one die with its kind, as in: d20:17")
            game = replace(self, options={**self.options, "kind": throw.kinds[0]})
            return game._set_up()._take_throw(throw)
        throw = of_kinds(throw, self.kinds_wanted)
        throw = of_kinds(throw, [] if throw.kinds else [kind_showing(n) for n in throw.dice])
        if not throw.dice:
            raise Refused("Give the dice, as in: d20:17 d6:4")
        game = replace(self, dice=throw.dice, kinds=throw.kinds)
        return game._tally() if self.tested else game._add_up()

    def _tally(self) -> Self:
        if list(self.kinds) != self.kinds_wanted:
            raise Refused(f"{self.options['die']} is one {self.tested}. Throw it by itself.")
        (value,), counts = self.dice, list(self.counts)
        counts[FACES[self.kinds[0]].index(value)] += 1
        return replace(self, counts=tuple(counts), total=value)._call(f"{value}.", "roll")

    def _add_up(self) -> Self:
        places, rolls = zip(*self._rolls().items(), strict=True)
        values, expression = [value for _, value in rolls], self.expression
        total, dropped = sum(values), set()
        words = f"{' + '.join(map(str, values))} = {total}." if values[1:] else f"{total}."
        fits = expression is not None and sorted(self.kinds) == sorted(expression.kinds)
        if expression and fits:
            total, dropped = expression.total(rolls), expression.dropped(rolls)
            unit = f" success{'' if total == 1 else 'es'}" if expression.counts else ""
            words = f"{total}{unit}, from {listed(map(str, values))}."
        elif expression:
            words += f" For {expression.text}, throw {expression.needs}."
        elif len(rolls) == 1 < len(self.dice):
            words = f"{total} percent."
        left_out = tuple(sorted(places[each] for each in dropped))
        game = replace(self, total=total, worked_out=fits, dropped=left_out)._call(words, "roll")
        for face in (20, 1):
            if any(roll == ("d20", face) and n not in dropped for n, roll in enumerate(rolls)):
                game = game._call(f"Natural {face}.", f"natural-{face}")
        return game

    def _rolls(self) -> dict[int, Roll]:
        """Each die by its place in the throw, with one d100 and one d10 joined as a percentile."""
        rolls = dict(enumerate(zip(self.kinds, self.dice, strict=True)))
        if self.kinds.count("d100") == self.kinds.count("d10") == 1:
            tens, (_, units) = self.kinds.index("d100"), rolls.pop(self.kinds.index("d10"))
            rolls[tens] = "d100", self.dice[tens] + units % 10 or 100
        return rolls

    def _roll(self, text: str) -> Self:
        options = {key: value for key, value in self.options.items() if key != "expression"}
        if fold(text) in ("", "off"):
            return replace(self, options=options)._call("Plain totals.", "expression")
        if "die" in self.options:
            raise Refused("A die under test is thrown by itself, with no expression.")
        text = parse_expression(text).text
        game = replace(self, options=options | {"expression": text})
        return game._call(f"Rolling {text}.", "expression")

    def _unanswered(self) -> Self:
        return replace(self, unanswered=self.unanswered + 1)._call("Not answered.", UNANSWERED)

    def _fallen(self, name: str) -> Self:
        return super()._fallen(name if self.seats else "")

    def _skip(self) -> Self:
        if not self.seats:
            raise Refused("Free roll has no turns to skip.")
        return super()._skip()

    def _after_leaving(self, player: int) -> Self:
        return super()._after_leaving(player) if self.seats else self

    def _end(self) -> Self:
        return replace(self, over=True)._call("Free roll is over.", "draw")
