"""The Copilot CLI's hook payloads: camelCase, or snake_case when it runs Claude Code's hooks."""

import json
import os
import time
from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    ContextRules,
    Event,
    OtherIde,
    Payload,
    ToolCall,
    additional_context,
    inner,
    last_entries,
    loaded_later,
    string,
    text_of,
)
from cavemem_copilot_cli import tools

CONTEXT = ContextRules(
    briefing=("sessionStart", "SessionStart"), hints=("postToolUse",), with_prompts=False
)
follow = loaded_later("cavemem_copilot_cli.transcripts", "read")


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "hookEventName" in payload or (name[:1].islower() and "hook_event_name" in payload):
        raise OtherIde("", name)  # VS Code reads the same folder of hooks
    # No payload has an id, but a second delivery has the same time.
    stamp = str(payload.get("timestamp") or "")
    session, cwd = string(payload, "sessionId", "session_id"), string(payload, "cwd")
    base = Event("alive", session, cwd, env.get("COPILOT_PROJECT_DIR", ""), id=stamp)
    base = base._replace(transcript=string(payload, "transcriptPath") or _transcript(session, env))
    match name[:1].lower() + name[1:]:
        case "sessionStart":
            yield base._replace(kind="start")
        case "userPromptSubmitted" | "userPromptSubmit":
            yield base._replace(kind="prompt", text=string(payload, "prompt"))
        case "postToolUse" | "postToolUseFailure":
            if call := _tool_call(payload, base.transcript):
                yield base._replace(kind="tool", tool=call, id=stamp and stamp + json.dumps(call))
        case "agentStop" | "stop":
            message = _last_message(string(payload, "transcriptPath", "transcript_path"), stamp)
            yield base._replace(
                kind="answer", text=string(message, "content"), id=string(message, "messageId")
            )
        case "preCompact":
            yield base._replace(kind="compact")
        case "sessionEnd":
            yield base._replace(kind="end")
        case "subagentStop" | "postCompact":
            yield base
        case _:
            raise ValueError(f"unknown event {name!r}")


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    is_in_an_editor = "workspaceStorage" in string(payload, "transcript_path")
    if "hookEventName" in payload or is_in_an_editor or "timestamp" not in payload:
        return False
    has_own_fields = "sessionId" in payload and isinstance(payload["timestamp"], int)
    return has_own_fields or "COPILOT_CLI" in env


def encode(name: str, context: str) -> str:
    if name[:1].isupper():
        return additional_context(name, context)
    return json.dumps({"additionalContext": context}) if context else ""


def _last_message(transcript: str, stamp: str) -> Payload:
    """The answer is only in the transcript, which is flushed about a tenth of a second late.
    It is complete once it shows this very hook call."""
    deadline = time.monotonic() + 0.5
    while transcript and not any(last_entries(transcript, stamp)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return inner(next(last_entries(transcript, '"type":"assistant.message"'), None), "data")


def _transcript(session: str, env: Mapping[str, str]) -> str:
    """Only one payload names it."""
    if not session.replace("-", "").isalnum():
        return ""
    folder = env.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    return os.path.join(folder, "session-state", session, "events.jsonl")


def _tool_call(payload: Payload, transcript: str) -> ToolCall | None:
    arguments = inner(payload, "toolArgs") or payload.get("toolArgs") or payload.get("tool_input")
    result = inner(payload, "toolResult") or inner(payload, "tool_result")
    output = string(result, "textResultForLlm", "text_result_for_llm")
    output = output or text_of(payload.get("tool_response") or payload.get("error"))
    failed = "error" in payload or result.get("resultType") in ("failure", "rejected", "denied")
    call = tools.tool_call(string(payload, "toolName", "tool_name"), arguments, output, failed)
    if call and transcript and tools.changes_todos(call):
        return tools.todo_list(transcript) or call
    return call
