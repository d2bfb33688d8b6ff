"""Grok Build's hook payloads. It also runs the hooks of Claude Code and Cursor."""

from collections.abc import Iterator, Mapping

from cavemem.plugin.calls import plain_call, with_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    inner,
    integer,
    loaded_later,
    string,
    text_of,
    usual_event,
)

_TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure")  # only their replies reach the model
CONTEXT = ContextRules(_TOOL_EVENTS, _TOOL_EVENTS, with_prompts=False, is_late=True)
encode = additional_context
follow = loaded_later("cavemem_grok.transcripts", "read")
_parent_of = loaded_later("cavemem_grok.transcripts", "parent_of")

_ACTIONS: dict[str, Action] = {
    "run_terminal_command": "shell",
    "read_file": "read",
    "write": "write",
    "search_replace": "edit",
    "grep": "search",
    "list_dir": "search",
    "todo_write": "plan",
}
_BOOKKEEPING = ("search_tool",)
_FAILURES = ("Error", "NotFound", "NoMatch", "MultipleMatches", "Invalid", "Denied")
_OUTPUT_KEYS = "output_for_prompt tool_output_for_prompt raw_output content stdout message".split()


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event("StopFailure" if name == "StopCancelled" else name, payload, tool_call)
    event = event._replace(launch_folder=string(payload, "workspaceRoot").rstrip("/\\"))
    if name == "Stop" and payload.get("reason") in ("shutdown", "channel_closed"):
        return  # it comes after SessionEnd, and would open the session again
    if name == "StopFailure":
        reason = "usage limit" if payload.get("error") == "rate_limit" else "error"
        event = event._replace(kind="stop", text=reason)
    elif name == "StopCancelled":
        event = event._replace(kind="stop", text="interrupted")
    elif name == "PostCompact":
        event = event._replace(kind="compact")
    if not string(payload, "subagentType"):
        yield event
    elif event.kind in ("tool", "answer"):  # its prompt was written by its parent
        session = _parent_of(event.transcript) or event.session
        yield event._replace(session=session, agent=string(payload, "subagentType"))


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "workspaceRoot" in payload or "GROK_HOOK_EVENT" in env


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    if name == "use_tool":
        name, arguments = string(arguments, "tool_name"), inner(arguments, "tool_input")
    if not name or name in _BOOKKEEPING:
        return None
    report = inner(result)
    # Most results are {"type": …, VARIANT: …}, and the variant's name tells a failure.
    variant = next((key for key in report if key[:1].isupper()), "")
    failed = failed or any(word in variant for word in _FAILURES)
    output = _output(report[variant] if variant else result)
    call = plain_call(_ACTIONS, name, arguments, output, failed)
    if call.action == "plan" and not failed and "todos" in inner(report, variant):
        return call._replace(arguments={"todos": inner(report, variant)["todos"]})  # the whole list
    if call.action != "shell" or failed:
        return call
    if output.startswith("exit: "):
        call = call._replace(output=output.partition("\n")[2])
    return with_exit_code(call._replace(outcome="unknown"), integer(report, "exit_code"))


def _output(result: object) -> str:
    found = next((inner(result)[key] for key in _OUTPUT_KEYS if key in inner(result)), result)
    if isinstance(found, list) and all(type(byte) is int and 0 <= byte < 256 for byte in found):
        return bytes(found).decode(errors="replace")
    return text_of(found)
