"""A recipe for a handwriting recogniser."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inkstyle.training.recipe import StageRecipe
from inkstyle.training.recipe_files import read_file, read_table


@dataclass(frozen=True)
class SamplesRecipe:
    file: str = ""  # Parquet with the columns `image` and `text`, and any that `where` names
    where: dict[str, str] = field(default_factory=dict)  # the value that each of these columns must have
    share: float = 1.0  # of the rows, always the same ones
    lines: bool = False  # they are framed as for reading, and keep their proportions; words are stretched to 32x100
    fonts: str = ""  # in place of a file: a folder of indexed fonts, whose script fonts write `count` lines
    count: int = 10_000


@dataclass(frozen=True)
class ResNetRecipe:
    width_factor: float = 1.0


@dataclass(frozen=True)
class MocoRecipe(StageRecipe):
    augmentation: str = "text-aug"  # or "moco", that of MoCo v2
    instances: str = "all"  # or "window" or "frame"
    movement_weight: float = 0.2  # with 0, no character is moved
    queue: int = 65536
    momentum: float = 0.999
    temperature: float = 0.07
    projection: int = 128


@dataclass(frozen=True)
class RecogniserRecipe(StageRecipe):
    start_from: str = "pretrain"  # or another pre-training's checkpoint, a model's folder, or "" for random weights
    frozen: bool = False  # the encoder
    decoder: str = "ctc"  # or "attention"
    hidden: int = 256
    dropout: float = 0.1
    augmentation: str = "text-aug"


@dataclass(frozen=True)
class LanguageRecipe:
    pools: tuple[str, ...] = ()  # whose texts are counted
    words: dict[str, float] = field(default_factory=dict)  # by language: how many running words its word list counts as
    rarest: float = 0.0  # count of a sequence that is kept


@dataclass(frozen=True)
class HandRecipe:
    folder: Path
    pools: dict[str, SamplesRecipe] = field(default_factory=dict)
    encoder: ResNetRecipe = field(default_factory=ResNetRecipe)
    pretrain: MocoRecipe = field(default_factory=MocoRecipe)
    finetune: RecogniserRecipe = field(default_factory=RecogniserRecipe)
    language: LanguageRecipe = field(default_factory=LanguageRecipe)

    def checkpoint(self, stage: str) -> Path:
        return self.folder / stage / "last.ckpt"


def _build(folder: str = "", **tables: dict[str, Any]) -> HandRecipe:
    if not folder:
        raise ValueError("it must name a `folder`")
    pools = dict(tables.pop("pools", {}))
    recipe = HandRecipe(
        Path(folder),
        {name: read_table(SamplesRecipe, f"pools.{name}", table) for name, table in pools.items()},
        read_table(ResNetRecipe, "encoder", tables.pop("encoder", {})),
        read_table(MocoRecipe, "pretrain", tables.pop("pretrain", {})),
        read_table(RecogniserRecipe, "finetune", tables.pop("finetune", {})),
        read_table(LanguageRecipe, "language", tables.pop("language", {})),
    )
    if tables:
        raise TypeError(f"unknown settings: {', '.join(tables)}")
    named = {name for stage in (recipe.pretrain, recipe.finetune) for name in (*stage.pools, *stage.validation)}
    if missing := {*named, *recipe.language.pools} - pools.keys():
        raise ValueError(f"there is no pool named {min(missing)}")
    return recipe


def load_hand_recipe(path: Path) -> HandRecipe:
    return read_file(path, _build)
