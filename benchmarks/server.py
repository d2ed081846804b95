"""How soon the server is ready, and how much memory it holds in play. Linux only.

Run from the project's root: python -m benchmarks.server
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click


class Running:
    def __init__(self, pid: int, address: str) -> None:
        self._process, self._address = Path(f"/proc/{pid}"), address

    def ask(self, path: str, body: object = None) -> bytes:
        with closing(HTTPConnection(self._address, timeout=60)) as connection:
            connection.request(
                "GET" if body is None else "POST", path, None if body is None else json.dumps(body)
            )
            response = connection.getresponse()
            if response.status >= 400:
                raise click.ClickException(f"{path}: {response.read().decode()}")
            return response.read()

    def state(self) -> Any:
        return json.loads(self.ask("/api/state"))

    def listen(self) -> None:
        """Follow the events as a phone does, until the server stops."""
        connection = HTTPConnection(self._address)
        with closing(connection), suppress(OSError, HTTPException):
            connection.request("GET", "/api/events?pins")
            stream = connection.getresponse()
            while stream.read1():
                pass

    def megabytes(self, field: str = "VmRSS") -> float:
        (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", (self._process / "status").read_text())
        return int(kibibytes) * 1024 / 1e6


@contextmanager
def serving() -> Iterator[Running]:
    with tempfile.TemporaryDirectory() as folder:
        flags = "--source demo --host 127.0.0.1 --port 0 --game hazard --players Ann,Bob --data-dir"
        command = [sys.executable, "-m", "pi_app", "serve", *flags.split(), folder]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                line = process.stdout.readline() if process.stdout else ""
                if not line:
                    raise click.ClickException(f"No server: {process.communicate()[1]}")
                yield Running(process.pid, urlsplit(line.split()[-1]).netloc)
            finally:
                process.terminate()


def seconds_to_ready() -> float:
    started = time.perf_counter()
    with serving() as server:
        server.ask("/")
        return time.perf_counter() - started


def throw_in_the_demo(server: Running) -> None:
    """One throw the whole way: drawn, watched, read, saved with its picture and announced."""
    before, deadline = server.state()["moves"], time.monotonic() + 10
    server.ask("/api/demo/throw", {})
    while (state := server.state())["moves"] == before and time.monotonic() < deadline:
        server.ask("/api/picture.jpg")
        if state["question"]:
            server.ask("/api/move", {"move": state["question"]["guess"]})
        time.sleep(0.1)


@click.command(help=__doc__)
@click.option("--throws", type=click.IntRange(1), default=20, show_default=True)
def main(throws: int) -> None:
    starts = [seconds_to_ready() for _ in range(5)]
    click.echo(f"ready in {statistics.median(starts):.2f} s (median of 5; worst {max(starts):.2f})")
    with serving() as server:
        threading.Thread(target=server.listen, daemon=True).start()
        for _ in range(throws):
            throw_in_the_demo(server)
        peak = server.megabytes("VmHWM")
        click.echo(f"after {throws} throws: {server.megabytes():.1f} MB (peak {peak:.1f} MB)")


if __name__ == "__main__":
    main()
