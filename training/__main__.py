"""Rebuilds the networks from nothing: `python -m training`."""

import multiprocessing
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
from rich.progress import track

from training import pictures
from training.blend import blend
from training.quantise import restore
from training.recipe import NETWORKS, ROUNDS, Job
from vision.reader.network import WEIGHTS

FOLDER = click.Path(file_okay=False, path_type=Path)


def _run(title: str, tasks: Sequence[Callable[[], None]], workers: int) -> None:
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for task in track([pool.submit(task) for task in tasks], title):
            task.result()


def _train(job: Job, workers: int) -> None:
    title, plan = f"Round {job.round + 1} of {len(ROUNDS)}", job.plan
    latest = max(number for number in range(job.round + 1) if ROUNDS[number].shards)
    earlier = job.work / f"before-{latest}"
    if not earlier.exists():
        shutil.copytree(job.weights, earlier)
    if job.round and plan.shards:
        _run(f"{title}: mining", [job.mine_photos], 1)
    phantoms = range(job.scaled(plan.phantoms) if job.round else 0)
    renders = [partial(job.mine_phantoms, n) for n in phantoms]
    numbers = [*range(job.scaled(plan.shards))]
    numbers += range(plan.shards, plan.shards + job.scaled(len(plan.themed)))
    _run(f"{title}: rendering", renders + [partial(job.render, n) for n in numbers], workers)
    # A new tower reader begins from the crop reader, and so must wait for it.
    later = [] if job.has_learned("towers") else [name for name in plan.fits if name == "towers"]
    for names in ([name for name in plan.fits if name not in later], later):
        _run(f"{title}: fitting", [partial(job.fit, name) for name in names], workers)
    for name, share in plan.blend.items():
        blend(job.weights / f"{name}.onnx", earlier / f"{name}.onnx", share)


@click.command()
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--work",
    type=FOLDER,
    default="build/training",
    show_default=True,
    help="Where scenes and checkpoints are kept. A run that was stopped goes on from them.",
)
@click.option(
    "--data",
    type=FOLDER,
    default="../shared",
    envvar="DICEWATCH_DATA",
    show_default=True,
    help="The folder that holds photos/train.",
)
@click.option(
    "--weights",
    type=FOLDER,
    default=WEIGHTS,
    help="Where the 8-bit networks and their confidence go [default: vision/weights].",
)
@click.option(
    "--scale",
    default=1.0,
    type=click.FloatRange(0.001),
    help="Multiplies the scenes and steps; 0.002 is a quick trial.",
)
@click.option(
    "--last-round",
    is_flag=True,
    help="Run only the last round of new scenes, going on from the shipped weights.",
)
def main(seed: int, work: Path, data: Path, weights: Path, scale: float, last_round: bool) -> None:
    """Render the training scenes, fit the networks, and export them."""
    photos = data / "photos" / "train"
    if not photos.is_dir():
        raise click.ClickException(f"There is no {photos}. Name the data folder with --data.")
    work, workers = work.resolve(), os.cpu_count() or 1
    trained = work / "trained"
    for folder in (trained, weights):
        folder.mkdir(parents=True, exist_ok=True)
    pictures.fetch(work)
    for file in (f"{name}.onnx" for name in NETWORKS):
        if not (trained / file).exists():  # only --last-round begins from these
            restore(WEIGHTS / file, trained / file)
    last = max(number for number, plan in enumerate(ROUNDS) if plan.shards)
    for number in range(last if last_round else 0, len(ROUNDS)):
        job = Job(work, photos, trained, seed, number, scale)
        _train(job, workers)
    _run("Fitting the confidence", [partial(job.ship, weights)], 1)


if __name__ == "__main__":
    main()
