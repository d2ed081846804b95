"""What the camera saw at a DICE station: whether it fits the game, and what to ask about it."""

from collections.abc import Iterable
from contextlib import suppress

from pi_app.storage.sighting import Sighting
from rules.dice import APART, IN_TURN, TOUCHING, DiceGame, Misplaced, parse_placement
from rules.moves import Move, Refused, parse

DISCARD = "discard"
FITS = {None: "", TOUCHING: ", not against the full face", APART: ", not touching"}


def out_of_turn(move: Move, seen: Sighting, game: DiceGame) -> bool:
    """A placement names nobody, so the rules alone would credit it to the wrong player."""
    return move.word in IN_TURN and seen.player not in (None, game.turn)


def candidates(seen: Sighting, game: DiceGame) -> list[str]:
    """The sighting's moves that could have happened in this game, wrong placements included."""
    fitting = []
    for text in seen.moves if seen.build == game.build else ():
        try:
            move = parse(text)
            if out_of_turn(move, seen, game):
                continue
            with suppress(Misplaced):
                if move.word != DISCARD:
                    game.play(move)
        except Refused:
            continue
        fitting.append(str(move))
    return [] if fitting == [DISCARD] else fitting


def placed_too_soon(seen: Sighting, game: DiceGame) -> bool:
    placed = any(move.startswith("place") for move in seen.moves)
    return placed and seen.build == game.build and seen.player not in (None, game.turn)


def answers(move: Move, seen: Sighting, game: DiceGame) -> bool:
    """Whether a move settles the question, when its maker has not said so."""
    offered = [parse(text) for text in candidates(seen, game)]
    return any(
        each.word == move.word and game.maker_of(each) == game.maker_of(move) for each in offered
    )


def foresee(game: DiceGame, waiting: Iterable[Sighting]) -> DiceGame:
    """The game as it would be if every best guess were right."""
    for seen in waiting:
        for guess in candidates(seen, game)[:1]:
            with suppress(Refused):  # a wrong placement, or nothing, leaves it as it was
                game = game.play(parse(guess))
    return game


def question_json(seen: Sighting, game: DiceGame) -> dict[str, object]:
    moves = list(dict.fromkeys([*candidates(seen, game), DISCARD]))
    return {
        "id": seen.id,
        "kind": "choice",
        "text": " ".join(seen.doubts),
        "player": game.thrower if seen.player is None else game.names[seen.player],
        "picture": seen.picture_url,
        "size": seen.size,
        "dice": [{"box": seen.box, "doubt": seen.doubts[0]}] if seen.box else [],
        "choices": [_choice(parse(move), game) for move in moves],
        "guess": moves[0],
    }


def _choice(move: Move, game: DiceGame) -> dict[str, object]:
    if move.word == "place":
        piece, fit = parse_placement(move.rest)
        return {"move": str(move), "words": f"A{str(piece)[1:]}{FITS[fit]}", "kind": piece.kind}
    player = game.maker_of(move)
    words = {
        DISCARD: "Nothing happened",
        "fell": f"{player}'s tower fell",
        "moved": f"{player}'s anchor moved",
        "bump": "The table was bumped",
        "no-die": f"{player} has no such die",
        "pass": f"{player} passes",
    }
    text = words.get(move.word, f"{move.word.capitalize()} {move.rest}".strip())
    return {"move": str(move), "words": text, "kind": None}
