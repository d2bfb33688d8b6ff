"""Keeping other users of the machine, and other web pages in the browser, away from memory."""

import time
from pathlib import Path
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_EXPIRED = Path(__file__).with_name("static") / "expired.html"
_TICKET_SECONDS = 60
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the page's address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """No cookie is used: a browser would send it to every other port of this host too."""

    def __init__(self, app: ASGIApp, token: str, port: int, ticket: str) -> None:
        """A browser that we open is given the `ticket`, since any user can see its arguments.
        It leads to the token once, and only for a short time."""
        self._app = app
        self._token = token
        self._ticket = ticket
        self._ticket_expires = time.monotonic() + _TICKET_SECONDS
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(HTTPConnection(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        if (
            host not in self._hosts
            or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        ):
            return JSONResponse({"error": "The Host or Origin is not this viewer's."}, 403)
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = given or request.query_params.get("token", "")
        if request.scope["path"].startswith("/static/") or compare_digest(
            given.encode(), self._token.encode()
        ):
            return None
        if self._takes_ticket(request.query_params.get("ticket", "")):
            return RedirectResponse(f"/?token={self._token}", 303)
        if request.scope["path"] == "/":  # a person, with a tab from an earlier run
            return FileResponse(_EXPIRED, 401)
        return JSONResponse(
            {"error": "Use the address that `cavemem viewer` printed, with its token."}, 401
        )

    def _takes_ticket(self, given: str) -> bool:
        if not (self._ticket and compare_digest(given.encode(), self._ticket.encode())):
            return False
        self._ticket = ""
        return time.monotonic() < self._ticket_expires
