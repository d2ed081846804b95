"""Whether a throw can be scored unasked, and what to ask the players if not."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NotRequired, TypedDict

from pi_app.storage.sighting import SeenDie, Sighting
from pi_app.table import kept_dice
from rules.game import Game
from rules.moves import FACES, THROW, Move, OpenMove, parse
from rules.words import count_dice, listed
from vision.events import Outline

WHOSE_DIE = "Whose die is whose?"
TOO_SOON = "This was thrown too soon. Does it count?"


class AskedDie(TypedDict):
    box: Sequence[int] | None
    doubt: str | None
    kind: NotRequired[str]
    value: NotRequired[int | None]
    likely: NotRequired[list[int]]


class Choice(TypedDict):
    move: str
    words: str
    kind: NotRequired[str | None]  # of the die that is placed


class Question(TypedDict):
    id: str
    kind: str
    picture: str | None
    size: Sequence[int]
    dice: list[AskedDie]
    text: str | None
    guess: str | None
    player: NotRequired[str]
    choices: NotRequired[list[Choice]]
    counts: NotRequired[Sequence[int]]
    faces: NotRequired[Mapping[str, Sequence[int]]]
    owners: NotRequired[list[str]]
    fallen: NotRequired[list[str]]
    answers: NotRequired[list[Choice]]


class Glance(TypedDict):
    """A throw that waits, or is on offer."""

    id: str
    dice: list[int | None]
    kinds: list[str]
    picture: str | None
    size: Sequence[int]
    boxes: list[Sequence[int]]


def dice_accepted(game: Game) -> tuple[int, ...]:
    """How many dice may arrive together. Rivals may throw one after the other."""
    return (1, *game.dice_wanted) if game.rivals else game.dice_wanted


def tray_middle(outline: Outline | None) -> float:
    """Where the tray's halves meet, as a fraction of the picture's width."""
    across = [x for x, _ in outline] if outline else [0.0, 1.0]
    return (min(across) + max(across)) / 2


def examine(
    seen: Sighting, game: Game, first_half: Sighting | None, middle: float, again: int = 0
) -> Sighting:
    """Hold a sighting against the game whose next throw it is, and note every doubt.

    `again` is the size of the throw before, if that did not count.
    """
    if first_half and len(seen.dice) == 1 and seen.kind == "throw":
        seen = replace(seen, earlier=first_half.dice[0].value)
    if game.keeps_dice:
        seen = kept_dice.with_held(seen, game)
    doubts = _doubts(seen, game)
    if game.keeps_dice and game.dice_wanted and seen.kind == "throw":
        doubts += kept_dice.doubts(seen, game, again)
    if not doubts and game.rivals and _order_unclear(seen, first_half, middle):
        doubts = (WHOSE_DIE,)
    return replace(seen, doubts=doubts)


def best_guess(seen: Sighting, game: Game) -> str | None:
    """The move that a sighting most likely stands for."""
    if not game.dice_wanted:
        return None
    if _is_unclear_what_was_kept(seen, game):
        return None
    if seen.kind == "fallen" or _short_by(seen, game) or _has_lost_one(seen, game):
        return None if game.rivals else "fallen"  # in a roll-off only the players know whose
    return (seen.kind == "throw" and _as_throw(seen, game)) or "void"


def overruling_guess(seen: Sighting, game: Game) -> str | None:
    if seen.held and len(kept_dice.choices(seen, game)) != 1:
        return None
    return _as_throw(replace(seen, dice=tuple(map(_if_showing, seen.dice))), game)


def kinds_meant(seen: Sighting, game: Game) -> list[str]:
    """The kinds of an answer that gives only values. Empty in a game of d6."""
    return game.kinds_meant([die.kind for die in seen.dice])


def answers(seen: Sighting, game: Game) -> list[OpenMove]:
    """The answers that need no dice to be chosen."""
    moves = [each for each in game.open_moves() if parse(each.move).word in ("fallen", "void")]
    if _more_to_come(seen, game) and (dice := _as_throw(seen, game)):
        moves.insert(0, OpenMove(dice, "More to come"))
    moves.append(OpenMove("discard", "Not a throw"))
    return [each._replace(group="answer", question=seen.id) for each in moves]


def question_json(seen: Sighting, game: Game) -> Question:
    guess = best_guess(seen, game)
    rivals = [game.names[player] for player in game.rivals]
    text, others = " ".join(map(sentence, seen.doubts)), answers(seen, game)
    text = text if game.dice_wanted else f"{TOO_SOON} First: {game.prompt}"
    question: Question = {
        **_throw_json(seen, game, text, guess),
        "player": game.maker_of(parse(guess)) if guess else game.thrower,
        "owners": rivals,
        "fallen": [each.move for each in others if each.move.startswith("fallen")],
        "answers": [{"move": each.move, "words": each.words} for each in others],
    }
    if seen.doubts == (kept_dice.WHICH_KEPT,):
        question["choices"] = [{"move": e.move, "words": e.words} for e in kept_answers(seen, game)]
    return question


def kept_answers(seen: Sighting, game: Game) -> list[OpenMove]:
    """One for each set of dice that may have been kept, if that is all that is in doubt."""
    fitting = kept_dice.choices(seen, game) if seen.doubts == (kept_dice.WHICH_KEPT,) else []
    return [
        OpenMove(move, f"Kept {listed(map(str, kept))}", game.thrower, None, "answer", seen.id)
        for kept in fitting
        if (move := _as_throw(replace(seen, held=kept), game))
    ]


def glance_json(seen: Sighting) -> Glance:
    return {
        "id": seen.id,
        "dice": seen.guesses,
        "kinds": [die.kind for die in seen.dice],
        "picture": seen.picture_url,
        "size": seen.size,
        "boxes": [die.box for die in seen.dice],
    }


def void_json(seen: Sighting, game: Game) -> Question:
    dice = tuple(replace(_if_showing(die), doubt=_askew(die) or die.doubt) for die in seen.dice)
    return _throw_json(replace(seen, dice=dice), game, why_void(seen), overruling_guess(seen, game))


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


def _strangers(seen: Sighting, game: Game) -> list[SeenDie]:
    return [die for die in seen.dice if game.only_kind not in (None, die.kind)]


def _as_throw(seen: Sighting, game: Game) -> str | None:
    values = [value for value in seen.guesses if value is not None]
    whole = len(values) == len(seen.guesses) and _size(seen) in dice_accepted(game)
    if not whole or _strangers(seen, game) or game.misfit([die.kind for die in seen.dice]):
        return None
    return str(Move(THROW, tuple(values), kinds=tuple(kinds_meant(seen, game))))


def _throw_json(seen: Sighting, game: Game, text: str | None, guess: str | None) -> Question:
    only = game.only_kind
    dice = [_die_json(die, only) for die in seen.dice]
    if seen.earlier:
        dice.insert(0, _die_json(SeenDie("d6", seen.earlier, (), (), None), only))
    doubt = None if not seen.held or len(kept_dice.choices(seen, game)) == 1 else "was it kept?"
    dice[:0] = [_die_json(SeenDie("d6", value, (), (), doubt), only) for value in seen.held]
    return {
        "id": seen.id,
        "kind": "throw" if game.contest else "roll",
        "picture": seen.picture_url,
        "size": seen.size,
        "dice": dice,
        "counts": game.dice_wanted if seen.earlier else dice_accepted(game),
        "faces": {only: FACES[only]} if only else FACES,
        "text": text,
        "guess": guess,
    }


def _die_json(die: SeenDie, only: str | None) -> AskedDie:
    if only and die.kind != only:  # its number must not pass for that of another kind
        die = replace(die, kind=only, value=None, likely=(), doubt=f"looks like a {die.kind}")
    return {
        "kind": die.kind,
        "value": die.guess,
        "likely": die.faces,
        "box": die.box or None,
        "doubt": die.doubt,
    }


def _askew(die: SeenDie) -> str | None:
    return "lies on another" if die.level else "is cocked" if die.cocked else None


def _if_showing(die: SeenDie) -> SeenDie:
    """A covered die has no likely face, whatever the reader made of its side."""
    return die if die.value is not None or die.cocked else replace(die, likely=())


def _doubts(seen: Sighting, game: Game) -> tuple[str, ...]:
    if not game.dice_wanted:
        return (TOO_SOON,)
    if seen.kind == "fallen" and game.fallen_costs:
        return ("A die rolled out of view. Did it fall off the table?",)
    if seen.kind != "throw":
        return ()
    if strangers := _strangers(seen, game):
        kinds = listed(f"a {kind}" for kind in dict.fromkeys(die.kind for die in strangers))
        return (game.wrong_kinds(kinds),)
    if why := game.misfit([die.kind for die in seen.dice]):
        return (why,)
    if _more_to_come(seen, game):
        short = len(game.kinds_wanted) - len(seen.dice)
        missing = f"{count_dice(short)} {'is' if short == 1 else 'are'} missing. More to come?"
        return (missing, *dict.fromkeys(die.doubt for die in seen.dice if die.doubt))
    if seen.remarks:
        return seen.remarks
    if short := _short_by(seen, game):
        return (f"{count_dice(short)} {'is' if short == 1 else 'are'} missing: off the table?",)
    if _size(seen) not in dice_accepted(game):
        if game.in_play:
            return (game.wrong_number(len(seen.dice)),)
        wanted = game.dice_wanted
        sizes = f"at most {max(wanted)} dice" if len(wanted) > 2 else count_dice(*wanted)
        return (f"This throw is of {sizes}; {len(seen.dice)} were seen.",)
    if any(die.value not in FACES[die.kind] for die in seen.dice):
        return ("A die could not be read.",)
    return tuple(dict.fromkeys(die.doubt for die in seen.dice if die.doubt))


def _size(seen: Sighting) -> int:
    return len(seen.held) + len(seen.dice)


def _short_by(seen: Sighting, game: Game) -> int:
    """Dice that were kept are never missing."""
    accepted, found = dice_accepted(game), len(seen.dice)
    if seen.kind != "throw" or found in accepted or game.in_play:
        return 0
    return min((number - found for number in accepted if number > found), default=0)


def _more_to_come(seen: Sighting, game: Game) -> bool:
    """A roll that is small enough to be thrown at once has come short."""
    is_short = len(seen.dice) < min(game.dice_rolled, default=0)
    return seen.kind == "throw" and not game.contest and bool(seen.dice) and is_short


def _has_lost_one(seen: Sighting, game: Game) -> bool:
    return seen.kind == "throw" and game.keeps_dice and kept_dice.has_lost_one(seen)


def _is_unclear_what_was_kept(seen: Sighting, game: Game) -> bool:
    is_a_throw = seen.kind == "throw" and not _has_lost_one(seen, game)
    return is_a_throw and bool(seen.held) and len(kept_dice.choices(seen, game)) != 1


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
    if not (seen.size and die.box):
        return None
    left, _, right, _ = die.box
    return "left" if (left + right) / 2 < middle * seen.size[0] else "right"
