"""Training the generator and the discriminator together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkstyle.runtime import WEIGHTS
from inkstyle.training import optimizers
from inkstyle.training.fontgen.discriminator import TOGETHER, Discriminator
from inkstyle.training.fontgen.generator import Generator, signed
from inkstyle.training.fontgen.glyphs import CHARACTERS, REQUIRED, GlyphSet, as_sample, most_ordinary, set_text, worn
from inkstyle.training.loop import Batch, Stage, fastest_precision, fit
from inkstyle.training.recipe import StageRecipe

SAMPLE_WIDTH = 256
_RECONSTRUCTION, _CONTENT, _OFFSET, _PENALTY = 0.1, 0.1, 0.5, 10.0  # DG-Font's weights, beside 1 for the adversary
_POSE, _ADVANCE = 60.0, 10.0
_BLUR = 6  # pixels, so that a stroke finds the true one from afar
_DISCRIMINATOR_RATE = 2e-4
_LETTER_ODDS = np.array([4.0 if sign in REQUIRED else 1.0 for sign in CHARACTERS])
_PROSE = list("eeeeeetttaaaooiiinnnsssrrhhlldcumfpgwybvkx     ")


@dataclass(frozen=True)
class FontgenRecipe(StageRecipe):
    """A batch counts fonts, with `TOGETHER` letters each."""

    checkpoint_every: int = 200
    width: int = 16
    paired: float = 30.0  # the weight of L1 against the true letter. DG-Font has none: it is made for unpaired data
    encoder: Path | None = WEIGHTS  # for the discriminator; None for random weights


def _sample_text(rng: np.random.Generator) -> str:
    signs = list(REQUIRED[26:52]) if (kind := rng.random()) < 0.1 else list(REQUIRED) if kind < 0.3 else _PROSE
    return "".join([rng.choice(list(REQUIRED[:52])), *rng.choice(signs, rng.integers(3, 14))])


def draw_batch(sets: Sequence[GlyphSet], known: np.ndarray, count: int, rng: np.random.Generator) -> Batch:
    """`known` marks the characters that the content face has."""
    fonts, letters, samples = rng.integers(len(sets), size=count).tolist(), [], []
    for glyphs in (sets[font] for font in fonts):
        odds = _LETTER_ODDS * known * (glyphs.advances > 0)
        letters.append(rng.choice(len(odds), TOGETHER, replace=False, p=odds / odds.sum()))
        samples.append(as_sample(worn(set_text(glyphs, _sample_text(rng)), rng), SAMPLE_WIDTH))
    pairs = [(sets[font], chosen) for font, chosen in zip(fonts, letters, strict=True)]
    batch = {
        "fonts": np.array(fonts),
        "letters": np.concatenate(letters),
        "samples": np.array(samples)[:, None],
        "squares": np.concatenate([glyphs.squares[chosen] for glyphs, chosen in pairs]),
        "advances": np.concatenate([glyphs.advances[chosen] for glyphs, chosen in pairs]),
    }
    return {name: torch.from_numpy(values) for name, values in batch.items()}


class Contest(Stage):
    """Both networks step at once, each on its own part of the loss."""

    def __init__(self, fonts: int, settings: FontgenRecipe) -> None:
        super().__init__()
        self.generator, self.discriminator, self.settings = Generator(settings.width), Discriminator(fonts), settings

    def _judging(self, real: Tensor, drawn: Tensor, fonts: Tensor) -> Tensor:
        real = real.detach().requires_grad_()
        for_real, for_drawn = self.discriminator(real, fonts), self.discriminator(drawn.detach(), fonts)
        (slope,) = torch.autograd.grad(for_real.sum(), real, create_graph=True)
        hinge: Tensor = (1 - for_real).relu().mean() + (1 + for_drawn).relu().mean()
        return hinge + _PENALTY * slope.square().flatten(1).sum(1).mean()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        generator, letters, real = self.generator, batch["letters"], signed(batch["squares"])
        styles, count = generator.style(batch["samples"]), len(real)
        each_style, own = styles.repeat_interleave(TOGETHER, 0), real[::TOGETHER]
        source = generator.source(letters, each_style)
        pose = functional.avg_pool2d(source - real, _BLUR, 2).square().mean().sqrt()
        content = generator.content(torch.cat([source.detach(), own]))
        images, offset = generator.draw(content, torch.cat([each_style, styles]))
        drawn, redrawn = images[:count], images[count:]
        self.discriminator.requires_grad_(False)
        adversary = -self.discriminator(drawn, batch["fonts"]).mean()
        self.discriminator.requires_grad_(True)
        kept = functional.l1_loss(generator.content(drawn[::TOGETHER])[-1], content[-1][:count:TOGETHER])
        paired, judging = functional.l1_loss(drawn, real), self._judging(real, drawn, batch["fonts"])
        advance = functional.l1_loss(generator.advance(letters, each_style).log(), batch["advances"].log())
        loss = adversary + _RECONSTRUCTION * functional.l1_loss(redrawn, own) + _CONTENT * kept + _OFFSET * offset
        loss = loss + self.settings.paired * paired + _POSE * pose + _ADVANCE * advance + judging
        return {"loss": loss, "l1": paired.detach() / 2, "adversary": adversary.detach(), "judging": judging.detach()}

    def configure_optimizers(self) -> Any:
        generator = self.generator
        hidden = torch.nn.ModuleList(
            [generator.style_of, generator.content_blocks, generator.style_blocks, generator.up]
        )
        rival = {"params": list(self.discriminator.parameters()), "lr": _DISCRIMINATOR_RATE, "betas": (0.5, 0.99)}
        return optimizers.configure(generator, hidden, self.settings, rival)


def train_generator(sets: Sequence[GlyphSet], settings: FontgenRecipe, checkpoint: Path) -> Generator:
    settings, ordinary = replace(settings, precision=fastest_precision()), most_ordinary(sets)
    torch.manual_seed(settings.seed)
    stage, known = Contest(len(sets), settings), ordinary.advances > 0
    stage.generator.squares, stage.generator.advances = map(torch.from_numpy, (ordinary.squares, ordinary.advances))
    examples = draw_batch(sets, known, 64, np.random.default_rng(0))["squares"]
    stage.discriminator.start_from(settings.encoder, signed(examples))
    fit(stage, lambda rng: draw_batch(sets, known, settings.batch, rng), settings, checkpoint)
    return stage.generator.eval()
