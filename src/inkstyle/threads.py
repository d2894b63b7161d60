"""How many cores there are, and running a stream of work on threads, in order."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

MAX_WORKERS = 16  # each holds pages in memory, and the Python between the native calls runs on one core anyway


def usable_cores() -> int:
    """A container may be shown every core of its host, and allowed the time of a few."""
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *cpu_quotas(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))])
    return os.cpu_count() or 1


def cpu_quotas(membership: Path, mount: Path) -> Iterator[int]:
    """In cores, for the process's control groups and those above them. Version 2 names no controllers."""
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = " ".join((mount / controllers / folder / file).read_text() for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)


def map_in_order[Item, Result](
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


def _submit[Item, Result](
    pool: ThreadPoolExecutor, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Future[Result]]:
    try:
        for item in items:
            yield pool.submit(function, item)
    except Exception as error:  # it waits its turn behind the results that came before it
        failure: Future[Result] = Future()
        failure.set_exception(error)
        yield failure
