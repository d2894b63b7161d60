"""Characters as the lines and words of a document."""

import math
from collections import Counter
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import pypdfium2 as pdfium

from inkstyle.document import Box, Line, Run, Style, Word, is_right_to_left
from inkstyle.pdf.character_maps import UNREADABLE
from inkstyle.pdf.characters import Character
from inkstyle.pdf.direction import has_right_to_left, in_reading_order, runs_right_to_left, with_brackets_righted
from inkstyle.pdf.lines import TextLine
from inkstyle.pdf.looks import Look, Looks
from inkstyle.pdf.objects import turning
from inkstyle.pdf.text import read_text

_FIELDS = ("text", *Style.model_fields)
_box_of, _text_of = attrgetter("box"), attrgetter("text")


def read_lines(page: pdfium.PdfPage, dpi: float) -> list[Line]:
    """The upright lines of a page, in pixels at `dpi`. A confidence is 1 where the PDF is clear and 0 where not."""
    scale = dpi / 72
    width, height = (math.ceil(side * scale) for side in page.get_size())
    maker = WordMaker(width, height, (scale, scale), Looks(), doubt=0.0)
    return [maker.line(line) for line in read_text(page).lines if not line.angle]


class WordMaker:
    """For a grid of pixels with `scale` of them a point. `doubt` is the confidence in what the PDF leaves open."""

    def __init__(self, width: int, height: int, scale: tuple[float, float], looks: Looks, doubt: float) -> None:
        self._width, self._height, self._scale = width, height, scale
        self._looks, self._doubt = looks, doubt

    def line(self, line: TextLine) -> Line:
        words, turn = line.words, turning(line.angle)
        ends = [turn.point(x, line.baseline) for x in (line.characters[0].box[0], line.characters[-1].box[2])]
        if has_right_to_left(_text(line.characters)):
            texts = list(map(_text, words))
            backwards = runs_right_to_left(texts)
            words = in_reading_order(words, texts, backwards)
            words = [_spelling_order(word, backwards) for word in words]
            ends = ends[::-1] if backwards else ends
        across, down = self._scale
        return Line(
            words=list(map(self._word, words)), baseline=[(round(x * across), round(y * down)) for x, y in ends]
        )

    def box(self, characters: list[Character]) -> Box:
        lefts, tops, rights, bottoms = zip(*map(_box_of, characters), strict=True)
        x0, y0, x1, y1 = min(lefts), min(tops), max(rights), max(bottoms)
        if angle := characters[0].pen.angle:
            turn = turning(angle)
            xs, ys = zip(*(turn.point(x, y) for x in (x0, x1) for y in (y0, y1)), strict=True)
            x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
        across, down = self._scale
        return (
            int(x0 * across) if x0 > 0 else 0,
            int(y0 * down) if y0 > 0 else 0,
            min(math.ceil(x1 * across), self._width),
            min(math.ceil(y1 * down), self._height),
        )

    def _word(self, characters: list[Character]) -> Word:
        looks = self._looks.of(characters)
        style, unknown, runs = looks[0].style, looks[0].unknown, []
        if looks.count(looks[0]) < len(looks):
            style, unknown = _prevailing_style(characters, looks)
            for run_style, pairs in groupby(zip(characters, looks, strict=True), lambda pair: pair[1].style):
                members = [character for character, _ in pairs]
                runs.append(Run(text=_text(members), box=self.box(members), style=run_style))
        return Word(
            text=_text(characters),
            box=self.box(characters),
            style=style,
            confidence=_confidence(unknown, self._doubt),
            runs=runs if len(runs) > 1 else None,
        )


def _text(characters: list[Character]) -> str:
    return "".join([UNREADABLE if "map" in character.unknown else character.text for character in characters])


def _spelling_order(word: list[Character], in_backward_line: bool) -> list[Character]:
    texts = list(map(_text_of, word))
    backwards = in_backward_line or is_right_to_left("".join(texts))
    word = in_reading_order(word, texts, backwards)
    if backwards:
        for character, text in zip(word, with_brackets_righted("".join(map(_text_of, word))), strict=True):
            character.text = text
    return word


@lru_cache(256)
def _confidence(unknown: frozenset[str], doubt: float) -> dict[str, float]:
    sure = {field: doubt if field in unknown else 1.0 for field in _FIELDS}
    return sure | {"text": 0.0} if "map" in unknown else sure


def _prevailing_style(characters: list[Character], looks: list[Look]) -> tuple[Style, frozenset[str]]:
    """The style of most of a word's letters, and what is in doubt about it. A footnote mark does not outvote them."""
    letters = [look for character, look in zip(characters, looks, strict=True) if character.text.isalnum()]
    voters = [look for look in letters if look.style.script == "normal"] or letters or looks
    styles: Counter[Style] = Counter()
    doubts: Counter[str] = Counter()
    for look, count in Counter(voters).items():
        styles[look.style] += count
        doubts.update(dict.fromkeys(look.unknown, count))
    unknown = {field for field, count in doubts.items() if 2 * count >= len(voters)}
    spelling = {field for look in looks for field in look.unknown if field in ("text", "map")}
    return styles.most_common(1)[0][0], frozenset(unknown | spelling)
