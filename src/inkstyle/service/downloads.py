"""Spooled pages as a file to download, written by the same step as the command line's."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from starlette.responses import FileResponse

from inkstyle.batch.steps import Item, write_files
from inkstyle.batch.tasks import Request
from inkstyle.errors import InputError
from inkstyle.files import writing
from inkstyle.formats import FORMATS, page_path
from inkstyle.formats.spans import printable
from inkstyle.formats.writing import Options
from inkstyle.service.job import Job
from inkstyle.service.steps import Pages

PROBLEMS_HEADER = "Inkstyle-Problem-Pages"
ZIP = "application/zip"
MEDIA_TYPES = {
    "json": "application/json",
    "markdown": "text/markdown",
    "text": "text/plain",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "hocr": "text/vnd.hocr+html",
    "alto": "application/xml",
    "page": "application/xml",
    "csv": "text/csv",
    "png": "image/png",
}
_MOST_NAMED = 200  # proxies refuse long headers
_LONGEST_STEM = 100


def download(
    job: Job, item: Item, request: Request, pages: Pages, format: str, options: Options, surveyed: bool = False
) -> FileResponse:
    readable = pages.readable
    if not readable:
        raise InputError(f"{item.name}: the result has no page that was read")
    is_zip = FORMATS[format].one_page and len(pages.numbers) > 1
    files = [[number] for number in readable] if is_zip else [pages.numbers]
    arguments = item, request, pages.spool, files, format, options, surveyed
    paths = job.run(item.name, write_files, *arguments, time_limit=job.config.timeout * len(readable))
    stem = _stem(item.name)
    name = Path(stem + FORMATS[format].suffix)
    headers = {PROBLEMS_HEADER: ",".join(map(str, pages.troubled[:_MOST_NAMED]))} if pages.troubled else {}
    headers["content-disposition"] = _attachment(f"{stem}.zip" if is_zip else name.name)
    if not is_zip:
        return FileResponse(paths[0], headers=headers, media_type=MEDIA_TYPES[format])
    compression = ZIP_STORED if FORMATS[format].binary else ZIP_DEFLATED
    with writing("the result"), ZipFile(job.folder / "pages.zip", "w", compression) as archive:
        for path, number in zip(paths, readable, strict=True):
            archive.write(path, page_path(name, number))
    return FileResponse(job.folder / "pages.zip", headers=headers, media_type=ZIP)


def _attachment(name: str) -> str:
    """Starlette gives a name with spaces or accents only as `filename*`, which `curl -J` does not know."""
    plain = re.sub(r"[^\w .,()+-]", "_", name, flags=re.ASCII)
    return f'attachment; filename="{plain}"' + ("" if plain == name else f"; filename*=utf-8''{quote(name)}")


def _stem(name: str) -> str:
    """With no folder in it, as it also names the members of an archive."""
    return PurePosixPath(printable(name).replace("\\", "/")).stem.lstrip(".")[:_LONGEST_STEM] or "result"
