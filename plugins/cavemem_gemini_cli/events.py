"""The Gemini CLI's hook payloads."""

import json
import re
from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    inner,
    last_entries,
    outcome_of,
    string,
    text_of,
)

# Context from SessionStart is glued to a headless prompt, and `--resume` then loses that prompt.
CONTEXT = ContextRules(briefing=("BeforeAgent",), hints=("BeforeAgent", "AfterTool"))

_ACTIONS: dict[str, Action] = {
    "run_shell_command": "shell", "read_file": "read", "write_file": "write", "replace": "edit",
    "grep_search": "search", "glob": "search", "list_directory": "search", "write_todos": "plan",
}  # fmt: skip
_BOOKKEEPING = ("update_topic",)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    # No payload has an id. A second delivery has the same time and content; a rerun does not.
    stamp = string(payload, "timestamp")
    base = Event("alive", string(payload, "session_id"), string(payload, "cwd"), id=stamp)
    match name:
        case "SessionStart":
            yield base._replace(kind="start")
        case "BeforeAgent":
            yield base._replace(kind="prompt", text=typed(string(payload, "prompt")))
        case "AfterTool":
            result, arguments = inner(payload, "tool_response"), payload.get("tool_input")
            output = text_of(result.get("llmContent")) or string(result.get("error"), "message")
            if call := tool_call(
                string(payload, "tool_name"), arguments, output, bool(result.get("error"))
            ):
                yield base._replace(kind="tool", tool=call, id=stamp and stamp + json.dumps(call))
        case "AfterAgent":
            yield base._replace(kind="answer", text=_final_answer(payload))
        case "PreCompress":
            if payload.get("trigger") == "manual":  # `auto` precedes every request
                yield base._replace(kind="compact")
        case "SessionEnd":
            yield base._replace(kind="end")
        case _:
            raise ValueError(f"unknown event {name!r}")


def encode(name: str, context: str) -> str:
    return additional_context(name, context) or "{}"  # given nothing, it would show stderr


def typed(prompt: str) -> str:
    if "<hook_context>" in prompt:
        return re.sub(r"(?s)<hook_context>.*?(?:</hook_context>|\Z)", "", prompt).strip()
    return prompt


def tool_call(name: str, arguments: object, output: str, failed: bool) -> ToolCall | None:
    if not name or name in _BOOKKEEPING:
        return None
    output = (
        typed(output).replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "")
    )
    call = ToolCall(
        name, _ACTIONS.get(name, "other"), arguments, output, "failed" if failed else "ok"
    )
    if call.action != "shell" or failed:
        return call
    lines = output.removeprefix("Output: ").split("\n")
    trailer: dict[str, str] = {}
    while lines and lines[-1].startswith(("Exit Code: ", "Process Group PGID: ", "Signal: ")):
        label, _, value = lines.pop().partition(": ")
        trailer.setdefault(label, value)
    given = trailer.get("Exit Code", "0")
    code = int(given) if given.isdecimal() and len(given) < 10 and "Signal" not in trailer else None
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    return call._replace(output=output, outcome=outcome_of(code), exit_code=code or None)


def _final_answer(payload: Payload) -> str:
    """The payload joins all of the turn's remarks; the transcript has the last by itself."""
    whole = string(payload, "prompt_response").strip()
    for entry in last_entries(string(payload, "transcript_path"), '"type":"gemini"'):
        last = text_of(entry.get("content")).strip()
        if last and whole.endswith(last):
            return last
        break
    return "" if whole == "[no response text]" else whole
