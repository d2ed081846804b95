"""Where players keep some dice and throw the rest: which they kept, and what to ask."""

from collections import Counter
from dataclasses import replace

from pi_app.storage.sighting import Sighting
from rules.game import Game
from rules.moves import THROW, Move
from rules.words import count_dice

WHICH_KEPT = "Which dice were kept?"
KNOCKED_OVER = "Was a kept die knocked over? Give the dice as they should be."
NOT_ALL_ROLLED = "A die was not seen to roll. If it was kept, leave it out."
LOST = "More dice rolled than came to rest. Did one leave the tray?"


def choices(seen: Sighting, game: Game) -> list[tuple[int, ...]]:
    """The dice that may have been kept, likeliest first. None, if those in view make no sense."""
    return game.kept_choices(len(seen.dice), _known(seen.lying))


def with_held(seen: Sighting, game: Game) -> Sighting:
    """Add the kept dice that the game's move gives along with the thrown ones."""
    shown = _known(seen.lying)
    anyhow = game.kept_choices(len(seen.dice), ())
    held = choices(seen, game) or [max(anyhow, key=lambda kept: sum(map(shown.count, set(kept))))]
    return replace(seen, held=held[0] if seen.dice else ())


def has_lost_one(seen: Sighting) -> bool:
    return seen.rolled > len(seen.dice)


def doubts(seen: Sighting, game: Game, again: int) -> tuple[str, ...]:
    """`again` is the size of the throw before, if that did not count."""
    thrown, fitting = len(seen.dice), choices(seen, game)
    if has_lost_one(seen):
        return (LOST,)
    if _may_include_a_kept_die(seen, game):
        return (NOT_ALL_ROLLED,)
    if not game.in_play or thrown >= max(game.dice_rolled):
        return ()
    if again not in (0, thrown) and not seen.held:
        return (f"All {count_dice(again)} were to be thrown again, and {count_dice(thrown)} came.",)
    moved = Counter(_known(seen.lying)) - Counter(_known(seen.kept))
    if not fitting or not moved <= Counter(game.in_play):
        return (KNOCKED_OVER,)
    return (WHICH_KEPT,) if fitting[1:] else ()


def thrown_part(seen: Sighting, answer: Move) -> Move | None:
    """What an answer says of the dice that were thrown. None if it does not tell them apart."""
    if not seen.held or answer.word != THROW:
        return answer
    held, thrown = answer.dice[: len(seen.held)], answer.dice[len(seen.held) :]
    is_about_them = held == seen.held and seen.doubts != (WHICH_KEPT,)
    return Move(THROW, thrown) if is_about_them else None


def _may_include_a_kept_die(seen: Sighting, game: Game) -> bool:
    """It matters where the number thrown decides, and all the game's dice are in view."""
    thrown, lying = len(seen.dice), _known(seen.lying)
    if seen.held or not 0 < seen.rolled < thrown or thrown + len(lying) != max(game.dice_rolled):
        return False
    values = (die.value for die in seen.dice if die.value in game.in_play)
    return any(value and game.kept_choices(thrown - 1, [*lying, value]) for value in values)


def _known(values: tuple[int | None, ...]) -> list[int]:
    return [value for value in values if value is not None]
