"""`inkstyle serve`."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from inkstyle.cli.messages import report
from inkstyle.cli.options import (
    FontsOption,
    HandwritingOption,
    JobsOption,
    ModelOption,
    OcrModelOption,
    TimeoutOption,
    unwinding_on_termination,
)
from inkstyle.errors import SetupError
from inkstyle.settings import Settings


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but a loopback address needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 8000,
    api_key: Annotated[
        str | None, typer.Option(metavar="KEY", envvar="INKSTYLE_API_KEY", help="What clients must send.")
    ] = None,
    model: ModelOption = None,
    ocr_model: OcrModelOption = None,
    fonts: FontsOption = None,
    handwriting: HandwritingOption = None,
    jobs: JobsOption = None,
    queue: Annotated[int, typer.Option(metavar="N", min=1, help="Requests at once. More are told to wait.")] = 32,
    max_upload: Annotated[int, typer.Option(metavar="MB", min=1, help="The largest request.")] = 256,
    timeout: TimeoutOption = 300,
) -> None:
    """Run the web page and the HTTP API."""
    from inkstyle.service.config import MEGABYTE, Config
    from inkstyle.threads import usable_cores

    settings = Settings(model, ocr_model, fonts, handwriting=handwriting)
    config = Config(host, api_key, settings, jobs or usable_cores(), queue, max_upload * MEGABYTE, timeout)
    try:
        import python_multipart  # noqa: F401 (FastAPI would report its absence in words of its own)

        from inkstyle.service.job import Jobs
        from inkstyle.service.server import Server, address_of, listen, load_models
    except ModuleNotFoundError as error:
        raise SetupError("serve needs the `serve` extra; in Inkstyle's folder: pip install '.[serve]'") from error
    with ExitStack() as stack:
        stack.enter_context(unwinding_on_termination())
        listener = stack.enter_context(listen(host, port))
        shared = stack.enter_context(closing(Jobs(config)))
        load_models(shared)
        server = Server(shared)
        report(f"open {address_of(listener)} in a browser; Ctrl-C stops the server")
        server.run([listener])
