"""How far the journal has got. SQLite cannot tell that the end of its log is gone; this can."""

from pathlib import Path
from typing import Literal, Self

from msgspec import Struct, structs

from pi_app.storage.files import JsonFile


class Counters(Struct, frozen=True):
    """The last of each that was given out. None of them ever comes back."""

    call: int
    game: int
    revision: int

    def next(self, what: Literal["call", "game", "revision"]) -> Self:
        return structs.replace(self, **{what: getattr(self, what) + 1})


NOTHING_YET = Counters(0, 0, 0)


def tally_file(folder: Path) -> JsonFile[Counters]:
    return JsonFile(folder / "journal-tally.json", Counters)
