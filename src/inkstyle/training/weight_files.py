"""Weights in a checkpoint, or in a safetensors file with the facts that it takes to rebuild their network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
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


def load_checkpoint(path: Path) -> dict[str, Any]:
    if not path.exists():
        advice = f"; run the stage `{path.parent.name}` first" if path.name == "last.ckpt" else ""
        raise InputError(f"{path}: no checkpoint{advice}")
    try:
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # unpickling raises every kind of error
        raise InputError(f"{path}: the checkpoint is damaged or cannot be read") from error
    return checkpoint


def load_state(module: torch.nn.Module, state: dict[str, Tensor], path: Path) -> None:
    """Give `module` weights that came from `path`."""
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"{path}: these weights do not fit the recipe's model") from error


def load_part(module: torch.nn.Module, path: Path, attribute: str) -> None:
    """Give `module` the weights that one attribute of a stage has in a checkpoint."""
    state, prefix = load_checkpoint(path)["state_dict"], f"{attribute}."
    load_state(module, {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}, path)
