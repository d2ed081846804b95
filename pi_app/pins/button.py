"""The one button. What a press means depends on what the table is waiting for."""

from collections.abc import Callable
from typing import Any

from pi_app.storage.journal import JournalError
from pi_app.table import State, Table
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
        if state["question"] or state["offer"]:
            self._move("discard", state)
        elif state["running"]:
            self._move("undo", state)
        else:
            self._let_in()
            self._table.remark("For a minute, the next phone to tap “Let me in” joins.", "let-in")

    def _release(self) -> None:
        if self._held:
            self._held = False
            return
        news = self._table.latest
        state = news.state
        if state["question"] or state["offer"]:
            self._move("accept", state)
        elif state["over"]:
            self._move("rematch", state)
        elif not state["running"]:
            self._table.remark("There is no game to play again. Start one on the page.")
        elif news.game.press_move:
            self._move(news.game.press_move, state)
        else:
            self._table.remark("A press does nothing just now. Hold the button to undo.")

    def _move(self, move: str, seen: State) -> None:
        about = seen["question"] or seen["offer"]
        try:
            self._table.move(
                move, source="button", question=about and about["id"], after=seen["revision"]
            )
        except (Refused, JournalError) as why:
            self._table.remark(str(why))
