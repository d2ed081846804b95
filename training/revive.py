"""Makes shipped weights trainable again, so that a round can go on from them."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from training.samples import Batches

SPREAD = 0.07  # of a trained filter's weights. It sets how far a step moves them


def revive(network: nn.Module, path: Path, batch: Batches) -> None:
    """Export folds each batch norm into its convolution. This parts them, on a batch's figures."""
    graph = onnx.load(path).graph
    stored = {x.name: torch.tensor(onnx.numpy_helper.to_array(x)) for x in graph.initializer}
    kinds = ("Conv", "MatMul", "Gemm", "BatchNormalization")
    nodes = iter([stored[x] for x in n.input[1:]] for n in graph.node if n.op_type in kinds)
    folded: list[Tensor] = []

    def load(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        if isinstance(layer, nn.BatchNorm2d):
            scale, bias = folded.pop(), folded.pop()
            layer.weight.data = (inputs[0].var((0, 2, 3)) + layer.eps).sqrt() * scale
            layer.bias.data = inputs[0].mean((0, 2, 3)) * scale + bias
            return
        weight, *rest = next(nodes)
        if not layer.weight.requires_grad:  # pretrained and fixed, so it is there in full precision
            return
        if isinstance(layer, nn.Conv2d) and layer.bias is None:
            scale = weight.square().mean((1, 2, 3)).sqrt() / SPREAD + 1e-9
            layer.weight.data = weight / scale[:, None, None, None]
            folded.extend([rest[0], scale])
        elif layer.bias is None:
            layer.weight.data = weight.T.contiguous()
        else:
            layer.weight.data, layer.bias.data = weight, rest[0]

    layers = (nn.Conv2d, nn.Linear, nn.BatchNorm1d, nn.BatchNorm2d)
    hooks = [x.register_forward_pre_hook(load) for x in network.modules() if isinstance(x, layers)]
    pictures = torch.from_numpy(np.stack([picture for picture, _ in batch()]))
    with torch.no_grad():
        network.train()(pictures.permute(0, 3, 1, 2).float())
    for hook in hooks:
        hook.remove()
