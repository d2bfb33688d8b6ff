"""Grok Build's transcripts: `sessions/<folder>/<id>/updates.jsonl`, beside `summary.json`."""

import glob
import os
from collections.abc import Iterator
from urllib.parse import unquote

from cavemem.plugin.events import Event, Payload, inner, string, text_of
from cavemem.plugin.reading import StrPath, document, entries, parse_time, stop_reason
from cavemem.plugin.turns import Part, Result, Use, assemble
from cavemem_grok.events import tool_call

_CHUNKS = {"user_message_chunk": "prompt", "agent_message_chunk": "remark"}


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    return assemble(_parts(path, start), tool_call, marks_ends=True)


def parent_of(path: StrPath) -> str:
    """The session that started this one, if it is a subagent's. Only the parent's folder says."""
    if not string(_summary(path), "session_kind").startswith("subagent"):
        return ""
    project, session = os.path.split(os.path.dirname(path))
    # With a worktree of its own, a subagent is filed under another folder than its parent.
    for folders in (glob.escape(project), os.path.join(glob.escape(os.path.dirname(project)), "*")):
        for found in glob.iglob(os.path.join(folders, "*", "subagents", glob.escape(session))):
            return os.path.basename(os.path.dirname(os.path.dirname(found)))
    return ""


def _summary(path: StrPath) -> Payload:
    return document(os.path.join(os.path.dirname(path), "summary.json"))


def _base(path: StrPath) -> Event:
    folders, session = os.path.split(os.path.dirname(path))
    summary = _summary(path)
    cwd = string(inner(summary, "info"), "cwd") or unquote(os.path.basename(folders))
    base = Event("alive", session, cwd, branch=string(summary, "head_branch"))
    parent = parent_of(path)
    if parent:
        return base._replace(session=parent, agent="subagent", thread=session)
    return base


def _parts(path: StrPath, start: int) -> Iterator[Part]:
    base = _base(path)
    message: Event | None = None  # the first chunk of the one that is being streamed
    chunks: list[str] = []
    for offset, entry in entries(path, start):
        update, meta = inner(entry, "params", "update"), inner(entry, "params", "_meta")
        what = string(update, "sessionUpdate")
        if what in ("hook_execution", "agent_thought_chunk"):
            continue
        if message and _CHUNKS.get(what) != message.kind:
            yield message._replace(text="".join(chunks))
            message, chunks = None, []
        now = base._replace(id=string(meta, "eventId"), ts=parse_time(meta.get("agentTimestampMs")))
        if not what:
            yield None
        elif what not in _CHUNKS:
            yield from _step(now, update)
        else:
            chunks.append(text_of(update.get("content")))
            if message is None and what == "user_message_chunk":
                yield offset
                message = now._replace(kind="prompt")
            message = message or now._replace(kind="remark")
    if message:
        yield message._replace(text="".join(chunks))


def _step(now: Event, update: Payload) -> Iterator[Part]:
    call, status = string(update, "toolCallId"), update.get("status")
    match update["sessionUpdate"]:
        case "tool_call":
            name = string(inner(update, "_meta", "x.ai/tool"), "name") or string(update, "title")
            yield Use(call, name, update.get("rawInput"))
        case "tool_call_update" if status in ("completed", "failed"):
            result = update.get("rawOutput") or update.get("content")
            yield Result(now, call, result, status == "failed" and "exit_code" not in inner(result))
        case "turn_completed" if update.get("stop_reason") == "end_turn":
            yield now._replace(kind="answer")
        case "turn_completed" if update.get("stop_reason") == "cancelled":
            yield now._replace(kind="stop", text="interrupted")
        case "turn_completed":
            yield now._replace(kind="stop", text=stop_reason(string(update, "stop_reason")))
