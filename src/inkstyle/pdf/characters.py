"""The characters of a page, as PDFium lists them."""

import unicodedata
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pypdfium2 as pdfium

from inkstyle.document import Script
from inkstyle.pdf.calls import address, bind, each, table
from inkstyle.pdf.direction import ligature_as_shown
from inkstyle.pdf.objects import Floats, Matrix, PageObject, Rect, turn_points, turn_rects, view_matrix
from inkstyle.pdf.pens import Pen, Rgb, mark_overprints, read_pens

UNMAPPED = frozenset({"text", "map"})
"""In doubt about a character whose font does not say what it means."""

_HYPHENS = "\x02\xad\ufffe"  # PDFium's marks for a hyphen that ends a line, and the soft hyphen


@dataclass(slots=True, eq=False)
class Character:
    """A character on its way to becoming a glyph; each stage fills in what it finds.

    Its coordinates are those of the page once that is turned back by the pen's angle, so that it stands upright.
    """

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
    source: int
    """The handle of its text object."""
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


def read_characters(page: pdfium.PdfPage, texts: list[PageObject]) -> tuple[list[Character], dict[int, int]]:
    """The characters of `texts` in the page's own order, without spaces, and the original of each repeated object."""
    if not texts:
        return [], {}
    to_view = view_matrix(page)
    with closing(page.get_textpage()) as opened:
        text_page = address(opened.raw)
        everything = range(opened.count_chars())
        codes = each("FPDFText_GetUnicode", everything, of=text_page)
        letters = [chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes]
        unmapped = np.array(each("FPDFText_HasUnicodeMapError", everything, of=text_page)) == 1
        is_space = np.array(list(map(str.isspace, letters)), bool) & ~unmapped
        spaces, indices = np.flatnonzero(is_space).tolist(), np.flatnonzero(~is_space).tolist()
        is_space[spaces] = np.array(each("FPDFText_IsGenerated", spaces, of=text_page)) == 0

        sources = dict(zip(indices, each("FPDFText_GetTextObject", indices, of=text_page), strict=True))
        wanted = {drawn.handle for drawn in texts}
        pens = read_pens(text_page, {key: index for index, key in sources.items() if key in wanted}, to_view)
        originals = mark_overprints(texts, pens)
        if not (indices := [index for index in indices if sources[index] in pens]):
            return [], originals
        boxes, starts, ends, baselines = _measure(text_page, indices, [pens[sources[i]] for i in indices], to_view)
        for index in [index for index in indices if letters[index] in _HYPHENS]:
            if letters[index] != "\x02" or bind("FPDFText_IsHyphen")(text_page, index):
                letters[index], unmapped[index] = "-", False

    inked = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 0.02
    is_space[indices] = ~inked
    indices = list(compress(indices, inked))
    boxes, handles = boxes[inked], [sources[index] for index in indices]
    own_pens = [pens[handle] for handle in handles]
    after_space = np.diff(is_space.cumsum()[indices], prepend=0) > 0
    characters = list(
        map(
            Character,
            [letters[index] for index in indices],
            zip(*boxes.T.tolist(), strict=True),
            *(values[inked].tolist() for values in (starts, ends, baselines)),
            [pen.size for pen in own_pens],
            own_pens,
            handles,
            range(len(indices)),
            after_space.tolist(),
            strict=True,
        )
    )
    for character in compress(characters, unmapped[indices].tolist()):
        character.unknown = UNMAPPED
    shares_box = (boxes[1:] == boxes[:-1]).all(axis=1) & (np.diff(handles) == 0)
    characters = _split_ligatures(characters, [*shares_box.tolist(), False])
    if any("size" in pen.unknown for pen in set(own_pens)):
        _estimate_missing_ems(characters)
    return characters, originals


def _measure(text_page: int, indices: list[int], pens: list[Pen], to_view: Matrix) -> tuple[Floats, ...]:
    """The characters' boxes, starts, ends and baselines."""
    angles = np.array([pen.angle for pen in pens])

    def viewed(points: Floats) -> Floats:
        return np.column_stack(to_view.point(*points.reshape(-1, 2).T)).reshape(len(indices), -1)

    tight = viewed(table("FPDFText_GetCharBox", indices, np.float64, 4, of=text_page)[:, [0, 2, 1, 3]])
    loose = viewed(table("FPDFText_GetLooseCharBox", indices, np.float32, 4, of=text_page))
    origins = viewed(table("FPDFText_GetCharOrigin", indices, np.float64, 2, of=text_page))
    boxes, advances = turn_rects(tight, -angles), turn_rects(loose, -angles)
    starts, baselines = turn_points(origins[:, 0], origins[:, 1], -angles)
    ends = advances[:, 2]
    if (tilted := angles % 90 != 0).any():  # of the box around a tilted character, only the middle can be used
        ends = np.where(tilted, advances[:, 0] + ends - starts, ends)
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        least = 0.1 * np.array([pen.size for pen in pens])
        halves = np.maximum([(ends - starts) / 2, baselines - middles[:, 1]], least).T
        boxes[tilted] = np.hstack([middles - halves, middles + halves])[tilted]
    return boxes, starts, ends, baselines


def _split_ligatures(characters: list[Character], goes_on: list[bool]) -> list[Character]:
    """PDFium gives every letter of a ligature the whole box; give each its share."""
    letters: list[Character] = []
    spelled = ""
    for whole, is_unfinished in zip(characters, goes_on, strict=False):
        if not (spelled or is_unfinished) and whole.text < "\u0300":
            letters.append(whole)
            continue
        if not spelled:
            after_space = whole.after_space
        spelled += whole.text
        if is_unfinished:
            continue
        text, spelled, whole.after_space = _spell(spelled), "", after_space
        if len(text) == 1:
            whole.text = text
            letters.append(whole)
            continue
        x0, y0, x1, y1 = whole.box
        parts = ligature_as_shown(text)
        step = (x1 - x0) / max(len(parts), 1)
        for i, letter in enumerate(parts):
            part = replace(whole, text=letter, box=(x0 + i * step, y0, x0 + (i + 1) * step, y1))
            if i > 0:
                part.start, part.after_space = part.box[0], False
            if i < len(parts) - 1:
                part.end = part.box[2]
            letters.append(part)
    return letters


def _spell(text: str) -> str:
    """Join surrogate pairs and accents, and spell out ligatures and the positional forms of Arabic."""
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    is_form = [("\ufb00" <= c <= "\ufdff" or "\ufe70" <= c <= "\ufefc") for c in text]
    plain = (unicodedata.normalize("NFKC", c).strip() if form else c for c, form in zip(text, is_form, strict=True))
    return unicodedata.normalize("NFC", "".join(plain))


def _estimate_missing_ems(characters: list[Character]) -> None:
    """The nominal size of a Type 3 font can be anything; where it is implausible, judge by the tall letters."""
    by_font: defaultdict[tuple[int, float], list[Character]] = defaultdict(list)
    for character in characters:
        if "size" in character.pen.unknown:
            by_font[character.pen.font, character.em].append(character)
    for (_, nominal), members in by_font.items():
        heights = sorted(member.box[3] - member.box[1] for member in members)
        estimate = heights[int(0.9 * len(heights))] / 0.72
        if not 0.4 < estimate / nominal < 1.6:
            for member in members:
                member.em = estimate
