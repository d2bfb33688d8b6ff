"""What tool sets share: search hits, and the Markdown behind resources and `get_context`."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from cavemem.base import frame
from cavemem.base.errors import CavememError, UnknownProject
from cavemem.context import summary
from cavemem.memory import replies
from cavemem.memory.arguments import Filter
from cavemem.memory.facade import Memory

TEMPLATES = {
    "context/{project}": "Where a project's work stands",
    "session/{session_id}": "A session",
}
_EMPTY = "Nothing is remembered of this project yet."


def hits(
    memory: Memory, query: str, limit: int | None, wanted: Filter, offset: int = 0
) -> dict[str, Any]:
    try:
        return memory.find(query, wanted, limit, offset=offset).reply()
    except UnknownProject as error:
        return {"hits": [], "note": str(error)}


def part_of(record: replies.Record, offset: int, max_chars: int | None) -> replies.Record:
    if offset < 0 or (max_chars is not None and max_chars < 1):
        raise CavememError("max_chars must be at least 1, and offset at least 0.")
    whole = record["content"]
    end = len(whole) if max_chars is None else offset + max_chars
    record["content"], record["length"] = whole[offset:end], len(whole)
    if end < len(whole):
        record["next_offset"] = end
    return record


def context(
    memory: Memory,
    limit: int | None = None,
    tokens: int | None = None,
    session_id: str | None = None,
    task: str | None = None,
) -> str:
    session_id = task or session_id
    try:
        counts = memory.counts()
        if task:
            memory.note_asking(task)
        briefing = memory.briefing(limit, tokens=tokens, session_id=session_id)
    except UnknownProject as error:
        return f"{_EMPTY} {error}"
    if briefing and (tokens or session_id):
        return briefing
    if not counts:
        return _EMPTY
    listed = ", ".join(f"{kind} {count}" for kind, count in counts.items())
    return f"{briefing}\nRecords: {sum(counts.values())} ({listed})".strip()


def session(memory: Memory, session_id: str) -> str:
    lines = [
        f"- #{r['id']} {r['ts']} {r['kind']}: {r['preview']}" for r in memory.timeline(session_id)
    ]
    parts: Mapping[str, object] = memory.last_summary(session_id) or {}
    told = summary.render({part: str(text) for part, text in parts.items()})
    return frame.wrap("\n".join([f"\n# Session {session_id}", told, "", "## Timeline", *lines]))


def read(uri: str, scheme: str, cwd: str) -> str:
    page, _, name = uri.removeprefix(f"{scheme}://").partition("/")
    if page not in ("context", "session") or not name:
        raise CavememError(
            f"There is no such resource. Choose: {', '.join(f'{scheme}://{t}' for t in TEMPLATES)}."
        )
    if page == "context":
        with Memory(unquote(name), cwd=cwd) as memory:
            return context(memory)
    with Memory(cwd=cwd) as memory:
        return session(memory, unquote(name))
