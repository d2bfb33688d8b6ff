"""Reading the payload, from an IDE that may never close the pipe."""

import json
import os
import sys
import time
from typing import Any

from cavemem.base.errors import CavememError
from cavemem.base.text import decoded

if sys.platform == "win32":
    import msvcrt
    import threading
else:
    import select

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 64
_SILENCE = 0.7  # seconds; Codex gives its SessionEnd hook one by default
_WINDOWS_SILENCE = 2.8  # PowerShell is slow to start feeding the pipe
_DEADLINE = 5.0
_CHUNK = 1 << 16
_PIPE_PAGE = 4096


def read_payload() -> dict[str, Any]:
    data = bytearray()
    deadline = time.monotonic() + _DEADLINE
    while time.monotonic() < deadline:
        chunk = _next_chunk()
        if not chunk:
            break
        data += chunk
        if len(data) > MAX_BYTES:
            raise CavememError(f"the payload is over {MAX_BYTES >> 20} MiB")
        # A short read that ends an object is probably the last; do not wait to find out.
        if len(chunk) % _PIPE_PAGE and chunk.rstrip().endswith(b"}"):
            try:
                return _parse(data)
            except CavememError:
                continue
    return _parse(data)


def _parse(data: bytearray) -> dict[str, Any]:
    if not data.strip():
        raise CavememError("the payload on stdin is empty")
    try:
        payload = json.loads(decoded(data), strict=False)
    except (ValueError, RecursionError) as error:
        raise CavememError(f"the payload on stdin is not JSON ({error})") from None
    if not isinstance(payload, dict):
        raise CavememError("the payload on stdin is not a JSON object")
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH:
        return dict(_shallow(payload, MAX_DEPTH))
    return payload


def _shallow(value: Any, depth: int) -> Any:
    """Cut what lies deeper, so that the event survives the recursive steps after this one."""
    if not isinstance(value, dict | list):
        return value
    if not depth:
        return "[nested too deep]"
    if isinstance(value, list):
        return [_shallow(item, depth - 1) for item in value]
    return {key: _shallow(item, depth - 1) for key, item in value.items()}


def _next_chunk() -> bytes:
    if sys.platform == "win32":  # select() takes only sockets there
        msvcrt.setmode(0, os.O_BINARY)
        chunks: list[bytes] = []
        reader = threading.Thread(target=lambda: chunks.append(os.read(0, _CHUNK)), daemon=True)
        reader.start()
        reader.join(_WINDOWS_SILENCE)
        return b"".join(chunks)
    else:  # noqa: RET505 (mypy skips only a whole branch of a test of the platform)
        readable, _, _ = select.select([0], [], [], _SILENCE)
        return os.read(0, _CHUNK) if readable else b""
