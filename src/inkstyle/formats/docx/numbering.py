"""Word's own list numbering, set up to show exactly the markers that the page has."""

import re
from typing import NamedTuple

from inkstyle.formats.docx.markup import Element, w
from inkstyle.layout.lists import is_bullet

_LEVELS = 9
_LAST_COUNTER = re.compile(r"(.*?)([1-9][0-9]*|0|[a-z]+|[A-Z]+)([.)\]]*)")
_ROMAN = {
    "x" * tens + units: 10 * tens + value
    for tens in range(4)
    for value, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
}


class _Label(NamedTuple):
    level: int
    number_format: str
    template: str
    value: int


class Numbering:
    """An item continues a list if its marker is the next one there. Otherwise it starts a list at its own number."""

    def __init__(self) -> None:
        self._starts: list[_Label] = []
        self._expected: dict[_Label, int] = {}

    def reference(self, marker: str, level: int) -> Element | None:
        """The `numPr` of the next item, or None if Word cannot count that way."""
        level = min(level, _LEVELS) - 1
        readings = _readings(marker, level)
        if not readings:
            return None
        label = next((reading for reading in readings if reading in self._expected), readings[0])
        list_id = self._expected.pop(label, None)
        if list_id is None:
            self._starts.append(label)
            list_id = len(self._starts)
        self._expected[label if label.number_format == "bullet" else label._replace(value=label.value + 1)] = list_id
        return w("numPr", w("ilvl", val=level), w("numId", val=list_id))

    def part(self) -> Element:
        ids = range(1, len(self._starts) + 1)
        definitions = (
            w("abstractNum", *(_level(start, level) for level in range(start.level + 1)), abstractNumId=list_id)
            for list_id, start in zip(ids, self._starts, strict=True)
        )
        instances = (w("num", w("abstractNumId", val=list_id), numId=list_id) for list_id in ids)
        return w("numbering", *definitions, *instances)


def _level(start: _Label, level: int) -> Element:
    label = start if level == start.level else _Label(level, "bullet", "•", 1)
    return w(
        "lvl",
        w("start", val=label.value),
        w("numFmt", val=label.number_format),
        w("lvlText", val=label.template),
        w("lvlJc", val="left"),
        w("pPr", w("ind", left=360 * (level + 1), hanging=360)),
        ilvl=level,
    )


def _readings(marker: str, level: int) -> list[_Label]:
    """The ways to count to `marker`, the likeliest first: "i" is 1 or 9."""
    if is_bullet(marker):
        return [_Label(level, "bullet", marker, 1)]
    match = _LAST_COUNTER.fullmatch(marker)
    if not match:
        return []
    prefix, counter, suffix = match.groups()
    case = "lower" if counter.islower() else "upper"
    values = {}
    if counter.isdigit():
        values["decimal"] = int(counter)
    if counter.lower() in _ROMAN:
        values[f"{case}Roman"] = _ROMAN[counter.lower()]
    if counter.isalpha() and len(counter) == 1:
        values[f"{case}Letter"] = ord(counter.lower()) - ord("a") + 1
    return [_Label(level, name, f"{prefix}%{level + 1}{suffix}", value) for name, value in values.items()]
