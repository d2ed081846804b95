"""The one button. What a press means depends on what the table is waiting for."""

from typing import Any

from pi_app.journal import JournalError
from pi_app.table import Table
from rules.moves import Refused


class TableButton:
    def __init__(self, button: Any, table: Table) -> None:
        self._button, self._table = button, table
        self._held = False
        button.when_held = self._hold
        button.when_released = self._release

    def close(self) -> None:
        self._button.when_held = self._button.when_released = None

    def _hold(self) -> None:
        self._held = True
        self._move("undo")

    def _release(self) -> None:
        if self._held:
            self._held = False
            return
        state = self._table.state
        question = state["question"]
        if question is None and state["over"]:
            self._move("rematch")
        elif question is None:
            self._move("stand", refusal="A press does nothing just now. Hold the button to undo.")
        elif question["guess"]:
            self._move(question["guess"], question["id"])
        else:
            self._table.remark("The camera has no guess here. Answer on the page.")

    def _move(self, move: str, question: str | None = None, refusal: str | None = None) -> None:
        try:
            self._table.move(move, source="button", question=question)
        except Refused as why:
            self._table.remark(refusal or str(why))
        except JournalError as why:
            self._table.remark(str(why))
