"""The fields of each request. They have the names of the command line's options."""

from typing import TYPE_CHECKING, Literal

from fastapi import UploadFile
from pydantic import BaseModel, Field

from inkstyle.batch.tasks import Request
from inkstyle.document import Struck
from inkstyle.formats import FORMATS, check_options
from inkstyle.formats.writing import Options
from inkstyle.pages.resolution import MAX_DPI, MIN_DPI
from inkstyle.pages.selection import parse_pages
from inkstyle.service.config import Config

if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[tuple(FORMATS)]


class FileForm(BaseModel, extra="forbid"):
    file: UploadFile = Field(description="An image or a PDF.")


class Opening(BaseModel, extra="forbid"):
    words: UploadFile | None = Field(None, description="Another engine's OCR result for the file.")
    password: str | None = Field(None, description="Opens an encrypted PDF.", repr=False)
    dpi: float | None = Field(
        None, ge=MIN_DPI, le=MAX_DPI, description="The true resolution of an image, or the one to render a PDF at."
    )


class Reading(Opening, FileForm):
    pages: str | None = Field(None, description="Read only these pages.", examples=["1-3,7,10-"])
    ocr: bool = Field(False, description="Read a PDF from its pixels even where it has text.")
    timeout: float | None = Field(
        None, ge=1, description="Seconds after which to give up on a page. The server's own limit also holds."
    )

    def request(self, config: Config) -> Request:
        return Request(config.settings, parse_pages(self.pages), self.dpi, self.ocr, self.password)


class Writing(BaseModel, extra="forbid"):
    format: FormatName = Field("json", description="Several pages as `page` or `png` come as a ZIP file.")
    struck: Struck = Field("mark", description="Mark struck text as struck, drop it, or keep it as plain text.")
    track_changes: bool = Field(False, description="Write a redline as Word's deletions and insertions (DOCX).")

    def options(self) -> Options:
        check_options(self.format, options := Options(self.struck, self.track_changes))
        return options


class ReadForm(Writing, Reading):
    pass


class StreamForm(Reading):
    images: bool = Field(False, description="Send a JPEG of each page with it.")


class ExportForm(Writing, Opening):
    result: UploadFile = Field(description="A JSON result, or the lines of a streamed one, with any corrections.")
    file: UploadFile | None = Field(None, description="What was read. Only `png` needs it, to draw on.")
