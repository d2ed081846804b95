"""Looks after the journal in the pauses of play: empties its log, and keeps a backup."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

from pi_app.storage.files import replacing

log = logging.getLogger(__name__)

IDLE_SECONDS = 1.0
LONGEST_WAIT = 10.0  # seconds, at a table that is never idle
BACKUP_SECONDS = 30.0  # between backups, for each megabyte begun: copying wears an SD card


def copy_whole(db: sqlite3.Connection, file: Path) -> None:
    """A damaged database raises, so that it never takes the place of a sound copy."""
    with replacing(file) as draft, closing(sqlite3.connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, with no log beside it
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the journal failed SQLite's checks")


class Upkeep:
    """Works on a thread and a connection of its own, so that no move waits for a backup."""

    def __init__(self, journal: Path, backup: Path, writing: threading.Lock) -> None:
        self.working = threading.Lock()  # hold it to keep the upkeep away from the files
        self._journal, self._backup, self._writing = journal, backup, writing
        self._saved = threading.Event()
        self._closed = False
        self._backup_due, self._backup_is_behind = 0.0, False
        self._thread = threading.Thread(target=self._run, name="journal upkeep", daemon=True)
        self._thread.start()

    def note_save(self) -> None:
        self._backup_is_behind = True
        self._saved.set()

    def close(self) -> None:
        self._closed = True
        self._saved.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed:
            self._saved.wait(BACKUP_SECONDS if self._backup_is_behind else None)
            deadline = time.monotonic() + LONGEST_WAIT
            self._saved.clear()
            while (
                not self._closed and time.monotonic() < deadline and self._saved.wait(IDLE_SECONDS)
            ):
                self._saved.clear()
            self._tidy()
        self._tidy()

    def _tidy(self) -> None:
        if not self._backup_is_behind:
            return
        address = f"{self._journal.resolve().as_uri()}?mode=rw"
        try:
            with self.working, closing(sqlite3.connect(address, uri=True, timeout=0.1)) as db:
                # One flipped bit in the log loses all that follows it, so little should lie there.
                # Before 3.51.3, SQLite may corrupt a file that is written during a checkpoint.
                with self._writing:
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                if self._closed or time.monotonic() >= self._backup_due:
                    self._backup_is_behind = False
                    megabytes = 1 + self._journal.stat().st_size // 1_000_000
                    self._backup_due = time.monotonic() + BACKUP_SECONDS * megabytes
                    copy_whole(db, self._backup)
        except (sqlite3.Error, OSError) as error:
            log.warning("The journal was not backed up: %s.", error)
