"""What holds across the pages of a document."""

from inkstyle.document import Page
from inkstyle.layout.headings import Look, levels_of


class Survey:
    """Call `add` with every page in order, and then `apply` with each. It keeps only a small summary of a page."""

    def __init__(self) -> None:
        self._looks: set[Look] = set()

    def add(self, page: Page) -> None:
        self._looks |= {Look.of(block) for block in page.blocks if block.kind == "heading"}

    def apply(self, page: Page) -> Page:
        levels = levels_of(self._looks)
        blocks = [
            block.model_copy(update={"level": levels[Look.of(block)]}) if block.kind == "heading" else block
            for block in page.blocks
        ]
        return page.model_copy(update={"blocks": blocks})
