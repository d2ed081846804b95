"""Runs one of the networks."""

from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from vision.reading import Image

Floats = NDArray[np.float32]
WEIGHTS = Path(__file__).parents[1] / "weights"


class Network:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        """Loaded on first use, so that a table with no numerals or towers never pays for them."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are for the camera and the page
        options.enable_cpu_mem_arena = False  # or it hoards memory for its largest batch
        options.enable_mem_pattern = False  # or it takes room for all the layers at once
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(self.path, options, ["CPUExecutionProvider"])

    def __call__(self, pictures: Image) -> Floats:
        """The answers for a stack of pictures of one size."""
        pixels = np.ascontiguousarray(pictures.transpose(0, 3, 1, 2), np.float32)
        answers: Floats = self._session.run(None, {"pixels": pixels})[0]
        return answers


def sigmoid(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(x, -30))), np.float32)


def softmax(x: Floats) -> Floats:
    odds = np.exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
