"""What holds across the pages of a document: heading levels, running heads, and paragraphs that cross pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from inkstyle.document import Block, Page
from inkstyle.layout.continuation import Ending, first_text, open_paragraph
from inkstyle.layout.furniture import as_furniture
from inkstyle.layout.geometry import weighted_median
from inkstyle.layout.headings import LARGER, Look, levels_of, type_size
from inkstyle.turning import upright

_Edge = Literal["header", "footer"]
_Wording = tuple[_Edge, str]
_ZONE = 0.14
"""How far into the page a running head may lie, as a share of its height."""


@dataclass(frozen=True)
class _Candidate:
    """A block at the edge of a page, which is furniture if other pages have it too."""

    index: int
    edge: _Edge
    wordings: frozenset[_Wording]


@dataclass(frozen=True)
class _Summary:
    candidates: list[_Candidate]
    looks: dict[int, Look]
    endings: dict[int | None, Ending]
    """How the page ends, by the candidate that is left out."""


class Survey:
    """Call `add` with every page in order, and then `apply` with each. It keeps only a small summary of a page."""

    def __init__(self) -> None:
        self._pages: dict[int, _Summary] = {}
        self._wordings: Counter[_Wording] = Counter()
        self._pages_with: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, page: Page) -> None:
        page = upright(page)
        candidates = list(_candidates(page))
        self._wordings.update({wording for candidate in candidates for wording in candidate.wordings})
        for block in page.blocks:
            if block.is_furniture:
                self._pages_with[block.kind].add(page.number)
        endings = {}
        for left_out in [None, *(candidate.index for candidate in candidates if candidate.edge == "footer")]:
            blocks = [block for index, block in enumerate(page.blocks) if index != left_out]
            if (last := open_paragraph(blocks)) is not None:
                endings[left_out] = Ending.of(blocks[last])
        looks = {index: Look.of(block) for index, block in enumerate(page.blocks) if block.kind == "heading"}
        self._pages[page.number] = _Summary(candidates, looks, endings)
        vars(self).pop("_levels", None)

    def apply(self, page: Page) -> Page:
        summary = self._pages[page.number]
        running = self._running(summary)
        blocks = list(page.blocks)
        for index, block in enumerate(blocks):
            if index in running:
                blocks[index] = as_furniture(block, running[index])
            elif index in summary.looks:
                blocks[index] = block.model_copy(update={"level": self._levels[summary.looks[index]]})
            elif block.kind in ("header", "footer") and self._is_alone(block.kind, page.number):
                blocks[index] = block.model_copy(update={"kind": "row" if len(block.cells) > 1 else "paragraph"})
        if (before := self._pages.get(page.number - 1)) and (start := first_text(blocks)) is not None:
            foot = next((index for index, edge in self._running(before).items() if edge == "footer"), None)
            ending = None if self._is_alone("footer", page.number - 1) else before.endings.get(foot)
            if ending and ending.goes_on_in(upright(page).blocks[start]):
                blocks[start] = blocks[start].model_copy(update={"continues": True})
        return page.model_copy(update={"blocks": blocks})

    @cached_property
    def _levels(self) -> dict[Look, int]:
        pages = ((summary.looks, self._running(summary)) for summary in self._pages.values())
        return levels_of(look for looks, running in pages for index, look in looks.items() if index not in running)

    def _is_alone(self, kind: str, page_number: int) -> bool:
        """Whether only this page of many seemed to have a running head or foot, which is then text after all."""
        return len(self._pages) > 3 and self._pages_with[kind] == {page_number}

    def _running(self, summary: _Summary) -> dict[int, _Edge]:
        often = min(max(0.4 * len(self._pages), 2), 4)
        return {
            candidate.index: candidate.edge
            for candidate in summary.candidates
            if any(self._wordings[wording] >= often for wording in candidate.wordings)
        }


def _candidates(page: Page) -> Iterator[_Candidate]:
    """The highest and the lowest text, if it is short and apart, and the furniture that the page itself showed."""
    boxes = {index: block.box for index, block in enumerate(page.blocks) if not block.picture}
    text = [index for index in boxes if not page.blocks[index].is_furniture]
    if len(text) < 2:
        return
    usual = weighted_median((type_size(page.blocks[index]), len(page.blocks[index].lines)) for index in text)
    downwards = sorted(text, key=lambda index: boxes[index][1])
    upwards = sorted(text, key=lambda index: -boxes[index][3])
    edges: list[tuple[_Edge, int, int, int]] = [
        ("header", downwards[0], boxes[downwards[0]][3], boxes[downwards[1]][1]),
        ("footer", upwards[0], page.height - boxes[upwards[0]][1], page.height - boxes[upwards[1]][3]),
    ]
    for edge, index, reach, next_text in edges:
        block = page.blocks[index]
        if block.table or max(map(len, block.cells)) > 2 or len(block.cells) > 3 or block.marker:
            continue
        apart = next_text - reach > 0.6 * usual * page.dpi / 72
        if reach < _ZONE * page.height and apart and type_size(block) < LARGER * 1.1 * usual:
            yield _Candidate(index, edge, frozenset((edge, wording) for wording in _wordings(block, page.number)))


def _wordings(block: Block, page_number: int) -> Iterator[str]:
    """The text, and the same with its first or last word taken for a page number."""
    text = " ".join(re.findall(r"\w+", " ".join(line.text for line in block.lines).casefold()))
    if text:
        yield text
    if block.kind != "heading" or text.count(" ") > 2:  # "Question 3" may well be on the third page
        for number in re.finditer(r"^\d{1,3}\b|\b\d{1,3}(?=(?: \w+ \d+)?$)", text):
            yield f"{text[: number.start()]}#{int(number[0]) - page_number}{text[number.end() :]}"
