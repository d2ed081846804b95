"""Three Man: every throw may give someone a drink."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rules.game import Game
from rules.moves import OpenMove, Refused
from rules.options import Choice, Player
from rules.words import count, spell


class Drink(NamedTuple):
    player: int
    many: int
    why: str


@dataclass(frozen=True, kw_only=True)
class ThreeMan(Game):
    name = "three-man"
    title = "Three Man"
    summary = "Two dice. Threes go to the Three Man, fives and sevens to your neighbours."
    emblem = (("d6", 3), ("d6", 3))
    fewest_players = 2
    fallen_costs = True
    offered = (
        Player("three-man", "The first Three Man"),
        Choice("unit", "Play for", {"drinks": "Drinks", "points": "Points"}),
        Choice("aim", "The winner has", {"fewest": "The fewest", "most": "The most"}),
    )

    three_man: int = 0
    picking: bool = False
    roll_off: tuple[int, ...] = ()
    drinks: tuple[Drink, ...] = ()  # what the last throw gave out

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return () if self.picking else (2,)

    @property
    def mid_turn(self) -> bool:
        return self.picking or bool(self.roll_off)

    @property
    def rivals(self) -> tuple[int, ...]:
        return self.roll_off

    @property
    def prompt(self) -> str:
        if self.picking:
            return f"{self.thrower} to pick two others for the roll-off."
        if self.roll_off:
            return "{} and {} to throw one die each.".format(*self._named(self.roll_off))
        return super().prompt

    def panel(self) -> dict[str, object]:
        return {
            "three_man": self.names[self.three_man],
            "picking": self.picking,
            "roll_off": self._named(self.roll_off),
            "drinks": [
                {"player": self.names[drink.player], "many": drink.many, "why": drink.why}
                for drink in self.drinks
            ],
        }

    def _own_moves(self) -> Iterator[OpenMove]:
        yield self._ask("pick", f"{self.thrower} picks two", self._example_pick)

    @property
    def _example_pick(self) -> str:
        others = self._named(player for player in self.seats if player != self.turn)
        return f"pick {', '.join(others[:2])}"

    def _named(self, players: Iterable[int]) -> list[str]:
        return [self.names[player] for player in players]

    def _set_up(self) -> Self:
        first = self.find(self.options.get("three-man", self.names[0]))
        return self._make_three_man(first)

    def _make_three_man(self, player: int) -> Self:
        return replace(self, three_man=player)._call(f"{self.names[player]} is the Three Man.")

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {"pick": self._pick}

    def _throw(self, dice: tuple[int, ...]) -> Self:
        first, second = dice
        if self.roll_off:
            return self._settle_roll_off(first, second)._pass_dice()
        if first == second != 3:
            game = replace(self, drinks=())._call(f"Double {spell(first)}.")
            if len(self.seats) == 2:
                return game._begin_roll_off(self.turn, self.left_of(self.turn))
            return replace(game, picking=True)._call("A roll-off!", "roll-off")
        game = self._call(f"{spell(first).capitalize()} and {spell(second)}.")
        return game._serve(self._drinks_for(dice))._pass_dice()

    def _drinks_for(self, dice: tuple[int, ...]) -> list[Drink]:
        drinks = []
        if 3 in dice:
            why = "two threes" if dice == (3, 3) else "a three"
            drinks.append(Drink(self.three_man, dice.count(3), f"{why}, for the Three Man"))
        if sorted(dice) == [1, 2]:
            drinks.append(Drink(self.three_man, 1, "one and two, for the Three Man"))
        if sum(dice) == 5:
            drinks.append(Drink(self.right_of(self.turn), 1, "five, to the right"))
        if sum(dice) == 7:
            drinks.append(Drink(self.left_of(self.turn), 1, "seven, to the left"))
        return drinks

    def _serve(self, drinks: list[Drink]) -> Self:
        points = self.options["unit"] == "points"
        game = replace(self, drinks=tuple(drinks))
        if not drinks:
            return game._call("No points." if points else "Nobody drinks.", "nothing")
        owed: Counter[int] = Counter()
        for drink in drinks:
            owed[drink.player] += drink.many
        for player, many in owed.items():
            what = f"takes {count(many, 'point')}" if points else f"drinks {spell(many)}"
            game = game._score(player, many)
            game = game._call(f"{self.names[player]} {what}.", "penalty", player)
        return game

    def _pick(self, text: str) -> Self:
        if not self.picking:
            raise Refused("There is nobody to pick now. That follows a double, with three or more.")
        for first, rest in self._player_and_rest(text, "and"):
            second = self._seated(rest)
            if second is not None and len({first, second, self.turn}) == 3:
                return self._begin_roll_off(first, second)
        raise Refused(f"{self.thrower} picks two other players, as in: {self._example_pick}")

    def _begin_roll_off(self, first: int, second: int) -> Self:
        game = replace(self, picking=False, roll_off=(first, second))
        return game._call(f"Roll-off: {self.names[first]} and {self.names[second]}.", "roll-off")

    def _settle_roll_off(self, first: int, second: int) -> Self:
        names = self._named(self.roll_off)
        game = self._call(f"{names[0]} {spell(first)}, {names[1]} {spell(second)}.")
        if first == second:
            return game._serve([])
        loser = self.roll_off[0 if first < second else 1]
        return game._serve([Drink(loser, abs(first - second), "lower in the roll-off")])

    def _fallen(self, name: str) -> Self:
        throwers = self.roll_off or (self.turn,)
        dropper = self.find(name) if name else None if self.roll_off else self.turn
        if dropper is None or dropper not in throwers:
            choices = " or ".join(f"fallen {who}" for who in self._named(throwers))
            raise Refused(f"Say who dropped the die: {choices}")
        words = f"Sloppy Jalopy! {self.names[dropper]} is the Three Man. Throw again."
        return replace(self, three_man=dropper, drinks=())._call(words, "sloppy-jalopy", dropper)

    def _pass_dice(self) -> Self:
        return replace(super()._pass_dice(), picking=False, roll_off=())

    def _after_leaving(self, player: int) -> Self:
        game = super()._after_leaving(player)
        return game._make_three_man(self.left_of(player)) if player == self.three_man else game

    def _best_score(self, scores: Iterable[int]) -> int:
        return min(scores) if self.options["aim"] == "fewest" else max(scores)

    def _end(self) -> Self:
        return replace(super()._end(), picking=False, roll_off=())
