"""What a PDF's fonts do not tell, taken from the pixels: the text of a broken font and the look of a nameless one."""

from typing import TYPE_CHECKING

import numpy as np

from inkstyle.born_digital.boxes import moved, shares, window, word_and_runs
from inkstyle.born_digital.figures import read_piece
from inkstyle.born_digital.views import Views
from inkstyle.document import Box, Line, Page, Word, enclose
from inkstyle.pdf.character_maps import UNREADABLE
from inkstyle.pdf.characters import Character
from inkstyle.pdf.lines import TextLine

if TYPE_CHECKING:  # most pages need no network
    from inkstyle.engine import Engine

_TYPE_FIELDS = ("font", "font_class", "size", "bold", "italic")
_FEWEST_NAMELESS = 20  # letters; a few signs in a nameless font are not worth loading a network for
_MARGIN = 16  # pixels
_LOST = "some text is in a font with a broken character map, and could not be read from its pixels either"


def mend_styles(engine: Engine, page: Page, views: Views, text: list[TextLine], lines: list[Line]) -> list[Line]:
    """`lines` with the type of the words in nameless fonts judged by the style network."""
    if (
        sum(map(_is_nameless, (c for line in text for c in line.characters if not c.pen.face.family)))
        < _FEWEST_NAMELESS
    ):
        return lines
    own = [word for line in lines for word in line.words]
    ids = {id(word): str(index) for index, word in enumerate(own)}
    given = [
        Line(words=[Word(text=word.text, box=word.box, id=ids[id(word)]) for word in line.words])
        for line, source in zip(lines, text, strict=True)
        if not source.angle % 90
    ]
    for seen in engine.read_page(views.shown, given).words:
        word = own[int(seen.id or 0)]
        if word.style.font is None and any(map(str.isalnum, word.text)):
            _take(word, seen, [field for field in _TYPE_FIELDS if word.confidence[field] < 1])
            page.read_from = "both"
    return lines


def mend_text(engine: Engine, page: Page, views: Views, text: list[TextLine], lines: list[Line]) -> list[Line]:
    """`lines` with the words that have unmapped characters read by the OCR. Lone signs alone do not call for it."""
    broken = [word for line in lines for word in line.words if not word.confidence["text"]]
    if not broken:
        return lines
    found: list[Word] = []
    if any(len(word) > 1 and any(map(_is_unmapped_text, word)) for line in text for word in line.words):
        found = _read_words(engine, page, views, [word.box for word in broken])
    boxes, found_boxes = [word.box for word in broken], [word.box for word in found]
    overlaps, covered = shares(found_boxes, boxes), shares(boxes, found_boxes).sum(axis=1) > 0.5
    readings: dict[int, list[Word]] = {id(word): [] for word in broken}
    for word, overlap in zip(found, overlaps, strict=True):
        if overlap.max() > 0.2:
            exact = broken[overlap.argmax()]
            fields = [field for field, sure in exact.confidence.items() if sure == 1 and _is_uniform(exact, field)]
            _take(word, exact, fields)
            readings[id(exact)].append(word)
            page.read_from = "both"

    lost = [word for word, is_covered in zip(broken, covered, strict=True) if not (is_covered or readings[id(word)])]
    for word in lost:
        readings[id(word)] = [word]
    if sum(len(word.text) > 2 for word in lost) > max(len(broken) / 4, 3) and not page.problems:
        page.problems.append(_LOST)
    for line in lines:
        if line.words[0].text == UNREADABLE and readings[id(line.words[0])] == line.words[:1]:
            line.words[0].text, line.words[0].confidence["text"] = "•", 0.5  # as nearly every such sign is
        line.words = [reading for word in line.words for reading in readings.get(id(word), [word])]
    return [line for line in lines if line.words]


def _is_nameless(character: Character) -> bool:
    face = character.pen.face
    return not (face.math or face.pictorial or "map" in character.unknown) and character.text.isalpha()


def _is_unmapped_text(character: Character) -> bool:
    return "map" in character.unknown and not (character.pen.face.math or character.pen.face.pictorial)


def _read_words(engine: Engine, page: Page, views: Views, boxes: list[Box]) -> list[Word]:
    """Read just these words, as they stand on the page's backdrop."""

    def widened(box: Box, margin: int) -> Box:
        return max(box[0] - margin, 0), max(box[1] - margin, 0), box[2] + margin, box[3] + margin

    sheet = np.full_like(views.shown.pixels, 255)
    for source, margin in (views.bare, _MARGIN), (views.shown, 1):
        for box in boxes:
            sheet[window(widened(box, margin))] = source.pixels[window(widened(box, margin))]
    around = widened(enclose(boxes), _MARGIN)
    lines = read_piece(engine, sheet[window(around)], page)
    return [word for line in lines for word in moved(line, *around[:2]).words]


def _is_uniform(word: Word, field: str) -> bool:
    return len({getattr(run.style, field) for run in word.parts}) == 1


def _take(word: Word, source: Word, fields: list[str]) -> None:
    """Give `word` these fields of the style of `source`, and its confidence in them."""
    values = {field: getattr(source.style, field) for field in fields}
    for styled in word_and_runs(word):
        styled.style = styled.style.model_copy(update=values)
    word.confidence |= {field: source.confidence[field] for field in fields if field in source.confidence}
    if word.runs and len({run.style for run in word.runs}) == 1:
        word.runs = None
