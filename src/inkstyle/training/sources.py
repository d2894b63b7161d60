"""What the sources of pools have in common. Each is a list of tasks that make pages."""

import zipfile
from pathlib import Path
from typing import Protocol

import numpy as np

from inkstyle.errors import InputError
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe


class Source(Protocol):
    def __len__(self) -> int: ...

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]: ...


def any_kind(recipe: PoolRecipe, rng: np.random.Generator) -> str:
    shares = np.array(list(recipe.devices.values()))
    return str(rng.choice(list(recipe.devices), p=shares / shares.sum()))


def list_files(recipe: PoolRecipe, *suffixes: str) -> list[Path | zipfile.Path]:
    """The file itself, or those of a folder or a zip file, at any depth."""
    path = Path(recipe.files or "")
    if not recipe.files:
        raise InputError(f"a pool of {recipe.source} needs `files`, a folder or a zip file")
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if path.is_file() and path.suffix.lower() in suffixes:
        return [path]
    if not path.is_dir() and not zipfile.is_zipfile(path):
        raise InputError(f"{path}: neither a folder nor a zip file")
    entries: list[Path | zipfile.Path] = (
        [*path.rglob("*")] if path.is_dir() else [zipfile.Path(path, name) for name in zipfile.ZipFile(path).namelist()]
    )
    return sorted((entry for entry in entries if entry.suffix.lower() in suffixes), key=lambda entry: entry.name)
