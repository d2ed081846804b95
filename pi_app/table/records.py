"""Looking back: the table's moves, games, players, pictures and tested dice. Nothing changes."""

import threading
from collections.abc import Iterator
from typing import Any

from pi_app.storage.journal import Journal, Saved
from pi_app.storage.pictures import PictureStore
from pi_app.table.scorer import Scorer
from rules import catalogue
from rules.free_roll import FreeRoll
from rules.game import Game
from rules.match import Match
from rules.moves import THROW, Refused, fold, quote

MOST_RECENT_PLAYERS = 20
TEST_COLUMNS = ("die", "kind", "throw", "value", "status")


class Records:
    """The half of the table that only reads."""

    _lock: threading.RLock
    _journal: Journal
    _album: PictureStore
    _scorer: Scorer

    def moves(self, count: int, before: int | None = None) -> list[dict[str, Any]]:
        """Up to `count` moves of the current game, newest first."""
        with self._lock:
            last = self._scorer.game.moves
            last = last if before is None else min(last, before - 1)
            moves = []
            for played in self._scorer.match.played(last - count + 1, last):
                seen, game = self._scorer.seen_at(played.position), played.game
                moves.append(
                    {
                        "number": game.moves,
                        "player": played.player,
                        "move": str(played.move),
                        "dice": list(game.dice),
                        "kinds": list(game.kinds or ["d6"] * len(game.dice)),
                        "say": game.say,
                        "picture": seen.picture_url if seen and self._album.has(seen) else None,
                    }
                )
            return moves[::-1]

    def history(self) -> Iterator[tuple[Any, ...]]:
        """Every move of every game, fetched in pages so that play goes on meanwhile."""
        last = 0
        while True:
            with self._lock:
                rows = self._journal.history(after=last, limit=500)
            if not rows:
                return
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def games(self, count: int, before: int | None = None) -> list[dict[str, Any]]:
        """How up to `count` games stand, newest first. A rematch is a game; free roll is not."""
        with self._lock:
            return self._journal.results(FreeRoll.name, count, before)

    def recent_players(self) -> list[str]:
        names: dict[str, str] = {}
        for game in self.games(MOST_RECENT_PLAYERS):
            for name in game["players"]:
                names.setdefault(fold(name), name)
        return list(names.values())[:MOST_RECENT_PLAYERS]

    def picture(self, name: str) -> bytes | None:
        with self._lock:
            return self._album.jpeg(name)

    def tested_dice(self) -> list[dict[str, str]]:
        """The name and kind of each die that has had a fairness test, newest first."""
        with self._lock:
            return [options for _, options in self._journal.options_with("die")]

    def test_throws(self, die: str) -> Iterator[tuple[object, ...]]:
        """The throws that stand in a die's fairness test, as rows of `TEST_COLUMNS`."""
        with self._lock:
            saved = self._test_of(die)
            if saved is None:
                raise Refused(f"No die called {quote(die)} has been tested.")
            moves = list(saved.moves)
        match = Match(catalogue.start(saved.game, saved.players, saved.options))
        for move in moves:
            match.play(move)
        statuses = {THROW: "counted", "unanswered": "unanswered", "void": "void", "fallen": "void"}
        throws = (each for each in match.played(1, match.game.moves) if each.move.word in statuses)
        name, kind = saved.options["die"], saved.options["kind"]
        return (
            (name, kind, number, (*each.game.dice, "")[0], statuses[each.move.word])
            for number, each in enumerate(throws, 1)
        )

    def _test_of(self, die: str) -> Saved | None:
        for number, options in self._journal.options_with("die"):
            if fold(options["die"]) == fold(die):
                return self._journal.match(number)
        return None

    def _test_like(self, game: Game) -> Saved | None:
        """The earlier test of the die that this new game would test."""
        saved = self._test_of(game.options["die"]) if "die" in game.options else None
        if saved and saved.options["kind"] != game.options["kind"]:
            name, kind = saved.options["die"], saved.options["kind"]
            raise Refused(f"{name} is a {kind}. Give this die another name.")
        return saved
