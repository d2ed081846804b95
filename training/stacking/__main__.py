"""Renders, fits and exports the networks of DICE. Run as `python -m training.stacking`."""

import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import click
import cv2
import numpy as np
import onnx
import torch

from training.fit import export, fit, steady
from training.networks import CropReader
from training.quantise import quantise, restore
from training.revive import revive
from training.samples import Batches
from training.stacking import hands, scenes
from training.stacking.close_ups import CloseUpSamples
from training.stacking.networks import BuildNetwork, CloseUpNetwork, HandNetwork
from training.stacking.samples import BuildSamples, HandSamples, Stories, Studio
from vision.reader.network import WEIGHTS

T = TypeVar("T")
STEPS = {"build": 13000, "hands": 13000, "close-up": 4500}
RATE, GENTLE = 0.004, 0.0012  # for a network that starts from nothing, and for a pretrained one


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice(list(STEPS)))
@click.option("--cache", type=Path, default="build/stacking", show_default=True)
@click.option("--steps", type=int, help="In place of each network's usual number.")
@click.option("--go-on", is_flag=True, help="Start from the shipped weights, on new renders.")
def main(networks: tuple[str, ...], cache: Path, steps: int | None, go_on: bool) -> None:
    """Train these NETWORKS, or all. Renders and checkpoints in the cache are used again."""
    photos = Path(os.environ.get("DICEWATCH_DATA", "../shared"), "photos/train/epsrc-hands")
    if not photos.is_dir():
        raise click.ClickException(f"There are no hands in {photos}. Set DICEWATCH_DATA.")
    cache, first_seed = (cache / "going-on", 10) if go_on else (cache, 0)
    cache.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)

    def cached(name: str, make: Callable[[np.random.Generator], T]) -> T:
        path = cache / f"{name}.pickle"
        if not path.exists():
            with path.with_suffix(".part").open("wb") as file:
                pickle.dump(make(np.random.default_rng(first_seed)), file, 5)
            path.with_suffix(".part").replace(path)
        with path.open("rb") as file:
            return cast(T, pickle.load(file))

    def stories(shot: scenes.Shot, seed: int, count: int, steps: int) -> Stories:
        rendered = cached(shot, lambda _: scenes.render(first_seed + seed, count, steps, shot))
        return Stories(*rendered, steps)

    studio = Studio(
        np.random.default_rng(steps or 0),
        cached("photographed", lambda rng: list(hands.photographed(rng, photos))),
        cached("rendered", lambda rng: [hands.rendered(rng) for _ in range(3000)]),
    )
    for name in networks or STEPS:
        if name == "build":
            batch = BuildSamples(studio, stories("close", 2, 3600, 8)).batch
            network = BuildNetwork()
        elif name == "close-up":
            batch = CloseUpSamples(studio, stories("sharp", 3, 5500, 6)).batch
            network = CloseUpNetwork(_crop_reader(batch, cache))
        else:
            batch = HandSamples(studio, stories("wide", 1, 1000, 4)).batch
            network = HandNetwork()
        shipped, plain = WEIGHTS / f"stacking-{name}.onnx", cache / f"{name}.onnx"
        if go_on:
            _load(network, shipped, batch, plain)
        rate = GENTLE if go_on or name == "close-up" else RATE
        fit(network, batch, steps or STEPS[name], rate, cache / f"{name}.pt")
        steady(network, batch, 40)
        export(network, batch, plain if name == "close-up" else shipped)
        if name == "close-up":  # it is large, and smaller and faster in 8 bits
            quantise(plain, shipped, batch)


def _load(network: torch.nn.Module, shipped: Path, batch: Batches, plain: Path) -> None:
    restore(shipped, plain)
    revive(network, plain, batch)
    stored = {each.name: each for each in onnx.load(plain).graph.initializer}
    for name, value in network.named_parameters(recurse=False):  # which belong to no layer
        value.data = torch.tensor(onnx.numpy_helper.to_array(stored[name]))


def _crop_reader(batch: Batches, cache: Path) -> CropReader:
    reader, pictures = CropReader(), [(pair[..., :3], row) for pair, row in batch()]
    _load(reader, WEIGHTS / "crops.onnx", lambda: pictures, cache / "crops.onnx")
    return reader


if __name__ == "__main__":
    main()
