"""Files, bytes, images and arrays as pages of pixels, the way a viewer shows them."""

from collections.abc import Generator, Iterable
from contextlib import closing
from io import IOBase

import numpy as np
from PIL import Image

from inkstyle.errors import InputError
from inkstyle.pages.image_file import ImagePages
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.pdf import PdfPages, is_pdf
from inkstyle.pages.raster import PageInMemory
from inkstyle.pages.resolution import check_dpi
from inkstyle.pages.source import Source, name_of, naming, path_of

__all__ = ["SUFFIXES", "PageImage", "Pages", "Source", "name_of", "naming", "open_pages", "open_source", "path_of"]

SUFFIXES = set(".pdf .png .jpg .jpeg .tif .tiff .webp .bmp .jp2 .j2k .heic .heif .gif .pbm .pgm .ppm .pnm".split())  # noqa: SIM905
type Pages = PdfPages | ImagePages | PageInMemory


def open_source(source: Source, password: str | None = None) -> Pages:
    """The pages of `source`, counted but not decoded. The caller closes them, and names the source in errors."""
    if isinstance(source, Image.Image | np.ndarray):
        return PageInMemory(source)
    if isinstance(source, IOBase):
        raise InputError("an open file is no source; give its path, or the bytes that `.read()` returns")
    return PdfPages(source, password) if is_pdf(source) else ImagePages(source)


def open_pages(
    source: Source, dpi: float | None = None, password: str | None = None, numbers: Iterable[int] | None = None
) -> Generator[PageImage]:
    """The pages of `source`, or those of `numbers`, each decoded when it is asked for.

    `dpi` replaces the resolution that an image states, and is the resolution at which a PDF is rendered.
    """
    check_dpi(dpi)
    with naming(source):
        pages = open_source(source, password)
    with closing(pages):
        for number in range(1, pages.count + 1) if numbers is None else numbers:
            with naming(source, number if pages.count > 1 else None):
                page = pages.load(number, dpi)
            yield page
