"""A tiny typesetter that makes lines as a text detector would find them, and documents from them."""

import math
import random
from typing import Any

from inkstyle.document import Block, Document, Line, Page, Run, Style, Word, enclose
from inkstyle.layout import Survey, lay_out

WIDTH, HEIGHT, DPI = 1700, 2200, 200
LEFT, RIGHT = 200, 1500
LEADING = 34
VOCABULARY = "the of and to in a court may order party notice before after each written payment schedule London"


def style(**fields: Any) -> Style:
    return Style(**{"font": "Times New Roman", "font_class": "serif", "size": 10.0} | fields)


def text_width(text: str, size: float = 10) -> float:
    return 0.45 * len(text) * size * DPI / 72


def line(text: str, x: float, y: float, *, stretch_to: float | None = None, **fields: Any) -> Line:
    """`text` from `x` on the baseline `y`."""
    look = style(**fields)
    size = look.size or 10
    em, texts, start = size * DPI / 72, text.split(), x
    space = 0.3 * em
    if stretch_to:
        space = (stretch_to - x - text_width("".join(texts), size)) / (len(texts) - 1)
    words = []
    for each in texts:
        end = x + text_width(each, size)
        bottom = y + 0.2 * em * any(letter in "gjpqy," for letter in each)
        words.append(Word(text=each, box=(round(x), round(y - 0.7 * em), round(end), round(bottom)), style=look))
        x = end + space
    return Line(words=words, baseline=[(round(start), round(y)), (words[-1].box[2], round(y))])


def centered(text: str, y: float, **fields: Any) -> Line:
    return line(text, (WIDTH - line(text, 0, y, **fields).box[2]) / 2, y, **fields)


def prose(seed: int, words: int) -> str:
    return "Whereas " + " ".join(random.Random(seed).choices(VOCABULARY.split(), k=words)) + " ends."


def paragraph(
    text: str, y: float, left: float = LEFT, right: float = RIGHT, *, indent: float = 0, justify: bool = False
) -> list[Line]:
    texts = [""]
    for each in text.split():
        if line(f"{texts[-1]} {each}", left + indent * (len(texts) == 1), 0).box[2] > right:
            texts.append("")
        texts[-1] += f" {each}"
    return [
        line(
            each,
            left + indent * (index == 0),
            y + index * LEADING,
            stretch_to=right if justify and index < len(texts) - 1 else None,
        )
        for index, each in enumerate(texts)
    ]


def columns(count: int, seed: int, top: float = 400, justify: bool = True) -> list[list[Line]]:
    """Indented paragraphs down `count` columns, in reading order."""
    rng = random.Random(seed)
    pitch = (RIGHT - LEFT + 40) / count
    paragraphs = []
    for left in (LEFT + index * pitch for index in range(count)):
        y = top
        while y < top + 700:
            text = prose(rng.randrange(10**6), rng.randint(30, 60))
            paragraphs.append(paragraph(text, y, left, left + pitch - 40, indent=40, justify=justify))
            y += len(paragraphs[-1]) * LEADING
    return paragraphs


def skewed(lines: list[Line], degrees: float, baselines: bool = True) -> list[Line]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def turn(x: float, y: float) -> tuple[int, int]:
        x, y = x - WIDTH / 2, y - HEIGHT / 2
        return round(WIDTH / 2 + x * cos - y * sin), round(HEIGHT / 2 + x * sin + y * cos)

    def turned(word: Word) -> Word:
        corners = [turn(x, y) for x in word.box[::2] for y in word.box[1::2]]
        return word.model_copy(update={"box": enclose([(*corner, *corner) for corner in corners])})

    return [
        Line(words=list(map(turned, each.words)), baseline=[turn(*point) for point in each.baseline if baselines])
        for each in lines
    ]


def arranged(*pages: list[Line]) -> Document:
    """Each page laid out, and then surveyed with the others."""
    survey = Survey()
    laid = [laid_out(lines, number=number) for number, lines in enumerate(pages, start=1)]
    for page in laid:
        survey.add(page)
    return Document(pages=list(map(survey.apply, laid)))


def laid_out(lines: list[Line], pixels: Any = None, number: int = 1) -> Page:
    return lay_out(Page(number=number, width=WIDTH, height=HEIGHT, dpi=DPI), lines, pixels)


def document(*pages: list[Block]) -> Document:
    return Document(
        pages=[
            Page(number=number, width=WIDTH, height=HEIGHT, dpi=DPI, blocks=blocks)
            for number, blocks in enumerate(pages, start=1)
        ]
    )


def word(text: str, **fields: Any) -> Word:
    return Word(text=text, box=(200, 200, 300, 220), style=style(**fields))


def glued(*parts: Word) -> Word:
    """One word whose runs are `parts`."""
    runs = [Run(text=part.text, box=part.box, style=part.style) for part in parts]
    return Word(text="".join(part.text for part in parts), box=parts[0].box, style=parts[0].style, runs=runs)


def sentence(*words: Word | str, **block: Any) -> Document:
    """A document of one line."""
    return document(
        [Block(lines=[Line(words=[word(each) if isinstance(each, str) else each for each in words])], **block)]
    )
