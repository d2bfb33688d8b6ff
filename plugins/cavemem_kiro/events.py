"""Kiro's hook payloads, as far as they are documented."""

import os
import time
from collections.abc import Iterator, Mapping

from cavemem.plugin.calls import plain_call, with_exit_code, with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    inner,
    string,
    usual_event,
)
from cavemem.plugin.reading import listed

# Whatever these hooks print goes into the model's context.
CONTEXT = ContextRules(("SessionStart", "UserPromptSubmit"), ("UserPromptSubmit",))

_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(["execute_bash", "execute_cmd", "execute_pwsh", "shell"], "shell"),
    **dict.fromkeys(["fs_read", "read_file", "read"], "read"),
    **dict.fromkeys(["fs_write", "write"], "write"),
    **dict.fromkeys(["str_replace", "fs_append"], "edit"),
    **dict.fromkeys(["grep", "glob", "grep_search", "file_search"], "search"),
}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name, payload, _tool_call)
    folder = event.cwd or os.getcwd()
    # Older builds name no session. A day's work in one folder is then taken as one.
    session = event.session or f"kiro-{time.strftime('%Y%m%d')}-{os.path.basename(folder)}"
    event = event._replace(session=session, cwd=folder, transcript="")
    if event.kind == "prompt":
        event = event._replace(text=event.text or env.get("USER_PROMPT", ""))
    elif event.kind == "answer":
        event = event._replace(text=string(payload, "assistant_response") or event.text)
    yield event


def encode(name: str, context: str) -> str:
    return context


def _tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall:
    failed = failed or inner(result).get("success") is False
    # Some builds of the editor send `{}` in place of any tool's arguments.
    call = plain_call(_ACTIONS, name, arguments or None, result, failed)
    given = inner(arguments)
    if call.action == "read" and len(listed(given.get("operations"))) == 1:
        return call._replace(arguments=given["operations"][0])
    if call.action == "write" and string(given, "old_str", "oldStr"):
        return call._replace(action="edit")
    if call.action == "write" and string(given, "text"):
        return call._replace(arguments={"path": given.get("path"), "content": given["text"]})
    if call.action != "shell":
        return call
    reports = listed(inner(result).get("result")) or [result]
    code = str(inner(reports[0]).get("exit_status", "")).removeprefix("exit status: ")
    if code.isascii() and code.isdecimal() and len(code) < 10:
        return with_exit_code(call, int(code))
    call = call if failed else call._replace(outcome="unknown")
    return with_printed_exit_code(call, r"\s{0,9}Exit Code: (-?\d{1,9})\s{0,9}\Z")  # the editor's
