"""What the camera saw at a station where dice are placed: whether it fits, and what to ask."""

import re
from collections.abc import Iterable
from contextlib import suppress

from pi_app.storage.sighting import Sighting
from pi_app.table.questions import Question
from rules.game import Game
from rules.moves import KIND, Misplaced, Move, OpenMove, Refused, parse

DISCARD = "discard"
NOTHING = {"fell": "Nothing fell: every die is there", "place": "No die was added"}


def out_of_turn(move: Move, seen: Sighting, game: Game) -> bool:
    """A placement names nobody, so the rules alone would credit it to the wrong player."""
    return game.in_turn(move) and seen.player not in (None, game.turn)


def candidates(seen: Sighting, game: Game) -> list[str]:
    """The sighting's moves that could have happened in this game, wrong placements included."""
    fitting = []
    for text in seen.moves if seen.build == game.stage else ():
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


def placed_too_soon(seen: Sighting, game: Game) -> bool:
    placed = any(move.startswith("place") for move in seen.moves)
    return placed and seen.build == game.stage and seen.player not in (None, game.turn)


def settles(move: Move, seen: Sighting, game: Game) -> bool:
    """Whether a move settles the question, when its maker has not said so."""
    offered = [parse(text) for text in candidates(seen, game)]
    return any(
        each.word == move.word and game.maker_of(each) == game.maker_of(move) for each in offered
    )


def foresee(game: Game, waiting: Iterable[Sighting]) -> Game:
    """The game as it would be if every best guess were right."""
    for seen in waiting:
        for guess in candidates(seen, game)[:1]:
            with suppress(Refused):  # a wrong placement, or nothing, leaves it as it was
                game = game.play(parse(guess))
    return game


def answers(seen: Sighting, game: Game) -> list[OpenMove]:
    """The likeliest first."""
    moves = [parse(text) for text in dict.fromkeys([*candidates(seen, game), DISCARD])]
    words = {move.word for move in moves}
    nothing = next((NOTHING[word] for word in NOTHING if word in words), "Nothing happened")
    return [
        OpenMove(
            str(move),
            nothing if move.word == DISCARD else game.label(move),
            None if move.word == DISCARD else game.maker_of(move),
            group="answer",
            question=seen.id,
        )
        for move in moves
    ]


def question_json(seen: Sighting, game: Game) -> Question:
    choices = answers(seen, game)
    return {
        "id": seen.id,
        "kind": "choice",
        "text": " ".join(seen.doubts),
        "player": game.thrower if seen.player is None else game.names[seen.player],
        "picture": seen.picture_url,
        "size": seen.size,
        "dice": [{"box": seen.box, "doubt": seen.doubts[0]}] if seen.box else [],
        "choices": [
            {"move": each.move, "words": each.words, "kind": _kind(each)} for each in choices
        ],
        "guess": choices[0].move,
    }


def _kind(choice: OpenMove) -> str | None:
    found = re.search(KIND, choice.words) if choice.move.startswith("place") else None
    return found[0] if found else None
