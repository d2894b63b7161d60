"""The typed result: document > page > block > line > word > run."""

from base64 import b64decode
from itertools import groupby
from os import PathLike
from typing import Annotated, Any, Literal, Self, get_args
from unicodedata import bidirectional, east_asian_width

from pydantic import BaseModel, Field, PrivateAttr, model_validator

from inkstyle.origin import Origin

SCHEMA_VERSION = 1

Box = tuple[int, int, int, int]
"""`x0, y0, x1, y1` in pixels of the input as a viewer shows it, from the top left."""

Color = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")]
FontClass = Literal["serif", "sans", "mono", "script", "display"]
Script = Literal["normal", "super", "sub"]
Rotation = Literal[0, 90, 180, 270]
Struck = Literal["mark", "drop", "keep"]
Align = Literal["left", "center", "right", "justify"]
Ruling = Literal["all", "rows", "none"]
Furniture = Literal["header", "footer", "page_number", "line_number"]
Kind = Literal["paragraph", "heading", "list_item", "row", "table", "picture", Furniture]


def enclose(boxes: list[Box]) -> Box:
    """The smallest box that holds all of `boxes`."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


MAX_LEVEL = 6  # of headings


def heading_level(block: Block) -> int:
    """One that every format has, also in an edited result."""
    return min(max(block.level or 1, 1), MAX_LEVEL)


def is_wide(character: str) -> bool:
    """As Chinese, Japanese and Korean ones are."""
    return east_asian_width(character) in "WF"


def is_right_to_left(text: str) -> bool:
    """Whether most letters of `text` are of a script such as Hebrew or Arabic."""
    directions = [bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


class Style(BaseModel, frozen=True):
    """How a piece of text looks.

    `size` is in points. For super- and subscripts it is the size of the text around them, as in Word.
    `double_underline` and `double_strike` imply `underline` and `strike`.
    """

    font: str | None = None
    font_class: FontClass | None = None
    size: float | None = None
    color: Color = "#000000"
    background: Color = "#ffffff"
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    double_underline: bool = False
    double_strike: bool = False
    script: Script = "normal"
    small_caps: bool = False
    handwritten: bool = False


class Run(BaseModel):
    """A part of a word in one style."""

    text: str
    box: Box
    style: Style


class Word(BaseModel):
    """Text from space to space. `style` is that of most of its letters."""

    text: str
    box: Box
    style: Style = Style()
    confidence: dict[str, float] = {}
    """For `text` and for fields of `style`: the probability that the value given is right."""
    runs: list[Run] | None = Field(default=None, exclude_if=lambda runs: runs is None)
    """Only where the style changes inside the word. A character detector gives one for each character."""
    attributes: dict[str, bool] = Field(default_factory=dict, exclude_if=lambda attributes: not attributes)
    """Those of the user's own that an adapted model has learned."""
    id: str | None = Field(default=None, exclude_if=lambda id: id is None)
    """Of a given word: what identifies it in the user's OCR file."""

    @property
    def current_runs(self) -> list[Run] | None:
        """Runs no longer count once someone has corrected the word's text."""
        return self.runs if self.runs and "".join(run.text for run in self.runs) == self.text else None

    @property
    def character_styles(self) -> list[Style]:
        return [run.style for run in self.parts for _ in run.text]

    @property
    def parts(self) -> list[Run]:
        """The word's runs, or the whole word as one run."""
        return self.current_runs or [Run(text=self.text, box=self.box, style=self.style)]


class Line(BaseModel):
    """Words on one baseline, in reading order."""

    words: list[Word] = Field(min_length=1)
    baseline: list[tuple[int, int]] = []
    """Points along the baseline, from the line's start to its end."""
    cell: int = 0
    """In a row or a table: which of its cells the line belongs to, from 0."""
    new_paragraph: bool = Field(default=False, exclude_if=lambda new: not new)
    """In a table: whether the line starts a further paragraph of its cell."""

    @property
    def box(self) -> Box:
        return enclose([word.box for word in self.words])

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Cell(BaseModel):
    """A cell of a table. `row` and `column` count from 0, and give the top left corner of a merged cell."""

    box: Box
    row: int = Field(ge=0)
    column: int = Field(ge=0)
    row_span: int = Field(default=1, ge=1)
    column_span: int = Field(default=1, ge=1)
    align: Align = "left"
    shading: Color | None = None


class Table(BaseModel):
    """The grid of a table. Its words are in the block's lines."""

    box: Box
    widths: list[int] = Field(min_length=1)
    """Of the columns, in pixels of the upright page."""
    heights: list[int] = Field(min_length=1)
    """Of the rows."""
    cells: list[Cell]
    """Row by row, empty ones too."""
    rules: Ruling = "all"
    """Whether rules part all cells, only rows, or nothing."""

    @model_validator(mode="after")
    def _cells_lie_in_the_grid(self) -> Self:
        for cell in self.cells:
            if cell.row + cell.row_span > len(self.heights) or cell.column + cell.column_span > len(self.widths):
                raise ValueError("a cell lies outside the table's rows and columns")
        return self


class Picture(BaseModel):
    """A photo, logo or drawing, cut from the page and set upright."""

    box: Box
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    """The room that it takes, in pixels of the upright page. The image may have fewer."""
    uri: str = Field(
        pattern=r"^data:image/(png|jpeg);base64,([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$", repr=False
    )
    """The image itself."""

    @property
    def media_type(self) -> str:
        return self.uri[len("data:") : self.uri.index(";")]

    @property
    def data(self) -> bytes:
        """The bytes of a PNG or JPEG file."""
        return b64decode(self.uri.partition(",")[2])


class Block(BaseModel):
    """Lines that belong together, a table, or a picture with the lines inside it."""

    kind: Kind = "paragraph"
    """A row is cells side by side with no rules, as in a form or a table of contents. A header or a footer is a
    running head or foot."""
    level: int | None = None
    """Of a heading or a list item, from 1."""
    marker: str | None = None
    """Of a list item: its bullet or number. The first word starts with it, unless only the pixels showed it."""
    align: Align = "left"
    column: int = 0
    """Which column holds the block, from 0 at the left."""
    column_count: int = 1
    """How many columns the page has at the block's height."""
    continues: bool = Field(default=False, exclude_if=lambda continues: not continues)
    """Whether it is the rest of the paragraph with which the column or page before it ends."""
    table: Table | None = Field(default=None, exclude_if=lambda table: table is None)
    picture: Picture | None = Field(default=None, exclude_if=lambda picture: picture is None)
    lines: list[Line]
    """Only a table or a picture may have none."""

    @model_validator(mode="after")
    def _holds_what_its_kind_says(self) -> Self:
        if (self.kind == "table") != bool(self.table) or (self.kind == "picture") != bool(self.picture):
            raise ValueError("a block has a table or a picture exactly if that is its kind")
        if not (self.lines or self.table or self.picture):
            raise ValueError("a block of text needs at least 1 line")
        if self.table and not all(0 <= line.cell < len(self.table.cells) for line in self.lines):
            raise ValueError("a line belongs to a cell that the table does not have")
        return self

    @property
    def is_furniture(self) -> bool:
        """Whether it belongs to the page and not to the flowing text."""
        return self.kind in get_args(Furniture)

    @property
    def cells(self) -> list[list[Line]]:
        """The lines of each cell of a row, or of each of `table.cells`. Any other block is one cell."""
        if not self.table:
            return [list(lines) for _, lines in groupby(self.lines, key=lambda line: line.cell)]
        cells: list[list[Line]] = [[] for _ in self.table.cells]
        for line in self.lines:
            cells[line.cell].append(line)
        return cells

    @property
    def box(self) -> Box:
        drawn = self.table or self.picture
        return enclose([line.box for line in self.lines] + ([drawn.box] if drawn else []))

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]


class Page(BaseModel):
    """One page, with its blocks in reading order."""

    number: int
    width: int
    height: int
    dpi: float
    dpi_source: Literal["stated", "estimated"] = "stated"
    rotation: Rotation = 0
    """Degrees by which to turn the page clockwise so that its text is upright. Boxes are not turned."""
    read_from: Literal["pixels", "pdf", "both"] = "pixels"
    """`pdf` means that text and styles are the PDF's own, and so exact."""
    problems: list[str] = []
    """Why the page could not be read, or not in full."""
    blocks: list[Block] = []

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

    @property
    def words(self) -> list[Word]:
        return [word for block in self.blocks for word in block.words]


class Document(BaseModel):
    """Everything read from one input."""

    schema_version: int = SCHEMA_VERSION
    source: str | None = None
    pages: list[Page] = []
    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def origin(self) -> Origin:
        return self._origin

    @staticmethod
    def load(path: str | PathLike[str]) -> Document:
        """Read back a result that was saved as JSON."""
        from inkstyle.formats.json import load_json  # the formats depend on this module

        return load_json(path)

    @property
    def words(self) -> list[Word]:
        return [word for page in self.pages for word in page.words]

    def save(
        self, path: str | PathLike[str], format: str | None = None, struck: Struck = "mark", track_changes: bool = False
    ) -> None:
        """Write the document, in the format that the suffix of `path` names unless `format` is given."""
        from inkstyle.formats import save

        save(self, path, format, struck, track_changes)

    def to_docling(self) -> Any:
        """The document as a `DoclingDocument`. It needs the `docling` extra."""
        from inkstyle.formats.docling import to_docling

        return to_docling(self)

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows the first page's overlay."""
        from inkstyle.formats.png import preview

        return preview(self)
