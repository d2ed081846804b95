"""The output that publishes a table. Its own thread reads the journal, so play never waits."""

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import asdict
from paho.mqtt.client import MQTTMessage

from pi_app.identity import Identity
from pi_app.mqtt import discovery, messages
from pi_app.mqtt.calls import CallSender
from pi_app.mqtt.connection import BrokerConnection
from pi_app.mqtt.messages import PAGE, encode, oldest_that_fit
from pi_app.mqtt.orders import HallOrders
from pi_app.settings import Broker
from pi_app.table import News, Table

log = logging.getLogger(__name__)

TICK = 0.25  # seconds between answers, however often the table is asked
SESSION_SECONDS = 24 * 3600
FAREWELL = 2.0  # seconds that closing waits for the last calls to be acknowledged


class Publisher:
    """`address` gives where phones find the table's page, and is asked at each connection."""

    def __init__(
        self,
        broker: Broker,
        table: Table,
        identity: Identity,
        folder: Path,
        orders: HallOrders,
        address: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._broker, self._table, self._identity, self._address = broker, table, identity, address
        self._folder, self._orders = folder, orders
        self._wake, self._closing = threading.Event(), False
        self._orders_heard: messages.Orders | None = None
        self._status: dict[str, object] | None = None
        self._retained: dict[str, bytes] = {}  # what this connection has published, by topic
        self._overwritten = False  # the broker may no longer hold those
        self._site: str | None = None
        self._announced: str | None = None  # the name that Home Assistant was given
        self._shown: object = None
        self._question: tuple[object, float] = None, 0.0  # which is open, and since when
        self._results_after = self._last_result = identity.born_after
        self._requests: dict[str, int] = {}
        self._beat_due = self._answer_due = 0.0
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._connect()
        self._thread.start()

    def hear(self, news: News) -> None:
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()
        self._link.close()

    def _connect(self) -> None:
        self._has_an_elder_twin, self._connections_greeted = False, 0
        topics = [self._topic(kind) for kind in (messages.RESEND, messages.BEAT, messages.ONLINE)]
        topics.append(messages.topic(self._broker.prefix, messages.HALL, messages.ORDERS))
        # Not the table's id: two clients of one name throw each other off the broker for ever.
        name = f"dicewatch-{self._identity.id}-{self._identity.runs.current}"
        self._link = BrokerConnection(self._broker, name, topics, self._note, self._wake.set)
        client, calls = self._link.client, self._topic(messages.CALL)
        client.will_set(self._topic(messages.ONLINE), "offline", qos=1, retain=True)
        self._calls = CallSender(client, calls, self._table, self._identity, self._folder)
        self._calls.on_progress = self._wake.set
        self._link.open(SESSION_SECONDS)

    def _run(self) -> None:
        give_up, failure = math.inf, None
        while time.monotonic() < give_up:
            busy = self._link.connected and (self._requests or self._calls.behind)
            self._wake.wait(TICK if busy else self._beat_due - time.monotonic())
            self._wake.clear()
            closing = self._closing  # read first, so that the last move still gets its turn
            try:
                self._step()
                failure = None
            except Exception as error:  # such as a journal that cannot be read just now
                if repr(error) != failure:
                    log.exception("The table could not be published.")
                failure = repr(error)
            if closing:
                if not (self._link.connected and self._calls.behind):
                    return
                give_up = min(give_up, time.monotonic() + FAREWELL)

    def _step(self) -> None:
        if self._has_an_elder_twin:
            self._link.close()
            self._identity.renew()
            log.warning("Another table has a copy of this data folder, so this one has a new id.")
            self._connect()
        orders, self._orders_heard = self._orders_heard, None
        if orders:
            self._orders.obey(orders, self._identity.id)
        link, now = self._link, time.monotonic()
        if beat_is_due := now >= self._beat_due:
            self._beat_due = now + messages.HEARTBEAT
        if link.status != self._status:
            self._status = link.status
            self._table.show_status("mqtt", self._status)
        state = self._table.state
        asked = state["question"] and state["question"]["id"]
        if asked != self._question[0]:
            self._question = asked, now
        self._calls.note_acknowledged()
        if not link.connected:
            return
        if self._connections_greeted != link.times_connected:
            # A broker that restarted may have forgotten all that it retained.
            self._connections_greeted = link.times_connected
            self._overwritten = True
            self._site = self._address()
            self._calls.connected(again=link.times_connected > 1)
        if self._overwritten:
            self._overwritten = False
            self._retained, self._announced, self._shown = {}, None, None
        self._publish_changes(state, now - self._question[1])
        self._calls.send()
        if beat_is_due:
            beat = {"call": self._calls.sent, "result": self._last_result}
            self._send(messages.BEAT, beat | {"run": self._identity.runs.current})
        if self._requests and now >= self._answer_due:
            self._answer_due = now + TICK
            self._answer(*self._requests.popitem())

    def _publish_changes(self, state: Mapping[str, Any], question_seconds: float) -> None:
        name = self._identity.label
        public = messages.public_state(state, question_seconds)
        shown = public | {"id": self._identity.id, "table": name, "address": self._site}
        if shown == self._shown:
            return
        if name != self._announced:
            for each in discovery.announcements(self._broker, self._identity.id, name).items():
                self._retain(*each)
        self._retain(self._topic(messages.STATE), encode(shown))
        self._retain(self._topic(messages.ONLINE), b"online")
        self._retain(self._topic(messages.RESULTS), encode(self._latest_results()))
        self._announced, self._shown = name, shown

    def _latest_results(self) -> dict[str, object]:
        """The newest page of results. Whoever lacks those before it can ask for them."""
        while True:
            results = self._results(self._results_after, 2 * PAGE)
            left_out = len(results) - len(oldest_that_fit(results[::-1]))
            if not left_out:
                self._last_result = results[-1]["change"] if results else self._results_after
                return self._page(self._results_after, "results", results)
            self._results_after = results[left_out - 1]["change"]

    def _results(self, after: int, limit: int) -> list[dict[str, Any]]:
        results, runs = self._table.results(after, limit), self._identity.runs
        return [{**result, **runs.origin(result["change"])} for result in results]

    def _page(self, after: int, kind: str, entries: object) -> dict[str, object]:
        return {"after": after, kind: entries, "run": self._identity.runs.current}

    def _note(self, message: MQTTMessage) -> None:
        """All that a table takes from the broker. None of it is a move."""
        if message.retain:
            return
        with suppress(ValueError):
            match message.topic.rpartition("/")[2]:
                case messages.RESEND:
                    asked = asdict(messages.decode(message.payload, messages.Resend))
                    self._requests |= {kind: to for kind, to in asked.items() if to is not None}
                case messages.ORDERS:
                    self._orders_heard = messages.decode(message.payload, messages.Orders)
                case messages.BEAT:
                    run = messages.decode(message.payload, messages.Heartbeat).run or ""
                    if run >= self._identity.runs.current:
                        return
                    self._has_an_elder_twin = True
                case messages.ONLINE if message.payload == b"offline":
                    self._overwritten = True  # by the will of a twin, or of our own last run
            self._wake.set()

    def _answer(self, kind: str, after: int) -> None:
        read = self._table.calls if kind == "calls" else self._results
        entries = oldest_that_fit(read(max(after, self._identity.born_after), PAGE))
        topic = messages.RESENT_CALLS if kind == "calls" else messages.RESENT_RESULTS
        self._send(topic, self._page(after, kind, entries))

    # These need no acknowledgement: each is sent again, or asked for again, after a break.

    def _send(self, kind: str, content: Mapping[str, object]) -> None:
        self._link.client.publish(self._topic(kind), encode(content))

    def _retain(self, topic: str, payload: bytes) -> None:
        if self._retained.get(topic) != payload:
            self._retained[topic] = payload
            self._link.client.publish(topic, payload, retain=True)

    def _topic(self, kind: str) -> str:
        return messages.topic(self._broker.prefix, self._identity.id, kind)
