"""Words that another OCR engine found, laid over our page image."""

from pathlib import Path

from inkstyle.document import Line, Page, Word
from inkstyle.errors import InputError
from inkstyle.formats.hocr import read_hocr
from inkstyle.pages import PageImage
from inkstyle.pages.source import FilePath

SUFFIXES = (".hocr", ".html", ".htm", ".xhtml", ".xml")
SHAPE_TOLERANCE = 0.02
MAX_SHARE_OUTSIDE = 0.25


def load_words(path: FilePath) -> list[Page]:
    """The pages of an OCR result, in its own coordinates."""
    return read_hocr(path)


def find_words(words: FilePath, source: FilePath) -> Path:
    """`words` itself if it is a file. In a folder, the file named after `source`, which may not exist."""
    if not Path(words).is_dir():
        return Path(words)
    name, stem = Path(source).name, Path(source).stem
    candidates = (Path(words, start + suffix) for start in (name, stem) for suffix in SUFFIXES)
    return next(filter(Path.is_file, candidates), Path(words, stem + SUFFIXES[0]))


def fit_words(given: Page, image: PageImage) -> list[Line]:
    """The lines of `given` in the pixels of `image`, with every box inside it and at least a pixel in size."""
    across, down = _scale(given, image)
    lines = []
    for line in given.lines:
        if words := [fitted for word in line.words if (fitted := _fit_word(word, across, down, image))]:
            lines.append(Line(words=words, baseline=[(round(x * across), round(y * down)) for x, y in line.baseline]))
    total = len(given.words)
    outside = total - sum(len(line.words) for line in lines)
    if outside > MAX_SHARE_OUTSIDE * total:
        raise InputError(f"{outside} of the {total} given words lie outside the {image.width} x {image.height} page")
    return lines


def _scale(given: Page, image: PageImage) -> tuple[float, float]:
    if given.width <= 0 or given.height <= 0:
        return 1, 1
    across, down = image.width / given.width, image.height / given.height
    # The OCR may have seen a fax with its pixels made square, or as they are stored.
    if all(abs(down / across / aspect - 1) > SHAPE_TOLERANCE for aspect in (1, image.pixel_aspect)):
        raise InputError(
            f"the given words are for a page of {given.width} x {given.height} pixels, "
            f"which is not the shape of this one, {image.width} x {image.height}"
        )
    return across, down


def _fit_word(word: Word, across: float, down: float, image: PageImage) -> Word | None:
    x0, y0, x1, y1 = (round(value * scale) for value, scale in zip(word.box, (across, down) * 2, strict=True))
    x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
    x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, image.width), min(y1, image.height)
    return word.model_copy(update={"box": (x0, y0, x1, y1)}) if x0 < x1 and y0 < y1 else None
