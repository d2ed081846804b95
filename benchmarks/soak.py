"""Many evenings in a few minutes: throws, camera drop-outs, and the server killed now and then.

Run from the project's root, on Linux: python -m benchmarks.soak

The whole server runs, with its camera loop on the demo tray. Some throws are rolled there and read
by the networks, in real time. The rest are handed to the table as the watcher would hand them,
each with a full-size picture, and one in four of those is a question to be answered over HTTP.
"""

import csv
import io
import multiprocessing
import os
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import TypeVar

import click

from benchmarks.server import Running
from pi_app.app import App, open_table, running
from pi_app.pins import Pins
from pi_app.table import News
from vision.cameras import CameraError, Reconnecting
from vision.cameras.newest import NewestFrame
from vision.demo import DemoTray
from vision.events import Event, Frame
from vision.reader import Reader
from vision.reading import Die, Reading

T = TypeVar("T")

DROP_EVERY, RESTARTS = 200, 10
FIRST_LIFE = 6  # tenths of the throws
MOST_GROWTH = 5  # megabytes, from the second tenth, when every thread has been used
CAPS = {"recent": (500, 100), "labelled": (2000, 200)}  # pictures and megabytes, as the docs say


class LooseCable:
    name = "a loose camera"

    def __init__(self) -> None:
        self.tray, self.plugged = DemoTray(), True

    def frames(self) -> Iterator[Frame]:
        began = time.monotonic()
        for frame in self.tray.frames():
            if not self.plugged:
                raise CameraError("The cable is out.")
            yield Frame(frame.image, time.monotonic() - began)

    def close(self) -> None:
        pass


class Player:
    def __init__(self, app: App, cable: LooseCable, seed: int) -> None:
        self.page = Running(os.getpid(), f"127.0.0.1:{app.port}")
        self._app, self._table, self._cable = app, app.table, cable
        self._luck = random.Random(seed)

    def roll(self) -> None:
        before = self._table.state["moves"]
        self._cable.tray.throw(2)
        wait_for(lambda: self._table.state["moves"] > before or self._table.state["question"])
        self.page.ask("/api/picture.jpg")
        self.answer()

    def hand_over(self, doubtful: bool) -> None:
        doubt = "A die is hard to read." if doubtful else None
        dice = tuple(
            Die("d6", self._luck.randint(1, 6), (x, 300, x + 70, 370), 0.99, doubt=doubt)
            for x in (300, 500)
        )
        frame = wait_for(lambda: self._app.camera_loop.frame)
        reading = Reading(dice, (doubt,) if doubt else ())
        self._table.see(Event("throw", frame.at, reading, picture=frame.image))
        self.answer()

    def type_through_a_drop_out(self) -> None:
        self._cable.plugged = False
        wait_for(lambda: (camera := self._table.state["camera"]) and camera["problem"])
        self.page.ask("/api/move", {"move": "3 4"})
        self._cable.plugged = True
        wait_for(lambda: (camera := self._table.state["camera"]) and not camera["problem"])

    def answer(self) -> None:
        if question := self._table.state["question"]:
            self.page.ask("/api/move", {"move": question["guess"] or "3 4"})


def wait_for(condition: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 60
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("A throw was missed, or the camera did not come back.")
        time.sleep(0.02)
    return outcome


def live(folder: Path, throws: int, read_every: int, line: Connection) -> None:
    """One life of the server. Sends the call that each move is announced with."""
    cable = LooseCable()
    camera = Reconnecting(cable.name, lambda: NewestFrame(cable))
    with (
        closing(open_table(folder)) as table,
        running(folder, table, camera, Reader(), Pins()) as app,
    ):
        if not table.state["running"]:
            table.start("hazard", ["Ann", "Bob"])
        told = table.state["moves"]

        def tell(news: News) -> None:
            nonlocal told
            if news.state["moves"] != told:
                told = news.state["moves"]
                line.send((told, news.state["say"]))

        table.listen(tell)
        player = Player(app, cable, seed=told)
        threading.Thread(target=player.page.listen, daemon=True).start()
        app.camera_loop.start()
        for number in range(told + 1, throws + 1):
            if table.state["question"]:  # the last life ended on it
                player.answer()
            elif number % DROP_EVERY == DROP_EVERY // 4:
                player.type_through_a_drop_out()
            elif number % read_every == 0:
                player.roll()
            else:
                player.hand_over(doubtful=number % 4 == 1)
            table.catch_up()
            if told != number:
                raise RuntimeError(f"After throw {number}, the game has {told} moves.")
        line.send((0, player.page.ask("/api/history.csv").decode("utf-8-sig")))


def play(folder: Path, throws: int, read_every: int) -> tuple[dict[int, str], str, list[float]]:
    """The calls that were announced, the history at the end, and memory during the first life."""
    calls: dict[int, str] = {}
    samples: list[float] = []
    memory, luck, history = [], random.Random(1), ""
    step, spawn = throws // 10, multiprocessing.get_context("spawn")
    # One long life, in which a leak would show, and then short ones.
    ends = [FIRST_LIFE * step + n * (10 - FIRST_LIFE) * step // RESTARTS for n in range(RESTARTS)]
    for life, end in enumerate([*(end + 1 for end in ends), throws + 1]):
        ours, theirs = spawn.Pipe(duplex=False)
        server = spawn.Process(target=live, args=(folder, throws, read_every, theirs), daemon=True)
        server.start()
        theirs.close()
        gauge, killed = Running(server.pid or 0, ""), False
        with suppress(EOFError):
            while True:
                number, said = ours.recv()
                if not number:
                    history = said
                elif calls.setdefault(number, said) is not said:
                    raise click.ClickException(f"Move {number} was lost, and made again.")
                if number % 10 == 1 and number <= min(end, throws - 10):
                    samples.append(gauge.megabytes())
                if number and number % step == 0 and samples:
                    usual, most = median(samples), max(samples)
                    memory += [usual] if life == 0 else []
                    click.echo(f"{number:>6} throws: {usual:.1f} MB, {most:.1f} at most")
                    samples.clear()
                if number >= end and not killed:
                    time.sleep(luck.uniform(0, 0.03))  # so as to land anywhere in a move
                    server.kill()
                    killed = True
        server.join()
        if not killed and not history:
            raise click.ClickException("The server failed.")
        if history:
            break
    return calls, history, memory


@click.command(help=__doc__)
@click.option("--throws", type=click.IntRange(500), default=10_000, show_default=True)
@click.option(
    "--read-every",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    help="Every so many throws, one is rolled in the demo tray and read. Each takes about 2 s.",
)
def main(throws: int, read_every: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        calls, history, memory = play(Path(name), throws, read_every)
        kept = [row["call"] for row in csv.DictReader(io.StringIO(history))]
        lost = sum(kept[number - 1 : number] != [said] for number, said in calls.items())
        growth = memory[-1] - memory[1]
        click.echo(f"{len(calls)} moves announced, {len(kept)} in the history, {lost} lost")
        click.echo(f"memory grew by {growth:.1f} MB in the first life, after warming up")
        passed = not lost and len(kept) == throws and growth < MOST_GROWTH
        for shelf, (most_files, most_megabytes) in CAPS.items():
            sizes = [file.stat().st_size / 1e6 for file in Path(name, shelf).glob("*.jpg")]
            click.echo(f"{shelf}: {len(sizes)} pictures, {sum(sizes):.1f} MB")
            passed &= len(sizes) <= most_files and sum(sizes) <= most_megabytes
    if not passed:
        raise click.ClickException("The soak failed.")


if __name__ == "__main__":
    main()
