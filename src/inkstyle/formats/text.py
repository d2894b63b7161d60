"""Plain text: one line a paragraph, and tabs between cells."""

from collections.abc import Iterator

from inkstyle.formats.flow import Flow, Passage, cell_spans, table_rows
from inkstyle.formats.spans import marked_text
from inkstyle.formats.writing import Options, Result


def write(result: Result, options: Options) -> Iterator[bytes]:
    previous = None
    for passage in Flow(result, options.struck):
        if text := _text(passage):
            kind = passage.block.kind
            gap = "\n" if previous and not (kind == previous and kind in ("row", "list_item")) else ""
            yield f"{gap}{text}\n".encode()
            previous = kind


def _text(passage: Passage) -> str:
    if passage.block.table:
        return "\n".join("\t".join(marked_text(cell_spans(cell)) for cell in row) for row in table_rows(passage))
    text = "\t".join(map(marked_text, passage.cells))
    if not passage.marker:
        return text
    indent = "  " * ((passage.block.level or 1) - 1)
    return f"{indent}{marked_text(passage.marker)} {text}".rstrip()
