"""The Copilot CLI's transcripts: `session-state/<session>/events.jsonl`."""

import os
from collections.abc import Iterator

from cavemem.plugin.events import Event, Payload, inner, integer, outcome_of, string
from cavemem.plugin.reading import StrPath, entries, first_entry, parse_time, stop_reason
from cavemem.plugin.turns import remark
from cavemem_copilot_cli import tools


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    head = inner(first_entry(path), "data")
    session = string(head, "sessionId") or os.path.basename(os.path.dirname(path))
    context = inner(head, "context")
    base = Event("alive", session, string(context, "cwd"), branch=string(context, "branch"))
    calls: dict[str, Payload] = {}
    todos = tools.todo_list(os.fspath(path))
    planned: Event | None = None  # the last change to the to-dos, of which only the result is known
    for offset, entry in entries(path, start):
        if entry is None:
            yield None
            continue
        data = inner(entry, "data")
        now = base._replace(
            id=string(data, "messageId") or string(entry, "id"),
            ts=parse_time(entry.get("timestamp")),
        )
        if string(entry, "agentId") or string(data, "parentToolCallId"):
            now = now._replace(agent="subagent")
        match entry.get("type"):
            case "user.message" if string(data, "source") in ("", "user") and not now.agent:
                if data.get("delivery") != "steering":
                    yield offset
                yield now._replace(kind="prompt", text=string(data, "content"))
            case "user.message" if not now.agent:
                yield now._replace(kind="prompt", text=string(data, "content"), author="ide")
            case "assistant.message":
                said = now._replace(kind="answer", text=string(data, "content"))
                yield (
                    remark(said)
                    if data.get("toolRequests") or data.get("phase") == "commentary"
                    else said
                )
            case "tool.execution_start":
                calls[string(data, "toolCallId")] = data
            case "tool.execution_complete":
                event = _tool(now, calls.pop(string(data, "toolCallId"), {}), data)
                if todos and event.tool and tools.changes_todos(event.tool):
                    planned = event._replace(tool=todos)
                else:
                    yield event
            case "session.context_changed":
                base = base._replace(branch=string(data, "branch") or base.branch)
            case "session.compaction_complete":
                yield now._replace(kind="summary", text=string(data, "summaryContent"))
            case "abort":
                yield now._replace(kind="stop", text="interrupted")
            case "session.error":
                error = f"{data.get('statusCode')} {string(data, 'errorType')} {string(data, 'message')}"
                yield now._replace(kind="stop", text=stop_reason(error))
    if planned:
        yield planned


def _tool(now: Event, use: Payload, result: Payload) -> Event:
    output = string(inner(result, "result"), "content") or string(inner(result, "error"), "message")
    call = tools.tool_call(
        string(use, "toolName"), use.get("arguments"), output, not result.get("success")
    )
    if call is None:
        return now
    code = integer(inner(result, "shellExecution"), "exitCode")
    if call.action == "shell" and code is not None:
        call = call._replace(outcome=outcome_of(code), exit_code=code)
    return now._replace(kind="tool", tool=call, id=string(use, "toolCallId"))
