"""A recipe: one TOML file that says how a model is made, from its data to its export."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inkstyle.errors import InputError, UsageError

_DEVICE_SHARES = {"print": 1.5, "screen": 1.5, "scan": 2.5, "fax": 1.8, "photo": 1.5, "worn": 1.5}


@dataclass(frozen=True)
class PoolRecipe:
    source: str = "synthetic"  # or "pdfs" or "scans"
    seed: int = 0
    color: bool = False
    devices: dict[str, float] = field(default_factory=lambda: _DEVICE_SHARES)
    pages: int = 1000  # synthetic: how many
    common_fonts: float = 0.6  # synthetic: the share of text in the fonts that documents use
    held_out_fonts: bool = False  # synthetic: use only the families that training never sees
    handwriting: str | None = None  # synthetic: a Parquet file of words
    files: str | None = None  # pdfs and scans: a folder or a zip file
    split: str = "train"  # pdfs: or "validation", a fixed tenth of the documents
    copies: int = 1  # pdfs: how many devices each page goes through


@dataclass(frozen=True)
class EncoderRecipe:
    channels: tuple[int, int, int] = (32, 64, 96)
    width: int = 192
    dilations: tuple[int, ...] = (1, 2, 4, 8)
    embedding: int = 128


@dataclass(frozen=True)
class StageRecipe:
    """What pre-training, fine-tuning and the page context have in common."""

    pools: dict[str, float] = field(default_factory=dict)  # the share of samples from each
    validation: tuple[str, ...] = ()
    steps: int = 1000
    batch: int = 32
    learning_rate: float = 2e-3
    weight_decay: float = 0.02
    optimizer: str = "muon"  # or "adamw" or "sgd"
    precision: str = "32-true"  # "bf16-mixed" is much faster on processors that have it
    compile: bool = False
    seed: int = 0
    checkpoint_every: int = 1000


@dataclass(frozen=True)
class PretrainRecipe(StageRecipe):
    temperature: float = 0.5  # the paper gives none
    kl_weight: float = 2.0
    projection: int = 256


@dataclass(frozen=True)
class FinetuneRecipe(StageRecipe):
    start_from: str | None = "pretrain"  # or a safetensors file, or "" for random weights
    linear: bool = False  # linear evaluation: the encoder stays frozen
    window: int = 384
    weights: dict[str, float] = field(default_factory=dict)  # of the losses, where they differ from the paper's


@dataclass(frozen=True)
class ContextRecipe(StageRecipe):
    words: int = 400_000  # at most, from each pool


@dataclass(frozen=True)
class Recipe:
    folder: Path
    """Where pools and checkpoints go."""
    fonts: Path
    pools: dict[str, PoolRecipe]
    encoder: EncoderRecipe
    pretrain: PretrainRecipe
    finetune: FinetuneRecipe
    context: ContextRecipe
    pool_folder: Path

    def pool(self, name: str) -> Path:
        if name not in self.pools:
            raise UsageError(f"the recipe has no pool named {name}")
        return self.pool_folder / name

    def checkpoint(self, stage: str) -> Path:
        return self.folder / stage / "last.ckpt"


def _build(folder: str, fonts: str, pool_folder: str | None = None, **tables: dict[str, Any]) -> Recipe:
    recipe = Recipe(
        Path(folder),
        Path(fonts),
        {name: PoolRecipe(**table) for name, table in tables.pop("pools", {}).items()},
        EncoderRecipe(**tables.pop("encoder", {})),
        PretrainRecipe(**tables.pop("pretrain", {})),
        FinetuneRecipe(**tables.pop("finetune", {})),
        ContextRecipe(**tables.pop("context", {})),
        Path(pool_folder or Path(folder, "pools")),
    )
    if tables:
        raise TypeError(f"unknown settings: {', '.join(tables)}")
    return recipe


def load_recipe(path: Path) -> Recipe:
    """Paths in a recipe are relative to the working directory."""
    try:
        return _build(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: not a valid recipe ({error})") from error
