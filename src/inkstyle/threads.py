"""Running a stream of work on all cores, in order. Threads will do, since ONNX Runtime and OpenCV release the GIL."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 16  # each holds pages in memory, and the Python between the native calls runs on one core anyway


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """Like `map`, errors included, but concurrent. It takes at most two items a worker ahead of the caller."""
    workers = workers or min(usable_cores(), MAX_WORKERS)
    pool = ThreadPoolExecutor(workers, thread_name_prefix="inkstyle")
    pending: deque[Future[Result]] = deque()
    try:
        for future in _submit(pool, function, items):
            pending.append(future)
            if len(pending) == 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _submit(
    pool: ThreadPoolExecutor, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Future[Result]]:
    try:
        for item in items:
            yield pool.submit(function, item)
    except Exception as error:  # it waits its turn behind the results that came before it
        failure: Future[Result] = Future()
        failure.set_exception(error)
        yield failure
