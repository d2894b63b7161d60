"""Eight-bit convolutions, which ONNX Runtime runs more than twice as fast."""

import contextlib
import io
import logging
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnxruntime import quantization

from inkstyle.lines.strips import Floats

_PERCENTILE = 99.999  # of the activations that keep their value; the rare larger ones would coarsen all the rest


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, examples: Iterable[Floats]) -> None:
        self._feeds = ({name: example} for example in examples)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def quantize(path: Path, examples: Iterable[Floats], exact_convolutions: int = 0) -> None:
    """Rewrite a model with one input, given examples of that. Its last `exact_convolutions` stay as they are."""
    model = onnx.load(path)
    nodes = list(model.graph.node)
    convolutions = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    end = convolutions[-exact_convolutions] if exact_convolutions else convolutions[-1] + 2
    logging.disable(logging.WARNING)  # advice to preprocess, which the exporter has done
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            quantization.quantize_static(
                model,
                path,
                _Examples(model.graph.input[0].name, examples),
                op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
                nodes_to_exclude=[node.name for node in nodes[end:]],
                per_channel=True,
                reduce_range=True,  # with all eight bits, sums overflow on processors without VNNI
                activation_type=quantization.QuantType.QUInt8,
                calibrate_method=quantization.CalibrationMethod.Percentile,
                extra_options={"CalibPercentile": _PERCENTILE, "CalibTensorRangeSymmetric": False},
            )
    finally:
        logging.disable(logging.NOTSET)
