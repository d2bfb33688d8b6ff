"""The Gemini CLI's transcripts, under `tmp/<project>/chats`. A message is appended anew each time
it changes; `$patch` lines are skipped, since they remove prompts."""

import json
import os
from collections.abc import Iterator
from typing import Any

from cavemem.plugin.events import HASHED_FOLDER, Event, Payload, inner, string, text_of
from cavemem.plugin.reading import (
    StrPath,
    entries,
    first_entry,
    listed,
    parse_time,
    stop_reason,
)
from cavemem.plugin.turns import Speech
from cavemem_gemini_cli import events


def read(
    path: StrPath, start: int = 0, cwd: str = "", parent: str = ""
) -> Iterator[Event | int | None]:
    """`parent` is the session to which a subagent's transcript belongs."""
    head, messages = _open(path, start)
    own = string(head, "sessionId")
    if not cwd and string(head, "projectHash"):
        cwd = HASHED_FOLDER + string(head, "projectHash")
    reader = _Reader(Event("alive", own, cwd))
    if parent:
        reader = _Reader(Event("alive", parent, cwd, agent="subagent", thread=own))
    for offset, entry in messages:
        if not isinstance(entry, dict):
            yield None
        elif "$rewindTo" in entry:
            yield from reader.rewind(_time_of(path, entry["$rewindTo"]))
        else:
            yield from reader.take(entry, offset)
    yield from reader.speech.ends()


class _Reader:
    def __init__(self, base: Event) -> None:
        self._last = self._base = base
        self._seen: set[str] = set()
        self.speech = Speech()

    def take(self, entry: Payload, offset: int) -> Iterator[Event | int]:
        if not self._base.session:  # the first line is broken
            self._base = self._base._replace(session=string(entry, "sessionId"))
        now = self._base._replace(id=string(entry, "id"), ts=parse_time(entry.get("timestamp")))
        self._last = now if now.ts else self._last
        text = _text(entry) if now.id not in self._seen else ""
        if text:
            self._seen.add(now.id)
        match entry.get("type"):
            case "user" if text and not now.agent:
                yield from self._request(now, events.typed(text), _expansion(entry), offset)
            case "gemini":
                yield from self.speech.says(now._replace(text=text.strip()))
                for call in listed(entry.get("toolCalls")):
                    yield from self.speech.goes_on()
                    yield from self._tool(now, call)
            case "error" | "info" if text and (
                entry["type"] == "error" or "Request cancelled" in text
            ):
                yield from self.speech.goes_on()
                yield now._replace(
                    kind="stop",
                    text=stop_reason(text) if entry["type"] == "error" else "interrupted",
                )

    def rewind(self, since: int | None) -> Iterator[Event]:
        yield from self.speech.ends()
        # The line has no time, so it is put just after the last one that has.
        yield self._last._replace(kind="rewind", ts=(self._last.ts or 0) + 1, since=since)

    def _request(self, now: Event, text: str, expansion: str, offset: int) -> Iterator[Event | int]:
        if not text or text.startswith(events.NOT_TYPED):
            yield now
            return
        yield from self.speech.ends()
        yield offset
        if expansion:  # a turn's first event is the one that its hook reported
            yield now
        yield now._replace(kind="prompt", text=text)
        if expansion:
            yield now._replace(kind="prompt", text=expansion, author="ide", ts=(now.ts or 0) + 1)

    def _tool(self, now: Event, call: Payload) -> Iterator[Event]:
        id_, status = string(call, "id"), string(call, "status")
        if status not in ("success", "error", "cancelled") or id_ in self._seen:
            return
        self._seen.add(id_)
        self._last = now = now._replace(id=id_, ts=parse_time(call.get("timestamp")) or now.ts)
        responses = [
            inner(part, "functionResponse", "response") for part in listed(call.get("result"))
        ]
        output = "\n".join(
            text_of(response.get("output") or response.get("error")) for response in responses
        )
        event = events.after_tool(
            now, string(call, "name"), call.get("args"), output, status == "error"
        )
        if event.tool and status == "cancelled":
            event = event._replace(
                tool=event.tool._replace(output="", outcome="declined", exit_code=None)
            )
        yield event


def _expansion(entry: Payload) -> str:
    """What a custom command stands for. The hook gets that, and not what was typed."""
    typed, sent = _text(entry), events.typed(_joined(entry.get("content")))
    return sent if typed.startswith("/") and not sent.startswith(typed) else ""


def _text(entry: Payload) -> str:
    return _joined(entry.get("displayContent") or entry.get("content"))


def _joined(content: object) -> str:
    parts = content if isinstance(content, list) else [{"text": content}]
    return "".join(string(part, "text") for part in parts if not inner(part).get("thought"))


def _open(path: StrPath, start: int) -> tuple[Payload, Iterator[tuple[int, Any]]]:
    if os.fspath(path).endswith(".jsonl"):
        return first_entry(path), entries(path, start)
    with open(path, "rb") as file:  # older versions write one document
        document = json.load(file)
    return document, ((0, message) for message in document["messages"])


def _time_of(path: StrPath, message: object) -> int | None:
    for _, entry in entries(path, holding=str(message)):
        if entry and entry.get("id") == message:
            return parse_time(entry.get("timestamp"))
    return None
