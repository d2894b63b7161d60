"""Where pages are read inside someone else's program: a few in its own process, and more in workers."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from inkstyle.batch.engines import engine_on_demand
from inkstyle.batch.stream import InProcess, stream_pages
from inkstyle.batch.tasks import PageReader, PageTask, Request, Words
from inkstyle.batch.workers import Workers
from inkstyle.document import Page
from inkstyle.errors import InputError, UsageError
from inkstyle.pages import Source
from inkstyle.settings import Settings
from inkstyle.threads import usable_cores

PAGES_WORTH_WORKERS = 4  # fewer are done before the workers have loaded their models
IDLE_SECONDS = 60


class LibraryRunner:
    def __init__(self, settings: Settings, jobs: int | None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"jobs must be at least 1, not {jobs}")
        self._jobs = jobs or usable_cores()
        self.engine = engine_on_demand(replace(settings, threads=self._jobs))
        self._workers: dict[int, Workers] = {}  # by process id, as a fork inherits the object without its threads

    def plan(self, source: Source, request: Request, words: Words) -> list[PageTask]:
        with closing(PageReader()) as reader:
            return InProcess(reader).submit(PageReader.plan, source, request, words).result()

    def read(self, tasks: list[PageTask]) -> Generator[Page | InputError]:
        """`tasks` are those of one input."""
        with ExitStack() as stack:
            if len(tasks) < PAGES_WORTH_WORKERS or self._jobs == 1 or not _may_start_workers():
                reader = stack.enter_context(closing(PageReader(lambda settings: self.engine)))
                yield from stream_pages(InProcess(reader), tasks)
                return
            if isinstance(data := tasks[0].source, bytes):  # or every task would carry all of it
                path = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), "input")
                path.write_bytes(data)
                tasks = [replace(task, source=path) for task in tasks]
            yield from stream_pages(self._workers.setdefault(os.getpid(), Workers(self._jobs, IDLE_SECONDS)), tasks)

    def close(self) -> None:
        if workers := self._workers.pop(os.getpid(), None):
            workers.close()


def _may_start_workers() -> bool:
    """Not in a program that already has a process a core, nor where `sys.executable` is an application."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and multiprocessing.parent_process() is None
