"""A stranger's adapter with five transcripts. ACME_THIRD says what the third one's reader does."""

import os
import time

from cavemem.plugin import Ide, Transcript, hookimpl
from cavemem.plugin.events import Event, ToolCall


@hookimpl
def cavemem_ide():
    return Ide("acme", "Acme", 1, lambda target: target.home)


@hookimpl
def cavemem_transcripts(target):
    if os.environ.get("ACME_THIRD") == "is careless":  # one name, and events that can be read once
        yield from (Transcript("acme", 100, _read(n).__iter__) for n in range(5))
        return
    for number in range(5):
        yield Transcript(f"acme-{number}", 100, lambda number=number: _read(number), stamp="1")


def _read(number):
    event = Event("prompt", f"a{number}", os.getcwd(), ts=1_790_000_000_000 + number * 1000)
    mishap = os.environ.get("ACME_THIRD") if number == 2 else ""
    if mishap == "dies at once":
        os._exit(3)
    yield event._replace(text=f"Request {number}")
    if mishap == "dies":
        os._exit(3)
    if mishap == "hangs":
        time.sleep(600)
    arguments = {"command": "make", "then": (lambda: None) if mishap == "cannot be sent" else None}
    yield event._replace(
        kind="tool", tool=ToolCall("run", "shell", arguments, f"Built {number}", "ok")
    )
