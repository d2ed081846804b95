"""Trains the reader's networks, going on from the shipped weights: `python -m training`."""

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
from training.recipe import COURSES, SHARDS, USUAL, Recipe
from vision.reader.network import WEIGHTS

FOLDER = click.Path(file_okay=False, path_type=Path)


def _run(title: str, tasks: Sequence[Callable[[], None]]) -> None:
    with ProcessPoolExecutor(os.cpu_count(), multiprocessing.get_context("spawn")) as pool:
        for task in track([pool.submit(task) for task in tasks], title):
            task.result()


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
    "--network",
    "names",
    type=click.Choice(list(COURSES)),
    multiple=True,
    default=USUAL,
    show_default=True,
    help="A network to train. The others stay as they are.",
)
def main(
    seed: int, work: Path, data: Path, weights: Path, scale: float, names: tuple[str, ...]
) -> None:
    """Make the training scenes, fit the networks, and export them."""
    photos, work = data / "photos" / "train", work.resolve()
    if not photos.is_dir():
        raise click.ClickException(f"There is no {photos}. Name the data folder with --data.")
    recipe = Recipe(work / "start", work, photos, seed, scale)
    if not recipe.start.exists():
        shutil.copytree(WEIGHTS, recipe.start)
    pictures.fetch(work)
    for sort, (count, _) in SHARDS.items():
        _run(f"Scenes: {sort}", [partial(recipe.make, sort, number) for number in range(count)])
    _run("Fitting", [partial(recipe.fit, name) for name in names])
    weights.mkdir(parents=True, exist_ok=True)
    for name in COURSES.keys() - set(names):
        shutil.copy(recipe.start / f"{name}.onnx", weights)
    _run("Rounding to 8 bits", [partial(recipe.ship, name, weights) for name in names])
    _run("Fitting the confidence", [partial(recipe.fit_confidence, names, weights)])


if __name__ == "__main__":
    main()
