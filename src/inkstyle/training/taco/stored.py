"""The line model as a safetensors file, from which training can go on."""

import json
from pathlib import Path

from torch import Tensor

from inkstyle.errors import InputError
from inkstyle.training.taco.model import LineModel

WEIGHTS_FILE = "line.safetensors"


def save_weights(model: LineModel, fonts: list[str], path: Path) -> None:
    from safetensors.torch import save

    state = {name: value.contiguous() for name, value in model.state_dict().items()}
    path.write_bytes(save(state, {"fonts": json.dumps(fonts)}))


def _read(path: Path) -> tuple[dict[str, Tensor], list[str]]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "pt") as file:
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return state, json.loads(file.metadata()["fonts"])
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not the weights of a line model") from error


def stored_fonts(path: Path) -> list[str]:
    return _read(path)[1]


def load_weights(model: LineModel, fonts: list[str], path: Path) -> list[int]:
    """Fonts are matched by name. Those that the file lacks keep their prototypes, and their numbers are returned."""
    state, names = _read(path)
    stored = {name: row for row, name in enumerate(names)}
    rows = [row for row, name in enumerate(fonts) if name in stored]
    prototypes = model.font.prototypes.detach().clone()
    prototypes[rows] = state["font.prototypes"][[stored[fonts[row]] for row in rows]]
    model.load_state_dict(state | {"font.prototypes": prototypes, "font.prior": model.font.prior})
    return [row for row, name in enumerate(fonts) if name not in stored]
