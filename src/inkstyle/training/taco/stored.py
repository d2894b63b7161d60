"""The line model as a safetensors file, from which training can go on."""

from pathlib import Path

from torch import Tensor

from inkstyle.training.taco.model import LineModel
from inkstyle.training.weight_files import read_weights, write_weights

WEIGHTS_FILE = "line.safetensors"


def save_weights(model: LineModel, fonts: list[str], path: Path) -> None:
    write_weights(model.state_dict(), path, fonts=fonts)


def _read(path: Path) -> tuple[dict[str, Tensor], list[str]]:
    return read_weights(path, "fonts", "line")


def stored_fonts(path: Path) -> list[str]:
    return _read(path)[1]


def stored_encoder(path: Path) -> dict[str, Tensor]:
    state = _read(path)[0]
    return {name.removeprefix("encoder."): state[name] for name in state if name.startswith("encoder.")}


def load_weights(model: LineModel, fonts: list[str], path: Path) -> list[int]:
    """Fonts are matched by name. Those that the file lacks keep their prototypes, and their numbers are returned."""
    state, names = _read(path)
    stored = {name: row for row, name in enumerate(names)}
    rows = [row for row, name in enumerate(fonts) if name in stored]
    prototypes = model.font.prototypes.detach().clone()
    prototypes[rows] = state["font.prototypes"][[stored[fonts[row]] for row in rows]]
    model.load_state_dict(state | {"font.prototypes": prototypes, "font.prior": model.font.prior})
    return [row for row, name in enumerate(fonts) if name not in stored]
