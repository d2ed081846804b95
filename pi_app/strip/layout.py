"""Which pixels of a strip belong to which seat."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Self

from pi_app.cues.light_frames import MOST_SEATS, STATUS


@dataclass(frozen=True)
class SeatLayout:
    """A seat runs up to the next seat along the strip. The status light is all before the first."""

    seats: Annotated[tuple[int, ...], "a list of the pixels where the seats begin, from seat 1"]
    end: Annotated[int, "the number of pixels in use"]

    @classmethod
    def usual(cls, pixels: int) -> Self:
        """Pixel N is seat N."""
        end = min(pixels, MOST_SEATS + 1)
        return cls(tuple(range(1, end)), end)

    def check(self, pixels: int) -> Self:
        """Raises ValueError, which says why it does not suit a strip of so many pixels."""
        if not 1 <= self.end <= pixels:
            raise ValueError(f'"end" must be 1 to {pixels}, which is `pixels` in the settings.')
        if len(self.seats) > MOST_SEATS:
            raise ValueError(f'"seats" must list where up to {MOST_SEATS} seats begin.')
        if not all(1 <= start < self.end for start in self.seats):
            raise ValueError(
                "A seat must begin after pixel 0, the status light, and before the end."
            )
        if len(set(self.seats)) < len(self.seats):
            raise ValueError("Two seats cannot begin at the same pixel.")
        return self

    def as_json(self) -> dict[str, object]:
        return {"seats": list(self.seats), "end": self.end}

    def spans(self) -> dict[int, slice]:
        """The pixels of each light."""
        light_at = {0: STATUS} | {start: seat for seat, start in enumerate(self.seats, 1)}
        edges = pairwise([*sorted(light_at), self.end])
        return {light_at[start]: slice(start, stop) for start, stop in edges}
