"""The watcher's CPU time on real clips and on an idle tray, beside another checkout's.

Run as `python -m benchmarks.watcher --beside CHECKOUT`. DICEWATCH_DATA names the labelled clips.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import click
import cv2
import numpy as np

# The other checkout runs this file too, so only released names are used here.
from vision.cameras import VideoFile
from vision.evaluation import ClipLabel, ClipScore, ClipTally, read_labels, score_clip
from vision.events import Event, Frame
from vision.reader import Reader
from vision.watcher import Watcher

IDLE_SIZE = (2304, 1296)


def play(reader: Reader, label: ClipLabel, slower: int = 0) -> tuple[ClipScore, float]:
    """A clip's score, and the CPU seconds that the watcher took, without the decoding.

    A watcher that is so many times `slower` gets only the newest frame when it is ready, as from a
    camera, and its calls are timed from when it has done.
    """
    watcher, spent, ready = Watcher(reader), 0.0, 0.0
    events: list[Event] = []
    with closing(VideoFile(label.path)) as video:
        frames = video.frames()
        frame = next(frames, None)
        while frame:
            following = next(frames, None)
            if following is None or following.at > ready:
                start = time.thread_time()
                seen = watcher.see(frame)
                cost = time.thread_time() - start
                spent, ready = spent + cost, max(ready, frame.at) + slower * cost
                events += [Event(e.kind, ready, e.reading, e.lying) for e in seen]
            frame = following
    return score_clip(label, events + watcher.finish()), spent


def idle(reader: Reader, label: ClipLabel) -> float:
    """Mean milliseconds a frame, at 30 a second, while the dice lie still under sensor noise."""
    with closing(VideoFile(label.path)) as video:
        *_, last = video.frames()
    rng, watcher, image = (
        np.random.default_rng(0),
        Watcher(reader),
        cv2.resize(last.image, IDLE_SIZE),
    )
    noise = (rng.normal(0, 3, image.shape) for _ in range(8))
    images = [(image + grain).clip(0, 255).astype(np.uint8) for grain in noise]
    for index in range(960):
        if index == 60:
            start = time.thread_time()
        watcher.see(Frame(images[index % 8], index / 30))
    return 1000 * (time.thread_time() - start) / 900


def measure(data: Path) -> dict[str, str]:
    cv2.setNumThreads(1)
    reader = Reader()
    labels = [label for label in read_labels(data / "clips") if isinstance(label, ClipLabel)]
    play(reader, labels[0])  # loads the networks
    seconds = sum(play(reader, label)[1] for label in labels)
    slowed = ClipTally.of(play(reader, label, slower=10)[0] for label in labels)
    return {
        "CPU time over the clips": f"{seconds:.2f} s",
        "An idle 2304x1296 frame": f"{idle(reader, labels[0]):.2f} ms",
        "Ten times slower: right": f"{slowed.right} of {slowed.throws}",
        "Ten times slower: wrong or false": str(slowed.wrong + slowed.false_calls),
        "Ten times slower: median delay": f"{slowed.median_delay} s",
    }


@click.command()
@click.option("--data", envvar="DICEWATCH_DATA", default="../shared", type=click.Path(exists=True))
@click.option("--beside", type=click.Path(exists=True), help="A checkout to measure as well.")
@click.option("--json", "as_json", is_flag=True, help="Print this checkout's figures as JSON.")
def main(data: str, beside: str | None, as_json: bool) -> None:
    """Measure the watcher on one thread."""
    columns = [measure(Path(data))]
    if as_json:
        click.echo(json.dumps(columns[0]))
        return
    if beside:
        command = [sys.executable, "-P", __file__, "--json", "--data", data]
        output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": beside})
        columns.append(json.loads(output))
    click.echo(f"{'':34}{'This':>10}{'Beside' if beside else '':>10}")
    for name in columns[0]:
        click.echo(f"{name:34}" + "".join(f"{column[name]:>10}" for column in columns))


if __name__ == "__main__":
    main()
