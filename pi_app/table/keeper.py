"""Keeps the game and its scene in the journal: each action is one transaction, and one Undo."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from pi_app.storage.journal import Action, Journal, SavedGame, SavedMove
from pi_app.storage.sighting import Sighting
from pi_app.table.ledger import Ledger, describe_row
from pi_app.table.replay import DROPPED, SPOILT
from pi_app.table.scene import NOTES, Moment, Scene
from rules.free_roll import FreeRoll
from rules.game import Event, Game
from rules.moves import Move, Refused


class Keeper:
    """Not safe across threads by itself: the table calls it under its lock."""

    def __init__(self, journal: Journal) -> None:
        """Resume. Called inside the journal's `saving`, since damage may need mending."""
        self._journal = journal
        self.scene = Scene()
        for name in NOTES:
            try:
                self.scene = self.scene.with_notes({name: journal.note(name)})
            except SPOILT:
                journal.warn_of_note(name)
                journal.set_note(name, None)
        self._aside: Ledger | None = None
        if main := Ledger.resume(journal, journal.latest_game(journal.note("match"))):
            self.main = main
            self._follow_aside()
        else:
            self.main, self.scene = Ledger.begin(journal, FreeRoll.start([])), Scene()
            for name in NOTES:
                journal.set_note(name, None)
        journal.set_note("match", self.main.match_number)
        self._moments: list[Moment] = []
        self._undoable = False
        self._told = self._fingerprint()
        self.last = self._what_undo_takes()

    @property
    def playing(self) -> Ledger:
        """The game that the camera's throws go to."""
        return self._aside or self.main

    @contextmanager
    def saving(self, request: str | None = None) -> Iterator[list[Moment]]:
        """All that is done inside is saved or undone together. Gives the moments to announce."""
        journal, scene, call = self._journal, self.scene, self._journal.counters.call
        before = (self.main, self._aside, self.scene, self.last)
        self._moments, self._undoable, self._told = [], True, self._fingerprint()
        try:
            with ExitStack() as tentative:
                for ledger in {self.main, self.playing}:
                    tentative.enter_context(ledger.match.tentatively())
                with journal.saving():
                    yield self._moments
                    for name, value in self.scene.notes_unlike(scene).items():
                        journal.set_note(name, value)
                    if self._undoable:
                        self._record(scene, call)
                    journal.add_request(request)
                    self.last = self._what_undo_takes()
        except BaseException:
            self.main, self._aside, self.scene, self.last = before
            raise

    def resumed_moment(self) -> Moment:
        """How things stand, with the last change that was saved."""
        latest = self._journal.note("latest") or {}
        return self.moment(happened=latest.get("happened"), move=latest.get("move"))

    def moment(self, **news: Any) -> Moment:
        return Moment(
            self.main.game,
            self.main.id,
            self._aside.game if self._aside else None,
            self.scene,
            self._journal.counters.revision,
            self.main.match.last_throw(),
            **news,
        )

    # The rest runs inside `saving`.

    def undo(self, source: str) -> None:
        self._undoable, words, action = False, self.last, self._journal.last_action()
        if words is None:
            raise Refused("There is nothing to undo.")
        say, backlog, seen = f"Undone: {words}.", self.scene.backlog, None
        if action:
            self._journal.drop_last_action()
            while (row := self._last_row()) and row[0].id > action.after_move:
                seen = self._take_back(*row, say, source)
            self._restore(action)
        elif backlog.pending:
            self._change(backlog=backlog.without_newest())
        else:
            self._change(backlog=replace(backlog, void=None))
            while row := self._last_row():
                seen = self._take_back(*row, say, source)
                if row[0].move != DROPPED:
                    break
        self._follow_aside()
        if (asked := self.scene.backlog.question) and asked not in backlog.throws:
            seen = asked
        undone, answered = f"the undoing of {words}", (seen, None) if seen else None
        self._tell(say, Event("undo"), happened=undone, move="undo", answered=answered)

    def _begin(self, game: Game, earlier: SavedGame | None, source: str) -> None:
        """Put a game on the table, or the earlier one that it goes on from."""
        journal, self._undoable = self._journal, False
        self.main = Ledger.resume(journal, earlier) or Ledger.begin(journal, game)
        self._aside, self.scene = None, Scene()
        while self.main.game.over and (row := self._last_row()):
            self._take_back(*row, "The test goes on.", source)
        journal.set_note("match", self.main.match_number)
        journal.forget_actions()
        journal.forget_requests()

    def _set_aside(self) -> None:
        """A finished game stays on the table. Dice that are thrown meanwhile are a free roll."""
        if self.main.game.over and self._aside is None:
            self._aside = Ledger.begin(self._journal, FreeRoll.start([]))
            self._change(aside=self._aside.match_number)

    def _follow_aside(self) -> None:
        if self.scene.aside is None or not self.main.game.over:
            self._aside = None
        elif self._aside is None:
            self._aside = Ledger.resume(self._journal, self._journal.latest_game(self.scene.aside))

    def _change(self, **fields: Any) -> None:
        self.scene = replace(self.scene, **fields)

    def _tell(
        self,
        notice: str | None,
        *events: Event,
        happened: str | None = None,
        move: str | None = None,
        answered: tuple[Sighting, Move | None] | None = None,
    ) -> None:
        if happened or self._fingerprint() != self._told:
            self._journal.next_revision()
            self._journal.set_note("latest", {"happened": happened, "move": move})
        self._told = self._fingerprint()
        self._moments.append(
            self.moment(
                happened=happened, move=move, notice=notice, events=events, answered=answered
            )
        )

    def _fingerprint(self) -> object:
        return self._journal.counters.call, self.scene.backlog

    def _record(self, before: Scene, call: int) -> None:
        words = next((each.happened for each in self._moments if each.happened), None)
        if words:
            notes = json.dumps(before.notes_unlike(self.scene))
            self._journal.add_action(Action(words, call, notes))

    def _forget_arrival(self) -> None:
        """A question that came and went with nothing between leaves nothing to undo."""
        action, row = self._journal.last_action(), self._last_row()
        came_alone = json.dumps({"backlog": self.scene.backlog.as_json()})
        if action and action.before == came_alone and not (row and row[0].id > action.after_move):
            self._journal.drop_last_action()
            self._undoable = False

    def _restore(self, action: Action) -> None:
        try:
            self.scene = self.scene.with_notes(json.loads(action.before))
        except SPOILT:
            self._journal.warn("What was waiting before that move is damaged in the journal.")

    def _take_back(self, row: SavedMove, ledger: Ledger, say: str, source: str) -> Sighting | None:
        going_on, seen = ledger.undo(row, say, source)
        if ledger is self.main:
            self.main = going_on
        return seen

    def _last_row(self) -> tuple[SavedMove, Ledger] | None:
        rows = (
            (self._journal.last_standing_move(each.id), each) for each in {self.main, self.playing}
        )
        return max(((row, each) for row, each in rows if row), default=None)

    def _what_undo_takes(self) -> str | None:
        """With no action left, Undo goes on through what was there before the first."""
        if action := self._journal.last_action():
            return action.words
        if self.scene.backlog.pending:
            return "the throw that is waiting"
        row = self._last_row()
        return describe_row(row[0]) if row else None
