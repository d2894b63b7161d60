"""Reading many inputs as one stream of pages, so that no core idles between inputs and one failure stops no other."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from inkstyle.document import Document, Page
from inkstyle.errors import InkstyleError, InputError, SetupError, UsageError
from inkstyle.pages import Source, name_of, naming
from inkstyle.pages.source import FilePath
from inkstyle.reader import PageTask, Reader, assemble, page_tasks
from inkstyle.threads import map_in_order


@dataclass(frozen=True)
class _Step:
    """One page of the input at `index`, before or after it is read, or the error that takes the page's place."""

    index: int
    source: Source
    page_count: int
    state: PageTask | Page | InkstyleError


def read_many(
    reader: Reader,
    sources: Iterable[Source],
    *,
    words: FilePath | None = None,
    dpi: float | None = None,
    workers: int | None = None,
    on_progress: Callable[[float], object] = lambda inputs_done: None,
) -> Iterator[Document | InkstyleError]:
    """For each source in order, its Document or the error that stopped it.

    A SetupError or UsageError would be the same for every source, so it is raised. `on_progress` is told after each
    page how many inputs are done: 2.5 is half way through the third.
    """
    failed: set[int] = set()
    pages: list[Page] = []
    for step in map_in_order(lambda step: _run(reader, step), _steps(sources, words, dpi, failed), workers):
        if step.index in failed:
            continue
        if isinstance(step.state, InkstyleError):
            failed.add(step.index)
            pages = []
            on_progress(step.index + 1)
            yield step.state
        elif isinstance(step.state, Page):
            pages.append(step.state)
            on_progress(step.index + len(pages) / step.page_count)
            if len(pages) == step.page_count:
                yield assemble(step.source, pages)
                pages = []


def _steps(sources: Iterable[Source], words: FilePath | None, dpi: float | None, failed: set[int]) -> Iterator[_Step]:
    for index, source in enumerate(sources):
        try:
            for task in page_tasks(source, words=words, dpi=dpi):
                if index in failed:
                    break
                yield _Step(index, source, task.page_count, task)
        except Exception as error:
            yield _Step(index, source, 0, _failure(source, error))


def _run(reader: Reader, step: _Step) -> _Step:
    if not isinstance(step.state, PageTask):
        return step
    try:
        with naming(step.source, step.state.image.number):
            return replace(step, state=reader.run(step.state))
    except Exception as error:
        return replace(step, state=_failure(step.source, error))


def _failure(source: Source, error: Exception) -> InkstyleError:
    if isinstance(error, SetupError | UsageError):
        raise error
    if isinstance(error, InputError):
        return error
    failure = InkstyleError(f"{name_of(source)}: reading failed unexpectedly ({type(error).__name__}: {error})")
    failure.__cause__ = error
    return failure
