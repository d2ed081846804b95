"""The journal: every move, question and answer, in SQLite, on disk before anyone hears of it."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple, NotRequired, TypedDict, TypeVar, cast

import msgspec

from pi_app.storage import entries
from pi_app.storage.database import Database, JournalError, as_json
from pi_app.storage.entries import DROPPED, Action, Entry, Roll
from pi_app.storage.formats import STANDS
from pi_app.storage.sighting import Sighting
from rules.moves import EDITION

__all__ = ["HISTORY_COLUMNS", "Call", "Journal", "JournalError", "SavedGame", "SavedMove"]

T = TypeVar("T")

HISTORY_COLUMNS = (
    "match", "game", "time", "player", "move", "call", "source", "undone", "number", "game_id",
)  # fmt: skip
CALL_KEYS = ("id", "move", "player", "say", "retracts", "game", "game_id", "number", "at", "ended")
WITH_MATCH = "games JOIN matches ON matches.id = match"
MOVE = "SELECT id, game, number, player, move, throw, edition FROM moves"
FORGET = {
    "the last action": "DELETE FROM actions WHERE id = (SELECT max(id) FROM actions)",
    "actions": "DELETE FROM actions",
    "requests": "DELETE FROM requests",
}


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
    game: int
    number: int
    player: str
    move: str
    throw: str | None
    edition: int


class SavedResult(TypedDict):
    game: str
    players: list[str]
    scores: dict[str, int]
    over: bool
    winner: str | None
    moves: int
    left: NotRequired[list[str]]
    options: NotRequired[dict[str, str]]


class ListedGame(SavedResult):
    id: int
    at: str
    change: NotRequired[int]  # once it has been over: the id of the last call that changed it
    status: NotRequired[str]


class Call(TypedDict):
    id: int
    move: str
    player: str
    say: str
    retracts: int | None
    game: str
    game_id: int
    number: int
    at: str
    ended: bool  # its game
    # Of a throw:
    dice: NotRequired[list[int]]
    kinds: NotRequired[list[str]]
    picture: NotRequired[str | None]
    boxes: NotRequired[list[list[int]]]  # of the thrown dice, in that picture
    # Of a whole roll:
    total: NotRequired[int]
    expression: NotRequired[str | None]
    label: NotRequired[str | None]


def decoded(text: str | None, shape: type[T]) -> T | None:
    """None for nothing, and for what is damaged."""
    try:
        return msgspec.json.decode(text, type=shape) if isinstance(text, str) else None
    except msgspec.DecodeError:
        return None


class Journal(Database):
    def write(self, written: Iterable[Entry]) -> None:
        """Called inside `saving`."""
        run = self._db.execute
        for entry in written:
            match entry:
                case entries.NewCall():
                    self._add_call(entry)
                case entries.NewResult(game, result, options, call):
                    run(
                        "UPDATE games SET result = ?, change = CASE WHEN ? OR change THEN ? END"
                        " WHERE id = ?",
                        (json.dumps({**result, "options": options}), result["over"], call, game),
                    )
                case entries.Note(key, value):
                    self.set_note(key, value)
                case Action():
                    run("INSERT INTO actions VALUES (NULL, ?, ?, ?)", entry)
                case entries.Request():
                    run("INSERT OR IGNORE INTO requests VALUES (?)", entry)
                case entries.Forget(what):
                    run(FORGET[what])
                case entries.NewMatch(id, game, players, options):
                    row = (id, game, json.dumps(players), json.dumps(options))
                    run("INSERT INTO matches VALUES (?, ?, ?, ?)", row)
                case entries.NewGame(id, match, opening):
                    run(
                        "INSERT INTO games (id, match, at, opening) VALUES (?, ?, ?, ?)",
                        (id, match, _now(), opening and json.dumps(opening)),
                    )
                case entries.WithdrawnGame():
                    run("UPDATE games SET withdrawn = 1 WHERE id = ?", entry)

    def _add_call(self, call: entries.NewCall) -> None:
        retracts = self._standing_at(call.game, call.number)[0] if call.replaces else call.undoes
        if call.undoes:
            self._db.execute("UPDATE moves SET undone = 1 WHERE id = ?", (call.undoes,))
        what = (call.id, call.game, call.number, _now(), call.player, call.move, call.say)
        seen, roll = (each and as_json(each) for each in (call.seen, call.roll))
        self._db.execute(
            "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
            (*what, call.source, seen, retracts, call.throw, EDITION, roll, call.ended),
        )

    # Reading.

    def last_match(self) -> int:
        return int(self._one("SELECT coalesce(max(id), -1) FROM matches")[0])

    def game(self, game: int) -> SavedGame | None:
        return self._game("games.id = ?", game)

    def latest_game(self, match: int, before: int | None = None) -> SavedGame | None:
        return self._game("match = ? AND games.id < ?", match, before or 2**62)

    def standing_moves(self, game: int, after: int = 0) -> list[SavedMove]:
        rows = self._all(f"{MOVE} WHERE game = ? AND {STANDS} AND id > ? ORDER BY id", game, after)
        return list(map(SavedMove._make, rows))

    def last_standing_move(self, game: int) -> SavedMove | None:
        """Of a correction, the first of its rows."""
        which = f"game = ? AND {STANDS} AND move != '{DROPPED}'"
        row = self._one(f"{MOVE} WHERE {which} ORDER BY id DESC LIMIT 1", game)
        return SavedMove(*row) if row else None

    def seen_at(self, game: int, number: int) -> Sighting | None:
        """What the camera saw of the move that stands under this number."""
        return decoded(self._standing_at(game, number)[1], Sighting)

    def seen_in(self, call: int) -> Sighting | None:
        return decoded(self._one("SELECT seen FROM moves WHERE id = ?", call)[0], Sighting)

    def last_action(self) -> Action | None:
        columns = "CAST(words AS TEXT), CAST(after_move AS INTEGER), CAST(before AS TEXT)"
        row = self._one(f"SELECT {columns} FROM actions ORDER BY id DESC LIMIT 1")
        return Action(*row) if row else None

    def has_request(self, request: str) -> bool:
        return self._one("SELECT 1 FROM requests WHERE id = ?", request) is not None

    def options_with(self, key: str) -> list[tuple[int, dict[str, str]]]:
        """The number and latest options of each match that has this option, newest first."""
        query = "SELECT id, options FROM matches WHERE instr(options, ?) ORDER BY id DESC"
        found = []
        for match, first in self._all(query, f"{json.dumps(key)}:"):
            saved = self.latest_game(match)
            result = decoded(saved.result, SavedResult) if saved else None
            latest = result.get("options") if result else None
            found.append((match, latest or decoded(first, dict[str, str]) or {}))
        return [(match, options) for match, options in found if key in options]

    def games(self, but: str, count: int, before: int | None) -> list[ListedGame]:
        """How games stand, newest first."""
        return self._results(
            "NOT withdrawn AND games.id < ? ORDER BY games.id DESC", but, before or 2**62, count
        )

    def changed_games(self, but: str, after: int, limit: int) -> list[ListedGame]:
        return self._results("change > ? ORDER BY change", but, after, limit)

    def calls(self, after: int, limit: int) -> list[Call]:
        columns = "move, player, say, retracts, matches.game, games.id, number, moves.at, ended"
        calls = []
        for *row, roll_text, seen_text in self._moves(f"{columns}, roll, seen", after, limit):
            call: Any = dict(zip(CALL_KEYS, row, strict=True), ended=bool(row[-1]))
            if roll := decoded(roll_text, Roll):
                seen = decoded(seen_text, Sighting)
                boxes = [list(die.box) for die in seen.dice if die.box] if seen else []
                call |= {**roll, "picture": seen and seen.picture_url, "boxes": boxes}
            calls.append(call)
        return calls

    def history(self, after: int, limit: int) -> list[tuple[Any, ...]]:
        """Moves of every match, each as its id followed by HISTORY_COLUMNS."""
        columns = "match, matches.game, moves.at, player, move, say, source, undone"
        return self._moves(f"{columns}, number, games.id", after, limit)

    def _standing_at(self, game: int, number: int) -> tuple[int | None, str | None]:
        row = self._one(
            "SELECT id, seen FROM moves INDEXED BY standing_numbers"
            f" WHERE game = ? AND number = ? AND {STANDS} ORDER BY id DESC LIMIT 1",
            *(game, number),
        )
        return row or (None, None)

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

    def _results(self, which: str, *values: object) -> list[ListedGame]:
        rows = self._all(
            f"SELECT games.id, at, change, result FROM {WITH_MATCH}"
            f" WHERE game != ? AND json_valid(result) AND {which} LIMIT ?",
            *values,
        )
        return [
            cast(ListedGame, {"id": game, "at": at, "left": [], **result, "change": change})
            for game, at, change, text in rows
            if (result := decoded(text, SavedResult))
        ]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
