"""Goose's hook payloads. They hold no tool output, and no reply reaches the model."""

import os
from collections.abc import Iterator, Mapping

from cavemem.plugin.events import Action, ContextRules, Event, Outcome, Payload, ToolCall, string

CONTEXT = ContextRules()

_ACTIONS: dict[str, Action] = {"shell": "shell", "write": "write", "edit": "edit", "tree": "search"}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    # Only tool events name the folder; for the others, the hook runs where Goose does.
    base = Event(
        "alive", string(payload, "session_id"), string(payload, "working_dir") or os.getcwd()
    )
    match name:
        case "SessionStart":
            yield base._replace(kind="start")
        case "UserPromptSubmit":
            yield base._replace(kind="prompt", text=string(payload, "message"))
        case "PostToolUse" | "PostToolUseFailure":
            if tool := string(payload, "tool_name"):
                action = _ACTIONS.get(tool.removeprefix("developer__"), "other")
                outcome: Outcome = "ok" if name == "PostToolUse" else "failed"
                call = ToolCall(tool, action, payload.get("tool_input"), outcome=outcome)
                yield base._replace(kind="tool", tool=call, id=string(payload, "tool_call_id"))
        case "Stop":
            yield base._replace(kind="answer", text=string(payload, "last_assistant_message"))
        case "SessionEnd":
            yield base._replace(kind="end")
        case _:
            raise ValueError(f"unknown event {name!r}")


def encode(name: str, context: str) -> str:
    return ""
