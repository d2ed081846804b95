"""Referees a game from moves given as text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NotRequired

from rules import catalogue
from rules.game import GameState
from rules.history import Match
from rules.moves import Refused


class State(GameState):
    """How a game stands, as `dicewatch play --json` prints it."""

    error: NotRequired[str]


class Referee:
    """One game and its rematches. `start` makes one."""

    def __init__(self, match: Match) -> None:
        self._match = match

    @property
    def state(self) -> State:
        state: State = json.loads(json.dumps(self._match.game.as_json()))  # lists, never tuples
        return state

    def play(self, move: str | Iterable[int]) -> State:
        """Make a move: "undo", "3 4" or [3, 4]. A refused one changes nothing, and adds "error"."""
        try:
            self._match.play(move if isinstance(move, str) else " ".join(map(str, move)))
        except Refused as why:
            return {**self.state, "error": str(why)}
        return self.state


def start(
    game: str, players: Sequence[str] = (), options: Mapping[str, str | int] | None = None
) -> Referee:
    """Begin a game, with its players listed clockwise. Raises Refused, with the reason."""
    if isinstance(players, str):
        raise Refused('Give the players as a list, such as ["Ann", "Bob"].')
    as_typed = {key: str(value) for key, value in (options or {}).items()}
    return Referee(Match(catalogue.start(game, players, as_typed)))
