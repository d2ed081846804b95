"""What the camera saw of one throw, in a form that can wait its turn and be saved."""

import secrets
from dataclasses import asdict, dataclass
from typing import Any, Self

from vision.events import Event


@dataclass(frozen=True)
class SeenDie:
    kind: str
    value: int | None
    box: tuple[int, ...]
    likely: tuple[int, ...]
    doubt: str | None

    @property
    def guess(self) -> int | None:
        return next((face for face in (self.value, *self.likely) if face in range(1, 7)), None)


@dataclass(frozen=True)
class Sighting:
    id: str  # also the name of its picture
    kind: str  # throw, void or fallen
    dice: tuple[SeenDie, ...]  # those just thrown, left to right
    lying: tuple[int | None, ...]  # the values of the other dice in the picture
    size: tuple[int, ...]  # the picture's width and height; empty if there is none
    missing: int
    remarks: tuple[str, ...]  # the watcher's
    doubts: tuple[str, ...] = ()  # the table's; with any, the players are asked
    earlier: int | None = None  # in a roll-off, the die that was thrown before this one

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(
            id=secrets.token_hex(8),
            kind=event.kind,
            dice=tuple(
                SeenDie(
                    die.kind,
                    None if die.value is None else int(die.value),
                    tuple(map(int, die.box)),
                    tuple(map(int, die.likely)),
                    die.doubt,
                )
                for die in event.reading.dice
            ),
            lying=tuple(None if die.value is None else int(die.value) for die in event.lying),
            size=() if event.picture is None else event.picture.shape[1::-1],
            missing=event.missing,
            remarks=event.reading.doubts,
        )

    @property
    def guesses(self) -> list[int | None]:
        """The likeliest value of each die of the throw, in the order that a move gives them."""
        earlier: list[int | None] = [self.earlier] if self.earlier else []
        return earlier + [die.guess for die in self.dice]

    @property
    def picture_url(self) -> str | None:
        return f"/api/pictures/{self.id}.jpg" if self.size else None

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        dice = [SeenDie(**_with_tuples(die)) for die in saved["dice"]]
        return cls(**_with_tuples(saved | {"dice": dice}))


def _with_tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in saved.items()}
