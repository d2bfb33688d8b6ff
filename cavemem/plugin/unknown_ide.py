"""The `events` module for a program that has no adapter, but runs another IDE's hooks."""

import os
from collections.abc import Iterator, Mapping

from cavemem.plugin.calls import with_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    inner,
    integer,
    string,
    text_of,
    usual_event,
)

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit",))
encode = additional_context


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name[:1].upper() + name[1:], payload, _tool_call)
    yield event._replace(cwd=event.cwd or os.getcwd(), transcript="")


def _tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall:
    """Its outcome is unknown unless the payload states it."""
    report = inner({"result": result}, "result")
    call = ToolCall(name, _action(arguments), arguments, text_of(result))
    if failed or report.get("success") is False or report.get("is_error") is True:
        call = call._replace(outcome="failed")
        if string(report, "error"):
            call = call._replace(output=f"{string(report, 'output')}\n{report['error']}".strip())
    elif report.get("success") is True:
        call = call._replace(outcome="ok")
    for key in ("exit_code", "exitCode"):
        call = with_exit_code(call, integer(report, key))
    return call


def _action(arguments: object) -> Action:
    if string(arguments, "command"):
        return "shell"
    if string(arguments, "old_string", "new_string"):
        return "edit"
    if string(arguments, "file_path") and string(arguments, "content"):
        return "write"
    return "other"
