"""The hall: hears the tables on the broker, keeps their results, and tells its screens."""

import json
import logging
import secrets
import threading
import time
from dataclasses import dataclass
from typing import Any

from paho.mqtt.client import MQTTMessage

from pi_app.hall import checks
from pi_app.hall.store import STANDING_COLUMNS, Store, StoreError
from pi_app.identity import TABLE_ID
from pi_app.mqtt import messages
from pi_app.mqtt.connection import Connection
from pi_app.settings import Broker
from pi_app.web.feed import Feed
from rules.moves import Refused, fold

log = logging.getLogger(__name__)

MOST_TABLES = 300
# A pulled plug closes no connection, and a broker that lost power may still retain "online".
SILENCE = 3.5 * messages.HEARTBEAT  # seconds, after which a table is taken to be offline
TICK = 0.5  # seconds
SHOWN_PLAYERS, SHOWN_GAMES = 100, 20
# The state comes first, since a table's other messages count only once it is known.
HEARD = (messages.STATE, messages.ONLINE, messages.RESULTS, messages.RESENT_RESULTS, messages.BEAT)


@dataclass
class KnownTable:
    id: str
    name: str
    state: dict[str, Any] | None = None  # None until it is heard, after the hall has restarted
    online: bool = False
    heard_at: float = 0.0
    last_result: int = 0  # as its heartbeat gave it

    def as_json(self) -> dict[str, Any]:
        needs = self.state["attention"] if self.online and self.state else ["offline"]
        return {
            "id": self.id,
            "name": self.name,
            "online": self.online,
            "needs": needs,
            "state": self.state,
        }


class Hall:
    """Safe to call from any thread. `feed` has an event for each table, `hall` and `results`."""

    def __init__(self, broker: Broker, store: Store) -> None:
        self.feed, self.store = Feed(), store
        self._prefix = broker.prefix
        self._lock = threading.RLock()
        self._tables = {id: KnownTable(id, name) for id, name in store.listed()}
        self._dropped = 0
        self._store_problem: str | None = None
        self._status_shown: object = None
        self._results_changed = True
        self._closing = threading.Event()
        topics = [messages.topic(broker.prefix, "+", kind) for kind in HEARD]
        client_id = f"dicewatch-hall-{secrets.token_hex(4)}"
        self._link = Connection(broker, client_id, topics, self._hear, lambda: None)
        for table in self._tables.values():
            self._show(table)
        self._thread = threading.Thread(target=self._run, name="hall", daemon=True)
        self._link.open()
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._link.close()
        self._thread.join()

    def tables(self) -> list[dict[str, Any]]:
        """Those that need someone first, and then by name."""
        with self._lock:
            tables = [table.as_json() for table in self._tables.values()]
        return sorted(tables, key=lambda table: (not table["needs"], fold(table["name"])))

    def status(self) -> dict[str, Any]:
        link = self._link.status
        return link | {"problem": link["problem"] or self._store_problem, "dropped": self._dropped}

    def results(self) -> dict[str, Any]:
        rows = self.store.standings(SHOWN_PLAYERS)
        standings = [dict(zip(STANDING_COLUMNS, row, strict=True)) for row in rows]
        return {"standings": standings, "results": self.store.latest(SHOWN_GAMES)}

    def clear_results(self) -> None:
        with self._lock:
            self.store.clear()
            self._results_changed = True

    def remove(self, table_id: str) -> None:
        """Take a table that has been packed away off the screen. Its results stay."""
        with self._lock:
            if table_id not in self._tables:
                return
            if self._tables[table_id].online:
                raise Refused("That table is online. Switch it off first.")
            if not self._link.connected:
                raise Refused("The broker would bring that table back. Wait until it is reached.")
            self.store.unlist_table(table_id)
            del self._tables[table_id]
            for kind in messages.RETAINED:
                self._link.client.publish(self._topic(table_id, kind), qos=1, retain=True)
            self.feed.publish(f"table-{table_id}", None)

    def _run(self) -> None:
        while True:
            with self._lock:
                for table in self._tables.values():
                    if time.monotonic() - table.heard_at > SILENCE:
                        self._set_online(table, False)
            if self._results_changed:
                self._results_changed = False
                try:
                    self.feed.publish("results", self.results())
                except StoreError as error:
                    self._note_problem(error)
            if (status := self.status()) != self._status_shown:
                self._status_shown = status
                self.feed.publish("hall", status)
            if self._closing.wait(TICK):
                return

    def _hear(self, message: MQTTMessage) -> None:
        if not message.payload:  # a retained message has been removed
            return
        with self._lock:
            try:
                *_, table_id, kind = message.topic.split("/")
                if not TABLE_ID.fullmatch(table_id):
                    raise ValueError("its topic has no table's id")
                if kind == messages.STATE:
                    self._take_state(table_id, checks.read(message.payload, checks.STATE))
                else:
                    self._take(self._tables.get(table_id), kind, message.payload)
            except ValueError as error:
                self._dropped += 1
                if self._dropped.bit_count() == 1:  # ever more seldom, so that no flood fills a log
                    log.warning("Dropped message %d from the broker: %s.", self._dropped, error)
            except StoreError as error:
                self._note_problem(error)

    def _take_state(self, table_id: str, state: dict[str, Any]) -> None:
        known, name = self._tables.get(table_id), state["table"]
        if known is None and len(self._tables) >= MOST_TABLES:
            raise ValueError(f"the hall has {MOST_TABLES} tables already")
        if known is None or known.name != name:
            self.store.list_table(table_id, name)
            self._results_changed = True
        table = self._tables.setdefault(table_id, KnownTable(table_id, name))
        table.name, table.state = name, state
        self._show(table)

    def _take(self, table: KnownTable | None, kind: str, payload: bytes | bytearray) -> None:
        if kind == messages.ONLINE:
            if payload not in (b"online", b"offline"):
                raise ValueError("it says neither online nor offline")
            if table:
                self._set_online(table, payload == b"online")
        elif kind == messages.BEAT:
            beat = checks.read(payload, checks.HEARTBEAT)
            if table:
                self._set_online(table, True)
                table.last_result = beat["result"]
                self._catch_up(table)
        else:
            page = checks.read(payload, checks.RESULTS)
            if table:
                self._take_results(table, page, resent=kind == messages.RESENT_RESULTS)

    def _take_results(self, table: KnownTable, page: dict[str, Any], resent: bool) -> None:
        if self.store.add(table.id, page["after"], page["results"]):
            self._results_changed, self._store_problem = True, None
            if resent and self.store.heard(table.id) < table.last_result:
                self._catch_up(table)
        elif resent and not page["results"] and page["after"] == self.store.heard(table.id):
            self.store.set_heard(table.id, max(page["after"], table.last_result))  # it has no more

    def _catch_up(self, table: KnownTable) -> None:
        """Ask for the results that were missed. If no answer comes, the next heartbeat asks."""
        heard = self.store.heard(table.id)
        if heard < table.last_result:
            request = json.dumps({"results": heard})
            self._link.client.publish(self._topic(table.id, messages.RESEND), request)
        elif heard > table.last_result:  # its data went back in time, as from a backup
            self.store.set_heard(table.id, table.last_result)

    def _set_online(self, table: KnownTable, online: bool) -> None:
        if online:
            table.heard_at = time.monotonic()
        if online != table.online:
            table.online = online
            self._show(table)

    def _show(self, table: KnownTable) -> None:
        self.feed.publish(f"table-{table.id}", table.as_json())

    def _note_problem(self, error: StoreError) -> None:
        if str(error) != self._store_problem:
            log.error("%s", error)
        self._store_problem = str(error)

    def _topic(self, table_id: str, kind: str) -> str:
        return messages.topic(self._prefix, table_id, kind)
