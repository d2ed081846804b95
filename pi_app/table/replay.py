"""From a game's rows in the journal back to the game. Damage costs only the moves from there on.

Only what a stored row can really do wrong is caught here. Any other error is ours: it stops the
table from opening, and leaves the journal as it was.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from pi_app.storage.entries import DROPPED
from pi_app.storage.journal import Journal, SavedGame, SavedMove, SavedResult, decoded
from pi_app.table.inputs import Loaded
from pi_app.table.state import NumberedGame
from rules import catalogue
from rules.game import Game
from rules.history import Amendment, History, Unplayable, insists
from rules.moves import Move, Refused, of_kinds, parse, parse_throw
from rules.options import is_settled


def load(journal: Journal, saved: SavedGame) -> Loaded | None:
    """None if not even the game's opening can be read."""
    opening = opening_of(journal, saved)
    return replay(saved, opening, journal.standing_moves(saved.id)) if opening else None


def opening_of(journal: Journal, saved: SavedGame) -> Game | None:
    """A rematch from before format 3 takes its players from the end of the game before it."""
    earlier = []
    while not saved.opening and (previous := journal.latest_game(saved.match, before=saved.id)):
        earlier.append(saved := previous)
    text = saved.opening or f"[{saved.players}, {saved.options}]"
    found, rules = decoded(text, tuple[list[str], dict[str, str]]), catalogue.GAMES.get(saved.name)
    if not (found and rules and len(found[0]) >= rules.fewest_players):
        return None
    players, options = found
    if not is_settled(rules.offered, options):
        return None
    try:
        game = rules.opening(players, options)
    except Refused:
        return None
    for each in reversed(earlier):
        game = replay(each, game, journal.standing_moves(each.id)).game.game
        game = game.opening(game.players, game.options)
    return game


def replay(saved: SavedGame, opening: Game, standing: Sequence[SavedMove]) -> Loaded:
    rows = [row for row in standing if row.number]  # without the rematch that opened it
    kept, damage = rows, None
    while True:
        try:
            history = History.of(opening, _history(opening, kept))
            break
        except Unplayable as why:
            kept = [row for row in kept if row.number in range(1, why.position + 1)]
            damage = (
                f"Move {why.position + 1} of this game of {opening.title} is damaged in the "
                "journal, so it and the moves after it are left out."
            )
    if not damage and saved.result is not None and not _agrees(saved.result, history.game):
        damage = (
            f"This game of {opening.title} is damaged in the journal: its moves no longer "
            "give the scores that were announced. Check them against their pictures."
        )
    lost = () if kept is rows else tuple(sorted(set(rows) - set(kept), reverse=True))
    return Loaded(NumberedGame(saved.id, saved.match, history), lost, damage)


def _agrees(text: str, game: Game) -> bool:
    """A result from before format 4 lacks the players who had left."""
    told, result = decoded(text, SavedResult), game.result()
    return (
        told is not None
        and told["scores"].keys() >= set(game.players)
        and told["scores"].items() <= result["scores"].items()
        and (told["over"], told["winner"], told["moves"])
        == (result["over"], result["winner"], result["moves"])
    )


def _history(opening: Game, rows: Sequence[SavedMove]) -> list[Move | Amendment]:
    history: list[Move | Amendment] = []
    moves: list[Move] = []
    for row in rows:
        is_earlier = row.number in range(1, len(moves) + 1)
        try:
            move = _stored(row.move, row.edition)
            if move.word == "correct" and is_earlier:
                history.append(amendment := _amendment(row, opening, history, moves))
                moves[amendment.position] = amendment.throw
                del moves[len(moves) - amendment.dropped :]
            elif move.word == DROPPED and is_earlier and isinstance(last := history[-1], Amendment):
                history[-1] = last._replace(dropped=last.dropped + 1)
                moves.pop()
            elif row.number == len(moves) + 1 and move.word != "rematch":
                history.append(move)
                moves.append(move)
            else:
                raise Unplayable(len(moves))
        except Refused:
            raise Unplayable(row.number - 1 if is_earlier else len(moves)) from None
    return history


def _amendment(
    row: SavedMove, opening: Game, history: Sequence[Move | Amendment], moves: Sequence[Move]
) -> Amendment:
    position = row.number - 1
    if row.throw:
        return Amendment(position, _stored(row.throw, row.edition), 0)
    # Before format 3 only the typed words were stored. Mostly they say enough.
    typed, kinds = parse(row.move), moves[position].kinds
    words = typed.rest.split()[1 : -1 if insists(typed) else None]
    throw, dropped = parse_throw(" ".join(words)), 0
    if not (kinds or opening.only_kind):
        kinds = next(History.of(opening, history).played(row.number, row.number)).game.kinds
    amendment = Amendment(position, replace(of_kinds(throw, kinds), edition=row.edition), dropped)
    if insists(typed):
        try:
            History.of(opening, [*history, amendment])
        except Unplayable as why:
            dropped = len(moves) - max(why.position, row.number)
    return amendment._replace(dropped=dropped)


@lru_cache(maxsize=1024)  # so that a long game holds each distinct move once
def _stored(text: object, edition: object) -> Move:
    if not (isinstance(text, str) and isinstance(edition, int)):
        raise Refused("That is not a move.")
    return replace(parse(text), edition=edition)
