"""Fonts that no package holds, rebuilt from the training PDFs."""

from inkstyle.fonts.from_pdf import collect_outlines
from inkstyle.training.printed_pdfs import pdfs_of
from inkstyle.training.recipe import Recipe
from inkstyle.training.synth.faces import FROM_PDFS
from inkstyle.training.synth.popularity import POPULARITY

_FEWEST_SMALL_LETTERS, _FEWEST_IF_COMMON = 20, 11


def rebuild_pdf_fonts(recipe: Recipe) -> None:
    pools = [pool for pool in recipe.pools.values() if pool.source == "pdfs" and pool.split == "train"]
    (recipe.fonts / FROM_PDFS).mkdir(parents=True, exist_ok=True)
    for face in collect_outlines(file.read_bytes() for pool in pools for file in pdfs_of(pool)):
        small_letters = sum(ord("a") <= code <= ord("z") for code in face.glyphs)
        if small_letters >= (_FEWEST_IF_COMMON if face.family in POPULARITY else _FEWEST_SMALL_LETTERS):
            name = "".join(filter(str.isalnum, face.family + face.style))
            (recipe.fonts / FROM_PDFS / f"{name}.otf").write_bytes(face.to_font_file())
