"""What the camera has seen and the game has not yet taken."""

from dataclasses import dataclass, replace
from typing import Any, Self

from pi_app.storage.sighting import Sighting

MOST_WAITING = 50


@dataclass(frozen=True)
class Backlog:
    throws: tuple[Sighting, ...] = ()  # oldest first
    first_half: Sighting | None = None  # one die of a roll-off, waiting for the other
    void: Sighting | None = None  # the last throw, if it was called void: it may be overruled

    @property
    def question(self) -> Sighting | None:
        return self.throws[0] if self.throws and self.throws[0].doubts else None

    @property
    def pending(self) -> bool:
        return bool(self.throws or self.first_half)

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

    def as_json(self) -> dict[str, Any]:
        return {
            "throws": [seen.as_json() for seen in self.throws],
            "first_half": self.first_half and self.first_half.as_json(),
            "void": self.void and self.void.as_json(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any] | None) -> Self:
        if saved is None:
            return cls()
        half, void = (
            each and Sighting.from_json(each) for each in (saved["first_half"], saved.get("void"))
        )
        return cls(tuple(map(Sighting.from_json, saved["throws"])), half, void)
