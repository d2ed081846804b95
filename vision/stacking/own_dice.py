"""The dice that one player has added so far, which tell what their next one may be."""

from collections.abc import Iterable

import numpy as np

from vision.geometry import Array
from vision.reader.outputs import KINDS
from vision.stacking.build import Standing

MOST = 60  # dice that are remembered
# By how much the logarithms of one die's brightness and of its tint vary between placements.
BRIGHTNESS, TINT = 0.25, 0.08
OF_A_SET = 0.6  # the chance that a die not yet added has the colour of one that was
STRANGE = 0.05  # and how alike two unrelated dice are, on average


class OwnDice:
    def __init__(self) -> None:
        self._known: dict[Standing, tuple[Array, str]] = {}  # the colour and kind of each

    def learn(self, dice: Iterable[Standing], pieces: Iterable[tuple[str, str]]) -> None:
        """The game has these kinds at these places. A die that it no longer has is forgotten."""
        left = list(pieces)
        for die in dice:
            self._known.pop(die, None)
            piece = next((piece for piece in left if piece[1] == die.place), None)
            if piece and die.is_agreed:
                left.remove(piece)
                if die.colour is not None:
                    self._known[die] = die.colour, piece[0]
        self._known = dict(list(self._known.items())[-MOST:])

    def odds(self, die: Standing) -> Array:
        """How well each of KINDS fits a die's colour.

        Any kind may come in a colour that the player has, so a set of one colour tells little.
        """
        if die.colour is None or not self._known:
            return np.ones(len(KINDS))
        colours, kinds = zip(*self._known.values(), strict=True)
        apart = np.array(colours) - die.colour
        brighter = apart.mean(axis=1, keepdims=True)
        alike = np.exp(-((brighter[:, 0] / BRIGHTNESS) ** 2 + (apart.std(axis=1) / TINT) ** 2) / 2)
        is_kind = np.equal.outer(KINDS, kinds)
        unseen = OF_A_SET * alike.mean() + STRANGE  # how well a die not yet added would fit
        return np.asarray((is_kind @ alike + unseen) / (is_kind.sum(axis=1) + 1))
