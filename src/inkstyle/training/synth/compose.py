"""Laying out a random piece of a page: paragraphs, headings, tables and forms, with what fools a model."""

from dataclasses import dataclass
from random import Random

import numpy as np

from inkstyle.training.labels import Sheet
from inkstyle.training.synth.emphasis import Emphasis, hue, ink_for
from inkstyle.training.synth.handwriting import Handwriting
from inkstyle.training.synth.press import BLACK, WHITE, Look, Press, SetWord
from inkstyle.training.synth.text import LANGUAGES, Vocabulary
from inkstyle.training.synth.typefaces import TypeCase

_FINE_EM = 44  # of the body text, in pixels; finer than nearly every device
_LONE_SIGNS = ("0123456789", "0011234567", "0001", "Xx", "YNHL", "ABCDEF", "–-•*+")
_BODY_SIZES = (7, 8, 8, 9, 9, 10, 10, 10, 10.5, 11, 11, 12, 12, 12, 14, 18)


@dataclass(frozen=True)
class Workshop:
    """What pages are made from."""

    type_case: TypeCase
    vocabulary: Vocabulary
    handwriting: Handwriting | None


class Composer:
    """Sets one page from the top down."""

    def __init__(
        self, workshop: Workshop, mode: str, rng: Random, native_dpi: float | None = None, old: bool = False
    ) -> None:
        """With `native_dpi` the page is drawn on that pixel grid, as a viewer draws it. `old` is for letterpress."""
        self.workshop, self.rng, self.old = workshop, rng, old
        points = rng.choice(_BODY_SIZES)
        self.em = em = round(points * native_dpi / 72) if native_dpi else _FINE_EM
        type_case = workshop.type_case
        languages = [code for code in workshop.vocabulary.words if type_case.has(LANGUAGES[code][0])]
        self.language = rng.choices(languages, [LANGUAGES[code][1] for code in languages])[0]
        self.script = LANGUAGES[self.language][0]
        latin = self.script == "latin"
        typeface = type_case.choose(self.script, rng, "serif" if old and latin else None)
        if old and rng.random() < 0.6:
            typeface = typeface.heavier(rng.choice((1, 2, 2)))
        self.body = Look(typeface, em, bold=not old and rng.random() < 0.03, italic=rng.random() < 0.02)
        if rng.random() < 0.12:
            self.body = self.body._replace(tracking=rng.uniform(-0.025, 0.05))
        self.other = (
            typeface if old else type_case.choose(self.script, rng, "mono" if latin and rng.random() < 0.4 else None)
        )
        self.mixed_fonts = not old and rng.random() < 0.2
        self.emphasis = Emphasis(self.other, workshop.handwriting is not None, rng)
        self.figures = rng.choice((0.02, 0.05, 0.1, 0.3))
        self.leading = rng.choice((1.0, 1.1, 1.15, 1.15, 1.2, 1.2, 1.25, 1.35, 1.5))
        self.left, self.right = em, em * rng.randint(18, 44)
        self.y, self.bottom = 0.5 * em, em * rng.randint(10, 24)
        size = self.right + em, self.bottom + 18 * em
        self.press = Press(size, mode, native_dpi or em * 72 / points, workshop.handwriting, rng)
        if old:
            return
        if rng.random() < 0.08:
            self.body = self._shaded(self.body)
            self.press.fill(0, 0, *size, self.body.background)
        elif rng.random() < 0.1:
            self.body = self.body._replace(color=(rng.randint(20, 110),) * 3)

    def compose(self, lone_signs: float = 0.3) -> Sheet:
        """`lone_signs` weighs the parts that are mostly single characters, against some 10 for the rest."""
        parts = self.paragraph, self.heading, self.table, self.form, self.tally, self.drop_capital
        weights = 5, 2.5, self.rng.choice((0, 0.5, 6)), self.rng.choice((0, 0, 1.5)), lone_signs, lone_signs / 5
        while self.y < self.bottom:
            self.rng.choices(parts, weights)[0]()
            self.y += self.rng.choice((0, 0, 0.3, 0.7)) * self.em
        return self.press.finish(round(self.y + 0.5 * self.em))

    def _shaded(self, look: Look) -> Look:
        if self.rng.random() < 0.5:
            return look._replace(background=hue(self.rng, (0.65, 0.96)), color=BLACK)
        return look._replace(background=hue(self.rng, (0.0, 0.5)), color=WHITE)

    def _base(self) -> Look:
        if self.mixed_fonts:
            return self.body._replace(typeface=self.workshop.type_case.choose(self.script, self.rng))
        return self.body

    def _words(self, count: int, look: Look, case: str = "sentence") -> list[SetWord]:
        words = self.workshop.vocabulary.prose(self.language, count, case, self.figures, self.rng)
        return [word for pieces in self.emphasis.apply(words, look) if (word := self.press.set_word(pieces))]

    def _print_fitting(self, words: list[SetWord], look: Look, left: float, right: float, align: str) -> float:
        """Print as many of `words` as fit on the current line, take them off the list, and say where they end."""
        space, taken, used = self.press.space(look), [], 0.0
        while words and used + (width := self.press.width(words[0])) <= right - left:
            taken.append(words.pop(0))
            used += width + space
        if not taken:
            del words[:1]
            return left
        slack = right - left - used + space
        if align == "justify" and words and len(taken) > 1:
            space += min(slack / (len(taken) - 1), 0.6 * look.em)
        elif align == "tight":
            space *= 0.8
        left += slack * {"center": 0.5, "right": 1}.get(align, 0)
        self.press.print_line(taken, left, round(self.y + 0.85 * look.em), space)
        return left + used

    def _rule(self, left: float, right: float, y: float, look: Look, thickness: float) -> None:
        self.press.fill(left, y, right, y + thickness * self.em, look.color)

    def paragraph(self) -> None:
        rng, look = self.rng, self._base()
        if rng.random() < 0.25:
            look = self.emphasis.marked(look)
        if rng.random() < 0.12:
            look = look._replace(em=round(self.em * rng.choice((0.7, 0.8, 0.9, 1.1))))
        words = self._words(rng.randint(5, 50), look, "upper" if rng.random() < 0.05 else "sentence")
        if rng.random() < 0.3:
            marker = rng.choice(("•", "–", "#.", "#.", "#", "(#)", "(a)", "#.#")).replace("#", str(rng.randint(1, 30)))
            marker_look = rng.choice((look, self.body, self.body._replace(bold=True)))
            words[:0] = filter(None, [self.press.set_word([(marker, marker_look)])])
        if self.old and rng.random() < 0.5:  # a headword
            words[:0] = self._words(1, look._replace(bold=True), rng.choice(("title", "upper")))
        align, top = rng.choice(("left", "left", "left", "justify", "justify", "tight")), self.y
        for _ in range(5):
            if words:
                self._print_fitting(words, look, self.left, self.right, align)
                self.y += max(self.leading, 1.15 if look.underline else 0) * look.em
        if rng.random() < 0.08:  # in a frame
            self.y += (rng.uniform(1.05, 1.3) - self.leading) * look.em
            left, right, thickness = self.left - 0.4 * self.em, self.right + 0.4 * self.em, rng.uniform(0.03, 0.09)
            for y in (top, self.y):
                self._rule(left, right, y, self.body, thickness)
            for x in (left, right):
                self.press.fill(x, top, x + thickness * self.em, self.y, self.body.color)
            self.y += 0.2 * self.em

    def heading(self) -> None:
        rng, look = self.rng, self._base()
        look = look._replace(
            typeface=self.other if rng.random() < 0.3 else look.typeface,
            em=round(self.em * rng.choice((1, 1, 1, 1.1, 1.2, 1.2, 1.4, 1.7, 2.2))),
            color=ink_for(look.background, rng) if rng.random() < 0.25 else look.color,
            bold=rng.random() < 0.6,
            italic=rng.random() < 0.12,
            underline=int(rng.random() < 0.15),
            small_caps=rng.random() < 0.08,
            tracking=rng.uniform(0.03, 0.25) if rng.random() < 0.1 else 0.0,
        )
        self.y += 0.3 * look.em
        if rng.random() < 0.15:
            look = self._shaded(look)
            top = self.y - rng.uniform(0.05, 0.3) * look.em
            self.press.fill(
                self.left - 0.4 * self.em, top, self.right, self.y + rng.uniform(1.1, 1.4) * look.em, look.background
            )
        words = self._words(rng.randint(1, 7), look, rng.choice(("sentence", "title", "upper")))
        end = self._print_fitting(words, look, self.left, self.right, rng.choice(("left", "left", "center")))
        if rng.random() < 0.2 and end < self.right - 2 * look.em:
            self._rule(self.left, self.right, self.y + rng.uniform(1.05, 1.35) * look.em, look, rng.uniform(0.03, 0.12))
        self.y += 1.45 * look.em

    def table(self) -> None:
        rng, look = self.rng, self._base()
        look = look._replace(em=round(self.em * rng.choice((0.8, 0.9, 1, 1))))
        columns = rng.randint(2, 5)
        edges = [self.left + (self.right - self.left) * column / columns for column in range(columns + 1)]
        above, below = rng.uniform(0.0, 0.3) * look.em, rng.uniform(1.03, 1.35) * look.em
        inset, thickness = rng.uniform(0.15, 0.6) * look.em, rng.uniform(0.02, 0.09)
        ruled, boxed, numeric = rng.random() < 0.85, rng.random() < 0.6, rng.random() < 0.5
        align, bold_column = rng.choice(("left", "left", "center", "right")), rng.randrange(8)
        for row in range(rng.randint(2, 6)):
            top, row_look = self.y, look._replace(bold=look.bold or rng.random() < (0.6 if row == 0 else 0.08))
            bottom = top + above + below
            if rng.random() < (0.4 if row == 0 else 0.1):
                row_look = self._shaded(row_look)
                self.press.fill(self.left, top + thickness * self.em, self.right, bottom, row_look.background)
            self.y += above
            for column in range(columns):
                words = self._words(rng.randint(1, 6), row_look)
                if numeric and row and column:
                    figure = self.workshop.vocabulary.figure(self.language, rng, numeric=True)
                    cell_look = row_look._replace(bold=row_look.bold or column == bold_column)
                    words = [word for word in [self.press.set_word(*self.emphasis.apply([figure], cell_look))] if word]
                self._print_fitting(words, row_look, edges[column] + inset, edges[column + 1] - inset, align)
            if ruled:
                self._rule(self.left, self.right, top, look, thickness)
                self._rule(self.left, self.right, bottom, look, thickness)
            for edge in edges if ruled and boxed else ():
                self.press.fill(edge, top, edge + thickness * self.em, bottom, look.color)
            self.y = bottom
        self.y += 0.3 * self.em

    def tally(self) -> None:
        """A tight table of short numbers and marks, whose columns look like lines that run down the page."""
        rng, look, top = self.rng, self.body, self.y
        pitch, columns = rng.choice((1.1, 1.2, 1.3, 1.5, 2)) * look.em, rng.randint(3, 9)
        edges = [self.left + (self.right - self.left) * column / columns for column in range(columns + 1)]
        inset, thickness = rng.uniform(0.12, 0.5) * look.em, rng.uniform(0.03, 0.12)
        align, filled = rng.choice(("right", "right", "center", "left")), rng.choice((0.2, 0.6, 1, 1))
        dash, boxed = rng.choice((None, 0, 0, rng.uniform(0.15, 0.7) * look.em)), rng.random() < 0.6
        kinds = [rng.choice(_LONE_SIGNS) for _ in range(columns)]
        for _ in range(rng.randint(4, 8)):
            start = self.y
            self.y += (pitch - 1.1 * look.em) / 2
            for left, right, signs in zip(edges, edges[1:], kinds, strict=False):
                text = "".join(rng.choices(signs, k=rng.choice((1, 1, 1, 2, 3)) if signs[0] == "0" else 1))
                if rng.random() < filled and (word := self.press.set_word([(text, look)])):
                    self._print_fitting([word], look, left + inset, right - inset, align)
            self.y = start + pitch
            if dash is not None:
                length = dash or self.right - self.left
                for x in np.arange(self.left, self.right, 1.7 * length):
                    self._rule(x, x + length, self.y, look, thickness)
        for edge in edges if boxed else ():
            self.press.fill(edge, top, edge + thickness * self.em, self.y, look.color)
        self.y += 0.4 * self.em

    def drop_capital(self) -> None:
        look, top, count = self.body, self.y, self.rng.choice((2, 3))
        leading = max(self.leading, 1.15) * look.em
        large = look._replace(em=round((count - 1) * leading / 0.68 + look.em))
        self.y += (count - 1) * leading + 0.85 * (look.em - large.em)
        letter = self.press.set_word([(self.rng.choice("ABCDEHILMNOPRSTW"), large)])
        end = (
            self._print_fitting([letter] if letter else [], large, self.left, self.right, "left")
            - self.press.space(large)
            + 0.2 * look.em
        )
        self.y, words = top, self._words(40, look)
        for line in range(count + 1):
            self._print_fitting(words, look, end if line < count else self.left, self.right, "justify")
            self.y += leading

    def form(self) -> None:
        """A label, then a line to write on: blank, filled in, or dotted as in a table of contents."""
        rng, look = self.rng, self._base()
        label = look._replace(bold=rng.random() < 0.3)
        middle = (self.left + self.right) / 2
        end = self._print_fitting(self._words(rng.randint(1, 3), label, "title"), label, self.left, middle, "left")
        if rng.random() < 0.3:
            dots = self.press.set_word([(rng.choice("._") * 60, look)])
            while dots and self.press.width(dots) > self.right - end - self.em:
                del dots[-5:]
            self._print_fitting([dots] if dots else [], look, end + 0.5 * self.em, self.right, "left")
        else:
            self._rule(end, self.right, self.y + rng.uniform(0.95, 1.2) * look.em, look, rng.uniform(0.03, 0.07))
            if rng.random() < 0.6:
                answer = look._replace(typeface=self.other, handwritten=bool(self.press.hand) and rng.random() < 0.5)
                self._print_fitting(
                    self._words(rng.randint(1, 3), answer), answer, end + self.em, self.right - self.em, "left"
                )
        self.y += 1.6 * look.em
