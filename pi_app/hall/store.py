"""What the hall keeps on disk: the tables that it knows, their results, and the standings."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rules.moves import fold

FORMAT = 1
SCHEMA = """
CREATE TABLE tables (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    listed INTEGER NOT NULL DEFAULT 1,  -- 0 once the organiser has removed it from the screen
    heard INTEGER NOT NULL DEFAULT 0  -- its results are known up to this call
);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,  -- the order of arrival: the tables' clocks may be wrong
    table_id TEXT NOT NULL REFERENCES tables,
    number INTEGER NOT NULL,
    at TEXT NOT NULL,  -- in the key, as a table that is restored from a backup reuses numbers
    call INTEGER NOT NULL,  -- the table's call that last changed it
    game TEXT NOT NULL,
    UNIQUE (table_id, number, at)
);
CREATE TABLE scores (  -- none for a game whose end was undone
    game_id INTEGER NOT NULL REFERENCES games,
    player TEXT NOT NULL,
    person TEXT NOT NULL,  -- the name in the form in which names are compared
    score INTEGER NOT NULL,
    won INTEGER NOT NULL
);
CREATE INDEX scores_of_game ON scores (game_id);
CREATE INDEX scores_of_person ON scores (person, won, player);
"""
MOST_BYTES = 100 * 1024 * 1024  # so that a flood of results cannot fill the card
RESULT_COLUMNS = ("table", "game", "player", "score", "winner", "began", "table_id", "game_id")
STANDING_COLUMNS = ("place", "player", "wins", "games")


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

    # Tables.

    def listed(self) -> list[tuple[str, str]]:
        return self._all("SELECT id, name FROM tables WHERE listed")

    def list_table(self, table_id: str, name: str) -> None:
        with self._using() as db:
            db.execute(
                "INSERT INTO tables (id, name) VALUES (?, ?)"
                " ON CONFLICT (id) DO UPDATE SET name = excluded.name, listed = 1",
                (table_id, name),
            )

    def unlist_table(self, table_id: str) -> None:
        with self._using() as db:
            db.execute("UPDATE tables SET listed = 0 WHERE id = ?", (table_id,))

    def heard(self, table_id: str) -> int:
        return int(self._all("SELECT heard FROM tables WHERE id = ?", table_id)[0][0])

    def set_heard(self, table_id: str, call: int) -> None:
        with self._using() as db:
            db.execute("UPDATE tables SET heard = ? WHERE id = ?", (call, table_id))

    # Results.

    def add(self, table_id: str, after: int, results: Sequence[Mapping[str, Any]]) -> bool:
        """Keep the results that a table's calls since `after` changed. False if none is news."""
        heard = self.heard(table_id)
        fresh = [result for result in results if result["change"] > heard]
        with self._using() as db:
            for result in fresh:
                _keep(db, table_id, result)
            if fresh and after <= heard:  # else there is a gap before them, still to be asked for
                newest = max(result["change"] for result in fresh)
                db.execute("UPDATE tables SET heard = ? WHERE id = ?", (newest, table_id))
        return bool(fresh)

    def clear(self) -> None:
        """Forget all results. Tables are not asked for them again."""
        with self._using() as db:
            db.execute(
                "UPDATE tables SET heard = max(heard,"
                " coalesce((SELECT max(call) FROM games WHERE table_id = tables.id), 0))"
            )
            db.execute("DELETE FROM scores")
            db.execute("DELETE FROM games")
        self._all("PRAGMA wal_checkpoint(TRUNCATE)")

    def latest(self, count: int) -> list[dict[str, Any]]:
        """Finished games, the last to arrive first."""
        rows = self._all(
            "SELECT games.id, name, game, at, player, score, won FROM games"
            " JOIN tables ON tables.id = table_id JOIN scores ON game_id = games.id"
            " WHERE games.id IN (SELECT DISTINCT game_id FROM scores ORDER BY 1 DESC LIMIT ?)"
            " ORDER BY games.id DESC, scores.rowid",
            count,
        )
        games: dict[int, dict[str, Any]] = {}
        for number, table, game, at, player, score, won in rows:
            blank = {"table": table, "game": game, "at": at, "scores": {}, "winner": None}
            games.setdefault(number, blank)["scores"][player] = score
            if won:
                games[number]["winner"] = player
        return list(games.values())

    def standings(self, count: int = -1) -> list[tuple[int, str, int, int]]:
        """Rows of STANDING_COLUMNS: most wins first, and of those the fewest games."""
        return self._all(
            "SELECT rank() OVER (ORDER BY sum(won) DESC, count(*)), min(player), sum(won), count(*)"
            " FROM scores GROUP BY person ORDER BY 1, person LIMIT ?",
            count,
        )

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Rows of RESULT_COLUMNS, fetched in pages so that tables are heard meanwhile."""
        last = 0
        while rows := self._all(
            "SELECT games.id, name, game, player, score, won, at, table_id, number FROM games"
            " JOIN tables ON tables.id = table_id JOIN scores ON game_id = games.id"
            " WHERE games.id IN"
            " (SELECT DISTINCT game_id FROM scores WHERE game_id > ? ORDER BY 1 LIMIT 200)"
            " ORDER BY games.id, scores.rowid",
            last,
        ):
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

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
        if not version:
            db.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._using() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                yield self._db
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self.path}: {error}.") from error


def _keep(db: sqlite3.Connection, table_id: str, result: Mapping[str, Any]) -> None:
    newer = db.execute(
        "INSERT INTO games (table_id, number, at, call, game) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET call = excluded.call WHERE excluded.call > call"
        " RETURNING id",
        (table_id, result["id"], result["at"], result["change"], result["game"]),
    ).fetchone()
    if newer is None:
        return
    db.execute("DELETE FROM scores WHERE game_id = ?", newer)
    if result["over"]:
        db.executemany(
            "INSERT INTO scores VALUES (?, ?, ?, ?, ?)",
            (
                (*newer, player, fold(player), score, player == result["winner"])
                for player, score in result["scores"].items()
            ),
        )
