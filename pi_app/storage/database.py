"""The journal's file: opening it, noticing damage and loss, a full disk, and erasing it."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from pi_app.storage import formats
from pi_app.storage.files import UnusableFile, write_whole
from pi_app.storage.tally import NOTHING_YET, Counters, tally_file
from pi_app.storage.upkeep import Upkeep, copy_whole
from rules.moves import EDITION

SKIPPED = 1000  # ids and revisions, after a loss: the tally itself may be a little behind
RESERVE = 1_000_000  # bytes
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
UNCHECKED = (
    "The journal's tally was lost, so its last moves may be missing. Check how the game stands."
)


class JournalError(Exception):
    """The journal cannot be used. The message says why, and what to do."""


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Database:
    """Not safe across threads by itself: the table calls it under its lock.

    When the file cannot be written at the start, a copy in memory stands in for the file. It can be
    read, and goes to the disk before anything more is saved.
    """

    counters: Counters  # as they were found on opening, skipping ahead after any loss

    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite3"
        self.warning: str | None = None  # of damage that was found on opening
        self.failure: str | None = None  # why the last save failed
        self._backup = folder / "journal-backup.sqlite3"
        self._tally = tally_file(folder)
        self._erasing = folder / "erasing"
        self._reserve = folder / "reserve"
        self._in_memory = False
        self._tallied: Counters | None = None
        self._writing = threading.Lock()
        self._lock = _claim(folder)
        try:
            with self._explained():
                self._open()
        except JournalError:
            self._lock.release()
            raise
        self._keep_a_reserve()
        self._upkeep = Upkeep(self.path, self._backup, self._writing)

    def close(self) -> None:
        self._upkeep.close()
        self._db.close()
        self._lock.release()

    @contextmanager
    def saving(self, counters: Counters) -> Iterator[None]:
        """All that is written inside is on disk when this ends, or none of it is."""
        try:
            with self._explained(), self._writing:
                if self._in_memory:
                    self._leave_memory()
                with self._db:
                    self.set_note("counters", counters)
                    yield
        except JournalError as error:
            self.failure = str(error)
            raise
        self.failure = None
        self._upkeep.note_save()
        if counters != self._tallied:
            self._write_tally(counters)

    def note(self, key: str) -> str | None:
        """As JSON, or None if there is no such note."""
        row = self._one("SELECT CAST(value AS TEXT) FROM notes WHERE key = ?", key)
        return None if row is None or row[0] == "null" else str(row[0])

    def set_note(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, as_json(value)))

    def _warn(self, words: str) -> None:
        self.warning = f"{self.warning or ''} {words}".strip()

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

    def erase(self, notes: Mapping[str, object], counters: Counters) -> None:
        """Leave nothing but these notes and the counters. It needs no free space."""
        with self._explained(), self._upkeep.working:
            for file in (self._reserve, self._backup, *self.path.parent.glob("journal-damaged-*")):
                file.unlink(missing_ok=True)
            self._db.close()
            self._enter_memory(None)
            with self._db:
                for key, value in {**notes, "counters": counters}.items():
                    self.set_note(key, value)
            self.counters, self.warning = counters, None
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
        was_cut_off = Path(f"{self.path}-wal").exists()
        damage, version = _inspect(self.path) if self.path.exists() else (None, 0)
        try:
            told = self._tally.load()
            is_unchecked = told is None and was_cut_off and version >= formats.FIRST_TALLIED
        except UnusableFile:
            told, is_unchecked = None, self.path.exists()
        was_used = told not in (None, NOTHING_YET) or self._backup.exists()
        if damage or (was_used and not self.path.exists()):
            self._recover(damage)
        elif is_unchecked:
            self._warn(UNCHECKED)
        elif told is None:  # so that a kill from here on leaves no journal without a tally
            self._write_tally(NOTHING_YET)
        try:
            self._db = self._connect()
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, sqlite3.Error) and not (
                _code(error) in NO_ROOM or _code(error) == sqlite3.SQLITE_READONLY
            ):
                raise
            if self.path.exists():
                with closing(_look_at(self.path)) as db:
                    self._enter_memory(db)
            else:
                self._enter_memory(None)
        self.counters = kept = self._read_counters()
        if told and (missing := told.call - kept.call) > 0:
            lost = f"{missing} moves are" if missing > 1 else "move is"
            self._warn(f"The last {lost} missing from the journal.")
        elif told and told.revision > kept.revision:
            self._warn("The last change to the game is missing from the journal.")
        if self.warning:
            call, game, revision = (last + SKIPPED for last in _highest(kept, told or kept))
            # With the tally gone too, only the clock is likely to be beyond every revision.
            self.counters = Counters(call, game, revision if told else revision + int(time.time()))

    def _recover(self, damage: str | None) -> None:
        has_backup = self._backup.exists()
        # First, since a backup from a newer dicewatch stops all this.
        backup_damage = has_backup and _inspect(self._backup)[0]
        stamp = time.time_ns() // 1000
        while (kept := self.path.with_name(f"journal-damaged-{stamp}.sqlite3")).exists():
            stamp += 1
        for part in self._parts():
            part.rename(f"{kept}{part.name.removeprefix(self.path.name)}")
        found = f"damaged ({damage.rstrip('.')}), and is kept as {kept}" if damage else "missing"
        self._warn(f"The journal was {found}.")
        if not has_backup:
            self._warn("A new one has been started.")
        elif backup_damage:
            self._backup.rename(f"{kept}-backup")
            self._warn(f"{self._backup.name} was damaged too, so a new one has been started.")
        else:
            self._backup.rename(self.path)
            self._warn("Its backup has taken its place.")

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
        self._db, self._in_memory = db, False

    def _parts(self) -> list[Path]:
        parts = (Path(f"{self.path}{suffix}") for suffix in ("-wal", "-shm", "-journal", ""))
        return [part for part in parts if part.exists()]

    def _read_counters(self) -> Counters:
        last = "SELECT coalesce(max(id), 0) FROM"
        rows = Counters(*self._one(f"SELECT ({last} moves), ({last} games), 0"))
        try:
            noted = msgspec.json.decode(self.note("counters") or as_json(rows), type=Counters)
        except msgspec.DecodeError:
            self._warn("The journal's note of the counters was damaged, and is left out.")
            return rows
        return Counters(*_highest(rows, noted))

    def _write_tally(self, counters: Counters) -> None:
        with suppress(OSError):  # an older tally claims less, which is safe
            self._tally.save(counters, sync=False)
            self._tallied = counters

    # Asking, with errors in players' words.

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        with self._explained():
            return self._db.execute(query, values).fetchone()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise JournalError(f"Nothing was saved: {self._cause_of(error)}") from error

    def _cause_of(self, error: OSError | sqlite3.Error) -> str:
        folder = self.path.parent
        code = _code(error) if isinstance(error, sqlite3.Error) else None
        if code in DAMAGE:
            return f"{self.path} is damaged. Restart dicewatch to restore its backup."
        locked = [each for each in (folder, *self._parts()) if not os.access(each, os.W_OK)]
        if locked or code == sqlite3.SQLITE_READONLY:
            return (
                f"{(*locked, self.path)[0]} is read-only. "
                "Let dicewatch's user write to it, and restart dicewatch."
            )
        if code == sqlite3.SQLITE_FULL or (code in (None, *NO_ROOM) and _is_full(folder)):
            return f"the disk is full. Delete the history, or free some space for {folder}."
        why = error.strerror if isinstance(error, OSError) else error
        return f"{folder} cannot be used ({why}). Check its disk."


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


def _inspect(file: Path) -> tuple[str | None, int]:
    """What is wrong with a journal, if anything, and its format. Raises for a newer one."""
    if not file.stat().st_size:
        return "it is empty", 0
    try:
        with closing(_look_at(file)) as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            is_whole = verdict == "ok" and formats.has_its_tables(db, version)
            edition = formats.newest_edition(db, version) if is_whole else 0
    except UnicodeError:
        return "it cannot be read", 0
    except sqlite3.DatabaseError as error:
        if _code(error) in (0, sqlite3.SQLITE_ERROR, *DAMAGE):  # not the disk's
            return str(error), 0
        raise
    if application != formats.APPLICATION_ID:
        return "it is not a dicewatch journal", 0
    if version > formats.FORMAT or edition > EDITION:
        mark = f"edition {edition} of the rules" if edition else f"format {version}"
        raise JournalError(
            f"{file} was written by a newer dicewatch ({mark}). "
            "Upgrade, or choose another --data-dir."
        )
    return None if is_whole else "it failed SQLite's checks", version


def _is_full(folder: Path) -> bool:
    """SQLite calls it an I/O error when there is no room for the log's index."""
    return folder.is_dir() and shutil.disk_usage(folder).free < 100_000


def _highest(*counters: Counters) -> list[int]:
    return [max(each) for each in zip(*map(msgspec.structs.astuple, counters), strict=True)]


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part
