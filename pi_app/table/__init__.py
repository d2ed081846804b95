"""The one place where a game changes."""

from pi_app.table.table import AlreadyAnswered, News, State, Table

__all__ = ["AlreadyAnswered", "News", "State", "Table"]
