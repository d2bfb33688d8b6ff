"""The Gemini CLI's transcripts, under `tmp/<project>/chats`. A message is appended anew each time
it changes; `$patch` lines are skipped, since they remove prompts."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cavemem.plugin import Transcript, json_lines, parse_time
from cavemem.plugin.events import Event, Payload, inner, string, text_of
from cavemem_gemini_cli import events


def find(folder: Path) -> Iterator[Transcript]:
    for chats in sorted(folder.glob("tmp/*/chats")):
        for path in sorted(chats.rglob("*.json*")):
            parent = "" if path.parent == chats else path.parent.name  # of a subagent
            yield Transcript.of_file(
                path, partial(read, cwd=_project(folder, chats.parent), parent=parent)
            )


def read(path: Path, cwd: str, parent: str = "") -> Iterator[Event | None]:
    base = Event("alive", parent, cwd, agent="subagent" if parent else "")
    answer: Event | None = None
    seen: set[str] = set()
    for entry in _entries(path):
        if entry is None:
            yield None
            continue
        base = base._replace(session=base.session or string(entry, "sessionId"))
        now = base._replace(id=string(entry, "id"), ts=parse_time(entry.get("timestamp")))
        content = entry.get("content")
        parts = content if isinstance(content, list) else [{"text": content}]
        text = "".join(string(part, "text") for part in parts if not inner(part).get("thought"))
        if entry.get("type") == "user" and now.id not in seen:
            seen.add(now.id)
            if (
                (text := events.typed(text))
                and not text.startswith("<session_context>")
                and not parent
            ):
                yield from filter(None, [answer, now._replace(kind="prompt", text=text)])
                answer = None
        elif entry.get("type") == "gemini":
            answer = now._replace(kind="answer", text=text.strip()) if text.strip() else answer
            for call in _listed(entry.get("toolCalls")):
                if (
                    string(call, "status") in ("success", "error")
                    and string(call, "id") not in seen
                ):
                    seen.add(string(call, "id"))
                    yield from _tool(now, call)
    yield from filter(None, [answer])


def _tool(now: Event, call: Payload) -> Iterator[Event]:
    responses = [
        inner(part, "functionResponse", "response") for part in _listed(call.get("result"))
    ]
    output = "\n".join(
        text_of(response.get("output") or response.get("error")) for response in responses
    )
    if found := events.tool_call(
        string(call, "name"), call.get("args"), output, call["status"] == "error"
    ):
        yield now._replace(
            kind="tool",
            tool=found,
            id=string(call, "id"),
            ts=parse_time(call.get("timestamp")) or now.ts,
        )


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _entries(path: Path) -> Iterator[dict[str, Any] | None]:
    if path.suffix == ".jsonl":
        yield from json_lines(path)
    else:  # older versions write one document
        document = json.loads(path.read_bytes())
        yield from (document, *document["messages"])


def _project(folder: Path, slug: Path) -> str:
    try:
        if (root := slug / ".project_root").exists():
            return root.read_text("utf-8").strip()
        listed = inner(json.loads((folder / "projects.json").read_bytes()), "projects")
    except (OSError, ValueError):
        return ""
    return next((path for path, name in listed.items() if name == slug.name), "")
