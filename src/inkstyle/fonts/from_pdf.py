"""The fonts of born-digital PDFs, rebuilt from the outlines of the characters that their pages show."""

import ctypes
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen

from inkstyle.fonts.files import style_name
from inkstyle.ocr.alphabet import ALPHABET
from inkstyle.pages.pdf import PDFIUM_LOCK, open_pdf
from inkstyle.pages.source import File
from inkstyle.pdf.calls import address, font_string
from inkstyle.pdf.font_names import Face, parse_font_name

_UNITS = 1000
_WANTED = {ord(character) for character in ALPHABET[3:]}
_WEIGHTS = {"Light": 300, "Regular": 400, "Italic": 400, "Medium": 500, "Semibold": 600, "Demi": 600, "Bold": 700}
_WEIGHTS |= {"Extrabold": 800, "Heavy": 900}
_WEIGHT_WORD = re.compile(r"(?:extra|ultra|semi)?(?:light|thin)|medium|semibold|demi|extrabold|heavy", re.IGNORECASE)


@dataclass
class Outlines:
    """What has been seen of one face."""

    family: str
    style: str
    glyphs: dict[int, tuple[float, Any]] = field(default_factory=dict)
    """Each character's advance and its outline."""

    def to_font_file(self) -> bytes:
        glyphs = {".notdef": _blank(0), "space": _blank(_UNITS / 4)}
        glyphs |= {f"uni{code:04X}": glyph for code, glyph in self.glyphs.items()}
        builder = FontBuilder(_UNITS, isTTF=False)
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({32: "space"} | {code: f"uni{code:04X}" for code in self.glyphs})
        builder.setupCFF("Rebuilt", {}, {name: outline for name, (_, outline) in glyphs.items()}, {})
        builder.setupHorizontalMetrics({name: (round(advance), 0) for name, (advance, _) in glyphs.items()})
        builder.setupHorizontalHeader(ascent=800, descent=-200)
        builder.setupNameTable({"familyName": self.family, "styleName": self.style})
        builder.setupOS2(usWeightClass=_WEIGHTS.get(self.style.split()[0], 200))
        builder.setupPost()
        builder.save(file := io.BytesIO())
        return file.getvalue()


def _blank(advance: float) -> tuple[float, Any]:
    return advance, T2CharStringPen(advance, None).getCharString()


def _glyph(font: Any, code: int) -> tuple[float, Any] | None:
    path, advance = pdfium_c.FPDFFont_GetGlyphPath(font, code, 1), ctypes.c_float()
    if not path or not pdfium_c.FPDFFont_GetGlyphWidth(font, code, _UNITS, advance) or advance.value <= 0:
        return None
    pen, x, y = T2CharStringPen(round(advance.value), None), ctypes.c_float(), ctypes.c_float()
    controls = []
    for index in range(pdfium_c.FPDFGlyphPath_CountGlyphSegments(path)):
        segment = pdfium_c.FPDFGlyphPath_GetGlyphPathSegment(path, index)
        pdfium_c.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = (x.value * _UNITS, y.value * _UNITS), pdfium_c.FPDFPathSegment_GetType(segment)
        if kind == pdfium_c.FPDF_SEGMENT_MOVETO:
            pen.moveTo(point)
        elif kind == pdfium_c.FPDF_SEGMENT_LINETO:
            pen.lineTo(point)
        else:
            controls.append(point)
            if len(controls) == 3:
                pen.curveTo(*controls)
                controls = []
    return advance.value, pen.getCharString()


def _shown(text: pdfium.PdfTextPage) -> Iterator[tuple[Any, set[int]]]:
    """Each embedded font of a page, with the characters that it draws there."""
    fonts, codes = {}, defaultdict(set)
    for index in range(text.count_chars()):
        code = pdfium_c.FPDFText_GetUnicode(text, index)
        if code in _WANTED and (drawn := pdfium_c.FPDFText_GetTextObject(text, index)):
            font = pdfium_c.FPDFTextObj_GetFont(drawn)
            fonts[address(font)] = font
            codes[address(font)].add(code)
    return ((font, codes[key]) for key, font in fonts.items() if pdfium_c.FPDFFont_GetIsEmbedded(font) == 1)


def _name(font: Any) -> str:
    return font_string(pdfium_c.FPDFFont_GetBaseFontName, font).rpartition("+")[2]


def _style(name: str, face: Face) -> str:
    weight = found[0].capitalize() if (found := _WEIGHT_WORD.search(name)) else "Bold" if face.bold else ""
    return style_name(weight, face.italic)


def _is_all_boxes(face: Outlines) -> bool:
    """PDFium gives the missing-glyph box for every character of a font whose encoding it cannot reverse."""
    return 2 * len({tuple(outline.program) for _, outline in face.glyphs.values()}) < len(face.glyphs)


def collect_outlines(files: Iterable[File]) -> list[Outlines]:
    """The faces that the PDFs embed under a real name. A face gathers its characters from all of them."""
    faces: dict[tuple[str, str], Outlines] = {}
    for file in files:
        with PDFIUM_LOCK, open_pdf(file) as pdf:
            for page in pdf:
                text = page.get_textpage()
                for font, codes in _shown(text):
                    face = parse_font_name(name := _name(font))
                    if face and face.family and not face.small_caps:
                        key = face.family, _style(name, face)
                        known = faces.setdefault(key, Outlines(*key)).glyphs
                        known |= {code: glyph for code in codes - known.keys() if (glyph := _glyph(font, code))}
                page.close()
    return [outlines for outlines in faces.values() if outlines.glyphs and not _is_all_boxes(outlines)]
