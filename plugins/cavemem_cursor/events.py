"""Cursor's hook payloads, as documented."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import partial

from cavemem.plugin.calls import is_our_tool
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    OtherIde,
    Payload,
    ToolCall,
    inner,
    integer,
    last_entries,
    loaded_later,
    outcome_of,
    string,
    text_of,
)
from cavemem.plugin.reading import listed, stop_reason
from cavemem_cursor import garbling, places

# Cloud agents get no sessionStart, so a first prompt briefs too.
CONTEXT = ContextRules(
    briefing=("sessionStart", "beforeSubmitPrompt"),
    hints=("beforeSubmitPrompt", "postToolUse", "postToolUseFailure"),
    may_lose_start=True,
)
# No hook brings them under `-p`, and among Claude Code's hooks none brings the answer.
UNREPORTED = ("prompt", "answer")
follow = loaded_later("cavemem_cursor.transcripts", "follow")
_last_text = loaded_later("cavemem_cursor.transcripts", "last_text")

_ACTIONS: dict[str, Action] = {
    "Shell": "shell",
    "Read": "read",
    "Grep": "search",
    "Write": "write",
    "Delete": "edit",
    "StrReplace": "edit",
    "ApplyPatch": "edit",
    "Glob": "search",
    "ReadFile": "read",
    "TodoWrite": "plan",
    "CreatePlan": "proposal",
}
_PATH_KEYS = ("file_path", "path", "target_file", "cwd", "working_directory", "target_directory")
_NO_CONTENT = {"file_path", "content_length", "pattern", "success"}  # all that some results hold


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "hookEventName" in payload and not is_caller(payload, env):
        raise OtherIde("", name)  # Grok Build reads Cursor's hooks too
    roots = tuple(
        garbling.path(root)
        for root in listed(payload.get("workspace_roots"))
        if isinstance(root, str)
    )
    cwd = garbling.path(string(payload, "cwd"))
    # The hook's own directory is ~/.cursor. With no folder open, the work goes under the home.
    root = (
        next(iter(roots), "")
        or garbling.path(env.get("CURSOR_PROJECT_DIR", ""))
        or cwd
        or os.path.expanduser("~")
    )
    base = Event("alive", string(payload, "conversation_id", "session_id"), cwd or root, root)
    base = base._replace(transcript=string(payload, "transcript_path"), roots=roots)
    turn = string(payload, "generation_id")
    match name:
        case "sessionStart":
            yield base._replace(kind="start")
        case "beforeSubmitPrompt":
            yield base._replace(kind="prompt", text=_said(payload, "prompt"), id=turn)
        case "postToolUse" | "postToolUseFailure":
            yield from _tool_event(base, payload, failed=name == "postToolUseFailure")
        case "afterAgentResponse":
            yield base._replace(kind="answer", text=_said(payload, "answer"), id=turn)
        case "stop":
            yield _ending(base._replace(id=turn), string(payload, "status"))
        case "preCompact":
            yield base._replace(kind="compact")
        case "sessionEnd":
            yield base._replace(kind="end")
        case "subagentStart" | "subagentStop":
            yield base
        case "afterShellExecution" | "afterMCPExecution" | "afterFileEdit":
            yield _placed(base)  # they repeat postToolUse
        case _:
            raise ValueError(f"unknown event {name!r}")


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "cursor_version" in payload


def encode(name: str, context: str) -> str:
    reply: dict[str, object] = {"continue": True} if name == "beforeSubmitPrompt" else {}
    return json.dumps(reply | ({"additional_context": context} if context else {}))


def stop_text(status: str, error: str) -> str:
    return "interrupted" if status == "aborted" or "abort" in error.lower() else stop_reason(error)


def tool_call(name: str, arguments: object) -> ToolCall | None:
    if name == "CallMcpTool":  # as transcripts have it
        tool = string(arguments, "toolName")
        if "cavemem" in string(arguments, "server").lower():
            return None
        name, arguments = f"MCP:{tool}", inner(arguments, "arguments")
    if not name or is_our_tool(name.removeprefix("MCP:"), arguments):  # hooks name no server
        return None
    if isinstance(arguments, Mapping):
        paths = {key: string(arguments, key) for key in _PATH_KEYS}
        arguments = {**arguments, **{key: garbling.path(one) for key, one in paths.items() if one}}
    return ToolCall(name, _ACTIONS.get(name, "other"), arguments)


def _said(payload: Payload, kind: str) -> str:
    given = string(payload, "prompt" if kind == "prompt" else "text")
    transcript = string(payload, "transcript_path")
    return garbling.text(given, partial(_last_text, transcript, kind) if transcript else None)


def _ending(base: Event, status: str) -> Event:
    if status not in ("aborted", "error"):
        return base._replace(kind="answer")  # its text is in the transcript
    ended = next(last_entries(base.transcript, '"turn_ended"'), None)
    return base._replace(kind="stop", text=stop_text(status, string(ended, "error")))


def _tool_event(base: Event, payload: Payload, failed: bool) -> Iterator[Event]:
    name, use = string(payload, "tool_name"), string(payload, "tool_use_id")
    call = tool_call(name, inner(payload, "tool_input") or payload.get("tool_input"))
    if call:
        yield _placed(base)._replace(
            kind="tool",
            tool=_with_failure(call, payload) if failed else _with_result(call, payload),
            id=use and f"{name} {use}",  # a Read and the Write after it share one
        )


def _placed(event: Event) -> Event:
    """A subagent has an id of its own, and names neither its parent nor a transcript."""
    if event.transcript and "subagents" not in event.transcript[-60:]:
        return event
    parent = places.parent_of(event.session, event.launch_folder)
    if parent:
        return event._replace(session=parent, agent="subagent", thread=event.session)
    return event._replace(may_be_subagent=True)


def _with_failure(call: ToolCall, payload: Payload) -> ToolCall:
    if payload.get("failure_type") == "permission_denied" or payload.get("is_interrupt") is True:
        return call._replace(outcome="declined")  # the message is Cursor's, not the user's
    return call._replace(output=garbling.text(string(payload, "error_message")), outcome="failed")


def _with_result(call: ToolCall, payload: Payload) -> ToolCall:
    result = inner(payload, "tool_output")
    code = integer(result, "exitCode")
    output = text_of(result) if result and "hits" not in result else string(payload, "tool_output")
    if result and _NO_CONTENT.issuperset(result):
        output = ""
    elif code is not None:
        output = text_of([result.get(key) for key in ("output", "stdout", "stderr")])
    call = call._replace(output=garbling.text(output))
    if code is not None:
        return call._replace(outcome=outcome_of(code), exit_code=code)
    has_failed = result.get("isError") or result.get("success") is False
    return call._replace(outcome="failed" if has_failed else "ok")
