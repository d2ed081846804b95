"""Slow and greedy clients, against the real server on loopback."""

import gc
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from pi_app.web import connections
from tests.tables import Client, eventually, served

pytestmark = pytest.mark.slow

UNFINISHED = [
    b"GET / HTTP/1.1\r\nX-Slow: ",
    b"POST /api/move HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n{",
]


@pytest.fixture
def app(tmp_path):
    with served(tmp_path) as app:
        yield app


@pytest.fixture
def connect(app):
    with ExitStack() as lines:
        yield lambda: lines.enter_context(socket.create_connection(("127.0.0.1", app.port), 20))


def still_waited_for(line):
    """Send one more byte, and say whether the server has yet to answer or hang up."""
    with suppress(ConnectionError):
        line.send(b" ")
        line.setblocking(False)
        try:
            line.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("start", UNFINISHED)
def test_more_slow_requests_than_threads_leave_the_page_open(app, connect, monkeypatch, start):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 600)
    lines = [connect() for _ in range(80)]
    for line in lines:
        line.sendall(start)
    assert Client(app.url).start()["game"] == "hazard"
    eventually(lambda: sum(map(still_waited_for, lines)) <= 4)


@pytest.mark.parametrize("start", UNFINISHED)
def test_a_request_that_drips_meets_its_deadline(connect, monkeypatch, start):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.8)
    line = connect()
    line.sendall(start)
    eventually(lambda: not still_waited_for(line))


def test_a_slow_phone_is_waited_for(connect, monkeypatch):
    monkeypatch.setattr(connections, "SLOW_AFTER", 0)
    line = connect()
    for byte in b"GET /api/state HTTP/1.0\r\n\r\n":
        line.send(bytes([byte]))
    assert line.recv(12).endswith(b"200")


def test_one_address_gets_only_so_many_connections_at_a_time(app, connect):
    lines = [connect() for _ in range(129)]
    assert lines[-1].recv(1) == b""
    lines[0].sendall(b"GET /api/state HTTP/1.0\r\n\r\n")
    assert lines[0].makefile("rb").read().startswith(b"HTTP/1.1 200")
    assert Client(app.url).ask("/api/state")[0] == 200


def test_a_listener_that_hangs_up_leaves_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", (unraisable := []).append)
    with served(tmp_path) as app:
        with socket.create_connection(("127.0.0.1", app.port), 20) as line:
            line.sendall(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
            line.recv(1)
        for _ in range(5):
            Client(app.url).move("3 4")
    del app
    gc.collect()
    assert not unraisable
