"""The one button. What a press means depends on what the table is waiting for."""

from collections.abc import Callable
from typing import Any

from pi_app.storage.journal import JournalError
from pi_app.table import Table
from rules.dice import DiceGame
from rules.moves import Refused


class TableButton:
    def __init__(self, button: Any, table: Table, let_in: Callable[[], object]) -> None:
        self._button, self._table, self._let_in = button, table, let_in
        self._held = False
        button.when_held = self._hold
        button.when_released = self._release

    def close(self) -> None:
        self._button.when_held = self._button.when_released = None

    def _hold(self) -> None:
        self._held = True
        state = self._table.state
        if state["question"] or state["running"]:
            self._move("undo")
        else:
            self._let_in()
            self._table.remark("For a minute, the next phone to tap “Let me in” joins.", "let-in")

    def _release(self) -> None:
        if self._held:
            self._held = False
            return
        state, game = self._table.state, self._table.game
        question = state["question"]
        if question and question["guess"]:
            self._move(question["guess"], question["id"])
        elif question:
            self._table.remark("The camera has no guess here. Answer on the page.")
        elif state["over"]:
            self._move("rematch")
        elif not state["running"]:
            self._table.remark("There is no game to play again. Start one on the page.")
        elif isinstance(game, DiceGame):
            self._move(game.no_die_move)
        else:
            self._move("stand", refusal="A press does nothing just now. Hold the button to undo.")

    def _move(self, move: str, question: str | None = None, refusal: str | None = None) -> None:
        try:
            self._table.move(move, source="button", question=question)
        except Refused as why:
            self._table.remark(refusal or str(why))
        except JournalError as why:
            self._table.remark(str(why))
