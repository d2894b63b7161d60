"""One request's files and tasks, all of which end with it."""

import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import cached_property
from pathlib import Path
from typing import Any

from starlette.datastructures import UploadFile

from inkstyle.batch.workers import TIME_LIMIT, Workers
from inkstyle.errors import InputError
from inkstyle.files import writing
from inkstyle.service.config import Config


class Job:
    """A Runner on the shared workers, which another thread can cancel as a whole."""

    def __init__(self, workers: Workers, config: Config) -> None:
        self.config, self.jobs = config, workers.jobs
        self._workers, self._lock = workers, threading.Lock()
        self._unfinished: list[Future[Any]] = []
        self._cancelled = False
        self._names: dict[Path, str] = {}

    @cached_property
    def folder(self) -> Path:
        """Only the server's user can enter it."""
        with writing("the upload"):
            return Path(tempfile.mkdtemp(prefix="inkstyle-"))

    def keep(self, upload: UploadFile) -> Path:
        """Put an upload where the workers can open it. The client's name for it is never part of a path."""
        path = self.folder / f"upload-{len(self._names)}"
        self._names[path] = upload.filename or "upload"
        with writing("the upload"), path.open("wb") as stream:
            shutil.copyfileobj(upload.file, stream)
        return path

    def name_of(self, path: Path) -> str:
        return self._names[path]

    def submit[Answer](
        self, function: Callable[..., Answer], *arguments: Any, time_limit: float = TIME_LIMIT
    ) -> Future[Answer]:
        with self._lock:
            if self._cancelled:
                raise CancelledError
            future = self._workers.submit(function, *arguments, time_limit=time_limit)
            self._unfinished = [*(each for each in self._unfinished if not each.done()), future]
        return future

    def run[Answer](self, name: str, function: Callable[..., Answer], *arguments: Any, time_limit: float) -> Answer:
        """Wait for one task. Its InputError starts with `name`, and calls uploads what the client called them."""
        try:
            return self.submit(function, *arguments, time_limit=time_limit).result()
        except InputError as error:
            message = str(error)
            for path, uploaded in self._names.items():
                message = message.replace(str(path), uploaded)
            raise InputError(f"{name}: {message.removeprefix(f'{name}: ')}") from error

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
        for future in reversed(self._unfinished):  # or a worker that is freed would start on the next
            future.cancel()

    def close(self) -> None:
        self.cancel()
        if "folder" in vars(self):
            shutil.rmtree(self.folder, ignore_errors=True)


class Jobs:
    """The workers, and the requests that are under way."""

    def __init__(self, config: Config) -> None:
        self.config, self.workers = config, Workers(config.jobs)
        self.running: set[Job] = set()

    def close(self) -> None:
        for job in list(self.running):
            job.close()
        self.workers.close()
