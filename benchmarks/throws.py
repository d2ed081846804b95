"""Simulated throws, stray dice, pick-ups, placings and demo throws, through the real watcher.

Run as `python -m benchmarks.throws`. Everything here is rendered, not filmed.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import click
import cv2
from rich.console import Console
from rich.progress import track

from training.simulation import trials
from vision.reader import Reader

TRIALS: dict[str, tuple[Callable[[Reader, int, int], Iterator[trials.Trial]], int]] = {
    "throws": (trials.throws, 1000),
    "throws-uncounted": (partial(trials.throws, hint=False), 200),
    "strays": (trials.strays, 200),
    "pick-ups": (trials.pick_ups, 200),
    "placings": (trials.placings, 300),
    "demo": (trials.demo_throws, 500),
}
FINE = ("right", "noticed", "quiet")
PER_SET_UP = 5


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TRIALS)))
@click.option("--count", type=int, help="Trials of each name, in place of the usual number.")
@click.option("--seed", default=5000, show_default=True, help="The first set-up's seed.")
def main(names: tuple[str, ...], count: int | None, seed: int) -> None:
    """Run the named trials, or all of them, with new dice and a new surface every five."""
    cv2.setNumThreads(1)
    reader = Reader()
    for name in names or TRIALS:
        run, usual = TRIALS[name]
        results = []
        seeds = range(seed, seed + (count or usual) // PER_SET_UP)
        for set_up in track(seeds, name, console=Console(stderr=True), transient=True):
            for number, trial in enumerate(run(reader, set_up, PER_SET_UP)):
                results.append(trial)
                if trial.outcome not in FINE:
                    click.echo(f"  {set_up}.{number} {trial.way}: {trial.outcome}: {trial.note}")
        for way in sorted({trial.way for trial in results} - {""}):
            click.echo(f"  {way}: {dict(Counter(t.outcome for t in results if t.way == way))}")
        outcomes = Counter(trial.outcome for trial in results).most_common()
        click.echo(f"{len(results)} {name}: " + ", ".join(f"{n} {what}" for what, n in outcomes))


if __name__ == "__main__":
    main()
