"""Yatzy: up to three throws of five dice, and then one box of the card."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Self

from rules.keeping import THEIRS, KeepingGame
from rules.moves import Move, OpenMove, Refused, fold, quote
from rules.options import Choice
from rules.words import count, listed

DICE, THROWS = 5, 3
UPPER = ("ones", "twos", "threes", "fours", "fives", "sixes")
LOWER = (
    "pair", "two-pairs", "three-of-a-kind", "four-of-a-kind", "small-straight", "large-straight",
    "full-house", "chance", "yatzy",
)  # fmt: skip
BONUS_AT = 63
JOKERS = {"small-straight": 30, "large-straight": 40, "full-house": 25}  # on the American card


@lru_cache(maxsize=512)
def points_by_box(dice: tuple[int, ...], american: bool) -> dict[str, int]:
    """What these dice, lowest first, would score in each box of an empty card."""
    many, total = Counter(dice), sum(dice)
    pairs, threes, fours, fives = ([face for face in many if many[face] >= n] for n in (2, 3, 4, 5))
    is_full_house = sorted(many.values()) == [2, 3]
    points = {box: face * many[face] for face, box in enumerate(UPPER, 1)}
    if american:
        runs = {n for n in (4, 5) for low in many if all(low + up in many for up in range(n))}
        points |= {
            "three-of-a-kind": total * bool(threes),
            "four-of-a-kind": total * bool(fours),
            "small-straight": 30 * (4 in runs),
            "large-straight": 40 * (5 in runs),
            "full-house": 25 * is_full_house,
        }
    else:
        points |= {
            "pair": 2 * max(pairs, default=0),
            "two-pairs": 2 * sum(pairs) * (len(pairs) == 2),
            "three-of-a-kind": 3 * sum(threes),
            "four-of-a-kind": 4 * sum(fours),
            "small-straight": 15 * (dice == (1, 2, 3, 4, 5)),
            "large-straight": 20 * (dice == (2, 3, 4, 5, 6)),
            "full-house": total * is_full_house,
        }
    return points | {"chance": total, "yatzy": 50 * bool(fives)}


def box_name(box: str) -> str:
    return "Yatzy" if box == "yatzy" else box.replace("-", " ")


@dataclass(frozen=True, kw_only=True)
class Yatzy(KeepingGame):
    name = "yatzy"
    title = "Yatzy"
    summary = "Five dice, three throws. Keep what you like, and fill your card."
    emblem = (("d6", 5), ("d6", 5), ("d6", 5))
    offered = (
        Choice(
            "card",
            "The card",
            {"nordic": "Nordic: 15 boxes, with pairs", "american": "American: 13 boxes"},
        ),
    )

    lying: tuple[int, ...] = ()  # the five dice of this turn
    throws: int = 0
    handed_over: tuple[int, ...] = ()  # the next player's first throw, made before the box
    cards: Mapping[int, Mapping[str, int]] = field(default_factory=dict)
    extras: Mapping[int, int] = field(default_factory=dict)  # for further yatzies

    @property
    def american(self) -> bool:
        return self.options["card"] == "american"

    @property
    def boxes(self) -> tuple[str, ...]:
        return (*UPPER, *LOWER[2 * self.american :])

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return (DICE,) if self.throws < THROWS else ()

    @property
    def dice_rolled(self) -> tuple[int, ...]:
        return tuple(range(1, DICE + 1)) if 0 < self.throws < THROWS else (DICE,)

    @property
    def throws_wait(self) -> bool:
        return self.throws == THROWS

    @property
    def in_play(self) -> tuple[int, ...]:
        return self.lying

    @property
    def mid_turn(self) -> bool:
        return self.throws > 0

    @property
    def prompt(self) -> str:
        if self.throws == THROWS:
            return f"{self.thrower} to choose a box."
        if self.throws:
            return f"{self.thrower}: {count(THROWS - self.throws, 'more throw')}, or a box."
        return f"{self.thrower} to throw five dice."

    @property
    def press_move(self) -> str | None:
        """The best box other than chance, which is worth saving, unless nothing else scores."""
        offers = self.offers
        best = max(offers, key=lambda box: 0.5 if box == "chance" else offers[box], default=None)
        return best and f"score {best}"

    @cached_property
    def offers(self) -> dict[str, int]:
        """The boxes that the dice may go in now, each with its points."""
        if not self.lying:
            return {}
        points, card = points_by_box(tuple(sorted(self.lying)), self.american), self._card()
        offers = {box: points[box] for box in self.boxes if box not in card}
        if not self._is_joker:
            return offers
        if (own := UPPER[self.lying[0] - 1]) in offers:
            return {own: offers[own]}
        return {box: JOKERS.get(box, offers[box]) for box in offers if box in LOWER} or offers

    def kept_choices(self, thrown: int, lying: Sequence[int]) -> list[tuple[int, ...]]:
        if thrown >= DICE or not self.lying:
            return [()]
        every = dict.fromkeys(combinations(sorted(self.lying, reverse=True), DICE - thrown))
        fitting = (kept for kept in every if Counter(lying) <= Counter(kept))
        return sorted(fitting, key=lambda kept: len(set(kept)))  # players mostly keep what is alike

    def panel(self) -> dict[str, object]:
        return {
            "boxes": list(self.boxes),
            "cards": {self.names[player]: dict(self._card(player)) for player in self.seats},
            "upper": {self.names[player]: self._upper(player) for player in self.seats},
            "bonuses": {self.names[player]: self._bonuses(player) for player in self.seats},
            "bonus_at": BONUS_AT,
            "dice": list(self.lying),
            "throws_left": THROWS - self.throws,
            "offers": self.offers,
            "best": self.press_move and self.press_move.removeprefix("score "),
        }

    def label(self, move: Move) -> str:
        if move.word == "score" and (box := self._box(move.rest)) in self.offers:
            return f"{self.thrower} takes {self.offers[box]} for {box_name(box)}"
        return super().label(move)

    def _own_moves(self) -> Iterator[OpenMove]:
        yield from (self._offer(f"score {box}") for box in self.offers)
        yield self._offer(THEIRS, self.names[self.other_thrower])

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        return super()._detailed_moves() | {"score": self._fill}

    def _card(self, player: int | None = None) -> Mapping[str, int]:
        return self.cards.get(self.turn if player is None else player, {})

    def _upper(self, player: int) -> int:
        return sum(self._card(player).get(box, 0) for box in UPPER)

    def _bonuses(self, player: int) -> dict[str, int]:
        upper = (35 if self.american else 50) * (self._upper(player) >= BONUS_AT)
        return {"upper": upper, "yatzy": self.extras.get(player, 0)}

    @property
    def _is_joker(self) -> bool:
        return self.american and len(set(self.lying)) == 1 and "yatzy" in self._card()

    def _box(self, text: str) -> str:
        box = "-".join(fold(text).replace("_", " ").split())
        return {"yahtzee": "yatzy", "one-pair": "pair", "two-pair": "two-pairs"}.get(box, box)

    def _throw(self, dice: tuple[int, ...]) -> Self:
        game = replace(self, lying=dice, throws=self.throws + 1)
        if self.throws:
            stopped = replace(self, throws=THROWS, handed_over=dice)._call("", "last-throw")
            other = self._next_player(len(self._card()) + 1 == len(self.boxes))
            if other is not None:
                game = replace(game, otherwise=stopped, other_thrower=other)
        said = f"{self.thrower} has {listed(map(str, sorted(dice)))}."
        if len(set(dice)) == 1:
            return game._call(f"{said} Yatzy!", "yatzy", self.turn)
        return game._call(said, "last-throw" if game.throws == THROWS else "nothing")

    def _fill(self, text: str) -> Self:
        box, player = self._box(text), self.turn
        if box not in self.boxes:
            given = f"There is no box {quote(text)}" if text else "Name a box"
            raise Refused(f"{given}. The card has {listed(self.boxes)}.")
        if not self.lying:
            raise Refused(f"{self.thrower} has not thrown yet.")
        if box in self._card():
            raise Refused(f"{self.thrower} has filled {box_name(box)} already.")
        if box not in self.offers:
            raise Refused(f"This Yatzy must go in {listed(map(box_name, self.offers), 'or')}.")
        points, extra = self.offers[box], 100 * (self._is_joker and self._card()["yatzy"] > 0)
        game = replace(
            self,
            cards={**self.cards, player: {**self._card(), box: points}},
            extras={**self.extras, player: self.extras.get(player, 0) + extra},
        )
        bonus = game._bonuses(player)["upper"] - self._bonuses(player)["upper"]
        game = game._score(player, points + extra + bonus)
        words = f"{self.thrower} takes {points} for {box_name(box)}."
        game = game._call(words, "box" if points else "zero", player)
        if extra:
            game = game._call("And 100 for another Yatzy.", "bonus", player)
        if bonus:
            game = game._call(f"And the bonus of {bonus}.", "bonus", player)
        return game._pass_dice()

    def _next_player(self, is_full: bool = False) -> int | None:
        """Full cards are passed over. `is_full` says that the thrower's is about to be."""
        unfinished = [seat for seat in self.seats if len(self._card(seat)) < len(self.boxes)]
        unfinished = [seat for seat in unfinished if not (is_full and seat == self.turn)]
        return min(unfinished, key=lambda seat: (seat <= self.turn, seat), default=None)

    def _pass_dice(self) -> Self:
        game, player = replace(self, lying=(), throws=0, handed_over=()), self._next_player()
        if player is None:
            return game._end()
        game = replace(game, turn=player)
        return game._throw(self.handed_over) if self.handed_over else game

    def _end(self) -> Self:
        return replace(super()._end(), lying=(), throws=0, handed_over=(), otherwise=None)
