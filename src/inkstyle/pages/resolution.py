"""Which resolutions to believe. Programs that do not know one write 72 or 96 dpi anyway."""

from inkstyle.errors import UsageError

MIN_DPI, MAX_DPI = 10, 4800
UNKNOWN_DPI = 72
SCREEN_DPI = 96
SCREEN_WIDTH, SCREEN_HEIGHT = 2560, 1600  # larger screens are scaled, so 96 dpi is not true of them either


def check_dpi(dpi: float | None) -> None:
    if dpi is not None and not MIN_DPI <= dpi <= MAX_DPI:
        raise UsageError(f"dpi must be from {MIN_DPI} to {MAX_DPI}, not {dpi:g}")


def believable_dpi(stated: float, width: int, height: int) -> float | None:
    """`stated`, unless it is a default that says nothing about an image of this size."""
    if not UNKNOWN_DPI + 0.5 < stated <= MAX_DPI:
        return None
    if round(stated) == SCREEN_DPI and not _could_be_a_screenshot(width, height):
        return None
    return round(stated, 1)  # PNG and BMP count whole pixels a metre, which turns 300 into 299.9994


def _could_be_a_screenshot(width: int, height: int) -> bool:
    scrolled = height > 2 * width
    return width <= SCREEN_WIDTH and (height <= SCREEN_HEIGHT or scrolled)
