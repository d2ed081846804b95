"""What games share in which some dice are kept and the rest thrown again."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from rules.game import Game
from rules.moves import Move, Refused

THEIRS = "theirs"  # the move that gives the last throw to the next player
CARRIED_OVER = ("keep", "bank", "score", "rename", "void", "fallen")  # these leave `theirs` open


@dataclass(frozen=True, kw_only=True)
class KeepingGame(Game):
    """A throw of all the dice in mid-turn could be the next player's. `theirs` says that it was."""

    keeps_dice = True

    otherwise: Self | None = None  # the game as it would be if the last throw was theirs
    other_thrower: int = 0  # whose it would be

    def play(self, move: Move) -> Self:
        otherwise = self.otherwise if move.word == THEIRS else None
        if self.otherwise and move.word in CARRIED_OVER:
            with suppress(Refused):
                otherwise = self.otherwise.play(move)
        game = self if otherwise is self.otherwise else replace(self, otherwise=otherwise)
        return Game.play(game, move)

    def label(self, move: Move) -> str:
        if move.word != THEIRS:
            return super().label(move)
        return f"That was {self.names[self.other_thrower]}'s" if self.seats[1:] else "A new turn"

    def maker_of(self, move: Move) -> str:
        return self.names[self.other_thrower] if move.word == THEIRS else self.thrower

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {THEIRS: self._theirs}

    def _theirs(self) -> Self:
        if self.otherwise is None:
            raise Refused("The last throw cannot have been the next player's.")
        game = self.otherwise
        say = f"That was {self.names[self.other_thrower]}'s throw. {game.say}".strip()
        return replace(game, say=say, moves=self.moves, dice=(), edition=self.edition)
