"""What the table tells everyone: the state of the latest moment, and the messages beside it."""

from collections import deque
from collections.abc import Callable

from pi_app.table import stations
from pi_app.table.listeners import MOST_UNHEARD, Answer, Mailbox, News
from pi_app.table.scene import Moment
from pi_app.table.state import State, dice_expected, state_of
from rules.game import Event, Game


class Bulletin:
    """Changed only under the table's lock. `latest` and the like may be read without it."""

    latest: News
    moment: Moment
    expected: tuple[int, ...]
    foreseen: Game

    def __init__(self, table_json: Callable[[Moment], State]) -> None:
        self.listeners: tuple[Mailbox[News], ...] = ()
        self.statuses: dict[str, object] = {"table": None, "camera": None, "claims": None}
        self.hint: tuple[int, str] | None = None  # a player, and what to put right
        self.count: tuple[int, int] | None = None  # a player, and the seconds of their palm
        self._table_json = table_json
        self._notice: str | None = None
        self._latest_move: str | None = None
        self._happenings: deque[tuple[int, str]] = deque(maxlen=3)

    def subscribe(self, listener: Callable[[News], None]) -> Mailbox[News]:
        name = f"The listener {getattr(listener, '__qualname__', listener)}"
        mailbox = Mailbox(name, listener, MOST_UNHEARD)
        self.listeners += (mailbox,)
        mailbox.post(News(self.latest.state, self.latest.game, ()))
        return mailbox

    def note_change(self, moment: Moment) -> None:
        self._latest_move = moment.move
        if moment.happened:
            self._happenings.append((moment.revision, moment.happened))

    def forget_changes(self) -> None:
        self._happenings.clear()

    def changes_since(self, revision: int) -> list[str]:
        """The last few, in words."""
        return [words for number, words in self._happenings if number > revision]

    def show(self, moment: Moment, last: str | None, can_read: bool) -> None:
        """Work out a moment's state, for the next announcement."""
        game, waiting = moment.game, moment.scene.backlog.throws
        self.moment, self._shown = moment, state_of(moment, last, can_read)
        self.expected = dice_expected(moment)
        self.foreseen = game if game.thrown else stations.foresee(game, waiting)

    def tell(self, notice: str | None, *events: Event, answer: Answer | None = None) -> State:
        """Announce, with this notice in place of every passing message."""
        game = self.moment.game
        self._notice, self.hint, self.count = notice, None, None
        for event in events:
            if event.kind == "put-right":
                self.hint = game.turn if event.player is None else event.player, notice or game.say
        return self.announce(*events, answer=answer)

    def announce(self, *events: Event, answer: Answer | None = None) -> State:
        game, hint, count = self.moment.game, self.hint, self.count
        messages = {
            "latest_move": self._latest_move,
            "notice": self._notice,
            "hint": hint and {"player": game.names[hint[0]], "text": hint[1]},
            "count": count and {"player": game.names[count[0]], "seconds": count[1]},
        }
        state = self._shown | messages | self._table_json(self.moment) | self.statuses
        self.latest = News(state, game, events, answer)
        for listener in self.listeners:
            listener.post(self.latest)
        return state
