"""What can be written in the journal. The entries of one step are saved together, or not at all."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from pi_app.storage.sighting import Sighting
from rules.game import Result

DROPPED = "dropped"  # the call for a move that a correction took away


class Roll(TypedDict):
    """The dice of a throw's call. The rest is there once a free roll is whole."""

    dice: list[int]
    kinds: list[str]
    total: NotRequired[int]
    expression: NotRequired[str | None]
    label: NotRequired[str | None]


class NewMatch(NamedTuple):
    id: int
    game: str
    players: Sequence[str]
    options: Mapping[str, str]


class NewGame(NamedTuple):
    id: int
    match: int
    opening: tuple[Sequence[str], Mapping[str, str]] | None  # a rematch's players and options


class WithdrawnGame(NamedTuple):
    """A rematch was undone."""

    id: int


class NewResult(NamedTuple):
    game: int
    result: Result
    options: Mapping[str, str]
    call: int  # the newest


class NewCall(NamedTuple):
    id: int
    game: int
    number: int
    move: str
    player: str
    say: str
    source: str
    seen: Sighting | None = None
    roll: Roll | None = None
    ended: bool = False  # the game
    undoes: int | None = None  # the id of a call
    replaces: bool = False  # whichever call stands as the move of this number
    throw: str | None = None  # that a correction puts in


class Action(NamedTuple):
    """One tap or sighting with all that followed from it, which is what Undo takes back."""

    words: str  # that can follow "Undo"
    after_call: int  # the later calls that stand are its doing
    before: str  # as JSON: those parts of what was pending that it changed


class Request(NamedTuple):
    id: str


class Forget(NamedTuple):
    what: Literal["the last action", "actions", "requests"]


class Note(NamedTuple):
    key: str
    value: object


Entry = NewMatch | NewGame | WithdrawnGame | NewResult | NewCall | Action | Request | Forget | Note
