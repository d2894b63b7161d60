"""From a page to the lines of its own text, with all that is known about each character."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import compress

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from inkstyle.pages.pdf import showing_fields
from inkstyle.pdf.annotations import Annotations, flattened, read_annotations
from inkstyle.pdf.backdrop import Backdrop
from inkstyle.pdf.character_maps import check_maps
from inkstyle.pdf.characters import Character, read_characters
from inkstyle.pdf.decorations import mark_decorations, mark_waves
from inkstyle.pdf.lines import TextLine, find_lines
from inkstyle.pdf.objects import PageObject, left_out, page_objects, text_handles, turning
from inkstyle.pdf.pens import are_painted
from inkstyle.pdf.rules import drawn_rects, find_rules
from inkstyle.pdf.scripts import doubt_raised_signs, mark_scripts, mark_small_caps


@dataclass
class PageText:
    """The text that a viewer shows."""

    objects: list[PageObject]
    lines: list[TextLine] = field(default_factory=list)
    backdrop: Backdrop | None = None
    """None if nothing had to be rendered, as the page has no painted text."""
    annotated: list[Character] = field(default_factory=list)
    """The characters of `lines` that annotations draw."""


def read_text(page: pdfium.PdfPage, number: int | None = None) -> PageText:
    """A page's text. Given the page's `number` in its document, that includes the text of its annotations."""
    annotations = read_annotations(page)
    text = PageText(page_objects(page))
    visible, text.backdrop = _visible_characters(page, text.objects)
    if number and annotations.may_have_text:
        # Rendering comes first, since it makes the appearances of notes that a file leaves to the viewer.
        text.backdrop = text.backdrop or Backdrop(page, [])
        with showing_fields(page):
            text.annotated = _annotated_characters(page, number)
        text.backdrop.erase(text.annotated)
    if text.backdrop:
        text.lines = _styled_lines(visible, text.objects, annotations, text.backdrop)
        text.lines += _styled_lines(text.annotated, [], annotations, text.backdrop)
    return text


def read_hidden_text(page: pdfium.PdfPage) -> list[TextLine]:
    """All the text of a page that shows none: the OCR layer of a scan."""
    characters, _ = read_characters(page, [o for o in page_objects(page) if o.kind == pdfium_c.FPDF_PAGEOBJ_TEXT])
    check_maps(characters)
    return [line for members in _by_angle(characters).values() for line in find_lines(members)]


def _visible_characters(page: pdfium.PdfPage, objects: list[PageObject]) -> tuple[list[Character], Backdrop | None]:
    texts = [drawn for drawn in objects if drawn.kind == pdfium_c.FPDF_PAGEOBJ_TEXT]
    characters, originals = read_characters(page, list(compress(texts, are_painted(text_handles(texts)))))
    if not characters:
        return [], None
    check_maps(characters)
    # Text that PDFium draws but does not list stays in the backdrop, to be read from there.
    backdrop = Backdrop(page, [*{character.source for character in characters}, *originals])
    return backdrop.keep_visible(characters, originals), backdrop


def _annotated_characters(page: pdfium.PdfPage, number: int) -> list[Character]:
    with flattened(page, number) as flat:
        if flat is None or pdfium_c.FPDFPage_CountObjects(flat) <= pdfium_c.FPDFPage_CountObjects(page):
            return []
        added = page_objects(flat, first=-1)
        with left_out(list(set(text_handles(page_objects(flat))) - set(text_handles(added)))):
            return _visible_characters(flat, added)[0]


def _by_angle(characters: list[Character]) -> dict[float, list[Character]]:
    groups = defaultdict(list)
    for character in characters:
        groups[character.pen.angle].append(character)
    return groups


def _styled_lines(
    characters: list[Character], objects: list[PageObject], annotations: Annotations, backdrop: Backdrop
) -> list[TextLine]:
    rects = drawn_rects(objects) + annotations.strokes if characters else []
    found = []
    for angle, members in _by_angle(characters).items():
        waves = [character for character in members if character.pen.face.wave]
        lines = find_lines([character for character in members if not character.pen.face.wave] if waves else members)
        for line in lines:
            mark_scripts(line)
            mark_small_caps(line)
        if not angle % 90:
            to_upright = turning(-angle)
            mark_decorations(lines, *find_rules([to_upright.rect(*rect) for rect in rects]), backdrop)
        mark_waves(lines, waves)
        found += lines
    doubt_raised_signs(characters)
    annotations.mark(characters)
    return found
