"""What a change at a station means in DICE: a move if the camera is sure, and else a question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rules.dice import PLACES, DiceGame, Piece
from vision.reader.outputs import KINDS
from vision.stacking.build import CERTAIN, TOP, Standing
from vision.stacking.changes import Change
from vision.stacking.own_dice import OwnDice

NOTHING = "discard"
MATCHING = 50  # before looking, the odds of the wanted kind against any one other
LEADERS_KIND = 0.8  # the probability from which the kind of the leader's die is called unasked


@dataclass(frozen=True)
class Call:
    moves: tuple[str, ...]  # the likeliest first
    question: str | None = None


def order(game: DiceGame, orders: Sequence[Sequence[int]]) -> Call:
    """For one order, or for several that the fingers left in doubt."""
    moves = tuple("order " + ", ".join(game.names[player] for player in each) for each in orders)
    return Call(moves, "The fingers were unclear. What is the order?" if orders[1:] else None)


def placement(game: DiceGame, die: Standing, own: OwnDice) -> Call:
    """For a die at the station whose turn it is, whose player has added the `own` dice so far."""
    wanted, name = game.wanted, game.thrower
    odds = np.ones(len(KINDS)) if die.kinds is None else die.kinds * own.odds(die)
    if wanted:
        odds[KINDS.index(wanted.kind)] *= MATCHING
    chance, kinds = odds.max() / odds.sum(), [KINDS[each] for each in np.argsort(-odds)]
    moves = [f"place {kind} {die.place} {die.fit or ''}".strip() for kind in kinds]
    if die.chance < CERTAIN:
        question = f"The camera cannot make it out. Did {name} add a die {PLACES[die.place]}?"
        return Call(_with_the_rest(game, moves), question)
    is_fit = die.fit is None or (die.fit == "touching" and game.lap == 1)
    if game.strict and not (is_fit and wanted in (None, (kinds[0], die.place))):
        right = f"place {wanted.kind} {wanted.place}" if wanted else f"place {kinds[0]} {die.place}"
        # The wrong die would put the player out, so it is the guess only when it is plain.
        is_plain = chance > CERTAIN or bool(wanted and wanted.place != die.place)
        both = (moves[0], right) if is_plain else (right, moves[0])
        return Call(both, f"{name}'s die looks wrong. Is it?")
    may_be_top = wanted.place == TOP if wanted else game.lap > 1
    if may_be_top and die.is_crooked and not game.calling:
        question = f"Did {name}'s die slide off the top?"
        return Call(_with_the_rest(game, moves[:1]), question)
    if wanted and wanted.place != die.place:
        return Call((moves[0],))  # in the wrong place, any kind is wrong
    if die.is_crooked and die.fit is None and game.lap > 1:
        question = f"Does {name}'s die sit against the full face?"
        return Call(_with_the_rest(game, [moves[0], f"{moves[0]} touching"]), question)
    if chance > (CERTAIN if wanted and wanted.kind != kinds[0] else LEADERS_KIND):
        return Call((moves[0],))
    return Call(_with_the_rest(game, moves), f"Which die did {name} add {PLACES[die.place]}?")


def palm(game: DiceGame, change: Change) -> Call:
    if change.sure:
        return Call((game.no_die_move,))
    moves = [game.no_die_move] if change.likely else [NOTHING, game.no_die_move]
    return Call(_with_the_rest(game, moves), f"Was that {game.thrower}'s palm, for no die?")


def dropped(game: DiceGame, change: Change) -> Call:
    fell = f"fell {game.thrower}"
    moves = [fell] if change.likely else [NOTHING, fell]
    return Call(_with_the_rest(game, moves), f"Did a die fall off {game.thrower}'s tower?")


def fall(game: DiceGame, players: Sequence[int], change: Change) -> Call:
    """For the towers of players who are still in the build."""
    names = [game.names[player] for player in players]
    fell, is_bump = [f"fell {name}" for name in names], change.kind == "bump"
    moves = ["bump", *fell] if is_bump else [*fell, "bump"]
    if change.sure:
        return Call((moves[0],))
    if game.turn in players:  # it may be a new top die that makes the tower look so different
        moves += _placements(game, TOP)
    question = "Was the table bumped?" if is_bump else f"Did {names[0]}'s tower fall?"
    return Call((*moves, NOTHING) if change.likely else (NOTHING, *moves), question)


def moved(game: DiceGame, player: int) -> Call:
    name = game.names[player]
    if game.strict:
        return Call((NOTHING, f"moved {name}"), f"Did {name}'s anchor move?")
    return Call((f"moved {name}",))


def last_at(build: Sequence[Piece], places: Iterable[str]) -> list[Piece]:
    """The latest dice of a build that stand at these places, in the order of building."""
    left, pieces = list(places), []
    for piece in reversed(build):
        if piece.place in left:
            left.remove(piece.place)
            pieces.append(piece)
    return pieces[::-1]


def _placements(game: DiceGame, place: str) -> list[str]:
    if game.wanted:
        return [f"place {game.wanted.kind} {game.wanted.place}"]
    return [f"place {kind} {place}" for kind in KINDS]


def _with_the_rest(game: DiceGame, moves: Iterable[str]) -> tuple[str, ...]:
    """These moves, and then whatever else the player whose turn it is may have done."""
    moves = list(moves)
    has_place = any(move.startswith("place") for move in moves)
    placed = _placements(game, TOP) if game.wanted or not has_place else []
    fell = [] if game.calling else [f"fell {game.thrower}"]
    return tuple(dict.fromkeys([*moves, *placed, *fell, game.no_die_move, NOTHING]))
