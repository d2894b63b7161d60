"""ONNX sessions, and where their files are."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from inkstyle.errors import SetupError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this as it loads

import onnxruntime

WEIGHTS = Path(__file__).with_name("weights")


def rapidocr_model(name: str) -> Path:
    """A model from RapidOCR's wheel. Importing the package itself would take longer than loading the model."""
    spec = find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise SetupError("rapidocr is not installed")
    return Path(spec.origin).parent / "models" / name


class Network:
    """An ONNX model on the CPU. Several threads may call it at once."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # every input has another shape
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base class
            raise SetupError(f"{path}: the model is missing or cannot be loaded") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *inputs: Any) -> list[Any]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
