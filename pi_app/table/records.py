"""Looking back: the table's moves, calls, games, players and tested dice. Nothing changes."""

import threading
from collections.abc import Iterator
from typing import Any, TypedDict

from pi_app.storage.journal import Call, Journal, ListedGame, SavedGame
from pi_app.table.inputs import Loaded
from pi_app.table.picture_queue import PictureQueue
from pi_app.table.replay import opening_of, replay
from pi_app.table.state import NumberedGame, TableState
from rules.free_roll import FreeRoll
from rules.game import Game
from rules.moves import THROW, Refused, fold, quote

MOST_RECENT_PLAYERS = 20
PAGE = 500
TEST_COLUMNS = ("die", "kind", "throw", "value", "status")
RESULT_COLUMNS = ("table", "game_id", "time", "game", "player", "score", "winner", "won", "status")


class ListedMove(TypedDict):
    number: int
    player: str
    move: str
    dice: list[int]
    kinds: list[str]
    say: str
    picture: str | None


class Records:
    """The half of the table that only reads."""

    _state: TableState
    _lock: threading.RLock
    _journal: Journal
    _pictures: PictureQueue

    def moves(self, count: int, before: int | None = None) -> list[ListedMove]:
        """Up to `count` moves of the current game, newest first."""
        with self._lock:
            return self._moves(self._state.main, count, before)

    def past_game(
        self, id: int, count: int | None = None, before: int | None = None
    ) -> dict[str, object] | None:
        """One of `games`, with its moves, newest first."""
        with self._lock:
            listed, saved = self.games(1, before=id + 1), self._journal.game(id)
        if not (saved and listed and listed[0]["id"] == id):
            return None
        found = {**listed[0], "move_count": listed[0]["moves"]}
        if (loaded := self._replay(saved)) is None:
            damage = "This game's opening is damaged in the journal."
            return found | {"options": {}, "damage": damage, "moves": []}
        game = loaded.game.game
        moves = self._moves(loaded.game, count or game.moves, before)
        return found | {"options": dict(game.options), "damage": loaded.damage, "moves": moves}

    def history(self) -> Iterator[tuple[Any, ...]]:
        """Every move of every game, fetched in pages so that play goes on meanwhile."""
        last = 0
        while True:
            with self._lock:
                rows = self._journal.history(after=last, limit=PAGE)
            if not rows:
                return
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def calls(self, after: int = 0, limit: int = 200) -> list[Call]:
        """Each move once, oldest first. An undo or a correction `retracts` an earlier one."""
        with self._lock:
            return self._journal.calls(after, limit)

    def games(self, count: int, before: int | None = None) -> list[ListedGame]:
        """How up to `count` games stand, newest first. A rematch is a game; free roll is not."""
        with self._lock:
            games, on = self._journal.games(FreeRoll.name, count, before), self._state.main.id
        for game in games:
            del game["change"]
            game["status"] = (
                "finished" if game["over"] else "on" if game["id"] == on else "abandoned"
            )
        return games

    def results(self, after: int = 0, limit: int = 200) -> list[ListedGame]:
        """Games that are or once were over, in the order of their last `change`, a call's id."""
        with self._lock:
            return self._journal.changed_games(FreeRoll.name, after, limit)

    def result_rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `RESULT_COLUMNS` for each player of each game, newest first."""
        table, before = self._state.messages.statuses.get("table") or "", None
        while games := self.games(PAGE, before):
            before = games[-1]["id"]
            for game in games:
                start, winner = (table, game["id"], game["at"], game["game"]), game["winner"] or ""
                for player, score in game["scores"].items():
                    yield (*start, player, score, winner, int(player == winner), game["status"])

    def recent_players(self) -> list[str]:
        names: dict[str, str] = {}
        for game in self.games(MOST_RECENT_PLAYERS):
            for name in game["players"]:
                names.setdefault(fold(name), name)
        return list(names.values())[:MOST_RECENT_PLAYERS]

    def picture(self, name: str) -> bytes | None:
        return self._pictures.jpeg(name)

    def tested_dice(self) -> list[dict[str, str]]:
        """The name and kind of each die that has had a fairness test, newest first."""
        with self._lock:
            return [each for _, each in self._journal.options_with("die") if "kind" in each]

    def test_throws(self, die: str) -> Iterator[tuple[object, ...]]:
        """The throws that stand in a die's fairness test, as rows of `TEST_COLUMNS`."""
        with self._lock:
            saved, options = self._test_of(die)
        loaded = self._replay(saved) if saved else None
        if loaded is None:
            raise Refused(f"No die called {quote(die)} has been tested.")
        moves = loaded.game.history.played(1, loaded.game.game.moves)
        played = ((each.move.word, each.game.dice) for each in moves)
        statuses = {THROW: "counted", "unanswered": "unanswered", "void": "void", "fallen": "void"}
        throws = ((statuses[word], (*dice, "")[0]) for word, dice in played if word in statuses)
        return (
            (options["die"], options.get("kind", ""), number, value, status)
            for number, (status, value) in enumerate(throws, 1)
        )

    def _replay(self, saved: SavedGame) -> Loaded | None:
        with self._lock:
            opening = opening_of(self._journal, saved)
            rows = self._journal.standing_moves(saved.id)
        # Outside the lock, so that play goes on meanwhile.
        return replay(saved, opening, rows) if opening else None

    def _moves(self, numbered: NumberedGame, count: int, before: int | None) -> list[ListedMove]:
        last = numbered.game.moves if before is None else min(numbered.game.moves, before - 1)
        moves: list[ListedMove] = []
        for player, move, game in numbered.history.played(last - count + 1, last):
            with self._lock:
                seen = self._journal.seen_at(numbered.id, game.moves)
            moves.append(
                {
                    "number": game.moves,
                    "player": player,
                    "move": str(move),
                    "dice": list(game.dice),
                    "kinds": game.dice_kinds,
                    "say": game.say,
                    "picture": seen.picture_url if seen and self._pictures.has(seen) else None,
                }
            )
        return moves[::-1]

    def _test_of(self, die: str) -> tuple[SavedGame | None, dict[str, str]]:
        for match, options in self._journal.options_with("die"):
            if fold(options["die"]) == fold(die):
                return self._journal.latest_game(match), options
        return None, {}

    def _test_like(self, game: Game) -> SavedGame | None:
        """The earlier test of the die that this new game would test."""
        saved, was = self._test_of(game.options["die"]) if "die" in game.options else (None, {})
        if "kind" in was and game.options.get("kind", was["kind"]) != was["kind"]:
            raise Refused(f"{was['die']} is a {was['kind']}. Give this die another name.")
        return saved if "kind" in was else None
