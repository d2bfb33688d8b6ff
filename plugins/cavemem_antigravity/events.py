"""Antigravity's hook payloads, as documented. They hold no prompt, output or answer.

Those are in `<conversation>/.system_generated`: `logs/transcript.jsonl` and `steps/<n>/output.txt`.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cavemem.plugin.calls import with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    inner,
    integer,
    last_entries,
    string,
)
from cavemem.plugin.reading import folder_of_uri, listed

CONTEXT = ContextRules(briefing=("PreInvocation",), hints=("PreInvocation",), is_fleeting=True)

_ACTIONS: dict[str, Action] = {
    "run_command": "shell",
    **dict.fromkeys(["view_file", "read_file"], "read"),
    **dict.fromkeys(["write_to_file", "write_file"], "write"),
    **dict.fromkeys(["replace_file_content", "multi_replace_file_content", "edit_file"], "edit"),
    **dict.fromkeys(["grep_search", "find_by_name", "list_dir"], "search"),
}
_USUAL_NAMES = {
    "CommandLine": "command",
    **dict.fromkeys(["TargetFile", "AbsolutePath", "Path"], "path"),
    **dict.fromkeys(["CodeContent", "Content"], "content"),
    "TargetContent": "old_string",
    "ReplacementContent": "new_string",
}
_MAX_OUTPUT = 1 << 20
_EXIT_CODE = (
    r"(?i)\A[\s\S]{0,200}?command (?:exited|failed) with (?:exit )?code:? (\d{1,9})\.?\s{0,9}"
)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    # The hook itself runs in our plugin's folder. With no workspace, the work goes under the home.
    paths = listed(payload.get("workspacePaths"))
    roots = tuple(folder_of_uri(path) for path in paths if isinstance(path, str))
    folder = next(iter(roots), os.path.expanduser("~"))
    base = Event("alive", string(payload, "conversationId"), folder, roots=roots)
    transcript = string(payload, "transcriptPath")
    match name:
        case "PreInvocation":  # before each model call; the id keeps the prompt from doubling
            entry = _last(transcript, "USER_EXPLICIT")
            before, opening, request = string(entry, "content").partition("<USER_REQUEST>")
            text = request.partition("</USER_REQUEST>")[0] if opening else before
            yield base._replace(kind="prompt", text=text.strip(), id=_id(entry))
        case "PostToolUse" if string(inner(payload, "toolCall"), "name"):
            step = integer(payload, "stepIdx")
            call = _tool_call(payload, _output(transcript, step))
            yield base._replace(kind="tool", tool=call, id="" if step is None else f"step-{step}")
        case "PostToolUse":
            yield base
        case "Stop":
            entry = _last(transcript, "PLANNER_RESPONSE") or _last(transcript, "MODEL")
            text = "" if entry.get("tool_calls") else string(entry, "content")
            yield base._replace(kind="answer", text=text, id=_id(entry))
        case _:
            raise ValueError(f"unknown event {name!r}")


def encode(name: str, context: str) -> str:
    return json.dumps({"injectSteps": [{"ephemeralMessage": context}]} if context else {})


def _last(transcript: str, kind: str) -> Payload:
    for entry in last_entries(transcript, f'"{kind}"'):
        if kind in (entry.get("source"), entry.get("type")):
            return entry
    return {}


def _id(entry: Payload) -> str:
    return f"{entry.get('step_index')} {entry.get('created_at')}"


def _output(transcript: str, step: int | None) -> str:
    path = os.path.join(
        os.path.dirname(os.path.dirname(transcript)), "steps", str(step), "output.txt"
    )
    with suppress(OSError, ValueError):
        if transcript and os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_MAX_OUTPUT)
    return ""


def _tool_call(payload: Payload, output: str) -> ToolCall:
    given, error = inner(payload, "toolCall", "args"), string(payload, "error")
    name = string(inner(payload, "toolCall"), "name")
    if name == "call_mcp_tool":
        name = f"{string(given, 'ServerName')}/{string(given, 'ToolName')}"
    arguments = {_USUAL_NAMES.get(key, key): value for key, value in given.items()}
    call = ToolCall(name, _ACTIONS.get(name, "other"), arguments, output or error, "ok")
    if error:
        call = call._replace(outcome="failed")
    elif call.action == "shell":
        call = call._replace(outcome="unknown")
    return with_printed_exit_code(call, _EXIT_CODE) if call.action == "shell" else call
