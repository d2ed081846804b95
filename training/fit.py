"""Fit one network for a number of steps, with checkpoints, and export it."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from training.render.bodies import Array

Batches = Callable[[], list[tuple[Array, Array]]]
CHECKPOINT_EVERY = 500


def _rows(weights: Tensor) -> Tensor:
    """A layer's weights as a matrix that shares their memory."""
    return (weights.permute(0, 2, 3, 1) if weights.ndim == 4 else weights).flatten(1)


def fit(
    network: nn.Module,
    batch: Batches,
    steps: int,
    rate: float,
    checkpoint: Path,
) -> None:
    """Train, going on from the checkpoint if there is one. The rate falls to nothing at the end."""
    done = 0
    if checkpoint.exists():
        done, weights = torch.load(checkpoint)
        network.load_state_dict(weights)
    network.to(memory_format=torch.channels_last).train()
    # Muon suits a short run on a CPU. It takes the inner layers, and only as matrices.
    inner = [p for p in network.parameters() if p.ndim > 1][1:-1]
    matrices = [_rows(p.data) for p in inner]
    rest = [p for p in network.parameters() if all(p is not q for q in inner)]
    optimisers = [
        torch.optim.Muon(matrices, rate, 0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, weight_decay=0, fused=True),
    ]
    average = 0.0
    for step in range(done, steps):
        pictures, wanted = (torch.from_numpy(np.stack(x)) for x in zip(*batch(), strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            answers = network(pictures.permute(0, 3, 1, 2).float())
        loss = network.loss(answers.float(), wanted)
        network.zero_grad()
        loss.backward()
        for matrix, weights in zip(matrices, inner, strict=True):
            matrix.grad = _rows(weights.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(
                (step - done + 1) / 60, 1, 1.4 * (1 - step / steps)
            )
            optimiser.step()
        average += (loss.item() - average) / min(step - done + 1, 200)
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            torch.save((step + 1, network.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"{checkpoint.stem}: step {step + 1} of {steps}, loss {average:.3f}", flush=True)


def steady(network: nn.Module, batch: Batches, count: int) -> None:
    """Average the batch statistics over many batches, where training leaves only the last few."""
    pictures = (torch.from_numpy(np.stack([p for p, _ in batch()])) for _ in range(count))
    update_bn((stack.permute(0, 3, 1, 2).float() for stack in pictures), network)


def export(network: nn.Module, path: Path) -> None:
    free = {0: "count", 2: "height", 3: "width"}
    network.to(memory_format=torch.contiguous_format).eval()
    example = torch.zeros(2, 3, 64, 64)
    is_map = network(example).ndim == 4
    axes = {"pixels": free if is_map else {0: "count"}, "answers": free if is_map else {0: "count"}}
    if is_map:
        axes["answers"] = {0: "count", 2: "rows", 3: "columns"}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            (example,),
            path.with_suffix(".part"),
            input_names=["pixels"],
            output_names=["answers"],
            dynamic_axes=axes,
            opset_version=13,
            dynamo=False,
        )
    path.with_suffix(".part").replace(path)
