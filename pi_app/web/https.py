"""The page's second port, for HTTPS. The table plays without it."""

import logging
from pathlib import Path

from flask import Flask

from pi_app.web.certificate import tls_context
from pi_app.web.server import Server, ServerError

log = logging.getLogger(__name__)


class Https:
    def __init__(self) -> None:
        self.port: int | None = None
        self.problem = "HTTPS is switched off by [page] https_port, so no phone can be the camera."
        self._server: Server | None = None

    def open(self, app: Flask, folder: Path, host: str, port: int, plain_port: int) -> None:
        try:
            server = Server(app, host, port, tls_context(folder))
            # A table is known by its plain port, in the names of its cookies and on its card.
            server.added_environment["SERVER_PORT"] = str(plain_port)
            server.open()
        except ServerError as error:
            self._fail(str(error))
        except OSError as error:
            self._fail(f"Its certificate cannot be stored: {error.strerror}.")
        else:
            self._server, self.port = server, server.port

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _fail(self, why: str) -> None:
        self.problem = f"There is no HTTPS, so no phone can be the camera. {why}"
        log.warning("%s", self.problem)
