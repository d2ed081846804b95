"""cheroot, listening on one address."""

import errno
import logging
import socket
import ssl
import threading
from typing import Any

from cheroot import wsgi
from flask import Flask

from pi_app.web.connections import ConnectionQuota, LimitedConnection
from pi_app.web.feed import MOST_STREAMS

log = logging.getLogger(__name__)

SPARE_THREADS = 16  # for ordinary requests, when every stream is taken


class ServerError(Exception):
    """The server cannot listen. The message says what to do."""


class Server(wsgi.Server):
    ConnectionClass = LimitedConnection

    def __init__(self, app: Flask, host: str, port: int, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(
            (host, port),
            app,
            numthreads=MOST_STREAMS + SPARE_THREADS,
            request_queue_size=128,
            shutdown_timeout=1,
        )
        self.max_request_header_size = 32 * 1024
        self.slow_places = ConnectionQuota(each=SPARE_THREADS // 4, total=SPARE_THREADS // 2)
        # One address may be a proxy for all the phones, and a process may open only 1,024 files.
        self._open_places = ConnectionQuota(each=128, total=768)
        self._host, self._port, self.tls = host, port, tls
        self._flag = "--https-port" if tls else "--port"
        self.added_environment = {"wsgi.url_scheme": "https"} if tls else {}
        self._failure: OSError | None = None
        self._thread = threading.Thread(target=self.serve, name="server", daemon=True)

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._host, self._host)
        scheme = "https" if self.tls else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def port(self) -> int:
        return int(self.bind_addr[1])

    def open(self) -> None:
        try:
            self.prepare()
        except (OSError, UnicodeError) as error:
            raise ServerError(self._explain(self._failure or error)) from None
        self._thread.start()

    def close(self) -> None:
        self.stop()
        self._thread.join()

    def process_conn(self, conn: Any) -> None:
        if conn.last_used is not None:
            super().process_conn(conn)
        elif conn.admit(self._open_places):
            self.put_conn(conn)  # it holds no thread until its first byte comes
        else:
            conn.close()

    def bind(self, family: int, type: int, proto: int = 0) -> socket.socket:
        try:
            return super().bind(family, type, proto)  # type: ignore[no-any-return]
        except OSError as error:
            self._failure = error  # cheroot passes on only the text
            raise

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        log.debug("%s", msg)  # phones drop connections all the time

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            advice = f"Stop what is using it, or choose another {self._flag}."
            return f"Port {self._port} is in use. {advice}"
        if code == errno.EACCES:
            return f"Port {self._port} is for the system. Choose a {self._flag} above 1023."
        return f"Cannot listen on {self._host!r}. Give --host an address of this machine."
