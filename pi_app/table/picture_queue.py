"""Encodes and files pictures behind the game's back, and shows them meanwhile."""

import logging
import threading
from collections.abc import Callable

from pi_app.storage.pictures import MEGABYTE, PictureStore, as_jpeg, name_of
from pi_app.storage.sighting import Sighting
from pi_app.table.listeners import Mailbox
from rules.moves import Move
from vision.reading import Image

log = logging.getLogger(__name__)

MOST_UNFILED = 60 * MEGABYTE  # of raw pictures, while the disk is slow


class PictureQueue:
    def __init__(self, store: PictureStore) -> None:
        self._store = store
        self._unfiled: dict[str, Image] = {}
        self._filing = threading.Lock()
        self.mailbox: Mailbox[Callable[[], None]] = Mailbox("Filing pictures", self._do, None)

    def keep(self, seen: Sighting, picture: Image) -> None:
        if sum(each.nbytes for each in list(self._unfiled.values())) > MOST_UNFILED:
            log.warning("A throw's picture was not saved: the disk is too slow.")
            return
        self._unfiled[name_of(seen)] = picture
        self.mailbox.post(lambda: self._file(seen))

    def label(self, seen: Sighting, answer: Move | None) -> None:
        store = self._store
        self.mailbox.post(
            lambda: store.label(seen, answer) if answer else store.withdraw_label(seen)
        )

    def has(self, seen: Sighting) -> bool:
        return name_of(seen) in self._unfiled or self._store.has(seen)

    def jpeg(self, name: str) -> bytes | None:
        picture = self._unfiled.get(name)
        return self._store.jpeg(name) if picture is None else as_jpeg(picture)

    def erase(self) -> None:
        """Raises OSError, since whoever asked must know if pictures remain."""
        self._unfiled.clear()
        with self._filing:
            self._store.erase()

    def _do(self, job: Callable[[], None]) -> None:
        with self._filing:
            job()

    def _file(self, seen: Sighting) -> None:
        try:
            if (picture := self._unfiled.get(name_of(seen))) is not None:
                self._store.keep(seen, picture)
        finally:
            self._unfiled.pop(name_of(seen), None)
