"""What the workers do for the service, beyond the steps of a batch. They never import the web framework."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from inkstyle.batch.spool import Spool
from inkstyle.batch.steps import ReadPage, read_page
from inkstyle.batch.tasks import PageReader, PageTask
from inkstyle.files import writing
from inkstyle.settings import Settings

if TYPE_CHECKING:
    from inkstyle.identify import FontResult

IMAGE_SIDE = 3600  # A4 at 300 dpi keeps its pixels


class Outcome(NamedTuple):
    number: int
    page: ReadPage
    is_read: bool = True
    """Or else the page only stands in for one that failed."""
    image: bytes | None = None


class Pages:
    """A result's pages, which wait on disk."""

    def __init__(self, folder: Path) -> None:
        self.spool = Spool(folder, "page")
        self.numbers: list[int] = []
        self.readable: list[int] = []
        self.troubled: list[int] = []

    def add(self, outcome: Outcome) -> None:
        with writing("the result"):
            self.spool.store(outcome.number, outcome.page.json)
        self.numbers.append(outcome.number)
        if outcome.is_read:
            self.readable.append(outcome.number)
        if outcome.page.problems:
            self.troubled.append(outcome.number)


def read(reader: PageReader, task: PageTask) -> Outcome:
    return Outcome(task.number, read_page(reader, task))


def read_and_show(reader: PageReader, task: PageTask) -> Outcome:
    outcome, image, jpeg = read(reader, task), Image.fromarray(reader.load(task).pixels), BytesIO()
    image.thumbnail((IMAGE_SIDE, IMAGE_SIDE))
    image.save(jpeg, "JPEG", quality=85)
    return outcome._replace(image=jpeg.getvalue())


def identify(reader: PageReader, settings: Settings, path: Path) -> FontResult:
    from inkstyle.identify import identify_with

    return identify_with(reader.engine_for(settings).models, path)
