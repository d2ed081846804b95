"""Which pixels of a strip belong to which seat, and the file that remembers it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from pi_app.cues.scenes import MOST_SEATS, STATUS
from pi_app.storage.files import write_whole

FORMAT = 1


@dataclass(frozen=True)
class Layout:
    """A seat runs up to the next seat along the strip. The status light is all before the first."""

    seats: tuple[int, ...]  # the pixel where each begins, from seat 1
    end: int  # how many pixels are in use

    @classmethod
    def usual(cls, pixels: int) -> Self:
        """Pixel N is seat N."""
        end = min(pixels, MOST_SEATS + 1)
        return cls(tuple(range(1, end)), end)

    @classmethod
    def from_json(cls, given: Mapping[str, Any], pixels: int) -> Self:
        """Raises ValueError, which says what is wrong."""
        seats, end = given.get("seats"), given.get("end")
        if type(end) is not int or not 1 <= end <= pixels:
            raise ValueError(f'"end" must be 1 to {pixels}, which is `pixels` in the settings.')
        if not isinstance(seats, list) or len(seats) > MOST_SEATS:
            raise ValueError(f'"seats" must list where up to {MOST_SEATS} seats begin.')
        if not all(type(start) is int and 1 <= start < end for start in seats):
            raise ValueError(
                "A seat must begin after pixel 0, the status light, and before the end."
            )
        if len(set(seats)) < len(seats):
            raise ValueError("Two seats cannot begin at the same pixel.")
        return cls(tuple(seats), end)

    def as_json(self) -> dict[str, object]:
        return {"seats": list(self.seats), "end": self.end}

    def spans(self) -> dict[int, slice]:
        """The pixels of each light."""
        light_at = {0: STATUS} | {start: seat for seat, start in enumerate(self.seats, 1)}
        edges = pairwise([*sorted(light_at), self.end])
        return {light_at[start]: slice(start, stop) for start, stop in edges}


def load(file: Path, pixels: int) -> Layout:
    """Raises ValueError if the file is there but cannot be used."""
    try:
        stored = json.loads(file.read_bytes())
    except FileNotFoundError:
        return Layout.usual(pixels)
    except OSError as error:
        raise ValueError(f"{error.strerror}.") from None
    except (ValueError, RecursionError):
        raise ValueError("It is damaged.") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError(f"It is not of format {FORMAT}, which this dicewatch reads.")
    return Layout.from_json(stored, pixels)


def save(file: Path, layout: Layout) -> None:
    write_whole(file, json.dumps({"format": FORMAT} | layout.as_json()).encode())
