"""All that can happen to a table. Whatever a step needs from the journal comes with its input."""

from typing import NamedTuple

from pi_app.storage.journal import SavedMove
from pi_app.storage.sighting import Sighting
from pi_app.table.state import Messages, NumberedGame, Switches
from rules.game import Event, Game
from rules.moves import Move


class Loaded(NamedTuple):
    """A game from the journal, as far as it will replay."""

    game: NumberedGame
    lost: tuple[SavedMove, ...] = ()  # the rows that had to be left out, newest first
    damage: str | None = None


class Start(NamedTuple):
    game: Game
    earlier: Loaded | None = None  # the fairness test that it goes on from
    ending: tuple[SavedMove, ...] = ()  # that test's rows from its `end` on, newest first


class Tap(NamedTuple):
    """A move, from a phone, the button or a camera that withdraws its question."""

    move: Move
    source: str
    question: str | None = None  # the id of what it answers
    corrects: Sighting | None = None  # what the camera saw of the throw that a correction names


class Undo(NamedTuple):
    source: str
    calls: tuple[tuple[SavedMove, Sighting | None], ...]  # of the last action, newest first
    main: Loaded | None = None  # the game before the rematch that is undone
    aside: Loaded | None = None  # the free roll that is brought back


class Read(NamedTuple):
    """A player asks for the dice in the tray to be counted."""

    seen: Sighting
    source: str
    anyway: bool


class Seen(NamedTuple):
    seen: Sighting


class Held(NamedTuple):
    """What was seen, but could not be saved."""

    seen: Sighting
    why: str


class Offered(NamedTuple):
    seen: Sighting | None  # None when the offer lapses


class Cleared(NamedTuple):
    """The dice that lay in the tray are gone."""


class Switch(NamedTuple):
    switches: Switches


class Show(NamedTuple):
    messages: Messages
    events: tuple[Event, ...] = ()


class Remark(NamedTuple):
    """A notice, in place of every passing message."""

    notice: str | None
    events: tuple[Event, ...] = ()


Input = Start | Tap | Undo | Read | Seen | Held | Offered | Cleared | Switch | Show | Remark
