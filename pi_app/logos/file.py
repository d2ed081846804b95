"""The learned logos in the data folder. They are kept as pictures, which suit any later weights."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta, Struct

from pi_app.storage.files import DamagedFile, JsonFile, UnusableFile
from vision.reading import Image

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Logo:
    face: Image
    value: int
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def png(self) -> bytes:
        return cv2.imencode(".png", self.face)[1].tobytes()

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, "value": self.value, "picture": f"/api/logos/{self.id}.png"}


class StoredLogo(Struct):
    id: str
    value: Annotated[int, Meta(ge=1, le=6)]
    png: Annotated[bytes, Meta(min_length=1)]


class Stored(Struct):
    logos: list[StoredLogo]


class LogoFile:
    def __init__(self, folder: Path) -> None:
        self._file, self._unreadable = JsonFile(folder / "logos.json", Stored), False

    def load(self) -> list[Logo]:
        try:
            return [self._decoded(each) for each in (self._file.load() or Stored([])).logos]
        except UnusableFile as error:
            log.warning("%s Logos will be asked about.", error)
            self._unreadable = True
            return []

    def save(self, logos: Sequence[Logo]) -> None:
        path = self._file.path
        if self._unreadable and path.exists():  # a later version may still read it
            path.replace(path.with_suffix(".unreadable"))
        self._unreadable = False
        self._file.save(Stored([StoredLogo(logo.id, logo.value, logo.png) for logo in logos]))

    def _decoded(self, stored: StoredLogo) -> Logo:
        face = cv2.imdecode(np.frombuffer(stored.png, np.uint8), cv2.IMREAD_COLOR)
        if face is None:
            raise DamagedFile(self._file.path)
        return Logo(np.asarray(face, np.uint8), stored.value, stored.id)
