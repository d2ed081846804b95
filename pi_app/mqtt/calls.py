"""Sends each of the journal's calls to the broker once, and remembers how far it has come."""

import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from paho.mqtt.client import Client

from pi_app.identity import Identity
from pi_app.mqtt.messages import encode
from pi_app.storage.files import JsonFile, UnusableFile
from pi_app.table import Table

log = logging.getLogger(__name__)

BATCH = 10  # Mosquitto lets one client have 20 under way
HEAD_START = 2.0  # seconds for listeners to return to a restarted broker before calls go on


class CallsSent(Struct):
    table: str
    sent: int


class CallSender:
    """Used from the publisher's thread alone. `on_progress` is called on paho's."""

    def __init__(
        self, client: Client, topic: str, table: Table, identity: Identity, folder: Path
    ) -> None:
        self.on_progress: Callable[[], None] = lambda: None
        self._client, self._topic, self._table, self._identity = client, topic, table, identity
        self._file = JsonFile(folder / "mqtt.json", CallsSent)
        self._under_way: set[int] = set()  # paho's numbers for the calls of this batch
        self._acknowledged: deque[int] = deque()
        self._missed_until, self._resume_at = 0, 0.0
        self._unsaved = False
        self.sent = self._read()  # the id of the last call that was handed to paho
        self._save()
        client.on_publish = self._on_publish

    @property
    def behind(self) -> bool:
        return bool(self._under_way) or self.sent < self._table.last_call

    def connected(self, again: bool) -> None:
        self._missed_until = self._table.last_call
        if again or self.sent < self._missed_until:
            self._resume_at = time.monotonic() + HEAD_START

    def note_acknowledged(self) -> None:
        waiting = bool(self._under_way)
        while self._acknowledged:
            self._under_way.discard(self._acknowledged.popleft())
        if waiting and not self._under_way:
            self._save()

    def send(self) -> None:
        """Send the next batch, once the broker has all of the last. paho retries what it lacks."""
        newest = self._table.last_call
        if self._under_way or self.sent >= newest or time.monotonic() < self._resume_at:
            return
        calls = self._table.calls(self.sent, BATCH)
        for call in calls:
            content = call | {
                "event_type": "call" if call["retracts"] is None else "retraction",
                "table": self._identity.label,
                "previous": self.sent,
                "late": call["id"] <= self._missed_until,
                "silent": self._table.state["silent"],
            }
            # QoS 2, or a call whose acknowledgement was lost with the Wi-Fi would arrive twice.
            self._under_way.add(self._client.publish(self._topic, encode(content), qos=2).mid)
            self.sent = call["id"]
        if not calls:  # the history was deleted before they could be sent
            self.sent = newest

    def _on_publish(self, _: Client, __: Any, number: int, *___: Any) -> None:
        self._acknowledged.append(number)
        self.on_progress()

    def _read(self) -> int:
        """A table that is new to MQTT begins with its next call, and not with all its past."""
        newest = self._table.last_call
        with suppress(UnusableFile):
            if (stored := self._file.load()) and stored.table == self._identity.id:
                return min(stored.sent, newest)
        return newest

    def _save(self) -> None:
        try:
            self._file.save(CallsSent(self._identity.id, self.sent))
            self._unsaved = False
        except OSError as error:
            if not self._unsaved:
                file, why = self._file.path, error.strerror
                log.warning("Cannot save %s: %s. A restart may repeat calls.", file, why)
            self._unsaved = True
