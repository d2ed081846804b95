"""The hall: hears the tables on the broker, keeps their results, and tells its screens."""

import json
import logging
import secrets
import threading
import time
from typing import Any

import msgspec
from paho.mqtt.client import MQTTMessage

from pi_app.hall import reports
from pi_app.hall.known_table import KnownTable
from pi_app.hall.standings import STANDING_COLUMNS, Standings
from pi_app.hall.store import Store, StoreError
from pi_app.identity import TABLE_ID
from pi_app.mqtt import messages
from pi_app.mqtt.connection import BrokerConnection
from pi_app.mqtt.messages import Notice, NoticeKind, Orders, Silence, decode
from pi_app.settings import Broker
from pi_app.web.feed import Feed
from rules.moves import Refused, fold

log = logging.getLogger(__name__)

MOST_TABLES = 300
NOTICE_SECONDS = 30.0  # for which a notice still reaches a table that was away
TICK = 0.5  # seconds
SHOWN_PLAYERS, SHOWN_GAMES = 100, 20
# The state comes first, since a table's other messages count only once it is known.
HEARD = (messages.STATE, messages.ONLINE, messages.RESULTS, messages.RESENT_RESULTS, messages.BEAT)


class Hall:
    """Safe to call from any thread. `feed` has an event for each table, `hall` and `results`."""

    def __init__(self, broker: Broker, store: Store) -> None:
        self.feed, self.store, self.standings = Feed(), store, Standings(store)
        self._prefix = broker.prefix
        self._lock = threading.RLock()
        self._tables = {id: KnownTable(id, name) for id, name in store.listed()}
        self._silence = store.silence()
        self._notice: Notice | None = None
        self._notice_until = self._orders_due = 0.0
        self._dropped = 0
        self._store_problem: str | None = None
        self._status_shown: object = None
        self._results_changed = True
        self._closing = threading.Event()
        topics = [messages.topic(broker.prefix, "+", kind) for kind in HEARD]
        client_id = f"dicewatch-hall-{secrets.token_hex(4)}"
        self._link = BrokerConnection(broker, client_id, topics, self._hear, lambda: None)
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
            tables = [self._as_json(table) for table in self._tables.values()]
        return sorted(tables, key=lambda table: (not table["needs"], fold(table["name"])))

    def status(self) -> dict[str, Any]:
        link = self._link.status
        problem = link["problem"] or self._store_problem
        silent = bool(self._silence and self._silence.everyone)
        return link | {"problem": problem, "dropped": self._dropped, "silent": silent}

    def results(self) -> dict[str, Any]:
        rows = self.standings.leading(SHOWN_PLAYERS)
        standings = [dict(zip(STANDING_COLUMNS, row, strict=True)) for row in rows]
        return {"standings": standings, "results": self.standings.latest(SHOWN_GAMES)}

    def clear_results(self) -> None:
        with self._lock:
            tables = self._tables.values()
            self.standings.clear({each.run or each.id: each.last_result for each in tables})
            for each in tables:
                each.apart.clear()
            self.show_results()

    def show_results(self) -> None:
        self._results_changed = True

    def silence(self, silent: bool, table_id: str | None = None) -> None:
        """One table, or every one, including any that joins later."""
        with self._lock:
            silence = self._silence or Silence()
            if table_id is None:
                silence = Silence(silent)
            elif table_id not in self._tables:
                raise Refused("There is no such table.")
            elif silence.covers(table_id) != silent:
                silence = Silence(silence.everyone, silence.but ^ {table_id})
            self.store.keep_silence(silence)
            self._silence = silence
            self._send_orders()
            for table in self._tables.values():
                self._show(table)

    def give_notice(self, kind: NoticeKind) -> None:
        with self._lock:
            if not self._link.connected:
                raise Refused("The broker is away, so no table would hear it.")
            self._notice = Notice(secrets.token_hex(4), kind)
            self._notice_until = time.monotonic() + NOTICE_SECONDS
            self._send_orders()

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
                    if time.monotonic() - table.heard_at > messages.offline_after():
                        self._set_online(table, False)
                if time.monotonic() >= self._orders_due:
                    self._send_orders()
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

    def _send_orders(self) -> None:
        """Repeated, for tables that were away, and to show that the hall is there."""
        now = time.monotonic()
        self._orders_due = now + messages.HEARTBEAT
        orders = Orders(self._silence, self._notice if now < self._notice_until else None)
        if orders != Orders():
            topic = self._topic(messages.HALL, messages.ORDERS)
            self._link.client.publish(topic, messages.encode(msgspec.to_builtins(orders)))

    def _hear(self, message: MQTTMessage) -> None:
        if not message.payload:  # a retained message has been removed
            return
        with self._lock:
            try:
                *_, table_id, kind = message.topic.split("/")
                if not TABLE_ID.fullmatch(table_id):
                    raise ValueError("its topic has no table's id")
                if kind == messages.STATE:
                    self._take_state(table_id, decode(message.payload, reports.ReportedState))
                else:
                    self._take(self._tables.get(table_id), kind, message.payload)
            except ValueError as error:
                self._dropped += 1
                if self._dropped.bit_count() == 1:  # ever more seldom, so that no flood fills a log
                    log.warning("Dropped message %d from the broker: %s.", self._dropped, error)
            except StoreError as error:
                self._note_problem(error)

    def _take_state(self, table_id: str, state: reports.ReportedState) -> None:
        known, name = self._tables.get(table_id), state.table
        if known is None and len(self._tables) >= MOST_TABLES:
            raise ValueError(f"the hall has {MOST_TABLES} tables already")
        if known is None or known.name != name:
            self.store.list_table(table_id, name)
            self._results_changed = True
        table = self._tables.setdefault(table_id, KnownTable(table_id, name))
        moved = table.take_state(state, time.monotonic())
        self._show(table)
        for other in self._tables.values() if moved else ():
            namesakes = table.namesakes_at(other)
            for each in (table, other):
                for name in namesakes - each.apart:  # a busy hall cannot ask its store at each move
                    self._results_changed |= self.standings.keep_apart(each.players[name], each.id)
                    each.apart.add(name)

    def _take(self, table: KnownTable | None, kind: str, payload: bytes | bytearray) -> None:
        if kind == messages.ONLINE:
            if payload not in (b"online", b"offline"):
                raise ValueError("it says neither online nor offline")
            if table:
                self._set_online(table, payload == b"online")
        elif kind == messages.BEAT:
            beat = decode(payload, messages.Heartbeat)
            if table:
                self._set_online(table, True)
                table.take_run(beat.run)
                table.last_result = beat.result
                self._catch_up(table)
        else:
            page = decode(payload, reports.ResultsPage)
            if table:
                self._take_results(table, page, resent=kind == messages.RESENT_RESULTS)

    def _take_results(self, table: KnownTable, page: reports.ResultsPage, resent: bool) -> None:
        if self.standings.add(table.id, page):
            self._results_changed, self._store_problem = True, None
        table.take_run(page.run)
        newest = max((each.change for each in page.results), default=table.last_result * resent)
        if page.after <= table.fetched < newest:  # else it is old, or comes after a gap
            table.fetched = newest
            if resent:
                self._catch_up(table)

    def _catch_up(self, table: KnownTable) -> None:
        """Ask for the results that were missed. If no answer comes, the next heartbeat asks."""
        if table.fetched < table.last_result:
            request = json.dumps({"results": table.fetched})
            self._link.client.publish(self._topic(table.id, messages.RESEND), request)

    def _set_online(self, table: KnownTable, online: bool) -> None:
        if online:
            table.heard_at = time.monotonic()
        if online != table.online:
            table.online = online
            self._show(table)

    def _as_json(self, table: KnownTable) -> dict[str, Any]:
        return table.as_json(silenced=bool(self._silence and self._silence.covers(table.id)))

    def _show(self, table: KnownTable) -> None:
        self.feed.publish(f"table-{table.id}", self._as_json(table))

    def _note_problem(self, error: StoreError) -> None:
        if str(error) != self._store_problem:
            log.error("%s", error)
        self._store_problem = str(error)

    def _topic(self, table_id: str, kind: str) -> str:
        return messages.topic(self._prefix, table_id, kind)
