"""A recipe: one TOML file that says how a model is made, from its data to its export."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inkstyle.errors import UsageError
from inkstyle.training.recipe_files import PRETEXT_TASKS, read_file, read_table

_DEVICE_SHARES = {"print": 1.5, "screen": 1.5, "scan": 2.5, "fax": 1.8, "photo": 1.5, "worn": 1.5}


@dataclass(frozen=True)
class PoolRecipe:
    source: str = "synthetic"  # or "pdfs", "scans" or "handwritten"
    seed: int = 0
    color: bool = False
    devices: dict[str, float] = field(default_factory=lambda: _DEVICE_SHARES)
    pages: int = 1000  # synthetic and handwritten: how many
    common_fonts: float = 0.6  # synthetic: the share of text in the fonts that documents use
    held_out_fonts: bool = False  # synthetic: use only the families that training never sees
    handwriting: str | None = None  # synthetic: a Parquet file of words
    files: str | None = None  # pdfs and scans: a folder or a zip file. handwritten: a folder
    split: str = "train"  # pdfs: or "validation", a fixed tenth of the documents, or "all". handwritten: the rows'
    copies: int = 1  # pdfs: how many devices each page goes through


@dataclass(frozen=True)
class EncoderRecipe:
    backbone: str = "compact"  # or the name of a timm model, to which the sizes below do not apply
    color: bool = False  # RGB in place of grey ink
    attention: str = "maem"
    delta: float = 0.2  # MAEM masks up to this share
    channels: tuple[int, int, int] = (32, 64, 96)
    width: int = 192
    dilations: tuple[int, ...] = (1, 2, 4, 8)
    details: int = 256  # features that only the font head uses
    embedding: int = 128

    @property
    def input_channels(self) -> int:
        return 3 if self.color else 1


@dataclass(frozen=True)
class StageRecipe:
    """What all stages have in common."""

    pools: dict[str, float] = field(default_factory=dict)  # the share of samples from each
    validation: tuple[str, ...] = ()
    steps: int = 1000
    batch: int = 32  # of each process
    learning_rate: float = 2e-3
    weight_decay: float = 0.02
    optimizer: str = "muon"  # or "adamw" or "sgd"
    precision: str = "32-true"  # "bf16-mixed" is much faster on processors that have it
    compile: bool = False
    seed: int = 0
    checkpoint_every: int = 1000
    processes: int = 1  # on each machine, one for each GPU
    machines: int = 1

    def shares(self) -> list[float]:
        """Of the pools."""
        if not sum(self.pools.values()):
            raise UsageError("the recipe gives this stage no `pools` to train on")
        return list(self.pools.values())


@dataclass(frozen=True)
class PretrainRecipe(StageRecipe):
    temperature: float = 0.5  # the paper gives none
    kl_weight: float = 2.0
    projection: int = 256
    scoring: bool = True  # the paired-view scoring module; without it, plain SimSiam
    tasks: tuple[str, ...] = PRETEXT_TASKS


@dataclass(frozen=True)
class ClassifyRecipe(StageRecipe):
    start_from: str = "pretrain"  # or the checkpoint of another pre-training, or "" for random weights
    linear: bool = False  # linear evaluation: the encoder stays frozen
    segments: int = 20_000  # linear evaluation: how many are encoded, once
    scored: int = 5000  # from each validation pool
    variant: str = "none"
    unit: str = "segment"  # or "character", cut out by its true box


@dataclass(frozen=True)
class CharactersRecipe(StageRecipe):
    """Deformable DETR's sizes default to those of its paper."""

    start_from: str = "pretrain"  # as for `classify`
    scored: int = 1000  # windows from each validation pool
    width: int = 256
    heads: int = 8
    points: int = 4
    encoder_layers: int = 6
    decoder_layers: int = 6
    queries: int = 64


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
class DetectorRecipe(StageRecipe):
    tiles: int = 30_000  # in all, shared out like the batch
    start_from: str = ""  # a safetensors file, or "" for random weights


@dataclass(frozen=True)
class AdaptRecipe(StageRecipe):
    steps: int = 600
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    checkpoint_every: int = 200
    pages: int = 200  # at most, of each kind of data
    keep: float = 30.0  # how firmly the shipped model's answers for other text are held
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class CatalogueRecipe:
    trials: int = 4000  # damaged lines to calibrate the scores on


@dataclass(frozen=True)
class PagesRecipe:
    pages: dict[str, int] = field(default_factory=dict)  # from each pool's source


@dataclass(frozen=True)
class ExportRecipe:
    int8: bool = False  # of the line model and the detector


@dataclass(frozen=True)
class Recipe:
    folder: Path
    """Where pools and checkpoints go."""
    fonts: Path
    pools: dict[str, PoolRecipe]
    encoder: EncoderRecipe
    pretrain: PretrainRecipe
    finetune: FinetuneRecipe
    classify: ClassifyRecipe
    characters: CharactersRecipe
    context: ContextRecipe
    detector: DetectorRecipe
    spotter: StageRecipe
    catalogue: CatalogueRecipe
    gate: PagesRecipe
    inks: PagesRecipe
    export: ExportRecipe
    pool_folder: Path

    def pool(self, name: str) -> Path:
        if name not in self.pools:
            raise UsageError(f"the recipe has no pool named {name}")
        return self.pool_folder / name

    def checkpoint(self, stage: str) -> Path:
        return self.folder / stage / "last.ckpt"


def _build(folder: str = "", fonts: str = "", pool_folder: str | None = None, **tables: dict[str, Any]) -> Recipe:
    if not folder or not fonts:
        raise ValueError("it must name a `folder` and `fonts`")
    recipe = Recipe(
        Path(folder),
        Path(fonts),
        {name: read_table(PoolRecipe, f"pools.{name}", table) for name, table in dict(tables.pop("pools", {})).items()},
        read_table(EncoderRecipe, "encoder", tables.pop("encoder", {})),
        read_table(PretrainRecipe, "pretrain", tables.pop("pretrain", {})),
        read_table(FinetuneRecipe, "finetune", tables.pop("finetune", {})),
        read_table(ClassifyRecipe, "classify", tables.pop("classify", {})),
        read_table(CharactersRecipe, "characters", tables.pop("characters", {})),
        read_table(ContextRecipe, "context", tables.pop("context", {})),
        read_table(DetectorRecipe, "detector", tables.pop("detector", {})),
        read_table(StageRecipe, "spotter", tables.pop("spotter", {})),
        read_table(CatalogueRecipe, "catalogue", tables.pop("catalogue", {})),
        read_table(PagesRecipe, "gate", tables.pop("gate", {})),
        read_table(PagesRecipe, "inks", tables.pop("inks", {})),
        read_table(ExportRecipe, "export", tables.pop("export", {})),
        Path(pool_folder or Path(folder, "pools")),
    )
    if tables:
        raise TypeError(f"unknown settings: {', '.join(tables)}")
    return recipe


def load_recipe(path: Path) -> Recipe:
    """Paths in a recipe are relative to the working directory."""
    return read_file(path, _build)


def _build_adapt(**tables: dict[str, Any]) -> AdaptRecipe:
    if list(tables) != ["adapt"]:
        raise ValueError("it must have the table [adapt] and no other")
    recipe = read_table(AdaptRecipe, "adapt", tables["adapt"])
    if unused := tables["adapt"].keys() & {"pools", "validation", "compile", "processes", "machines"}:
        raise TypeError(f"unknown setting: adapt.{min(unused)}")
    return recipe


def load_adapt_recipe(path: Path) -> AdaptRecipe:
    return read_file(path, _build_adapt)
