"""Styles by character, from a detector that `inkstyle train characters` made."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkstyle.document import Line, Run, Word, is_right_to_left
from inkstyle.errors import SetupError
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.lines.strips import HEIGHT, Floats, Pixels, cut_strip, encoder_input
from inkstyle.ocr.ctc import place
from inkstyle.ocr.words import Span
from inkstyle.runtime import Network
from inkstyle.style.runs import best_states
from inkstyle.style.seen import SeenLine
from inkstyle.style.words import WordedLine

WINDOW = 256  # strip pixels that the detector sees at once
DETECTED_FLAGS = ("bold", "italic", "underline", "strike")
_SWITCH_COST = 3.0  # logits
_OVERLAP = 32  # at each end of a window, where its neighbour sees the characters whole


@dataclass(frozen=True)
class Detected:
    """A strip's characters from left to right: boxes in its pixels, and the probability of each font and flag."""

    boxes: Floats
    fonts: Floats
    flags: Floats


class CharacterDetector:
    def __init__(self, path: Path, threads: int = 1) -> None:
        self._network = Network(path, threads)
        if "characters" not in self._network.metadata:
            raise SetupError(f"{path}: not a character detector; `inkstyle train characters` makes one")
        facts = json.loads(self._network.metadata["characters"])
        self.fonts: list[str] = facts["fonts"]
        self._color: bool = facts["color"]

    def __call__(self, rgb: Pixels) -> Detected:
        ink = np.pad(encoder_input(rgb, self._color), ((0, 0), (0, 0), (_OVERLAP, WINDOW)), mode="edge")
        parts = []
        for start in range(0, rgb.shape[1], WINDOW - 2 * _OVERLAP):
            window = np.ascontiguousarray(ink[None, :, :, start : start + WINDOW])
            boxes, presence, fonts, flags = (output[0] for output in self._network(window))
            centres = boxes[:, ::2].mean(1)
            kept = np.flatnonzero((presence > 0.5) & (centres >= _OVERLAP) & (centres < WINDOW - _OVERLAP))
            kept = kept[np.argsort(centres[kept])]
            boxes[:, ::2] += start - _OVERLAP
            parts.append((boxes[kept], fonts[kept], flags[kept]))
        return Detected(*map(np.concatenate, zip(*parts, strict=True)))


def _detections_of(text: str, span: Span, line: SeenLine, found: Detected) -> tuple[list[int], Floats]:
    """For each character from the left, its detection and its box. None of either if the detector saw nothing."""
    centres = found.boxes[:, ::2].mean(1)
    inside = np.flatnonzero((centres >= span.left - 2) & (centres <= span.right + 2))
    if len(inside) in (0, len(text)):
        return inside.tolist(), found.boxes[inside]
    edges = place(text, line.frames.reading, span.left, span.right)
    nearest = inside[abs(centres[inside] - (edges[:-1, None] + edges[1:, None]) / 2).argmin(1)]
    boxes = found.boxes[nearest]
    boxes[:, 0], boxes[:, 2] = edges[:-1], edges[1:]
    return nearest.tolist(), boxes


def _steady_flags(chances: Floats) -> list[dict[str, bool]]:
    """For each character. One that is in doubt goes with its neighbours, or half-struck words would be common."""
    logits = np.log((chances + 1e-4) / (1 - chances + 1e-4))
    states = [best_states(column, _SWITCH_COST) for column in logits.T.tolist()]
    return [dict(zip(DETECTED_FLAGS, row, strict=True)) for row in zip(*states, strict=True)]


def _restyle(
    word: Word, span: Span, line: SeenLine, found: Detected, fonts: list[dict[str, object]], size: tuple[int, int]
) -> None:
    order = -1 if is_right_to_left(word.text) else 1
    detections, boxes = _detections_of(word.text[::order], span, line, found)
    if not detections:
        return
    corners = line.strip.to_page(boxes[:, [0, 2, 0, 2]], boxes[:, [1, 1, 3, 3]].clip(0, HEIGHT)).round().clip(0, size)
    on_page = np.hstack([corners.min(1), corners.max(1)]).astype(int).tolist()
    measured, runs = word.character_styles, []
    detections, on_page = detections[::order], on_page[::order]
    flags = _steady_flags(found.flags[detections])
    for letter, style, index, box, own in zip(word.text, measured, detections, on_page, flags, strict=True):
        fields = fonts[found.fonts[index].argmax()] | own
        doubles = {f"double_{rule}": False for rule in ("underline", "strike") if not fields[rule]}
        runs.append(Run(text=letter, box=box, style=style.model_copy(update=fields | doubles)))
    word.runs, word.style = runs, Counter(run.style for run in runs).most_common(1)[0][0]
    font = next(index for index, fields in enumerate(fonts) if fields["font"] == word.style.font)
    word.confidence["font"] = round(float(found.fonts[detections, font].mean()), 3)
    for name, chance in zip(DETECTED_FLAGS, found.flags[detections].mean(0).tolist(), strict=True):
        word.confidence[name] = round(chance if getattr(word.style, name) else 1 - chance, 3)


def style_characters(
    detector: CharacterDetector, catalogue: Catalogue, page: Pixels, worded: list[WordedLine], lines: list[Line]
) -> None:
    """Give each word of `lines` a run for each character, with the detector's box, font and flags."""
    families = [catalogue.find(name) for name in detector.fonts]
    fonts: list[dict[str, object]] = [
        {"font": name, "font_class": family and family.font_class}
        for name, family in zip(detector.fonts, families, strict=True)
    ]
    for source, line in zip(worded, lines, strict=True):
        found = detector(cut_strip(page, source.seen.strip.course).pixels)
        for word, span in zip(line.words, source.spans, strict=True):
            _restyle(word, span, source.seen, found, fonts, (page.shape[1], page.shape[0]))
