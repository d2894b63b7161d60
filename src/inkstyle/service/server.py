"""Listening, loading the models, and stopping."""

import logging
import os
import socket

import uvicorn

from inkstyle.batch.tasks import PageTask, Request
from inkstyle.errors import SetupError
from inkstyle.service.app import create_app
from inkstyle.service.config import STATIC
from inkstyle.service.job import Jobs
from inkstyle.service.steps import read


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
        raise SetupError(f"cannot listen on {host}, port {port}: {cause}; see --host and --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does it only for sockets of its own
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def load_models(jobs: Jobs) -> None:
    """Have each worker read the example, so that a wrong model stops the server now and no visitor waits for one."""
    task = PageTask(STATIC / "example.jpg", 1, 1, Request(jobs.config.settings))
    for future in [jobs.workers.submit(read, task) for _ in range(jobs.config.jobs)]:
        future.result()


class Server(uvicorn.Server):
    """It logs failures of its own, and nothing about requests."""

    def __init__(self, jobs: Jobs) -> None:
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bytes of a damaged upload
        app = create_app(jobs)
        super().__init__(
            uvicorn.Config(
                app, ws="none", log_level="error", access_log=False, server_header=False, timeout_graceful_shutdown=3
            )
        )
        self._jobs = jobs

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for job in self._jobs.running:
            job.cancel()
        await super().shutdown(sockets)
