"""Spans as Word's runs, which may be tracked changes."""

from itertools import count

from inkstyle.document import Style
from inkstyle.formats.docx.changes import Change, Changes
from inkstyle.formats.docx.markup import Element, text_element, w
from inkstyle.formats.docx.styles import run_properties
from inkstyle.formats.spans import Span, text_of

_AUTHOR = "Inkstyle"


class Runs:
    def __init__(self, changes: Changes | None) -> None:
        self._changes = changes
        self._ids = count(1)
        self._moves: dict[str, str] = {}

    def of(self, spans: list[Span], inherited: Style, is_heading: bool = False) -> list[Element]:
        if not self._changes:
            return _runs(spans, inherited, "t")
        elements = []
        for change, same in self._changes.stretches(spans, is_heading):
            runs = _runs(same, inherited, "delText" if change == "del" else "t")
            elements += self._tracked(change, runs, text_of(same)) if change else runs
        return elements

    def paragraph_mark(self, spans: list[Span], is_heading: bool) -> Element | None:
        """If all of a paragraph is deleted or inserted, so is its end. Otherwise an empty line would be left."""
        stretches = self._changes.stretches(spans, is_heading) if self._changes else ()
        changes = {change for change, same in stretches if text_of(same).strip()}
        for mark, wanted in (("del", {"del", "moveFrom"}), ("ins", {"ins", "moveTo"})):
            if changes and changes <= wanted:
                return w(mark, id=next(self._ids), author=_AUTHOR)
        return None

    def _tracked(self, change: Change, runs: list[Element], text: str) -> list[Element]:
        tracked = w(change, *runs, id=next(self._ids), author=_AUTHOR)
        if change in ("del", "ins"):
            return [tracked]
        name, number = self._moves.setdefault(text, f"move{len(self._moves) + 1}"), next(self._ids)
        start = w(f"{change}RangeStart", id=number, author=_AUTHOR, date="1970-01-01T00:00:00Z", name=name)
        return [start, tracked, w(f"{change}RangeEnd", id=number)]


def _runs(spans: list[Span], inherited: Style, tag: str) -> list[Element]:
    return [w("r", run_properties(span.style, inherited), text_element(span.text, tag)) for span in spans]
