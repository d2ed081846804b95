"""Looking back: the table's moves, calls, games, players and tested dice. Nothing changes."""

import threading
from collections.abc import Iterator
from typing import Any

from pi_app.storage.journal import Journal, SavedGame
from pi_app.storage.sighting import Sighting
from pi_app.table.bulletin import Bulletin
from pi_app.table.picture_queue import PictureQueue
from pi_app.table.replay import SPOILT, Replay, load, replay
from pi_app.table.scorer import Scorer
from rules.free_roll import FreeRoll
from rules.game import Game
from rules.match import Match
from rules.moves import THROW, Refused, fold, quote

MOST_RECENT_PLAYERS = 20
PAGE = 500
TEST_COLUMNS = ("die", "kind", "throw", "value", "status")
RESULT_COLUMNS = ("table", "game_id", "time", "game", "player", "score", "winner", "won", "status")


class Records:
    """The half of the table that only reads."""

    _bulletin: Bulletin
    _lock: threading.RLock
    _journal: Journal
    _pictures: PictureQueue
    _scorer: Scorer

    def moves(self, count: int, before: int | None = None) -> list[dict[str, Any]]:
        """Up to `count` moves of the current game, newest first."""
        with self._lock:
            return self._moves(self._scorer.main.id, self._scorer.main.match, count, before)

    def past_game(
        self, id: int, count: int | None = None, before: int | None = None
    ) -> dict[str, Any] | None:
        """One of `games`, with its moves, newest first."""
        with self._lock:
            listed, saved = self.games(1, before=id + 1), self._journal.game(id)
        if not (saved and listed and listed[0]["id"] == id):
            return None
        try:
            match, _, damage = self._replay(saved)
            moves = self._moves(id, match, count or match.game.moves, before)
            options = dict(match.game.options)
        except SPOILT:
            moves, options, damage = [], {}, "This game's opening is damaged in the journal."
        more = {"options": options, "move_count": listed[0]["moves"], "damage": damage}
        return listed[0] | more | {"moves": moves}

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

    def calls(self, after: int = 0, limit: int = 200) -> list[dict[str, Any]]:
        """Each move once, oldest first. An undo or a correction `retracts` an earlier one."""
        with self._lock:
            return self._journal.calls(after, limit)

    def games(self, count: int, before: int | None = None) -> list[dict[str, Any]]:
        """How up to `count` games stand, newest first. A rematch is a game; free roll is not."""
        with self._lock:
            games, on = self._journal.games(FreeRoll.name, count, before), self._scorer.main.id
        for game in games:
            del game["change"]
            game["status"] = (
                "finished" if game["over"] else "on" if game["id"] == on else "abandoned"
            )
        return games

    def results(self, after: int = 0, limit: int = 200) -> list[dict[str, Any]]:
        """Games that are or once were over, in the order of their last `change`, a call's id."""
        with self._lock:
            return self._journal.changed_games(FreeRoll.name, after, limit)

    def result_rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `RESULT_COLUMNS` for each player of each game, newest first."""
        table, before = self._bulletin.statuses["table"] or "", None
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
        if saved is None:
            raise Refused(f"No die called {quote(die)} has been tested.")
        match = self._replay(saved).match
        played = ((each.move.word, each.game.dice) for each in match.played(1, match.game.moves))
        statuses = {THROW: "counted", "unanswered": "unanswered", "void": "void", "fallen": "void"}
        throws = ((statuses[word], (*dice, "")[0]) for word, dice in played if word in statuses)
        return (
            (options["die"], options.get("kind", ""), number, value, status)
            for number, (status, value) in enumerate(throws, 1)
        )

    def _replay(self, saved: SavedGame) -> Replay:
        with self._lock:
            stored = load(self._journal, saved)
        return replay(*stored)  # outside the lock, so that play goes on meanwhile

    def _moves(self, id: int, match: Match, count: int, before: int | None) -> list[dict[str, Any]]:
        last = match.game.moves if before is None else min(match.game.moves, before - 1)
        moves = []
        for played in match.played(last - count + 1, last):
            game = played.game
            with self._lock:
                seen = Sighting.from_text(self._journal.standing_at(id, game.moves)[1])
            moves.append(
                {
                    "number": game.moves,
                    "player": played.player,
                    "move": str(played.move),
                    "dice": list(game.dice),
                    "kinds": list(game.kinds or ["d6"] * len(game.dice)),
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
