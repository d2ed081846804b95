"""The learned logos in the data folder. They are kept as pictures, which suit any later weights."""

import base64
import json
import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from pi_app.storage.files import write_whole
from vision.reading import Image

log = logging.getLogger(__name__)
FORMAT = 1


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


class LogoFile:
    def __init__(self, folder: Path) -> None:
        self._file, self._unreadable = folder / "logos.json", False

    def load(self) -> list[Logo]:
        try:
            saved = json.loads(self._file.read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError("it is from another version of dicewatch")
            return [_logo(**each) for each in saved["logos"]]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, KeyError, TypeError, cv2.error) as error:
            log.warning("Logos will be asked about, since %s cannot be read: %s", self._file, error)
            self._unreadable = True
            return []

    def save(self, logos: Sequence[Logo]) -> None:
        if self._unreadable and self._file.exists():  # a later version may still read it
            self._file.replace(self._file.with_suffix(".unreadable"))
        self._unreadable = False
        entries = [
            {"id": logo.id, "value": logo.value, "png": base64.b64encode(logo.png).decode()}
            for logo in logos
        ]
        write_whole(self._file, json.dumps({"format": FORMAT, "logos": entries}).encode())


def _logo(id: str, value: int, png: str) -> Logo:
    face = cv2.imdecode(np.frombuffer(base64.b64decode(png), np.uint8), cv2.IMREAD_COLOR)
    if face is None or type(value) is not int or not 1 <= value <= 6:
        raise ValueError("a logo needs a picture and a value from 1 to 6")
    return Logo(np.asarray(face, np.uint8), value, str(id))
