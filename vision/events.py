"""What goes into the watcher, and what comes out."""

from dataclasses import dataclass, field, replace
from typing import Literal

from vision.reading import Die, Image, Reading

Outline = tuple[tuple[float, float], ...]  # the tray's corners, as fractions of width and height


@dataclass(frozen=True)
class Frame:
    image: Image
    at: float  # seconds on the source's own clock
    # The same view in grey, 320 to 640 pixels wide, from a camera that makes one for nothing.
    # Motion is then taken from it, and an idle frame's `image` is never touched.
    small: Image | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Watched:
    """What a watcher had been told. A recorded clip keeps it, to be watched in the same way."""

    dice: tuple[int, ...] = ()
    cup: bool = False
    outline: Outline | None = None


@dataclass(frozen=True)
class Event:
    """Something that happened in the tray.

    throw    dice came to rest; a doubt in `reading` makes it a question
    offer    new dice lie there that were not seen to be thrown; it replaces any earlier offer
    lapsed   the tray has changed, so the last offer no longer stands
    void     a thrown die is stacked, cocked or outside the tray; `reading.doubts` says which
    fallen   a thrown die was seen rolling out of view, and did not come back
    cleared  the dice that lay in the tray are gone
    stacked  a die was added to `tower`; `reading` has the tower, from the table up
    toppled  dice fell from `tower`; `reading` has the tower as it stood
    """

    kind: Literal["throw", "offer", "lapsed", "void", "fallen", "cleared", "stacked", "toppled"]
    at: float
    reading: Reading = field(default_factory=Reading)  # only the dice just thrown, left to right
    lying: tuple[Die, ...] = ()  # the other dice in the tray
    missing: int = 0  # how many dice the throw is short of
    tower: int | None = None  # towers are numbered from 1, as they appear
    picture: Image | None = field(default=None, repr=False, compare=False)
    kept: tuple[Die, ...] = ()  # those of `lying` that lay there before, and have not moved
    rolled: int = 0  # how many dice were seen to roll, whether or not they came to rest in view

    def doubted(self, *doubts: str | None) -> "Event":
        """The event with these doubts too, each once."""
        if self.kind == "lapsed":
            return self
        every = dict.fromkeys(doubt for doubt in (*self.reading.doubts, *doubts) if doubt)
        return replace(self, reading=Reading(self.reading.dice, tuple(every)))

    def as_json(self) -> dict[str, object]:
        line: dict[str, object] = {"event": self.kind, "at": round(self.at, 2)}
        if self.kind in ("throw", "offer"):
            line |= {"values": self.reading.values, "sure": self.reading.sure}
        if self.tower is not None:
            line["tower"] = self.tower
        if self.reading.dice:
            line["dice"] = [die.as_json() for die in self.reading.dice]
        if self.reading.doubts:
            line["doubts"] = list(self.reading.doubts)
        return line
