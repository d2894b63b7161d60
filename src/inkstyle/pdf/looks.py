"""The style of a character, and what is in doubt about it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

from inkstyle.document import FontClass, Style
from inkstyle.pdf.characters import Character
from inkstyle.pdf.families import class_of
from inkstyle.pdf.pens import Rgb

_SERIFED_STEM = 0.3  # the width of an l, I or i over its height, above which it has serifs
_all_that_shows = attrgetter(
    "pen", "em", "size", "background", "unknown", "script", "small_caps", "overprinted", "underlines", "strikes"
)


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    style: Style
    unknown: frozenset[str]
    """The fields of `style`, or `text`, that the PDF leaves in doubt."""


class Looks:
    """Building a style costs more than reading a character, and a page has few, so each is made once.

    `classes` holds, by their handles, the classes of fonts whose names do not tell. `rename` gives a family its name.
    """

    def __init__(self, classes: dict[int, FontClass] | None = None, rename: Callable[[str], str] = str) -> None:
        self._classes, self._rename = classes or {}, rename
        self._made: dict[object, Look] = {}
        self._distinct: dict[tuple[Style, frozenset[str]], Look] = {}

    def of(self, characters: list[Character]) -> list[Look]:
        """The look of each. Equal looks are one object."""
        known = self._made.get
        return [known(_all_that_shows(character)) or self._make(character) for character in characters]

    def _make(self, character: Character) -> Look:
        pen, face = character.pen, character.pen.face
        named_class = class_of(face.family) if face.family else None
        style = Style(
            font=face.family and self._rename(face.family),
            font_class=named_class or self._classes.get(pen.font),
            size=round(character.size or character.em, 1),
            color=_hex(pen.color),
            background=_hex(character.background),
            bold=pen.bold or character.overprinted,
            italic=pen.italic,
            underline=character.underlines > 0,
            strike=character.strikes > 0,
            double_underline=character.underlines > 1,
            double_strike=character.strikes > 1,
            script=character.script,
            small_caps=face.small_caps or character.small_caps,
        )
        unknown = pen.unknown | character.unknown | (set() if named_class else {"font_class"})
        look = self._made[_all_that_shows(character)] = self._distinct.setdefault(
            (style, unknown), Look(style, unknown)
        )
        return look


def guess_classes(characters: list[Character]) -> dict[int, FontClass]:
    """The class of each font: by its name, else by the shapes of its letters, else that of most of the page."""
    by_font: defaultdict[int, list[Character]] = defaultdict(list)
    for character in characters:
        by_font[character.pen.font].append(character)
    classes: dict[int, FontClass | None] = {}
    votes: Counter[FontClass] = Counter()
    for font, members in by_font.items():
        face = members[0].pen.face
        classes[font] = class_of(face.family or "") or (None if face.math else _class_by_shape(members))
        if found := classes[font]:
            votes[found] += len(members)
    usual: FontClass = max(votes, key=votes.__getitem__, default="serif")
    return {font: found or usual for font, found in classes.items()}


def _class_by_shape(members: list[Character]) -> FontClass | None:
    samples = {member.text: member for member in members if "text" not in member.unknown}
    stems = [samples[text] for text in "lIi" if text in samples]
    if not stems:
        return None
    if median((stem.end - stem.start) / stem.em for stem in stems) > 0.48:
        return "mono"
    if stems[0].pen.italic:  # the slant widens a stem as serifs do
        return None
    widths = [(stem.box[2] - stem.box[0]) / (stem.box[3] - stem.box[1]) for stem in stems]
    return "serif" if min(widths) > _SERIFED_STEM else "sans"


def _hex(color: Rgb) -> str:
    return "#" + bytes(color).hex()
