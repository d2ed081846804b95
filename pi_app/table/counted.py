"""Which of the dice in the tray have been counted, so that `read` counts none of them twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pi_app.storage.sighting import SeenDie, Sighting
from rules.game import Game
from rules.moves import MOST_DICE

Counted = tuple[SeenDie, ...]  # newest first. A typed die has no box, and an unsure one a doubt


def still_lying(counted: Counted, seen: Sighting) -> Counted:
    """Those that this sighting found beside its own dice."""
    left, lying = Counter(seen.lying), []
    for die in counted:
        if die.box and left[die.value]:
            left[die.value] -= 1
            lying.append(die)
    return tuple(lying)


def with_thrown(counted: Counted, seen: Sighting) -> Counted:
    thrown = [replace(die, likely=()) for die in seen.dice if seen.kind == "throw"]
    return (*thrown, *still_lying(counted, seen))[:MOST_DICE]


def with_typed(counted: Counted, game: Game) -> Counted:
    """The dice of a typed throw most likely lie in the tray, unnoticed."""
    pairs = zip(game.dice_kinds, game.dice, strict=True)
    typed = (SeenDie(kind, value, (), (), None) for kind, value in pairs)
    return (*typed, *(die for die in counted if die.box))


def without(counted: Counted, seen: Sighting) -> Counted:
    boxes = [die.box for die in seen.dice]
    return tuple(die for die in counted if die.box not in boxes)


def uncounted(counted: Counted, seen: Sighting) -> Sighting | None:
    """The sighting with only its new dice as thrown, or None if it has none.

    Dice that show what counted ones did may only have been nudged, so they are not new either.
    """
    old = [die for die in seen.dice if any(_is_same(die, each) for each in counted)]
    new = tuple(die for die in seen.dice if die not in old)
    if not new or _faces(seen.dice) <= _faces(counted):
        return None
    values, kinds = tuple(die.value for die in old), tuple(die.kind for die in old)
    return replace(seen, dice=new, lying=values, lying_kinds=kinds, kept=values)


def _faces(dice: Sequence[SeenDie]) -> Counter[int | None]:
    return Counter(die.value for die in dice)


def _is_same(die: SeenDie, other: SeenDie) -> bool:
    if not other.box:
        return False
    apart = max(abs(edge - was) for edge, was in zip(die.box, other.box, strict=True))
    is_unsure = bool(die.doubt or other.doubt) or None in (die.value, other.value)
    return apart < (die.box[2] - die.box[0]) / 2 and (is_unsure or die.value == other.value)
