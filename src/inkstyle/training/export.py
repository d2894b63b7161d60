"""Writing a trained model as the folder that reading loads."""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.export import Dim

from inkstyle.files import write_atomically
from inkstyle.lines.strips import HEIGHT, WIDTH_STEP
from inkstyle.models import DETECTOR_FILE, GATE_FILE, SPOTTER_FILE
from inkstyle.runtime import WEIGHTS
from inkstyle.style.attributes import PLACES
from inkstyle.style.model import CONTEXT_FILE, INKS_FILE, LINE_FILE
from inkstyle.training.catalogue import build_catalogue
from inkstyle.training.context.network import PageContext
from inkstyle.training.detector.network import CoreNetwork
from inkstyle.training.detector.tiles import load_tiles
from inkstyle.training.gate import train_gate
from inkstyle.training.inks import train_inks
from inkstyle.training.onnx_files import check_parity, write_onnx
from inkstyle.training.pool import Pool
from inkstyle.training.quantize import quantize
from inkstyle.training.recipe import Recipe
from inkstyle.training.spotter.stage import export_spotter
from inkstyle.training.taco.finetune import load_finetuned
from inkstyle.training.taco.model import Inference, LineModel
from inkstyle.training.taco.stored import WEIGHTS_FILE, save_weights
from inkstyle.training.weight_files import load_checkpoint, load_part, write_weights
from inkstyle.training.windows import Windows

_EXAMPLES = 24  # from each pool, that show the range of the activations


def line_example(width: int) -> tuple[Tensor]:
    return (torch.rand(1, 1, HEIGHT, width, generator=torch.Generator().manual_seed(width)),)


def context_example(context: PageContext, count: int) -> tuple[Tensor, Tensor, Tensor]:
    generator = torch.Generator().manual_seed(count)
    places = torch.rand(1, count, len(PLACES), generator=generator) * torch.tensor([500, 500, 500, 0.3, 0, 1])
    places[..., 1] = places[..., 0] + 40
    places[..., 4] = torch.arange(count) // 5
    return 0.3 * torch.randn(1, count, sum(context.parts), generator=generator), places, torch.ones(1, count)


def _warn_of_stale_context(model: LineModel, checkpoint: Path) -> None:
    """The context's checkpoint keeps the font head of the line model that it was trained on."""
    if not torch.equal(load_checkpoint(checkpoint)["state_dict"]["font.embed.weight"], model.font.embed.weight):
        print(f"{checkpoint}: trained on another line model; delete it and train the context again", file=sys.stderr)


def export_line(model: LineModel, fonts: list[str], folder: Path, examples: list[Pool], facts: dict[str, str]) -> None:
    """It is quantized if there are `examples`."""
    save_weights(model, fonts, folder / WEIGHTS_FILE)
    line = Inference(model.to(memory_format=torch.contiguous_format))
    fingerprint = hashlib.sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest()[:16]
    facts = facts | {"embedding": str(model.font.embed.out_features), "fingerprint": fingerprint}
    write_onnx(line, line_example(256), ({3: WIDTH_STEP * Dim("steps")},), folder / LINE_FILE, facts)
    for size in (1, 37):
        check_parity(line, folder / LINE_FILE, line_example(size * WIDTH_STEP))
    if examples:
        pools, rng = [Windows(pool, []) for pool in examples], np.random.default_rng(0)
        quantize(folder / LINE_FILE, (pool.draw(1, 512, rng)["ink"] for pool in pools for _ in range(_EXAMPLES)))


def _export_finetuned(recipe: Recipe, folder: Path) -> None:
    model, fonts = load_finetuned(recipe)
    _warn_of_stale_context(model, recipe.checkpoint("context"))
    examples = [Pool(recipe.pool(name)) for name in recipe.finetune.pools if recipe.export.int8]
    export_line(model, fonts, folder, examples, {})


def _export_context(recipe: Recipe, folder: Path) -> None:
    context = PageContext(recipe.encoder)
    load_part(context, recipe.checkpoint("context"), "context")
    write_onnx(context, context_example(context, 9), ({1: Dim("words")},) * 3, folder / CONTEXT_FILE)
    for size in (1, 37):
        check_parity(context, folder / CONTEXT_FILE, context_example(context, size))
    write_weights(context.state_dict(), folder / "context.safetensors")


def _export_detector(recipe: Recipe, folder: Path) -> None:
    network = CoreNetwork()
    load_part(network, recipe.checkpoint("detector"), "network")
    shapes = ({2: 16 * Dim("rows"), 3: 16 * Dim("columns")},)
    write_onnx(network, (255 * torch.rand(1, 1, 64, 96),), shapes, folder / DETECTOR_FILE)
    check_parity(network, folder / DETECTOR_FILE, (255 * torch.rand(1, 1, 160, 32),))
    if recipe.export.int8:
        sources = (load_tiles(recipe, name, _EXAMPLES) for name in recipe.detector.pools)
        tiles = (tile["grey"] for source in sources for tile in source[:: len(source) // _EXAMPLES + 1])
        quantize(folder / DETECTOR_FILE, (tile.astype(np.float32)[None, None] for tile in tiles), exact_convolutions=1)
    write_weights(network.state_dict(), folder / "detector.safetensors")


def export_model(recipe: Recipe, folder: Path) -> None:
    """Nothing in `folder` changes unless every network agrees with PyTorch at sizes other than the traced ones.

    Where the recipe trains no detector, spotter, gate or judge of inks, the model gets the shipped one.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for shipped in (DETECTOR_FILE, GATE_FILE, INKS_FILE):
            shutil.copyfile(WEIGHTS / shipped, scratch / shipped)
        _export_finetuned(recipe, scratch)
        _export_context(recipe, scratch)
        if recipe.detector.pools:
            _export_detector(recipe, scratch)
        if recipe.spotter.pools:
            export_spotter(recipe, scratch / SPOTTER_FILE)
        build_catalogue(recipe, scratch)
        if recipe.gate.pages:
            train_gate(recipe, scratch)
        if recipe.inks.pages:
            train_inks(recipe, scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for file in scratch.iterdir():
            write_atomically(folder / file.name, file.read_bytes())
