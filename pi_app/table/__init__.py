"""The one place where a game changes."""

from pi_app.table.listeners import Answer, News, Output
from pi_app.table.scorer import AlreadyAnswered
from pi_app.table.state import State
from pi_app.table.table import Stale, Table

__all__ = ["AlreadyAnswered", "Answer", "News", "Output", "Stale", "State", "Table"]
