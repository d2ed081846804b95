"""What the watcher of stations reports."""

from dataclasses import dataclass, field
from typing import Literal

from vision.reading import Box, Image
from vision.stacking.build import Standing

Kind = Literal[
    "anchor", "covered", "placed", "taken", "moved", "returned", "cleared", "palm",
    "unclear", "dropped",    "falling", "fell", "bump",
]  # fmt: skip


@dataclass(frozen=True)
class Change:
    """Something that happened at a station.

    anchor    a bare anchor has been set
    covered   a hand rested there, and nothing that shows has changed
    placed    `die` has stood for a second
    taken     `die` went away under a hand
    moved     the anchor is off the place where it was set; `returned` when it is back
    cleared   the whole build went away under a hand
    palm      like `covered`, but it was the player's own palm, for three seconds
    unclear   something has changed, perhaps at one of `places`
    dropped   a hand left, and a loose die has appeared that may have slid off the top
    falling   a tower is coming down; `fell` or `bump` follows, once it is known which
    """

    kind: Kind
    seat: int
    at: float
    since: float  # when the hand came to rest, or when the tower was last seen standing
    sure: bool = True
    die: Standing | None = None
    places: tuple[str, ...] = ()  # for a visit or a palm, those free places that do not show
    handled: bool = False  # a hand was at the station when its tower fell
    seats: tuple[int, ...] = ()  # for a bump, every tower that may have fallen
    picture: Image | None = field(default=None, repr=False)
    box: Box | None = None  # of `die` in `picture`
