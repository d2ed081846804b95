"""What is set once for the table and outlasts every game: silence, the cup, the tray's outline."""

from typing import Any

from pi_app.storage.journal import Journal
from pi_app.table import questions
from rules.game import Game
from rules.moves import Refused
from vision.events import Outline

OFFERS_BEFORE_A_CUP = 2


class Switches:
    def __init__(self, journal: Journal, always_silent: bool) -> None:
        self._journal, self._always_silent = journal, always_silent
        self._cup_is_settled = False
        self.notes: dict[str, Any] = {
            key: journal.note(key) for key in ("outline", "silent", "cup")
        }

    @property
    def outline(self) -> Outline | None:
        corners = self.notes["outline"]
        return tuple((x, y) for x, y in corners) if corners else None

    def set(self, key: str, value: object) -> None:
        with self._journal.saving():
            self._journal.set_note(key, value)
        self.notes[key] = value
        self._cup_is_settled |= key == "cup"

    def set_silent(self, silent: bool, game: Game) -> None:
        if not silent and (why := self._silent_because(game)):
            raise Refused(why)
        self.set("silent", silent)

    def hush(self) -> None:
        """Called inside the journal's `saving`. If that fails, silence is the safe way to err."""
        self._journal.set_note("silent", True)
        self.notes["silent"] = True

    def as_json(self, game: Game, offers_counted: int) -> dict[str, object]:
        cup, habit = bool(self.notes["cup"]), offers_counted >= OFFERS_BEFORE_A_CUP
        return {
            "silent": bool(self.notes["silent"]) or self._always_silent,
            "silent_because": self._silent_because(game),
            "cup": cup,
            "suggest_cup": habit and not (cup or self._cup_is_settled),
            "tray": {"outline": self.outline, "middle": questions.tray_middle(self.outline)},
        }

    def _silent_because(self, game: Game) -> str | None:
        if game.silent and not game.over:
            return f"{game.title} is played in silence."
        return "dicewatch was started with --silent." if self._always_silent else None
