"""Codex's hook payloads."""

from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    inner,
    integer,
    last_entries,
    outcome_of,
    string,
    text_of,
)

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse"))
encode = additional_context

_ACTIONS: dict[str, Action] = {"Bash": "shell", "apply_patch": "edit", "update_plan": "plan"}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    agent = string(payload, "agent_type", "agent_id")
    base = Event("alive", string(payload, "session_id"), string(payload, "cwd"), agent=agent)
    turn = string(payload, "turn_id")
    match name:
        case "SessionStart":
            yield base._replace(kind="compact" if payload.get("source") == "compact" else "start")
        case "UserPromptSubmit":
            # A subagent's prompt was written by its parent, not by the user.
            text = "" if agent else string(payload, "prompt")
            yield base._replace(kind="prompt", text=text, id=turn)
        case "PostToolUse":
            if "tool_name" in payload:
                call = _tool_call(payload)
                yield base._replace(kind="tool", tool=call, id=string(payload, "tool_use_id"))
        case "Stop" | "SubagentStop":
            yield base._replace(
                kind="answer", text=string(payload, "last_assistant_message"), id=turn
            )
        case "SessionEnd":
            yield base._replace(kind="end")
        case "PreCompact":
            yield base._replace(kind="checkpoint")
        case "PostCompact" | "SubagentStart":
            yield base
        case _:
            raise ValueError(f"unknown event {name!r}")


def _tool_call(payload: Payload) -> ToolCall:
    name = string(payload, "tool_name")
    output = text_of(payload.get("tool_response"))
    call = ToolCall(name, _ACTIONS.get(name, "other"), payload.get("tool_input"), output, "ok")
    if call.action != "shell":  # a failed patch or MCP call fires no hook at all
        return call
    code = _exit_code(string(payload, "transcript_path"), string(payload, "tool_use_id"))
    return call._replace(outcome=outcome_of(code), exit_code=code)


def _exit_code(transcript: str, call: str) -> int | None:
    """The payload has none, but by now the transcript usually does."""
    for entry in last_entries(transcript, call):
        item = inner(entry, "payload", "item")
        if item.get("id") == call:
            return integer(item, "exit_code")
    return None
