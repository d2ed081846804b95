"""How outputs hear of the game: each on its own thread, so that none can delay or fail a move."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pi_app.storage.sighting import Sighting
from pi_app.table.view import State
from rules.game import Event, Game
from rules.moves import Move

log = logging.getLogger(__name__)

MOST_UNHEARD = 256  # a listener that is further behind loses the oldest
PATIENCE = 0.2  # seconds
PROMPT = 0.01  # seconds; a listener that was given up on is trusted again when it is this quick

Item = TypeVar("Item")
_thread = threading.local()


@dataclass(frozen=True)
class Answer:
    """A player's word on a throw that the camera saw."""

    seen: Sighting
    move: Move | None  # None when that word was undone
    picture: Callable[[], bytes | None]  # the JPEG, while it is kept


@dataclass(frozen=True)
class News:
    state: State
    game: Game
    events: tuple[Event, ...]
    answer: Answer | None = None


class Output(Protocol):
    def hear(self, news: News) -> None: ...

    def close(self) -> None: ...


class Mailbox(Generic[Item]):
    """Hands items to a function in order, on a thread of its own."""

    def __init__(self, name: str, take: Callable[[Item], object], most: int | None) -> None:
        self._name, self._take = name, take
        self._items: deque[Item] = deque(maxlen=most)
        self._changed = threading.Condition()
        self._busy = self._closed = self.lagging = False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def post(self, item: Item) -> None:
        with self._changed:
            self._items.append(item)
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        """Whether everything was taken in that time."""
        with self._changed:
            done = self._changed.wait_for(lambda: not (self._items or self._busy), seconds)
            self.lagging = not done
            return done

    def close(self, seconds: float) -> None:
        """What has not been taken in that time is dropped."""
        self.wait(seconds)
        with self._changed:
            self._closed = True
            self._items.clear()
            self._changed.notify_all()

    def _run(self) -> None:
        _thread.is_a_mailbox = True
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._items or self._closed)
                if self._closed:
                    return
                item, self._busy = self._items.popleft(), True
            started = time.monotonic()
            try:
                self._take(item)
            except Exception:
                log.exception("%s failed, and play goes on.", self._name)
            del item  # which may hold a picture
            if time.monotonic() - started < PROMPT:
                self.lagging = False


def let_catch_up(mailboxes: Iterable[Mailbox[Any]]) -> None:
    """So that whoever silences the table finds it silent on return, when all is well.

    The move is saved and sent to everyone by now. One that hangs is waited for once, briefly.
    """
    deadline = time.monotonic() + PATIENCE
    for mailbox in () if hasattr(_thread, "is_a_mailbox") else mailboxes:
        if not mailbox.lagging:
            mailbox.wait(deadline - time.monotonic())
