"""Whether a throw can be scored unasked, and what to ask the players if not."""

from dataclasses import replace

from pi_app.storage.sighting import SeenDie, Sighting
from rules.free_roll import FreeRoll
from rules.game import Game
from rules.moves import FACES, THROW, Move, parse
from rules.words import count_dice, listed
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
    return (seen.kind == "throw" and _as_throw(seen, game)) or "void"


def overruling_guess(seen: Sighting, game: Game) -> str | None:
    return _as_throw(replace(seen, dice=tuple(map(_if_showing, seen.dice))), game)


def kinds_meant(seen: Sighting, game: Game) -> list[str]:
    """The kinds of an answer that gives only values. Empty in a game of d6."""
    if not isinstance(game, FreeRoll):
        return []
    return [game.tested] if game.tested else [die.kind for die in seen.dice]


def question_json(seen: Sighting, game: Game) -> dict[str, object]:
    guess = best_guess(seen, game)
    rivals = [game.names[player] for player in game.rivals]
    return _throw_json(seen, game) | {
        "text": " ".join(map(sentence, seen.doubts)),
        "player": game.maker_of(parse(guess)) if guess else game.thrower,
        "owners": rivals,
        "guess": guess,
        "fallen": [f"fallen {name}" for name in rivals] or ["fallen"],
    }


def void_json(seen: Sighting, game: Game) -> dict[str, object]:
    dice = tuple(replace(_if_showing(die), doubt=_askew(die) or die.doubt) for die in seen.dice)
    shown = _throw_json(replace(seen, dice=dice), game)
    return shown | {"text": why_void(seen), "guess": overruling_guess(seen, game)}


def why_void(seen: Sighting) -> str | None:
    reasons = seen.remarks or dict.fromkeys(f"A die {why}" for why in map(_askew, seen.dice) if why)
    return " ".join(map(sentence, reasons)) or None


def practice(seen: Sighting) -> str | None:
    if seen.kind != "throw" or not seen.dice:
        return None
    values = listed("?" if die.value is None else str(die.value) for die in seen.dice)
    return f"Practice throw: {values}{' (not sure)' if seen.remarks else ''}."


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "!")) else ".")


def _only_kind(game: Game) -> str | None:
    """The one kind of die that the game takes, or None if it takes any."""
    return game.tested if isinstance(game, FreeRoll) else "d6"


def _strangers(seen: Sighting, game: Game) -> list[SeenDie]:
    return [die for die in seen.dice if _only_kind(game) not in (None, die.kind)]


def _as_throw(seen: Sighting, game: Game) -> str | None:
    values = [value for value in seen.guesses if value is not None]
    whole = len(values) == len(seen.guesses) and len(seen.dice) in dice_accepted(game)
    if not whole or _strangers(seen, game):
        return None
    return str(Move(THROW, tuple(values), kinds=tuple(kinds_meant(seen, game))))


def _throw_json(seen: Sighting, game: Game) -> dict[str, object]:
    only = _only_kind(game)
    dice = [_die_json(die, only) for die in seen.dice]
    if seen.earlier:
        dice.insert(0, _die_json(SeenDie("d6", seen.earlier, (), (), None), only))
    return {
        "id": seen.id,
        "kind": "roll" if isinstance(game, FreeRoll) else "throw",
        "picture": seen.picture_url,
        "size": seen.size,
        "dice": dice,
        "counts": game.dice_wanted if seen.earlier else dice_accepted(game),
        "faces": {only: FACES[only]} if only else FACES,
    }


def _die_json(die: SeenDie, only: str | None) -> dict[str, object]:
    if only and die.kind != only:  # its number must not pass for that of another kind
        die = replace(die, kind=only, value=None, likely=(), doubt=f"looks like a {die.kind}")
    shown = {"kind": die.kind, "value": die.guess, "likely": die.faces}
    return {**shown, "box": die.box or None, "doubt": die.doubt}


def _askew(die: SeenDie) -> str | None:
    return "lies on another" if die.level else "is cocked" if die.cocked else None


def _if_showing(die: SeenDie) -> SeenDie:
    """A covered die has no likely face, whatever the reader made of its side."""
    return die if die.value is not None or die.cocked else replace(die, likely=())


def _doubts(seen: Sighting, game: Game) -> tuple[str, ...]:
    if not game.dice_wanted:
        return (f"This was thrown too soon. {game.prompt} Does it count then?",)
    if seen.kind == "fallen" and game.fallen_costs:
        return ("A die rolled out of view. Did it fall off the table?",)
    if seen.kind != "throw":
        return ()
    if strangers := _strangers(seen, game):
        kinds = listed(f"a {kind}" for kind in dict.fromkeys(die.kind for die in strangers))
        if isinstance(game, FreeRoll):
            return (f"This looks like {kinds}, but {game.options['die']} is a {game.tested}.",)
        return (f"This throw has {kinds} in it, and {game.title} is played with d6.",)
    if seen.remarks:
        return seen.remarks
    if short := _short_by(seen, game):
        return (f"{count_dice(short)} {'is' if short == 1 else 'are'} missing: off the table?",)
    if len(seen.dice) not in dice_accepted(game):
        wanted = game.dice_wanted
        sizes = f"at most {max(wanted)} dice" if len(wanted) > 2 else count_dice(*wanted)
        return (f"This throw is of {sizes}; {len(seen.dice)} were seen.",)
    if any(die.value not in FACES[die.kind] for die in seen.dice):
        return ("A die could not be read.",)
    return tuple(dict.fromkeys(die.doubt for die in seen.dice if die.doubt))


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
