"""Turns a trained network into the 8-bit one that ships, which runs two or three times as fast."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from training.fit import Batches
from training.render.bodies import Array

BATCHES = 8  # that show how far each layer's values range


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, batch: Batches) -> None:
        self._stacks = (np.stack([picture for picture, _ in batch()]) for _ in range(BATCHES))

    def get_next(self) -> dict[str, Array] | None:
        stack = next(self._stacks, None)
        return None if stack is None else {"pixels": stack.transpose(0, 3, 1, 2).astype("f4")}


def quantise(trained: Path, shipped: Path, batch: Batches) -> None:
    graph = onnx.load(trained).graph
    made_by = {node.output[0]: node for node in graph.node}
    activated = {node.input[0] for node in graph.node if node.op_type == "Relu"}
    # Only the inner layers. The last ones give the answers, whose small differences matter.
    inner: list[onnx.NodeProto] = []
    for node in graph.node:
        follows = all(made_by.get(name) in inner for name in node.input[:1])
        is_layer = node.op_type == "Conv" and node.output[0] in activated
        if is_layer or (node.op_type in ("Relu", "Add", "Resize", "Concat") and follows):
            inner.append(node)
    logging.disable(logging.WARNING)  # advice to optimise first, which export has done
    quantization.quantize_static(
        trained,
        shipped,
        _Examples(batch),
        op_types_to_quantize=sorted({node.op_type for node in inner}),
        nodes_to_quantize=[node.name for node in inner],
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # or sums overflow on x86 processors without VNNI
        extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.3},
    )
    logging.disable(logging.NOTSET)
