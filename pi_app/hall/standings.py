"""Results across tables, and who is who among their players."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pi_app.hall.reports import ReportedResult, ResultsPage
from pi_app.hall.store import Store
from rules.moves import Refused, fold, quote

RESULT_COLUMNS = (
    *("table", "game", "player", "score", "winner", "began", "table_id", "game_id"),
    *("standing_name", "counts"),
)
STANDING_COLUMNS = ("place", "player", "wins", "games")
# Each score, with its game and table, and the name under which it stands.
SCORES = """(
    SELECT games.*, tables.name AS table_name, scores.rowid AS seat, player, scores.person, score,
        won, coalesce(here.name, anywhere.name, player) AS shown
    FROM scores JOIN games ON games.id = game_id JOIN tables ON tables.id = games.table_id
    LEFT JOIN aliases here ON (here.person, here.table_id) = (scores.person, games.table_id)
    LEFT JOIN aliases anywhere ON (anywhere.person, anywhere.table_id) = (scores.person, '')
)"""


class Standings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, table_id: str, page: ResultsPage) -> bool:
        """Each result counts once, however often and in whatever order it comes. True if news."""
        with self._store.using() as db:
            before = db.total_changes
            for result in page.results:
                _keep(db, table_id, result, is_its_own=result.run == page.run)
            return db.total_changes > before

    def clear(self, announced: Mapping[str, int]) -> None:
        """Forget all results, and refuse those of each run up to the call that it `announced`."""
        with self._store.using() as db:
            held = db.execute("SELECT run, max(call) FROM games GROUP BY run").fetchall()
            db.executemany(
                "INSERT INTO cleared VALUES (?, ?)"
                " ON CONFLICT DO UPDATE SET call = max(call, excluded.call)",
                [*held, *announced.items()],
            )
            for table in ("scores", "games", "aliases"):
                db.execute(f"DELETE FROM {table}")
        self._store.all("PRAGMA wal_checkpoint(TRUNCATE)")

    def keep_apart(self, player: str, table_id: str) -> bool:
        """Give a name its own line at this table, unless it has one. True if that is news."""
        with self._store.using() as db:
            row = fold(player), table_id, _at_table(db, player, table_id)
            return bool(db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", row).rowcount)

    def merge(self, names: Sequence[str], into: str) -> None:
        with self._store.using() as db:
            for person, table_id, _ in [seat for name in names for seat in _seats(db, name)]:
                for where in (table_id, ""):
                    db.execute("REPLACE INTO aliases VALUES (?, ?, ?)", (person, where, into))

    def split(self, name: str) -> None:
        """Into its spellings, and each of those into its tables."""
        with self._store.using() as db:
            seats = _seats(db, name)
            if len(seats) == 1:
                raise Refused(f"{quote(name)} has played at only one table, under one name.")
            tables = Counter(person for person, _, _ in seats)
            for person, table_id, player in seats:
                own = _at_table(db, player, table_id) if tables[person] > 1 else player
                db.execute("DELETE FROM aliases WHERE person = ? AND table_id = ''", (person,))
                db.execute("REPLACE INTO aliases VALUES (?, ?, ?)", (person, table_id, own))

    def leading(self, count: int = -1) -> list[tuple[int, str, int, int]]:
        """Rows of STANDING_COLUMNS: most wins first, and of those the fewest games."""
        return self._store.all(
            "SELECT rank() OVER (ORDER BY sum(won) DESC, count(*)), min(shown), sum(won), count(*)"
            f" FROM {SCORES} WHERE contest GROUP BY fold(shown) ORDER BY 1, fold(shown) LIMIT ?",
            count,
        )

    def latest(self, count: int) -> list[dict[str, Any]]:
        """Finished games that count, the last to arrive first."""
        rows = self._store.all(
            f"SELECT id, table_name, game, at, player, score, won FROM {SCORES} WHERE id IN"
            " (SELECT DISTINCT game_id FROM scores JOIN games ON games.id = game_id"
            "  WHERE contest ORDER BY 1 DESC LIMIT ?) ORDER BY id DESC, seat",
            count,
        )
        games: dict[int, dict[str, Any]] = {}
        for number, table, game, at, player, score, won in rows:
            blank = {"table": table, "game": game, "at": at, "scores": {}, "winner": None}
            games.setdefault(number, blank)["scores"][player] = score
            if won:
                games[number]["winner"] = player
        return list(games.values())

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Rows of RESULT_COLUMNS, fetched in pages so that tables are heard meanwhile."""
        last = 0
        while rows := self._store.all(
            "SELECT id, table_name, game, player, score, won, at, table_id, number, shown, contest"
            f" FROM {SCORES} WHERE id IN"
            " (SELECT DISTINCT game_id FROM scores WHERE game_id > ? ORDER BY 1 LIMIT 200)"
            " ORDER BY id, seat",
            last,
        ):
            last = rows[-1][0]
            yield from (row[1:] for row in rows)


def _keep(db: sqlite3.Connection, table_id: str, result: ReportedResult, is_its_own: bool) -> None:
    run, game = result.run or table_id, (result.id, result.at)
    if is_its_own:  # it may first have come under an id that its table shared with a copy
        db.execute(
            "UPDATE games SET table_id = ?1 WHERE table_id != ?1 AND (run, number, at) = (?, ?, ?)",
            (table_id, run, *game),
        )
    cleared = db.execute("SELECT 1 FROM cleared WHERE run = ? AND call >= ?", (run, result.change))
    if cleared.fetchone():
        return
    newer = db.execute(
        "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET call = excluded.call, contest = excluded.contest WHERE excluded.call > call"
        " RETURNING id",
        (table_id, run, *game, result.change, result.game, result.was_a_contest),
    ).fetchone()
    if newer is None:
        return
    # It replaces how the game stood before it, but not how a copy of the table went on with it.
    for earlier, last_call in [*result.earlier_runs.items(), (run, result.change)]:
        db.execute(
            "DELETE FROM scores WHERE game_id ="
            " (SELECT id FROM games WHERE (run, number, at) = (?, ?, ?) AND call <= ?)",
            (earlier, *game, last_call),
        )
    if result.over:
        db.executemany(
            "INSERT INTO scores VALUES (?, ?, ?, ?, ?)",
            (
                (*newer, player, fold(player), score, player == result.winner)
                for player, score in result.scores.items()
            ),
        )


def _seats(db: sqlite3.Connection, name: str) -> list[tuple[str, str, str]]:
    """Each person and table whose games stand under this name, with the name as it was typed."""
    seats = db.execute(
        f"SELECT person, table_id, min(player) FROM {SCORES} WHERE fold(shown) = ? GROUP BY 1, 2",
        (fold(name).encode(errors="replace").decode(),),  # SQLite takes no half of a surrogate
    ).fetchall()
    if not seats:
        raise Refused(f"Nobody called {quote(name)} is in the standings.")
    return seats


def _at_table(db: sqlite3.Connection, player: str, table_id: str) -> str:
    name, namesakes = db.execute(
        "SELECT name, (SELECT count(*) FROM tables t WHERE fold(t.name) = fold(tables.name))"
        " FROM tables WHERE id = ?",
        (table_id,),
    ).fetchone()
    return f"{player} ({name} {table_id[:4]})" if namesakes > 1 else f"{player} ({name})"
