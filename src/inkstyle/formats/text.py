"""Plain text: one line a paragraph, and tabs between the cells of a row."""

from collections.abc import Iterator
from itertools import groupby

from inkstyle.formats.flow import Flow, Passage, Span, text_of
from inkstyle.formats.writing import Options, Result


def write(result: Result, options: Options) -> Iterator[bytes]:
    lines: list[str] = []
    previous = None
    for passage in Flow(result, options.struck):
        kind = passage.block.kind
        if previous and not (kind == previous and kind in ("row", "list_item")):
            lines.append("")
        lines.append(_line(passage))
        previous = kind
    yield "".join(f"{line}\n" for line in lines).encode()


def _line(passage: Passage) -> str:
    text = "\t".join(map(_marked, passage.cells))
    if not passage.marker:
        return text
    indent = "  " * ((passage.block.level or 1) - 1)
    return f"{indent}{_marked(passage.marker)} {text}".rstrip()


def _marked(spans: list[Span]) -> str:
    stretches = groupby(spans, key=lambda span: span.style.strike)
    return "".join(f"[struck: {text_of(same)}]" if strike else text_of(same) for strike, same in stretches)
