"""Adding styles to the user's own PAGE, within what its release allows."""

import re
from collections.abc import Callable

from inkstyle.document import Word
from inkstyle.formats.keeping import Dialect, KeptPage, NewIds, as_file, remove, restyled, says
from inkstyle.formats.markup import Element, children, name_of
from inkstyle.formats.page import read
from inkstyle.formats.page.look import Builder, add_text
from inkstyle.formats.writing import Options, Result

_DIALECT = Dialect("id", read.pages_in, read.read_page, read.text_of)
_PARTS = {"TextLine": ("Word", " "), "TextRegion": ("TextLine", "\n"), "TableCell": ("TextLine", "\n")}
_RANGED_TAG = re.compile(r"[\w-]+\s*\{[^{}]*offset:[^{}]*\}\s*")


def kept_file(result: Result, options: Options) -> bytes | None:
    root = restyled(result, options.struck, _DIALECT, _restyler)
    return None if root is None else as_file(root)


def _restyler(root: Element) -> Callable[[KeptPage], None] | None:
    """None before 2013, when a word could not have a style."""
    release = re.search(r"/(\d{4})-\d\d-\d\d", str(root.tag))
    year = int(release[1]) if release else 2019
    return None if year < 2013 else lambda kept: _restyle(kept, Builder(year, NewIds(root, "id"), kept.place))


def _restyle(kept: KeptPage, builder: Builder) -> None:
    stale: list[Element] = []
    for element, rows in kept.rows.items():
        words = [word for row in rows for word in row]
        is_changed = not says(read.text_of(element), words)
        if is_changed:
            stale += [element, *element.iterancestors()]
        if name_of(element) == "Word":
            _restyle_word(element, words, is_changed, builder)
        elif name_of(element) == "TextLine":
            element[:] = [child for child in element if name_of(child) != "Word"]  # any that it had were empty
            for word in words:
                builder.add_word(element, word)
        else:
            element[:] = [child for child in element if name_of(child) != "TextLine"]
            for row in rows:
                builder.add_line(element, row, [])
    for name in _PARTS:
        for element in dict.fromkeys(stale):
            if name_of(element) == name:
                _retell(element)


def _restyle_word(element: Element, words: list[Word], is_changed: bool, builder: Builder) -> None:
    if not words:
        remove(element)
        return
    word = words[0]
    if len(words) > 1:  # the file's word has spaces in it
        runs = [run for each in words for run in each.parts]
        is_uniform = len({run.style for run in runs}) == 1
        word = word.model_copy(update={"text": "".join(run.text for run in runs), "runs": None if is_uniform else runs})
    if is_changed:
        element[:] = [child for child in element if name_of(child) != "Glyph"]
        _replace_text(element, " ".join(each.text for each in words))
    builder.style_word(element, word)


def _retell(element: Element) -> None:
    """A line or region repeats the text of its parts, which has changed."""
    part, joint = _PARTS[name_of(element)]
    text = joint.join(filter(None, map(read.text_of, children(element, part))))
    if not text and part == "Word":
        remove(element)
    elif children(element, "TextEquiv") or part == "Word":
        _replace_text(element, text)


def _replace_text(element: Element, text: str) -> None:
    """Other readings and Transkribus's tags of character ranges belong to the old text."""
    element[:] = [child for child in element if name_of(child) != "TextEquiv"]
    add_text(element, text)
    if custom := element.get("custom"):
        element.set("custom", _RANGED_TAG.sub("", custom).strip())
