"""The journal: every move, question and answer, in SQLite, on disk before anyone hears of it."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pi_app.storage.database import Database, JournalError
from pi_app.storage.formats import STANDS
from rules.moves import EDITION

__all__ = ["HISTORY_COLUMNS", "Action", "Journal", "JournalError", "SavedGame", "SavedMove"]

HISTORY_COLUMNS = (
    "match", "game", "time", "player", "move", "call", "source", "undone", "number", "game_id",
)  # fmt: skip
CALL_KEYS = ("id", "move", "player", "say", "retracts", "game", "game_id", "number", "at")
RESULT_KEYS = {"game", "players", "scores", "over", "winner", "moves"}
WITH_MATCH = "games JOIN matches ON matches.id = match"
MOVE = "SELECT id, number, player, move, throw, edition FROM moves"


class SavedGame(NamedTuple):
    """The last four are JSON, which is left for whoever replays it to trust or not."""

    id: int
    match: int
    name: str
    at: str
    players: str  # as the match began
    options: str
    opening: str | None
    result: str | None


class SavedMove(NamedTuple):
    id: int
    number: int
    player: str
    move: str
    throw: str | None
    edition: int


class Action(NamedTuple):
    words: str
    after_move: int
    before: str  # JSON


class Journal(Database):
    # Writing, inside `saving`.

    def begin_match(self, game: str, players: Sequence[str], options: Mapping[str, str]) -> int:
        (match,) = self._db.execute(
            "INSERT INTO matches SELECT coalesce(max(id) + 1, 0), ?, ?, ? FROM matches"
            " RETURNING id",
            (game, json.dumps(list(players)), json.dumps(dict(options))),
        ).fetchone()
        return int(match)

    def begin_game(self, match: int, opening: object = None) -> int:
        self.counters = self.counters._replace(game=self.counters.game + 1)
        self._db.execute(
            "INSERT INTO games (id, match, at, opening) VALUES (?, ?, ?, ?)",
            (self.counters.game, match, _now(), opening and json.dumps(opening)),
        )
        return self.counters.game

    def withdraw_game(self, game: int) -> None:
        self._db.execute("UPDATE games SET withdrawn = 1 WHERE id = ?", (game,))

    def set_result(self, game: int, result: Mapping[str, object]) -> None:
        self._db.execute(
            "UPDATE games SET result = ?, change = CASE WHEN ? OR change THEN ? END WHERE id = ?",
            (json.dumps(result), result["over"], self.counters.call, game),
        )

    def add_move(
        self,
        game: int,
        number: int,
        move: str,
        *,
        player: str,
        say: str,
        source: str,
        seen: object = None,
        retracts: int | None = None,
        throw: str | None = None,
    ) -> None:
        self.counters = self.counters._replace(call=self.counters.call + 1)
        row = (self.counters.call, game, number, _now(), player, move, say, source)
        self._db.execute(
            "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (*row, seen and json.dumps(seen), retracts, throw, EDITION),
        )

    def mark_undone(self, move: int) -> Any:
        """Returns what the camera saw of it, as JSON."""
        query = "UPDATE moves SET undone = 1 WHERE id = ? RETURNING seen"
        return self._db.execute(query, (move,)).fetchone()[0]

    def add_action(self, action: Action) -> None:
        self._db.execute("INSERT INTO actions VALUES (NULL, ?, ?, ?)", action)

    def drop_last_action(self) -> None:
        self._db.execute("DELETE FROM actions WHERE id = (SELECT max(id) FROM actions)")

    def forget_actions(self) -> None:
        self._db.execute("DELETE FROM actions")

    def add_request(self, request: str | None) -> None:
        if request is not None:
            self._db.execute("INSERT OR IGNORE INTO requests VALUES (?)", (request,))

    def forget_requests(self) -> None:
        self._db.execute("DELETE FROM requests")

    def next_revision(self) -> int:
        self.counters = self.counters._replace(revision=self.counters.revision + 1)
        return self.counters.revision

    # Reading.

    def game(self, game: int) -> SavedGame | None:
        return self._game("games.id = ?", game)

    def latest_game(self, match: int | None, before: int | None = None) -> SavedGame | None:
        """Of a match, or with no number of the newest."""
        newest = "coalesce(?, (SELECT max(id) FROM matches))"
        return self._game(f"match = {newest} AND games.id < ?", match, before or 2**62)

    def standing_moves(self, game: int) -> list[SavedMove]:
        rows = self._all(f"{MOVE} WHERE game = ? AND {STANDS} ORDER BY id", game)
        return list(map(SavedMove._make, rows))

    def last_standing_move(self, game: int) -> SavedMove | None:
        row = self._one(f"{MOVE} WHERE game = ? AND {STANDS} ORDER BY id DESC LIMIT 1", game)
        return SavedMove(*row) if row else None

    def standing_at(self, game: int, number: int) -> tuple[int | None, str | None]:
        """The id of what stands as a game's move of this number, and what the camera saw of it."""
        row = self._one(
            "SELECT id, seen FROM moves INDEXED BY standing_numbers"
            f" WHERE game = ? AND number = ? AND {STANDS} ORDER BY id DESC LIMIT 1",
            *(game, number),
        )
        return row or (None, None)

    def last_action(self) -> Action | None:
        row = self._one("SELECT words, after_move, before FROM actions ORDER BY id DESC LIMIT 1")
        return Action(*row) if row else None

    def has_request(self, request: str) -> bool:
        return self._one("SELECT 1 FROM requests WHERE id = ?", request) is not None

    def options_with(self, key: str) -> list[tuple[int, dict[str, str]]]:
        """The number and latest options of each match that has this option, newest first."""
        query = "SELECT id, options FROM matches WHERE instr(options, ?) ORDER BY id DESC"
        found = []
        for match, options in self._all(query, f"{json.dumps(key)}:"):
            saved = self.latest_game(match)
            found.append((match, _object(saved and saved.result).get("options", _object(options))))
        return [(match, options) for match, options in found if key in options]

    def games(self, but: str, count: int, before: int | None) -> list[dict[str, Any]]:
        """How games stand, newest first."""
        return self._results(
            "NOT withdrawn AND games.id < ? ORDER BY games.id DESC", but, before or 2**62, count
        )

    def changed_games(self, but: str, after: int, limit: int) -> list[dict[str, Any]]:
        return self._results("change > ? ORDER BY change", but, after, limit)

    def calls(self, after: int, limit: int) -> list[dict[str, Any]]:
        columns = "move, player, say, retracts, matches.game, games.id, number, moves.at"
        return [
            dict(zip(CALL_KEYS, row, strict=True)) for row in self._moves(columns, after, limit)
        ]

    def history(self, after: int, limit: int) -> list[tuple[Any, ...]]:
        """Moves of every match, each as its id followed by HISTORY_COLUMNS."""
        columns = "match, matches.game, moves.at, player, move, say, source, undone"
        return self._moves(f"{columns}, number, games.id", after, limit)

    def _moves(self, columns: str, after: int, limit: int) -> list[Any]:
        return self._all(
            f"SELECT moves.id, {columns} FROM moves CROSS JOIN {WITH_MATCH}"
            " WHERE games.id = moves.game AND moves.id > ? ORDER BY moves.id LIMIT ?",
            *(after, limit),
        )

    def _game(self, which: str, *values: object) -> SavedGame | None:
        row = self._one(
            "SELECT games.id, match, game, at, players, options, opening, result"
            f" FROM {WITH_MATCH} WHERE {which} AND NOT withdrawn ORDER BY games.id DESC LIMIT 1",
            *values,
        )
        return SavedGame(*row) if row else None

    def _results(self, which: str, *values: object) -> list[dict[str, Any]]:
        rows = self._all(
            f"SELECT games.id, at, change, result FROM {WITH_MATCH}"
            f" WHERE game != ? AND json_valid(result) AND {which} LIMIT ?",
            *values,
        )
        found = (
            {"id": game, "at": at, **_object(result), "change": change}
            for game, at, change, result in rows
        )
        return [game for game in found if game.keys() >= RESULT_KEYS]  # a damaged one lacks some


def _object(text: str | None) -> dict[str, Any]:
    try:
        return dict(json.loads(text or ""))
    except (ValueError, TypeError):
        return {}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
