"""Kimi Code's hook payloads."""

import os
import time
from collections.abc import Iterator, Mapping

from cavemem.plugin import authors
from cavemem.plugin.calls import plain_call, with_exit_code, with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    inner,
    last_entries,
    loaded_later,
    string,
    text_of,
    usual_event,
)
from cavemem.plugin.reading import stop_reason

# Kimi Code cannot be opened with a prompt, so `cavemem continue` names the task in a variable.
CONTEXT = ContextRules(("UserPromptSubmit",), ("UserPromptSubmit",), with_prompts=False)
follow = loaded_later("cavemem_kimi.transcripts", "read")
# No hook has the answer. Tool hooks are not awaited, so the last may never finish.
UNREPORTED = ("answer", "tool")

_ACTIONS: dict[str, Action] = {
    "Bash": "shell",
    "Read": "read",
    "Write": "write",
    "Edit": "edit",
    "Grep": "search",
    "Glob": "search",
    "TodoList": "plan",
}
_ANSWER_WAIT = 1.0  # seconds
_POLL = 0.02


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event("StopFailure" if name == "Interrupt" else name, payload, tool_call)
    event = event._replace(transcript=_transcript(event.session, env))
    if name == "Interrupt":
        event = event._replace(kind="stop", text="interrupted")
    elif name == "StopFailure":
        error = f"{string(payload, 'error_type')} {string(payload, 'error_message')}"
        event = event._replace(kind="stop", text=stop_reason(error))
    elif name == "PostCompact":
        event = event._replace(kind="compact")
    elif name == "Stop" and event.transcript:
        _wait_for_the_answer(event.transcript)
    yield attributed(event) if event.kind == "prompt" else event


def attributed(prompt: Event) -> Event:
    """Kimi Code puts what our hook replied in front of the typed words."""
    prompt = authors.typed_only(prompt, authors.without_blocks(prompt.text, "hook_result"))
    return authors.by_the_ide(prompt, ("<notification id=", "<cron-fire "))


def encode(name: str, context: str) -> str:
    return context


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return string(payload, "client_type").startswith("kimi")


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    output = string(result, "message") or text_of(result)
    call = plain_call(_ACTIONS, name, arguments, output, failed)
    if call.action == "plan" and "todos" not in inner(arguments):  # it only reads the list
        return None
    if call.action != "shell":
        return call
    if failed:
        return with_printed_exit_code(call, r"Command failed with exit code: (\d{1,9})\.\Z")
    if inner(arguments).get("run_in_background"):
        return call._replace(outcome="unknown")
    return with_exit_code(call, 0)


def _transcript(session: str, env: Mapping[str, str]) -> str:
    folder = env.get("KIMI_CODE_HOME") or os.path.expanduser("~/.kimi-code")
    for entry in last_entries(os.path.join(folder, "session_index.jsonl"), session):
        if entry.get("sessionId") == session and string(entry, "sessionDir"):
            return os.path.join(entry["sessionDir"], "agents", "main", "wire.jsonl")
    return ""


def _wait_for_the_answer(transcript: str) -> None:
    """It is written a moment after the hook starts. If it is later still, the next read finds it."""
    deadline = time.monotonic() + _ANSWER_WAIT
    while time.monotonic() < deadline:
        last = inner(next(last_entries(transcript, "context.append_loop_event"), None), "event")
        if last.get("type") == "step.end" and last.get("finishReason") != "tool_use":
            return
        time.sleep(_POLL)
