"""A paho client that stays connected to a broker."""

import logging
import socket
import ssl
import sys
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, ConnectFlags, DisconnectFlags, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from pi_app.settings import Broker

log = logging.getLogger(__name__)

KEEPALIVE = 30  # seconds. It must outlast the look-up of a name on a router with no internet
LONGEST_RETRY = 2  # seconds between tries to connect
LARGEST_PACKET = 16 * 1024 * 1024  # paho holds a packet whole, so the broker must keep larger ones
BAD_LOGIN = (0x86, 0x87)  # MQTT 5's reason codes
GOODBYE = ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message")


class BrokerConnection:
    """paho's client with its own reconnecting loop, and the reason whenever it is not connected.

    Callbacks run on paho's thread. `changed` is called when the connection is made or lost.
    """

    def __init__(
        self,
        broker: Broker,
        client_id: str,
        topics: list[str],
        heard: Callable[[MQTTMessage], None],
        changed: Callable[[], None],
    ) -> None:
        self.connected = False
        self.times_connected = 0
        self.problem: str | None = None
        self._broker, self._topics, self._heard, self._changed = broker, topics, heard, changed
        self._closing = False
        client = self.client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5)
        if broker.user or broker.password:
            client.username_pw_set(broker.user, broker.password or None)
        if broker.tls:
            client.tls_set_context(ssl.create_default_context(cafile=broker.ca))
        client.connect_timeout = 3
        client.reconnect_delay_set(1, LONGEST_RETRY)
        client.on_socket_open = _send_at_once
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message

    @property
    def status(self) -> dict[str, object]:
        return {"broker": str(self._broker), "connected": self.connected, "problem": self.problem}

    def open(self, session_seconds: int = 0) -> None:
        """Returns at once. The broker keeps unfinished deliveries for `session_seconds`."""
        wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        wishes.MaximumPacketSize = LARGEST_PACKET
        wishes.SessionExpiryInterval = session_seconds
        # Mosquitto 2.0.11 does not save a session that began with a clean start.
        host, port, clean = self._broker.host, self._broker.port, not session_seconds
        self.client.connect_async(host, port, KEEPALIVE, clean_start=clean, properties=wishes)
        self.client.loop_start()

    def close(self) -> None:
        """The broker then publishes the client's last will, if it has one."""
        self._closing, was_connected = True, self.connected
        self.client.disconnect(GOODBYE)
        if was_connected:  # else its thread may be seconds into a try, and ends after that
            self.client.loop_stop()

    def _on_connect(
        self, _: Client, __: Any, ___: ConnectFlags, why: ReasonCode, *____: Any
    ) -> None:
        if self._closing:
            self.client.disconnect(GOODBYE)
        elif why.value in BAD_LOGIN:
            self._fail("refused the user name or password. Check them in its URL")
        elif why.is_failure:
            self._fail(f"refused the connection: {why}")
        else:
            if self.problem:
                log.warning("Connected to the broker at %s.", self._broker)
            self.client.subscribe([(topic, 0) for topic in self._topics])
            self.times_connected += 1
            self.connected, self.problem = True, None
            self._changed()

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exception()  # paho calls this while it handles the error, but passes nothing
        if isinstance(error, ssl.SSLCertVerificationError):
            self._fail(f"has a certificate that is not trusted: {error.verify_message}")
        elif isinstance(error, ssl.SSLError | ConnectionResetError):
            self._fail("does not answer in TLS. Check the port")
        else:
            self._fail(f"cannot be reached: {getattr(error, 'strerror', None) or error}")

    def _on_disconnect(self, _: Client, __: Any, ___: DisconnectFlags, *____: Any) -> None:
        if self.connected:
            self._fail("has gone away")
        elif not self.problem or "refused the" not in self.problem:
            self._fail("hung up. Check the port, and whether it wants mqtts://")

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        try:
            self._heard(message)
        except Exception:  # it would end paho's thread, and with it the connection
            log.exception("A message from the broker could not be handled.")

    def _fail(self, why: str) -> None:
        problem = f"The broker at {self._broker} {why.rstrip('.')}."
        self.connected = False
        if self._closing:
            self.client.disconnect()  # which ends paho's retrying
        elif problem != self.problem:
            self.problem = problem
            log.warning("%s Trying again.", problem)
            self._changed()


def _send_at_once(_: Client, __: Any, line: Any) -> None:
    """Small packets would otherwise wait up to 40 ms for the last one to be acknowledged."""
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
