"""How soon a move is on the hall's screen, and how much memory the hall takes. Linux only.

    python -m benchmarks.hall [--tables 200] [--every 2] [--seconds 60]

The tables are real ones without cameras, the broker is Mosquitto, the hall is its own process, and
the screen is Chromium. A move is timed from before the table takes it until its frame is painted.
"""

import argparse
import heapq
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from pi_app.hall.demo import SEATINGS, DemoTable
from pi_app.hall.mosquitto import Mosquitto
from pi_app.settings import Broker

TABLES_EACH = 50  # in one process: paho cannot use a socket whose number is above 1023
Moment = tuple[str, int, float]  # a table, its revision, and the time

# Cards change inside a frame's callback, so a task that is queued then runs after its painting.
NOTE_PAINTS = """() => {
  window.painted = [];
  new MutationObserver((changes) => {
    const cards = changes.map(({ target }) => [target.dataset.name, +target.dataset.revision]);
    setTimeout(() => painted.push(...cards.map((card) => [...card, Date.now() / 1000])));
  }).observe(document.body, { subtree: true, attributeFilter: ["data-revision"] });
}"""


def play(
    folder: Path, url: str, numbers: range, every: float, seconds: float, ready: threading.Barrier
) -> list[Moment]:
    chance, seatings, moves = random.Random(numbers[0]), list(SEATINGS.values()), []
    with ExitStack() as parts:
        tables = {}
        for number in numbers:
            name = f"Table {number + 1}"
            tables[name] = DemoTable(folder / name, Broker.parse(url), name)
            parts.callback(tables[name].close)
            tables[name].table.start(*seatings[number % len(seatings)])
        ready.wait()
        began = time.time()
        due = sorted((began + chance.uniform(0, every), name) for name in tables)
        while due[0][0] < began + seconds:
            at, name = due[0]
            heapq.heapreplace(due, (at + every, name))
            time.sleep(max(0, at - time.time()))
            made = time.time()
            moves.append((name, tables[name].play(chance)["revision"], made))
        ready.wait()  # all have played
        ready.wait()  # and the screen has been read, so closing slows no move
    return moves


def delays(moves: list[Moment], painted: list[Moment]) -> list[float]:
    """In milliseconds. A move that never showed took for ever."""
    shown = defaultdict(list)
    for name, revision, at in painted:
        shown[name].append((revision, at))
    return [
        1000 * (min((at for seen, at in shown[name] if seen >= revision), default=np.inf) - made)
        for name, revision, made in moves
    ]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure(tables: int, every: float, seconds: float) -> None:
    spawn = multiprocessing.get_context("spawn")
    groups = [range(tables)[first : first + TABLES_EACH] for first in range(0, tables, TABLES_EACH)]
    with ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        url = parts.enter_context(closing(Mosquitto(folder))).url
        command = [sys.executable, "-m", "pi_app", "hall", "--service", "--mqtt", url]
        command += ["--host", "127.0.0.1", "--port", "0", "--data-dir", str(folder)]
        hall = parts.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        parts.callback(hall.terminate)
        assert hall.stdout
        browser = parts.enter_context(sync_playwright()).chromium
        # With no GPU, emulating one costs more than drawing without.
        screen = browser.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = screen.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(hall.stdout.readline().split()[-1])
        pool = parts.enter_context(ProcessPoolExecutor(len(groups), spawn))
        ready = parts.enter_context(spawn.Manager()).Barrier(len(groups) + 1)
        parts.callback(ready.abort)  # or after a failure here the tables would wait for ever
        jobs = [pool.submit(play, folder, url, group, every, seconds, ready) for group in groups]
        page.get_by_text(f"{tables} of {tables} online").wait_for(timeout=120_000)
        page.evaluate(NOTE_PAINTS)
        ready.wait()
        cpu, began = cpu_seconds(hall.pid), time.monotonic()
        ready.wait()
        cpu, seconds = cpu_seconds(hall.pid) - cpu, time.monotonic() - began
        page.wait_for_timeout(3000)
        painted = page.evaluate("painted")
        ready.wait()
        taken = delays([move for job in jobs for move in job.result()], painted)
        middle, high, worst = np.percentile(taken, [50, 99, 100], method="higher")
        lost = int(np.isinf(taken).sum())
        print(f"{tables} tables, {len(taken)} moves in {seconds:.0f} s, {lost} never shown")
        print(f"To the screen: median {middle:.0f} ms, 99% {high:.0f} ms, worst {worst:.0f} ms")
        print(f"The hall: {peak_megabytes(hall.pid):.0f} MB at most, {cpu / seconds:.0%} of a core")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--every", type=float, default=2, help="seconds between a table's moves")
    parser.add_argument("--seconds", type=float, default=60)
    measure(**vars(parser.parse_args()))
