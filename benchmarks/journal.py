"""How long a move takes in a new game and in a very long one, and how long resuming takes.

Moves are timed by the clock, saving to disk included. Resuming is timed in CPU seconds.

Run from the project's root: python -m benchmarks.journal
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click

from pi_app.app import open_table
from pi_app.table import Table

SAMPLES = 300


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def throw(table: Table, luck: random.Random) -> None:
    table.move(f"{luck.randint(1, 6)} {luck.randint(1, 6)}", request=luck.randbytes(8).hex())


def time_move_and_undo(table: Table, luck: random.Random) -> tuple[float, float]:
    move = milliseconds(lambda: throw(table, luck))
    throw(table, luck)  # one more than is undone, so that undo is timed all along the history
    return move, milliseconds(lambda: table.move("undo"))


def seconds_to_resume(folder: Path) -> float:
    started = time.process_time()
    with closing(open_table(folder)):
        return time.process_time() - started


@click.command(help=__doc__)
@click.option("--moves", type=click.IntRange(1), default=10_000, show_default=True)
@click.option("--corrections", type=click.IntRange(0), default=30, show_default=True)
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="The disk to try.")
def main(moves: int, corrections: int, folder: str | None) -> None:
    luck = random.Random(1)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        with (
            closing(open_table(Path(scratch, "new"))) as new,
            closing(open_table(Path(scratch, "long"))) as long,
        ):
            for table in (new, long):
                table.start("hazard", ["Ann", "Bob", "Cy"])
            for _ in range(moves):
                throw(long, luck)
            # Turn about, so that a busy machine slows both alike.
            times = [time_move_and_undo(table, luck) for table in (new, long) * SAMPLES]
            for name, each in [("a new game", times[0::2]), (f"after {moves} moves", times[1::2])]:
                move, undo = map(statistics.median, zip(*each, strict=True))
                click.echo(f"{name:>20}: move {move:.2f} ms, undo {undo:.2f} ms (medians)")
            correction = milliseconds(lambda: long.move("correct 1 1 2 anyway"))
            click.echo(f"{'correcting move 1':>20}: {correction:.0f} ms")
        click.echo(f"{'resuming':>20}: {seconds_to_resume(Path(scratch, 'long')):.2f} s")
        with closing(open_table(Path(scratch, "long"))) as long:
            for _ in range(corrections):
                long.move(f"correct {luck.randint(1, moves)} 3 4 anyway")
        seconds = seconds_to_resume(Path(scratch, "long"))
        click.echo(f"{'resuming':>20}: {seconds:.2f} s after {corrections} more corrections")


if __name__ == "__main__":
    main()
