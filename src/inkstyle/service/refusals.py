"""Every failure as a status and one sentence."""

from collections.abc import Mapping
from concurrent.futures import CancelledError

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from inkstyle.errors import InkstyleError, InputError, UsageError

RETRY = {"Retry-After": "2"}
EXPECTED = (HTTPException, RequestValidationError, InkstyleError, CancelledError)


class Refusal(BaseModel):
    detail: str


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def explain(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():  # without the values, as one may be a password
            return 400, "; ".join(_fault(**fault) for fault in error.errors()), None
        case UsageError():
            return 400, str(error), None
        case InputError():
            return 422, str(error), None
        case CancelledError():  # if the client had gone, nobody would read this
            return 503, "the server is stopping", RETRY
        case InkstyleError():
            return 500, str(error), None
    return 500, "the server failed unexpectedly; its log has the cause", None


async def refuse(request: Request, error: Exception) -> JSONResponse:
    return refusal(*explain(error))


def _fault(type: str, loc: tuple[object, ...], msg: str, **_: object) -> str:
    ours = {"missing": "is missing", "extra_forbidden": "is not an option here", "value_error": "must be a file"}
    return f"{loc[-1]} {ours[type]}" if type in ours else f"{loc[-1]}: {msg}"
