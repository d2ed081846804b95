"""Towers, leaning dice and flat look-alikes, read from one photo with and without calibration.

Run as `python -m benchmarks.height`. Everything here is rendered, not photographed.
"""

from collections import Counter
from collections.abc import Iterator

import click
import cv2
from rich.console import Console
from rich.progress import track

from training.simulation import stills
from vision.reader import Reader
from vision.reading import Reading


def _still(trial: str, seed: int) -> stills.Still:
    if trial == "towers":
        return stills.tower(seed, height=2 + seed % 4)
    return stills.leaning(seed) if trial == "leaning" else stills.flat(seed)


def _findings(trial: str, still: stills.Still, reading: Reading) -> Iterator[tuple[str, bool]]:
    if trial == "towers":
        top = max(still.layout.placed, key=lambda die: len(die.beneath))
        kinds = [f"d{die.body['kind']}" for die in (*top.beneath[::-1], top)]
        read = max((die.pile for die in reading.dice), key=len, default=())
        yield "height exact", len(read) == len(kinds)
        yield "every kind too", [die.kind.replace("d100", "d10") for die in read] == kinds
        yield "sure", reading.sure
    elif trial == "leaning":
        yield "called cocked", any(die.cocked for die in reading.dice)
        yield "held back for its lean", any("cocked" in doubt for doubt in reading.doubts)
        yield "not sure", not reading.sure
    else:
        yield "called stacked or cocked", any(die.level or die.cocked for die in reading.dice)
        asked = any("cocked" in doubt or "on another" in doubt for doubt in reading.doubts)
        yield "called or asked", asked
        yield "sure but miscounted", reading.sure and len(reading.dice) != len(still.layout.placed)


@click.command()
@click.argument("trials", nargs=-1, type=click.Choice(["towers", "leaning", "flat"]))
@click.option("--count", default=500, show_default=True, help="Renders for each trial.")
@click.option("--seed", default=10_000, show_default=True, help="The first render's seed.")
def main(trials: tuple[str, ...], count: int, seed: int) -> None:
    cv2.setNumThreads(1)
    reader = Reader()
    for trial in trials or ("towers", "leaning", "flat"):
        tallies: dict[str, Counter[str]] = {"uncalibrated": Counter(), "calibrated": Counter()}
        for each in track(range(seed, seed + count), trial, console=Console(stderr=True)):
            still = _still(trial, each)
            for tally, pose in zip(tallies.values(), (None, still.pose), strict=True):
                tally.update(dict(_findings(trial, still, reader.read(still.picture, pose))))
        for how, tally in tallies.items():
            shares = ", ".join(f"{what} {found / count:.1%}" for what, found in tally.items())
            click.echo(f"{count} {trial}, {how}: {shares}")


if __name__ == "__main__":
    main()
