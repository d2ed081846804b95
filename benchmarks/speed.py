"""The reader's speed on one thread, beside the usual blob recipe.

Run as `python -m benchmarks.speed`. Times are this thread's CPU time.
"""

import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from typing import Any

import click
import cv2
import numpy as np
import onnx

from benchmarks.options import data_option
from training.quantise import restore
from training.render import decals, dice, numerals, surfaces
from training.render.bodies import Body, yaw
from training.render.stage import View, draw, room_light
from vision.evaluation import PhotoLabel, read_labels
from vision.photos import load_photo
from vision.reader import Reader
from vision.reader.network import WEIGHTS, Floats, Network
from vision.reading import Image

SIZE = (1280, 960)


def milliseconds(work: Callable[[], object], repeats: int = 15) -> float:
    times = []
    for _ in range(repeats):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1000 * median(times)


@cache
def _cost(path: Path, shape: tuple[int, ...]) -> int:
    """Multiply-adds in a network's convolutions and dense layers, for pictures of one shape."""
    with NamedTemporaryFile() as plain:
        restore(path, Path(plain.name))
        model = onnx.load(plain.name)
    for axis, size in zip(model.graph.input[0].type.tensor_type.shape.dim, shape, strict=True):
        axis.dim_value = size
    model.graph.output[0].type.tensor_type.ClearField("shape")
    graph = onnx.shape_inference.infer_shapes(model).graph
    sizes = {
        value.name: math.prod(axis.dim_value for axis in value.type.tensor_type.shape.dim)
        for value in (*graph.value_info, *graph.output)
    }
    weights = {weight.name: weight.dims for weight in graph.initializer}
    total = 0
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm", "MatMul"):
            dims = weights[node.input[1]]
            total += sizes[node.output[0]] * math.prod(
                dims[:1] if node.op_type == "MatMul" else dims[1:]
            )
    return total


class Counting(Network):
    spent = 0

    def __call__(self, pictures: Image) -> Floats:
        count, rows, columns, _ = pictures.shape
        self.spent += count * _cost(self.path, (1, 3, rows, columns))
        return super().__call__(pictures)


def millions(image: Image) -> float:
    reader = Reader()
    describer, networks = reader.describer, []
    for part in (reader.detector, reader.crops, describer.numerals, describer.stances.towers):
        part.network = counting = Counting(part.network.path)
        networks.append(counting)
    reader.crops.opinion = Counting(reader.crops.opinion.path)
    describer.numerals.outlines = Counting(describer.numerals.outlines.path)
    networks += [reader.crops.opinion, describer.numerals.outlines]
    reader.read(image)
    return sum(network.spent for network in networks) / 1e6


def rendered(count: int, kinds: Sequence[str] = ()) -> Image:
    """White pipped dice, or these kinds, on felt, as a Camera Module 3 sees them from 40 cm."""
    rng = np.random.default_rng(1)
    view = View.of_table(SIZE, 56, 30, np.radians(15))
    bodies: list[Body] = []
    for place in rng.permutation(63)[:count]:
        kind = kinds[len(bodies)] if kinds else None
        bodies.append(
            numerals.numbered(rng, kind) if kind else dice.pipped(rng, 1, np.full(3, 0.9))
        )
        bodies[-1]["centre"][:2] = 2.1 * (place % 9 - 4), 2.1 * (place // 9 - 3)
        bodies[-1]["turn"] = yaw(rng.uniform(0, 7)) @ bodies[-1]["turn"]
    felt = (1 + 0.04 * surfaces.cloud(rng, 200))[..., None] * (60, 110, 40)
    return draw(
        view, view.lay(felt.astype(np.uint8), 56), bodies, room_light(rng, view), decals.atlas()
    )[0]


def _of_five_dice(data: Path) -> list[PhotoLabel]:
    labels = read_labels(data / "photos" / "pips")
    return [label for label in labels if isinstance(label, PhotoLabel) and len(label.dice) == 5]


def five_dice_photos(data: Path) -> Iterator[Image]:
    """The real photos of five dice, padded to 1280×960."""
    for label in _of_five_dice(data):
        photo = load_photo(label.path)
        scale = min(SIZE[0] / photo.shape[1], SIZE[1] / photo.shape[0])
        fitted = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        gaps = (0, SIZE[1] - fitted.shape[0], 0, SIZE[0] - fitted.shape[1])
        padded = cv2.copyMakeBorder(fitted, *gaps, cv2.BORDER_CONSTANT, value=cv2.mean(photo))
        yield np.asarray(padded, np.uint8)


def _from_file(read: Callable[[Image], object], load: Callable[[str], Any], file: Path) -> None:
    read(load(str(file)))


def _blob_reader(data: Path) -> Callable[[Image], object]:
    spec = importlib.util.spec_from_file_location("blob_reader", data / "blob_reader.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    del sys.argv[1:]  # it reads any photos named on the command line
    spec.loader.exec_module(module)
    read: Callable[[Image], object] = module.read
    return read


@click.command()
@data_option
def main(data: Path) -> None:
    cv2.setNumThreads(1)
    reader, blobs = Reader(), _blob_reader(data)
    five, fifty = rendered(5), rendered(50)
    groups = {"5 rendered dice": [five], "50 rendered dice": [fifty]}
    groups["7 polyhedral dice"] = [rendered(7, list(numerals.MEASURES))]
    groups["5 real dice"] = list(five_dice_photos(data))
    for name, images in groups.items():
        ours = [milliseconds(partial(reader.read, image)) for image in images]
        theirs = [milliseconds(partial(blobs, image), 5) for image in images]
        costs = [millions(image) for image in images]
        quicker = sum(a <= b for a, b in zip(ours, theirs, strict=True))
        click.echo(
            f"{name}: {median(ours):.1f} ms, blobs {median(theirs):.1f} ms, "
            f"quicker on {quicker} of {len(images)}; {median(costs):.0f} M multiply-adds, "
            f"{sum(cost <= 500 for cost in costs)} within 500 M, most {max(costs):.0f} M"
        )
    files = [label.path for label in _of_five_dice(data)]
    ours = [milliseconds(partial(_from_file, reader.read, load_photo, file), 5) for file in files]
    theirs = [milliseconds(partial(_from_file, blobs, cv2.imread, file), 5) for file in files]
    click.echo(f"5 real dice, from the file: {median(ours):.1f} ms, blobs {median(theirs):.1f} ms")
    click.echo(
        f"weights: {sum(path.stat().st_size for path in WEIGHTS.rglob('*.onnx')) / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    main()
