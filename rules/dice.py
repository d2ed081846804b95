"""DICE, the stacking game: match the leader's build die for die, or take a letter."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from rules.game import Game
from rules.moves import Misplaced, Move, OpenMove, Refused, fold, parse_kind, quote
from rules.options import Choice, Text
from rules.words import letters_of, listed

__all__ = ["APART", "PLACES", "TOUCHING", "DiceGame", "Misplaced", "Piece", "parse_placement"]

PLACES = {
    "top": "on top",
    "left": "on the left",
    "right": "on the right",
    "near": "on the near side",
    "far": "on the far side",
}
TOUCHING, APART = "touching", "apart"  # a side die that is not against the full face
FITS = {None: "", TOUCHING: ", not against the full face", APART: ", not touching"}
IN_TURN = ("place", "no-die", "pass")  # the moves that belong to whoever's turn it is
LONGEST_WORD = 20


class Piece(NamedTuple):
    kind: str
    place: str

    def __str__(self) -> str:
        return f"a {self.kind} {PLACES[self.place]}"


def parse_placement(text: str) -> tuple[Piece, str | None]:
    """The die and its place, and `TOUCHING` or `APART` if it is not against the full face."""
    words = set(re.findall(r"[^\s,;]+", fold(text))) - {"a", "on", "the", "side"}
    places, fits = words & PLACES.keys(), words & {TOUCHING, APART}
    kinds = words - places - fits
    if len(kinds) != 1 or len(places) != 1 or len(fits) > 1:
        raise Refused(f"Give a die and {listed(PLACES, 'or')}, as in: place d20 top")
    if fits and "top" in places:
        raise Refused(f"Only a side die can be {fits.pop()}.")
    kind = parse_kind(kinds.pop())
    return Piece("d10" if kind == "d100" else kind, places.pop()), next(iter(fits), None)


def _check_word(text: str) -> str:
    letters = letters_of(text.strip())
    if not 0 < len(letters) <= LONGEST_WORD or not all(each[0].isalnum() for each in letters):
        raise Refused(f"Option word is one word of 1 to {LONGEST_WORD} letters, not {quote(text)}.")
    # A letter such as ß would become two.
    return "".join(each.upper() if len(each.upper()) == len(each) else each for each in letters)


@dataclass(frozen=True, kw_only=True)
class DiceGame(Game):
    name = "dice"
    title = "DICE"
    summary = "Any dice, in silence. Match the leader's tower, or take a letter."
    emblem = (("d20", 20), ("d6", 1), ("d8", 8))
    fewest_players = 2
    thrown = False
    silent = True
    offered = (
        Choice(
            "strict",
            "A wrong placement or a moved anchor",
            {"off": "may be put right", "on": "is out"},
        ),
        Text("word", "The word to spell", "DICE", _check_word, default="DICE"),
    )

    order: tuple[int, ...] = ()  # everyone left in the game, the leader first
    builds: Mapping[int, tuple[Piece, ...]] = field(default_factory=dict)
    out: tuple[int, ...] = ()  # of this build
    heirs: tuple[int, ...] = ()  # who matched after someone went out, earliest first
    build: int = 1
    is_ordered: bool = False  # an order has been called for this build

    @property
    def leader(self) -> int:
        return self.order[0]

    @property
    def wanted(self) -> Piece | None:
        """The die to match. None between laps, when the leader may add any."""
        return None if self.turn == self.leader else self.builds[self.leader][-1]

    @property
    def lap(self) -> int:
        """The lap that the next placement belongs to."""
        return len(self.build_of(self.leader)) + (self.wanted is None)

    @property
    def calling(self) -> bool:
        """The call to play is open: nothing has been placed in this build."""
        return not self.builds

    @property
    def strict(self) -> bool:
        return self.options["strict"] == "on"

    @property
    def word(self) -> list[str]:
        return letters_of(self.options["word"])

    @property
    def no_die_move(self) -> str:
        """What the player whose turn it is says for "I have no such die"."""
        return "no-die" if self.wanted else "pass"

    @property
    def press_move(self) -> str:
        return self.no_die_move

    @property
    def stage(self) -> int:
        return self.build

    def in_turn(self, move: Move) -> bool:
        return move.word in IN_TURN

    def build_of(self, player: int) -> tuple[Piece, ...]:
        return self.builds.get(player, ())

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return ()

    @property
    def mid_turn(self) -> bool:
        return not self.calling

    @property
    def prompt(self) -> str:
        if self.wanted:
            return f"{self.thrower} to match {self.wanted}."
        if self.calling and not self.is_ordered:
            return f"Set your anchors.{f' {self.thrower} leads.' * (self.build > 1)}"
        return f"{self.thrower} to add any die."

    def maker_of(self, move: Move) -> str:
        player = self._seated(move.rest) if move.word in ("fell", "moved") else None
        return self.thrower if player is None else self.names[player]

    def label(self, move: Move) -> str:
        if move.word == "place":
            piece, fit = parse_placement(move.rest)
            return f"A{str(piece)[1:]}{FITS[fit]}"
        if move.word == "order" and (order := next(self._orders(move.rest, self.order), None)):
            return ", then ".join(self.names[player] for player in order)
        player = self.maker_of(move)
        labels = {
            "fell": f"{player}'s tower fell",
            "moved": f"{player}'s anchor moved",
            "bump": "The table was bumped",
            "no-die": f"{player} has no such die",
            "pass": f"{player} passes",
        }
        return labels.get(move.word) or super().label(move)

    def describe(self, move: Move) -> str:
        if move.word == "place":
            return f"{self.thrower}'s{self.label(move)[1:]}"
        return super().describe(move)

    def _own_moves(self) -> Iterator[OpenMove]:
        if self.wanted:
            match = f"place {self.wanted.kind} {self.wanted.place}"
            yield OpenMove(match, f"{self.thrower} matched", self.thrower)
        else:
            yield self._ask("place", f"{self.thrower} adds a die", "place d20 top")
        yield self._offer(self.no_die_move)
        names = [self.names[player] for player in self.order]
        yield OpenMove("order", "Set the order", example=f"order {', '.join(names)}")
        yield from (
            self._offer(f"{word} {name}", name) for word in ("fell", "moved") for name in names
        )
        yield OpenMove("bump", self.label(Move("bump")))

    def panel(self) -> dict[str, object]:
        return {
            "word": self.word,
            "letters": {self.names[player]: self._letters(player) for player in self.seats},
            "order": [self.names[player] for player in self.order],
            "leader": self.names[self.leader],
            "builds": {
                self.names[player]: [piece._asdict() for piece in self.build_of(player)]
                for player in self.order
            },
            "next": self.wanted._asdict() if self.wanted else None,
            "out": [self.names[player] for player in self.out],
            "lap": self.lap,
            "build": self.build,
            "calling": self.calling,
            "ordered": self.is_ordered or not self.calling,
        }

    def _opening_call(self) -> str:
        return "Call to play."  # who starts is yet to be settled

    def _set_up(self) -> Self:
        return replace(self, order=self.seats)

    def _best_score(self, scores: Iterable[int]) -> int:
        return min(scores)

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        return super()._plain_moves() | {
            "no-die": self._no_die,
            "pass": self._pass,
            "bump": self._bump,
        }

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {
            "order": self._order,
            "place": self._place,
            "moved": self._moved,
            "fell": self._fell,
        }

    # The moves.

    def _order(self, text: str) -> Self:
        if not self.calling:
            raise Refused("The order is set before a build's first placement.")
        order = next(self._orders(text.strip(" ,;"), self.order), None)
        if order is None:
            everyone = ", ".join(self.names[player] for player in self.order)
            raise Refused(f"Name everyone who is left, once each, as in: order {everyone}")
        game = replace(self, order=order, turn=order[0], is_ordered=True)
        return game._call(f"The order is {game._named(order)}.", "order")

    def _orders(self, text: str, left: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        if len(left) == 1 and self._seated(text) == left[0]:
            yield left
        for player, rest in dict.fromkeys(self._player_and_rest(text, "and")):
            if player in left:
                others = tuple(other for other in left if other != player)
                yield from ((player, *order) for order in self._orders(rest, others))

    def _place(self, text: str) -> Self:
        piece, fit = parse_placement(text)
        own = self.build_of(self.turn)
        if not self.wanted and piece.place != "top" and piece.place in (old.place for old in own):
            raise Misplaced(f"There is a die {PLACES[piece.place]} already. Each side takes one.")
        if fault := self._fault(piece, fit):
            if not self.strict:
                raise Misplaced(f"{fault} Put it right, {self.thrower}.")
            return self._call(fault)._go_out(self.turn)
        game = replace(self, builds={**self.builds, self.turn: (*own, piece)})
        if not self.wanted:
            return game._call(f"{self.thrower} adds {piece}.", "placed", self.turn)._next_turn()
        game = replace(game, heirs=(*self.heirs, self.turn) if self.out else ())
        return game._call(f"{self.thrower} matches.", "matched", self.turn)._next_turn()

    def _fault(self, piece: Piece, fit: str | None) -> str | None:
        if self.wanted and piece != self.wanted:
            return f"The die to match is {self.wanted}, not {piece}."
        if fit == TOUCHING and self.lap > 1:
            return "After the first lap, a side die sits against the full face."
        return "A side die must touch the anchor." if fit == APART else None

    def _no_die(self) -> Self:
        if not self.wanted:
            raise Refused(f"{self.thrower} leads. A leader with nothing to add says: pass")
        return self._call(f"{self.thrower} has no {self.wanted.kind}.")._go_out(self.turn)

    def _pass(self) -> Self:
        if self.wanted:
            raise Refused(f"Only the leader passes. With no {self.wanted.kind}, say: no-die")
        return self._call(f"{self.thrower} passes.", "pass")._new_build(self.order[1:])

    def _moved(self, name: str) -> Self:
        player = self._building(name)
        said = f"{self.names[player]}'s anchor moved."
        if self.strict:
            return self._call(said)._go_out(player)
        return self._call(f"{said} Put it right.", "put-right", player)

    def _fell(self, name: str) -> Self:
        player = self._building(name)
        if self.calling and self.edition > 2:  # or one fall, told twice, would cost two letters
            raise Refused("No tower can fall yet: this build has no die in it.")
        return self._call(f"{self.names[player]}'s tower fell.")._go_out(player)

    def _bump(self) -> Self:
        return self._call("The table was bumped. No letters.", "bump")._new_build(self.order)

    def _pass_dice(self) -> Self:
        return self._next_turn() if self.wanted else self._new_build(self.order[1:])

    def _after_joining(self) -> Self:
        return self._led_by(self.order)

    def _after_leaving(self, player: int) -> Self:
        return self._led_by(self.order)

    def _check_between_turns(self, word: str) -> None:
        if self.mid_turn:
            raise Refused(f"Players {word} between builds. Finish this one first.")

    # How a build goes on, and ends.

    def _building(self, name: str) -> int:
        player = self.find(name)
        if player not in self.order:
            raise Refused(f"{self.names[player]} is out of the game.")
        if player in self.out:
            raise Refused(f"{self.names[player]} is out of this build already.")
        return player

    def _go_out(self, player: int) -> Self:
        game = replace(self, out=(*self.out, player))
        game = game._call(f"{self.names[player]} is out.", "out", player)
        if player == self.leader:
            return game._give_letters([other for other in self.order if other not in game.out])
        if not self.wanted:
            return game._give_letters(self.order)
        return game._next_turn() if player == self.turn else game

    def _next_turn(self) -> Self:
        later = self.order[self.order.index(self.turn) + 1 :]
        turn = next((player for player in later if player not in self.out), self.leader)
        if turn == self.leader and self.out:
            return self._give_letters((*self.heirs, self.leader))
        return replace(self, turn=turn)

    def _give_letters(self, leaders: Iterable[int]) -> Self:
        """Someone always stays in a build to its end, so letters never put everyone out."""
        game = self
        for player in sorted(self.out, key=self.order.index):
            game = game._score(player)
            name, letters = self.names[player], game._letters(player)
            if game.scores[player] < len(self.word):
                game = game._call(f"{name} has {letters}.", "letter", player)
            else:
                game = game._call(f"{name} has {letters} and leaves the game.", "letter", player)
        return game._new_build(leaders)

    def _new_build(self, leaders: Iterable[int]) -> Self:
        game = replace(self, builds={}, out=(), heirs=(), build=self.build + 1, is_ordered=False)
        game = game._led_by(leaders)
        return game if game.over else game._call(f"{game.thrower} leads.", "lead", game.leader)

    def _led_by(self, leaders: Iterable[int]) -> Self:
        """Seat order, from the first of `leaders` who is still in the game."""
        left = [player for player in self.seats if self.scores[player] < len(self.word)]
        first = left.index(next(player for player in (*leaders, *left) if player in left))
        game = replace(self, order=(*left[first:], *left[:first]), turn=left[first])
        return game._win_game(left[0]) if len(left) == 1 else game

    def _letters(self, player: int) -> str:
        return "".join(self.word[: self.scores[player]])

    def _named(self, players: Iterable[int]) -> str:
        return listed(self.names[player] for player in players)
