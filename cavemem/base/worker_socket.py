"""Asking the running worker which notes are like a prompt. The hook has no time to load a model.

Each side sends one JSON object and closes its end. The socket is a file in a folder that only its
owner can enter. Where Python has no Unix sockets, as on Windows, there is never an answer.
"""

import _socket
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cavemem.base import worker_lock
from cavemem.base.home import Home
from cavemem.base.version import __version__

VERSION = f"1 {__version__}"
MAX_BYTES = 1 << 16
_DEADLINE = 0.12  # seconds, for the whole exchange
_MAX_PROMPT = 1000  # characters; the model reads no further
_MAX_ADDRESS = 100  # bytes


def path(home: Home) -> str:
    return worker_lock.file(home, ".sock")


@contextmanager
def address(home: Home) -> Iterator[str]:
    """A socket's path must be short. On Linux, a long one can go through its open folder."""
    if len(os.fsencode(path(home))) <= _MAX_ADDRESS:
        yield path(home)
        return
    folder, name = os.path.split(path(home))
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{name}"
    finally:
        os.close(descriptor)


def ask(home: Home, project: int, prompt: str) -> dict[int, float]:
    """The nearest notes, each with how far its similarity is above the usual.

    Empty if the worker is absent, slow or of another version.
    """
    if not os.path.exists(path(home)):
        return {}
    request = {"version": VERSION, "project": project, "text": prompt[:_MAX_PROMPT]}
    try:
        reply = json.loads(_exchange(home, json.dumps(request).encode()))
        if reply["version"] != VERSION:
            return {}
        return {int(id_): float(similarity) for id_, similarity in reply["notes"]}
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def _exchange(home: Home, request: bytes) -> bytes:
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows")
    deadline = time.monotonic() + _DEADLINE
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(_DEADLINE)
        with address(home) as name:
            connection.connect(name)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        reply = b""
        while len(reply) < MAX_BYTES:
            connection.settimeout(deadline - time.monotonic())  # raises once it has passed
            part = connection.recv(MAX_BYTES)
            if not part:
                break
            reply += part
        return reply
    finally:
        connection.close()
