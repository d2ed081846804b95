"""Ship, Captain, and Crew: a 6, a 5 and a 4 in three throws, then the best cargo."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from rules.game import Game
from rules.moves import Move, Refused, parse_number
from rules.options import FIRST_TO, Choice, Number
from rules.words import count, count_dice, listed, spell

ABOARD = ((6, "ship"), (5, "captain"), (4, "crew"))
DICE = 5
THROWS = 3
MIDNIGHT = 12
HIGHEST_ANTE = 1000


@dataclass(frozen=True, kw_only=True)
class ShipCaptainCrew(Game):
    name = "ship-captain-crew"
    title = "Ship, Captain, and Crew"
    summary = "Five dice. Find a 6, a 5 and a 4; the other two are your cargo."
    fewest_players = 2
    offered = (
        Choice(
            "limit",
            "Finishing early limits the others' throws",
            {"point": "When it takes the point", "any": "With any cargo", "off": "Never"},
        ),
        Number("ante", "Tokens to ante at first", 0, HIGHEST_ANTE, default="1"),
        FIRST_TO,
    )

    # The turn
    held: int = 0  # how many of ship, captain and crew are set aside
    throws: int = 0
    cargo: int | None = None
    # The round
    starter: int = 0
    limit: int = THROWS
    cargoes: Mapping[int, int] = field(default_factory=dict)  # 0 for a turn that scored nothing
    staked: frozenset[int] = frozenset()  # antes change hands only when the round is finished
    # The game
    ante: int = 1
    carried: int = 0  # the pot left by rounds that nobody won
    tokens: Mapping[int, int] = field(default_factory=dict)  # won less lost

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return (2, DICE) if self.cargo else (DICE - self.held,)

    @property
    def mid_turn(self) -> bool:
        return self.throws > 0

    @property
    def point(self) -> int:
        return max(self.cargoes.values(), default=0)

    @property
    def hammer(self) -> int:
        return self.right_of(self.starter)

    @property
    def pot(self) -> int:
        return self.carried + self.ante * len(self.staked)

    @property
    def prompt(self) -> str:
        if self.cargo:
            return f"{self.thrower} may stand on {self.cargo}, or throw the cargo again."
        return f"{self.thrower} to throw {count_dice(*self.dice_wanted)}."

    def panel(self) -> dict[str, object]:
        return {
            **{role: self.held > place for place, (_, role) in enumerate(ABOARD)},
            "cargo": self.cargo,
            "throws_left": self.limit - self.throws,
            "limit": self.limit,
            "point": self.point or None,
            "hammer": self.names[self.hammer],
            "cargoes": {self.names[player]: cargo for player, cargo in self.cargoes.items()},
            "pot": self.pot,
            "ante": self.ante,
            "tokens": {self.names[player]: self._tokens_of(player) for player in self.seats},
            "may_ante": not (self.over or self.staked),
        }

    def maker_of(self, move: Move) -> str:
        return self._stand().thrower if self._picked_up(move.dice) else self.thrower

    def _picked_up(self, dice: tuple[int, ...]) -> bool:
        """Five dice after a cargo: its player stood, and the next has thrown."""
        return bool(self.cargo) and len(dice) == DICE

    def _tokens_of(self, player: int) -> int:
        return self.tokens.get(player, 0) - (self.ante if player in self.staked else 0)

    def _set_up(self) -> Self:
        return replace(self, ante=int(self.options["ante"]))

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {"stand": self._stand}

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {"ante": self._set_ante}

    def _set_ante(self, text: str) -> Self:
        if self.staked:
            raise Refused("The ante is set before a round's first throw.")
        ante = parse_number(text, "An ante", 0, HIGHEST_ANTE)
        return replace(self, ante=ante)._call(f"The ante is {count(ante, 'token')}.", "ante")

    def _stand(self) -> Self:
        if not self.cargo:
            raise Refused(f"{self.thrower} has no cargo to stand on.")
        return self._call(f"{self.thrower} stands on {spell(self.cargo)}.", "stand")._finish_turn()

    def _throw(self, dice: tuple[int, ...]) -> Self:
        if self._picked_up(dice):
            game = self._stand()
            return game if game.over else game._throw(dice)
        held, others = self.held, list(dice)
        while held < len(ABOARD) and ABOARD[held][0] in others:
            others.remove(ABOARD[held][0])
            held += 1
        game = replace(
            self,
            held=held,
            throws=self.throws + 1,
            cargo=sum(others) if held == len(ABOARD) else None,
            staked=self.staked | self._still_to_play(),
        )
        game = game._call_throw([role for _, role in ABOARD[self.held : held]])
        return game._finish_turn() if game.throws == game.limit else game

    def _call_throw(self, found: list[str]) -> Self:
        game = self
        if found:
            game = game._call(f"{self.thrower} has the {listed(found)}.", "aboard")
        if self.cargo == MIDNIGHT:
            return game._call("Cargo twelve: midnight!", "midnight")
        if self.cargo:
            return game._call(f"Cargo {spell(self.cargo)}.", "cargo")
        if not found:
            return game._call(f"No {ABOARD[self.held][1]} for {self.thrower}.", "nothing")
        return game

    def _still_to_play(self) -> set[int]:
        players, player = {self.turn}, self.turn
        while player != self.hammer:
            player = self.left_of(player)
            players.add(player)
        return players

    def _finish_turn(self) -> Self:
        cargo = self.cargo or 0
        game = replace(self, cargoes={**self.cargoes, self.turn: cargo})
        if not cargo:
            game = game._call("No cargo.", "no-cargo")
        if self.turn == self.hammer:
            return game._finish_round()
        if cargo > self.point:
            game = game._call("That is the point.")
        sets_limit = {"point": cargo > self.point, "any": cargo > 0, "off": False}
        if sets_limit[self.options["limit"]] and self.throws < self.limit:
            game = replace(game, limit=self.throws)
            game = game._call(f"The rest get {count(self.throws, 'throw')}.")
        return game._begin_turn(self.left_of(self.turn))

    def _finish_round(self) -> Self:
        tokens = {player: self._tokens_of(player) for player in range(len(self.names))}
        best = [player for player, cargo in self.cargoes.items() if cargo == self.point > 0]
        if len(best) != 1:
            game = replace(self, tokens=tokens, carried=self.pot)._call_no_winner(best)
            return game._begin_round(self.starter)
        winner = best[0]
        tokens[winner] += self.pot
        prize = f"the pot of {self.pot}" if self.pot else "the round"
        game = replace(self, tokens=tokens, carried=0)
        game = game._call(f"{self.names[winner]} takes {prize}.", "round", winner)
        return game._win_round(winner)._begin_round(winner)

    def _call_no_winner(self, tied: list[int]) -> Self:
        who = listed(self.names[player] for player in tied) if tied else ""
        if self.point == MIDNIGHT:
            game = self._call(f"{who} are bit by the dream spider.", "dream-spider")
        elif tied:
            game = self._call(f"{who} tie on {spell(self.point)}.", "tie")
        else:
            game = self._call("Nobody wins the round.", "tie")
        return game._call("The pot stays.") if self.pot else game

    def _begin_round(self, starter: int) -> Self:
        game = replace(self, starter=starter, limit=THROWS, cargoes={}, staked=frozenset())
        return game._begin_turn(starter)

    def _begin_turn(self, player: int) -> Self:
        return replace(self, turn=player, held=0, throws=0, cargo=None)

    def _pass_dice(self) -> Self:
        game = replace(self, staked=self.staked - {self.turn})  # being away costs no ante
        following = self.left_of(self.turn)
        return game._finish_round() if following == self.starter else game._begin_turn(following)

    def _after_leaving(self, player: int) -> Self:
        game = replace(
            self,
            cargoes={other: cargo for other, cargo in self.cargoes.items() if other != player},
            staked=self.staked - {player},
        )
        if player == self.starter:
            game = replace(game, starter=self.left_of(player))
            return game._begin_turn(game.starter) if player == self.turn else game
        return game._pass_dice() if player == self.turn else game

    def _end(self) -> Self:
        return replace(super()._end(), staked=frozenset())
