"""Putting a page's styles together: the page context's verdicts, runs, sizes, fonts and colours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np

from inkstyle.document import Line, Run, Style, Word
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.lines.strips import Floats, Pixels
from inkstyle.ocr.alphabet import is_east_asian
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import FLAGS, OUTPUT, PLACES
from inkstyle.style.bold import bold_bar, bold_beside_prose
from inkstyle.style.boxes import ink_boxes
from inkstyle.style.color import Colors, page_colors
from inkstyle.style.columns import mean_between, places_of
from inkstyle.style.fonts import Marks, Named, name_fonts
from inkstyle.style.hands import mark_hands
from inkstyle.style.model import StyleModel, Verdicts
from inkstyle.style.runs import Piece, split_words
from inkstyle.style.seen import SeenLine
from inkstyle.style.size import estimate_dpi, to_points
from inkstyle.style.spelling import respell

_NO_BOX = (0, 0, 0, 0)
_WRONG_IF_UNKNOWN = 0.15  # fonts fill their em differently; this share of sizes is lost in one that is not catalogued


@dataclass(frozen=True)
class WordedLine:
    """A line and its words. `given` holds the same words as the user supplied them."""

    seen: SeenLine
    spans: list[Span]
    given: list[Word] | None = None

    @staticmethod
    def of_given(seen: SeenLine, words: list[Word]) -> WordedLine:
        x0, y0, x1, y1 = np.array([word.box for word in words]).T
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        middles = np.array([[x0, y], [x1, y], [x, y0], [x, y1]]).swapaxes(1, 2)  # of the sides
        along, _ = seen.strip.from_page(middles)
        spans = map(Span, [word.text for word in words], along.min(0).tolist(), along.max(0).tolist(), strict=True)
        return WordedLine(seen, list(spans), words)

    @cached_property
    def edges(self) -> np.ndarray:
        """The words' left ends, and their right ends."""
        return np.array([(span.left, span.right) for span in self.spans]).T

    @cached_property
    def means(self) -> Floats:
        """Each word's mean column."""
        return mean_between(self.seen.columns, *self.edges)


@dataclass(frozen=True)
class _Fields:
    """Some fields of a style, and the confidence in them."""

    fields: dict[str, object]
    confidence: dict[str, float]


def _probabilities(logits: Floats) -> list[Any]:
    return list((0.5 + np.tanh(logits.astype(float) / 2) / 2).round(3).tolist())


def _flag_fields(logits: Floats) -> Iterator[_Fields]:
    """For each row of logits, the fields of a style that the flags decide."""
    logit = dict(zip(FLAGS, logits.T, strict=True))
    for rule in ("underline", "strike"):
        logit[f"double_{rule}"] = np.minimum(logit[f"double_{rule}"], logit[rule])
    raised, lowered = logit.pop("super"), logit.pop("sub")
    names, table = [*logit, "script"], np.stack([*logit.values(), np.maximum(raised, lowered)], axis=1)
    scripts = np.where(table[:, -1] <= 0, "normal", np.where(raised > lowered, "super", "sub")).tolist()
    for flags, script, chances in zip((table[:, :-1] > 0).tolist(), scripts, _probabilities(abs(table)), strict=True):
        yield _Fields(dict(zip(names, [*flags, script], strict=True)), dict(zip(names, chances, strict=True)))


@lru_cache(maxsize=1024)
def _style(**fields: object) -> Style:
    return Style.model_validate(fields)


def _word(
    line: SeenLine, span: Span, runs: list[tuple[Piece, _Fields, Colors]], given: Word | None, typed: _Fields
) -> Word:
    """Its boxes are yet to be found, unless they are given."""
    styles = [
        _style(**typed.fields, **flags.fields, color=colors.ink, background=colors.background)
        for _, flags, colors in runs
    ]
    counts = [piece.span.letter_count for piece, *_ in runs]
    main = max(
        range(len(runs)), key=lambda index: (styles[index].script == "normal" and counts[index] >= 1, counts[index])
    )
    texts = [
        piece.span.text if given else respell(line, piece.span, style)
        for (piece, *_), style in zip(runs, styles, strict=True)
    ]
    confidence = (given.confidence if given else {"text": round(span.confidence or 0, 3)}) | typed.confidence
    confidence |= runs[main][1].confidence | runs[main][2].confidence
    return Word(
        text="".join(texts),
        box=given.box if given else _NO_BOX,
        style=styles[main],
        confidence=confidence,
        runs=[Run(text=text, box=_NO_BOX, style=style) for text, style in zip(texts, styles, strict=True)]
        if len(runs) > 1
        else None,
        id=given.id if given else None,
    )


def _find_boxes(line: WordedLine, words: list[Word], split: list[list[Piece]], size: tuple[int, int]) -> None:
    wanted: list[tuple[Word | Run, Span, bool]] = []
    for word, span, pieces in zip(words, line.spans, split, strict=True):
        if not line.given:
            wanted.append(
                (
                    word,
                    span,
                    word.style.script != "normal" or any(run.style.script != "normal" for run in word.runs or ()),
                )
            )
        wanted += [
            (run, piece.span, run.style.script != "normal") for run, piece in zip(word.runs or (), pieces, strict=False)
        ]
    boxes = ink_boxes(line.seen, [span for _, span, _ in wanted], [shifted for *_, shifted in wanted], size)
    for (part, *_), box in zip(wanted, boxes, strict=True):
        part.box = box


def _add_attributes(model: StyleModel, line: WordedLine, words: list[Word]) -> None:
    logits = model.attribute_head(line.means)
    for word, present, chances in zip(words, (logits > 0).tolist(), _probabilities(abs(logits)), strict=True):
        word.attributes = dict(zip(model.attributes, present, strict=True))
        word.confidence |= zip(model.attributes, chances, strict=True)


def judge_words(model: StyleModel, lines: list[WordedLine]) -> tuple[Verdicts, Marks]:
    places, widths = [], []
    for number, line in enumerate(lines):
        strip, (lefts, rights) = line.seen.strip, line.edges
        places.append(places_of(lefts, rights, strip.origins[0], strip.scale, number, line.seen.contrast))
        widths.append(rights - lefts)
    columns, place = np.concatenate([line.means for line in lines]), np.concatenate(places)
    scales = np.exp(place[:, PLACES.index("log_scale")])
    return model.judge(columns, place), Marks.of(columns, model.embedding, np.concatenate(widths), scales)


def _types(fonts: list[Named], verdicts: Verdicts, points: Floats) -> Iterator[_Fields]:
    for font, size, is_right in zip(fonts, points.tolist(), _probabilities(verdicts.size_is_right), strict=True):
        yield _Fields(
            {"font": font.family.name, "font_class": font.family.font_class, "size": size},
            {"font": round(font.chance, 3), "size": round(is_right * (1 - _WRONG_IF_UNKNOWN * font.unknown), 3)},
        )


def _without_font(typed: _Fields) -> _Fields:
    return _Fields({"size": typed.fields["size"]}, {"size": typed.confidence["size"]})


def style_lines(
    model: StyleModel, catalogue: Catalogue, page: Pixels, lines: list[WordedLine], dpi: float | None
) -> tuple[list[Line], float]:
    """The styled lines of an RGB page, and its resolution, which is estimated where `dpi` is None."""
    size = page.shape[1], page.shape[0]
    if not lines:
        return [], dpi or estimate_dpi(*size, np.zeros(0, np.float32))
    verdicts, marks = judge_words(model, lines)
    fonts = name_fonts(catalogue, marks, verdicts.font)
    # Ideographs fill the em of any font.
    alphabetic = [not is_east_asian(span.text) for line in lines for span in line.spans]
    log_ems = verdicts.log_em - np.array([font.size_bias for font in fonts], np.float32) * alphabetic
    dpi = dpi or estimate_dpi(*size, np.exp(log_ems))
    points = to_points(log_ems, np.array([span.letter_count for line in lines for span in line.spans], np.float32), dpi)
    typed = list(_types(fonts, verdicts, points))
    bold = verdicts.flags[:, OUTPUT["bold"]]
    bold[:] = bold_beside_prose(bold, marks.traits[:, 0], fonts)
    bold -= bold_bar(bold, [font.family.name for font in fonts])
    hands = [line.seen.hand_at(span) for line in lines for span in line.spans]
    mark_hands(verdicts.flags, hands)
    types = (_without_font(fields) if hand else fields for fields, hand in zip(typed, hands, strict=True))
    flags = iter(verdicts.flags)
    split = [split_words(line.seen, line.spans, flags) for line in lines]
    spans = [[piece.span for pieces in words for piece in pieces] for words in split]
    colors = iter(page_colors(model.inks, page, list(zip((line.seen for line in lines), spans, strict=True))))
    fields = _flag_fields(np.array([piece.flags for words in split for pieces in words for piece in pieces]))

    styled = []
    for line, words in zip(lines, split, strict=True):
        made = [
            _word(line.seen, span, [(piece, next(fields), next(colors)) for piece in pieces], given, next(types))
            for span, pieces, given in zip_longest(line.spans, words, line.given or ())
        ]
        _find_boxes(line, made, words, size)
        if model.attributes:
            _add_attributes(model, line, made)
        baseline = [(x, y) for x, y in line.seen.strip.course.baseline.round().astype(int).tolist()]
        styled.append(Line(words=made, baseline=baseline))
    return styled, dpi
