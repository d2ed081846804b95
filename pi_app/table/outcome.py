"""What a step comes to, and the small changes that steps are built from."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, Self

from pi_app.storage.database import as_json
from pi_app.storage.entries import (
    Action,
    Entry,
    Forget,
    NewCall,
    NewGame,
    NewMatch,
    NewResult,
    Note,
)
from pi_app.storage.journal import SavedMove
from pi_app.storage.sighting import Sighting
from pi_app.table.inputs import Loaded
from pi_app.table.state import Backlog, Change, NumberedGame, TableState, differences
from rules.game import Event, Game
from rules.history import History
from rules.moves import Move

CHANGES_KEPT = 3  # for telling a late tap what came first


class Report(NamedTuple):
    """One thing to announce. A tap or a sighting may set off several."""

    state: TableState
    events: tuple[Event, ...] = ()
    happened: str | None = None  # in words that can follow "Undo"
    answered: tuple[Sighting, Move | None] | None = None  # None for an answer that was undone


class Outcome(NamedTuple):
    """Each method gives a new outcome, with one more change."""

    before: TableState
    state: TableState
    entries: tuple[Entry, ...] = ()
    reports: tuple[Report, ...] = ()
    undoable: bool = True

    @property
    def game(self) -> Game:
        """The game that the camera's throws go to."""
        return self.state.playing.game

    @property
    def backlog(self) -> Backlog:
        return self.state.pending.backlog

    def change(self, **fields: Any) -> Self:
        return self._replace(state=replace(self.state, **fields))

    def pend(self, **fields: Any) -> Self:
        return self.change(pending=replace(self.state.pending, **fields))

    def write(self, *entries: Entry) -> Self:
        return self._replace(entries=self.entries + entries)

    def beyond_undo(self) -> Self:
        return self._replace(undoable=False)

    def forget_actions(self) -> Self:
        return self.write(Forget("actions")).change(undo=None).beyond_undo()

    def drop_last_action(self) -> Self:
        return self.write(Forget("the last action")).change(undo=None).beyond_undo()

    def warn(self, words: str) -> Self:
        return self.change(messages=self.state.messages.warning(words))

    # Games and their calls.

    def begin(self, game: Game, rematch_of: int | None = None) -> tuple[Self, NumberedGame]:
        """Give a game its numbers. It is not yet on the table."""
        out, match, options = self._count("game"), rematch_of, dict(game.options)
        if match is None:
            match = self.state.last_match + 1
            out = out.change(last_match=match).write(
                NewMatch(match, game.name, game.players, options)
            )
        begun = NumberedGame(out.state.counters.game, match, History.of(game))
        opening = None if rematch_of is None else (game.players, options)
        return out.write(NewGame(begun.id, match, opening))._note_result(begun), begun

    def call(self, game: int, number: int, move: str, **about: Any) -> Self:
        out = self._count("call")
        return out.write(NewCall(out.state.counters.call, game, number, move, **about))

    def retract(self, row: SavedMove, game: Game, say: str, source: str) -> Self:
        about = {"player": game.thrower, "say": say, "source": source, "undoes": row.id}
        return self.call(row.game, row.number, "undo", **about)

    def go_on(self, numbered: NumberedGame, history: History) -> Self:
        """One of the table's games has come to this."""
        numbered = NumberedGame(numbered.id, numbered.match, history)
        which = "main" if numbered.id == self.state.main.id else "aside"
        return self.change(**{which: numbered})._note_result(numbered)

    def mend(self, loaded: Loaded | None) -> Self:
        """Tell of a loaded game's damage, and retract the moves that would not replay."""
        if not (loaded and loaded.damage):
            return self
        out = self.warn(loaded.damage).forget_actions()._count("revision")
        for row in loaded.lost:
            out = out.retract(row, loaded.game.game, loaded.damage, "journal")
        return out._note_result(loaded.game)

    # Announcing.

    def tell(
        self,
        notice: str | None,
        *events: Event,
        happened: str | None = None,
        move: str | None = None,
    ) -> Self:
        """Announce a change to the game, under a new revision if there really was one."""
        out, state = self, self.state
        told = self.reports[-1].state if self.reports else self.before
        if happened or (state.counters.call, state.backlog) != (told.counters.call, told.backlog):
            out = out._count("revision")
            change = Change(out.state.counters.revision, happened, move)
            out = out.change(changes=(*state.changes, change)[-CHANGES_KEPT:])
        if state.messages.hint and (move or "").startswith("rename"):  # which puts nothing right
            return out.report(*events, happened=happened)
        return out.remark(notice, *events, happened=happened)

    def remark(self, notice: str | None, *events: Event, happened: str | None = None) -> Self:
        """Announce, with this notice in place of every passing message."""
        game, messages, hint = self.state.main.game, self.state.messages, None
        for event in events:
            if event.kind == "put-right":
                hint = game.turn if event.player is None else event.player, notice or game.say
        out = self
        if (messages.notice, messages.hint, messages.count) != (notice, hint, None):
            out = self.change(messages=replace(messages, notice=notice, hint=hint, count=None))
        return out.report(*events, happened=happened)

    def report(self, *events: Event, happened: str | None = None) -> Self:
        out, game, switches = self, self.state.main.game, self.state.switches
        if game.silent and not game.over and not switches.silent:
            out = self.change(switches=replace(switches, silent=True))
        return out._replace(reports=(*self.reports, Report(out.state, events, happened)))

    def answering(self, seen: Sighting, answer: Move | None) -> Self:
        """The last report is of a player's word on what the camera saw."""
        *earlier, last = self.reports
        return self._replace(reports=(*earlier, last._replace(answered=(seen, answer))))

    def finished(self) -> Self:
        """Add the notes that have changed, and the way back."""
        state, before = self.state, self.before
        pending = differences(state.pending, before.pending)
        notes = pending | differences(state.switches, before.switches)
        if state.changes != before.changes:
            _, happened, move = state.changes[-1]
            notes["latest"] = {"happened": happened, "move": move}
        if state.main.match != before.main.match:
            notes["match"] = state.main.match
        out = self.write(*(Note(*note) for note in notes.items()))
        words = next((each.happened for each in self.reports if each.happened), None)
        if not (words and self.undoable):
            return out
        was = {name: getattr(before.pending, name) for name in pending}
        action = Action(words, before.counters.call, as_json(was))
        return out.write(action).change(undo=action)

    def _count(self, what: Literal["call", "game", "revision"]) -> Self:
        return self.change(counters=self.state.counters.next(what))

    def _note_result(self, numbered: NumberedGame) -> Self:
        game, call = numbered.game, self.state.counters.call
        return self.write(NewResult(numbered.id, game.result(), dict(game.options), call))
