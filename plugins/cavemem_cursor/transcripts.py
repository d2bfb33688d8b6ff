"""Cursor's transcripts, whose format is undocumented. They hold neither times nor tool results."""

import os
from collections.abc import Iterator
from typing import Any

from cavemem.plugin.events import Event, inner, string
from cavemem.plugin.reading import StrPath, entries, stop_reason
from cavemem.plugin.turns import Speech
from cavemem_cursor import events


def read(path: StrPath, cwd: str) -> Iterator[Event | None]:
    written = int(os.path.getmtime(path) * 1000)
    session = os.path.basename(path).removesuffix(".jsonl")
    speech = Speech()
    for number, (_, entry) in enumerate(entries(path)):
        now = Event("alive", session, cwd, id=f"line {number}", ts=written + number, since=0)
        blocks = inner(entry, "message").get("content")
        if string(entry, "type") == "turn_ended":
            yield from _ended(now, string(entry, "status"), string(entry, "error"), speech)
        elif isinstance(blocks, list):
            yield from _message(now, string(entry, "role"), blocks, speech)
        else:
            yield None
    yield from speech.ends()


def follow(path: StrPath, start: int) -> Iterator[Event]:
    """The remarks of a turn that has no answer. Without times, no others can be put in order."""
    found: list[Event] = []
    for event in filter(None, read(path, "")):
        if event.kind in ("prompt", "answer"):
            found.clear()
        elif event.kind in ("remark", "stop"):
            found.append(event)
    written = int(os.path.getmtime(path) * 1000)
    return (event._replace(ts=written, since=None) for event in found)


def _ended(now: Event, status: str, error: str, speech: Speech) -> Iterator[Event]:
    if status not in ("aborted", "error"):
        yield from speech.ends()
        return
    yield from speech.goes_on()
    by_the_user = status == "aborted" or "abort" in error.lower()
    yield now._replace(kind="stop", text="interrupted" if by_the_user else stop_reason(error))


def _message(now: Event, role: str, blocks: list[Any], speech: Speech) -> Iterator[Event]:
    text = "\n".join(filter(None, (string(block, "text") for block in blocks)))
    if role == "user":
        yield from speech.ends()
        typed = text.rpartition("<user_query>")[2].partition("</user_query>")[0].strip()
        yield now._replace(kind="prompt", text=typed)
        return
    yield from speech.says(now._replace(text=text.replace("[REDACTED]", "").strip()))
    for number, block in enumerate(blocks):
        if string(block, "type") != "tool_use":
            continue
        yield from speech.goes_on()
        call = events.tool_call(string(block, "name"), inner(block, "input") or block.get("input"))
        if call:
            yield now._replace(kind="tool", tool=call, id=f"{now.id}.{number}")
