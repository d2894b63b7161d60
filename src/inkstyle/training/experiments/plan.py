"""The rows of the paper's five tables: how each run differs from the recipe, and what the paper reports for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Changes = Mapping[str, object]


@dataclass(frozen=True)
class Run:
    """One stage, trained once. `share` is its compute, in units of an ordinary run."""

    name: str
    stage: str
    share: float = 1
    encoder: Changes = field(default_factory=dict)
    settings: Changes = field(default_factory=dict)
    after: Run | None = None
    """The pre-training that it starts from."""


@dataclass(frozen=True)
class Row:
    label: str
    runs: tuple[Run, ...]
    """One for each seed."""
    paper: tuple[float, ...] = ()


@dataclass(frozen=True)
class Table:
    title: str
    figures: tuple[str, ...]
    """The paper's figures are for the last of these."""
    rows: tuple[Row, ...]

    @property
    def main(self) -> str:
        return "font" if "font" in self.figures else self.figures[-1]


_SEEDS = range(3)
_PLAIN = {"attention": "none"}
_FONT_FIGURES = ("precision", "recall", "f1")
_LINEAR = {"linear": True, "optimizer": "adamw", "learning_rate": 0.02, "batch": 512, "precision": "32-true"}


def _supervised(name: str, encoder: Changes, share: float = 1, after: Run | None = None, **settings: object) -> Run:
    return Run(name, "classify", share, encoder, settings, after)


def _probe(after: Run | None, seed: object = 0) -> Run:
    """Linear evaluation, which is not a part of the method and so has fixed steps and no share."""
    return Run(f"{after.name if after else 'random'}-linear", "classify", 0, {}, _LINEAR | {"seed": seed}, after)


def _pretext(name: str, *tasks: str) -> tuple[Run]:
    return (_probe(Run(name, "pretrain", settings={"scoring": False, "tasks": tasks})),)


def _scored(kl_weight: float) -> Run:
    return Run(f"psm-{kl_weight:g}", "pretrain", settings={"kl_weight": kl_weight})


def _attending(attention: str, delta: float = 0.2) -> tuple[Run]:
    name = f"maem-{delta:g}" if attention == "maem" else attention
    return (_supervised(name, {"attention": attention, "delta": delta}),)


def _baseline(backbone: str) -> tuple[Run]:
    return (_supervised(backbone, _PLAIN | {"backbone": backbone}),)


def _variant(variant: str) -> tuple[Run]:
    return (_supervised(variant, _PLAIN, variant=variant),)


def _char_cls(name: str, after: Run | None) -> tuple[Run]:
    return (_supervised(name, {}, after=after, unit="character", batch=256),)


def _taco(name: str, encoder: Changes) -> tuple[Run]:
    """Pre-training and fine-tuning have half of the compute each."""
    return (_supervised(name, encoder, 0.5, Run(f"{name}-pretrain", "pretrain", 0.5, encoder)),)


_SIMSIAM = tuple(
    _probe(Run(f"simsiam-{seed}", "pretrain", settings={"scoring": False, "seed": seed}), seed) for seed in _SEEDS
)
_VANILLA = tuple(_supervised(f"vanilla-{seed}", _PLAIN, seed=seed) for seed in _SEEDS)
_PRETRAINED = _scored(2)
_TACO = _supervised("taco-extra", {}, after=_PRETRAINED)

# fmt: off
TABLES = {
    1: Table("Pretext tasks, by linear evaluation", _FONT_FIGURES, (
        Row("without cropping", _pretext("no-crop", "color", "reorder"), (34.62,)),
        Row("without colour jitter", _pretext("no-color", "crop", "reorder"), (54.76,)),
        Row("without reordering", _pretext("no-reorder", "crop", "color"), (87.89,)),
        Row("all three", _SIMSIAM, (89.07,)),
    )),
    2: Table("Attention modules, trained with labels alone", _FONT_FIGURES, (
        Row("none", _VANILLA, (84.78,)),
        Row("SE", _attending("se"), (86.13,)),
        Row("CBAM", _attending("cbam"), (86.78,)),
        Row("MAEM, δ = 0", _attending("maem", 0), (87.02,)),
        Row("MAEM, δ = 0.2", _attending("maem", 0.2), (87.76,)),
        Row("MAEM, δ = 0.4", _attending("maem", 0.4), (86.62,)),
        Row("MAEM, δ = 0.6", _attending("maem", 0.6), (85.96,)),
    )),
    3: Table("The scoring module, by linear evaluation", _FONT_FIGURES, (
        Row("random weights", (_probe(None),), (18.49,)),
        Row("SimSiam", _SIMSIAM, (89.07,)),
        Row("PSM, λ = 0", (_probe(_scored(0)),), (88.68,)),
        Row("PSM, λ = 0.2", (_probe(_scored(0.2)),), (89.85,)),
        Row("PSM, λ = 2", (_probe(_PRETRAINED),), (90.42,)),
        Row("PSM, λ = 10", (_probe(_scored(10)),), (89.53,)),
    )),
    4: Table("Accuracy of each attribute", ("color", "italic", "bold", "underline", "strike", "font", "average"), (
        Row("compact encoder", _VANILLA, (86.71, 92.98)),
        Row("ResNet-10", _baseline("resnet10t"), (86.71, 92.98)),
        Row("ResNeXt-26", _baseline("resnext26ts"), (87.33, 92.61)),
        Row("EfficientNet-B0", _baseline("efficientnet_b0"), (88.69, 94.12)),
        Row("Swin-T", _baseline("swin_tiny_patch4_window7_224"), (85.64, 91.50)),
        Row("CoAtNet-pico", _baseline("coatnet_pico_rw_224"), (87.39, 92.06)),
        Row("DeepFont", _variant("deepfont"), (88.07, 93.02)),
        Row("DropRegion", _variant("dropregion"), (88.42, 93.61)),
        Row("HENet", _variant("henet"), (87.90, 93.18)),
        Row("TaCo without MAEM", _taco("taco-plain", _PLAIN), (93.25, 95.72)),
        Row("TaCo", _taco("taco", {}), (94.28, 95.96)),
        Row("TaCo, at twice the compute", (_TACO,), (94.28, 95.96)),
    )),
    5: Table("The font of each character", ("found", "precision", "recall"), (
        Row("Char-Cls", _char_cls("char-cls", None), (77.5, 78.8)),
        Row("Char-Cls, pre-trained", _char_cls("char-cls-taco", _PRETRAINED), (89.2, 88.6)),
        Row("Deformable DETR", (Run("detr", "characters", 3),), (90.8, 86.4)),
        Row("Deformable DETR, pre-trained", (Run("detr-taco", "characters", 3, after=_PRETRAINED),), (96.9, 93.6)),
        Row("columns", (Run("columns", "finetune", 3, {"color": False}),)),
        Row("columns, the shipped model", (Run("shipped", "finetune", 0, {"color": False}),)),
    )),
}
# fmt: on
T_SNE = {"labels alone": _VANILLA[0], "pre-training alone": _probe(_PRETRAINED), "TaCo, fine-tuned": _TACO}
GRAD_CAM = {"without MAEM": _VANILLA[0], "with MAEM": _attending("maem")[0]}


def runs_of(tables: list[int]) -> list[Run]:
    """Each run that the tables need, once, with pre-training first."""
    runs = [run for number in tables for row in TABLES[number].rows for run in row.runs]
    return list({run.name: run for run in [*(run.after for run in runs if run.after), *runs]}.values())
