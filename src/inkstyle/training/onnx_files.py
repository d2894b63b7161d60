"""Writing a network as ONNX, and checking the file against it."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from inkstyle.errors import OutputError
from inkstyle.runtime import Network
from inkstyle.style.model import MODEL_FORMAT


def write_onnx(
    network: nn.Module, example: tuple[Tensor, ...], shapes: Any, path: Path, facts: dict[str, str] | None = None
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's own deprecations
        program = torch.onnx.export(network.eval(), example, dynamic_shapes=shapes, dynamo=True, verbose=False)
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that exported it
    onnx.helper.set_model_props(model, {"inkstyle_format": MODEL_FORMAT} | (facts or {}))
    onnx.save(model, path)


@torch.no_grad()
def check_parity(network: nn.Module, path: Path, inputs: tuple[Tensor, ...]) -> None:
    """Raise an error unless the ONNX file computes what `network` does."""
    exported = Network(path)(*(tensor.numpy() for tensor in inputs))
    for expected, found in zip(network.eval()(*inputs), exported, strict=True):
        if expected.shape != found.shape or not np.allclose(expected.numpy(), found, rtol=2e-3, atol=2e-3):
            raise OutputError(f"{path.name}: ONNX and PyTorch disagree")
