"""Cursor's hook payloads, as documented."""

import json
import os
from collections.abc import Iterator, Mapping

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
    loaded_later,
    outcome_of,
    string,
    text_of,
)
from cavemem.plugin.reading import listed

# Cloud agents get no sessionStart, so a first prompt briefs too.
CONTEXT = ContextRules(
    ("sessionStart", "beforeSubmitPrompt"), ("beforeSubmitPrompt", "postToolUse")
)
follow = loaded_later("cavemem_cursor.transcripts", "follow")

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


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "hookEventName" in payload and not is_caller(payload, env):
        raise OtherIde("", name)  # Grok Build reads Cursor's hooks too
    roots = tuple(
        _path(root) for root in listed(payload.get("workspace_roots")) if isinstance(root, str)
    )
    cwd = _path(string(payload, "cwd"))
    # The hook's own directory is ~/.cursor. With no folder open, the work goes under the home.
    root = (
        next(iter(roots), "")
        or _path(env.get("CURSOR_PROJECT_DIR", ""))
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
            yield base._replace(kind="prompt", text=_repaired(string(payload, "prompt")), id=turn)
        case "postToolUse" | "postToolUseFailure":
            if call := tool_call(
                string(payload, "tool_name"),
                inner(payload, "tool_input") or payload.get("tool_input"),
            ):
                call = _with_result(call, payload, failed=name == "postToolUseFailure")
                yield base._replace(kind="tool", tool=call, id=string(payload, "tool_use_id"))
        case "afterAgentResponse":
            yield base._replace(kind="answer", text=_repaired(string(payload, "text")), id=turn)
        case "preCompact":
            yield base._replace(kind="compact")
        case "sessionEnd":
            yield base._replace(kind="end")
        case (
            "stop" | "subagentStop" | "afterShellExecution" | "afterMCPExecution" | "afterFileEdit"
        ):
            yield base  # the last three repeat postToolUse
        case _:
            raise ValueError(f"unknown event {name!r}")


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "cursor_version" in payload


def encode(name: str, context: str) -> str:
    reply: dict[str, object] = {"continue": True} if name == "beforeSubmitPrompt" else {}
    return json.dumps(reply | ({"additional_context": context} if context else {}))


def tool_call(name: str, arguments: object) -> ToolCall | None:
    if not name or is_our_tool(name.removeprefix("MCP:"), arguments):  # it names no server
        return None
    return ToolCall(name, _ACTIONS.get(name, "other"), arguments)


def _with_result(call: ToolCall, payload: Payload, failed: bool) -> ToolCall:
    if failed:
        return call._replace(output=string(payload, "error_message"), outcome="failed")
    result = inner(payload, "tool_output")
    code = integer(result, "exitCode")
    output = text_of(result) if result and "hits" not in result else string(payload, "tool_output")
    if code is not None:
        return call._replace(output=output, outcome=outcome_of(code), exit_code=code)
    return call._replace(output=output, outcome="failed" if result.get("isError") else "ok")


def _path(path: str) -> str:
    """`/c:/Users/dev` is `C:/Users/dev`."""
    path = _repaired(path[1:] if path[:1] == "/" and path[2:3] == ":" else path)
    return path[0].upper() + path[1:] if path[1:2] == ":" else path


def _repaired(text: str) -> str:
    """On Windows, UTF-8 can arrive as read in code page 1252. Sound text is never valid both ways."""
    try:
        return text if text.isascii() else text.encode("cp1252").decode()
    except UnicodeError:
        return text
