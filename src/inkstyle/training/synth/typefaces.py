"""Choosing a family as documents do, and the face that stands for each of its four styles."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from inkstyle.training.labels import PLAIN_HERE, UNKNOWN
from inkstyle.training.synth.faces import Face, Family
from inkstyle.training.synth.popularity import POPULARITY

HEAVY = 0.19  # stem to x-height, above which a regular face cannot be told from a bold one


@dataclass(frozen=True, slots=True)
class Cut:
    """What to draw for a style, and how to label the result."""

    path: str
    embolden: int
    slant: float
    bold: int
    italic: int
    lowercase: str


@dataclass(frozen=True, eq=False)
class Typeface:
    family: str
    cuts: dict[tuple[bool, bool], Cut]
    """By bold and italic."""

    def heavier(self, steps: int) -> Typeface:
        """As in old books, whose plain text is as heavy as today's bold, and whose bold is `steps` heavier."""
        cuts = {}
        for italic in (False, True):
            cut = self.cuts[True, italic]
            cuts[False, italic], cuts[True, italic] = (
                replace(cut, bold=PLAIN_HERE),
                replace(cut, embolden=cut.embolden + steps),
            )
        return Typeface(self.family, cuts)


class TypeCase:
    """The families to draw from. `common` is the share of choices that follow `POPULARITY`; the rest are even."""

    def __init__(self, folder: Path, families: list[Family], common: float) -> None:
        self.folder, self.common = folder, common
        self._having: dict[str, list[Family]] = defaultdict(list)
        for family in families:
            for trait in {family.font_class, *(script for face in family.faces for script in face.scripts)}:
                self._having[trait].append(family)

    def has(self, trait: str) -> bool:
        return bool(self._having[trait])

    def choose(self, script: str, rng: Random, font_class: str | None = None) -> Typeface:
        families = self._having[font_class or script] or self._having[script]
        weights = [POPULARITY.get(family.name, 0) for family in families]
        family = rng.choices(families, weights if rng.random() < self.common and any(weights) else None)[0]
        usable = [face for face in family.faces if script in face.scripts]
        # The original stands for a family more often than each of its clones does.
        design = rng.choices(usable, [4 if face.design == family.name else 1 for face in usable])[0].design
        return self._typeface(family.name, [face for face in usable if face.design == design], rng)

    def _typeface(self, family: str, faces: list[Face], rng: Random) -> Typeface:
        def nearest(among: list[Face], weight: int) -> Face:
            return min(among, key=lambda face: abs(face.weight - weight) + 40 * rng.random())

        upright = [face for face in faces if not face.italic] or faces
        regular = nearest(upright, 400)
        light = nearest(upright, 300)
        if rng.random() < 0.08 and light.stem < regular.stem:
            regular = light
        heavier = [face for face in upright if face.weight >= 600 and face.stem > 1.12 * regular.stem]
        bold = nearest(heavier, rng.choice((600, 700, 700, 700, 800))) if heavier and rng.random() > 0.03 else None
        italics = [face for face in faces if face.italic and face.leans] if rng.random() > 0.05 else []
        slant = rng.choice((0.18, 0.21, 0.25, 0.33))

        cuts = {}
        for is_bold in (False, True):
            roman = bold if is_bold and bold else regular
            embolden = int(is_bold and bold is None)
            heavy = roman.weight > 500 or roman.stem / roman.x_height > HEAVY
            bold_label = 1 if is_bold else UNKNOWN if heavy else 0
            matching = [face for face in italics if abs(face.weight - roman.weight) <= 100]
            matching = [face for face in matching if 0.8 < face.stem / roman.stem < 1.15]
            for is_italic in (False, True):
                face = nearest(matching, roman.weight) if is_italic and matching else roman
                lean = slant if is_italic and not face.leans else 0.0
                italic_label = UNKNOWN if regular.leans else int(is_italic)
                path = str(self.folder / face.path)
                cuts[is_bold, is_italic] = Cut(path, embolden, lean, bold_label, italic_label, face.lowercase)
        return Typeface(family, cuts)
