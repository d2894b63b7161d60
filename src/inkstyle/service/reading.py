"""An upload's pages, whole or as a stream of JSON lines."""

import json
from base64 import b64encode
from collections.abc import Iterator
from itertools import chain, starmap

from inkstyle.batch.steps import Item, ReadPage, plan_item
from inkstyle.batch.stream import stream_answers
from inkstyle.batch.tasks import PageTask, unread_page
from inkstyle.errors import InputError
from inkstyle.pages.source import located
from inkstyle.service.forms import Reading
from inkstyle.service.job import Job
from inkstyle.service.refusals import EXPECTED, explain
from inkstyle.service.steps import Outcome, read, read_and_show


class Upload:
    """A file that has been opened and divided into page tasks."""

    def __init__(self, job: Job, form: Reading) -> None:
        self._job, self.request = job, form.request(job.config)
        source = job.keep(form.file)
        self.item = Item(job.name_of(source), source, job.keep(form.words) if form.words else None, None)
        self._time_limit = min(form.timeout or job.config.timeout, job.config.timeout)
        self._tasks = job.run(self.item.name, plan_item, self.item, self.request, time_limit=self._time_limit).tasks

    def pages(self, images: bool = False) -> Iterator[Outcome]:
        """It returns once a page has been read, so that a file with no readable page is refused and not answered."""
        answers = zip(
            self._tasks,
            stream_answers(self._job, read_and_show if images else read, self._tasks, self._time_limit),
            strict=True,
        )
        seen = []
        for task, answer in answers:
            seen.append((task, answer))
            if not isinstance(answer, InputError):
                return starmap(_outcome, chain(seen, answers))
        task, error = seen[0]
        raise InputError(located(self.item.name, task.label, error))

    def events(self, pages: Iterator[Outcome]) -> Iterator[bytes]:
        yield _line(event="start", source=self.item.name, pages=[task.number for task in self._tasks])
        try:
            for _, page, _, image in pages:
                shown = b',"image":"data:image/jpeg;base64,%b"' % b64encode(image) if image else b""
                yield b'{"event":"page","page":%b%b}\n' % (page.json, shown)
        except EXPECTED as error:  # the status has been sent
            yield _line(event="error", detail=explain(error)[1])
        else:
            yield _line(event="end")


def _line(**event: object) -> bytes:
    return json.dumps(event).encode() + b"\n"


def _outcome(task: PageTask, answer: Outcome | InputError) -> Outcome:
    if isinstance(answer, InputError):
        return Outcome(task.number, ReadPage.of(unread_page(task.number, answer)), is_read=False)
    return answer
