"""Calls over HTTP: polled, streamed, and followed by the manual's example client."""

import json
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pi_app.web import calls
from tests.tables import ELSEWHERE, Client, served

pytestmark = pytest.mark.slow
MANUAL = Path(__file__).parents[3] / "docs/calls.md"


@pytest.fixture
def client(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        client.start()
        yield client


def next_event(stream):
    """The next call on a stream, with the id that a browser would resume from."""
    for line in stream:
        if line.startswith(b"id: "):
            number = int(line[4:])
        elif line.startswith(b"data: "):
            return number, json.loads(line[6:])


def test_each_move_is_one_call_and_undo_retracts_it(client, monkeypatch):
    for move in ("2 2", "pause", "resume", "undo", "3 4"):
        client.move(move)
    throw, undo, again = client.get("/api/calls")["calls"]
    assert (throw["move"], throw["player"], throw["retracts"]) == ("2 2", "Ann", None)
    assert undo["retracts"] == throw["id"]
    assert client.get(f"/api/calls?after={undo['id']}") == {"calls": [again], "more": False}
    monkeypatch.setattr(calls, "MOST_CALLS", 2)
    assert client.get("/api/calls?after=0") == {"calls": [throw, undo], "more": True}


def test_wrong_ids_and_strangers_are_refused(client):
    for path in ("/api/calls", "/api/calls/events"):
        for wrong in ("-1", "x", "1.5", "9" * 30):
            assert client.ask(f"{path}?after={wrong}")[0] == 400
        assert client.ask(path, **ELSEWHERE)[0] == 401
    assert client.ask("/api/calls/events", **{"Last-Event-ID": "x"})[0] == 400


def test_a_stream_begins_now_and_resumes_after_a_restart(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        client.start()
        client.move("1 1")
        with client.open("/api/calls/events") as stream:
            for move in ("pause", "resume", "2 2"):
                client.move(move)
            number, call = next_event(stream)
        assert (number, call["move"]) == (call["id"], "2 2")
        client.move("3 3")
    with served(tmp_path) as app:
        client = Client(app.url)
        headers = {"Last-Event-ID": str(number), "Accept": "text/event-stream"}
        with client.open("/api/calls?after=0", **headers) as stream:
            client.move("5 5")
            assert [next_event(stream)[1]["move"] for _ in range(2)] == ["3 3", "5 5"]


EXAMPLE = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]


def test_the_manuals_client_stops_at_a_wrong_code(client):
    code = EXAMPLE.replace("http://localhost:8000", client.url)
    code = code.replace('{CODE}"}', f'{{CODE}}"}} | {ELSEWHERE}')
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, env={}, timeout=20)
    assert ran.returncode == 1 and ran.stderr.startswith(b"That code is not right.")


def test_the_manuals_client_prints_each_call_once_across_a_restart(tmp_path, monkeypatch):
    listening, stream = threading.Event(), calls._stream
    monkeypatch.setattr(calls, "_stream", lambda *given: listening.set() or stream(*given))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    process = None
    try:
        with served(tmp_path, port=port) as app:
            app.table.start("hazard", ["Ann", "Bob"], {})
            code = EXAMPLE.replace("http://localhost:8000", app.url)
            process = subprocess.Popen(
                [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, env={}
            )
            assert listening.wait(20)
            app.table.move("3 4")
            assert process.stdout.readline() == "1: Seven. Ann throws in.\n"
        with served(tmp_path, port=port) as app:
            for move in ("pause", "resume", "undo"):
                app.table.move(move)
            say = app.table.move("2 2")["say"]
            assert re.fullmatch(r"2: .* \(retracts 1\)\n", process.stdout.readline())
            assert process.stdout.readline() == f"3: {say}\n"
    finally:
        if process:
            process.kill()
            process.communicate()
