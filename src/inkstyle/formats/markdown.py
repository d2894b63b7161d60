"""GitHub Flavored Markdown, with HTML tags where Markdown has no syntax or its own would not parse."""

import re
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from inkstyle.document import Style, heading_level
from inkstyle.formats.flow import Flow, Passage, cell_spans, table_rows
from inkstyle.formats.spans import Span, text_of
from inkstyle.formats.writing import Options, Result
from inkstyle.layout.lists import is_bullet

_DELIMITERS = {"del": "~~", "strong": "**", "em": "*"}
_TAGS = ("del", "u", "strong", "em", "sup", "sub")
"""From the outermost to the innermost, where they cover the same text."""
_INLINE_SYNTAX = re.compile(r"[\\`*\[\]<~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_ORDERED_START = re.compile(r"^(\d+)([.)](?:\s|$))")
_DECIMAL_MARKER = re.compile(r"([1-9][0-9]*|0)([.)])")

_Tagged = tuple[str, frozenset[str]]


@dataclass
class _OpenItem:
    level: int
    marker: str


def write(result: Result, options: Options) -> Iterator[bytes]:
    open_items: list[_OpenItem] = []
    for index, passage in enumerate(Flow(result, options.struck)):
        if passage.marker:
            chunk = _list_item(passage, open_items)
        else:
            chunk = f"\n{_WRITERS.get(passage.block.kind, _paragraph)(passage)}\n"
            open_items.clear()
        yield (chunk if index else chunk.removeprefix("\n")).encode()


def _heading(passage: Passage) -> str:
    spans = passage.spans
    text = _inline(spans, without="strong" if all(span.style.bold for span in spans) else None)
    return "#" * heading_level(passage.block) + " " + re.sub(r"#$", r"\\#", text)


def _paragraph(passage: Passage) -> str:
    return _escape_start("\t".join(_inline(cell) for cell in passage.cells).strip())


def _picture(passage: Passage) -> str:
    """Markdown can only link to an image, so the picture's place is marked and its words follow."""
    return f"<!-- picture -->\n\n{_paragraph(passage)}".rstrip()


def _table(passage: Passage) -> str:
    """The first row is the head, which Markdown cannot do without. A merged cell's text is at its top left."""
    rows = [["<br>".join(_inline(cell_spans([each])) for each in cell) for cell in row] for row in table_rows(passage)]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


_WRITERS = {"heading": _heading, "picture": _picture, "table": _table}


def _list_item(passage: Passage, open_items: list[_OpenItem]) -> str:
    """One item, nested under `open_items`, which it joins."""
    level = passage.block.level or 1
    first = not open_items
    sibling = None
    while open_items and open_items[-1].level >= level:
        sibling = open_items.pop().marker
    indent = " " * sum(len(item.marker) + 1 for item in open_items)
    own = passage.plain_marker or ""
    number = _DECIMAL_MARKER.fullmatch(own)
    marker = own if number else "-"
    text = _inline(passage.spans)
    if not number and not (own and is_bullet(own)):
        text = f"{_inline(passage.marker)} {text}"
    lead = "\n" if first or not text else ""
    if number and sibling != f"{int(number[1]) - 1}{number[2]}":
        # A list that starts past 1 needs a blank line, and one that skips a number would be renumbered.
        lead = f"\n{indent}<!-- -->\n\n" if sibling and sibling != "-" else "\n" if number[1] != "1" else lead
    open_items.append(_OpenItem(level, marker))
    return f"{lead}{indent}{marker} {_escape_start(text)}".rstrip() + "\n"


def _escape_start(text: str) -> str:
    """Keep a line from opening a heading, a quotation, a list or a rule."""
    return f"\\{text}" if text.startswith(tuple("#>+-")) else _ORDERED_START.sub(r"\1\\\2", text)


def _inline(spans: list[Span], without: str | None = None) -> str:
    stretches = groupby(spans, key=lambda span: _tags(span.style) - {without})
    return _nest([(_INLINE_SYNTAX.sub(r"\\\g<0>", text_of(same)), tags) for tags, same in stretches], frozenset())


def _tags(style: Style) -> frozenset[str]:
    present = (style.strike, style.underline, style.bold, style.italic, style.script == "super", style.script == "sub")
    return frozenset(tag for tag, on in zip(_TAGS, present, strict=True) if on)


def _nest(items: list[_Tagged], applied: frozenset[str]) -> str:
    """Wrap the items in the tags not yet `applied`, the longest stretch outermost."""
    output = ""
    delimited = False
    start = 0
    while start < len(items):
        text, tags = items[start]
        ends = {tag: _stretch_end(items, start, tag) for tag in _TAGS if tag in tags - applied}
        if not ends:
            output, delimited, start = output + text, False, start + 1
            continue
        tag = max(ends, key=ends.__getitem__)
        stretch, start = items[start : ends[tag]], ends[tag]
        inner = _nest(stretch, applied | {tag})
        after = " " if start == len(items) else "<" if items[start][1] - applied else items[start][0][0]
        # Stars inside stars pair up wrongly unless each can only open or only close.
        strict = tag != "del" and any({"strong", "em"} <= tags for _, tags in stretch)
        delimited = (
            tag in _DELIMITERS
            and not delimited
            and _flanks(output[-1:] or " ", inner[0], strict)
            and _flanks(after, inner[-1], strict)
        )
        output += f"{_DELIMITERS[tag]}{inner}{_DELIMITERS[tag]}" if delimited else f"<{tag}>{inner}</{tag}>"
    return output


def _stretch_end(items: list[_Tagged], start: int, tag: str) -> int:
    return next((index for index in range(start, len(items)) if tag not in items[index][1]), len(items))


def _flanks(outside: str, inside: str, strict: bool) -> bool:
    """CommonMark's rule for whether a delimiter between two characters counts."""
    if inside.isspace():
        return False
    if outside.isspace():
        return True
    punctuation = outside in string.punctuation or unicodedata.category(outside).startswith("P")
    return punctuation and inside.isalnum() if strict else punctuation or inside.isalnum()
