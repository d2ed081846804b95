"""How soon a move reaches a full table of phones, and whether the camera loop keeps its pace.

The server watches the demo tray, where dice are thrown every few seconds. The phones run in
another process, so they share the machine's cores with it but not its interpreter.

Run from the project's root: python -m benchmarks.listeners
"""

import json
import multiprocessing
import re
import selectors
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

import click

from pi_app.access import Role
from pi_app.web.feed import MOST_STREAMS

TARGET = 0.1  # seconds
MOVE_GAP, THROW_GAP, PICTURE_GAP = 0.15, 3.0, 0.12
CLOGGING_MOVES = 300  # enough to fill the buffers on the way to a stalled phone


@dataclass(frozen=True)
class Trial:
    began: float
    ended: float
    delays: list[float]  # for each move, until the last live listener had it
    dropped: int  # stalled listeners that the server had given up by the end
    beyond_limit: str


def ask(port: int, path: str, body: dict[str, str] | None = None) -> tuple[int, bytes]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as line:
        content = None if body is None else json.dumps(body)
        line.request("POST" if content else "GET", path, content)
        response = line.getresponse()
        return response.status, response.read()


def listener(port: int, code: str, stalled: bool = False) -> socket.socket:
    """It comes as if from another machine, so that its code is checked."""
    line = socket.socket()
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)  # as on Wi-Fi
    if stalled:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    line.settimeout(30)
    line.connect(("127.0.0.1", port))
    headers = f"Host: localhost\r\nForwarded: for=phone\r\nAuthorization: Bearer {code}"
    line.sendall(f"GET /api/events?all HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    if not line.recv(12).endswith(b" 200"):
        raise click.ClickException("A listener was refused.")
    return line


class Ears:
    """The live listeners, and the number of the latest move that each has heard."""

    def __init__(self, lines: list[socket.socket]) -> None:
        self._selector = selectors.DefaultSelector()
        self._heard, self._tails = dict.fromkeys(lines, 0), dict.fromkeys(lines, b"")
        for line in lines:
            self._selector.register(line, selectors.EVENT_READ, line)

    def wait_for(self, move: int) -> None:
        while min(self._heard.values(), default=move) < move:
            for key, _ in self._selector.select(30) or self._fail():
                text = self._tails[key.data] + (key.data.recv(1 << 16) or self._fail())
                self._tails[key.data] = text[-20:]
                for number in re.findall(rb'"moves": (\d+),', text):
                    self._heard[key.data] = int(number)

    def _fail(self) -> NoReturn:
        raise click.ClickException("A live listener lost its stream.")


def time_move(port: int, ears: Ears) -> float:
    began = time.monotonic()
    ears.wait_for(json.loads(ask(port, "/api/move", {"move": "2 3"})[1])["moves"])
    return time.monotonic() - began


def repeat(
    stop: threading.Event, gap: float, port: int, path: str, body: dict[str, str] | None = None
) -> None:
    while not stop.wait(gap):
        ask(port, path, body)


def was_dropped(line: socket.socket) -> bool:
    """Read what was held up. A stream that is still served never ends."""
    line.settimeout(1)
    try:
        while line.recv(1 << 16):
            pass
    except TimeoutError:
        return False
    except ConnectionError:
        pass
    return True


def overfill(port: int, code: str, ears: Ears, room: int) -> str:
    with ExitStack() as lines:
        for _ in range(room):
            lines.enter_context(listener(port, code))
        status, why = ask(port, "/api/events")
        delay = time_move(port, ears)
    return f"{status} {json.loads(why)['error']!r}; a move then took {1000 * delay:.0f} ms"


def trial(port: int, code: str, live: int, stalled: int, watching: int, seconds: float) -> Trial:
    with ExitStack() as lines:
        ears = Ears([lines.enter_context(listener(port, code)) for _ in range(live)])
        clogged = [lines.enter_context(listener(port, code, stalled=True)) for _ in range(stalled)]
        for _ in range(CLOGGING_MOVES if stalled else 0):
            time_move(port, ears)
        stop = threading.Event()
        lines.callback(stop.set)
        chores: list[tuple[object, ...]] = [(THROW_GAP, port, "/api/demo/throw", {})]
        chores += [(PICTURE_GAP, port, "/api/picture.jpg")] * watching
        if live:  # as if each phone fetched its list of moves once a second
            chores.append((1 / live, port, "/api/moves?count=6"))
        for chore in chores:
            threading.Thread(target=repeat, args=(stop, *chore), daemon=True).start()
        began, delays = time.monotonic(), []
        while time.monotonic() < began + seconds:
            delays.append(time_move(port, ears))
            time.sleep(MOVE_GAP)
        ended = time.monotonic()
        stop.set()
        dropped = sum(map(was_dropped, clogged))
        room = MOST_STREAMS - live - stalled + dropped
        return Trial(
            began, ended, delays, dropped, overfill(port, code, ears, room) if live else ""
        )


def pace(frames: dict[float, float], during: Trial) -> str:
    """`frames` gives, for the time of each frame, the CPU time that the server had used by then."""
    times = [at for at in frames if during.began <= at <= during.ended]
    longest = max(later - earlier for earlier, later in pairwise(times))
    rate = len(times) / (during.ended - during.began)
    load = (frames[times[-1]] - frames[times[0]]) / (times[-1] - times[0])
    return f"{rate:.1f} frames a second, longest gap {1000 * longest:.0f} ms, {load:.0%} of a core"


@click.command(help=__doc__)
@click.option("--live", type=click.IntRange(1, 32), default=32, show_default=True)
@click.option("--stalled", type=click.IntRange(0, 16), default=8, show_default=True)
@click.option(
    "--watching",
    type=click.IntRange(0),
    default=4,
    show_default=True,
    help="Phones that show the live picture.",
)
@click.option("--seconds", type=click.FloatRange(1), default=15, show_default=True)
def main(live: int, stalled: int, watching: int, seconds: float) -> None:
    from pi_app.app import open_table, running  # here, so that the phones' process stays light
    from pi_app.pins import Pins
    from vision.demo import DemoTray
    from vision.events import Frame
    from vision.reader import Reader

    frames: dict[float, float] = {}

    class TimedTray(DemoTray):
        def frames(self) -> Iterator[Frame]:
            for frame in super().frames():
                frames[time.monotonic()] = time.process_time()
                yield frame

    with ExitStack() as parts:
        phones = parts.enter_context(multiprocessing.get_context("spawn").Pool(1))
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        table = parts.enter_context(closing(open_table(folder, silent=True)))
        app = parts.enter_context(running(folder, table, TimedTray(1), Reader(), Pins()))
        table.start("hazard", ["Ann", "Bob", "Cy", "Dee"])
        app.camera_loop.start()
        code = app.access.code(Role.PLAYER)
        alone = phones.apply(trial, (app.port, code, 0, 0, 0, seconds))
        full = phones.apply(trial, (app.port, code, live, stalled, watching, seconds))

    delays = sorted(1000 * delay for delay in full.delays)
    late = sum(delay > TARGET for delay in full.delays)
    click.echo(f"camera loop, no listeners: {pace(frames, alone)}")
    click.echo(f"camera loop, {live} live and {stalled} stalled: {pace(frames, full)}")
    click.echo(
        f"from request to the last live listener: median {statistics.median(delays):.0f} ms, "
        f"worst {delays[-1]:.0f} ms; {late} of {len(delays)} moves over {1000 * TARGET:.0f} ms"
    )
    click.echo(f"stalled listeners dropped: {full.dropped} of {stalled}")
    click.echo(f"listener {MOST_STREAMS + 1}: {full.beyond_limit}")


if __name__ == "__main__":
    main()
