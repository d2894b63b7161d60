"""How each text object is drawn: its font, size, direction and paint."""

import math
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pypdfium2.raw as pdfium_c

from inkstyle.pdf.calls import bind, each, table
from inkstyle.pdf.font_names import Face
from inkstyle.pdf.fonts import read_face
from inkstyle.pdf.objects import Matrix, PageObject

Rgb = tuple[int, int, int]

_SAME_ANGLE = 1.15  # degrees
_MIN_SHEAR = 0.1
_STROKED = (pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE, pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_HOLLOW = (pdfium_c.FPDF_TEXTRENDERMODE_STROKE, pdfium_c.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_UNPAINTED = (pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium_c.FPDF_TEXTRENDERMODE_CLIP)
_PATTERN_STAND_IN = (0xBF, 0xBF, 0xBF)  # what PDFium reports for a tiling pattern


@dataclass(slots=True, eq=False, frozen=True)
class Pen:
    """What text objects that are drawn alike share."""

    font: int
    """The font's handle: several fonts may have one face."""
    face: Face
    size: float
    angle: float
    """Degrees clockwise by which the text is turned as shown."""
    color: Rgb
    bold: bool
    italic: bool
    unknown: frozenset[str]


def are_painted(handles: list[int]) -> list[bool]:
    return [mode not in _UNPAINTED for mode in each("FPDFTextObj_GetTextRenderMode", handles)]


def read_pens(text_page: int, indices: dict[int, int], to_view: Matrix) -> dict[int, Pen]:
    """The pen of each text object that has a size, given the index of one of its characters."""
    handles, characters = list(indices), list(indices.values())
    axes = table("FPDFText_GetMatrix", characters, np.float32, 6, of=text_page)[:, :4].reshape(-1, 2, 2)
    sizes = np.array(each("FPDFText_GetFontSize", characters, of=text_page)).reshape(-1, 1, 1)
    axes = np.nan_to_num(sizes * axes @ np.reshape(to_view[:4], (2, 2)), posinf=0, neginf=0).reshape(-1, 4)
    modes = each("FPDFTextObj_GetTextRenderMode", handles)
    fills = table("FPDFPageObj_GetFillColor", handles, np.uint32, 4).astype(int).tolist()
    strokes = [_paint(handle, stroke=True) if mode else None for handle, mode in zip(handles, modes, strict=True)]
    fonts = each("FPDFTextObj_GetFont", handles)
    faces = {font: read_face(font) for font in set(fonts) if font}
    states = list(zip(fonts, map(tuple, axes.tolist()), modes, map(tuple, fills), strokes, strict=True))
    angles = [0.0, 90.0, 180.0, -90.0]
    pens = {state: _pen(faces[state[0]], angles, *state) for state in dict.fromkeys(states) if state[0]}
    return {handle: pen for handle, state in zip(handles, states, strict=True) if (pen := pens.get(state))}


def _pen(
    face: Face,
    angles: list[float],
    font: int,
    axes: tuple[float, ...],
    mode: int,
    fill: tuple[int, ...],
    stroke: tuple[int, ...] | None,
) -> Pen | None:
    """`angles` are those met so far, which nearly parallel text shares."""
    a, b, c, d = axes
    if not (width := math.hypot(a, b)) or not (size := abs(b * c - a * d) / width):
        return None
    exact = math.degrees(math.atan2(b, a))
    angle = next((known for known in angles if abs((exact - known + 180) % 360 - 180) < _SAME_ANGLE), exact)
    if angle not in angles:
        angles.append(angle)
    bold, italic, unknown = face.bold, face.italic, face.unknown
    if math.copysign(1, b * c - a * d) * (a * c + b * d) / width > _MIN_SHEAR * size:
        italic, unknown = True, unknown - {"italic"}

    red, green, blue, alpha = stroke if stroke and mode in _HOLLOW else fill
    if alpha <= 250 or (red, green, blue) == _PATTERN_STAND_IN:
        unknown |= {"color"}
    if mode in _HOLLOW:
        unknown |= {"bold", "font"}
    elif mode in _STROKED and stroke and stroke[:3] != fill[:3]:
        unknown |= {"bold", "color"}
    elif mode in _STROKED:
        bold, unknown = True, unknown - {"bold"}
    return Pen(font, face, size, angle, (red, green, blue), bold, italic, unknown)


def _paint(handle: int, *, stroke: bool) -> tuple[int, ...]:
    name = "FPDFPageObj_GetStrokeColor" if stroke else "FPDFPageObj_GetFillColor"
    return tuple(table(name, [handle], np.uint32, 4)[0].astype(int).tolist())


def mark_overprints(texts: list[PageObject], pens: dict[int, Pen]) -> dict[int, int]:
    """PDFium leaves a repeated text object out of its list; a repeat that is shifted or stroked is false bold.

    Changes `pens`, and returns the original of each repeat.
    """
    originals = {}
    unlisted = [index for index, drawn in enumerate(texts) if drawn.handle not in pens]
    sides = table("FPDFPageObj_GetBounds", [texts[index].handle for index in unlisted], np.float32, 4)
    for index in compress(unlisted, (sides[:, 2] > sides[:, 0]) & (sides[:, 3] > sides[:, 1])):
        repeat, bounds = texts[index].handle, texts[index].bounds
        for first in [drawn for drawn in texts[max(index - 30, 0) : index] if drawn.handle in pens][-6:]:
            pen = pens[first.handle]
            outwards = (np.array(bounds) - first.bounds) * (-1, -1, 1, 1)
            if outwards.max() > 0.15 * pen.size:
                continue
            originals[repeat] = first.handle
            if (shift := np.abs(outwards).max()) > 0.15 * pen.size:  # it repeats only some of the characters
                continue
            mode = bind("FPDFTextObj_GetTextRenderMode")(repeat)
            red, green, blue, _ = _paint(repeat, stroke=mode in _HOLLOW)
            if (red, green, blue) != pen.color:  # a shadow or an outline
                pens[first.handle] = replace(pen, color=(red, green, blue), unknown=pen.unknown | {"bold", "color"})
            elif shift > 0.005 * pen.size or mode in _STROKED + _HOLLOW:
                pens[first.handle] = replace(pen, bold=True, unknown=pen.unknown - {"bold"})
    return originals
