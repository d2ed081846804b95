"""What a table does when its hall asks for silence, or gives notice of the time."""

import logging
import math
import threading
import time
from pathlib import Path

from msgspec import Struct

from pi_app.mqtt import messages
from pi_app.storage.files import JsonFile, UnusableFile
from pi_app.table import Table
from rules.moves import Refused

log = logging.getLogger(__name__)

ORGANISER = "The organiser"
NOTICES = {"five-minutes": "Five minutes left.", "time": "Time. Please finish your game."}


class StoredSilence(Struct):
    silenced: bool


class HallOrders:
    """Silence is stored, so that a table that restarts without its hall stays quiet."""

    def __init__(self, folder: Path, table: Table) -> None:
        self._table, self._lock = table, threading.Lock()
        self._file = JsonFile(folder / "silence.json", StoredSilence)
        self._heard_at = -math.inf
        self._notice: messages.Notice | None = None
        try:
            self._silenced = (self._file.load() or StoredSilence(False)).silenced
        except UnusableFile as error:
            log.warning("%s", error)
            self._silenced = False
        if self._silenced:
            table.force_silence(ORGANISER)

    def obey(self, orders: messages.Orders, table_id: str) -> None:
        with self._lock:
            if orders.silence:
                self._heard_at = time.monotonic()
                self._silence(orders.silence.covers(table_id))
            if orders.notice and orders.notice != self._notice:
                self._notice = orders.notice
                self._table.announce(NOTICES[orders.notice.kind])

    def lift(self) -> None:
        """For the table's owner, while the hall is away."""
        with self._lock:
            if self._silenced and time.monotonic() - self._heard_at < messages.offline_after():
                raise Refused("The hall is still there. Ask the organiser to lift the silence.")
            self._silence(False)

    def _silence(self, silenced: bool) -> None:
        if silenced != self._silenced:
            self._silenced = silenced
            self._table.force_silence(ORGANISER if silenced else None)
            try:
                self._file.save(StoredSilence(silenced))
            except OSError as error:
                log.warning("Cannot save %s: %s.", self._file.path, error.strerror)
