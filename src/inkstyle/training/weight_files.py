"""Weights as a safetensors file, with the facts that it takes to rebuild their network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from inkstyle.errors import InputError


def write_weights(state: Mapping[str, Tensor], path: Path, **facts: object) -> None:
    tensors = {name: value.contiguous() for name, value in state.items()}
    path.write_bytes(save(tensors, {name: json.dumps(fact) for name, fact in facts.items()}))


def read_weights(path: Path, fact: str, kind: str) -> tuple[dict[str, Tensor], Any]:
    """The weights and one of their facts. `kind` names the model in an error."""
    try:
        with safe_open(path, "pt") as file:
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return state, json.loads(file.metadata()[fact])
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: missing, or not the weights of a {kind} model") from error
