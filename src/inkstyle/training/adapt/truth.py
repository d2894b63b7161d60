"""A labelled sheet as a page with true words, to be scored as `inkstyle evaluate` scores one."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Line, Style, Word
from inkstyle.evaluation.scores import FLAGS as SCORED_FLAGS
from inkstyle.evaluation.specimens import Specimen, moved_box
from inkstyle.lines.strips import to_rgb
from inkstyle.pages import PageImage
from inkstyle.scanner import Device, capture
from inkstyle.style.attributes import FLAGS
from inkstyle.training.cutting import still_visible
from inkstyle.training.labels import UNKNOWN, Rows, Sheet, words_of


def _word(rows: Rows, fonts: list[str], transform: NDArray[np.float64]) -> Word:
    """It has the style of its middle character. What that does not know has a confidence of 0."""
    middle = rows[len(rows) // 2]
    flags = dict(zip(FLAGS, middle["flags"].tolist(), strict=True))
    known = {name: flags[name] != UNKNOWN for name in SCORED_FLAGS}
    known |= {"font": middle["font"] != UNKNOWN, "size": middle["em"] > 0, "text": rows["code"].min() != UNKNOWN}
    fields = {name: flags[name] == 1 for name in (*SCORED_FLAGS, "small_caps")}
    font = fonts[middle["font"]] if known["font"] else None
    (x0, y0), (x1, y1) = rows["box"][:, :2].min(0), rows["box"][:, 2:].max(0)
    return Word(
        text="".join("x" if code == UNKNOWN else chr(code) for code in rows["code"]),
        box=moved_box((x0, y0, x1, y1), transform),
        style=Style.model_validate(fields | {"font": font, "size": float(middle["size"])}),
        confidence={name: float(is_known) for name, is_known in known.items()},
    )


def printed_specimen(
    sheets: Callable[[int, np.random.Generator], Iterator[tuple[Sheet, Device]]], index: int
) -> Specimen | None:
    """None for a page without text."""
    rng = np.random.default_rng([1, index])
    for sheet, device in list(sheets(index, rng))[:1]:
        grey, transform = capture(sheet.pixels, sheet.dpi, device, rng)
        legible = [rows for rows in (still_visible(rows, device) for rows in sheet.lines) if rows is not None]
        split = map(words_of, legible)
        lines = [Line(words=[_word(rows, sheet.fonts, transform) for rows in words]) for words in split]
        pixels = to_rgb(grey)
        return Specimen(str(index), PageImage(1, pixels, device.dpi), lines) if lines else None
    return None
