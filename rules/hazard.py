"""Hazard: the caster throws for a main, then for the chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from rules.game import Game
from rules.hazard_odds import MAINS, THROWS_IN, THROWS_OUT, caster_wins, odds_json
from rules.moves import Move, OpenMove, Refused, parse_number
from rules.options import FIRST_TO, Choice
from rules.words import announce, spell


@dataclass(frozen=True, kw_only=True)
class Hazard(Game):
    name = "hazard"
    title = "Hazard"
    summary = "Two dice. Throw your chance again before the main comes up."
    emblem = (("d6", 3), ("d6", 4))
    most_players = 100
    dice_always = (2,)
    offered = (
        Choice(
            "main",
            "The main",
            {
                "standing": "Stays until someone calls another",
                "thrown": "Is thrown for, every round",
                "called": "Must be called, every round",
            },
        ),
        Choice(
            "pass",
            "The dice pass",
            {"loss": "After a loss or three wins", "three-losses": "After three losses in a row"},
        ),
        FIRST_TO,
    )

    main: int | None = 7
    chance: int | None = None
    wins_running: int = 0
    losses_running: int = 0

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return () if self.main is None and self.options["main"] == "called" else (2,)

    @property
    def mid_turn(self) -> bool:
        return self.chance is not None

    @property
    def prompt(self) -> str:
        if not self.dice_wanted:
            return f"{self.thrower} to call a main, 5 to 9."
        if self.main is None:
            return f"{self.thrower} to throw for a main."
        if self.chance is None:
            return f"{self.thrower} to throw. The main is {self.main}."
        return f"{self.thrower} needs {self.chance} before {self.main}."

    def panel(self) -> dict[str, object]:
        wins: tuple[int, ...] = ()
        loses: tuple[int, ...] = ()
        if self.main and self.chance:
            wins, loses = (self.chance,), (self.main,)
        elif self.main:
            wins, loses = THROWS_IN[self.main], THROWS_OUT[self.main]
        return {
            "main": self.main,
            "chance": self.chance,
            "wins_on": list(wins),
            "loses_on": list(loses),
            "odds": odds_json(caster_wins(self.main, self.chance)) if self.dice_wanted else None,
            "may_call": not (self.over or self.mid_turn or self.options["main"] == "thrown"),
            "wins_running": self.wins_running,
            "losses_running": self.losses_running,
        }

    def label(self, move: Move) -> str:
        return f"{self.thrower} calls {move.rest}" if move.word == "main" else super().label(move)

    def _own_moves(self) -> Iterator[OpenMove]:
        return (self._offer(f"main {main}") for main in MAINS)

    def _set_up(self) -> Self:
        return self._new_round()

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {"main": self._call_main}

    def _call_main(self, text: str) -> Self:
        if self.options["main"] == "thrown":
            raise Refused("In this game the main is thrown for, not called.")
        if self.chance is not None:
            raise Refused("The main is called before a round's first throw.")
        main = parse_number(text, "A main", MAINS[0], MAINS[-1])
        return replace(self, main=main)._call(f"{self.thrower} calls {spell(main)}.", "main")

    def _throw(self, dice: tuple[int, ...]) -> Self:
        total = sum(dice)
        game = self._call(announce(total))
        if self.main is None:
            if total in MAINS:
                return replace(game, main=total)._call("That is the main.", "main")
            return game._call("No main yet.", "nothing")
        if self.chance is None:
            if total in THROWS_IN[self.main]:
                return game._won(f"{self.thrower} throws in.")
            if total in THROWS_OUT[self.main]:
                return game._lost(f"{self.thrower} throws out.")
            return replace(game, chance=total)._call(f"The chance is {spell(total)}.", "chance")
        if total == self.chance:
            return game._won(f"{self.thrower} makes the chance and wins.")
        if total == self.main:
            return game._lost(f"The main: {self.thrower} loses.")
        return game._call("Throw on.", "nothing")

    def _won(self, words: str) -> Self:
        game = replace(self, wins_running=self.wins_running + 1, losses_running=0)
        game = game._call(words, "throws-in", self.turn)._win_round(self.turn)
        if game.wins_running == 3 and self.options["pass"] == "loss" and not game.over:
            return game._call("Three in a row.")._hand_over()
        return game._new_round()

    def _lost(self, words: str) -> Self:
        game = replace(self, wins_running=0, losses_running=self.losses_running + 1)
        game = game._call(words, "throws-out")
        if self.options["pass"] == "loss" or game.losses_running == 3:
            return game._hand_over()
        return game._new_round()

    def _hand_over(self) -> Self:
        game = self._pass_dice()
        return game if game.turn == self.turn else game._call(f"The dice go to {game.thrower}.")

    def _pass_dice(self) -> Self:
        return replace(super()._pass_dice(), wins_running=0, losses_running=0)._new_round()

    def _new_round(self) -> Self:
        main = self.main if self.options["main"] == "standing" else None
        return replace(self, main=main, chance=None)
