"""The application: the API, the page, and what stands in front of them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Literal

from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from inkstyle.service import api
from inkstyle.service.admission import Admission
from inkstyle.service.config import STATIC
from inkstyle.service.guard import Guard
from inkstyle.service.job import Jobs
from inkstyle.service.refusals import EXPECTED, refuse


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    requests: int = Field(description="How many are under way.")
    queue: int = Field(description="How many may be.")
    max_upload: int = Field(description="In bytes.")
    needs_key: bool


def create_app(jobs: Jobs) -> FastAPI:
    config = jobs.config

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens += config.queue  # each request holds one while it waits
        yield

    app = FastAPI(
        title="Inkstyle",
        version=version("inkstyle"),
        lifespan=lifespan,
        docs_url=None,  # both load scripts from the internet
        redoc_url=None,
        telemetry={"auto_configure": False},
        exception_handlers=dict.fromkeys([*EXPECTED, Exception], refuse),
        form_limits={"max_files": 8, "max_fields": 32, "max_part_size": 2**16},
    )
    app.add_middleware(Admission, jobs=jobs)
    app.add_middleware(Guard, config=config)
    described_key = [Depends(HTTPBearer(auto_error=False))] if config.api_key else []  # the guard has checked it
    app.include_router(api.router, dependencies=described_key)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/healthz")
    async def health() -> Health:
        """It waits for no worker."""
        return Health(
            version=app.version,
            requests=len(jobs.running),
            queue=config.queue,
            max_upload=config.max_upload,
            needs_key=bool(config.api_key),
        )

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app
