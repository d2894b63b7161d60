"""How large an input may be. Each limit is checked before anything is decoded."""

from inkstyle.errors import InputError

MAX_BYTES = 8 * 2**30
MAX_PAGES = 10_000
MAX_PIXELS = 85_000_000  # A3 at 600 dpi is 70 million, and Pillow starts to warn at 89 million
MAX_EMBEDDED_PIXELS = 4 * MAX_PIXELS  # an image in a PDF is scaled down as it is drawn, so it may be finer


def check_bytes(size: int, limit: int) -> None:
    if size == 0:
        raise InputError("the file is empty")
    if size > limit:
        raise InputError(f"{size:,} bytes is over the limit of {limit:,}; split the file")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"more pages than the limit of {MAX_PAGES:,}; split the file")


def check_pixels(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    if width < 1 or height < 1:
        raise InputError("the image has no pixels")
    if width * height > limit:
        raise InputError(f"{width} x {height} pixels is over the limit of {limit:,}; use a lower resolution")
