"""What the table holds beside its game, and one moment of both."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from pi_app.storage.sighting import Sighting
from pi_app.table.backlog import Backlog
from rules.game import Event, Game
from rules.moves import Move


@dataclass(frozen=True)
class Scene:
    """Each field is a note in the journal. Undo puts back those that its action changed."""

    backlog: Backlog = field(default_factory=Backlog)
    aside: int | None = None  # the match of the free roll that takes throws after a game
    paused: bool = False
    offer: Sighting | None = None  # new dice that were not seen to be thrown
    offers_counted: int = 0  # in a row

    def notes_unlike(self, other: "Scene") -> dict[str, Any]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {
            name: value.as_json() if isinstance(value, Backlog | Sighting) else value
            for name, value in values
            if value != getattr(other, name)
        }

    def with_notes(self, notes: dict[str, Any]) -> Self:
        return replace(self, **{name: NOTES[name](value) for name, value in notes.items()})


NOTES: dict[str, Any] = {
    "backlog": Backlog.from_json,
    "aside": lambda saved: saved and int(saved),
    "paused": bool,
    "offer": lambda saved: saved and Sighting.from_json(saved),
    "offers_counted": lambda saved: int(saved or 0),
}


@dataclass(frozen=True)
class Moment:
    """How things stood after one step. A tap or a sighting may set off several."""

    game: Game
    game_id: int
    aside: Game | None
    scene: Scene
    revision: int
    last_throw: tuple[int, Move] | None  # its number, and the throw
    happened: str | None = None  # in words that can follow "Undo"
    move: str | None = None
    notice: str | None = None
    events: tuple[Event, ...] = ()
    answered: tuple[Sighting, Move | None] | None = None  # None for an answer that was undone

    @property
    def playing(self) -> Game:
        """The game that the camera's throws go to."""
        return self.aside or self.game
