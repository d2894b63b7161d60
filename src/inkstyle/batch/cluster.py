"""Page tasks on dask.distributed. Inputs and models travel with the tasks, so the workers need no shared disk."""

import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from inkstyle.batch.tasks import PageTask
from inkstyle.batch.workers import TIME_LIMIT, Workers
from inkstyle.errors import InkstyleError, InputError, SetupError, UsageError

try:
    import distributed
except ImportError as error:
    raise SetupError("--cluster needs the `cluster` extra; in the checkout, run pip install '.[cluster]'") from error

VERSION = version("inkstyle")
CONNECT_SECONDS = 10
RECOUNT_SECONDS = 5
IDLE_SECONDS = 60
_Client: Any = distributed.Client  # it is only partly typed
_UNPACKING = threading.Lock()


class _Parcel:
    """A file or a folder in memory. Its copy on a worker's disk lasts as long as dask keeps the parcel there."""

    def __init__(self, path: Path) -> None:
        files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
        self._name = path.name or "folder"
        self._files = {file.relative_to(path).as_posix(): file.read_bytes() for file in files}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_folder": None}

    def __sizeof__(self) -> int:
        return sum(map(len, self._files.values()))

    def arrive(self) -> _Parcel:
        return self

    def unpack(self, parent: str) -> Path:
        with _UNPACKING:
            if self._folder is None:
                folder = tempfile.TemporaryDirectory(dir=parent)
                for name, data in self._files.items():
                    path = Path(folder.name, self._name, name)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
                self._folder = folder
            return Path(self._folder.name, self._name)


class Cluster:
    """A Runner for functions of one PageTask whose source is a path."""

    def __init__(self, address: str) -> None:
        try:
            self._client = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise UsageError(f"{address} is not a scheduler's address, such as tcp://host:8786") from error
        except (OSError, RuntimeError) as error:
            raise SetupError(f"no scheduler answers at {address}") from error
        self._send_source = lru_cache(maxsize=2)(self._send)  # dask keeps a parcel for as long as a task needs it
        self._send_model = cache(self._send)
        self._count_threads = lru_cache(maxsize=1)(lambda period: sum(self._client.nthreads().values()))

    @property
    def threads(self) -> int:
        """Of all workers. They may come and go."""
        try:
            return int(self._count_threads(time.monotonic() // RECOUNT_SECONDS))
        except Exception as error:  # dask's errors share no base class
            raise _lost(error) from error

    @property
    def jobs(self) -> int:
        return max(self.threads, 1)

    def submit[Answer](
        self, function: Callable[..., Answer], *arguments: Any, time_limit: float = TIME_LIMIT
    ) -> Future[Answer]:
        (task,) = arguments
        try:
            models = {name: self._send_model(path) for name, path in task.request.settings.files.items()}
        except OSError as error:
            raise SetupError(f"{error.filename}: cannot be read: {error.strerror}") from error
        try:
            source = self._send_source(task.source)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from error
        remote = self._submit(_run_on_worker, function, task, time_limit, VERSION, source, models)
        future: Future[Answer] = Future()
        remote.add_done_callback(lambda done: _relay(done, future))
        return future

    def close(self) -> None:
        """The scheduler then drops the tasks that have not started."""
        self._client.close()

    def _send(self, path: Path) -> Any:
        """As a task and not scattered, so that the scheduler can make it again if its worker dies."""
        with warnings.catch_warnings(action="ignore"):  # that the task is large
            return self._submit(_Parcel.arrive, _Parcel(path))

    def _submit(self, *call: object) -> Any:
        try:
            return self._client.submit(*call, pure=False)
        except Exception as error:
            raise _lost(error) from error


def _lost(error: BaseException) -> SetupError:
    return SetupError(f"the cluster failed ({type(error).__name__}: {error}); --resume continues from here")


def _relay(remote: Any, future: Future[Any]) -> None:
    with suppress(InvalidStateError):  # cancelled meanwhile
        try:
            future.set_result(remote.result())
        except InkstyleError as error:
            future.set_exception(error)
        except distributed.KilledWorker:
            future.set_exception(InputError("every worker that tried to read it died"))
        except (Exception, CancelledError) as error:
            future.set_exception(_lost(error))


def _run_on_worker[Answer](
    function: Callable[..., Answer],
    task: PageTask,
    time_limit: float,
    callers_version: str,
    source: _Parcel,
    models: dict[str, _Parcel],
) -> Answer:
    """In a process of ours, as in a local run: a crash does not take dask's worker down, and threads share no GIL."""
    if callers_version != VERSION:
        raise SetupError(f"a worker has Inkstyle {VERSION}, and this is {callers_version}")
    worker = distributed.get_worker()
    paths: dict[str, Any] = {"added_fonts": None}  # not the worker's own
    paths |= {name: parcel.unpack(worker.local_directory) for name, parcel in models.items()}
    request = replace(task.request, settings=replace(task.request.settings, **paths))
    task = replace(task, source=source.unpack(worker.local_directory), request=request)
    with _UNPACKING:
        workers = _workers(worker.state.nthreads)
    return workers.submit(function, task, time_limit=time_limit).result()


@cache
def _workers(jobs: int) -> Workers:
    return Workers(jobs, IDLE_SECONDS)
