"""Towers, leaning dice and flat look-alikes, read from one photo with and without calibration.

A live table has no calibration, but has seen two throws of three cubes before.
Run as `python -m benchmarks.height`. Everything here is rendered, not photographed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import click
import cv2
from rich.console import Console
from rich.progress import track

from training.simulation import stills
from vision.reader import Reader, Viewpoint
from vision.reading import Reading

TRIALS = ("towers", "leaning", "leaning-alone", "flat")


def _still(trial: str, seed: int) -> stills.Still:
    if trial == "towers":
        return stills.tower(seed, height=2 + seed % 4)
    return stills.flat(seed) if trial == "flat" else stills.leaning(seed)


def _readings(reader: Reader, trial: str, still: stills.Still) -> Iterator[tuple[str, Reading]]:
    """A die is alone when only its own place is read, as the watcher does when it stops."""
    boxes = still.labels["box"][still.labels["cocked"] == 1].astype(int).tolist()
    picture, regions = still.picture, boxes if trial == "leaning-alone" else None
    yield "uncalibrated", reader.read(picture, regions=regions)
    viewpoint = Viewpoint()
    for _ in range(2):
        reader.read(still.throw(3), viewpoint=viewpoint)
    yield "live", reader.read(picture, regions=regions, viewpoint=viewpoint)
    yield "calibrated", reader.read(picture, still.pose, regions=regions)


def _findings(trial: str, still: stills.Still, reading: Reading) -> Iterator[tuple[str, bool]]:
    if trial == "towers":
        top = max(still.layout.placed, key=lambda die: len(die.beneath))
        kinds = [f"d{die.body['kind']}" for die in (*top.beneath[::-1], top)]
        read = max((die.pile for die in reading.dice), key=len, default=())
        yield "height exact", len(read) == len(kinds)
        yield "every kind too", [die.kind.replace("d100", "d10") for die in read] == kinds
        yield "sure", reading.sure
    elif trial != "flat":
        yield "called cocked", any(die.cocked for die in reading.dice)
        yield "held back for its lean", any("cocked" in doubt for doubt in reading.doubts)
        yield "scored", reading.sure and bool(reading.dice)
    else:
        yield "called stacked or cocked", any(die.level or die.cocked for die in reading.dice)
        asked = any("cocked" in doubt or "on another" in doubt for doubt in reading.doubts)
        yield "called or asked", asked
        yield "sure but miscounted", reading.sure and len(reading.dice) != len(still.layout.placed)


@click.command()
@click.argument("trials", nargs=-1, type=click.Choice(TRIALS))
@click.option("--count", default=500, show_default=True, help="Renders for each trial.")
@click.option("--seed", default=10_000, show_default=True, help="The first render's seed.")
def main(trials: tuple[str, ...], count: int, seed: int) -> None:
    cv2.setNumThreads(1)
    reader = Reader()
    for trial in trials or TRIALS:
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for each in track(range(seed, seed + count), trial, console=Console(stderr=True)):
            still = _still(trial, each)
            for how, reading in _readings(reader, trial, still):
                tallies[how].update(dict(_findings(trial, still, reading)))
        for how, tally in tallies.items():
            shares = ", ".join(f"{what} {found / count:.1%}" for what, found in tally.items())
            click.echo(f"{count} {trial}, {how}: {shares}")


if __name__ == "__main__":
    main()
