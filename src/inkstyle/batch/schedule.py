"""Keeping workers busy with the steps of many jobs, the earliest job's first. No job waits for another's slow page."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

from inkstyle.errors import InputError, OutputError


class Step(NamedTuple):
    start: Callable[[], Future[Any]]
    finish: Callable[[Future[Any]], None]


class Staged(Protocol):
    def stages(self) -> Iterator[list[Step]]:
        """The steps of a stage may run together. The next stage is asked for when all have finished."""
        ...

    def fail(self, error: InputError | OutputError) -> None: ...


@dataclass(eq=False)
class _Active[AnyJob: Staged]:
    job: AnyJob
    stages: Iterator[list[Step]]
    waiting: deque[Step] = field(default_factory=deque)
    running: int = 0
    done: bool = False

    def next_step(self) -> Step | None:
        while not (self.waiting or self.running or self.done):
            stage = next(self.stages, None)
            self.done = stage is None
            self.waiting.extend(stage or [])
        return self.waiting.popleft() if self.waiting else None

    def abandon(self, error: InputError | OutputError) -> None:
        self.job.fail(error)
        self.waiting.clear()
        self.stages = iter(())


def run_jobs[AnyJob: Staged](jobs: Iterable[AnyJob], room: Callable[[], int]) -> Generator[AnyJob]:
    """Yield each job once it and all before it are done, with at most `room()` steps under way at a time."""
    in_order: deque[_Active[AnyJob]] = deque()
    unfinished: list[_Active[AnyJob]] = []
    running: dict[Future[Any], tuple[_Active[AnyJob], Step]] = {}
    finished: SimpleQueue[Future[Any]] = SimpleQueue()

    def feed(active: _Active[AnyJob]) -> None:
        try:
            while len(running) < room() and (step := active.next_step()):
                future = step.start()
                active.running += 1
                running[future] = active, step
                future.add_done_callback(finished.put)
        except (InputError, OutputError) as error:
            active.abandon(error)
            feed(active)

    unstarted = iter(jobs)
    try:
        while True:
            for active in unfinished:
                feed(active)
            while len(running) < room() and (job := next(unstarted, None)):
                active = _Active(job, job.stages())
                in_order.append(active)
                unfinished.append(active)
                feed(active)
            unfinished[:] = [active for active in unfinished if not active.done]
            while in_order and in_order[0].done:
                yield in_order.popleft().job
            if not running:
                return
            active, step = running.pop(future := finished.get())
            active.running -= 1
            try:
                step.finish(future)
            except (InputError, OutputError) as error:
                active.abandon(error)
    finally:
        for future in reversed(running):
            future.cancel()
