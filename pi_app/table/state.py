"""All that the table knows, as one frozen value. `step` gives the next; `view` shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self, TypedDict

import msgspec

from pi_app.storage.entries import Action
from pi_app.storage.sighting import SeenDie, Sighting
from pi_app.storage.tally import Counters
from rules.game import Game
from rules.history import History
from vision.events import Outline

MOST_WAITING = 50


@dataclass(frozen=True)
class NumberedGame:
    """A game with its numbers in the journal."""

    id: int
    match: int  # which it shares with its rematches
    history: History

    @property
    def game(self) -> Game:
        return self.history.game


@dataclass(frozen=True)
class Backlog:
    """What the camera has seen and the game has not yet taken."""

    throws: tuple[Sighting, ...] = ()  # oldest first
    first_half: Sighting | None = None  # one die of a roll-off, waiting for the other
    void: Sighting | None = None  # the last throw, if it was called void: it may be overruled

    @property
    def question(self) -> Sighting | None:
        return self.throws[0] if self.throws and self.throws[0].doubts else None

    @property
    def waiting(self) -> tuple[Sighting, ...]:
        return self.throws[bool(self.question) :]

    def adding(self, seen: Sighting) -> Self:
        return replace(self, throws=(*self.throws, seen))

    def with_first(self, seen: Sighting) -> Self:
        return replace(self, throws=(seen, *self.throws[1:]))

    def without_first(self) -> Self:
        return replace(self, throws=self.throws[1:])

    def without_first_half(self) -> Self:
        throws = tuple(replace(seen, earlier=None) for seen in self.throws)
        return replace(self, throws=throws, first_half=None)

    def without_newest(self) -> Self:
        return replace(self, throws=self.throws[:-1]) if self.throws else self.without_first_half()


@dataclass(frozen=True)
class Pending:
    """What lies round the game. Each field is a note in the journal, and Undo puts it back."""

    backlog: Backlog = Backlog()
    aside: int | None = None  # the match of the free roll that takes throws after a game
    paused: bool = False
    offer: Sighting | None = None  # new dice that were not seen to be thrown
    offers_counted: int = 0  # in a row
    counted: tuple[SeenDie, ...] = ()  # the dice in the tray that `read` must not count again
    again: int = 0  # how many dice were in the last throw, if it was seen and did not count
    kept_some: bool = False  # the last throw was seen to be of only some of its dice


class PendingParts(TypedDict, total=False):
    """Some of the fields of `Pending`, as an action keeps them."""

    backlog: Backlog
    aside: int | None
    paused: bool
    offer: Sighting | None
    offers_counted: int
    counted: tuple[SeenDie, ...]
    again: int
    kept_some: bool


def parts_before(action: Action) -> PendingParts | None:
    """None if they are damaged."""
    try:
        return msgspec.json.decode(action.before, type=PendingParts)
    except msgspec.DecodeError:
        return None


@dataclass(frozen=True)
class Switches:
    """What outlasts every game, and Undo leaves alone. Each field is a note in the journal."""

    silent: bool = False
    cup: bool = False
    camera: str = ""  # the name of the one that was used last
    outlines: Mapping[str, Outline | None] = field(default_factory=dict)  # of the tray, by camera

    @property
    def outline(self) -> Outline | None:
        return self.outlines.get(self.camera)


def differences(one: Pending | Switches, other: Pending | Switches) -> dict[str, Any]:
    """The fields of `one` that `other` does not share."""
    values = ((each.name, getattr(one, each.name)) for each in fields(one) if one is not other)
    return {name: value for name, value in values if value != getattr(other, name)}


@dataclass(frozen=True)
class Messages:
    """What is shown beside the game, and is gone after a restart."""

    notice: str | None = None
    hint: tuple[int, str] | None = None  # a player, and what to put right
    count: tuple[int, int] | None = None  # a player, and the seconds of their palm
    announcement: str | None = None  # an organiser's
    damage: str | None = None  # that was found in the journal
    always_silent: bool = False
    silenced_by: str | None = None
    cup_is_settled: bool = False
    can_read: bool = False  # a camera is watching the tray
    statuses: Mapping[str, object] = field(default_factory=dict)  # of the camera and the outputs

    def warning(self, words: str) -> Self:
        is_new = words not in (self.damage or "")
        return replace(self, damage=f"{self.damage or ''} {words}".strip()) if is_new else self


class Change(NamedTuple):
    revision: int
    happened: str | None  # in words that can follow "Undo"
    move: str | None


@dataclass(frozen=True)
class TableState:
    main: NumberedGame
    counters: Counters
    last_match: int
    aside: NumberedGame | None = None
    pending: Pending = Pending()
    switches: Switches = field(default_factory=Switches)
    messages: Messages = field(default_factory=Messages)
    changes: tuple[Change, ...] = ()  # the last few, newest last
    undo: Action | None = None  # None after a step that leaves only the journal knowing

    @property
    def playing(self) -> NumberedGame:
        """The game that the camera's throws go to."""
        return self.aside or self.main

    @property
    def backlog(self) -> Backlog:
        return self.pending.backlog

    @property
    def silent_because(self) -> str | None:
        """Why players cannot switch silence off."""
        game, messages = self.main.game, self.messages
        if messages.silenced_by:
            return f"{messages.silenced_by} has asked for silence."
        if game.silent and not game.over:
            return f"{game.title} is played in silence."
        by_owner = "The table's owner has asked for silence, with --silent or in the settings."
        return by_owner if messages.always_silent else None
