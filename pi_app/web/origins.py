"""The other sites that may use the table: those in the settings, and those the owner approved."""

import logging
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pi_app.settings.addresses import origin as clean_origin
from pi_app.storage.files import JsonFile, UnusableFile

log = logging.getLogger(__name__)

MOST_ASKING, LONGEST = 5, 200


class StoredOrigins(Struct):
    approved: tuple[str, ...] = ()


class Origins:
    """A site that is let in must still show a code with every request."""

    def __init__(self, folder: Path, from_settings: Collection[str]) -> None:
        self._file, self._from_settings = (
            JsonFile(folder / "origins.json", StoredOrigins),
            from_settings,
        )
        self._lock = threading.Lock()
        self.asking: tuple[str, ...] = ()
        self.approved: tuple[str, ...] = ()
        try:
            self.approved = (self._file.load() or StoredOrigins()).approved
        except UnusableFile as error:
            log.warning("%s Approve Foundry again.", error)

    def __contains__(self, origin: object) -> bool:
        return origin in self._from_settings or origin in self.approved

    def note_asking(self, origin: str) -> None:
        with self._lock, suppress(ValueError):
            if len(origin) <= LONGEST and clean_origin(origin) not in self.asking:
                self.asking = (*self.asking, clean_origin(origin))[-MOST_ASKING:]

    def decide(self, origin: str, allowed: bool) -> None:
        """Raises OSError if that cannot be stored, and then nothing changes."""
        with self._lock:
            approved = tuple(each for each in self.approved if each != origin) + (origin,) * allowed
            self._file.save(StoredOrigins(approved))
            self.approved = approved
            self.asking = tuple(each for each in self.asking if each != origin)
