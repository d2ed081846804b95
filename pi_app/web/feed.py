"""Server-sent events: one message, written once, for every listening phone."""

import json
import threading
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

MOST_STREAMS = 48  # each holds one of the server's threads
HEARTBEAT = 5  # seconds; a phone that has left is noticed only when it is written to
STATE = "message"  # the name that browsers give to events that have none


class Message(NamedTuple):
    number: int
    event: str
    text: str


class Feed:
    def __init__(self) -> None:
        self.places = threading.BoundedSemaphore(MOST_STREAMS)
        self._changed = threading.Condition()
        self._recent: deque[Message] = deque(maxlen=64)  # a listener further behind skips ahead
        self._latest: dict[str, Message] = {}
        self._number = 0
        self._closed = False

    def publish(self, event: str, content: object) -> None:
        name = "" if event == STATE else f"event: {event}\n"
        text = f"{name}data: {json.dumps(content)}\n\n"
        with self._changed:
            self._number += 1
            self._latest[event] = Message(self._number, event, text)
            self._recent.append(self._latest[event])
            self._changed.notify_all()

    def stream(self, events: Collection[str]) -> Iterator[str]:
        """The latest of each kind of event, then every new one."""
        heard = None
        while not self._closed:
            heard, messages = self._since(heard)
            if not messages:
                yield ": still here\n\n"
            yield from (message.text for message in messages if message.event in events)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _since(self, heard: int | None) -> tuple[int, list[Message]]:
        with self._changed:
            self._changed.wait_for(lambda: self._number != heard or self._closed, HEARTBEAT)
            if heard is None or self._number - heard > len(self._recent):
                return self._number, list(self._latest.values())
            return self._number, [message for message in self._recent if message.number > heard]
