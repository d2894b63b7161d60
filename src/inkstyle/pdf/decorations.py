"""Which rules underline or strike text, and which merely pass near it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import Literal

from inkstyle.pdf.backdrop import Backdrop
from inkstyle.pdf.characters import Character
from inkstyle.pdf.lines import TextLine
from inkstyle.pdf.rules import Rule

_Kind = Literal["underline", "strike"]

# In ems; depths are measured down from the baseline.
_STRIKE_DEPTHS = (-0.55, -0.12)
_UNDERLINE_DEPTHS = (-0.04, 0.45)
_WORD_PROCESSOR_DEPTH = 0.22
_TEX_DEPTH = 0.37  # TeX underlines below the descenders
_MAX_THICKNESS = 0.2
_FLUSH = 0.3
_ONE_SPACE = 1.0
_ONE_TAB = 4.5

_TOUCHING = 1.2  # points


def mark_decorations(lines: list[TextLine], horizontal: list[Rule], vertical: list[Rule], backdrop: Backdrop) -> None:
    """Count the underlines and strikes of each character, and note where a rule could be read either way."""
    found: defaultdict[tuple[Character, _Kind], list[Rule]] = defaultdict(list)
    doubted: list[tuple[Character, _Kind]] = []
    for (index, kind), (characters, depth, em) in _text_along(lines, horizontal).items():
        rule = horizontal[index]
        verdict = _judge(rule, kind, characters, depth, em, vertical)
        half = rule.thickness / 2
        rect = (rule.start, rule.position - half, rule.end, rule.position + half + 0.01)
        if verdict is False or not backdrop.shows(rect, characters[0]):
            continue
        for character in characters:
            if verdict:
                found[character, kind].append(rule)
            else:
                doubted.append((character, kind))
    for (character, kind), rules in found.items():
        upper, lower = min(rules, key=lambda rule: rule.position), max(rules, key=lambda rule: rule.position)
        count = 2 if lower.position - upper.position > (upper.thickness + lower.thickness) / 2 + 0.1 else 1
        if kind == "underline":
            character.underlines = count
        else:
            character.strikes = count
    for character, kind in doubted:
        character.unknown |= {f"double_{kind}"} if (character, kind) in found else {kind, f"double_{kind}"}


def mark_waves(lines: list[TextLine], waves: list[Character]) -> None:
    """Underline the characters above TeX's wavy line, which is a row of glyphs and marks insertions in latexdiff."""
    for line in lines if waves else []:
        below = [wave for wave in waves if 0 < wave.box[3] - line.baseline < 0.6 * line.em]
        for character in line.characters:
            if any(abs(wave.middle - character.middle) < 0.75 * (wave.end - wave.start) for wave in below):
                character.underlines = max(character.underlines, 1)


def _text_along(
    lines: list[TextLine], rules: list[Rule]
) -> dict[tuple[int, _Kind], tuple[list[Character], float, float]]:
    """For each rule that runs under or through text: those characters, the rule's depth and their em."""
    along: dict[tuple[int, _Kind], tuple[list[Character], float, float]] = {}
    positions = [rule.position for rule in rules]
    for line in lines if rules else []:
        characters, reach = line.characters, line.em
        for index in range(
            bisect_left(positions, line.baseline - reach), bisect_right(positions, line.baseline + reach)
        ):
            rule = rules[index]
            if rule.end < characters[0].start or rule.start > characters[-1].end:
                continue
            covered = [character for character in characters if rule.start <= character.middle <= rule.end]
            if not covered:
                continue
            largest = max(covered, key=lambda character: character.em)
            # A script on its own is ruled either at its own height or at that of the line.
            for baseline, em in ((largest.y, largest.em), (line.baseline, largest.size or largest.em)):
                depth = (rule.position - baseline) / em
                if (kind := _kind_at(depth)) and rule.thickness < _MAX_THICKNESS * em:
                    along.setdefault((index, kind), ([], depth, em))[0].extend(covered)
                    break
    return along


def _kind_at(depth: float) -> _Kind | None:
    if _STRIKE_DEPTHS[0] < depth < _STRIKE_DEPTHS[1]:
        return "strike"
    return "underline" if _UNDERLINE_DEPTHS[0] < depth < _UNDERLINE_DEPTHS[1] else None


def _judge(
    rule: Rule, kind: _Kind, characters: list[Character], depth: float, em: float, vertical: list[Rule]
) -> bool | None:
    """Whether a rule decorates the characters along it; None where a reader could not tell either."""
    characters = sorted(characters, key=lambda character: character.start)
    overhang = max(characters[0].start - rule.start, rule.end - characters[-1].end) / em
    widest_gap = max((after.start - before.end for before, after in pairwise(characters)), default=0) / em
    inked = sum(character.end - character.start for character in characters) / max(rule.end - rule.start, 0.1)
    corners = _corners(rule, vertical, em)
    if corners >= 2 or (corners and overhang > _FLUSH):
        return None if kind == "strike" and overhang < _FLUSH else False

    if overhang < _ONE_SPACE and _may_be_fraction(rule, characters, depth):
        return None

    follows_words = overhang < _ONE_SPACE and widest_gap < _ONE_TAB
    if kind == "strike":
        return True if overhang < _ONE_SPACE or (overhang < _ONE_TAB and inked > 0.5) else None
    if depth < _WORD_PROCESSOR_DEPTH:
        if follows_words:
            return True
        return None if overhang < _ONE_TAB or inked > 0.5 else False
    if not follows_words:
        return False
    word_by_word = rule.pieces >= 3 and inked > 0.6  # as TeX draws an underline that may break across lines
    if widest_gap > _ONE_SPACE and not word_by_word:
        return False
    if overhang < _FLUSH or word_by_word:
        return True if depth < _TEX_DEPTH else None
    return None if depth < _TEX_DEPTH else False


def _may_be_fraction(rule: Rule, characters: list[Character], depth: float) -> bool:
    """A fraction's bar follows its numerator as closely as an underline would."""
    if all(character.script != "normal" for character in characters):
        return True
    in_formula = any(character.pen.face.math for character in characters)
    return in_formula and rule.pieces == 1 and depth > _WORD_PROCESSOR_DEPTH


def _corners(rule: Rule, vertical: list[Rule], em: float) -> int:
    """How many vertical rules meet this one, as they do in a table or a box."""
    first = bisect_left(vertical, rule.start - _TOUCHING, key=lambda other: other.position)
    last = bisect_right(vertical, rule.end + _TOUCHING, key=lambda other: other.position)
    return sum(
        other.start - _TOUCHING < rule.position < other.end + _TOUCHING and other.end - other.start > 0.5 * em
        for other in vertical[first:last]
    )
