"""The learned faces in the data folder. They are kept as pictures, which suit any later weights."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta, Struct

from pi_app.storage.files import DamagedFile, JsonFile, UnusableFile
from rules.moves import FACES
from vision.reader.memory import Lesson, Look
from vision.reader.viewpoint import Bearing

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Entry(Lesson):
    """A lesson, with what the book needs to show it and to withdraw it."""

    throw: str = ""  # the sighting whose answer taught it
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @cached_property
    def png(self) -> bytes:
        return cv2.imencode(".png", self.look.picture)[1].tobytes()

    def as_json(self) -> dict[str, object]:
        kind, value = self.face
        picture = f"/api/logos/{self.id}.png"
        shown = {"id": self.id, "value": value, "picture": picture}
        return shown | {"kind": kind, "remembered": self.remembered}


class StoredEntry(Struct):
    """The defaults are what format 1 meant, which held only logos."""

    id: str
    value: int
    png: Annotated[bytes, Meta(min_length=1)]
    kind: str = "d6"
    misread: tuple[str, int] | None = None
    remembered: bool = True
    bearing: Bearing | None = None
    throw: str = ""


class Stored(Struct):
    logos: list[StoredEntry]


class BookFile:
    def __init__(self, folder: Path) -> None:
        self._file, self._unreadable = JsonFile(folder / "logos.json", Stored, format=2), False

    def load(self) -> list[Entry]:
        try:
            return [self._decoded(each) for each in (self._file.load() or Stored([])).logos]
        except UnusableFile as error:
            log.warning("%s The faces that it held will be asked about.", error)
            self._unreadable = True
            return []

    def save(self, entries: Sequence[Entry]) -> None:
        path = self._file.path
        if self._unreadable and path.exists():  # a later version may still read it
            path.replace(path.with_suffix(".unreadable"))
        self._unreadable = False
        self._file.save(Stored([_encoded(entry) for entry in entries]))

    def _decoded(self, stored: StoredEntry) -> Entry:
        picture = cv2.imdecode(np.frombuffer(stored.png, np.uint8), cv2.IMREAD_COLOR)
        if picture is None or stored.value not in FACES.get(stored.kind, ()):
            raise DamagedFile(self._file.path)
        look, face = Look(np.asarray(picture, np.uint8)), (stored.kind, stored.value)
        return Entry(
            look, face, stored.misread, stored.remembered, stored.bearing, stored.throw, stored.id
        )


def _encoded(entry: Entry) -> StoredEntry:
    kind, value = entry.face
    return StoredEntry(
        entry.id,
        value,
        entry.png,
        kind,
        entry.misread,
        entry.remembered,
        entry.bearing,
        entry.throw,
    )
