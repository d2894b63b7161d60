"""Reading Amazon Textract's JSON."""

from typing import Any

from pydantic import ConfigDict
from pydantic.alias_generators import to_pascal

from inkstyle.errors import InputError
from inkstyle.formats.pieces import NOWHERE, GivenPage, Piece, line_of
from inkstyle.formats.responses import Number, Response, has_any


class _Part(Response):
    model_config = ConfigDict(alias_generator=to_pascal)


class _Box(_Part):
    left: Number
    top: Number
    width: Number
    height: Number


class _Geometry(_Part):
    bounding_box: _Box


class _Relationship(_Part):
    type: str
    ids: list[str]


class _Block(_Part):
    block_type: str
    id: str
    text: str | None = None
    confidence: Number | None = None
    page: int | None = None
    geometry: _Geometry | None = None
    relationships: list[_Relationship] | None = None

    def piece(self) -> Piece:
        box = self.geometry and self.geometry.bounding_box
        return Piece(
            self.text or "",
            (box.left, box.top, box.left + box.width, box.top + box.height) if box else NOWHERE,
            "line" if self.block_type == "LINE" else "word",
            self.id,
            self.confidence and self.confidence / 100,
        )


class _Result(_Part):
    blocks: list[_Block]
    next_token: str | None = None


def recognises(value: Any) -> bool:
    return has_any(value, "Blocks")


def read(values: list[Any]) -> list[GivenPage]:
    """A long result comes in several responses, which may part a line from its words."""
    results = [_Result.model_validate(value) for value in values]
    if results[-1].next_token:
        raise InputError("the Textract result has a NextToken, so it is incomplete; give all responses as a JSON list")
    blocks = [block for result in results for block in result.blocks]
    words = {block.id: block for block in blocks if block.block_type == "WORD"}
    pages: list[GivenPage] = []
    numbered: dict[int | None, GivenPage] = {}
    for block in blocks:
        if block.block_type == "PAGE" or (block.block_type == "LINE" and block.page not in numbered):
            pages.append(GivenPage([], (1, 1), relative=True, number=block.page))
            numbered[block.page] = pages[-1]
        if block.block_type == "LINE":
            ids = [id for relation in block.relationships or () if relation.type == "CHILD" for id in relation.ids]
            members = [words[id].piece() for id in ids] if all(id in words for id in ids) else []
            if line := line_of(block.piece(), members):
                numbered[block.page].lines.append(line)
    return pages
