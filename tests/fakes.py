"""An engine without models, whose behaviour a page's width decides.

As a program, this is the command line with that engine in its workers, or such a worker if there are no arguments.
"""

import ctypes
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from inkstyle.document import Block, Line, Page, Style, Word

CRASHES, HANGS, RAISES, DOUBTS, BLANK, SLOW = range(61, 67)
COMMAND = (sys.executable, __file__)


class FakeEngine:
    """Keeps given words. Otherwise it finds two: the page's width, and a struck "repealed"."""

    def __init__(self):
        self.settings = []
        self.on_page = lambda image: None

    def load(self, settings):
        self.settings.append(settings)
        return self

    def read_lines(self, image, given=None):
        page = self.read_page(image, given)
        return SimpleNamespace(page=page.model_copy(update={"blocks": []}), lines=page.lines)

    def read_page(self, image, given):
        self.on_page(image)
        self._misbehave(image)
        words = [
            Word(text=f"width{image.width}", box=(0, 0, 9, 9)),
            Word(text="repealed", box=(10, 0, 19, 9), style=Style(strike=True)),
        ]
        if (model := self.settings[-1].model) and (model / "word").exists():
            words[1].text = (model / "word").read_text()
        lines = [Line(words=words)] if given is None else given
        return Page(
            number=image.number,
            width=image.width,
            height=image.height,
            dpi=image.dpi or 100,
            blocks=[Block(lines=lines)] if lines and image.width != BLANK else [],
            problems=["an unknown script"] if image.width == DOUBTS else [],
        )

    def _misbehave(self, image):
        if log := os.environ.get("FAKE_LOG"):
            with Path(log).open("a") as stream:
                print(os.getpid(), image.width, file=stream)
        if image.width == CRASHES:
            ctypes.string_at(0)
        if image.width == HANGS and not os.environ.get("FAKE_CURED"):
            time.sleep(120)
        if image.width == RAISES:
            raise ZeroDivisionError("nonsense")
        if image.width == SLOW:
            time.sleep(0.2)


class Log:
    """Which pages the engine was given, in any process."""

    def __init__(self, path):
        self.path = path
        path.touch()

    @property
    def entries(self):
        return [tuple(map(int, line.split())) for line in self.path.read_text().splitlines()]

    def take_widths(self):
        widths = [width for _, width in self.entries]
        self.path.write_text("")
        return widths

    def wait_for(self, width):
        """The id of the process that starts on a page of this width."""
        return wait_until(lambda: next((pid for pid, seen in self.entries if seen == width), None))


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return answer


def has_ended(pid):
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def dask_setup(worker):
    from inkstyle.batch import workers

    workers.COMMAND = COMMAND


if __name__ == "__main__":
    from inkstyle import cli
    from inkstyle.batch import worker

    dask_setup(None)
    sys.modules["inkstyle.engine"] = SimpleNamespace(Engine=FakeEngine().load)
    cli.main() if sys.argv[1:] else worker.main()
