"""`inkstyle train fontgen predict`."""

import unicodedata
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from inkstyle.errors import UsageError
from inkstyle.files import Protected, write_atomically
from inkstyle.identify import most_prominent_line
from inkstyle.lines.strips import Floats, Pixels, cut_strip, grey_levels, to_ink
from inkstyle.models import Models
from inkstyle.pages import naming, open_pages
from inkstyle.settings import Settings
from inkstyle.training.fontgen.generator import Generator, load_generator
from inkstyle.training.fontgen.glyphs import CHARACTERS, SIDE, ZOOM, GlyphSet, as_sample, set_text
from inkstyle.training.fontgen.stage import SAMPLE_WIDTH

LONGEST_TEXT = 2000


def line_in(models: Models, pixels: Pixels) -> Floats:
    """The ink of a picture's most prominent line, at the size of the generator's letters."""
    course, grey = most_prominent_line(models, pixels)
    levels = grey_levels(cut_strip(grey, course).pixels, course.dark_text)
    return to_ink(cut_strip(grey, course, ZOOM).pixels, *levels).clip(0, 1)


@torch.no_grad()
def imitate(generator: Generator, line: Floats, characters: str) -> GlyphSet:
    """`characters` in the style of a line of ink."""
    places = sorted(map(CHARACTERS.index, set(characters)))
    letters = torch.tensor(places, device=generator.squares.device)
    sample = torch.from_numpy(as_sample(line, max(line.shape[1], SAMPLE_WIDTH))).to(letters.device)
    style = generator.style(sample[None, None]).expand(len(places), -1)
    images = generator.draw(generator.content(generator.source(letters, style)), style)[0]
    squares, advances = np.zeros((len(CHARACTERS), SIDE, SIDE), np.uint8), np.zeros(len(CHARACTERS), np.float32)
    squares[places] = (127.5 * (images[:, 0] + 1)).round().byte().cpu().numpy()
    advances[places] = generator.advance(letters, style).cpu().numpy()
    return GlyphSet("", "", squares, advances)


def _checked(text: str, generator: Generator) -> tuple[list[str], str]:
    """The lines of `text`, and its characters."""
    text = unicodedata.normalize("NFC", text)
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise UsageError(f"--text takes 1 to {LONGEST_TEXT} characters")
    known = {character for character, advance in zip(CHARACTERS, generator.advances, strict=True) if advance}
    if unknown := set(characters := "".join(text.split())) - known:
        raise UsageError(f"the model cannot draw {' '.join(sorted(unknown))}; it has ASCII and the letters of Latin-1")
    return text.strip().splitlines(), characters


def predict_text(sample: Path, text: str, model: Path, output: Path) -> None:
    if output.suffix.lower() != ".png":
        raise UsageError(f"{output}: the result is a PNG file, and its name must end in .png")
    Protected([sample]).check([output])
    generator = load_generator(model)
    lines, characters = _checked(text, generator)
    with closing(open_pages(sample)) as pages:
        pixels = next(pages).pixels
    with naming(sample):
        glyphs = imitate(generator, line_in(Models(Settings()), pixels), characters)
    rows = [set_text(glyphs, line) for line in lines]
    width = max(row.shape[1] for row in rows)
    sheet = np.vstack([np.pad(row, ((0, 0), (0, width - row.shape[1]))) for row in rows])
    Image.fromarray(255 - sheet).save(file := BytesIO(), "PNG")
    write_atomically(output, file.getvalue())
