"""The silent call to play: the order in which players set their anchors down, or cover them."""

from rules.dice import DiceGame

LIFTED = 1.0  # seconds with no hand at any station, after which play begins


class CallToPlay:
    """One build's."""

    def __init__(self, game: DiceGame) -> None:
        self.is_over = not game.calling
        self._order = game.order  # as it was at first, or as last called
        self._is_overruled = False
        self._set: dict[int, float | None] = {}  # None for an anchor that was there already
        self._covered: dict[int, float] = {}

    def anchor(self, player: int, at: float | None) -> None:
        self._set[player] = at
        self._covered.pop(player, None)

    def touch(self, player: int, at: float) -> None:
        if self._set.get(player) is None:
            self._set[player] = at
        else:
            self._covered[player] = at

    def lift(self, player: int) -> None:
        self._set.pop(player, None)

    def move(self, game: DiceGame, quiet: float, is_late: bool) -> str | None:
        """The order to call, if any. It `is_late` once a die has been placed."""
        self._is_overruled |= game.order != self._order  # the page has the last word
        is_ready = quiet >= LIFTED and all(player in self._set for player in game.order)
        if not game.calling:
            self.is_over = True
        if not game.calling or not (is_ready or is_late):
            return None
        was_over, self.is_over = self.is_over, True
        claims, covered, self._covered = self._set, self._covered, {}
        # The last place needs no claim. But once play is on, it takes everyone to reorder it.
        if len(covered) >= len(game.order) - 1 + was_over:
            claims = dict(covered)
        elif was_over:
            return None
        times = {player: at for player, at in claims.items() if at is not None}
        earned = game.leader if game.build > 1 else None
        order = sorted(game.order, key=lambda p: (p != earned, p not in times, times.get(p, 0)))
        if self._is_overruled or (tuple(order) == game.order and (was_over or not times)):
            return None
        self._order = tuple(order)
        return "order " + ", ".join(game.names[player] for player in order)
