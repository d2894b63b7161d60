"""The upright characters of a page, as PDFium lists them."""

import ctypes
import unicodedata
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, replace

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from inkstyle.document import Script
from inkstyle.pdf.font_names import Face
from inkstyle.pdf.fonts import read_face
from inkstyle.pdf.objects import Handle, Matrix, PageObject, Rect, address, view_matrix

Rgb = tuple[int, int, int]

_MAX_TILT = 0.02
_MIN_SHEAR = 0.1
_STROKED = (pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE, pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_HOLLOW = (pdfium_c.FPDF_TEXTRENDERMODE_STROKE, pdfium_c.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_UNPAINTED = (pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium_c.FPDF_TEXTRENDERMODE_CLIP)
_PATTERN_STAND_IN = (0xBF, 0xBF, 0xBF)  # what PDFium reports for a tiling pattern
_HYPHENS = "\x02\xad\ufffe"  # PDFium's marks for a hyphen that ends a line, and the soft hyphen
_UNREADABLE_CATEGORIES = {"Cc", "Cn", "Co", "Cs"}


@dataclass(slots=True, eq=False)
class Pen:
    """What the characters of one text object share."""

    face: Face
    size: float
    color: Rgb
    bold: bool
    italic: bool
    unknown: frozenset[str]


@dataclass(slots=True, eq=False)
class Character:
    """A character on its way to becoming a glyph; each stage fills in what it finds."""

    text: str
    box: Rect
    start: float
    end: float
    """`start` and `end` span the advance width."""
    y: float
    """The character's own baseline."""
    em: float
    """The size at which it is drawn."""
    pen: Pen
    order: int
    after_space: bool = False
    unknown: frozenset[str] = frozenset()
    background: Rgb = (255, 255, 255)
    size: float | None = None
    """The size of the text around it, for scripts and false small capitals."""
    script: Script = "normal"
    small_caps: bool = False
    overprinted: bool = False
    underlines: int = 0
    strikes: int = 0

    @property
    def middle(self) -> float:
        return (self.box[0] + self.box[2]) / 2


def read_characters(page: pdfium.PdfPage, objects: list[PageObject]) -> list[Character]:
    """The painted upright characters in the page's own order, without spaces."""
    with closing(page.get_textpage()) as text_page:
        characters, pens = _list_characters(text_page.raw, view_matrix(page))
    _mark_overprints(objects, pens)
    characters = _split_ligatures(characters)
    _doubt_broken_fonts(characters)
    _estimate_missing_ems(characters)
    return characters


def _list_characters(text_page: Handle, to_view: Matrix) -> tuple[list[Character], dict[int, Pen | None]]:
    characters: list[Character] = []
    pens: dict[int, Pen | None] = {}
    faces: dict[int, Face] = {}
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    loose = pdfium_c.FS_RECTF()
    after_space = False
    for index in range(pdfium_c.FPDFText_CountChars(text_page)):
        code = pdfium_c.FPDFText_GetUnicode(text_page, index)
        text = chr(code) if code <= 0x10FFFF else "\ufffd"
        unmapped = pdfium_c.FPDFText_HasUnicodeMapError(text_page, index) == 1
        if text.isspace() and not unmapped:
            after_space = after_space or not pdfium_c.FPDFText_IsGenerated(text_page, index)
            continue
        text_object = pdfium_c.FPDFText_GetTextObject(text_page, index)
        if not (key := address(text_object)):
            continue
        if key not in pens:
            pens[key] = _read_pen(text_page, index, text_object, to_view, faces)
        if (pen := pens[key]) is None:
            continue
        pdfium_c.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
        box = to_view.rect(left.value, bottom.value, right.value, top.value)
        if min(box[2] - box[0], box[3] - box[1]) < 0.02:
            after_space = True
            continue
        pdfium_c.FPDFText_GetCharOrigin(text_page, index, x, y)
        pdfium_c.FPDFText_GetLooseCharBox(text_page, index, loose)
        start, baseline = to_view.point(x.value, y.value)
        end = to_view.rect(loose.left, loose.bottom, loose.right, loose.top)[2]
        if text in _HYPHENS and (text != "\x02" or pdfium_c.FPDFText_IsHyphen(text_page, index)):
            text, unmapped = "-", False
        character = Character(text, box, start, end, baseline, pen.size, pen, len(characters), after_space)
        if unmapped or pen.face.pictorial:
            character.unknown = frozenset({"text"})
        characters.append(character)
        after_space = False
    return characters, pens


def _read_pen(
    text_page: Handle, index: int, text_object: Handle, to_view: Matrix, faces: dict[int, Face]
) -> Pen | None:
    """None for text that is not painted or not upright."""
    mode = pdfium_c.FPDFTextObj_GetTextRenderMode(text_object)
    matrix = pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetMatrix(text_page, index, matrix)
    scale = pdfium_c.FPDFText_GetFontSize(text_page, index)
    linear = to_view._replace(e=0, f=0)
    width, tilt = linear.point(matrix.a * scale, matrix.b * scale)
    shear, rise = linear.point(matrix.c * scale, matrix.d * scale)
    size = -rise
    if mode in _UNPAINTED or width <= 0 or size <= 0 or abs(tilt) > _MAX_TILT * width:
        return None

    font = pdfium_c.FPDFTextObj_GetFont(text_object)
    if (key := address(font)) not in faces:
        faces[key] = read_face(font)
    face = faces[key]
    bold, italic, unknown = face.bold, face.italic, face.unknown
    if shear > _MIN_SHEAR * size:
        italic, unknown = True, unknown - {"italic"}

    color, opaque = _paint(text_object, stroke=mode in _HOLLOW)
    if not opaque or color == _PATTERN_STAND_IN:
        unknown |= {"color"}
    if mode in _HOLLOW:
        unknown |= {"bold", "font"}
    elif mode in _STROKED and _paint(text_object, stroke=True)[0] != color:
        unknown |= {"bold", "color"}
    elif mode in _STROKED:
        bold, unknown = True, unknown - {"bold"}
    return Pen(face, size, color, bold, italic, unknown)


def _paint(text_object: Handle, *, stroke: bool) -> tuple[Rgb, bool]:
    """A colour, and whether it is known to be opaque."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    getter = pdfium_c.FPDFPageObj_GetStrokeColor if stroke else pdfium_c.FPDFPageObj_GetFillColor
    found = getter(text_object, red, green, blue, alpha)
    return (red.value, green.value, blue.value), bool(found) and alpha.value > 250


def _mark_overprints(objects: list[PageObject], pens: dict[int, Pen | None]) -> None:
    """PDFium leaves a repeated text object out of its list; a repeat that is shifted or stroked is false bold."""
    recent: list[tuple[PageObject, Pen]] = []
    for drawn in objects:
        if drawn.kind != pdfium_c.FPDF_PAGEOBJ_TEXT:
            continue
        if pen := pens.get(key := address(drawn.handle)):
            recent = [*recent[-5:], (drawn, pen)]
        if key in pens or (mode := pdfium_c.FPDFTextObj_GetTextRenderMode(drawn.handle)) in _UNPAINTED:
            continue
        bounds = drawn.bounds
        if bounds[3] - bounds[1] < 0.5:
            continue
        for first, pen in recent:
            shift = max(abs(a - b) for a, b in zip(bounds, first.bounds, strict=True))
            if shift > 0.15 * pen.size:
                continue
            if (color := _paint(drawn.handle, stroke=mode in _HOLLOW)[0]) != pen.color:  # a shadow or an outline
                pen.color, pen.unknown = color, pen.unknown | {"bold", "color"}
            elif shift > 0.005 * pen.size or mode in _STROKED + _HOLLOW:
                pen.bold, pen.unknown = True, pen.unknown - {"bold"}


def _split_ligatures(characters: list[Character]) -> list[Character]:
    """PDFium gives every letter of a ligature the whole box; give each its share."""
    groups: list[list[Character]] = []
    for character in characters:
        if groups and character.box == groups[-1][0].box and character.pen is groups[-1][0].pen:
            groups[-1].append(character)
        else:
            groups.append([character])
    letters = []
    for group in groups:
        whole = group[0]
        if len(group) == 1 and "!" <= whole.text <= "~":
            letters.append(whole)
            continue
        text = _spell("".join(character.text for character in group))
        x0, y0, x1, y1 = whole.box
        step = (x1 - x0) / max(len(text), 1)
        for i, letter in enumerate(text):
            part = replace(whole, text=letter, box=(x0 + i * step, y0, x0 + (i + 1) * step, y1))
            if i > 0:
                part.start, part.after_space = part.box[0], False
            if i < len(text) - 1:
                part.end = part.box[2]
            if letter == "\ufffd" or letter.isspace() or unicodedata.category(letter) in _UNREADABLE_CATEGORIES:
                part.text, part.unknown = "\ufffd", frozenset({"text"})
            letters.append(part)
    return letters


def _spell(text: str) -> str:
    """Join surrogate pairs and accents, and spell out Latin ligatures."""
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = "".join(unicodedata.normalize("NFKC", c) if "\ufb00" <= c <= "\ufb06" else c for c in text)
    return unicodedata.normalize("NFC", text)


def _doubt_broken_fonts(characters: list[Character]) -> None:
    """Where much of a font's character map is broken, the rest is not to be trusted either."""
    broken = Counter(id(character.pen.face) for character in characters if character.unknown)
    if not broken:
        return
    total = Counter(id(character.pen.face) for character in characters)
    for character in characters:
        if broken[key := id(character.pen.face)] > 0.25 * total[key]:
            character.unknown |= {"text"}


def _estimate_missing_ems(characters: list[Character]) -> None:
    """The nominal size of a Type 3 font can be anything; where it is implausible, judge by the tall letters."""
    by_font: defaultdict[tuple[int, float], list[Character]] = defaultdict(list)
    for character in characters:
        if "size" in character.pen.unknown:
            by_font[id(character.pen.face), character.em].append(character)
    for (_, nominal), members in by_font.items():
        heights = sorted(member.box[3] - member.box[1] for member in members)
        estimate = heights[int(0.9 * len(heights))] / 0.72
        if not 0.4 < estimate / nominal < 1.6:
            for member in members:
                member.em = estimate
