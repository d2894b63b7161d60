"""Whether there is room for a request, and ending its job when it ends."""

import asyncio
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkstyle.service.config import MEGABYTE, Config
from inkstyle.service.job import Job, Jobs
from inkstyle.service.refusals import RETRY, refusal


class Admission:
    """It decides before any of the body is read, and hands the job on as `request.state.job`."""

    def __init__(self, app: ASGIApp, jobs: Jobs) -> None:
        self._app, self._jobs = app, jobs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        config = self._jobs.config
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > config.max_upload:
            await refusal(413, _too_large(config))(scope, receive, send)
        elif len(self._jobs.running) >= config.queue:
            await refusal(503, "the server is busy; try again shortly", RETRY)(scope, receive, send)
        else:
            await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        job = scope.setdefault("state", {})["job"] = Job(self._jobs.workers, self._jobs.config)
        client = _Client(receive, send, job)
        self._jobs.running.add(job)
        try:
            with suppress(TimeoutError):  # the client stopped taking the answer
                await self._app(scope, client.receive, client.send)
        finally:
            client.stop_watching()
            await run_in_threadpool(job.close)
            self._jobs.running.remove(job)


class _Client:
    """A connection that may send only so much, may not stall, and cancels its job by hanging up."""

    def __init__(self, receive: Receive, send: Send, job: Job) -> None:
        self._receive, self._send, self._job = receive, send, job
        self._received = 0
        self._watch: asyncio.Task[Message] | None = None

    async def receive(self) -> Message:
        if self._watch:
            return await asyncio.shield(self._watch)
        config = self._job.config
        try:
            async with asyncio.timeout(config.patience):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, f"the upload stalled for {config.patience:g} s") from None
        self._received += len(message.get("body", b""))
        if self._received > config.max_upload:  # a chunked upload does not say its size
            raise HTTPException(413, _too_large(config))
        if not message.get("more_body"):
            self._watch = asyncio.create_task(self._cancel_on_disconnect())
        return message

    async def send(self, message: Message) -> None:
        async with asyncio.timeout(self._job.config.patience):
            await self._send(message)

    def stop_watching(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def _cancel_on_disconnect(self) -> Message:
        message = await self._receive()  # after the body, nothing else can come
        self._job.cancel()
        return message


def _too_large(config: Config) -> str:
    return f"the upload is over this server's limit of {config.max_upload / MEGABYTE:g} MB (--max-upload)"
