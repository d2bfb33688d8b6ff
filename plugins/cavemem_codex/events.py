"""Codex's hook payloads."""

import os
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
    loaded_later,
    outcome_of,
    string,
    text_of,
    usual_event,
)
from cavemem.plugin.reading import folder_of_uri
from cavemem_codex import prompts

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse"))
encode = additional_context
attributed = prompts.attributed
follow = loaded_later("cavemem_codex.transcripts", "read")

_ACTIONS: dict[str, Action] = {"Bash": "shell", "apply_patch": "edit", "update_plan": "plan"}
_MEMORY_FOLDERS = ("memories", "memories_v2")


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name, payload, lambda *_: _tool_call(payload))
    event = event._replace(agent=string(payload, "agent_type", "agent_id"))
    if not event.transcript and _is_memory_folder(event.cwd, env):
        yield event._replace(author="program")
    elif event.kind == "prompt":  # a subagent's was written by its parent, not by the user
        yield event._replace(kind="alive", text="") if event.agent else prompts.request(event)
    elif event.kind == "summary":  # Codex keeps the text to itself
        yield event._replace(kind="alive")
    else:
        yield event


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "turn_id" in payload or "rollout-" in string(payload, "transcript_path")


def _is_memory_folder(cwd: str, env: Mapping[str, str]) -> bool:
    """There Codex runs an agent of its own, which writes its memories."""
    parent, name = os.path.split(cwd)
    home = env.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    return name in _MEMORY_FOLDERS and os.path.realpath(parent) == os.path.realpath(home)


def _tool_call(payload: Payload) -> ToolCall:
    name = string(payload, "tool_name")
    output = text_of(payload.get("tool_response"))
    if name == "request_user_input":
        from cavemem_codex.tools import question

        return question(inner(payload, "tool_input"), output)
    call = ToolCall(name, _ACTIONS.get(name, "other"), payload.get("tool_input"), output, "ok")
    if call.action != "shell":  # a failed patch or MCP call fires no hook at all
        return call
    item = _finished(string(payload, "transcript_path"), string(payload, "tool_use_id"))
    code, folder = integer(item, "exit_code"), folder_of_uri(string(item, "cwd"))
    if folder:
        call = call._replace(arguments={**inner(payload, "tool_input"), "cwd": folder})
    return call._replace(outcome=outcome_of(code), exit_code=code)


def _finished(transcript: str, call: str) -> Payload:
    """The payload has neither the exit code nor the folder, but by now the transcript usually does."""
    for entry in last_entries(transcript, call):
        item = inner(entry, "payload", "item")
        if item.get("id") == call:
            return item
    return {}
