"""Turns a trained network into the 8-bit one that ships, which is much faster, and back again."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

from training.render.bodies import Array
from training.samples import Batches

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
    activated = {name for n in graph.node if n.op_type in ("Relu", "Add") for name in n.input}
    # Only the inner layers. The last ones give the answers, whose small differences matter.
    inner: list[onnx.NodeProto] = []
    for node in graph.node:
        follows = all(made_by.get(name) in inner for name in node.input[:1])
        is_layer = node.op_type == "Conv" and node.output[0] in activated
        if is_layer or (node.op_type in ("Relu", "Add", "Resize", "Concat", "MaxPool") and follows):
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


def restore(shipped: Path, trained: Path) -> None:
    """Make an 8-bit network a plain one again, so that training can go on from it."""
    model = onnx.load(shipped)
    graph = model.graph
    stored = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    convolved = {node.output[0] for node in graph.node if node.op_type == "Conv"}
    for node in [node for node in graph.node if node.op_type.endswith("uantizeLinear")]:
        if node.input[0] in stored:
            steps, scale = (stored[name] for name in node.input[:2])
            weights = (steps.T * scale).T.astype("f4")
            graph.initializer.append(numpy_helper.from_array(weights, node.output[0]))
            graph.node.remove(node)
        else:  # rounding a layer's answers to unsigned bytes did its ReLU's work
            kind = "Relu" if node.input[0] in convolved else "Identity"
            node.CopyFrom(onnx.helper.make_node(kind, node.input[:1], node.output))
    onnx.save(model, trained)
