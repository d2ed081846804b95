"""The one place where a game changes: a frozen state, a pure step, and a shell round them."""

from pi_app.table.listeners import Answer, News, Output
from pi_app.table.refusals import AlreadyAnswered, AlreadyCounted, Stale
from pi_app.table.table import Table
from pi_app.table.view import State

__all__ = [
    "AlreadyAnswered", "AlreadyCounted", "Answer", "News", "Output", "Stale", "State", "Table",
]  # fmt: skip
