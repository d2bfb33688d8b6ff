"""Cursor's transcripts, whose format is undocumented. They hold neither times nor tool results."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cavemem.plugin import Transcript, json_lines
from cavemem.plugin.events import Event, inner, string
from cavemem_cursor import events


def find(folder: Path) -> Iterator[Transcript]:
    for found in sorted(folder.glob("projects/*/agent-transcripts")):
        slug = found.parent.name
        cwd = _folder_of(slug, Path(folder.anchor)) or "/" + slug.replace("-", "/")
        for path in sorted([*found.glob("*.jsonl"), *found.glob("*/*.jsonl")]):
            yield Transcript.of_file(path, partial(read, cwd=cwd))


def read(path: Path, cwd: str) -> Iterator[Event | None]:
    written = int(path.stat().st_mtime * 1000)
    answer: Event | None = None
    for number, entry in enumerate(json_lines(path)):
        blocks = inner(entry, "message").get("content")
        if entry is None or not isinstance(blocks, list):
            yield None
            continue
        now = Event("alive", path.stem, cwd, id=f"line {number}", ts=written + number)
        text = "\n".join(filter(None, (string(block, "text") for block in blocks)))
        if entry.get("role") == "user":
            typed = text.rpartition("<user_query>")[2].partition("</user_query>")[0].strip()
            yield from filter(None, [answer, now._replace(kind="prompt", text=typed)])
            answer = None
            continue
        answer = now._replace(kind="answer", text=text) if text.strip() else answer
        for n, block in enumerate(blocks):
            if string(block, "type") == "tool_use" and (
                call := events.tool_call(string(block, "name"), inner(block, "input"))
            ):
                yield now._replace(kind="tool", tool=call, id=f"{now.id}.{n}")
    yield from filter(None, [answer])


def _folder_of(slug: str, parent: Path) -> str:
    """A slug has hyphens for slashes and dots alike, so only the disk can tell the path."""
    try:
        children = [child for child in parent.iterdir() if child.is_dir()]
    except OSError:
        return ""
    slug = (
        slug.removeprefix(f"{parent.drive[:1].lower()}-") if parent == Path(parent.anchor) else slug
    )
    for child in children:
        for name in {
            child.name.replace(".", "-"),
            re.sub(r"[^A-Za-z0-9]+", "-", child.name).strip("-"),
        }:
            if slug == name:
                return str(child)
            if slug.startswith(f"{name}-") and (found := _folder_of(slug[len(name) + 1 :], child)):
                return found
    return ""
