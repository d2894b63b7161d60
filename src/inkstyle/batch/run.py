"""Many inputs to their output files. A page or an input that fails costs only itself."""

import filecmp
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path

from inkstyle.batch.receipts import Receipts
from inkstyle.batch.schedule import Step, run_jobs
from inkstyle.batch.spool import Spool, digest
from inkstyle.batch.steps import Item, Plan, ReadPage, plan_item, read_page, write_files
from inkstyle.batch.tasks import PageTask, Request, unread_page
from inkstyle.batch.workers import TIME_LIMIT, Runner
from inkstyle.errors import InputError, OutputError, UsageError
from inkstyle.files import Protected, chunks_of, is_stream, set_aside, write_atomically, writing
from inkstyle.formats import FORMATS, page_path
from inkstyle.formats.writing import Options
from inkstyle.pages.source import located


@dataclass
class Batch:
    items: list[Item]
    request: Request
    format: str
    options: Options
    workers: Runner
    protected: Protected
    scratch: Path
    """A private folder, for what is on its way to stdout or a pipe."""
    resume: bool = False
    time_limit: float = TIME_LIMIT
    names_are_ours: bool = False
    """Whether we chose the outputs' names, so that a file of the user's may happen to have one."""
    cluster: Runner | None = None
    """Where the pages are read, if not by `workers`."""
    on_progress: Callable[[float], object] = lambda share_of_an_input: None
    receipts: Receipts = field(default_factory=Receipts, init=False)

    def run(self) -> Generator[Job]:
        """Each input's finished job, in order. A SetupError or UsageError would recur for all, so it is raised."""
        jobs = (Job(self, item, self.scratch / f"spool-{index}") for index, item in enumerate(self.items))
        with closing(run_jobs(jobs, lambda: 2 * self.page_runner.jobs)) as finished:
            for job in finished:
                yield job
                job.clean_up()
        self.receipts.archive()

    @property
    def page_runner(self) -> Runner:
        return self.cluster or self.workers

    @cached_property
    def key(self) -> str:
        """Stands for all but the input that decides a result."""
        paths = self.request.settings.files.values()
        files = [file.stat() for path in paths for file in sorted([path, *path.rglob("*")]) if file.is_file()]
        models = [(file.st_size, file.st_mtime_ns) for file in files]
        return digest(version("inkstyle"), self.request, models, self.format, self.options)


class Job:
    """One input on its way. When it is done, `problems` is empty if the input was read in full and written."""

    def __init__(self, batch: Batch, item: Item, scratch: Path) -> None:
        self.item = item
        self.stdout: Path | None = None
        """The result, if it is to be printed."""
        self.notes: list[str] = []
        """What the user should know, although nothing failed."""
        self._batch = batch
        self._scratch = Spool(scratch, "page")
        self._spool = self._scratch
        self._problems: list[tuple[float, str]] = []
        self._tasks: list[PageTask] = []
        self._unread: set[int] = set()
        self._progress = 0.0

    @property
    def problems(self) -> list[str]:
        return [message for _, message in sorted(self._problems)]

    def stages(self) -> Iterator[list[Step]]:
        batch = self._batch
        yield [Step(self._submit(batch.workers, plan_item, self.item, batch.request), self._take_plan)]
        outputs = self._outputs()
        if not (batch.resume and batch.receipts.is_finished(self._spool, list(outputs))):
            yield self._page_steps()
            yield self._writing_step(outputs)
        self._advance(1 - self._progress)

    def fail(self, error: InputError | OutputError) -> None:
        message = located(self.item.name, None, error) if isinstance(error, InputError) else str(error)
        if message not in self.problems:
            self._problems.append((float("inf"), message))
        self._advance(1 - self._progress)

    def clean_up(self) -> None:
        self._scratch.remove()

    def _take_plan(self, future: Future[Plan]) -> None:
        batch, target = self._batch, self.item.target
        self._tasks, content = future.result()
        if len(batch.items) == len(self._tasks) == 1 and not batch.cluster:
            settings = replace(batch.request.settings, threads=batch.workers.jobs)
            self._tasks = [replace(self._tasks[0], request=replace(batch.request, settings=settings))]
        if target and not is_stream(target):
            folder = target.with_name(f".inkstyle-{digest(target.name)[:16]}")
            self._spool = Spool(folder, digest(batch.key, self.item.name, content))

    def _outputs(self) -> dict[Path, list[int]]:
        """The pages of each output file."""
        format, numbers = self._batch.format, [task.number for task in self._tasks]
        target = self.item.target or Path("stdout")
        if not FORMATS[format].one_page or len(numbers) == 1:
            return {target: numbers}
        if self._spool is self._scratch:
            raise UsageError(f"{format} takes a file for each of the {len(numbers)} pages; add -o DIR/, or --pages")
        outputs = {page_path(target, number): [number] for number in numbers}
        try:
            self._batch.protected.check(outputs)
        except UsageError as error:  # it is too late to call the whole batch off
            raise OutputError(str(error)) from error
        return outputs

    def _page_steps(self) -> list[Step]:
        batch = self._batch
        tasks = [task for task in self._tasks if not (batch.resume and self._spool.has(task.number))]
        self._advance(1 - len(tasks) / len(self._tasks))
        if not batch.resume:
            self._spool.remove()
        return [Step(self._submit(batch.page_runner, read_page, task), partial(self._store, task)) for task in tasks]

    def _store(self, task: PageTask, future: Future[ReadPage]) -> None:
        try:
            page = future.result()
        except InputError as error:
            page = ReadPage.of(unread_page(task.number, error))
            self._unread.add(task.number)
        self._problems += [(task.number, located(self.item.name, task.label, problem)) for problem in page.problems]
        with writing(self.item.target or self._spool.folder):
            self._spool.create()
            self._spool.store(task.number, page.json)
        self._advance(1 / len(self._tasks))

    def _writing_step(self, outputs: dict[Path, list[int]]) -> list[Step]:
        batch = self._batch
        outputs = {path: numbers for path, numbers in outputs.items() if not self._unread.issuperset(numbers)}
        if not outputs:
            self._spool.remove()
            return []
        with writing(self.item.target or self._spool.folder):
            self._spool.create()
        arguments = self.item, batch.request, self._spool, list(outputs.values()), batch.format, batch.options
        start = partial(batch.workers.submit, write_files, *arguments, time_limit=batch.time_limit * len(self._tasks))
        return [Step(start, partial(self._publish, list(outputs)))]

    def _publish(self, outputs: list[Path], future: Future[list[Path]]) -> None:
        """The parent does this, as a worker may be killed at any moment, and has no share in its pipes."""
        if self.item.target is None:
            (self.stdout,) = future.result()
            return
        for path, written in zip(outputs, future.result(), strict=True):
            if self._batch.names_are_ours:
                self._spare(path, written)
            write_atomically(path, chunks_of(written))
            if not is_stream(path):
                self._batch.receipts.note_written(path, self._batch.format)
        if self._problems or self._spool is self._scratch:
            self._spool.remove()
        else:
            with suppress(OSError):  # the result is safe, and would only be made again
                self._batch.receipts.add(self._spool, outputs)

    def _spare(self, path: Path, written: Path) -> None:
        with writing(path):
            is_other = path.is_file() and not filecmp.cmp(path, written, shallow=False)
            if is_other and not self._batch.receipts.is_as_written(path, self._batch.format):
                self.notes.append(f"{path}: the file was edited or is not ours, and is kept as {set_aside(path).name}")

    def _submit(
        self, runner: Runner, function: Callable[..., object], *arguments: object
    ) -> Callable[[], Future[object]]:
        return partial(runner.submit, function, *arguments, time_limit=self._batch.time_limit)

    def _advance(self, share: float) -> None:
        self._progress += share
        self._batch.on_progress(share)
