"""Shaking hands with a registered MCP server."""

import json
import os
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from cavemem.doctor.hook_probe import NO_WINDOW

_TIMEOUT = 30
# Some IDEs pass a server little more than these.
_INHERITED = ("HOME", "PATH", "LANG", "USERPROFILE", "SYSTEMROOT", "APPDATA", "TEMP")


@cache
def problem(
    argv: tuple[str, ...], variables: tuple[tuple[str, str], ...], scratch: str | None
) -> str:
    """Why the server does not offer its tools, if it does not."""
    env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(variables)
    with tempfile.TemporaryFile(dir=scratch) as errors:
        try:
            with subprocess.Popen(
                argv,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=NO_WINDOW,
            ) as server:
                watchdog = threading.Timer(_TIMEOUT, server.kill)
                watchdog.start()
                try:
                    if _tools(server):
                        return ""
                finally:
                    watchdog.cancel()
                    server.kill()
        except BrokenPipeError:
            pass
        except OSError as error:
            return str(error)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    return "it listed no tools" + (f": {said[:300]}" if said else "")


def _tools(server: subprocess.Popen[bytes]) -> Any:
    client = {"name": "cavemem-doctor", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    _ask(server, {"id": 1, "method": "initialize", "params": hello})
    _ask(server, {"method": "notifications/initialized"})
    return _ask(server, {"id": 2, "method": "tools/list"}).get("tools")


def _ask(server: subprocess.Popen[bytes], message: dict[str, Any]) -> dict[str, Any]:
    assert server.stdin and server.stdout
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()
    for line in server.stdout if "id" in message else ():
        with suppress(ValueError, AttributeError):
            if (reply := json.loads(line)).get("id") == message["id"]:
                return dict(reply.get("result", {}))
    return {}
