"""What the hall remembers of one table while it runs."""

import math
from dataclasses import dataclass, field
from typing import Any

import msgspec

from pi_app.hall.reports import ReportedState
from rules.moves import fold


@dataclass
class KnownTable:
    id: str
    name: str
    state: ReportedState | None = None  # None until it is heard, after the hall has restarted
    online: bool = False
    heard_at: float = 0.0
    run: str | None = None
    last_result: int = 0  # as its heartbeat gave it
    fetched: int = 0  # the hall has all its results up to this call
    players: dict[str, str] = field(default_factory=dict)  # by their folded names
    apart: set[str] = field(default_factory=set)  # those of them known to have a line of their own
    # By the hall's clock, since the tables' may be wrong:
    game_began: float = 0.0
    last_moved: float = -math.inf

    def take_state(self, state: ReportedState, now: float) -> bool:
        """True if a move was made in a game."""
        before, self.state, self.name = self.state, state, state.table
        self.players = {fold(player): player for player in state.players}
        if before is None or before.game_id != state.game_id:
            self.game_began, self.last_moved, self.apart = now, -math.inf, set()
        same = before is None or (before.game_id, before.moves) == (state.game_id, state.moves)
        if moved := not same and state.moves > 0:
            self.last_moved = now
        return moved

    def take_run(self, run: str | None) -> None:
        """After a start, its calls may be others than before, so all its results are fetched."""
        if run != self.run:
            self.run, self.last_result, self.fetched = run, 0, 0

    def namesakes_at(self, other: "KnownTable") -> set[str]:
        """Folded names that played here and there at once, and so belong to two people."""
        at_once = self.last_moved > other.game_began and other.last_moved > self.game_began
        return self.players.keys() & other.players if at_once and other is not self else set()

    def as_json(self, silenced: bool) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "online": self.online,
            "needs": self.state.attention if self.online and self.state else ["offline"],
            "state": msgspec.to_builtins(self.state),
            "silenced": silenced,
        }
