"""Reading a recipe's TOML into its dataclasses, and refusing what does not fit them."""

import tomllib
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args, get_origin

from inkstyle.errors import InputError
from inkstyle.scanner import DEVICES

PRETEXT_TASKS = ("crop", "color", "reorder")
_CHOICES = {
    "source": ("synthetic", "pdfs", "scans", "handwritten"),
    "split": ("train", "validation", "all"),
    "devices": DEVICES,
    "optimizer": ("muon", "adamw", "sgd"),
    "precision": ("32-true", "bf16-mixed", "16-mixed"),
    "attention": ("maem", "se", "cbam", "none"),
    "tasks": PRETEXT_TASKS,
    "variant": ("none", "deepfont", "dropregion", "henet"),
    "unit": ("segment", "character"),
    "augmentation": ("text-aug", "page", "moco", "none"),
    "instances": ("all", "window", "frame"),
    "decoder": ("ctc", "attention"),
}
_NEVER_ZERO = (
    "pages",
    "copies",
    "width",
    "embedding",
    "steps",
    "batch",
    "checkpoint_every",
    "window",
    "words",
    "tiles",
    "trials",
    "processes",
    "machines",
    "segments",
    "scored",
    "queries",
    "heads",
    "points",
    "decoder_layers",
    "queue",
    "count",
    "hidden",
    "share",
    "width_factor",
    "temperature",
)


def _is_a(value: object, kind: Any) -> bool:
    """Whether a TOML value suits an annotation. No setting is negative."""
    parts = get_args(kind)
    if get_origin(kind) is dict:
        return isinstance(value, dict) and all(_is_a(each, parts[1]) for each in value.values())
    if get_origin(kind) is tuple:
        if not isinstance(value, list) or (... not in parts and len(value) != len(parts)):
            return False
        return all(_is_a(each, parts[0]) for each in value)
    if kind in (int, float):
        return isinstance(value, int | float) and type(value) in (int, kind) and value >= 0
    return isinstance(value, kind)


def read_table[Table](kind: type[Table], title: str, table: object) -> Table:
    if not isinstance(table, dict):
        raise TypeError(f"{title} must be a table")
    annotations = {setting.name: setting.type for setting in fields(kind)}  # type: ignore[arg-type]
    for name, value in table.items():
        if name not in annotations:
            raise TypeError(f"unknown setting: {title}.{name}")
        if not _is_a(value, annotations[name]) or (name in _NEVER_ZERO and not value):
            raise ValueError(f"{title}.{name} cannot be {value!r}")
        if name in _CHOICES and not set(value if isinstance(value, dict | list) else [value]) <= set(_CHOICES[name]):
            raise ValueError(f"{title}.{name} takes {', '.join(_CHOICES[name])}")
    return kind(**table)


def read_file[Table](path: Path, build: Callable[..., Table]) -> Table:
    try:
        return build(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: not a valid recipe ({error})") from error
