"""What the camera saw of one throw or placement, in a form that can wait its turn and be saved."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rules.moves import FACES
from vision.events import Event
from vision.reading import Box, Die, Image


@dataclass(frozen=True)
class SeenDie:
    kind: str
    value: int | None
    box: tuple[int, ...]
    likely: tuple[int, ...]
    doubt: str | None
    level: int = 0
    cocked: bool = False

    @classmethod
    def of(cls, die: Die) -> Self:
        return cls(
            die.kind,
            None if die.value is None else int(die.value),
            tuple(map(int, die.box)),
            tuple(map(int, die.likely)),
            die.doubt,
            int(die.level),
            bool(die.cocked),
        )

    @property
    def faces(self) -> list[int]:
        """Every face of its kind, likeliest first."""
        every = FACES[self.kind]
        ranked = dict.fromkeys((self.value, *self.likely, *every))
        return [face for face in ranked if face is not None and face in every]

    @property
    def guess(self) -> int | None:
        return self.faces[0] if self.faces[0] in (self.value, *self.likely) else None


@dataclass(frozen=True)
class Sighting:
    id: str  # also the name of its picture
    kind: str  # throw, void or fallen; or move, for what happened at a DICE station
    size: tuple[int, ...]  # the picture's width and height; empty if there is none
    remarks: tuple[str, ...]  # the camera's doubts
    doubts: tuple[str, ...] = ()  # the table's; with any, the players are asked

    dice: tuple[SeenDie, ...] = ()  # those just thrown, left to right
    lying: tuple[int | None, ...] = ()  # the values of the other dice in the picture, if sure
    lying_kinds: tuple[str, ...] = ()
    kept: tuple[int | None, ...] = ()  # those of `lying` that have not been touched
    rolled: int = 0  # how many dice were seen to roll
    missing: int = 0
    earlier: int | None = None  # in a roll-off, the die that was thrown before this one
    held: tuple[int, ...] = ()  # in Yatzy, the kept dice that most likely complete the throw

    moves: tuple[str, ...] = ()  # what may have happened at a station, likeliest first
    player: int | None = None  # whose station
    build: int = 0  # the build that it belongs to
    box: tuple[int, ...] = ()  # where to look in the picture

    @classmethod
    def of(cls, event: Event) -> Self:
        dice, lying = (tuple(map(SeenDie.of, each)) for each in (event.reading.dice, event.lying))
        askew = event.kind == "throw" and any(die.level or die.cocked for die in dice)
        return cls(
            id=secrets.token_hex(8),
            kind="void" if askew and event.reading.sure else event.kind,
            size=_size(event.picture),
            remarks=event.reading.doubts,
            dice=dice,
            lying=tuple(None if die.doubt else die.value for die in lying),
            lying_kinds=tuple(die.kind for die in lying),
            kept=tuple(None if die.doubt else SeenDie.of(die).value for die in event.kept),
            rolled=int(event.rolled),
            missing=int(event.missing),
        )

    @classmethod
    def at_station(
        cls,
        moves: Sequence[str],
        doubt: str | None,
        player: int | None,
        build: int,
        picture: Image | None,
        box: Box | None,
    ) -> Self:
        return cls(
            id=secrets.token_hex(8),
            kind="move",
            size=_size(picture),
            remarks=() if doubt is None else (doubt,),
            moves=tuple(moves),
            player=None if player is None else int(player),
            build=build,
            box=() if box is None else tuple(map(int, box)),
        )

    @property
    def guesses(self) -> list[int | None]:
        """The likeliest value of each die of the throw, in the order that a move gives them."""
        earlier: list[int | None] = [self.earlier] if self.earlier else []
        return [*earlier, *self.held] + [die.guess for die in self.dice]

    @property
    def picture_url(self) -> str | None:
        return f"/api/pictures/{self.id}.jpg" if self.size else None


def _size(picture: Image | None) -> tuple[int, ...]:
    return () if picture is None else picture.shape[1::-1]
