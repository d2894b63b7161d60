"""Worker processes that can be killed one at a time, so that a crash, a hang or a cancellation costs one task.

They are plain subprocesses. multiprocessing would run the caller's script again or fork its threads, and this way the
workers import what is heavy while the caller goes on.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import IO, Any, Protocol, cast

from inkstyle.errors import InputError, SetupError

TIME_LIMIT = 300.0
COMMAND = (sys.executable, "-P", "-m", "inkstyle.batch.worker")
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "1",
)
# Or glibc hands every page-sized array back to the system, and takes a page fault for each 4 kB of the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class Runner(Protocol):
    """Somewhere to run tasks, `jobs` of them at once."""

    @property
    def jobs(self) -> int: ...

    def submit[Answer](
        self, function: Callable[..., Answer], *arguments: Any, time_limit: float = TIME_LIMIT
    ) -> Future[Answer]:
        """Call `function(page_reader, *arguments)`. A failure is an InkstyleError. Cancelling stops it at any time."""
        ...


class _Process:
    def __init__(self) -> None:
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._child = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # decoders print there what they also report
            env=KEEP_MEMORY | os.environ | ONE_THREAD | {"PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._requests, self._answers = cast(IO[bytes], self._child.stdin), cast(IO[bytes], self._child.stdout)
        self._ready = False

    def call(self, request: bytes, time_limit: float) -> tuple[Any, Exception | None]:
        """Raises TimeoutError, or ChildProcessError if the process ends for another reason."""
        self._wait_until_ready()
        late = threading.Event()

        def expire() -> None:
            late.set()
            self.kill()

        timer = _after(time_limit, expire)
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            answer: tuple[Any, Exception | None] = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.kill()
            raise TimeoutError if late.is_set() else ChildProcessError(self._how_it_ended()) from error
        finally:
            timer.cancel()
        return answer

    def _wait_until_ready(self) -> None:
        if self._ready:
            return
        try:
            failure = pickle.load(self._answers)
        except EOFError as error:
            if self._child.wait() < 0:
                raise ChildProcessError(self._how_it_ended()) from error
            failure = self._how_it_ended()
        if failure:
            raise SetupError(f"a worker process could not start: {failure}")
        self._ready = True

    def _how_it_ended(self) -> str:
        code = self._child.wait()
        return (code < 0 and signal.strsignal(-code)) or f"exit code {code}"

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def close(self) -> None:
        self.kill()
        with closing(self._answers), suppress(OSError):
            self._requests.close()


class Workers:
    """Up to `jobs` processes, started when there is work for them and ended after `idle_limit` seconds without any.

    Each loads its models once, and ends when its parent does. Threads may share them.
    """

    def __init__(self, jobs: int, idle_limit: float | None = None) -> None:
        self.jobs = jobs
        self._idle_limit = idle_limit
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="inkstyle")
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._unfinished: set[Future[Any]] = set()
        self._retirement: threading.Timer | None = None

    def start(self, count: int) -> None:
        """Start some ahead of the first task."""
        with self._lock:
            self._idle += [_Process() for _ in range(min(count, self.jobs) - len(self._idle))]

    def submit[Answer](
        self, function: Callable[..., Answer], *arguments: Any, time_limit: float = TIME_LIMIT
    ) -> Future[Answer]:
        future: Future[Answer] = Future()  # it stays pending while it runs, so that it can still be cancelled
        self._threads.submit(self._run, future, pickle.dumps((function, arguments)), time_limit)
        with self._lock:
            self._unfinished.add(future)
            if self._retirement:
                self._retirement.cancel()
        future.add_done_callback(self._forget)
        return future

    def close(self) -> None:
        """Cancel what is unfinished, and end the processes."""
        with self._lock:
            unfinished = list(self._unfinished)
        for future in unfinished:
            future.cancel()
        self._threads.shutdown()
        self._end_idle()

    def _run(self, future: Future[Any], request: bytes, time_limit: float) -> None:
        try:
            try:
                answer, error = self._attempt(future, request, time_limit)
            except ChildProcessError:  # an earlier task, or a kill from outside, may be to blame
                answer, error = self._attempt(future, request, time_limit)
        except ChildProcessError as crash:
            answer, error = None, InputError(f"reading it crashed the worker ({crash}); it may be corrupt")
        except TimeoutError:
            answer, error = None, InputError(f"reading it took over {time_limit:g} s; --timeout allows more")
        except Exception as failure:
            answer, error = None, failure
        with suppress(InvalidStateError):  # cancelled meanwhile
            future.set_exception(error) if error else future.set_result(answer)

    def _attempt(self, future: Future[Any], request: bytes, time_limit: float) -> tuple[Any, Exception | None]:
        if future.cancelled():
            return None, None
        with self._lock:
            process = self._idle.pop() if self._idle else None
        process = process or _Process()
        busy = [process]

        def stop(_: object) -> None:
            with self._lock:
                for running in busy:
                    running.kill()

        future.add_done_callback(stop)
        try:
            return process.call(request, time_limit)
        except SetupError:
            process.kill()
            raise
        finally:
            with self._lock:
                busy.clear()
                self._idle.append(process) if process.alive else process.close()

    def _forget(self, future: Future[Any]) -> None:
        with self._lock:
            self._unfinished.discard(future)
            if self._idle_limit is not None and not self._unfinished:
                self._retirement = _after(self._idle_limit, self._end_idle)

    def _end_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()


def _after(seconds: float, action: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), action)
    timer.daemon = True
    timer.start()
    return timer
