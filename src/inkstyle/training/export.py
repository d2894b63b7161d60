"""Writing a trained model as the folder that reading loads."""

import logging
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.export import Dim

from inkstyle.document import FontClass
from inkstyle.errors import OutputError
from inkstyle.files import write_atomically
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.lines.strips import HEIGHT, WIDTH_STEP
from inkstyle.pdf.families import class_of
from inkstyle.runtime import Network
from inkstyle.style.attributes import PLACES
from inkstyle.style.model import CONTEXT_FILE, FONTS_FILE, LINE_FILE, MODEL_FORMAT
from inkstyle.training.context.network import PageContext
from inkstyle.training.loop import load_checkpoint, load_part
from inkstyle.training.recipe import Recipe
from inkstyle.training.synth.faces import load_families
from inkstyle.training.taco.finetune import load_finetuned
from inkstyle.training.taco.model import Inference, LineModel
from inkstyle.training.taco.stored import save_weights


def _write_onnx(network: nn.Module, example: tuple[Tensor, ...], shapes: Any, path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's own deprecations
        program = torch.onnx.export(network.eval(), example, dynamic_shapes=shapes, dynamo=True, verbose=False)
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that exported it
    onnx.helper.set_model_props(model, {"inkstyle_format": MODEL_FORMAT})
    onnx.save(model, path)


@torch.no_grad()
def check_parity(network: nn.Module, path: Path, inputs: tuple[Tensor, ...]) -> None:
    """Raise an error unless the ONNX file computes what `network` does."""
    exported = Network(path)(*(tensor.numpy() for tensor in inputs))
    for expected, found in zip(network.eval()(*inputs), exported, strict=True):
        if expected.shape != found.shape or not np.allclose(expected.numpy(), found, rtol=2e-3, atol=2e-3):
            raise OutputError(f"{path.name}: ONNX and PyTorch disagree")


def line_example(width: int) -> tuple[Tensor]:
    return (torch.rand(1, 1, HEIGHT, width, generator=torch.Generator().manual_seed(width)),)


def context_example(context: PageContext, count: int) -> tuple[Tensor, Tensor, Tensor]:
    generator = torch.Generator().manual_seed(count)
    places = torch.rand(1, count, len(PLACES), generator=generator) * torch.tensor([500, 500, 500, 0.3, 0, 1])
    places[..., 1] = places[..., 0] + 40
    places[..., 4] = torch.arange(count) // 5
    return 0.3 * torch.randn(1, count, sum(context.parts), generator=generator), places, torch.ones(1, count)


def _catalogue(model: LineModel, fonts: list[str], folder: Path) -> Catalogue:
    measured = {family.name: cast(FontClass, family.font_class) for family in load_families(folder)}
    classes = [class_of(name) or measured.get(name, "sans") for name in fonts]
    return Catalogue(fonts, classes, model.font.scaled_prototypes().detach().numpy(), model.font.prior.detach().numpy())


def _warn_of_stale_context(model: LineModel, checkpoint: Path) -> None:
    """The context's checkpoint keeps the font head of the line model that it was trained on."""
    if not torch.equal(load_checkpoint(checkpoint)["state_dict"]["font.embed.weight"], model.font.embed.weight):
        print(f"{checkpoint}: trained on another line model; delete it and train the context again", file=sys.stderr)


def export_model(recipe: Recipe, folder: Path) -> None:
    """Nothing in `folder` changes unless both networks agree with PyTorch at sizes other than the traced ones."""
    model, fonts = load_finetuned(recipe)
    line, context = Inference(model.to(memory_format=torch.contiguous_format)), PageContext(recipe.encoder)  # type: ignore[call-overload]
    load_part(context, recipe.checkpoint("context"), "context")
    _warn_of_stale_context(model, recipe.checkpoint("context"))
    with tempfile.TemporaryDirectory() as name:
        scratch, words = Path(name), {1: Dim("words")}
        _write_onnx(line, line_example(256), ({3: WIDTH_STEP * Dim("steps")},), scratch / LINE_FILE)
        _write_onnx(context, context_example(context, 9), (words,) * 3, scratch / CONTEXT_FILE)
        for size in (1, 37):
            check_parity(line, scratch / LINE_FILE, line_example(size * WIDTH_STEP))
            check_parity(context, scratch / CONTEXT_FILE, context_example(context, size))
        _catalogue(model, fonts, recipe.fonts).save(scratch / FONTS_FILE)
        save_weights(model, fonts, scratch / "line.safetensors")
        (scratch / "context.safetensors").write_bytes(save(context.state_dict()))
        folder.mkdir(parents=True, exist_ok=True)
        for file in scratch.iterdir():
            write_atomically(folder / file.name, file.read_bytes())
