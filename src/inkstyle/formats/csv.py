"""CSV: one row a word, for spreadsheets and data frames."""

import csv
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import StringIO

from inkstyle.document import Page, Struck, Style
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import shown_lines
from inkstyle.formats.writing import Options, Result

_STYLE = tuple(Style.model_fields)
_CONFIDENCE = ("text", "font", "size", "bold", "italic", "underline", "strike")
COLUMNS = (
    *("page", "block", "kind", "line", "word", "text", "x0", "y0", "x1", "y1"),
    *_STYLE,
    *("struck_text", "id"),
    *(f"{name}_confidence" for name in _CONFIDENCE),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write(result: Result, options: Options) -> Iterator[bytes]:
    yield BOM_UTF8 + _encoded([COLUMNS])  # without the mark, Excel does not take the file for UTF-8
    for page in result.pages:
        yield _encoded(_rows(page, options.struck))


def _rows(page: Page, struck: Struck) -> Iterator[list[object]]:
    for block_number, block in enumerate(page.blocks, 1):
        for line_number, line in enumerate(shown_lines(block.lines, struck), 1):
            for number, word in enumerate(line.words, 1):
                struck_text = "".join(run.text for run in word.parts if run.style.strike)
                style = dict(word.style) | {"strike": bool(struck_text)}  # so that a filter on it misses no struck part
                place = [page.number, block_number, block.kind, line_number, number]
                confidences = map(word.confidence.get, _CONFIDENCE)
                yield [*place, word.text, *word.box, *map(style.get, _STYLE), struck_text, word.id, *confidences]


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    buffer = StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return value
    # Where Excel's separator is the semicolon, what follows one starts a cell too.
    parts = printable(value).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in parts)
