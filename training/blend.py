"""Averages a network with an earlier state of itself."""

from pathlib import Path

import onnx
from onnx import numpy_helper


def blend(path: Path, earlier: Path, share: float, blended: Path) -> None:
    """Mix in a `share` of the earlier weights. Both must come from one line of training."""
    model = onnx.load(path)
    for new, old in zip(_weights(model), _weights(onnx.load(earlier)), strict=True):
        mixed = (1 - share) * numpy_helper.to_array(new) + share * numpy_helper.to_array(old)
        new.CopyFrom(numpy_helper.from_array(mixed.astype("f4"), new.name))
    onnx.save(model, blended)


def _weights(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    """In the order of use, since their names differ from export to export."""
    by_name = {weights.name: weights for weights in model.graph.initializer}
    return [by_name[name] for node in model.graph.node for name in node.input if name in by_name]
