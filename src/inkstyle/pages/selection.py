"""Which pages of an input to read."""

import operator
import re
from collections.abc import Iterable

from inkstyle.errors import InputError, UsageError

type PageChoice = str | int | Iterable[int]
"""Page numbers from 1, or ranges as in "1-3,7,10-"."""
type Ranges = tuple[tuple[int, int | None], ...]
"""First and last pages, where None is the end."""

ALL: Ranges = ((1, None),)


def parse_pages(choice: PageChoice | None) -> Ranges:
    if choice is None:
        return ALL
    if isinstance(choice, str):
        ranges = tuple(map(_parse_range, choice.split(",")))
    else:
        numbers = map(operator.index, choice if isinstance(choice, Iterable) else [choice])
        ranges = tuple((number, number) for number in numbers)
    if not ranges or any(first < 1 or (last is not None and last < first) for first, last in ranges):
        raise UsageError(f"pages count from 1 and ranges run upwards, as in 1-3,7,10-, and {choice!r} does not")
    return ranges


def select_pages(ranges: Ranges, count: int) -> list[int]:
    """In the file's order, once each. A range may run past the end, but not start there."""
    if (start := max(first for first, _ in ranges)) > count:
        raise InputError(f"there is no page {start}; the last is {count}")
    return sorted({number for first, last in ranges for number in range(first, min(last or count, count) + 1)})


def _parse_range(text: str) -> tuple[int, int | None]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?", text)):
        raise UsageError(f"pages must be numbers and ranges, as in 1-3,7,10-, not {text!r}")
    first, dash, last = match.groups()
    return int(first), int(last) if last else None if dash else int(first)
