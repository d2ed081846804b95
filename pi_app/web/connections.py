"""Limits on connections, so that a slow or greedy client cannot keep the page from the others."""

import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cheroot.server import HTTPConnection

REQUEST_SECONDS = 10.0  # for the whole of a request to arrive
SLOW_AFTER = 0.5  # seconds. From then on a request needs one of the few places for slow ones


class ConnectionQuota:
    """Counts what each address holds, up to a limit for each and one for all together."""

    def __init__(self, each: int, total: int) -> None:
        self._each, self._total = each, total
        self._held: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, address: str) -> bool:
        with self._lock:
            free = self._held[address] < self._each and self._held.total() < self._total
            if free:
                self._held[address] += 1
            return free

    def give_back(self, address: str) -> None:
        with self._lock:
            self._held -= Counter([address])


class DeadlineSocket(socket.socket):
    """A socket's own timeout starts again with every byte. This one's is for a whole request."""

    began = 0.0
    slow_places: ConnectionQuota
    address: str

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        try:
            with self._until(self.began + SLOW_AFTER):
                return super().recv_into(buffer, nbytes, flags)
        except TimeoutError:
            if not self.slow_places.take(self.address):
                raise
        try:
            with self._until(self.began + REQUEST_SECONDS):
                return super().recv_into(buffer, nbytes, flags)
        finally:
            self.slow_places.give_back(self.address)

    @contextmanager
    def _until(self, deadline: float) -> Iterator[None]:
        for_writing = self.gettimeout()
        self.settimeout(max(deadline - time.monotonic(), 1e-6))  # what has arrived is still read
        try:
            yield
        finally:
            self.settimeout(for_writing)


class DeadlineTlsSocket(DeadlineSocket, ssl.SSLSocket):  # type: ignore[misc]
    pass


class LimitedConnection(HTTPConnection):
    def __init__(self, server: Any, sock: socket.socket, makefile: Any) -> None:
        self._socket: DeadlineSocket
        if server.tls:
            # The first read shakes hands, on a worker and within the deadline. cheroot's own TLS
            # does so as it accepts, where one silent client keeps all the others waiting.
            server.tls.sslsocket_class = DeadlineTlsSocket
            self._socket = server.tls.wrap_socket(sock, True, do_handshake_on_connect=False)
        else:
            self._socket = DeadlineSocket(fileno=sock.detach())
        self._socket.settimeout(server.timeout)
        self._socket.slow_places = server.slow_places
        self._place: tuple[ConnectionQuota, str] | None = None
        super().__init__(server, self._socket, makefile)

    def admit(self, places: ConnectionQuota) -> bool:
        """Take one of the address's places, and hold it until the connection closes."""
        address = self._socket.address = self.remote_addr or ""
        if places.take(address):
            self._place = places, address
        return self._place is not None

    def communicate(self) -> Any:
        self._socket.began = time.monotonic()
        self.ssl_env = self.server.added_environment
        try:
            return super().communicate()  # type: ignore[no-untyped-call]
        except OSError:  # such as a browser that hangs up to warn of the certificate
            return False

    def close(self) -> None:
        place, self._place = self._place, None
        if place:
            place[0].give_back(place[1])
        super().close()
        # Or what a phone that left did not get is sent as this is freed, and 3.13 logs the failure.
        self.wfile.raw.close()
