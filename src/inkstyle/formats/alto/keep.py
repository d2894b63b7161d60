"""Adding styles to the user's own ALTO, within what its version allows."""

import re
from functools import cached_property

from inkstyle.document import Run, Style, Word, enclose
from inkstyle.formats.alto import read
from inkstyle.formats.alto.look import Look, look_of, position
from inkstyle.formats.keeping import Dialect, KeptPage, NewIds, as_file, remove, restyled, says
from inkstyle.formats.markup import Element, add, children, name_of
from inkstyle.formats.spans import unstruck
from inkstyle.formats.wordwise import is_partly_struck
from inkstyle.formats.writing import Options, Result

_DIALECT = Dialect("ID", read.pages_in, read.read_page, read.text_of)
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
_SECTIONS = ("Description", "Styles", "Tags")


def kept_file(result: Result, options: Options) -> bytes | None:
    root = restyled(result, options.struck, _DIALECT, _Restyler)
    return None if root is None else as_file(root)


class _Restyler:
    def __init__(self, root: Element) -> None:
        self._root, self._new_id = root, NewIds(root, "ID")
        version = re.search(r"ns-v(\d)", str(root.tag))
        self._version = int(version[1]) if version else 1
        self._style_ids: dict[tuple[Look, bool], str] = {}

    def __call__(self, kept: KeptPage) -> None:
        lines = {element.getparent() for element in kept.rows if name_of(element) == "String"}
        for element, rows in kept.rows.items():
            words = [word for row in rows for word in row]
            if name_of(element) == "TextBlock":
                for row in rows:
                    box = kept.place(enclose([word.box for word in row]))
                    self._fill(add(element, "TextLine", {"ID": self._new_id("line"), **position(box)}), row, kept)
            elif name_of(element) == "TextLine":
                self._fill(element, words, kept)
            elif name_of(element) == "String":
                self._restyle(element, words, kept)
            elif not words and read.text_of(element):
                remove(element)
        for line in lines:
            if line is not None and not children(line, "String"):
                remove(line)

    def _fill(self, line: Element, words: list[Word], kept: KeptPage) -> None:
        """Give a line without text our words."""
        if words:
            strings = children(line, "String") or [add(line, "String", {"ID": self._new_id("word")})]
            self._restyle(strings[0], words, kept)

    def _restyle(self, string: Element, words: list[Word], kept: KeptPage) -> None:
        if not words:
            _remove_with_space(string)
        elif len(words) == 1 and not is_partly_struck(words[0]) and says(read.text_of(string), words):
            self._add_style(string, words[0].style)
        else:
            self._split(string, words, kept)

    def _split(self, string: Element, words: list[Word], kept: KeptPage) -> None:
        """Make a String of each word, and of each part of a word that is partly struck. The first keeps the ID."""
        line = string.getparent()
        assert line is not None
        string[:] = []  # its glyphs and alternatives were of the whole
        for name in ("CC", "SUBS_CONTENT", "SUBS_TYPE"):
            string.attrib.pop(name, "")
        inherited = {str(name): value for name, value in string.items()}
        made: list[Element] = []
        for word in words:
            made += [add(line, "SP")] if made else []
            for run in word.parts if is_partly_struck(word) else [Run(text=word.text, box=word.box, style=word.style)]:
                made.append(add(line, "String", inherited | {"ID": self._new_id("word")}) if made else string)
                for name, value in {"CONTENT": run.text, **position(kept.place(run.box))}.items():
                    made[-1].set(name, str(value))
                self._add_style(made[-1], run.style)
        start = line.index(string) + 1
        line[start:start] = made[1:]

    def _add_style(self, string: Element, style: Style) -> None:
        """Before version 4 there is no `strikethrough`, and a tag or the style's ID has to say it."""
        is_tagged = style.strike and self._version < 4
        look = look_of(unstruck(style) if is_tagged else style)
        if (look, is_tagged) not in self._style_ids:
            id = self._style_ids[look, is_tagged] = self._new_id("strikethrough" if is_tagged else "style")
            made = add(self._styles, "TextStyle", {"ID": id, **look._asdict(), "FONTSIZE": look.FONTSIZE or 0})
            self._styles.insert(len(children(self._styles, "TextStyle")) - 1, made)  # before any ParagraphStyle
        _extend(string, "STYLEREFS", self._style_ids[look, is_tagged])
        _extend(string, "STYLE", look.FONTSTYLE)
        if style.strike:
            _extend(string, "TAGREFS", self._strike_tag)

    @cached_property
    def _styles(self) -> Element:
        return self._section("Styles")

    @cached_property
    def _strike_tag(self) -> str | None:
        """Tags came with 2.1, and `strikethrough` with 4.2, whose namespace is that of 4.0."""
        root = self._root
        if self._version >= 4:
            for name, older in ((_SCHEMA_LOCATION, r"(?<=alto-4-)[01](?=\.xsd)"), ("SCHEMAVERSION", r"(?<=^4\.)[01]$")):
                if value := root.get(name):
                    root.set(name, re.sub(older, "2", value))
        if self._version >= 4 or (self._version < 3 and not children(root, "Tags")):
            return None
        return add(self._section("Tags"), "OtherTag", {"ID": self._new_id("tag"), "LABEL": "strikethrough"}).get("ID")

    def _section(self, name: str) -> Element:
        if present := children(self._root, name):
            return present[0]
        earlier = [each for each in self._root if name_of(each) in _SECTIONS[: _SECTIONS.index(name)]]
        section = add(self._root, name)
        self._root.insert(self._root.index(earlier[-1]) + 1 if earlier else 0, section)
        return section


def _extend(element: Element, name: str, values: str | None) -> None:
    """What an earlier run of ours referred to is replaced."""
    if values:
        present = [value for value in element.get(name, "").split() if not value.startswith("inkstyle_")]
        element.set(name, " ".join(dict.fromkeys([*present, *values.split()])))


def _remove_with_space(string: Element) -> None:
    """No SP may start a line or follow another."""
    before, after = (next(string.itersiblings("*", preceding=back), None) for back in (True, False))
    if after is not None and name_of(after) == "SP" and (before is None or name_of(before) != "String"):
        remove(after)
    remove(string)
