"""Serving the viewer and its API."""

import json
import mimetypes
import os
import re
import socket
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cavemem.base.errors import CavememError, NotFound, Outdated, StoreError
from cavemem.base.text import well_formed
from cavemem.memory.facade import Memory
from cavemem.server.tools import Result, Tool, convert
from cavemem.web import openapi
from cavemem.web.guard import Guard
from cavemem.web.routes import ROUTES

MAX_BODY = 2 * 1024 * 1024
_MAX_OFFSET = 10**9
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".html": "text/html",
}
_STATIC = Path(__file__).with_name("static")


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise CavememError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Another viewer may be "
            "running; choose another port with --port."
        ) from None


def serve(listener: socket.socket, token: str, ticket: str) -> None:
    app = build(listener.getsockname()[1], token, ticket)
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def build(port: int, token: str, ticket: str) -> Guard:
    # Windows takes these from the registry, which is often wrong, and browsers then refuse the files.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    routes = [
        Route("/", lambda request: FileResponse(_STATIC / "index.html")),
        Route(openapi.PATH, lambda request: JSONResponse(openapi.document(_origin(request)))),
        Mount("/static", StaticFiles(directory=_STATIC)),
        # A session's id may hold a slash.
        *(
            Route(
                re.sub(r"(sessions|conversations)/\{id}", r"\1/{id:path}", r.path),
                partial(_answer, r.tool),
                methods=[r.method],
            )
            for r in ROUTES
        ),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _http_error})
    return Guard(app, token, port, ticket)


def _origin(request: Request) -> str:
    return str(request.base_url).rstrip("/")


async def _answer(tool: Tool, request: Request) -> Response:
    body = await _body(request) if request.method == "POST" else {}
    try:
        given = {**request.query_params, **body, **request.path_params}
        return JSONResponse(await run_in_threadpool(_call, tool, given))
    except NotFound as error:
        raise HTTPException(404, str(error)) from None
    except Outdated as error:
        raise HTTPException(409, str(error)) from None
    except StoreError as error:
        raise HTTPException(503, str(error)) from None
    except CavememError as error:
        raise HTTPException(400, str(error)) from None
    except OSError as error:
        raise HTTPException(
            503, f"Memory failed: {error}. `cavemem doctor` says what to do."
        ) from None


def _call(tool: Tool, given: dict[str, Any]) -> Result:
    arguments = tool.arguments(given)
    if not 0 <= arguments.get("offset", 0) <= _MAX_OFFSET:
        raise CavememError(f"The offset must be from 0 to {_MAX_OFFSET:,}.")
    with Memory(convert("project", given.get("project") or "", str)) as memory:
        return tool.function(memory, **arguments)


async def _body(request: Request) -> dict[str, Any]:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY:
            raise HTTPException(413, f"The request is over {MAX_BODY >> 20} MiB.")
    try:
        body = json.loads(data or "{}")  # a generated client sends none if it has no argument
        if isinstance(body, dict):
            return body
    except (ValueError, RecursionError):
        pass
    raise HTTPException(400, "The request's body must be a JSON object.")


def _http_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": well_formed(error.detail)}, error.status_code)
