"""Qwen Code's hook payloads."""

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
    loaded_later,
    outcome_of,
    string,
    text_of,
    usual_event,
)

# Some versions drop SessionStart's context; a prompt's always arrives.
CONTEXT = ContextRules(
    ("UserPromptSubmit",), ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
)
encode = additional_context
follow = loaded_later("cavemem_qwen_code.transcripts", "read")

_ACTIONS: dict[str, Action] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "write_file": "write",
    "edit": "edit",
    "grep_search": "search",
    "glob": "search",
    "list_directory": "search",
    "todo_write": "plan",
    "ask_user_question": "question",
    "exit_plan_mode": "proposal",
}
_BOOKKEEPING = ("tool_search",)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name, payload, _hooked_call)
    if event.kind != "prompt":
        yield event
        return
    # It also fires for each tool result, with an empty prompt. `submitted_prompt` is the user's
    # text before expansion, and is missing in Vim mode.
    text = string(payload, "submitted_prompt", "prompt")
    if text:
        yield event._replace(text=text)


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "timestamp" in payload and ".qwen" in string(payload, "transcript_path")


def _hooked_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    return tool_call(name, arguments, text_of(inner(result).get("llmContent") or result), failed)


def tool_call(name: str, arguments: object, output: str, failed: bool) -> ToolCall | None:
    if not name or name in _BOOKKEEPING:
        return None
    call = ToolCall(
        name, _ACTIONS.get(name, "other"), arguments, output, "failed" if failed else "ok"
    )
    if call.action == "question":
        return call._replace(
            arguments={"answers": dict(re.findall(r"(?m)^\*\*(.+?)\*\*: (.+)", output))}
        )
    if call.action == "proposal" and "not approved" in output[:200]:
        return call._replace(output="", outcome="declined")
    report, found, trailer = output.rpartition("\nExit Code: ")
    code = trailer.partition("\n")[0]
    if call.action != "shell" or not (found and code.isdecimal() and len(code) < 10):
        return call
    printed = (
        report.partition("\nOutput: ")[2].removesuffix("\nError: (none)").removeprefix("(empty)")
    )
    return call._replace(output=printed, outcome=outcome_of(int(code)), exit_code=int(code))
