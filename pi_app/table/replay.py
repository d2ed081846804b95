"""From a game's rows in the journal back to the game. Damage costs only the moves from there on."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pi_app.storage.journal import Journal, SavedGame, SavedMove
from rules import catalogue
from rules.game import Game
from rules.match import Amendment, Match, Unplayable, insists
from rules.moves import THROW, Move, of_kinds, parse, parse_throw

DROPPED = "dropped"  # the row for a move that a correction took away
SPOILT = (ValueError, LookupError, TypeError, AttributeError)  # what a damaged row may raise


class Replay(NamedTuple):
    match: Match
    lost: list[SavedMove]  # the rows that had to be left out
    damage: str | None


def load(journal: Journal, saved: SavedGame) -> tuple[Game, list[SavedMove]]:
    """What `replay` needs. Raises one of `SPOILT` if not even the game's opening can be read."""
    return _opening(journal, saved), journal.standing_moves(saved.id)


def replay(opening: Game, standing: Sequence[SavedMove]) -> Replay:
    rows = [row for row in standing if row.number]  # without the rematch that opened it
    kept, damage = rows, None
    while True:
        try:
            match = Match.resumed(opening, _history(opening, kept))
        except Unplayable as why:
            kept = [row for row in kept if row.number <= why.position]
            damage = (
                f"Move {why.position + 1} of this game of {opening.title} is damaged in the "
                "journal, so it and the moves after it are left out."
            )
        else:
            return Replay(match, sorted(set(rows) - set(kept), reverse=True), damage)


def _opening(journal: Journal, saved: SavedGame) -> Game:
    """A rematch from before format 3 takes its players from the end of the game before it."""
    earlier = []
    while not saved.opening and (previous := journal.latest_game(saved.match, before=saved.id)):
        earlier.append(saved := previous)
    players, options = json.loads(saved.opening or f"[{saved.players}, {saved.options}]")
    game = catalogue.GAMES[saved.name].opening(players, options)
    for each in reversed(earlier):
        game = replay(game, journal.standing_moves(each.id)).match.game.play(Move("rematch"))
    return game


def _history(opening: Game, rows: Sequence[SavedMove]) -> list[Move | Amendment]:
    history: list[Move | Amendment] = []
    moves: list[Move] = []
    for row in rows:
        try:
            move = _stored(row.move, row.edition)
            if move.word == "correct":
                history.append(amendment := _amendment(row, opening, history, moves))
                moves[amendment.position] = amendment.throw
                del moves[len(moves) - amendment.dropped :]
            elif move.word == DROPPED and isinstance(last := history[-1], Amendment):
                history[-1] = last._replace(dropped=last.dropped + 1)
                moves.pop()
            elif row.number == len(moves) + 1 and move.word != "rematch":
                history.append(move)
                moves.append(move)
            else:
                raise Unplayable(len(moves))
        except SPOILT:
            raise Unplayable(min(row.number - 1, len(moves))) from None
    return history


def _amendment(
    row: SavedMove, opening: Game, history: Sequence[Move | Amendment], moves: Sequence[Move]
) -> Amendment:
    position = row.number - 1
    if row.throw:
        return Amendment(position, _stored(row.throw, row.edition), 0)
    # Before format 3 only the typed words were stored. Mostly they say enough.
    typed, kinds = parse(row.move), moves[position].kinds
    if insists(typed) or not (kinds or opening.only_kind):
        step = Match.resumed(opening, history).prepare(row.move)
        throw, dropped = step.tail[0], len(moves) - position - len(step.tail)
    else:
        throw, dropped = of_kinds(parse_throw(typed.rest.partition(" ")[2]), kinds), 0
    return Amendment(position, Move(THROW, throw.dice, "", throw.kinds, row.edition), dropped)


@lru_cache(maxsize=1024)  # so that a long game holds each distinct move once
def _stored(text: str, edition: int) -> Move:
    return replace(parse(text), edition=int(edition))
