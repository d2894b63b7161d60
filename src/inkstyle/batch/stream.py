"""One input's pages in order, as they are done."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from itertools import islice
from typing import Any

from inkstyle.batch.tasks import PageReader, PageTask, attempt
from inkstyle.batch.workers import TIME_LIMIT, Runner
from inkstyle.document import Page
from inkstyle.errors import InputError


class InProcess:
    """A Runner on the calling thread. It has no time limit, and a crash is the caller's."""

    jobs = 1

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader

    def submit[Answer](
        self, function: Callable[..., Answer], *arguments: Any, time_limit: float = TIME_LIMIT
    ) -> Future[Answer]:
        future: Future[Any] = Future()
        answer, error = attempt(function, self._reader, *arguments)
        future.set_exception(error) if error else future.set_result(answer)
        return future


def stream_pages(runner: Runner, tasks: Iterable[PageTask]) -> Generator[Page | InputError]:
    """Each task's page, or why it failed, with few read ahead. Closing the generator stops the work."""
    return stream_answers(runner, PageReader.read, tasks, TIME_LIMIT)


def stream_answers[Answer](
    runner: Runner, function: Callable[[PageReader, PageTask], Answer], tasks: Iterable[PageTask], time_limit: float
) -> Generator[Answer | InputError]:
    """The same for any function of a page task."""
    futures = (runner.submit(function, task, time_limit=time_limit) for task in tasks)
    ahead = deque(islice(futures, 2 * (runner.jobs - 1)))
    try:
        while True:
            ahead.extend(islice(futures, 1))
            if not ahead:
                return
            error = ahead[0].exception()
            done = ahead.popleft()
            yield error if isinstance(error, InputError) else done.result()
    finally:
        for future in reversed(ahead):
            future.cancel()
