"""Hermes Agent's sessions, in SQLite, and its tool calls, which hooks give in the same form."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from cavemem.plugin.calls import with_exit_code
from cavemem.plugin.events import Action, Event, Payload, ToolCall, inner, integer, string, text_of
from cavemem.plugin.reading import listed, rows
from cavemem.plugin.turns import Part, Result, Use, assemble, texts

_ACTIONS: dict[str, Action] = {
    "terminal": "shell",
    "read_file": "read",
    "write_file": "write",
    "patch": "edit",
    "search_files": "search",
    "todo": "plan",
    "clarify": "question",
}
_SIZES = """SELECT session_id AS id, count(*) + total(length(content)) AS size FROM messages
            GROUP BY session_id ORDER BY min(messages.id)"""
_SESSION = "SELECT * FROM sessions WHERE id = ?"
_MESSAGES = "SELECT * FROM messages WHERE session_id = ? AND id >= ? ORDER BY id"
_NOT_TYPED = (
    "[System:",
    "[SYSTEM:",
    "[ASYNC DELEGATION",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP",
)
_SKILL = r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"]+)" skill'
_BEFORE_A_SKILLS_ARGUMENTS = (
    "The user has provided the following instruction alongside the skill invocation:"
)
_SUMMARY_OPENINGS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")


def sessions(database: str) -> list[Payload]:
    return list(rows(database, _SIZES))


def read(database: str, session: str, start: int) -> Iterator[Event | int | None]:
    return assemble(_parts(database, session, start), tool_call)


def under_its_parent(database: str, event: Event) -> Event:
    """A subagent has a session of its own."""
    with suppress(sqlite3.Error):
        for row in rows(database, _SESSION, event.session):
            if row.get("source") == "subagent" and row.get("parent_session_id"):
                parent = row["parent_session_id"]
                return event._replace(session=parent, agent="subagent", thread=event.session)
    return event


def typed(content: object) -> str:
    """Hermes also starts a turn by itself, to report on work that ran in the background."""
    text = "\n".join(texts(content))
    skill = text.startswith("[") and re.match(_SKILL, text)
    if skill:  # Hermes replaces `/name` by the skill's whole text
        typed = (
            text.rpartition(_BEFORE_A_SKILLS_ARGUMENTS)[2]
            if _BEFORE_A_SKILLS_ARGUMENTS in text
            else ""
        )
        return f"/{skill[1]} {typed.partition('[Runtime note:')[0].strip()}".strip()
    return "" if text.startswith(_NOT_TYPED) else text


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    if not name:
        return None
    report = inner({"result": result}, "result")  # JSON, in a string
    error = string(report, "error")
    output = text_of(report or result)
    if "output" in report or error:
        output = "\n".join(filter(None, [string(report, "output"), error]))
    action = _ACTIONS.get(name, "other")
    call = ToolCall(name, action, arguments, output, "failed" if failed or error else "ok")
    if action == "plan" and "todos" in report:  # the whole list, even if the call only merged
        return call._replace(arguments={"todos": report["todos"]})
    if action == "search" and not error:
        return call._replace(output=_as_lines(report) or output)
    if action == "question":
        answers = {string(arguments, "question"): report.get("user_response")}
        return call._replace(arguments={"answers": answers})
    if action == "shell" and inner(arguments).get("background") and not error:
        return call._replace(outcome="unknown")
    return with_exit_code(call, integer(report, "exit_code"))


def _as_lines(report: Payload) -> str:
    """A search's result in the forms from which excluded files are recognised."""
    lines = [text_of(report.get("matches_text")), text_of(report.get("files"))]
    for match in map(inner, listed(report.get("matches"))):
        lines.append(f"{match.get('path')}:{match.get('line')}:{match.get('content')}")
    return "\n".join(filter(None, lines))


def _parts(database: str, id_: str, start: int) -> Iterator[Part]:
    for session in list(rows(database, _SESSION, id_)):
        base = Event("alive", id_, string(session, "cwd"), branch=string(session, "git_branch"))
        base = under_its_parent(database, base)
        for row in rows(database, _MESSAGES, id_, start):
            if row.get("active") == 0 and not row.get("compacted"):  # the user took it back
                continue
            try:
                now = base._replace(id=f"row-{row['id']}", ts=int(row["timestamp"] * 1000))
                calls = listed(json.loads(row.get("tool_calls") or "[]"))
            except (ValueError, TypeError):
                yield None
                continue
            yield from _message(now, row, calls)


def _message(now: Event, row: Payload, calls: list[object]) -> Iterator[Part]:
    text = string(row, "content")
    if row["role"] == "tool":
        yield Result(now, string(row, "tool_call_id"), text)
    elif text.startswith(_SUMMARY_OPENINGS):
        yield now._replace(kind="summary", text=text.partition("\n")[2])
    elif row["role"] == "user":
        yield row["id"]
        yield now._replace(kind="prompt", text=typed(text))
    elif row["role"] == "assistant":
        yield now._replace(kind="remark", text=text)
        for call in calls:
            function = inner(call, "function")
            yield Use(string(call, "id"), string(function, "name"), inner(function, "arguments"))
