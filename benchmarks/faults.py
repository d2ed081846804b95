"""Random picture faults on real and simulated clips, against the calls on the clips as they were.

Run as `python -m benchmarks.faults`. DICEWATCH_DATA names a folder with `clips` and `films/falls`.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import cv2
import numpy as np

from training.simulation import relations
from training.simulation.faults import Fault
from vision.cameras import VideoFile
from vision.evaluation import read_labels
from vision.events import Frame
from vision.reader import Reader
from vision.scaling import shrink

PER_CLIP = 25
TALLEST = 1200  # larger clips are halved, to save time


def clips(data: Path, count: int, seed: int) -> Iterator[tuple[str, str, list[Frame]]]:
    """The real clips, in turn with simulated ones."""
    labels = [*read_labels(data / "clips"), *read_labels(data / "films/falls")]
    for number in range(count):
        if number % 2:
            yield "simulated", str(seed + number), relations.simulated(seed + number)
            continue
        path = labels[number // 2 % len(labels)].path
        with closing(VideoFile(path)) as video:
            yield "real", path.name, [_small(frame) for frame in video.frames()]


def _small(frame: Frame) -> Frame:
    rows, columns = frame.image.shape[:2]
    return (
        Frame(shrink(frame.image, columns // 2, rows // 2), frame.at) if rows > TALLEST else frame
    )


@click.command(help=__doc__)
@click.option("--data", envvar="DICEWATCH_DATA", default="../shared", type=Path)
@click.option("--count", default=1000, show_default=True)
@click.option("--seed", default=9000, show_default=True)
@click.option("--per-clip", default=PER_CLIP, show_default=True)
def main(data: Path, count: int, seed: int, per_clip: int) -> None:
    cv2.setNumThreads(1)
    reader, rng, tally = Reader(), np.random.default_rng(seed), Counter[tuple[str, str, str]]()
    for source, name, frames in clips(data, count // per_clip, seed):
        faults = [Fault.random(rng, 0.1, frames[-1].at + 0.5) for _ in range(per_clip)]
        for trial in relations.under_faults(reader, frames, faults):
            tally[source, trial.way, trial.outcome] += 1
            is_needless = trial.outcome != "same" and trial.way == "after the call"
            if is_needless or trial.outcome.startswith(("added", "silent")):
                click.echo(f"  {name}: {trial.outcome}: {trial.note}")
    for (source, when, outcome), number in sorted(tally.items()):
        click.echo(f"{source}, {when}: {number} {outcome}")


if __name__ == "__main__":
    main()
