"""What the hall keeps on disk: the file itself, its tables, and which of them are silenced."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from pi_app.hall.schema import STEPS
from pi_app.mqtt.messages import Silence
from rules.moves import fold

FORMAT = len(STEPS)
MOST_BYTES = 100 * 1024 * 1024  # so that a flood of results cannot fill the card


class StoreError(Exception):
    """The hall's file cannot be used. The message says why, and what to do."""


class Store:
    """Safe to call from any thread."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "hall.sqlite3"
        self._lock = threading.Lock()
        self._claim = FileLock(folder / "lock", thread_local=False)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._claim.acquire(timeout=0)
            self._db = sqlite3.connect(self.path, check_same_thread=False)
            self._prepare()
        except Timeout:
            raise StoreError(
                f"Another hall is using {folder}. Stop it, or choose another --data-dir."
            ) from None
        except (OSError, sqlite3.Error) as error:
            self._claim.release()
            raise StoreError(
                f"Cannot use {self.path}: {getattr(error, 'strerror', error)}. If it is damaged, "
                "move it away: tables send their results again."
            ) from None

    def close(self) -> None:
        with self._lock:
            self._db.close()
            self._claim.release()

    def listed(self) -> list[tuple[str, str]]:
        return self.all("SELECT id, name FROM tables WHERE listed")

    def list_table(self, table_id: str, name: str) -> None:
        with self.using() as db:
            db.execute(
                "INSERT INTO tables (id, name) VALUES (?, ?)"
                " ON CONFLICT (id) DO UPDATE SET name = excluded.name, listed = 1",
                (table_id, name),
            )

    def unlist_table(self, table_id: str) -> None:
        with self.using() as db:
            db.execute("UPDATE tables SET listed = 0 WHERE id = ?", (table_id,))

    def silence(self) -> Silence | None:
        """None until the organiser first asks for any."""
        rows = self.all("SELECT value FROM notes WHERE key = 'silence'")
        return msgspec.json.decode(rows[0][0], type=Silence) if rows else None

    def keep_silence(self, silence: Silence) -> None:
        self.all("REPLACE INTO notes VALUES ('silence', ?)", msgspec.json.encode(silence).decode())

    def _prepare(self) -> None:
        db = self._db
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            self.close()
            raise StoreError(
                f"{self.path} was written by a newer dicewatch (format {version}). "
                "Upgrade, or choose another --data-dir."
            )
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")  # a table that has left cannot be asked again
        db.execute("PRAGMA secure_delete = ON")
        (page_size,) = db.execute("PRAGMA page_size").fetchone()
        db.execute(f"PRAGMA max_page_count = {MOST_BYTES // page_size}")
        db.create_function("fold", 1, fold, deterministic=True)
        if version < FORMAT:
            steps = "".join(STEPS[version:])
            db.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT}; COMMIT;")

    def all(self, query: str, *values: object) -> list[Any]:
        with self.using() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def using(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                yield self._db
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self.path}: {error}.") from error
