"""Real layouts with exact labels: born-digital pages, printed through the simulated devices."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inkstyle.clones import known_name, name_key
from inkstyle.pages import naming
from inkstyle.pages.pdf import open_pdf
from inkstyle.pdf import Glyph, read_glyphs
from inkstyle.scanner import Device, draw_device
from inkstyle.style.attributes import FLAGS
from inkstyle.training.cutting import cut_sheet
from inkstyle.training.labels import CHARACTER, UNKNOWN, Sheet
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.redline import redline
from inkstyle.training.sources import any_kind, list_files
from inkstyle.training.synth.faces import load_families

_REDLINED = 0.25  # real documents hold too few struck words to learn from
_MOST_PIXELS = 8e6  # a poster would otherwise cost as much as a hundred pages


def _flag(glyph: Glyph, name: str) -> int:
    if name in ("super", "sub"):
        return UNKNOWN if "script" in glyph.unknown else int(glyph.style.script == name)
    return UNKNOWN if name.removeprefix("double_") in glyph.unknown else int(getattr(glyph.style, name))


def pdfs_of(recipe: PoolRecipe) -> list[Path | zipfile.Path]:
    """The files of the recipe's split."""
    return [
        file
        for file in list_files(recipe, ".pdf")
        if recipe.split in ("all", "train" if zlib.crc32(file.name.encode()) % 10 else "validation")
    ]


class PrintedPdfs:
    def __init__(self, recipe: PoolRecipe, fonts: Path, name_any_font: bool = False) -> None:
        """Without `name_any_font`, a font that we have never heard of is unlabelled: it may be a known one renamed."""
        self.recipe, self.name_any_font = recipe, name_any_font
        self.families = {name_key(family.name): family for family in load_families(fonts)}
        self.pages: list[tuple[bytes, int]] = []
        for file in pdfs_of(recipe):
            data = file.read_bytes()
            with naming(Path(file.name)), open_pdf(data) as pdf:
                self.pages += [(data, number) for number in range(len(pdf))]

    def __len__(self) -> int:
        return len(self.pages)

    def _family(self, glyph: Glyph) -> str | None:
        if glyph.style.font is None or "font" in glyph.unknown:
            return None
        name = known_name(glyph.style.font)
        if family := self.families.get(name_key(name)):
            return None if family.held_out else family.name
        return name if glyph.style.font_class or self.name_any_font else None

    def _row(self, glyph: Glyph, starts_word: bool, fonts: dict[str, int]) -> tuple[object, ...]:
        style, family = glyph.style, self._family(glyph)
        size = 0 if "size" in glyph.unknown else style.size or 0
        return (
            UNKNOWN if "text" in glyph.unknown else ord(glyph.text[0]),
            glyph.box,
            glyph.baseline,
            size,
            size,
            fonts.setdefault(family, len(fonts)) if family else UNKNOWN,
            tuple(bytes.fromhex(style.color[1:])),
            tuple(bytes.fromhex(style.background[1:])),
            [_flag(glyph, name) for name in FLAGS],
            starts_word,
        )

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        return [cut_sheet(sheet, device, rng) for sheet, device in self.sheets(index, rng)]

    def sheets(self, index: int, rng: np.random.Generator) -> Iterator[tuple[Sheet, Device]]:
        """Each copy of a page, and the device that it is rendered for."""
        data, number = self.pages[index]
        fonts: dict[str, int] = {}
        with open_pdf(data) as pdf:
            page = pdf[number]
            lines = [
                np.array([self._row(glyph, i == 0, fonts) for word in line for i, glyph in enumerate(word)], CHARACTER)
                for line in read_glyphs(page)
            ]
            for _ in range(self.recipe.copies if lines else 0):
                device = draw_device(any_kind(self.recipe, rng), rng)
                scale = max(device.dpi, 220 if device.spread else 0) / 72
                if page.get_width() * page.get_height() * scale**2 > _MOST_PIXELS:
                    continue
                bitmap = page.render(scale=scale, rev_byteorder=True, grayscale=not self.recipe.color)
                stretch = np.array([bitmap.width / page.get_width(), bitmap.height / page.get_height()])
                scaled = [rows.copy() for rows in lines]
                for rows in scaled:
                    rows["box"] *= np.tile(stretch, 2)
                    rows["baseline"] *= stretch[1]
                    rows["em"] *= stretch[1]
                sheet = Sheet(bitmap.to_numpy().squeeze(), scale * 72, scaled, list(fonts))
                if rng.random() < _REDLINED:
                    redline(sheet, rng)
                yield sheet, device
