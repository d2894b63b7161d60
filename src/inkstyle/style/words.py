"""Putting a page's styles together: the page context's verdicts, runs, sizes, fonts and colours."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from inkstyle.document import Line, Run, Script, Style, Word
from inkstyle.lines.strips import BASELINE, Floats, Pixels, cut_strip
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import FLAGS, OUTPUT
from inkstyle.style.boxes import ink_box
from inkstyle.style.color import Swatch, measure, settle_colors
from inkstyle.style.columns import mean_between, places_of
from inkstyle.style.model import StyleModel
from inkstyle.style.paper import Paper
from inkstyle.style.runs import Piece, split_word
from inkstyle.style.seen import SeenLine
from inkstyle.style.size import estimate_dpi, to_points


@dataclass(frozen=True)
class WordedLine:
    """A line and its words. `given` holds the same words as the user supplied them."""

    seen: SeenLine
    spans: list[Span]
    given: list[Word] | None = None


def _probability(logit: float) -> float:
    return round(float(1 / (1 + np.exp(-np.clip(logit, -30, 30)))), 3)


def _flag_fields(logits: Floats) -> tuple[dict[str, object], dict[str, float]]:
    """The fields of a style that the flags decide, and the confidence in each."""
    logit = dict(zip(FLAGS, logits.tolist(), strict=True))
    for rule in ("underline", "strike"):
        logit[f"double_{rule}"] = min(logit[f"double_{rule}"], logit[rule])
    raised, lowered = logit.pop("super"), logit.pop("sub")
    script: Script = "normal" if max(raised, lowered) <= 0 else "super" if raised > lowered else "sub"
    confidence = {name: _probability(abs(value)) for name, value in (logit | {"script": max(raised, lowered)}).items()}
    return {name: value > 0 for name, value in logit.items()} | {"script": script}, confidence


def _swatches(page: Pixels, paper: Paper, line: SeenLine, pieces: list[Piece]) -> list[Swatch]:
    strip = cut_strip(page, line.strip.course).pixels
    lefts, rights = np.array([(piece.span.left, piece.span.right) for piece in pieces]).T
    strengths = np.exp(mean_between(line.columns[:, OUTPUT["log_strength"], None], lefts, rights)[:, 0])
    blanks = paper.at(line.strip.to_page((lefts + rights) / 2, np.full(len(pieces), BASELINE)))
    return [measure(strip, *place) for place in zip(lefts, rights, strengths * line.contrast, blanks, strict=True)]


def _letter_count(span: Span) -> float:
    return sum(map(str.isalnum, span.text)) + 0.01 * len(span.text)


def style_lines(
    model: StyleModel, page: Pixels, lines: list[WordedLine], dpi: float | None
) -> tuple[list[Line], float]:
    """The styled lines of an RGB page, and its resolution, which is estimated where `dpi` is None."""
    size = page.shape[1], page.shape[0]
    if not lines:
        return [], dpi or estimate_dpi(*size, np.zeros(0, np.float32))
    means, places = [], []
    for number, line in enumerate(lines):
        strip, (lefts, rights) = line.seen.strip, np.array([(span.left, span.right) for span in line.spans]).T
        means.append(mean_between(line.seen.columns, lefts, rights))
        places.append(places_of(lefts, rights, strip.origins[0], strip.scale, number))
    verdicts = model.judge(np.concatenate(means), np.concatenate(places))
    dpi = dpi or estimate_dpi(*size, np.exp(verdicts.log_em))
    points = to_points(verdicts.log_em, np.array([_letter_count(span) for line in lines for span in line.spans]), dpi)
    fonts, font_chances = model.catalogue.identify(verdicts.font)

    flags = iter(verdicts.flags)
    split = [[split_word(line.seen, span, next(flags)) for span in line.spans] for line in lines]
    pieces = [[piece for word in words for piece in word] for words in split]
    paper = Paper(page)
    swatches = [
        swatch for line, parts in zip(lines, pieces, strict=True) for swatch in _swatches(page, paper, line.seen, parts)
    ]
    weights = np.array([_letter_count(piece.span) for parts in pieces for piece in parts])
    colors = zip(*settle_colors(swatches, weights, paper.is_exact), strict=True)

    styled, index = [], 0
    for line, words in zip(lines, split, strict=True):
        made = []
        for position, (span, parts) in enumerate(zip(line.spans, words, strict=True)):
            shared = {
                "font": model.catalogue.families[fonts[index]],
                "font_class": model.catalogue.classes[fonts[index]],
                "size": float(points[index]),
            }
            confidence = {
                "font": round(float(font_chances[index]), 3),
                "size": _probability(verdicts.size_is_right[index]),
            }
            given = line.given[position] if line.given else None
            made.append(
                _word(line.seen, span, parts, shared, list(islice(colors, len(parts))), confidence, given, size)
            )
            index += 1
        baseline = [(x, y) for x, y in line.seen.strip.course.baseline.round().astype(int).tolist()]
        styled.append(Line(words=made, baseline=baseline))
    return styled, dpi


def _word(
    line: SeenLine,
    span: Span,
    pieces: list[Piece],
    shared: dict[str, object],
    colors: list[tuple[str, str]],
    confidence: dict[str, float],
    given: Word | None,
    size: tuple[int, int],
) -> Word:
    fields = [_flag_fields(piece.flags) for piece in pieces]
    styles = [
        Style.model_validate(shared | flags | {"color": ink, "background": background})
        for (flags, _), (ink, background) in zip(fields, colors, strict=True)
    ]
    main = max(range(len(pieces)), key=lambda index: _letter_count(pieces[index].span))
    shifted = any(style.script != "normal" for style in styles)
    runs = None
    if len(pieces) > 1:
        runs = [
            Run(text=piece.span.text, box=ink_box(line, piece.span, style.script != "normal", size), style=style)
            for piece, style in zip(pieces, styles, strict=True)
        ]
    text = given.confidence if given else {"text": round(span.confidence or 0, 3)}
    box = given.box if given else ink_box(line, span, shifted, size)
    return Word(text=span.text, box=box, style=styles[main], confidence=text | confidence | fields[main][1], runs=runs)
