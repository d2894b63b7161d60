"""The endpoints. Each runs on a thread, where it waits for the workers."""

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Request
from starlette.responses import FileResponse, Response, StreamingResponse

from inkstyle.batch import tasks
from inkstyle.batch.steps import Item
from inkstyle.document import Document
from inkstyle.errors import UsageError
from inkstyle.identify import FontResult
from inkstyle.service.downloads import MEDIA_TYPES, PROBLEMS_HEADER, ZIP, download
from inkstyle.service.exporting import receive_result
from inkstyle.service.forms import ExportForm, FileForm, ReadForm, StreamForm
from inkstyle.service.job import Job
from inkstyle.service.reading import Upload
from inkstyle.service.refusals import Refusal
from inkstyle.service.steps import Pages, identify

LINES = "application/x-ndjson"
_REFUSALS = {
    400: "The call is wrong.",
    401: "The API key is missing or wrong.",
    403: "The Host or Origin header is foreign.",
    408: "The upload stalled.",
    413: "The upload is too large.",
    422: "A file cannot be read.",
    503: "The queue is full. Retry-After says when to try again.",
}
_RESULT: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The result, in the format that was asked for.",
        "model": Document,
        "content": {type: {} for type in [*MEDIA_TYPES.values(), ZIP]},
        "headers": {
            PROBLEMS_HEADER: {"description": "Pages not read in full, if there are any.", "schema": {"type": "string"}}
        },
    }
}


async def _job(request: Request) -> Job:
    """Nothing that the client sent may be passed over in silence."""
    if request.query_params:
        raise UsageError("options go in the form, not in the address")
    for name, count in Counter(name for name, _ in (await request.form()).multi_items()).items():
        if count > 1:
            raise UsageError(f"{name} is given {count} times; a request takes one")
    job: Job = request.state.job
    return job


Admitted = Annotated[Job, Depends(_job)]
router = APIRouter(
    prefix="/v1", responses={status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()}
)


@router.post("/read", responses=_RESULT)
def read(job: Admitted, form: Annotated[ReadForm, File()]) -> FileResponse:
    """Read an image or a PDF, as `inkstyle read` does."""
    options, upload, pages = form.options(), Upload(job, form), Pages(job.folder)
    for outcome in upload.pages():
        pages.add(outcome)
    return download(job, upload.item, upload.request, pages, form.format, options)


@router.post("/read/stream", response_class=Response, responses={200: {"content": {LINES: {}}}})
def read_as_stream(job: Admitted, form: Annotated[StreamForm, File()]) -> StreamingResponse:
    """Send each page when it is done. Each line is a JSON event: `start`, a `page` for each, then `end` or `error`."""
    upload = Upload(job, form)
    return StreamingResponse(upload.events(upload.pages(form.images)), media_type=LINES)


@router.post("/export", responses=_RESULT)
def export(job: Admitted, form: Annotated[ExportForm, File()]) -> FileResponse:
    """Write a result, which may have been corrected, in any format."""
    options, result, words = form.options(), job.keep(form.result), job.keep(form.words) if form.words else None
    if form.format == "png" and not form.file:
        raise UsageError("png is drawn over the scan, so send that as file")
    name, pages, surveyed = job.run(job.name_of(result), receive_result, result, words, time_limit=job.config.timeout)
    item = Item(name or job.name_of(result), job.keep(form.file) if form.file else result, words, None)
    request = tasks.Request(dpi=form.dpi, password=form.password)
    return download(job, item, request, pages, form.format, options, surveyed)


@router.post("/font")
def font(job: Admitted, form: Annotated[FileForm, File()]) -> FontResult:
    """Name the font in a picture, as `inkstyle font` does."""
    name = job.name_of(path := job.keep(form.file))
    found = job.run(name, identify, job.config.settings, path, time_limit=job.config.timeout)
    return found.model_copy(update={"source": name})
