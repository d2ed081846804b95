"""Renders, fits and exports the networks of DICE. Run as `python -m training.stacking`."""

import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import click
import cv2
import numpy as np
import torch

from training.fit import export, fit, steady
from training.stacking import hands, scenes
from training.stacking.networks import BuildNetwork, HandNetwork
from training.stacking.samples import BuildSamples, HandSamples, Stories, Studio
from vision.reader.network import WEIGHTS

T = TypeVar("T")
STEPS = {"build": 13000, "hands": 13000}
RATE = 0.004


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice(list(STEPS)))
@click.option("--cache", type=Path, default="build/stacking", show_default=True)
@click.option("--steps", type=int, help="In place of each network's usual number.")
def main(networks: tuple[str, ...], cache: Path, steps: int | None) -> None:
    """Train these NETWORKS, or both. Renders and checkpoints in the cache are used again."""
    photos = Path(os.environ.get("DICEWATCH_DATA", "../shared"), "photos/train/epsrc-hands")
    if not photos.is_dir():
        raise click.ClickException(f"There are no hands in {photos}. Set DICEWATCH_DATA.")
    cache.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    torch.manual_seed(0)

    def cached(name: str, make: Callable[[np.random.Generator], T]) -> T:
        path = cache / f"{name}.pickle"
        if not path.exists():
            path.with_suffix(".part").write_bytes(pickle.dumps(make(np.random.default_rng(0))))
            path.with_suffix(".part").replace(path)
        return cast(T, pickle.loads(path.read_bytes()))

    studio = Studio(
        np.random.default_rng(steps or 0),
        cached("photographed", lambda rng: list(hands.photographed(rng, photos))),
        cached("rendered", lambda rng: [hands.rendered(rng) for _ in range(3000)]),
    )
    for name in networks or STEPS:
        if name == "build":
            close = Stories(*cached("close", lambda _: scenes.render(2, 3600, 8, False)), 8)
            network, batch = BuildNetwork(), BuildSamples(studio, close).batch
        else:
            wide = Stories(*cached("wide", lambda _: scenes.render(1, 1000, 4, True)), 4)
            network, batch = HandNetwork(), HandSamples(studio, wide).batch
        fit(network, batch, steps or STEPS[name], RATE, cache / f"{name}.pt")
        steady(network, batch, 40)
        export(network, batch, WEIGHTS / f"stacking-{name}.onnx")


if __name__ == "__main__":
    main()
