"""The journal: every move, in SQLite, on disk before anyone hears of it."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

APPLICATION_ID = int.from_bytes(b"dice")
# What each format adds to the one before.
SCHEMAS = (
    """
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    players TEXT NOT NULL,
    options TEXT NOT NULL
);
CREATE TABLE moves (
    id INTEGER PRIMARY KEY,  -- the order of play: a Pi's clock may jump
    match INTEGER NOT NULL REFERENCES matches,
    at TEXT NOT NULL,
    player TEXT NOT NULL,
    move TEXT NOT NULL,
    say TEXT NOT NULL,
    source TEXT NOT NULL,
    position INTEGER,  -- the place in the match's history that it made or changed; NULL for undo
    seen TEXT,  -- what the camera saw, as JSON
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX moves_of_match ON moves (match);
CREATE INDEX standing ON moves (match, id) WHERE position IS NOT NULL AND NOT undone;
CREATE INDEX standing_at ON moves (match, position) WHERE position IS NOT NULL AND NOT undone;
CREATE TABLE requests (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
""",
    """
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    match INTEGER NOT NULL REFERENCES matches,
    opening INTEGER NOT NULL,  -- where in the match's history this game or rematch began
    at TEXT NOT NULL,
    result TEXT NOT NULL  -- as JSON, so that listing past games replays none of them
);
CREATE UNIQUE INDEX result_of_game ON results (match, opening);
""",
)
FORMAT = len(SCHEMAS)
STANDING = "match = ? AND position IS NOT NULL AND NOT undone"
HISTORY_COLUMNS = ("match", "game", "time", "player", "move", "call", "source", "undone")


class JournalError(Exception):
    """The journal cannot be used. The message says why, and what to do."""


@dataclass(frozen=True)
class Saved:
    number: int
    game: str
    players: list[str]
    options: dict[str, str]
    moves: Iterator[str]


class Journal:
    """Not safe across threads by itself: the table calls it under its lock."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite3"
        self.warning: str | None = None
        self._lock = _claim(folder)
        try:
            with self._explained():
                damage = self._inspect() if self.path.exists() else None
                if damage:
                    self._move_aside(damage)
                self._connect()
        except JournalError:
            self._lock.release()
            raise

    def close(self) -> None:
        self._db.close()
        self._lock.release()

    def start_afresh(self, damage: str) -> None:
        """Keep the present file under another name, and begin an empty one."""
        with self._explained():
            self._db.close()
            self._move_aside(damage)
            self._connect()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """All that is written inside is on disk when this ends, or none of it is."""
        with self._explained(), self._db:
            yield

    def erase(self, keep: Sequence[str]) -> None:
        """Delete all but these notes, leaving no trace in the file. Damaged journals go too."""
        with self.saving():
            for table in ("results", "moves", "matches", "requests"):
                self._db.execute(f"DELETE FROM {table}")
            marks = ", ".join("?" * len(keep))
            self._db.execute(f"DELETE FROM notes WHERE key NOT IN ({marks})", keep)
        self.warning = None
        with suppress(
            sqlite3.Error, OSError
        ):  # the games are gone, even on a disk too full for this
            for damaged in self.path.parent.glob("journal-damaged-*"):
                damaged.unlink()
            self._db.execute("VACUUM")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    # Writing, inside `saving`.

    def begin_match(
        self,
        game: str,
        players: Sequence[str],
        options: Mapping[str, str],
        number: int | None = None,
    ) -> Saved:
        (taken,) = self._db.execute(
            "INSERT INTO matches VALUES (?, ?, ?, ?) RETURNING id",
            (number, game, json.dumps(list(players)), json.dumps(dict(options))),
        ).fetchone()
        return Saved(taken, game, list(players), dict(options), iter(()))

    def add_move(
        self,
        match: int,
        move: str,
        *,
        player: str,
        say: str,
        source: str,
        position: int | None,
        seen: object,
    ) -> None:
        self._db.execute(
            "INSERT INTO moves (match, at, player, move, say, source, position, seen)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (match, _now(), player, move, say, source, position, seen and json.dumps(seen)),
        )

    def mark_undone(self, match: int) -> Any:
        """Mark the last move that stands, and return what the camera saw of it, as JSON."""
        move, seen = self._db.execute(
            f"SELECT id, seen FROM moves INDEXED BY standing WHERE {STANDING}"
            " ORDER BY id DESC LIMIT 1",
            (match,),
        ).fetchone()
        self._db.execute("UPDATE moves SET undone = 1 WHERE id = ?", (move,))
        return seen

    def set_result(self, match: int, opening: int, result: object) -> None:
        """Note how a match's latest game stands. A later one was a rematch that is undone."""
        self._db.execute("DELETE FROM results WHERE match = ? AND opening > ?", (match, opening))
        self._db.execute(
            "INSERT INTO results (match, opening, at, result) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (match, opening) DO UPDATE SET result = excluded.result",
            (match, opening, _now(), json.dumps(result)),
        )

    def add_request(self, request: str | None) -> None:
        if request is not None:
            self._db.execute("INSERT OR IGNORE INTO requests VALUES (?)", (request,))

    def forget_requests(self) -> None:
        self._db.execute("DELETE FROM requests")

    def set_note(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))

    # Reading.

    def match(self, number: int | None) -> Saved | None:
        """A match, or with no number the newest."""
        row = self._one(
            "SELECT id, game, players, options FROM matches WHERE id = coalesce(?, id)"
            " ORDER BY id DESC LIMIT 1",
            number,
        )
        if row is None:
            return None
        match, game, players, options = row
        moves = self._all("SELECT move FROM moves WHERE match = ? ORDER BY id", match)
        return Saved(match, game, json.loads(players), json.loads(options), (m for (m,) in moves))

    def options_with(self, key: str) -> list[tuple[int, dict[str, str]]]:
        """The number and options of each match that has this option, newest first."""
        query = "SELECT id, options FROM matches WHERE instr(options, ?) ORDER BY id DESC"
        rows = self._all(query, f"{json.dumps(key)}:")
        found = [(number, json.loads(options)) for number, options in rows]
        return [(number, options) for number, options in found if key in options]

    def results(self, but: str, count: int, before: int | None) -> list[dict[str, Any]]:
        rows = self._all(
            "SELECT results.id, at, result FROM results JOIN matches ON matches.id = match"
            " WHERE game != ? AND results.id < coalesce(?, results.id + 1)"
            " ORDER BY results.id DESC LIMIT ?",
            *(but, before, count),
        )
        return [{"id": number, "at": at, **json.loads(result)} for number, at, result in rows]

    def seen_at(self, match: int, position: int) -> Any:
        row = self._one(
            f"SELECT seen FROM moves INDEXED BY standing_at WHERE {STANDING} AND position = ?"
            " ORDER BY id DESC LIMIT 1",
            match,
            position,
        )
        return row and row[0]

    def has_request(self, request: str) -> bool:
        return self._one("SELECT 1 FROM requests WHERE id = ?", request) is not None

    def note(self, key: str) -> Any:
        row = self._one("SELECT value FROM notes WHERE key = ?", key)
        return row and json.loads(row[0])

    def history(self, after: int, limit: int) -> list[tuple[Any, ...]]:
        """Moves of every match, each as its id followed by HISTORY_COLUMNS."""
        return self._all(
            "SELECT moves.id, match, game, at, player, move, say, source, undone"
            " FROM moves JOIN matches ON matches.id = match"
            " WHERE moves.id > ? ORDER BY moves.id LIMIT ?",
            *(after, limit),
        )

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        with self._explained():
            return self._db.execute(query, values).fetchone()

    # Opening.

    def _inspect(self) -> str | None:
        """What is wrong with the file, if anything. Read-only, so a damaged one stays as it is."""
        # A kill while the file was first being made leaves a rollback, which needs writing.
        mode = "rw" if Path(f"{self.path}-journal").exists() else "ro"
        address = f"{self.path.resolve().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True)) as db:
                (application,) = db.execute("PRAGMA application_id").fetchone()
                (version,) = db.execute("PRAGMA user_version").fetchone()
                (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
                layout = _layout(db)
        except UnicodeError:
            return "it cannot be read"
        except sqlite3.DatabaseError as error:
            if _is_damage(error) or _code(error) in (0, sqlite3.SQLITE_ERROR):  # not the disk's
                return str(error)
            raise
        if layout and application != APPLICATION_ID:
            return "it is not a dicewatch journal"
        if version > FORMAT:
            raise JournalError(
                f"{self.path} was written by a newer dicewatch (format {version}). "
                "Upgrade, or choose another --data-dir."
            )
        with closing(sqlite3.connect(":memory:")) as sound:
            sound.executescript("".join(SCHEMAS[:version]))
            if verdict != "ok" or layout != _layout(sound):
                return "it failed SQLite's checks"
        return None

    def _move_aside(self, damage: str) -> None:
        stamp = time.time_ns() // 1000
        while (kept := self.path.with_name(f"journal-damaged-{stamp}.sqlite3")).exists():
            stamp += 1
        for suffix in ("-wal", "-shm", ""):
            part = Path(f"{self.path}{suffix}")
            if part.exists():
                part.rename(f"{kept}{suffix}")
        self.warning = (
            f"The journal was damaged ({damage.rstrip('.')}). "
            f"It is kept as {kept}, and a new one has been started."
        )

    def _connect(self) -> None:
        self._db = sqlite3.connect(self.path, check_same_thread=False)
        self._db.text_factory = lambda text: text.decode(errors="replace")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose moves in a power cut
        self._db.execute("PRAGMA cache_size = -256")  # KiB; play only touches the newest pages
        if missing := SCHEMAS[self._one("PRAGMA user_version")[0] :]:
            self._db.executescript(
                f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                f" {''.join(missing)} COMMIT;"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        folder = self.path.parent
        try:
            yield
        except OSError as error:
            raise JournalError(f"Cannot use {folder}: {error.strerror}.") from error
        except sqlite3.Error as error:
            if _is_damage(error):
                why = f"{self.path} is damaged. Restart dicewatch to set it aside."
            elif _code(error) == sqlite3.SQLITE_FULL:
                why = f"the disk is full. Free some space for {folder}, then try again."
            else:
                why = f"{error}. Check that {folder} is writable and its disk is not full."
            raise JournalError(f"Nothing was saved: {why}") from error


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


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


def _layout(db: sqlite3.Connection) -> list[tuple[str, str]]:
    columns = "SELECT m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
    return sorted(db.execute(f"{columns} WHERE m.name NOT LIKE 'sqlite%'"), key=str)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part


def _is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
