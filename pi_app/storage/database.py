"""The journal's file: opening it, noticing damage and loss, a full disk, and erasing it."""

import json
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from pi_app.storage import formats
from pi_app.storage.files import write_whole
from pi_app.storage.upkeep import Upkeep, copy_whole

log = logging.getLogger(__name__)

SKIPPED = 1000  # ids and revisions, after a loss: the tally itself may be a little behind
RESERVE = 1_000_000  # bytes
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


class JournalError(Exception):
    """The journal cannot be used. The message says why, and what to do."""


class Counters(NamedTuple):
    """The last of each that was given out. None of them ever comes back."""

    call: int = 0
    game: int = 0
    revision: int = 0


class Database:
    """Not safe across threads by itself: the table calls it under its lock.

    When the disk has no room at the start, a copy in memory stands in for the file. It can be
    read, and goes to the disk before anything more is saved.
    """

    counters: Counters

    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite3"
        self.warning: str | None = None  # of damage that was found on opening
        self.failure: str | None = None  # why the last save failed
        self._backup = folder / "journal-backup.sqlite3"
        self._tally = folder / "journal-tally.json"
        self._erasing = folder / "erasing"
        self._reserve = folder / "reserve"
        self._in_memory = self._starting = False
        self._lock = _claim(folder)
        try:
            with self._explained():
                self._open()
        except JournalError:
            self._lock.release()
            raise
        self._keep_a_reserve()
        self._upkeep = Upkeep(self.path, self._backup)

    def close(self) -> None:
        self._upkeep.close()
        self._db.close()
        self._lock.release()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """All that is written inside is on disk when this ends, or none of it is."""
        before = self.counters
        try:
            with self._explained():
                if self._in_memory and not self._starting:
                    self._leave_memory()
                with self._db:
                    yield
                    if self.counters != before:
                        self.set_note("counters", self.counters._asdict())
        except BaseException as error:
            self.counters = before
            self.failure = str(error) if isinstance(error, JournalError) else self.failure
            raise
        if not self._in_memory:
            self.failure = None
            self._upkeep.note_save()
            if self.counters != before:
                self._write_tally()

    @contextmanager
    def in_memory(self) -> Iterator[None]:
        """For starting on a full disk: what is saved inside need not reach the disk yet."""
        with self._explained():
            if not self._in_memory:
                with closing(self._db) as db:
                    self._enter_memory(db)
        self._starting = True
        try:
            yield
        finally:
            self._starting = False

    def note(self, key: str) -> Any:
        """None if there is no such note, or it is spoilt."""
        row = self._one("SELECT value FROM notes WHERE key = ?", key)
        try:
            return row and json.loads(row[0])
        except ValueError:
            return None

    def set_note(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))

    def warn(self, words: str) -> None:
        if words not in (self.warning or ""):
            self.warning = f"{self.warning or ''} {words}".strip()

    def warn_of_note(self, key: str) -> None:
        self.warn(f"The journal's note of the {key} was damaged, and is left out.")

    # Erasing.

    @property
    def half_erased(self) -> bool:
        return self._erasing.exists()

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """If the process is killed inside, the next finds `half_erased` true."""
        with suppress(OSError):
            write_whole(self._erasing, b"")
        try:
            yield
        finally:
            self._erasing.unlink(missing_ok=True)

    def _keep_a_reserve(self) -> None:
        """Space for `erase` to give back, so that play goes on however short the history was."""
        with suppress(OSError):
            if not (self._reserve.exists() or _is_full(self.path.parent)):
                size = min(RESERVE, shutil.disk_usage(self.path.parent).free // 4)
                write_whole(self._reserve, bytes(size), sync=False)

    def erase(self, notes: Mapping[str, object]) -> None:
        """Leave nothing but these notes and the counters. It needs no free space."""
        with self._explained(), self._upkeep.working:
            for file in (self._reserve, self._backup, *self.path.parent.glob("journal-damaged-*")):
                file.unlink(missing_ok=True)
            self._db.close()
            self._enter_memory(None)
            with self._db:
                for key, value in {**notes, "counters": self.counters._asdict()}.items():
                    self.set_note(key, value)
            self.warning = None
            try:
                self._leave_memory()
            except (sqlite3.Error, OSError):
                for part in self._parts():
                    part.unlink()
                with suppress(sqlite3.Error, OSError):
                    self._leave_memory()

    # Opening.

    def _open(self) -> None:
        for draft in self.path.parent.glob(".journal*.tmp*"):  # left by a kill
            draft.unlink()
        told = self._read_tally()
        damage = _inspect(self.path) if self.path.exists() else None
        is_missing = not self.path.exists() and (told or self._backup.exists())
        if damage or is_missing:
            self._recover(damage)
        try:
            self._db = self._connect()
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, sqlite3.Error) and _code(error) not in NO_ROOM:
                raise
            if self.path.exists():
                with closing(_look_at(self.path)) as db:
                    self._enter_memory(db)
            else:
                self._enter_memory(None)
        self.counters = kept = self._read_counters()
        if told and (missing := told.call - kept.call) > 0:
            lost = f"{missing} moves are" if missing > 1 else "move is"
            self.warn(f"The last {lost} missing from the journal.")
        elif told and told.revision > kept.revision:
            self.warn("The last change to the game is missing from the journal.")
        if self.warning:
            call, game, revision = (
                max(pair) + SKIPPED for pair in zip(kept, told or kept, strict=True)
            )
            # With the tally gone too, only the clock is likely to be beyond every revision.
            self.counters = Counters(call, game, revision if told else revision + int(time.time()))

    def confirm(self) -> None:
        """Save the counters as they were found, which also shows whether the disk has room."""
        with self.saving():
            for (key,) in self._all("DELETE FROM notes WHERE NOT json_valid(value) RETURNING key"):
                self.warn_of_note(key)
            self.set_note("counters", self.counters._asdict())
            self.set_note("opened", time.time())  # SQLite skips a write that changes nothing
        if not self._in_memory:
            self._write_tally()

    def _recover(self, damage: str | None) -> None:
        stamp = time.time_ns() // 1000
        while (kept := self.path.with_name(f"journal-damaged-{stamp}.sqlite3")).exists():
            stamp += 1
        for part in self._parts():
            part.rename(f"{kept}{part.name.removeprefix(self.path.name)}")
        found = f"damaged ({damage.rstrip('.')}), and is kept as {kept}" if damage else "missing"
        self.warn(f"The journal was {found}.")
        if not self._backup.exists():
            self.warn("A new one has been started.")
        elif _inspect(self._backup):
            self._backup.rename(f"{kept}-backup")
            self.warn(f"{self._backup.name} was damaged too, so a new one has been started.")
        else:
            self._backup.rename(self.path)
            self.warn("Its backup has taken its place.")

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():  # made whole, so that an empty file always means damage
            with closing(sqlite3.connect(":memory:")) as fresh:
                formats.create(fresh)
                copy_whole(fresh, self.path)
        db = _connection(self.path.resolve().as_uri())
        try:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose moves in a power cut
            db.execute("PRAGMA cache_size = -256")  # KiB; play only touches the newest pages
            formats.upgrade(db)
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _enter_memory(self, source: sqlite3.Connection | None) -> None:
        self._db, self._in_memory = _connection(":memory:"), True
        if source:
            source.backup(self._db)
            formats.upgrade(self._db)
        else:
            formats.create(self._db)
        self.failure = f"Nothing can be saved: {self._disk_full}"

    def _leave_memory(self) -> None:
        if not self.path.exists():  # there may be room for the file, and none for its log
            copy_whole(self._db, self.path)
        db = self._connect()
        try:
            self._db.backup(db)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error:
            db.close()
            raise
        self._db.close()
        self._db, self._in_memory, self.failure = db, False, None

    def _parts(self) -> list[Path]:
        parts = (Path(f"{self.path}{suffix}") for suffix in ("-wal", "-shm", "-journal", ""))
        return [part for part in parts if part.exists()]

    # The tally: SQLite cannot tell that the end of its log is gone, so the count is kept outside.

    def _read_counters(self) -> Counters:
        last = "SELECT coalesce(max(id), 0) FROM"
        rows = Counters(*self._one(f"SELECT ({last} moves), ({last} games)"))
        return Counters(*map(max, rows, _counters(self.note("counters")) or rows))

    def _read_tally(self) -> Counters | None:
        try:
            return _counters(json.loads(self._tally.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError):  # no cause for alarm: a power cut may leave it empty
            log.warning("%s is damaged, so missing moves would not be noticed now.", self._tally)
            return None

    def _write_tally(self) -> None:
        tally = json.dumps({"format": 1, **self.counters._asdict()})
        with suppress(OSError):  # an older tally claims less, which is safe
            write_whole(self._tally, tally.encode(), sync=False)

    # Asking, with errors in players' words.

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        with self._explained():
            return self._db.execute(query, values).fetchone()

    @property
    def _disk_full(self) -> str:
        return f"the disk is full. Delete the history, or free some space for {self.path.parent}."

    @contextmanager
    def _explained(self) -> Iterator[None]:
        folder = self.path.parent
        try:
            yield
        except OSError as error:
            raise JournalError(f"Cannot use {folder}: {error.strerror}.") from error
        except sqlite3.Error as error:
            if _is_damage(error):
                why = f"{self.path} is damaged. Restart dicewatch to restore its backup."
            elif _code(error) == sqlite3.SQLITE_FULL or (
                _code(error) in NO_ROOM and _is_full(folder)
            ):
                why = self._disk_full
            else:
                why = f"{error}. Check that {folder} is writable and its disk is not full."
            raise JournalError(f"Nothing was saved: {why}") from error


def _claim(folder: Path) -> FileLock:
    """Take the data folder for this process. The system frees it however the process ends."""
    lock = FileLock(folder / "lock", thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise JournalError(
            f"Another dicewatch is using {folder}. Stop it, or choose another --data-dir."
        ) from None
    except OSError as error:
        raise JournalError(
            f"Cannot use {folder} as the data folder: {error.strerror}. Choose another --data-dir."
        ) from None
    return lock


def _connection(address: str) -> sqlite3.Connection:
    db = sqlite3.connect(address, uri=True, check_same_thread=False)
    db.text_factory = lambda text: text.decode(errors="replace")
    return db


def _look_at(file: Path) -> sqlite3.Connection:
    """Read-only, so that a damaged file stays as it is, and making no file, for a full disk."""
    # A kill while the log was first being switched on leaves a rollback, which needs writing.
    mode = "rw" if Path(f"{file}-journal").exists() else "ro"
    unlocked = "win32-none" if os.name == "nt" else "unix-none"  # the folder's lock is enough
    db = _connection(f"{file.resolve().as_uri()}?mode={mode}&vfs={unlocked}")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps the log's index in memory
    return db


def _inspect(file: Path) -> str | None:
    """What is wrong with a journal, if anything."""
    if not file.stat().st_size:
        return "it is empty"
    try:
        with closing(_look_at(file)) as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            is_whole = verdict == "ok" and formats.has_its_tables(db, version)
    except UnicodeError:
        return "it cannot be read"
    except sqlite3.DatabaseError as error:
        if _is_damage(error) or _code(error) in (0, sqlite3.SQLITE_ERROR):  # not the disk's
            return str(error)
        raise
    if application != formats.APPLICATION_ID:
        return "it is not a dicewatch journal"
    if version > formats.FORMAT:
        raise JournalError(
            f"{file} was written by a newer dicewatch (format {version}). "
            "Upgrade, or choose another --data-dir."
        )
    return None if is_whole else "it failed SQLite's checks"


def _is_full(folder: Path) -> bool:
    """SQLite calls it an I/O error when there is no room for the log's index."""
    return folder.is_dir() and shutil.disk_usage(folder).free < 100_000


def _counters(saved: Any) -> Counters | None:
    try:
        return Counters(*(int(saved[name]) for name in Counters._fields))
    except (KeyError, TypeError, ValueError):
        return None


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part


def _is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
