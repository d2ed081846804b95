"""Server-sent events: one message, written once, for every listening phone."""

import json
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

MOST_STREAMS = 48  # each holds one of the server's threads
HEARTBEAT = 5  # seconds; a phone that has left is noticed only when it is written to
STATE = "message"  # the name that browsers give to events that have none


class Message(NamedTuple):
    number: int
    event: str
    data: str


class Feed:
    def __init__(self) -> None:
        self.places = threading.BoundedSemaphore(MOST_STREAMS)
        self._changed = threading.Condition()
        self._recent: deque[Message] = deque(maxlen=64)  # a listener further behind skips ahead
        self._latest: dict[str, Message] = {}
        self._number = 0
        self._run = secrets.token_hex(4)  # keeps ids apart across restarts
        self._closed = False

    def publish(self, event: str, content: object) -> None:
        data = json.dumps(content)
        with self._changed:
            self._number += 1
            self._latest[event] = Message(self._number, event, data)
            self._recent.append(self._latest[event])
            self._changed.notify_all()

    def stream(
        self, wants: Callable[[str], bool], welcome: Callable[[], bool], pairs: bool = False
    ) -> Iterator[str]:
        """The latest of each kind of event, then every new one, while the listener is welcome.

        EventSource hides comments, and events whose names it was not told. For our own pages,
        `pairs` sends each event as an unnamed [name, content], and the heartbeat as [].
        """
        heard, beat_due = None, time.monotonic() + HEARTBEAT
        while True:
            heard, messages = self._since(heard, beat_due - time.monotonic())
            if self._closed or not welcome():
                return
            text = "".join(self._text(each, pairs) for each in messages if wants(each.event))
            if text or time.monotonic() >= beat_due:
                yield text or ("data: []\n\n" if pairs else ": still here\n\n")
                beat_due = time.monotonic() + HEARTBEAT

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _text(self, message: Message, pairs: bool) -> str:
        if pairs:
            return f'data: ["{message.event}", {message.data}]\n\n'
        name = "" if message.event == STATE else f"event: {message.event}\n"
        return f"{name}data: {message.data}\nid: {self._run}-{message.number}\n\n"

    def _since(self, heard: int | None, patience: float) -> tuple[int, list[Message]]:
        with self._changed:
            self._changed.wait_for(lambda: self._number != heard or self._closed, patience)
            if heard is None or self._number - heard > len(self._recent):
                return self._number, list(self._latest.values())
            return self._number, [message for message in self._recent if message.number > heard]
