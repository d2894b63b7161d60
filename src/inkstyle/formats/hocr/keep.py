"""Adding styles to the user's own hOCR."""

from collections.abc import Callable, Iterator
from itertools import groupby

from lxml import etree

from inkstyle.document import Run, Word, enclose
from inkstyle.formats.hocr import read
from inkstyle.formats.hocr.look import add_text, add_word, append_text, bbox, font_properties, word_css
from inkstyle.formats.keeping import Dialect, KeptPage, as_file, remove, restyled, says
from inkstyle.formats.markup import Element, add, name_of
from inkstyle.formats.writing import Options, Result

_DIALECT = Dialect("id", read.pages_in, read.read_page, read.text_of)
_VOID = {"meta", "link", "br", "hr", "img", "base", "col", "area", "input", "wbr"}
_SYNONYMS = {"b": "strong", "i": "em"}


def kept_file(result: Result, options: Options) -> bytes | None:
    root = restyled(result, options.struck, _DIALECT, _restyler)
    if root is None:
        return None
    if isinstance(root.getroottree().parser, etree.HTMLParser):
        return etree.tostring(root.getroottree(), method="html", encoding="utf-8") + b"\n"
    for element in root.iter("*"):
        if not len(element) and not element.text and name_of(element) not in _VOID:
            element.text = ""  # a browser takes <div/> for an opening tag
    return as_file(root)


def _restyler(root: Element) -> Callable[[KeptPage], None]:
    for meta in root.iter("{*}meta"):
        content = meta.get("content", "")
        if meta.get("name") == "ocr-capabilities":
            meta.set("content", " ".join(dict.fromkeys([*content.split(), "ocrx_word", "ocrx_cinfo", "ocrp_font"])))
        elif "charset" in meta.attrib:
            meta.set("charset", "utf-8")
        elif meta.get("http-equiv", "").lower() == "content-type" and "utf-8" not in content.lower():
            meta.set("content", "text/html; charset=utf-8")
    return _restyle


def _restyle(kept: KeptPage) -> None:
    for element, rows in kept.rows.items():
        words = [word for row in rows for word in row]
        if not words:
            _remove_with_empty_line(element)
            continue
        is_word = bool(read.classes(element) & read.WORDS)
        if is_word and len(words) == 1:
            _add_font(element, words[0])
        is_region = not is_word and not read.classes(element) & read.LINES
        if says(read.text_of(element), words) and (len(element) or not is_region):
            _wrap(element, words, kept, is_word)
            continue
        element[:], element.text = [], None
        for row in rows if is_region else [words]:
            line = element
            if is_region:
                box = kept.place(enclose([word.box for word in row]))
                line = add(element, "span", {"class": "ocr_line", "title": bbox(box)})
                line.tail = "\n"
            line.text = " ".join(word.text for word in row)
            _wrap(line, row, kept, is_word)


def _remove_with_empty_line(element: Element) -> None:
    parent = element.getparent()
    remove(element)
    if parent is not None and read.classes(parent) & read.LINES and not read.text_of(parent).strip():
        remove(parent)


def _add_font(element: Element, word: Word) -> None:
    """What the file already says comes last in the CSS, and so holds."""
    title = element.get("title", "").rstrip("; ")
    added = [f"{name} {value}" for name, value in font_properties(word.style).items() if f"{name} " not in title]
    element.set("title", "; ".join(filter(None, [title, *added])))
    declarations = [*word_css(word).split(";"), *element.get("style", "").split(";")]
    element.set("style", ";".join(reversed(dict.fromkeys(filter(None, reversed(declarations))))))


def _wrap(element: Element, words: list[Word], kept: KeptPage, is_word: bool) -> None:
    """Put the element's text, where it stands, into the markup of its words and runs."""
    letters = iter([(word, run) for word in words for run in word.parts for each in run.text if not each.isspace()])
    for owner, side in list(read.text_slots(element)):
        text, parent = getattr(owner, side) or "", owner if side == "text" else owner.getparent()
        if parent is None or not text.strip():
            continue
        tags = [name_of(each) for each in (parent, *parent.iterancestors())]
        present = frozenset(_SYNONYMS.get(tag, tag) for tag in tags)
        made = etree.Element(parent.tag)
        for word, stretches in _stretches(text, letters):
            inner = made
            if word and not is_word:
                inner = add_word(made, word, kept.place(word.box), None)
            for part, run in stretches:
                if word and run:
                    has_own_style = word.runs or (is_word and len(words) > 1)
                    add_text(inner, part, run, kept.place(run.box) if has_own_style else None, present)
                else:
                    append_text(inner, part)
        setattr(owner, side, made.text)
        start = 0 if side == "text" else parent.index(owner) + 1
        parent[start:start] = list(made)


def _stretches(
    text: str, letters: Iterator[tuple[Word, Run]]
) -> Iterator[tuple[Word | None, list[tuple[str, Run | None]]]]:
    """Cut `text` into words and the space between them, and each word into runs."""
    owned: list[tuple[str, Word | None, Run | None]]
    owned = [(each, None, None) if each.isspace() else (each, *next(letters)) for each in text]
    for _, of_word in groupby(owned, key=lambda letter: id(letter[1])):
        runs = [list(same) for _, same in groupby(of_word, key=lambda letter: id(letter[2]))]
        yield runs[0][0][1], [("".join(letter[0] for letter in run), run[0][2]) for run in runs]
