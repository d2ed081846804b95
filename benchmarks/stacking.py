"""Simulated games of DICE, from video alone, through the real calibration, watcher and table.

Run as `python -m benchmarks.stacking`. Everything here is rendered, not filmed.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np
from rich.console import Console
from rich.progress import track

from pi_app.app import open_table
from pi_app.stacking import Umpire
from training.simulation.gaming_table import RATE, GamingTable, seat_players
from training.simulation.stacking_trial import Trial
from vision.calibration.survey import survey
from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.stacking.changes import Change

NAMES = ("Ann", "Bob", "Cy", "Dee", "Eve", "Flo")


def play(
    reader: Reader, seed: int, size: float = 16, prepare: Callable[[Trial], object] | None = None
) -> Trial:
    """A whole game, with a word so short that it lasts a few builds."""
    rng, players = np.random.default_rng(seed), 2 + seed % 5
    scene = GamingTable(rng, seat_players(rng, players))
    with TemporaryDirectory() as folder, closing(open_table(Path(folder))) as table:
        table.start("dice", NAMES[:players], {"word": "DI" if players == 2 else "D"})
        calibration = survey(scene.film().image)
        trial = Trial(scene, table, Umpire(table, reader), lambda _: calibration, size / 16)
        if prepare:
            prepare(trial)
        trial.play()
    return trial


def slow_down(trial: Trial, times: int) -> None:
    """Make each look take so many times as long. The frames that come meanwhile are lost."""
    see, ready = trial.umpire.see, 0.0

    def slowly(frame: Frame, calibration: Calibration | None) -> list[Change]:
        nonlocal ready
        if frame.at < ready:
            return []
        start = time.thread_time()
        changes = see(frame, calibration)
        ready = max(ready, frame.at - 1 / RATE) + times * (time.thread_time() - start)
        return changes

    trial.umpire.see = slowly  # type: ignore[method-assign]


def report(tally: Counter[tuple[str, str]]) -> None:
    def share(whats: tuple[str, ...], outcomes: tuple[str, ...]) -> str:
        good = sum(tally[what, outcome] for what in whats for outcome in outcomes)
        total = sum(count for (what, _), count in tally.items() if what in whats)
        return f"{good} of {total} ({good / max(total, 1):.1%})"

    for what in sorted({what for what, _ in tally}):
        outcomes = (f"{n} {outcome}" for (each, outcome), n in tally.most_common() if each == what)
        click.echo(f"  {what}: {', '.join(outcomes)}")
    placements = sum(n for (what, _), n in tally.items() if what.endswith("placement"))
    click.echo(f"Orders called unaided: {share(('order', 'first placement'), ('unaided',))}")
    click.echo(f"Needless questions: {tally['question', 'needless']} in {placements} placements")
    click.echo(
        f"Placements judged unaided: {share(('placement', 'wrong placement'), ('unaided',))}"
    )
    click.echo(f"Falls seen within a second: {share(('fall',), ('unaided', 'asked'))}")
    click.echo(f"Letters given wrongly: {tally['letter', 'wrong']}")


@click.command()
@click.option("--games", default=50, show_default=True)
@click.option("--seed", default=9000, show_default=True, help="The first game's seed.")
@click.option("--size", default=16.0, show_default=True, help="Of the dice, in millimetres.")
@click.option("--slower", default=0, help="Drop frames, as a machine so many times slower would.")
@click.option("--notes", is_flag=True, help="List everything that was not judged unaided.")
def main(games: int, seed: int, size: float, slower: int, notes: bool) -> None:
    """Play games of 2 to 6 players, each with a new table, light and dice."""
    cv2.setNumThreads(1)
    reader, tally, seconds = Reader(), Counter[tuple[str, str]](), 0.0
    console = Console(stderr=True)
    for game in track(range(seed, seed + games), "games", console=console, transient=True):
        trial = play(reader, game, size, partial(slow_down, times=slower))
        tally += trial.tally
        seconds += trial.scene.at
        for note in trial.notes if notes else ():
            click.echo(f"game {game}, {note}")
    click.echo(f"{games} games, {seconds / 60:.0f} minutes of video")
    report(tally)


if __name__ == "__main__":
    main()
