"""The face of a font in a PDF, from its name, its descriptor and its embedded file."""

import ctypes
import re
import struct
from dataclasses import replace

import pypdfium2.raw as pdfium_c

from inkstyle.pdf.calls import font_string
from inkstyle.pdf.font_names import ANONYMOUS, Face, parse_font_name

# Every viewer draws these faithfully without a font file; for any other it draws a stand-in.
_STANDARD_FAMILIES = {"Arial", "Helvetica", "Times", "Times New Roman", "Courier", "Courier New"}
_ITALIC_FLAG = 1 << 6
_POSTSCRIPT_NAME_ID = 6


def read_face(handle: int) -> Face:
    """What can be known about a font. A Type 3 font has an unknown size, since its glyphs have no em."""
    font, file_size = ctypes.cast(handle, pdfium_c.FPDF_FONT), ctypes.c_size_t()
    pdfium_c.FPDFFont_GetFontData(font, None, 0, file_size)
    embedded = pdfium_c.FPDFFont_GetIsEmbedded(font) == 1
    name = font_string(pdfium_c.FPDFFont_GetBaseFontName, font)
    if not file_size.value and (embedded or not name):
        return replace(ANONYMOUS, unknown=ANONYMOUS.unknown | {"size"})

    face = parse_font_name(name) if name.isascii() else None
    if face is None and embedded:
        file = (ctypes.c_uint8 * file_size.value)()
        pdfium_c.FPDFFont_GetFontData(font, file, len(file), file_size)
        face = _embedded_face(bytes(file), font_string(pdfium_c.FPDFFont_GetFamilyName, font))
    face = face or ANONYMOUS

    angle = ctypes.c_int()
    pdfium_c.FPDFFont_GetItalicAngle(font, angle)
    if not face.italic and 5 < abs(angle.value) < 45:
        flagged = pdfium_c.FPDFFont_GetFlags(font) & _ITALIC_FLAG
        face = replace(face, italic=True, unknown=face.unknown if flagged else face.unknown | {"italic"})
    if not embedded and face.family not in _STANDARD_FAMILIES:
        face = replace(face, unknown=face.unknown | {"font", "font_class"})
    return face


def _embedded_face(file: bytes, family: str) -> Face | None:
    """The face that a font file gives itself. A bare family name says nothing of weight or slant."""
    name = _postscript_name(file)
    if name and name.isascii() and (face := parse_font_name(name)):
        return face
    if family.isascii() and (face := parse_font_name(family)):
        return replace(face, unknown=face.unknown | {"bold", "italic"})
    return None


def _postscript_name(file: bytes) -> str | None:
    if file.startswith((b"%!", b"\x80\x01")):
        match = re.search(rb"/FontName\s*/([\w+,-]+)", file)
        return match[1].decode() if match else None
    try:
        (table_count,) = struct.unpack_from(">H", file, 4)
        tables = struct.iter_unpack(">4s4xI4x", file[12 : 12 + 16 * table_count])
        start = dict(tables)[b"name"]
        record_count, strings = struct.unpack_from(">2xHH", file, start)
        records = struct.iter_unpack(">H4xHHH", file[start + 6 : start + 6 + 12 * record_count])
    except struct.error, KeyError:
        return None
    for platform, name_id, length, offset in records:
        if name_id == _POSTSCRIPT_NAME_ID:
            at = start + strings + offset
            return file[at : at + length].decode("latin-1" if platform == 1 else "utf-16-be", "replace")
    return None
