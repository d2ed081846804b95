"""The silent call to play: fingers on the anchors, or else the order in which they were set."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from rules.dice import DiceGame

LIFTED = 1.0  # seconds with no hand at any station, after which play begins
TOGETHER = 1.0  # seconds within which the hands of one call lift
WHOLE_HAND = 5
LIKELY = 0.6  # the probability from which a count is a player's claim, whatever the others show
CLEAR = 0.8  # the probability from which an order is called
SLIP = 0.01  # the probability of a place that the fingers do not show, against one that they do

Order = tuple[int, ...]
Fingers = Sequence[float]  # the probability of each number, from 0 to 5
Phase = Literal["anchors", "fingers", "unclear", "taps", "called", "closed"]


class Claim(NamedTuple):
    fingers: Fingers
    at: float  # when it was last seen


def likeliest_orders(
    players: Order, shown: Mapping[int, Fingers], earned: int | None = None
) -> list[tuple[Order, float]]:
    """Orders and their probabilities, best first. The places differ, so all are solved together.

    Whoever shows nothing takes a place that is left over. A player who has `earned` the lead keeps
    it, and the others may count from one or from two.
    """
    plain = {
        p: int(np.argmax(each)) for p, each in shown.items() if max(each) > LIKELY and p != earned
    }
    # Where two plainly claim one place, the smaller chances in their counts must not decide.
    twice = {p: place for p, place in plain.items() if list(plain.values()).count(place) > 1}
    shown = {**shown, **{p: np.eye(WHOLE_HAND + 1)[place].tolist() for p, place in twice.items()}}
    weights: dict[Order, float] = defaultdict(float)
    for order in permutations(players):
        weight = 1.0
        for place, player in enumerate(order, 1):
            if player in shown and player != earned:
                weight *= SLIP + (shown[player][place] if place <= WHOLE_HAND else 0)
            elif player != earned and place > WHOLE_HAND:
                weight /= SLIP  # showing nothing is how the sixth place is claimed
        weights[tuple(sorted(order, key=lambda player: player != earned))] += weight
    total = sum(weights.values())
    return sorted(((o, w / total) for o, w in weights.items()), key=lambda each: -each[1])


class CallToPlay:
    """The call to play of one build.

    anchors   some are still to be set
    fingers   all are set, or fingers are down
    unclear   the hands have lifted, and their fingers gave no one order
    taps      that has happened twice, so the page offers the order by taps
    called    fingers gave an order, and may give another until a die is placed
    closed    a die is placed, or the page has set the order or been asked for it
    """

    def __init__(self, game: DiceGame) -> None:
        self.phase: Phase = "called" if game.is_ordered else "anchors" if game.calling else "closed"
        self._order = game.order  # as it was at first, or as last called
        self._set: dict[int, float | None] = {}  # None for an anchor that was there already
        self._shown: dict[int, Claim] = {}  # since the hands last lifted
        self._standing: dict[int, Fingers] = {}  # what was clear in a try that failed
        self._unclear: dict[int, int | None] = {}  # the places after that try
        self._orders: list[tuple[Order, float]] = []

    @property
    def is_unclear(self) -> bool:
        return self.phase in ("unclear", "taps")

    @property
    def is_settled(self) -> bool:
        return self.phase in ("called", "closed")

    def anchor(self, player: int, at: float | None) -> None:
        if at is not None or player not in self._set:
            self._set[player] = at

    def lift(self, player: int) -> None:
        self._set.pop(player, None)

    def show(self, player: int, fingers: Fingers | None, at: float) -> None:
        """A hand rests on an anchor. None is for one that turns out to bring a die."""
        # A hand that sets its anchor can look like four fingers, which fewer players never show.
        if fingers is not None and fingers[0] < 0.5 and sum(fingers[1:][: len(self._order)]) > 0.1:
            self._shown[player], self._orders = Claim(fingers, at), []
        elif self._shown.pop(player, None):  # with no fingers, it takes the place that is left
            self._orders = []

    def claims(self, game: DiceGame) -> dict[int, int | None]:
        """The place that has been understood for each player, or None where it is unclear."""
        if self.phase == "closed" or not game.calling or not self._is_a_try():
            return self._unclear if self.is_unclear and game.calling else {}
        return self._unclear | self._places(game, self._shown, LIKELY)

    def orders(self, game: DiceGame) -> list[tuple[Order, float]]:
        if not self._orders:
            for within in (math.inf, TOGETHER):
                found = _solve(game, self._standing | self._lifted(within))
                if not self._orders or found[0][1] > CLEAR > self._orders[0][1]:
                    self._orders = found
        return self._orders

    def order(self, game: DiceGame, quiet: float, is_late: bool) -> Order | None:
        """The order to call now, if any. It `is_late` once a die has been placed."""
        if (
            not game.calling
            or game.order != self._order
            or (game.is_ordered and not self.is_settled)
        ):
            self.close()  # the page has the last word
        if self.phase == "anchors" and (self._shown or set(game.order) <= self._set.keys()):
            self.phase = "fingers"
        if self.phase == "closed" or (quiet < LIFTED and not is_late):
            return None
        if self._is_a_try():
            order, chance = self.orders(game)[0]
            if chance > CLEAR:
                return self._call(game, order)
            if len(self._lifted(TOGETHER)) > 1 or self.is_unclear:
                self._fail(game)
        self._shown = {}  # the orders stay, for a question
        if is_late and self.phase in ("anchors", "fingers"):
            self.close()
            return self._by_anchors(game) if any(self._set.values()) else None
        return None

    def first(self, game: DiceGame) -> int | None:
        """Who leads if no fingers come, once every anchor is set."""
        is_ready = self.phase == "fingers" and not self._shown
        return self._by_anchors(game)[0] if is_ready else None

    def close(self) -> None:
        """Hands no longer count."""
        self.phase = "closed"

    def _is_a_try(self) -> bool:
        """Once there is an order, one hand alone is only steadying its anchor."""
        return len(self._shown) > (self.phase == "called")

    def _lifted(self, within: float) -> dict[int, Fingers]:
        """The last hands to lift. One that left long before them was only setting its anchor."""
        last = max((claim.at for claim in self._shown.values()), default=0)
        return {p: each.fingers for p, each in self._shown.items() if last - each.at < within}

    def _places(
        self, game: DiceGame, players: Iterable[int], least: float
    ) -> dict[int, int | None]:
        places: dict[int, int | None] = {}
        for player in players:
            chances: dict[int, float] = defaultdict(float)
            for order, chance in self.orders(game):
                chances[order.index(player) + 1] += chance
            best = max(chances, key=chances.__getitem__)
            places[player] = best if chances[best] > least else None
        return places

    def _fail(self, game: DiceGame) -> None:
        """Whoever is unclear shows their fingers again, or else takes a place that is left."""
        self.phase = "taps" if self.is_unclear else "unclear"
        self._unclear = self._places(game, game.order, CLEAR)
        shown = self._standing | self._lifted(math.inf)
        self._standing = {player: each for player, each in shown.items() if self._unclear[player]}

    def _by_anchors(self, game: DiceGame) -> Order:
        """The order in which they were set down."""
        times = {player: at for player, at in self._set.items() if at is not None}
        lead = _earned(game)
        return tuple(sorted(game.order, key=lambda p: (p != lead, p not in times, times.get(p, 0))))

    def _call(self, game: DiceGame, order: Order) -> Order | None:
        is_news = not game.is_ordered or order != game.order
        self.phase, self._order = "called", order
        self._shown, self._standing, self._unclear, self._orders = {}, {}, {}, []
        return order if is_news else None


def _solve(game: DiceGame, shown: Mapping[int, Fingers]) -> list[tuple[Order, float]]:
    # Players past the sixth have no station, and follow in seat order.
    players = sorted(game.order, key=lambda p: (p != _earned(game), p not in shown))
    seated, rest = tuple(players[: WHOLE_HAND + 1]), tuple(players[WHOLE_HAND + 1 :])
    return [
        (order + rest, chance) for order, chance in likeliest_orders(seated, shown, _earned(game))
    ]


def _earned(game: DiceGame) -> int | None:
    return game.leader if game.build > 1 else None
