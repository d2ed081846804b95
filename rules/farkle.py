"""Farkle: keep dice that score, and throw the rest or bank, until a throw scores nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import factorial, prod
from typing import Self

from rules.keeping import THEIRS, KeepingGame
from rules.moves import Move, OpenMove, Refused, parse_throw
from rules.options import Number
from rules.words import count_dice, listed

DICE = 6
SINGLES = {1: 100, 5: 50}
Dice = tuple[int, ...]


def points_of(dice: Dice) -> int:
    """In the way that scores most. 0 unless every one of them scores."""
    many = Counter(dice)
    by_face = [
        (1000 if face == 1 else 100 * face) << (n - 3) if n >= 3 else SINGLES.get(face, 0) * n
        for face, n in many.items()
    ]
    is_special = sorted(many.values()) in ([1] * DICE, [2, 2, 2], [2, 4])
    return max(sum(by_face) * all(by_face), 1500 * is_special)


@cache
def best_keeps(dice: Dice) -> dict[int, Dice]:
    """Of these dice, lowest first: the best choice of each number that can be kept."""
    best = (max(combinations(dice, n), key=points_of) for n in range(1, len(dice) + 1))
    return {len(kept): kept for kept in best if points_of(kept)}


@cache
def chance_of_farkle(dice: int) -> Fraction:
    throws = combinations_with_replacement(range(1, 7), dice)
    farkles = (Counter(throw).values() for throw in throws if not best_keeps(throw))
    return Fraction(sum(factorial(dice) // prod(map(factorial, n)) for n in farkles), 6**dice)


@dataclass(frozen=True, kw_only=True)
class Farkle(KeepingGame):
    name = "farkle"
    title = "Farkle"
    summary = "Six dice. Keep what scores, then bank it, or risk it all on the rest."
    emblem = (("d6", 1), ("d6", 5), ("d6", 1))
    fewest_players = 2
    offered = (
        Number("first-to", "Points that begin the last round", 50, 1_000_000, default="10000"),
        Number("opening", "Least points for a first bank", 0, 10_000, default="500"),
    )

    lying: Dice = ()  # the last throw of this turn, lowest first
    named: Dice = ()  # those of them that `keep` has named
    set_aside: Dice = ()  # from earlier throws, since the dice were last hot
    earlier_points: int = 0  # of this turn's earlier throws
    finished: frozenset[int] = frozenset()  # in the last round: who has had their last turn

    @property
    def kept(self) -> Dice:
        """What a bank would take."""
        return self.named or max(best_keeps(self.lying).values(), key=points_of, default=())

    @property
    def at_stake(self) -> int:
        return self.earlier_points + points_of(self.kept)

    @property
    def hot(self) -> bool:
        return bool(self.lying) and self.kept == self.lying

    @property
    def may_bank(self) -> bool:
        is_open = self.scores[self.turn] > 0 or self.at_stake >= int(self.options["opening"])
        return bool(self.lying) and is_open

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        kept = [len(self.named)] if self.named else best_keeps(self.lying)
        return tuple(sorted({len(self.lying) - n or DICE for n in kept} | {DICE}))

    @property
    def dice_rolled(self) -> tuple[int, ...]:
        return tuple(range(1, DICE + 1)) if self.lying else (DICE,)

    @property
    def usual_dice(self) -> int:
        return len(self.lying) - len(self.kept) or DICE

    @property
    def in_play(self) -> tuple[int, ...]:
        return (*self.set_aside, *self.lying)

    @property
    def mid_turn(self) -> bool:
        return bool(self.lying)

    @property
    def press_move(self) -> str | None:
        return "bank" if self.lying else None

    @property
    def prompt(self) -> str:
        if not self.lying:
            return f"{self.thrower} to throw six dice{', for the last time' * bool(self.finished)}."
        if not self.may_bank:
            return f"{self.thrower} needs {int(self.options['opening']):,} to bank. Throw on."
        return f"{self.thrower} may bank {self.at_stake:,}, or throw on."

    def kept_choices(self, thrown: int, lying: Sequence[int]) -> list[Dice]:
        """A throw's move gives no kept dice. But those in view must be a keep that scores."""
        kept = tuple((Counter(lying) - Counter(self.set_aside)).elements())
        in_view = thrown + len(lying)
        fits = not lying or in_view < DICE or (in_view == DICE and points_of(kept))
        return [()] if fits else []

    def panel(self) -> dict[str, object]:
        scoring = max(best_keeps(self.lying).values(), key=len, default=())
        return {
            "dice": [{"value": value, "scores": value in scoring} for value in self.lying],
            "set_aside": list(self.set_aside),
            "kept": list(self.kept),
            "at_stake": self.at_stake,
            "hot": self.hot,
            "may_bank": self.may_bank,
            "next": self._next_throw(self.kept),
            "keeps": [
                {"dice": list(kept), "at_stake": self.earlier_points + points_of(kept)}
                | {"next": self._next_throw(kept)}
                for kept in best_keeps(self.lying).values()
            ],
            "last_round": bool(self.finished),
        }

    def maker_of(self, move: Move) -> str:
        return self._end_turn().thrower if self._is_passed_on(move.dice) else super().maker_of(move)

    def label(self, move: Move) -> str:
        if move.word == "bank":
            return f"{self.thrower} banks {self.at_stake:,}"
        return super().label(move)

    def wrong_number(self, dice: int) -> str:
        if not self.lying:
            return super().wrong_number(dice)
        kept = f"Keeping {_named(self.named)}" if self.named else "Keeping dice that score"
        return f"{kept} means a throw of {count_dice(*self.dice_wanted)}, not {dice}."

    def _own_moves(self) -> Iterator[OpenMove]:
        yield self._offer("bank")
        for kept in best_keeps(self.lying).values():
            yield self._offer(f"keep {' '.join(map(str, kept))}")
        yield self._offer(THEIRS, self.names[self.other_thrower])

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {"bank": self._bank}

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {"keep": self._keep}

    def _next_throw(self, kept: Dice) -> dict[str, object]:
        dice = len(self.lying) - len(kept) or DICE
        chance = chance_of_farkle(dice)
        return {"dice": dice, "farkle": str(chance), "percent": round(float(chance) * 100, 1)}

    def _is_passed_on(self, dice: Dice) -> bool:
        """Six dice that are not hot: the player banked, and the next has thrown."""
        return bool(self.lying) and len(dice) == DICE and not self.hot

    def _keep(self, text: str) -> Self:
        named = tuple(sorted(parse_throw(text).dice))
        if not self.lying:
            raise Refused(f"{self.thrower} has not thrown yet.")
        if not named or not Counter(named) <= Counter(self.lying):
            raise Refused(f"Keep one or more of the dice just thrown: {_named(self.lying)}.")
        if not points_of(named):
            raise Refused("Every die that is kept must score.")
        game = replace(self, named=named)._call(f"{self.thrower} keeps {_named(named)}.", "keep")
        return game._call_stake()

    def _bank(self) -> Self:
        if not self.lying:
            raise Refused(f"{self.thrower} has nothing to bank yet.")
        if not self.may_bank:
            least = int(self.options["opening"])
            raise Refused(f"A first bank is at least {least:,}, and this is {self.at_stake:,}.")
        return self._end_turn()

    def _end_turn(self) -> Self:
        if not self.may_bank:
            words = f"{self.thrower} stops short of {int(self.options['opening']):,}."
            return self._call(words, "zero", self.turn)._pass_dice()
        game = self._score(self.turn, self.at_stake)
        game = game._call(f"{self.label(Move('bank'))}.", "bank", self.turn)
        if not self.finished and game.scores[self.turn] >= int(self.options["first-to"]):
            game = replace(game, finished=frozenset([self.turn]))
            game = game._call("Everyone else has one more turn.", "last-round")
        return game._pass_dice()

    def _throw(self, dice: Dice) -> Self:
        if self._is_passed_on(dice):
            return self._throw_for_the_next(dice)
        game = replace(self, lying=tuple(sorted(dice)), named=())
        if self.hot and len(dice) == DICE:
            game = replace(game, earlier_points=self.at_stake, set_aside=())
            if not (otherwise := self._end_turn()).over:
                game = replace(game, otherwise=otherwise._throw(dice), other_thrower=otherwise.turn)
        elif self.lying:
            kept = self.named or best_keeps(self.lying)[len(self.lying) - len(dice)]
            points = self.earlier_points + points_of(kept)
            game = replace(game, earlier_points=points, set_aside=(*self.set_aside, *kept))
        if game.kept:
            return game._call(f"{self.thrower} scores with {_named(game.kept)}.")._call_stake()
        lost = f"loses {game.earlier_points:,}" if game.earlier_points else "scores nothing"
        return game._call(f"Farkle! {self.thrower} {lost}.", "farkle", self.turn)._pass_dice()

    def _throw_for_the_next(self, dice: Dice) -> Self:
        game = self._end_turn()
        return game if game.over else game._throw(dice)

    def _call_stake(self) -> Self:
        if not self.hot:
            return self._call(f"{self.at_stake:,} at stake.", "at-stake")
        words = f"Hot dice! {self.at_stake:,} at stake. Bank before you pass the dice."
        return self._call(words, "hot-dice", self.turn)

    def _pass_dice(self) -> Self:
        finished = self.finished and self.finished | {self.turn}
        game = replace(self, lying=(), named=(), set_aside=(), earlier_points=0, finished=finished)
        waiting = [seat for seat in self.seats if seat not in finished]
        if not waiting:
            return game._end()
        return replace(game, turn=min(waiting, key=lambda seat: (seat <= self.turn, seat)))

    def _end(self) -> Self:
        return replace(super()._end(), lying=(), named=(), set_aside=(), earlier_points=0)


def _named(dice: Dice) -> str:
    return listed(map(str, dice))
