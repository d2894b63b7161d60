"""Putting a page's styles together: the page context's verdicts, runs, sizes, fonts and colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from inkstyle.document import Line, Run, Script, Style, Word
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.lines.strips import Floats, Pixels
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import FLAGS, OUTPUT
from inkstyle.style.boxes import ink_box
from inkstyle.style.color import Colors, page_colors
from inkstyle.style.columns import mean_between, places_of
from inkstyle.style.model import StyleModel, Verdicts
from inkstyle.style.old_print import bold_bar
from inkstyle.style.runs import Piece, split_word
from inkstyle.style.seen import SeenLine
from inkstyle.style.size import estimate_dpi, to_points
from inkstyle.style.spelling import respell


@dataclass(frozen=True)
class WordedLine:
    """A line and its words. `given` holds the same words as the user supplied them."""

    seen: SeenLine
    spans: list[Span]
    given: list[Word] | None = None


@dataclass(frozen=True)
class _Type:
    """A word's font and size, as fields of its style, and the confidence in them."""

    fields: dict[str, object]
    confidence: dict[str, float]


def _probability(logit: float) -> float:
    return round(0.5 + math.tanh(logit / 2) / 2, 3)


def _flag_fields(logits: Floats) -> tuple[dict[str, object], dict[str, float]]:
    """The fields of a style that the flags decide, and the confidence in each."""
    logit = dict(zip(FLAGS, logits.tolist(), strict=True))
    for rule in ("underline", "strike"):
        logit[f"double_{rule}"] = min(logit[f"double_{rule}"], logit[rule])
    raised, lowered = logit.pop("super"), logit.pop("sub")
    script: Script = "normal" if max(raised, lowered) <= 0 else "super" if raised > lowered else "sub"
    confidence = {name: _probability(abs(value)) for name, value in (logit | {"script": max(raised, lowered)}).items()}
    return {name: value > 0 for name, value in logit.items()} | {"script": script}, confidence


def _word(
    line: SeenLine,
    span: Span,
    runs: list[tuple[Piece, Colors]],
    given: Word | None,
    typed: _Type,
    size: tuple[int, int],
) -> Word:
    fields = [_flag_fields(piece.flags) for piece, _ in runs]
    styles = [
        Style.model_validate(typed.fields | flags | {"color": colors.ink, "background": colors.background})
        for (flags, _), (_, colors) in zip(fields, runs, strict=True)
    ]
    main = max(
        range(len(runs)),
        key=lambda index: (
            styles[index].script == "normal" and runs[index][0].span.letter_count >= 1,
            runs[index][0].span.letter_count,
        ),
    )
    texts = [
        piece.span.text if given else respell(line, piece.span, style)
        for (piece, _), style in zip(runs, styles, strict=True)
    ]
    confidence = (given.confidence if given else {"text": round(span.confidence or 0, 3)}) | typed.confidence
    confidence |= fields[main][1] | runs[main][1].confidence
    box = given.box if given else ink_box(line, span, any(style.script != "normal" for style in styles), size)
    word = Word(text="".join(texts), box=box, style=styles[main], confidence=confidence, id=given.id if given else None)
    if len(runs) > 1:
        word.runs = [
            Run(text=text, box=ink_box(line, piece.span, style.script != "normal", size), style=style)
            for (piece, _), style, text in zip(runs, styles, texts, strict=True)
        ]
    return word


def _judge(model: StyleModel, lines: list[WordedLine]) -> Verdicts:
    means, places = [], []
    for number, line in enumerate(lines):
        strip, (lefts, rights) = line.seen.strip, np.array([(span.left, span.right) for span in line.spans]).T
        means.append(mean_between(line.seen.columns, lefts, rights))
        places.append(places_of(lefts, rights, strip.origins[0], strip.scale, number, line.seen.contrast))
    return model.judge(np.concatenate(means), np.concatenate(places))


def _types(catalogue: Catalogue, verdicts: Verdicts, points: Floats) -> Iterator[_Type]:
    for font, chance, size, is_right in zip(
        *catalogue.identify(verdicts.font), points, verdicts.size_is_right, strict=True
    ):
        yield _Type(
            {"font": catalogue.families[font], "font_class": catalogue.classes[font], "size": float(size)},
            {"font": round(float(chance), 3), "size": _probability(is_right)},
        )


def style_lines(
    model: StyleModel, page: Pixels, lines: list[WordedLine], dpi: float | None
) -> tuple[list[Line], float]:
    """The styled lines of an RGB page, and its resolution, which is estimated where `dpi` is None."""
    size = page.shape[1], page.shape[0]
    if not lines:
        return [], dpi or estimate_dpi(*size, np.zeros(0, np.float32))
    verdicts = _judge(model, lines)
    dpi = dpi or estimate_dpi(*size, np.exp(verdicts.log_em))
    points = to_points(verdicts.log_em, np.array([span.letter_count for line in lines for span in line.spans]), dpi)
    typed = list(_types(model.catalogue, verdicts, points))
    bold = verdicts.flags[:, OUTPUT["bold"]]
    bold -= bold_bar(bold, [str(each.fields["font"]) for each in typed])
    types, flags = iter(typed), iter(verdicts.flags)
    split = [[split_word(line.seen, span, next(flags)) for span in line.spans] for line in lines]
    spans = [[piece.span for pieces in words for piece in pieces] for words in split]
    colors = iter(page_colors(page, list(zip((line.seen for line in lines), spans, strict=True))))

    styled = []
    for line, words in zip(lines, split, strict=True):
        made = [
            _word(line.seen, span, [(piece, next(colors)) for piece in pieces], given, next(types), size)
            for span, pieces, given in zip_longest(line.spans, words, line.given or ())
        ]
        baseline = [(x, y) for x, y in line.seen.strip.course.baseline.round().astype(int).tolist()]
        styled.append(Line(words=made, baseline=baseline))
    return styled, dpi
