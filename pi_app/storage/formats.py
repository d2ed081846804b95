"""The journal's tables, in each format that was ever written, and the way up to the newest."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

from rules.moves import THROW, Refused, kind_showing, parse

APPLICATION_ID = int.from_bytes(b"dice")
FORMAT = 4
FIRST_TALLIED = 3
STANDS = "NOT undone AND move != 'undo'"
_IS_OVER = "CASE WHEN json_valid(result) THEN json_extract(result, '$.over') END"

_LASTING = """
CREATE TABLE matches (  -- a game and its rematches
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    players TEXT NOT NULL,
    options TEXT NOT NULL
);
CREATE TABLE requests (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"""
_FORMAT_1 = """
CREATE TABLE moves (id, match, at, player, move, say, source, position, seen, undone);
CREATE INDEX moves_of_match ON moves (match);
CREATE INDEX standing ON moves (match, id);
CREATE INDEX standing_at ON moves (match, position);
"""
_FORMAT_2 = """
CREATE TABLE results (id, match, opening, at, result);
CREATE UNIQUE INDEX result_of_game ON results (match, opening);
"""
_FORMAT_3 = f"""
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    match INTEGER NOT NULL REFERENCES matches,
    at TEXT NOT NULL,
    opening TEXT,  -- a rematch's players and options, so that it replays by itself
    result TEXT,  -- as JSON, so that listing past games replays none of them
    change INTEGER,  -- once it has been over: the last move that changed its result
    withdrawn INTEGER NOT NULL DEFAULT 0  -- a rematch that was undone
);
CREATE INDEX games_of_match ON games (match);
CREATE INDEX changed_games ON games (change) WHERE change IS NOT NULL;
CREATE TABLE moves (
    id INTEGER PRIMARY KEY,  -- the order of play: a Pi's clock may jump
    game INTEGER NOT NULL REFERENCES games,
    number INTEGER NOT NULL,  -- of the move that it made or changed; 0 for a rematch
    at TEXT NOT NULL,
    player TEXT NOT NULL,
    move TEXT NOT NULL,
    say TEXT NOT NULL,
    source TEXT NOT NULL,
    seen TEXT,  -- what the camera saw, as JSON
    retracts INTEGER,  -- the move that it undid, corrected or dropped
    throw TEXT,  -- the throw that a correction put in, with its kinds
    edition INTEGER NOT NULL,  -- of the rules that it was made under
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX standing_moves ON moves (game, id) WHERE {STANDS};
CREATE INDEX standing_numbers ON moves (game, number) WHERE {STANDS};
CREATE TABLE actions (  -- each tap and sighting since the game was started, for Undo
    id INTEGER PRIMARY KEY,
    words TEXT NOT NULL,
    after_move INTEGER NOT NULL,  -- the later moves that stand are its doing
    before TEXT NOT NULL  -- as JSON: the question, the waiting throws and the like
);
"""
_FORMAT_4 = """
ALTER TABLE moves ADD COLUMN roll TEXT;  -- as JSON: a throw's dice, and a whole roll's total
ALTER TABLE moves ADD COLUMN ended INTEGER NOT NULL DEFAULT 0;  -- its game
"""
_TABLES = {
    1: _LASTING + _FORMAT_1,
    2: _LASTING + _FORMAT_1 + _FORMAT_2,
    3: _LASTING + _FORMAT_3,
    4: _LASTING + _FORMAT_3 + _FORMAT_4,
}
_STAMP = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"


def create(db: sqlite3.Connection) -> None:
    db.executescript(_TABLES[FORMAT] + _STAMP)


def has_its_tables(db: sqlite3.Connection, version: int) -> bool:
    with closing(sqlite3.connect(":memory:")) as sound:
        sound.executescript(_TABLES.get(version, ""))
        return version in _TABLES and _layout(db) == _layout(sound)


def newest_edition(db: sqlite3.Connection, version: int) -> int:
    """Of the rules that any stored move was made under."""
    query = "SELECT coalesce(max(edition), 1) FROM moves WHERE typeof(edition) = 'integer'"
    return int(db.execute(query).fetchone()[0]) if version >= 3 else 1


def upgrade(db: sqlite3.Connection) -> None:
    """Bring a journal to the newest format, in one transaction."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == FORMAT:
        return
    tables = _FORMAT_2 if version < 2 else ""
    tables += f"ALTER TABLE moves RENAME TO old; {_FORMAT_3}" if version < 3 else ""
    with db:
        db.executescript(f"BEGIN; {tables} {_FORMAT_4} {_STAMP}")
        if version < 3:
            _split_matches_into_games(db)
        db.create_function("roll_of", 2, _roll_of, deterministic=True)
        db.execute(
            "UPDATE moves SET roll = roll_of(coalesce(throw, move), (SELECT matches.game"
            " FROM games JOIN matches ON matches.id = match WHERE games.id = moves.game))"
        )
        db.execute(
            "UPDATE moves SET ended = 1 WHERE id IN (SELECT (SELECT max(id) FROM moves"
            f" WHERE game = games.id AND {STANDS} AND move NOT LIKE 'rename %')"
            f" FROM games WHERE {_IS_OVER})"
        )
        db.execute(  # with no camera's name, it goes to the first that is used
            "UPDATE notes SET key = 'outlines', value = '{\"\":' || value || '}'"
            " WHERE key = 'outline' AND value != 'null'"
        )


def _roll_of(text: object, game: str) -> str | None:
    try:
        move = parse(str(text))
        kinds = move.kinds or [kind_showing(n) if game == "free-roll" else "d6" for n in move.dice]
    except Refused:
        return None
    return json.dumps({"dice": move.dice, "kinds": kinds}) if move.word == THROW else None


def _split_matches_into_games(db: sqlite3.Connection) -> None:
    db.execute(
        "INSERT INTO games (id, match, at, result) SELECT id, match, at, result FROM results"
    )
    _sort_moves_into_games(db)
    db.execute(
        f"UPDATE games SET change = (SELECT max(id) FROM moves WHERE game = games.id AND {STANDS})"
        f" WHERE {_IS_OVER}"
    )
    last = "SELECT coalesce(max(id), 0) FROM"
    call, game = db.execute(f"SELECT ({last} moves), ({last} games)").fetchone()
    counters = json.dumps({"call": call, "game": game, "revision": call})
    db.execute("INSERT OR REPLACE INTO notes VALUES ('counters', ?)", (counters,))
    db.execute("DROP TABLE old")
    db.execute("DROP TABLE results")


def _sort_moves_into_games(db: sqlite3.Connection) -> None:
    """Before format 3 a move had only a position in its match, and an undo not even that."""
    games = {(m, o): game for game, m, o in db.execute("SELECT id, match, opening FROM results")}
    begun = {match for match, _ in games}

    def game_at(match: int, opening: int, at: str, withdrawn: bool) -> Any:
        if (match, opening) not in games:
            added = "INSERT INTO games (match, at, withdrawn) VALUES (?, ?, ?)"
            games[match, opening] = db.execute(added, (match, at, withdrawn)).lastrowid
        return games[match, opening]

    for (match,) in db.execute("SELECT id FROM matches").fetchall():
        if match not in begun:  # a free roll had no result until its first move
            game_at(match, 0, "", False)
        made: list[tuple[int, int, int]] = []  # the id, game and number of each move that stands
        at_number: dict[tuple[int, int], list[int]] = defaultdict(list)
        openings = [0]
        rows = db.execute(
            "SELECT id, at, move, position, undone FROM old WHERE match = ? ORDER BY id", (match,)
        )
        for row, at, move, position, undone in rows.fetchall():
            retracts = None
            if position is None and made:
                retracts, game, number = made.pop()
                at_number[game, number].pop()
                if number == 0 and openings[1:]:
                    openings.pop()
            else:
                if move == "rematch":
                    openings.append((position or 0) + 1)
                game = game_at(match, openings[-1], at, undone)
                number = (position or 0) - openings[-1] + 1
                if move.startswith("correct "):
                    retracts = max(at_number[game, number], default=None)
                made.append((row, game, number))
                at_number[game, number].append(row)
            db.execute(
                "INSERT INTO moves SELECT id, ?, ?, at, player, move, say, source, seen,"
                " ?, NULL, 1, undone, NULL, 0 FROM old WHERE id = ?",
                (game, number, retracts, row),
            )


def _layout(db: sqlite3.Connection) -> list[tuple[str, str]]:
    columns = "SELECT m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
    return sorted(db.execute(f"{columns} WHERE m.name NOT LIKE 'sqlite%'"), key=str)
