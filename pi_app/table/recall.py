"""Reads from the journal what steps need: the state to begin with, and the way back from it."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, TypeVar

import msgspec

from pi_app.storage.database import as_json
from pi_app.storage.entries import Action, Note
from pi_app.storage.journal import Journal, SavedGame, SavedMove, decoded
from pi_app.table.inputs import Loaded, Start, Tap, Undo
from pi_app.table.outcome import Outcome
from pi_app.table.replay import load
from pi_app.table.state import (
    Change,
    Messages,
    NumberedGame,
    Pending,
    Switches,
    TableState,
    parts_before,
)
from rules.free_roll import FreeRoll
from rules.game import Game, describe_throw
from rules.history import History, corrected_number
from rules.moves import THROW, Move, Refused, parse

Noted = TypeVar("Noted", Pending, Switches)


def resumed(journal: Journal, messages: Messages) -> Outcome:
    """The table as the journal left it. The entries mend any damage, or begin a new table."""
    blank = NumberedGame(0, -1, History.of(FreeRoll.start([])))
    messages = replace(messages, damage=journal.warning)
    state = TableState(blank, journal.counters, journal.last_match(), messages=messages)
    out, pending = _noted(Outcome(state, state), journal, Pending)
    out, switches = _noted(out, journal, Switches)
    latest = decoded(journal.note("latest"), dict[str, str | None]) or {}
    change = Change(journal.counters.revision, latest.get("happened"), latest.get("move"))
    out = out.change(pending=pending, switches=switches, changes=(change,))
    out = out._replace(before=out.state)

    match = decoded(journal.note("match"), int)
    saved = journal.latest_game(state.last_match if match is None else match)
    out, main = _loaded(out, journal, saved)
    if main is None:
        out, main = out.pend(**vars(Pending())).begin(blank.game)
    out = out.change(main=main)
    if out.state.pending.aside is not None and main.game.over:
        out, aside = _loaded(out, journal, journal.latest_game(out.state.pending.aside))
        out = out.change(aside=aside)
    if out.state.messages.damage:  # silence may have been on in what was lost
        out = out.change(switches=replace(switches, silent=True))
    return out.remark(out.state.messages.damage).finished()


def last_action(journal: Journal, state: TableState) -> Action | None:
    """What Undo would take back. With no action left, it goes on through what was there before."""
    if action := journal.last_action():
        return action
    backlog = state.backlog
    if backlog.throws or backlog.first_half:
        before = as_json({"backlog": backlog.without_newest()})
        return Action("the throw that is waiting", state.counters.call, before)
    rows = (journal.last_standing_move(game) for game in {state.main.id, state.playing.id})
    if (row := max(filter(None, rows), default=None)) is None:
        return None
    return Action(_describe(row), row.id - 1, as_json({"backlog": replace(backlog, void=None)}))


def undo(journal: Journal, state: TableState, source: str) -> Undo:
    if (action := state.undo) is None:
        return Undo(source, ())
    games = {state.main.id, state.playing.id}
    rows = [row for game in games for row in journal.standing_moves(game, action.after_call)]
    calls = tuple((row, journal.seen_in(row.id)) for row in sorted(rows, reverse=True))
    main = aside = None
    if any(row.number == 0 for row in rows):
        saved = journal.latest_game(state.main.match, before=state.main.id)
        main = load(journal, saved) if saved else None
    if (match := (parts_before(action) or {}).get("aside")) is not None:
        saved = journal.latest_game(match)
        aside = load(journal, saved) if saved else None
    return Undo(source, calls, main, aside)


def tap(journal: Journal, state: TableState, move: Move, source: str, question: str | None) -> Tap:
    if move.word != "correct":
        return Tap(move, source, question)
    number = corrected_number(move, state.main.game.moves)
    return Tap(move, source, question, journal.seen_at(state.main.id, number))


def start(journal: Journal, game: Game, test: SavedGame | None) -> Start:
    earlier: Loaded | None = load(journal, test) if test else None
    if earlier is None or not earlier.game.game.over:
        return Start(game, earlier)
    rows = [row for row in journal.standing_moves(earlier.game.id) if row not in earlier.lost]
    end = max((place for place, row in enumerate(rows) if row.move == "end"), default=0)
    return Start(game, earlier, tuple(reversed(rows[end:])))


def _noted(out: Outcome, journal: Journal, shape: type[Noted]) -> tuple[Outcome, Noted]:
    values: dict[str, Any] = {}
    for each in fields(shape):
        try:
            if (text := journal.note(each.name)) is not None:
                values[each.name] = msgspec.json.decode(text, type=each.type)
        except msgspec.DecodeError:
            out = out.warn(f"The journal's note of the {each.name} was damaged, and is left out.")
            out = out.write(Note(each.name, None))
    return out, shape(**values)


def _loaded(
    out: Outcome, journal: Journal, saved: SavedGame | None
) -> tuple[Outcome, NumberedGame | None]:
    if saved is None:
        return out, None
    if loaded := load(journal, saved):
        return out.mend(loaded), loaded.game
    words = f"The opening of game {saved.id} is damaged, so it cannot go on."
    return out.warn(words).forget_actions(), None


def _describe(row: SavedMove) -> str:
    """In words that can follow "Undo", for a move whose action is not in the journal."""
    with suppress(Refused):
        if (move := parse(str(row.move))).word == THROW:
            return describe_throw(row.player, move)
    return "the correction" if str(row.move).startswith("correct") else f"“{row.move}”"
