"""Who may ask, and what a browser may do with the answer."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkstyle.service.config import Config, is_loopback
from inkstyle.service.refusals import refusal

_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app, self._config = app, config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._check(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _check(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if is_loopback(self._config.host):  # where any web site could otherwise reach it through its visitor's browser
            host = _HOST.fullmatch(headers.get("host", ""))
            if not host or not is_loopback(host[1] or host[2]):
                return refusal(403, "the Host header must name this machine, as localhost or 127.0.0.1 do")
            if any(origin.lower() != f"http://{host[0].lower()}" for origin in headers.getlist("origin")):
                return refusal(403, "pages from another origin may not use this server")
        if (key := self._config.api_key) and scope["method"] == "POST":  # nothing else does any work
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), key.encode()):
                detail = "the API key is missing or wrong; send it as Authorization: Bearer KEY"
                return refusal(401, detail, {"WWW-Authenticate": "Bearer"})
        return None
