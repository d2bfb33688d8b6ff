"""Reading the payload, from an IDE that may never close the pipe."""

import json
import os
import sys
import time
from typing import Any

from cavemem.base.errors import CavememError

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 64
_SILENCE = 0.7  # seconds; Codex gives its SessionEnd hook one by default
_DEADLINE = 5.0


def read_payload() -> dict[str, Any]:
    data = bytearray()
    deadline = time.monotonic() + _DEADLINE
    while time.monotonic() < deadline and (chunk := _next_chunk()):
        data += chunk
        if len(data) > MAX_BYTES:
            raise CavememError(f"the payload is over {MAX_BYTES >> 20} MiB")
        # A short read that ends an object is probably all; do not wait to find out.
        if len(chunk) % 4096 and chunk.rstrip().endswith(b"}"):
            try:
                return _parse(data)
            except CavememError:
                continue
    return _parse(data)


def _parse(data: bytearray) -> dict[str, Any]:
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    try:
        payload = json.loads(data.decode(encoding, "replace").removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        problem = f"not JSON ({error})" if data.strip() else "empty"
        raise CavememError(f"the payload on stdin is {problem}") from None
    if not isinstance(payload, dict):
        raise CavememError("the payload on stdin is not a JSON object")
    return (
        dict(_shallow(payload, MAX_DEPTH))
        if data.count(b"[") + data.count(b"{") > MAX_DEPTH
        else payload
    )


def _shallow(value: Any, depth: int) -> Any:
    """What lies deeper is cut, so that the event survives the recursive steps after this one."""
    if not isinstance(value, dict | list):
        return value
    if not depth:
        return "[nested too deep]"
    if isinstance(value, list):
        return [_shallow(item, depth - 1) for item in value]
    return {key: _shallow(item, depth - 1) for key, item in value.items()}


def _next_chunk() -> bytes:
    if sys.platform == "win32":  # select() takes only sockets there
        import msvcrt
        import threading

        msvcrt.setmode(0, os.O_BINARY)
        chunks: list[bytes] = []
        reader = threading.Thread(target=lambda: chunks.append(os.read(0, 1 << 16)), daemon=True)
        reader.start()
        reader.join(4 * _SILENCE)  # PowerShell is slow to start feeding the pipe
        return b"".join(chunks)
    import select

    return os.read(0, 1 << 16) if select.select([0], [], [], _SILENCE)[0] else b""
