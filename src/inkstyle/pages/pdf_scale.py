"""How large to render a PDF page: a scan at the resolution it was made at, anything else at 200 dpi."""

import math
from dataclasses import dataclass

import pypdfium2 as pdfium
from pypdfium2 import raw

from inkstyle.pages.limits import MAX_EMBEDDED_PIXELS, MAX_PIXELS, check_pixels
from inkstyle.pages.resolution import believable_dpi

POINTS_AN_INCH = 72
VECTOR_DPI = 200.0
MAX_SCAN_DPI = 600.0
LONGEST_PAPER = 17 * POINTS_AN_INCH  # tabloid, and a little over A3
MIN_SCAN_COVER = 0.5


@dataclass(frozen=True)
class PlacedImage:
    """An image as it lies on a page."""

    image: pdfium.PdfImage
    size: tuple[int, int]
    dpi: float
    area: float


@dataclass(frozen=True)
class Scale:
    """The size to render at, and the resolution that this gives where it is known."""

    width: int
    height: int
    dpi: float | None


def find_scan(page: pdfium.PdfPage) -> PlacedImage | None:
    """The sharpest large image of a page that is mostly images. Scanners also write bands, or layers over a tint."""
    images = [_place(image) for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not images or sum(image.area for image in images) < MIN_SCAN_COVER * math.prod(page.get_size()):
        return None
    largest = max(image.area for image in images)
    return max((image for image in images if image.area >= largest / 10), key=lambda image: image.dpi)


def choose_scale(page: pdfium.PdfPage, scan: PlacedImage | None, dpi: float | None) -> Scale:
    """`dpi` is the caller's choice, if there is one."""
    if scan is None:
        return _scale(page, dpi or _within_limit(page, VECTOR_DPI))
    has_text = _has_visible_text(page)
    native = _scale(page, _within_limit(page, scan.dpi), scan)
    if believable_dpi(scan.dpi, native.width, native.height) is None:
        # A converter that knew no resolution made each pixel a point, so the page's size in inches means nothing.
        oversize = max(page.get_size()) > LONGEST_PAPER
        if oversize or not (dpi or has_text):
            return Scale(native.width, native.height, dpi)
    wanted = max(min(scan.dpi, MAX_SCAN_DPI), VECTOR_DPI if has_text else 0)
    return _scale(page, dpi or _within_limit(page, wanted), scan)


def _place(image: pdfium.PdfImage) -> PlacedImage:
    width, height = image.get_px_size()
    check_pixels(max(width, 1), max(height, 1), MAX_EMBEDDED_PIXELS)
    matrix, form = image.get_matrix(), image.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if not across * down * width * height:
        return PlacedImage(image, (width, height), dpi=0, area=0)
    return PlacedImage(image, (width, height), POINTS_AN_INCH * max(width / across, height / down), across * down)


def _has_visible_text(page: pdfium.PdfPage) -> bool:
    """Text over a picture needs a finer rendering than the picture may have. An OCR layer is invisible."""
    modes = map(raw.FPDFTextObj_GetTextRenderMode, page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    return any(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)


def _within_limit(page: pdfium.PdfPage, dpi: float) -> float:
    return min(dpi, 0.99 * POINTS_AN_INCH * math.sqrt(MAX_PIXELS / math.prod(page.get_size())))


def _scale(page: pdfium.PdfPage, dpi: float, scan: PlacedImage | None = None) -> Scale:
    def pixels(points: float) -> int:
        """Page sizes are often rounded to whole points, so a side that is nearly the scan's is made exactly so."""
        length = points * dpi / POINTS_AN_INCH
        nearest = min(scan.size if scan else [0], key=lambda side: abs(side - length))
        return nearest if abs(nearest - length) < 0.002 * length else max(1, round(length))

    return Scale(pixels(page.get_width()), pixels(page.get_height()), round(dpi, 1))
