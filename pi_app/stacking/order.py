"""The silent call to play: fingers on the anchors, or else the order in which they were set."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from rules.dice import DiceGame

LIFTED = 1.0  # seconds with no hand at any station, after which play begins
WHOLE_HAND = 5
PLAIN = 0.6  # the probability from which a count is a player's claim, whatever the others show
CLEAR = 0.8  # the probability from which an order is called
SLIP = 0.01  # the probability of a place that the fingers do not show, against one that they do

Order = tuple[int, ...]
Fingers = Sequence[float]  # the probability of each number, from 0 to 5


def likeliest_orders(
    players: Order, shown: Mapping[int, Fingers], earned: int | None = None
) -> list[tuple[Order, float]]:
    """Orders and their probabilities, best first. The places differ, so all are solved together.

    Whoever shows nothing takes a place that is left over. A player who has `earned` the lead keeps
    it, and the others may count from one or from two.
    """
    plain = {
        p: int(np.argmax(each)) for p, each in shown.items() if max(each) > PLAIN and p != earned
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
        weights[tuple(sorted(order, key=lambda player: player != earned))] += weight
    total = sum(weights.values())
    return sorted(((o, w / total) for o, w in weights.items()), key=lambda each: -each[1])


class CallToPlay:
    """The call to play of one build."""

    def __init__(self, game: DiceGame) -> None:
        self.is_over = not game.calling
        self.is_unclear = False  # the hands have lifted, and their fingers gave no one order
        self._order = game.order  # as it was at first, or as last called
        self._is_overruled = False
        self._set: dict[int, float | None] = {}  # None for an anchor that was there already
        self._shown: dict[int, Fingers] = {}
        self._standing: dict[int, Fingers] = {}  # what was shown in a call that stayed unclear
        self._orders: list[tuple[Order, float]] = []

    def anchor(self, player: int, at: float | None) -> None:
        if at is not None or player not in self._set:
            self._set[player] = at

    def lift(self, player: int) -> None:
        self._set.pop(player, None)

    def show(self, player: int, fingers: Fingers | None) -> None:
        """A hand has come to rest on an anchor. None is for one that turns out to bring a die."""
        if fingers is None:
            self._shown.pop(player, None)
            self._shown |= {p: each for p, each in self._standing.items() if p == player}
        elif fingers[0] < 0.5:
            self._shown[player] = fingers
        self._orders = []

    def claims(self, game: DiceGame) -> dict[int, int | None]:
        """The place that has been understood for each player, or None where it is unclear."""
        if self._is_overruled or not game.calling or len(self._shown) <= self.is_over:
            return {}
        places: dict[int, int | None] = {}
        for player in game.order if self.is_unclear else self._shown:
            chances: dict[int, float] = defaultdict(float)
            for order, chance in self.orders(game):
                chances[order.index(player) + 1] += chance
            best = max(chances, key=chances.__getitem__)
            # Until everyone has shown their fingers, a place is as good as its own count.
            places[player] = best if chances[best] > (CLEAR if self.is_unclear else 0.6) else None
        return places

    def orders(self, game: DiceGame) -> list[tuple[Order, float]]:
        if not self._orders:
            # Players past the sixth have no station, and follow in seat order.
            players = sorted(game.order, key=lambda p: (p != _earned(game), p not in self._shown))
            seated, rest = tuple(players[: WHOLE_HAND + 1]), tuple(players[WHOLE_HAND + 1 :])
            found = likeliest_orders(seated, self._shown, _earned(game))
            self._orders = [(order + rest, chance) for order, chance in found]
        return self._orders

    def order(self, game: DiceGame, quiet: float, is_late: bool) -> Order | None:
        """The order to call now, if any. It `is_late` once a die has been placed."""
        self._is_overruled |= game.order != self._order  # the page has the last word
        if not game.calling or self._is_overruled:
            self.is_over, self.is_unclear = True, False
            return None
        if quiet < LIFTED and not is_late:
            return None
        # One hand alone may only be steadying its anchor, unless it settles a first call.
        if len(self._shown) > self.is_over:
            order, chance = self.orders(game)[0]
            if chance > CLEAR:
                return self._call(game, order)
            if len(self._shown) > 1:
                self.is_over, self.is_unclear, self._standing = False, True, dict(self._shown)
                return None
        self._shown, self._orders = {}, []
        return self._order_of_setting_down(game, is_late)

    def give_up(self) -> None:
        """The players have been asked for the order, so hands no longer count."""
        self._is_overruled = True

    def _order_of_setting_down(self, game: DiceGame, is_late: bool) -> Order | None:
        times = {player: at for player, at in self._set.items() if at is not None}
        # Once play is on, it takes everyone to change the order.
        ready = times if self.is_over else self._set
        if not all(player in ready for player in game.order) and (self.is_over or not is_late):
            return None
        if not times:
            self.is_over = is_late
            return None
        lead = _earned(game)
        order = sorted(game.order, key=lambda p: (p != lead, p not in times, times.get(p, 0)))
        return self._call(game, tuple(order))

    def _call(self, game: DiceGame, order: Order) -> Order | None:
        is_news = not self.is_over or order != game.order
        self.is_over, self.is_unclear, self._order = True, False, order
        self._set, self._shown, self._orders = dict.fromkeys(self._set), {}, []
        self._standing = {}
        return order if is_news else None


def _earned(game: DiceGame) -> int | None:
    return game.leader if game.build > 1 else None
