"""Cursor's transcripts, whose format is undocumented.

They hold no tool results, and of times only the minute of each prompt.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from cavemem.plugin.events import Event, inner, string
from cavemem.plugin.reading import StrPath, entries, listed
from cavemem.plugin.turns import Speech, texts
from cavemem_cursor import events

_TIME = (
    r"<timestamp>\w+, (\w{3})\w* (\d+, \d{4}, \d+:\d\d\s[AP]M) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)"
)


def read(path: StrPath, cwd: str) -> Iterator[Event | None]:
    file = Path(path)
    base = Event("alive", file.stem, cwd, since=0)
    if file.parent.name == "subagents":
        base = base._replace(session=file.parents[1].name, agent="subagent", thread=file.stem)
    ts = int(os.path.getmtime(path) * 1000) - 1
    speech, is_dated = Speech(), False
    for number, (_, entry) in enumerate(entries(path)):
        role, blocks = string(entry, "role"), inner(entry, "message").get("content")
        ts += 1
        if role == "user" and (sent := _time_in(listed(blocks))):
            ts, is_dated = max(ts, sent) if is_dated else sent, True
        now = base._replace(id=f"{base.thread} line {number}".strip(), ts=ts)
        if string(entry, "type") == "turn_ended":
            yield from _ended(now, string(entry, "status"), string(entry, "error"), speech)
        elif isinstance(blocks, list):
            yield from _message(now, role, blocks, speech)
        else:
            yield None
    yield from speech.ends()


def follow(path: StrPath, start: int) -> Iterator[Event]:
    """Every prompt, and how the last turn ended: its answer, or else its remarks."""
    turn: list[Event] = []
    for event in filter(None, read(path, "")):
        if event.kind in ("prompt", "answer"):
            turn.clear()
        if event.kind == "prompt":
            yield event
        elif event.kind in ("remark", "answer", "stop"):
            turn.append(event)
    written = int(os.path.getmtime(path) * 1000)
    yield from (event._replace(ts=written, since=None) for event in turn)


def last_text(path: str, kind: str) -> str:
    said = [""]
    with suppress(OSError):
        said += [event.text for event in read(path, "") if event and event.kind == kind]
    return said[-1]


def _time_in(blocks: list[Any]) -> int | None:
    """From such as `<timestamp>Monday, Sep 7, 2026, 3:04 PM (UTC+2)</timestamp>`."""
    found = re.search(_TIME, "\n".join(texts(blocks)).partition("<user_query>")[0])
    if not found:
        return None
    month, moment, sign, hours, minutes = found.groups("0")
    zone = f"{sign.replace('0', '+')}{hours:0>2}{minutes:0>2}"
    try:
        parsed = datetime.strptime(f"{month} {moment} {zone}", "%b %d, %Y, %I:%M %p %z")
    except ValueError:
        return None
    return int(parsed.timestamp() * 1000)


def _ended(now: Event, status: str, error: str, speech: Speech) -> Iterator[Event]:
    if status not in ("aborted", "error"):
        yield from speech.ends()
        return
    yield from speech.goes_on()
    yield now._replace(kind="stop", text=events.stop_text(status, error))


def _message(now: Event, role: str, blocks: list[Any], speech: Speech) -> Iterator[Event]:
    text = "\n".join(filter(None, (string(block, "text") for block in blocks)))
    if role == "user":
        yield from speech.ends()
        typed = text.rpartition("<user_query>")[2].partition("</user_query>")[0].strip()
        yield now if now.agent else now._replace(kind="prompt", text=typed)
        return
    yield from speech.says(now._replace(text=text.replace("[REDACTED]", "").strip()))
    for number, block in enumerate(blocks):
        if string(block, "type") != "tool_use":
            continue
        yield from speech.goes_on()
        call = events.tool_call(string(block, "name"), inner(block, "input") or block.get("input"))
        if call:
            yield now._replace(kind="tool", tool=call, id=f"{now.id}.{number}")
