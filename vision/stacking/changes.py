"""What the watcher of stations reports."""

from dataclasses import dataclass, field
from typing import Literal

from vision.stacking.build import Standing
from vision.stacking.camera import Snapshot

Kind = Literal[
    "anchor", "cleared", "placed", "taken", "moved", "returned", "knocked", "palm", "dropped",
    "falling", "fell", "bump",
]  # fmt: skip


@dataclass(frozen=True)
class Change:
    """Something that happened at a station.

    anchor    before play, a bare anchor stands there: it was found, set down or touched
    cleared   the anchor has gone
    placed    `die` has stood for a second
    taken     `die`, which the players had not agreed on, went away
    moved     the anchor is off the place where it was set
    knocked   an agreed side die has gone
    returned  a moved anchor or a knocked die is back
    palm      the player's palm was held over the build for three seconds, and nothing changed
    dropped   a hand left no new die on the build, but a loose one, which may have slid off
    falling   a tower has lost dice; `fell` or `bump` follows, once it is known which
    """

    kind: Kind
    seat: int = 0
    at: float = 0
    since: float | None = None  # when the hand came, if one did
    sure: bool = True
    likely: bool = True  # if it is not sure: whether it is likelier than not
    die: Standing | None = None
    seats: tuple[int, ...] = ()  # for a bump, every tower that may have fallen
    snapshot: Snapshot | None = field(default=None, repr=False)
