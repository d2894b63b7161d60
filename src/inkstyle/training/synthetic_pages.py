"""The source of composed pages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from inkstyle.errors import InputError
from inkstyle.scanner import Device, draw_device
from inkstyle.training.cutting import cut_sheet
from inkstyle.training.labels import Sheet
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import any_kind
from inkstyle.training.synth.compose import Composer, Workshop
from inkstyle.training.synth.faces import load_families
from inkstyle.training.synth.handwriting import Handwriting
from inkstyle.training.synth.text import Vocabulary
from inkstyle.training.synth.typefaces import TypeCase


class SyntheticPages:
    def __init__(self, recipe: PoolRecipe, fonts: Path) -> None:
        self.recipe = recipe
        families = [family for family in load_families(fonts) if family.held_out == recipe.held_out_fonts]
        if not families:
            raise InputError(f"{fonts}: there are no font families for this pool")
        handwriting = Handwriting(Path(recipe.handwriting)) if recipe.handwriting else None
        self.workshop = Workshop(TypeCase(fonts, families, recipe.common_fonts), Vocabulary(fonts), handwriting)

    def __len__(self) -> int:
        return self.recipe.pages

    def compose(
        self, rng: np.random.Generator, native_dpi: float | None = None, old: bool = False, lone_signs: float = 0.3
    ) -> Sheet:
        mode = "RGB" if self.recipe.color else "L"
        return Composer(self.workshop, mode, Random(int(rng.integers(2**62))), native_dpi, old).compose(lone_signs)

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        return [cut_sheet(sheet, device, rng) for sheet, device in self.sheets(index, rng)]

    def sheets(self, index: int, rng: np.random.Generator) -> Iterator[tuple[Sheet, Device]]:
        kind = any_kind(self.recipe, rng)
        device = draw_device(kind, rng)
        native = kind in ("print", "screen") and not device.spread and rng.random() < 0.7
        old = kind == "worn" and rng.random() < 0.6
        sheet = self.compose(rng, device.dpi if native else None, old)
        yield sheet, replace(device, spread=device.spread / 2) if old else device
