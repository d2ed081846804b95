"""Ship, Captain, and Crew: a 6, a 5 and a 4 in three throws, then the best cargo."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from rules.game import Game
from rules.moves import Move, OpenMove, Refused, parse_number
from rules.names import clean_name
from rules.options import FIRST_TO, Choice, Number, Text
from rules.words import count, count_dice, listed, spell

ABOARD = ((6, "ship"), (5, "captain"), (4, "crew"))
DICE = 5
THROWS = 3
MIDNIGHT = 12
HIGHEST_ANTE = 1000


def _check_stake(text: str) -> str:
    try:
        return clean_name(text)
    except Refused:
        raise Refused("Option stake is a few words, such as secrets.") from None


@dataclass(frozen=True, kw_only=True)
class ShipCaptainCrew(Game):
    name = "ship-captain-crew"
    title = "Ship, Captain, and Crew"
    summary = "Five dice. Find a 6, a 5 and a 4; the other two are your cargo."
    emblem = (("d6", 6), ("d6", 5), ("d6", 4))
    fewest_players = 2
    offered = (
        Choice(
            "limit",
            "Finishing early limits the others' throws",
            {"point": "When it takes the point", "any": "With any cargo", "off": "Never"},
        ),
        Number("ante", "Tokens to ante at first", 0, HIGHEST_ANTE, default="1"),
        Text("stake", "What the tokens are called", "secrets", _check_stake),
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
    played: frozenset[int] = frozenset()  # who has had a turn, even if they have left since
    limits: Mapping[int, int] = field(default_factory=dict)  # the limit that each player earned
    # The game
    ante: int = 1
    carried: int = 0  # the pot left by rounds that nobody won
    paid: Mapping[int, int] = field(default_factory=dict)  # each player's share of that pot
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
        return (self._yet_to_play() or [self.turn])[-1]

    @property
    def press_move(self) -> str | None:
        return "stand" if self.cargo else None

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
            "shooter": self.held == len(ABOARD),
            "cargo": self.cargo,
            "throws_left": self.limit - self.throws,
            "limit": self.limit,
            "point": self.point or None,
            "hammer": self.names[self.hammer],
            "cargoes": {self.names[player]: cargo for player, cargo in self.cargoes.items()},
            "pot": self.pot,
            "ante": self.ante,
            "stake": self.options.get("stake", "tokens"),
            "tokens": {self.names[player]: self._tokens_of(player) for player in self.seats},
            "may_ante": not (self.over or self.staked),
        }

    def maker_of(self, move: Move) -> str:
        return self._stand().thrower if self._picked_up(move.dice) else self.thrower

    def label(self, move: Move) -> str:
        if move.word == "stand":
            return f"{self.thrower} stands on {self.cargo}"
        return super().label(move)

    def _own_moves(self) -> Iterator[OpenMove]:
        yield self._offer("stand")
        yield self._ask("ante", f"{self.thrower} sets the ante", "ante 2")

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
        stake = self.options.get("stake")
        words = f"{spell(ante)}, in {stake}" if stake else count(ante, "token")
        return replace(self, ante=ante)._call(f"The ante is {words}.", "ante")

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
            staked=self.staked.union(self._yet_to_play()),
        )
        game = game._call_throw([role for _, role in ABOARD[self.held : held]])
        return game._finish_turn() if game.throws == game.limit else game

    def _call_throw(self, found: list[str]) -> Self:
        game = self
        if found:
            game = game._call(f"{self.thrower} has the {listed(found)}.", "aboard")
        if found and self.cargo and self.edition > 1:
            game = game._call("The shooter!")
        if self.cargo == MIDNIGHT:
            return game._call("Cargo twelve: midnight!", "midnight")
        if self.cargo:
            return game._call(f"Cargo {spell(self.cargo)}.", "cargo")
        if not found:
            return game._call(f"No {ABOARD[self.held][1]} for {self.thrower}.", "nothing")
        return game

    def _yet_to_play(self) -> list[int]:
        """The rest of the round in order, from the player whose turn it is."""
        players = [self.turn]
        while (player := self.left_of(players[-1])) != self.starter:
            players.append(player)
        return [each for each in players if each in self.seats and each not in self.played]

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
        if sets_limit[self.options["limit"]]:
            game = replace(game, limit=self.throws, limits={**self.limits, self.turn: self.throws})
        if game.limit < self.limit:
            game = game._call(f"The rest get {count(self.throws, 'throw')}.")
        return game._next_turn()

    def _next_turn(self) -> Self:
        # The first edition forgot who had played, so one who left and came back played twice.
        game = replace(self, played=self.played | {self.turn}) if self.edition > 1 else self
        later = [player for player in self._yet_to_play() if player != self.turn]
        return game._begin_turn(later[0]) if later else game._finish_round()

    def _finish_round(self) -> Self:
        tokens = {player: self._tokens_of(player) for player in range(len(self.names))}
        best = [player for player, cargo in self.cargoes.items() if cargo == self.point > 0]
        if len(best) != 1:
            paid = {each: self.paid.get(each, 0) + self.ante for each in self.staked}
            game = replace(self, tokens=tokens, carried=self.pot, paid={**self.paid, **paid})
            return game._call_no_winner(best)._begin_round(self.starter)
        winner = best[0]
        tokens[winner] += self.pot
        prize = f"the pot of {self.pot}" if self.pot else "the round"
        game = replace(self, tokens=tokens, carried=0, paid={})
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
        game = replace(self, starter=starter, limit=THROWS, limits={}, cargoes={})
        return replace(game, staked=frozenset(), played=frozenset())._begin_turn(starter)

    def _begin_turn(self, player: int) -> Self:
        return replace(self, turn=player, held=0, throws=0, cargo=None)

    def _pass_dice(self) -> Self:
        return replace(self, staked=self.staked - {self.turn})._next_turn()  # away costs no ante

    def _after_leaving(self, player: int) -> Self:
        game = replace(
            self,
            cargoes={other: cargo for other, cargo in self.cargoes.items() if other != player},
            staked=self.staked - {player},
        )
        if self.edition > 1:  # the first kept a limit after its holder had left
            limits = {other: limit for other, limit in self.limits.items() if other != player}
            game = replace(game, limits=limits, limit=min(limits.values(), default=THROWS))
            if game.limit > self.limit:
                game = game._call(f"The rest get {count(game.limit, 'throw')}.")
        if player == self.starter:
            game = replace(game, starter=self.left_of(player))
            if player == self.turn:
                game = game._begin_turn(game.starter)
                return game._next_turn() if game.turn in game.played else game
        return game._pass_dice() if player == self.turn else game

    def _end(self) -> Self:
        game = replace(super()._end(), staked=frozenset())
        pot = self.pot if self.edition > 2 else self.carried  # the second left out the antes
        if self.edition < 2 or not pot:  # the first left the pot where it was
            return game
        tokens = {player: held + self.paid.get(player, 0) for player, held in self.tokens.items()}
        game = replace(game, tokens=tokens, carried=0, paid={})
        return game._call(f"The pot of {pot} goes back to those who paid it.")
