"""Fit one network for a number of steps, with checkpoints, and export it."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from training.samples import Batches

CHECKPOINT_EVERY = 250
HAS_BFLOAT16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()


@torch.no_grad()
def _muon(weights: Tensor, momentum: Tensor, rate: float) -> None:
    """One step of Muon, which suits a short run. PyTorch's own crawls without bfloat16."""
    momentum.lerp_(weights.grad, 0.05)
    step = weights.grad.lerp(momentum, 0.95)
    rows = (step.permute(0, 2, 3, 1) if step.ndim == 4 else step).flatten(1)  # shares its memory
    unit = rows / (rows.norm() + 1e-7)
    # Newton and Schulz bring every singular value near to one. The small square is cheaper to turn.
    gram = unit @ unit.T
    evener = identity = torch.eye(len(gram))
    for _ in range(4):
        factor = torch.addmm(3.4445 * identity - 4.775 * gram, gram, gram, alpha=2.03)
        evener, gram = factor @ evener, factor @ gram @ factor
    rows.copy_(evener @ unit)
    weights.mul_(1 - 0.05 * rate).sub_(step, alpha=0.2 * rate * max(rows.shape) ** 0.5)


def steps_done(checkpoint: Path) -> int:
    return int(torch.load(checkpoint)[0]) if checkpoint.exists() else 0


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
    layers = [x for x in network.modules() if isinstance(x, nn.Conv2d | nn.Linear)]
    inner = [layer.weight for layer in layers[1:] if layer.bias is None]
    inner = [weights for weights in inner if weights.requires_grad]
    momenta = [torch.zeros_like(weights) for weights in inner]
    rest = [p for p in network.parameters() if all(p is not q for q in inner)]
    adam = torch.optim.Adam(rest, rate, fused=True)
    average = 0.0
    for step in range(done, steps):
        pictures, wanted = (torch.from_numpy(np.stack(x)) for x in zip(*batch(), strict=True))
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            answers = network(pictures.permute(0, 3, 1, 2).float())
        loss = network.loss(answers.float(), wanted)
        network.zero_grad()
        loss.backward()
        now = rate * min((step - done + 1) / 60, 1, 1.4 * (1 - step / steps))
        for weights, momentum in zip(inner, momenta, strict=True):
            _muon(weights, momentum, now)
        adam.param_groups[0]["lr"] = now
        adam.step()
        average += (loss.item() - average) / min(step - done + 1, 200)
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            torch.save((step + 1, network.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"{checkpoint.stem}: step {step + 1} of {steps}, loss {average:.3f}", flush=True)


def steady(network: nn.Module, batch: Batches, count: int) -> None:
    """Average the batch statistics over many batches, where training leaves only the last few."""
    pictures = (torch.from_numpy(np.stack([p for p, _ in batch()])) for _ in range(count))
    update_bn((stack.permute(0, 3, 1, 2).float() for stack in pictures), network)


def export(network: nn.Module, batch: Batches, path: Path) -> None:
    free = {0: "count", 2: "height", 3: "width"}
    network.to(memory_format=torch.contiguous_format).eval()
    rows, columns, channels = batch()[0][0].shape
    example = torch.zeros(2, channels, rows, columns)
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
