"""Drawing styled words on a page, and labelling each character as it is drawn."""

from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from inkstyle.training.labels import CHARACTER, UNKNOWN, Rows, Sheet
from inkstyle.training.synth.glyphs import Glyph, render_glyph, space_width
from inkstyle.training.synth.handwriting import Handwriting
from inkstyle.training.synth.typefaces import Typeface

Rgb = tuple[int, int, int]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
_HINTED_BELOW = 22  # pixels
_LIGATURES = {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"}


def _mix(ink: Rgb, paper: Rgb, strength: float) -> Rgb:
    red, green, blue = (round(under + strength * (over - under)) for over, under in zip(ink, paper, strict=True))
    return red, green, blue


class Look(NamedTuple):
    """Everything about a piece of text but the text. `underline` and `strike` count lines."""

    typeface: Typeface
    em: int
    color: Rgb = BLACK
    background: Rgb = WHITE
    highlight: Rgb | None = None
    bold: bool = False
    italic: bool = False
    underline: int = 0
    strike: int = 0
    script: str = "normal"
    small_caps: bool = False
    handwritten: bool = False
    tracking: float = 0.0


class Sort(NamedTuple):
    """One glyph, ready to be placed."""

    glyph: Glyph
    text: str
    look: Look
    rise: float
    small_cap: int


SetWord = list[Sort]


@dataclass(frozen=True)
class Habits:
    """How the program or machine that made a page draws things. Lengths are in ems."""

    underline_drop: float
    strike_rise: float
    thickness: float
    rules_span_spaces: bool
    rules_broken: bool  # typed letter by letter
    rules_skip_ink: bool
    rule_color: Rgb | None
    rule_strength: float  # below 1 for hairlines and pale rules
    wavy: bool
    hinted: bool
    ligatures: bool
    script_scale: float
    super_rise: float
    sub_drop: float
    small_cap_scale: float
    wobble: float  # loose type and typewriters

    @staticmethod
    def draw(rng: Random) -> Habits:
        return Habits(
            underline_drop=rng.uniform(0.06, 0.17) if rng.random() < 0.55 else rng.uniform(0.02, 0.36),
            strike_rise=rng.uniform(0.2, 0.36),
            thickness=rng.uniform(0.035, 0.075) if rng.random() < 0.7 else rng.uniform(0.02, 0.11),
            rules_span_spaces=rng.random() < 0.85,
            rules_broken=rng.random() < 0.06,
            rules_skip_ink=rng.random() < 0.1,
            rule_color=rng.choice((BLACK, (220, 0, 0), (0, 0, 220))) if rng.random() < 0.08 else None,
            rule_strength=rng.uniform(0.3, 0.9) if rng.random() < 0.25 else 1.0,
            wavy=rng.random() < 0.05,
            hinted=rng.random() < 0.4,
            ligatures=rng.random() < 0.35,
            script_scale=rng.choice((0.58, 0.65, 0.7, 0.83)),
            super_rise=rng.uniform(0.3, 0.45),
            sub_drop=rng.uniform(0.06, 0.24),
            small_cap_scale=rng.choice((0.7, 0.75, 0.8)),
            wobble=rng.uniform(0.005, 0.025) if rng.random() < 0.15 else 0.0,
        )


class Press:
    """A page being printed. `mode` is `RGB`, or `L` where the colours are wanted as labels only."""

    def __init__(self, size: tuple[int, int], mode: str, dpi: float, hand: Handwriting | None, rng: Random) -> None:
        self.image = Image.new(mode, size, "white")
        self.dpi, self.hand, self.rng, self.habits = dpi, hand, rng, Habits.draw(rng)
        self._draw = ImageDraw.Draw(self.image)
        self._inks: dict[Rgb, Any] = {}
        self._lines: list[Rows] = []
        self._fonts: dict[str, int] = {}

    def _ink(self, color: Rgb) -> Any:
        if color not in self._inks:
            self._inks[color] = ImageColor.getcolor("rgb({},{},{})".format(*color), self.image.mode)
        return self._inks[color]

    def fill(self, x0: float, y0: float, x1: float, y1: float, color: Rgb) -> None:
        left, top = round(x0), round(y0)
        self._draw.rectangle((left, top, max(round(x1) - 1, left), top + max(round(y1 - y0) - 1, 0)), self._ink(color))

    def set_word(self, pieces: list[tuple[str, Look]]) -> SetWord:
        """The glyphs of a word. Characters that the font lacks are left out."""
        return [sort for text, look in pieces for sort in self._set_piece(text, look)]

    def _set_piece(self, text: str, look: Look) -> SetWord:
        if look.handwritten and self.hand:
            mask, text, hang = self.hand.word(look.em, self.rng)
            return [
                Sort(Glyph(mask, 0, -round(mask.height * (1 - hang)), mask.width + 0.1 * look.em), text, look, 0, 0)
            ]
        habits, cut = self.habits, look.typeface.cuts[look.bold, look.italic]
        em, rise = look.em, 0.0
        if look.script != "normal":
            em, rise = (
                round(em * habits.script_scale),
                em * (habits.super_rise if look.script == "super" else -habits.sub_drop),
            )
        if cut.lowercase == "capitals":
            text = text.upper()
        elif habits.ligatures and not look.small_caps and not look.tracking and "f" in text:
            for ligature, letters in _LIGATURES.items():
                if letters in text and render_glyph(cut.path, ligature, em):
                    text = text.replace(letters, ligature)
        small_caps = look.small_caps or cut.lowercase == "small_caps"
        # A capital or a digit looks the same in small caps, so only the rest of its word can tell.
        label = (1 if any(character.islower() for character in text) else UNKNOWN) if small_caps else 0
        sorts = []
        for character in text:
            shrunk = look.small_caps and character.islower() and len(character.upper()) == 1
            shape, size = (character.upper(), round(em * habits.small_cap_scale)) if shrunk else (character, em)
            if glyph := render_glyph(
                cut.path, shape, size, cut.embolden, cut.slant, habits.hinted and size < _HINTED_BELOW
            ):
                sorts.append(Sort(glyph, _LIGATURES.get(character, character), look, rise, label))
        return sorts

    @staticmethod
    def width(word: SetWord) -> float:
        return sum(sort.glyph.advance + sort.look.tracking * sort.look.em for sort in word)

    @staticmethod
    def space(look: Look) -> float:
        return (space_width(look.typeface.cuts[False, False].path) + 2 * max(look.tracking, 0)) * look.em

    def print_line(self, words: list[SetWord], x: float, baseline: int, space: float) -> None:
        placed: list[tuple[Sort, float, float, bool]] = []
        for word in words:
            for index, sort in enumerate(word):
                start, x = x, x + sort.glyph.advance + sort.look.tracking * sort.look.em
                placed.append((sort, start, x, index == 0))
            x += space
        if not placed:
            return
        for highlight, group in groupby(placed, lambda item: item[0].look.highlight):
            if highlight:
                run = list(group)
                em = run[0][0].look.em
                self.fill(run[0][1], baseline - 0.9 * em, run[-1][2], baseline + 0.26 * em, highlight)
        self._rule(placed, baseline, "underline")
        rows = [row for sort, start, _, first in placed for row in self._print_sort(sort, start, baseline, first)]
        self._rule(placed, baseline, "strike")
        self._lines.append(np.array(rows, CHARACTER))

    def _print_sort(self, sort: Sort, x: float, baseline: int, first: bool) -> list[tuple[Any, ...]]:
        glyph, text, look, rise, small_cap = sort
        color = look.color
        background = look.highlight or look.background
        if wobble := self.habits.wobble * look.em:
            x, rise = x + self.rng.gauss(0, wobble), rise + self.rng.gauss(0, wobble)
            if color == BLACK:
                color = (self.rng.choice((0, 0, 20, 45, 80)),) * 3
        left, top = round(x) + glyph.left, round(baseline - rise) + glyph.top
        width, height = glyph.mask.size
        if look.underline and self.habits.rules_skip_ink and top + height > baseline + 0.12 * look.em:
            self.fill(left, baseline + 1, left + width, baseline + 0.3 * look.em, background)
        self._draw.bitmap((left, top), glyph.mask, self._ink(color))

        cut = look.typeface.cuts[look.bold, look.italic]
        font, em = self._fonts.setdefault(look.typeface.family, len(self._fonts)), look.em
        bold, italic = cut.bold, cut.italic
        if look.handwritten:
            font, em, bold, italic = UNKNOWN, 0, 0, 0
        rules = look.underline > 0, look.strike > 0, look.underline == 2, look.strike == 2
        flags = bold, italic, *rules, look.script == "super", look.script == "sub", small_cap, look.handwritten
        shared = baseline, em, em * 72 / self.dpi, font, look.color, background, flags
        step = width / len(text)
        return [
            (ord(letter), (left + i * step, top, left + (i + 1) * step, top + height), *shared, first and i == 0)
            for i, letter in enumerate(text)
        ]

    def _rule(self, placed: list[tuple[Sort, float, float, bool]], baseline: int, kind: str) -> None:
        habits = self.habits
        for index, (sort, start, end, first) in enumerate(placed):
            look = sort.look
            if not (count := getattr(look, kind)):
                continue
            before = placed[index - 1]
            if first and index and habits.rules_span_spaces and getattr(before[0].look, kind):
                start = before[2]
            if habits.rules_broken:
                end -= 0.06 * look.em
            thickness = habits.thickness * look.em * (1.3 if look.bold else 1) * (0.7 if count == 2 else 1)
            pitch = max(thickness, 1) + max(0.06 * look.em, 1)
            top = baseline + min(habits.underline_drop, 0.36 - 0.12 * (count - 1)) * look.em
            if kind == "strike":
                top = baseline - habits.strike_rise * look.em - (thickness + pitch * (count - 1)) / 2
            color = _mix(habits.rule_color or look.color, look.highlight or look.background, habits.rule_strength)
            if habits.wavy and kind == "underline" and count == 1:
                x = np.arange(start, end + 1)
                y = min(top, baseline + 0.2 * look.em) + 0.06 * look.em * (1 + np.sin(x * 16 / look.em))
                self._draw.line(np.stack([x, y], axis=1).ravel().tolist(), self._ink(color), max(round(thickness), 1))
                continue
            for line in range(count):
                y = top + line * pitch
                self.fill(start, y, end, y + thickness, color)

    def finish(self, height: int) -> Sheet:
        return Sheet(np.asarray(self.image)[:height], self.dpi, self._lines, list(self._fonts))
