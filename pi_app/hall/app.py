"""Puts the hall together: its file, its connection to the broker, and its server."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pi_app.access import Access
from pi_app.hall.hall import Hall
from pi_app.hall.store import Store
from pi_app.hall.web import create_app
from pi_app.settings import Broker
from pi_app.web.server import Server


@dataclass(frozen=True)
class RunningHall:
    hall: Hall
    access: Access
    url: str
    port: int


@contextmanager
def running_hall(
    folder: Path,
    broker: Broker,
    host: str = "127.0.0.1",
    port: int = 0,
    names: tuple[str, ...] = (),
) -> Iterator[RunningHall]:
    with ExitStack() as parts:
        store = parts.enter_context(closing(Store(folder)))
        access = Access(folder)
        hall = parts.enter_context(closing(Hall(broker, store)))
        server = Server(create_app(hall, host, access, names), host, port)
        server.open()
        parts.callback(server.close)
        parts.callback(hall.feed.close)  # before the server, whose threads the streams hold
        yield RunningHall(hall, access, server.url, server.port)
