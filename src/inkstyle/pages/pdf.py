"""Opening a PDF and rendering its pages."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from inkstyle.errors import InputError
from inkstyle.pages.limits import check_pages, check_pixels
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.pdf_scale import choose_scale, find_scan
from inkstyle.pages.source import File, naming, open_binary

PDFIUM_LOCK = threading.RLock()
"""PDFium is not thread-safe, even between documents. Hold this for every call into it, closing included."""

HEAD_BYTES = 1024  # viewers accept this much in front of the header
TAIL_BYTES = 2**20
INSET = 0.02  # pixels; PDFium rounds an image's edges outwards, float errors included


def is_pdf(file: File) -> bool:
    with open_binary(file) as stream:
        return b"%PDF-" in stream.read(HEAD_BYTES)


def open_pdf(file: File, password: str | None = None) -> pdfium.PdfDocument:
    """Open a path or bytes, or raise an InputError. Use as `with PDFIUM_LOCK, open_pdf(file) as pdf:`."""
    with naming(file), PDFIUM_LOCK:
        return _open(file, password)


class PdfRendering:
    """The pixel grid of a PDF page, known without rendering it, and its pixels on demand. It takes the lock itself.

    `dpi` is the caller's choice of resolution, if there is one. The attribute is None where a scan's is unknown.
    """

    def __init__(self, page: pdfium.PdfPage, number: int, dpi: float | None = None) -> None:
        self._page, self._number = page, number
        with _in_pdfium():
            self._scan = find_scan(page)
            scale = choose_scale(page, self._scan, dpi)
        self.width, self.height, self.dpi = scale.width, scale.height, scale.dpi
        check_pixels(self.width, self.height)

    def image(self, scale: float = 1.0) -> PageImage:
        """The page as a viewer shows it, `scale` times as wide and as high as the grid."""
        with _in_pdfium():
            pixels = _render(self._page, max(1, round(self.width * scale)), max(1, round(self.height * scale)))
            if self._scan and pixels.min() == pixels.max():  # PDFium draws nothing for an image that it cannot decode
                self._scan.image.get_bitmap().close()
        return PageImage(self._number, pixels, self.dpi and self.dpi * scale)


class PdfPages:
    """An open PDF. The lock is held only during each call."""

    def __init__(self, file: File, password: str | None = None) -> None:
        with PDFIUM_LOCK:
            self._pdf = _open(file, password)
            self.count = len(self._pdf)

    @contextmanager
    def page(self, number: int) -> Iterator[pdfium.PdfPage]:
        """The page, open until the block ends. The lock is not held inside."""
        with _in_pdfium():
            page = self._pdf[number - 1]
        try:
            yield page
        finally:
            with PDFIUM_LOCK:
                page.close()

    def load(self, number: int, dpi: float | None) -> PageImage:
        with self.page(number) as page:
            return PdfRendering(page, number, dpi).image()

    def close(self) -> None:
        with PDFIUM_LOCK:
            self._pdf.close()


@contextmanager
def showing_fields(page: pdfium.PdfPage) -> Iterator[Any]:
    """The handle without which PDFium draws no form field. Appearances that are left to the viewer are made."""
    callbacks = raw.FPDF_FORMFILLINFO(version=2)
    form = raw.FPDFDOC_InitFormFillEnvironment(page.pdf, callbacks)
    raw.FORM_OnAfterLoadPage(page, form)
    try:
        yield form
    finally:
        raw.FORM_OnBeforeClosePage(page, form)
        raw.FPDFDOC_ExitFormFillEnvironment(form)


@contextmanager
def _in_pdfium() -> Iterator[None]:
    try:
        with PDFIUM_LOCK:
            yield
    except pdfium.PdfiumError as error:
        raise InputError(f"the page is corrupt ({error})") from error


def _open(file: File, password: str | None) -> pdfium.PdfDocument:
    if not is_pdf(file):
        raise InputError("the file is not a PDF")
    if _is_truncated(file):
        raise InputError("the PDF is corrupt or truncated")
    pdf = _unlock(file if isinstance(file, bytes) else Path(file).absolute(), password)
    try:
        check_pages(len(pdf))
    except InputError:
        pdf.close()
        raise
    return pdf


def _unlock(file: Path | bytes, password: str | None) -> pdfium.PdfDocument:
    """One password serves a whole batch, so it must not shut out the files that open without any."""
    for attempt in (None, password) if password else (None,):
        try:
            return pdfium.PdfDocument(file, attempt)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise InputError("the PDF is encrypted by a method that is not supported") from error
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise InputError("the PDF is corrupt or has no pages") from error
    raise InputError("the password is wrong" if password else "the PDF is encrypted and needs a password (--password)")


def _is_truncated(file: File) -> bool:
    """PDFium opens some files that were cut short, and then shows blank pages for what is missing."""
    with open_binary(file) as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - TAIL_BYTES))
        tail = stream.read()
    return max(tail.rfind(b"startxref"), tail.rfind(b"%%EOF")) <= tail.rfind(b" 0 obj")


def _render(page: pdfium.PdfPage, width: int, height: int) -> NDArray[np.uint8]:
    """Not `page.render`: it rounds sizes up, and one pixel too many resamples, and so blurs, a whole scan."""
    check_pixels(width, height)
    across, down = (width - 2 * INSET) / page.get_width(), (height - 2 * INSET) / page.get_height()
    matrix, clip = raw.FS_MATRIX(across, 0, 0, down, INSET, INSET), raw.FS_RECTF(0, 0, width, height)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER)
        if raw.FPDFPage_GetAnnotCount(page):
            with showing_fields(page) as form:
                raw.FPDF_FFLDraw(form, bitmap, page, 0, 0, width, height, 0, raw.FPDF_REVERSE_BYTE_ORDER)
        return np.array(bitmap.to_numpy(), np.uint8)
