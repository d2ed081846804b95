"""Kills the table at random moments, and checks that no announced move is lost.

Each life opens the same data folder and plays at full speed: typed moves, throws with pictures,
questions, answers, undo and new games. The kills fall in opening, saving, checkpoints and backups.
A kill is not a power cut: what the system has taken still reaches the disk.

Run from the project's root: python -m benchmarks.kills
"""

import multiprocessing
import random
import tempfile
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from operator import itemgetter
from pathlib import Path

import click
import numpy as np

from pi_app.app import open_table
from pi_app.storage import upkeep
from pi_app.table import News
from rules.moves import Refused
from vision.events import Event
from vision.reading import Die, Reading

PICTURE = np.zeros((120, 160, 3), np.uint8)
MOVES = ("3 4", "2 2", "1 3", "5 6", "1 1", "skip", "undo", "accept", "discard")


def live(folder: Path, line: Connection, seed: int) -> None:
    upkeep.LONGEST_WAIT, upkeep.IDLE_SECONDS = 0.02, 0.01  # so that a short life has upkeep too
    luck, table = random.Random(seed), open_table(folder)

    def announce(news: News) -> None:
        keys = ("revision", "trouble", "game_id", "moves", "say", "latest_move")
        line.send(itemgetter(*keys)(news.state))

    table.listen(announce)
    while True:
        if not table.state["running"] or luck.random() < 0.01:
            table.start("hazard", ["Ann", "Bob", "Cy"])
        elif luck.random() < 0.3:
            dice = tuple(Die("d6", luck.randint(1, 6), (x, 9, x + 30, 39), 0.9) for x in (9, 99))
            doubts = ("blur",) if luck.random() < 0.3 else ()
            table.see(Event("throw", 0.0, Reading(dice, doubts), picture=PICTURE))
        else:
            with suppress(Refused):
                table.move(luck.choice(MOVES))


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1), default=1000, show_default=True)
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="The disk to try.")
def main(kills: int, folder: str | None) -> None:
    luck, fork = random.Random(1), multiprocessing.get_context("fork")
    announced: set[tuple[int, int, str]] = set()
    revision = went_back = troubles = 0
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for life in range(kills):
            ours, theirs = fork.Pipe(duplex=False)
            child = fork.Process(target=live, args=(Path(scratch), theirs, life))
            child.start()
            theirs.close()
            # With none, the kill falls while the journal is being opened.
            heard = [ours.recv() for _ in range(luck.randrange(10))]
            time.sleep(luck.uniform(0, 0.02))
            child.kill()
            child.join()
            with suppress(EOFError), ours:
                while True:
                    heard.append(ours.recv())
            for now, trouble, game, number, say, move in heard:
                went_back += now < revision
                revision, troubles = now, troubles + bool(trouble)
                if move not in (None, "undo", "discard"):
                    announced.add((game, number, say))
        with closing(open_table(Path(scratch))) as table:
            calls = table.calls(limit=table.last_call)
            went_back += table.revision < revision
            troubles += bool(table.state["trouble"])
    lost = announced - {(call["game_id"], call["number"], call["say"]) for call in calls}
    click.echo(f"{kills} kills, {len(announced)} moves announced, {len(lost)} lost")
    click.echo(f"revisions that went back: {went_back}; reports of damage: {troubles}")
    if lost or went_back or troubles:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
