"""Whether a sighting can be scored unasked, and what to ask the players if not."""

from dataclasses import replace

from pi_app.sighting import SeenDie, Sighting
from rules.game import Game
from rules.moves import parse
from rules.words import count_dice
from vision.events import Outline

WHOSE_DIE = "Whose die is whose?"


def dice_accepted(game: Game) -> tuple[int, ...]:
    """How many dice may arrive together. Rivals may throw one after the other."""
    return (1, *game.dice_wanted) if game.rivals else game.dice_wanted


def tray_middle(outline: Outline | None) -> float:
    """Where the tray's halves meet, as a fraction of the picture's width."""
    across = [x for x, _ in outline] if outline else [0.0, 1.0]
    return (min(across) + max(across)) / 2


def examine(seen: Sighting, game: Game, first_half: Sighting | None, middle: float) -> Sighting:
    """Hold a sighting against the game whose next throw it is, and note every doubt."""
    if first_half and len(seen.dice) == 1 and seen.kind == "throw":
        seen = replace(seen, earlier=first_half.dice[0].value)
    doubts = _doubts(seen, game)
    if not doubts and game.rivals and _order_unclear(seen, first_half, middle):
        doubts = (WHOSE_DIE,)
    return replace(seen, doubts=doubts)


def best_guess(seen: Sighting, game: Game) -> str | None:
    """The move that a sighting most likely stands for."""
    if seen.kind == "fallen" or _short_by(seen, game):
        return None if game.rivals else "fallen"  # in a roll-off only the players know whose
    if seen.kind == "void" or None in seen.guesses or len(seen.dice) not in dice_accepted(game):
        return "void"
    return " ".join(map(str, seen.guesses))


def question_json(seen: Sighting, game: Game) -> dict[str, object]:
    guess = best_guess(seen, game)
    rivals = [game.names[player] for player in game.rivals]
    dice: list[dict[str, object]] = [
        {"value": die.guess, "likely": die.likely, "box": die.box, "doubt": die.doubt}
        for die in seen.dice
    ]
    if seen.earlier:
        dice.insert(0, {"value": seen.earlier, "likely": [], "box": None, "doubt": None})
    return {
        "id": seen.id,
        "text": " ".join(map(sentence, seen.doubts)),
        "player": game.maker_of(parse(guess)) if guess else game.thrower,
        "picture": seen.picture_url,
        "size": seen.size,
        "dice": dice,
        "counts": game.dice_wanted if seen.earlier else dice_accepted(game),
        "owners": rivals,
        "guess": guess,
        "fallen": [f"fallen {name}" for name in rivals] or ["fallen"],
    }


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "!")) else ".")


def _doubts(seen: Sighting, game: Game) -> tuple[str, ...]:
    if not game.dice_wanted:
        return (f"This was thrown too soon. {game.prompt} Does it count then?",)
    if seen.kind == "fallen" and game.fallen_costs:
        return ("A die rolled out of view. Did it fall off the table?",)
    if seen.kind != "throw":
        return ()
    if seen.remarks:
        return seen.remarks
    if short := _short_by(seen, game):
        return (f"{count_dice(short)} {'is' if short == 1 else 'are'} missing: off the table?",)
    if len(seen.dice) not in dice_accepted(game):
        return (f"This throw is of {count_dice(*game.dice_wanted)}; {len(seen.dice)} were seen.",)
    if any(die.value not in range(1, 7) for die in seen.dice):
        return ("A die could not be read.",)
    return ()


def _short_by(seen: Sighting, game: Game) -> int:
    accepted, found = dice_accepted(game), len(seen.dice)
    if seen.kind != "throw" or found in accepted:
        return 0
    return min((number - found for number in accepted if number > found), default=0)


def _order_unclear(seen: Sighting, first_half: Sighting | None, middle: float) -> bool:
    """Rivals' dice are told apart by their half of the tray, or else by which came first."""
    if seen.kind != "throw" or len(set(seen.guesses)) < 2:
        return False
    if first_half and seen.earlier:
        # The second rival may have thrown into their own half first.
        sides = _side(first_half, first_half.dice[0], middle), _side(seen, seen.dice[0], middle)
        return sides == ("right", "left")
    return [_side(seen, die, middle) for die in seen.dice] != ["left", "right"]


def _side(seen: Sighting, die: SeenDie, middle: float) -> str | None:
    if not seen.size:
        return None
    left, _, right, _ = die.box
    return "left" if (left + right) / 2 < middle * seen.size[0] else "right"
