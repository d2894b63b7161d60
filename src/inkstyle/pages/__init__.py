"""Files, bytes, images and arrays as pages of pixels, the way a viewer shows them."""

from collections.abc import Generator
from contextlib import closing

import numpy as np
from PIL import Image

from inkstyle.pages.image_file import ImagePages
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.pdf import PdfPages, is_pdf
from inkstyle.pages.raster import page_from_array, page_from_image
from inkstyle.pages.resolution import check_dpi
from inkstyle.pages.source import File, Source, name_of, naming, path_of

__all__ = ["PageImage", "Source", "count_pages", "name_of", "naming", "open_pages", "path_of"]


def open_pages(source: Source, dpi: float | None = None) -> Generator[PageImage, None, None]:
    """The pages of `source`, each decoded when it is asked for.

    `dpi` replaces the resolution that an image states, and is the resolution at which a PDF is rendered.
    """
    check_dpi(dpi)
    if isinstance(source, Image.Image | np.ndarray):
        with naming(source):
            page = page_from_array(source, dpi) if isinstance(source, np.ndarray) else page_from_image(source, 1, dpi)
        yield page
        return
    with closing(_open_file(source)) as pages:
        for number in range(1, pages.count + 1):
            with naming(source, number if pages.count > 1 else None):
                page = pages.load(number, dpi)
            yield page


def count_pages(source: Source) -> int:
    """The number of pages in `source`, found without decoding any."""
    if isinstance(source, Image.Image | np.ndarray):
        return 1
    with closing(_open_file(source)) as pages:
        return pages.count


def _open_file(file: File) -> PdfPages | ImagePages:
    with naming(file):
        if not is_pdf(file):
            return ImagePages(file)
    return PdfPages(file)
