"""A page with its styles drawn over it, and a legend below."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from inkstyle.document import Document, Page, Run, Style
from inkstyle.errors import InputError
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import at_least_one_page
from inkstyle.formats.writing import Options, Result
from inkstyle.origin import Origin
from inkstyle.pages import open_pages
from inkstyle.pages.limits import check_pixels

PREVIEW_SIDE = 1400
_NARROWEST = 480  # that the legend needs
_PLAIN = "#8c8c8c"


class _Mark(NamedTuple):
    name: str
    color: str
    applies: Callable[[Style], bool]


def _is_colorful(color: str) -> bool:
    channels = bytes.fromhex(color[1:])
    return max(channels) - min(channels) > 48


_MARKS = (
    _Mark("struck", "#e00000", lambda style: style.strike),
    _Mark("bold", "#0060e0", lambda style: style.bold),
    _Mark("italic", "#00a040", lambda style: style.italic),
    _Mark("underlined", "#ff9000", lambda style: style.underline),
    _Mark("raised or lowered", "#a020e0", lambda style: style.script != "normal"),
    _Mark("small capitals", "#00b0c0", lambda style: style.small_caps),
    _Mark("handwritten", "#805020", lambda style: style.handwritten),
    _Mark("in colour", "#90a800", lambda style: _is_colorful(style.color) or _is_colorful(style.background)),
)


def write(result: Result, options: Options) -> Iterator[bytes]:
    """Struck words are on the page, so they are marked whatever `struck` says."""
    yield _encoded(_overlay(at_least_one_page(result)[0], result.origin))


def preview(document: Document) -> bytes | None:
    """The first page's overlay, at a size for a screen."""
    if not document.pages:
        return None
    try:
        image = _overlay(document.pages[0], document.origin)
    except InputError:  # the source has gone
        image = _overlay(document.pages[0], Origin())
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    return _encoded(image)


def _overlay(page: Page, origin: Origin) -> Image.Image:
    check_pixels(page.width, page.height)
    runs = [run for word in page.words for run in word.parts]
    image = _redrawn(page, runs) if origin.source is None else _scan(page, origin)
    draw = ImageDraw.Draw(image, "RGBA")
    pen = max(round(max(image.size) / 1100), 1)
    for run in runs:
        x0, y0, x1, y1 = run.box
        x1, y1 = max(x0, x1), max(y0, y1)
        colors = [mark.color for mark in _MARKS if mark.applies(run.style)]
        if not colors:
            draw.rectangle((x0, y0, x1, y1), outline=_PLAIN, width=-(-2 * pen // 3))
        for ring, color in enumerate(colors, 1):
            box = (x0 - ring * pen, y0 - ring * pen, x1 + ring * pen, y1 + ring * pen)
            draw.rectangle(box, fill=f"{color}28" if ring == 1 else None, outline=color, width=pen)
    legend = _legend(page, max(page.width, _NARROWEST))
    sheet = Image.new("RGB", (legend.width, page.height + legend.height), "white")
    sheet.paste(image)
    sheet.paste(legend, (0, page.height))
    return sheet


def _scan(page: Page, origin: Origin) -> Image.Image:
    assert origin.source is not None
    with closing(open_pages(origin.source, origin.dpi, origin.password, [page.number])) as pages:
        return Image.fromarray(next(pages).pixels).resize((page.width, page.height))


def _redrawn(page: Page, runs: list[Run]) -> Image.Image:
    """A result that was loaded from JSON has no pixels, so its words are set in their boxes."""
    image = Image.new("RGB", (page.width, page.height), "white")
    for run in runs:
        text, (x0, y0, x1, y1) = printable(run.text)[:200], run.box
        mask = Image.new("L", (round(_font(32).getlength(text)) + 8, 56))
        ImageDraw.Draw(mask).text((4, 4), text, 255, _font(32))
        if (ink := mask.getbbox()) and 0 < x1 - x0 <= page.width and 0 < y1 - y0 <= page.height:
            image.paste(run.style.background, run.box)
            image.paste(
                run.style.color, run.box, mask.crop(ink).rotate(page.rotation, expand=True).resize((x1 - x0, y1 - y0))
            )
    return image


def _legend(page: Page, width: int) -> Image.Image:
    """Each mark with the number of words that have it, and then the commonest fonts."""
    styles = [[run.style for run in word.parts] for word in page.words]
    counts = {mark: sum(any(map(mark.applies, each)) for each in styles) for mark in _MARKS}
    plain = sum(not any(mark.applies(style) for mark in _MARKS for style in each) for each in styles)
    entries: list[tuple[str | None, str]] = [(mark.color, f"{mark.name}: {count}") for mark, count in counts.items()]
    entries.append((_PLAIN, f"plain: {plain}"))
    fonts = Counter((word.style.font, word.style.size or 0) for word in page.words if word.style.font)
    entries += [(None, f"{printable(font or '')} {size:g} pt: {count}") for (font, size), count in fonts.most_common(4)]
    size = max(round(width / 80), 12)
    font, x, y = _font(size), size, size
    placed: list[tuple[str | None, str, int, int]] = []
    for color, text in entries:
        length = round(font.getlength(text)) + (3 if color else 2) * size
        if x > size and (x + length > width or (not color and placed[-1][0])):
            x, y = size, y + 2 * size
        placed.append((color, text, x, y))
        x += length
    legend = Image.new("RGB", (width, y + 2 * size), "#f2f2f2")
    draw = ImageDraw.Draw(legend, "RGBA")
    for color, text, x, y in placed:
        if color:
            draw.rectangle((x, y, x + size, y + size), fill=f"{color}50", outline=color, width=max(size // 8, 1))
        draw.text((x + (1.4 * size if color else 0), y + size / 2), text, "black", font, anchor="lm")
    return legend


@lru_cache(maxsize=8)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _encoded(image: Image.Image) -> bytes:
    buffer, about = BytesIO(), PngInfo()
    about.add_text("Software", "Inkstyle")
    image.save(buffer, "PNG", compress_level=1, pnginfo=about)
    return buffer.getvalue()
