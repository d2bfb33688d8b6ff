"""What plugin.js sends. Installed copies of it outlive upgrades, so fields are only ever added."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Outcome,
    Payload,
    ToolCall,
    inner,
    integer,
    outcome_of,
    string,
    text_of,
)
from cavemem.plugin.reading import listed, stop_reason

CONTEXT = ContextRules(briefing=("prompt", "compact"), hints=("prompt", "tool"))
NAMES = "start prompt tool answer summary compact end remark stop".split()

_ACTIONS: dict[str, Action] = {
    "bash": "shell",
    "shell": "shell",
    "read": "read",
    "grep": "search",
    "glob": "search",
    "list": "search",
    "write": "write",
    "edit": "edit",
    "patch": "edit",
    "apply_patch": "edit",
    "todowrite": "plan",
    "question": "question",
}
_REFUSALS = ("The user rejected permission", "The user dismissed", "The user declined")
_NOT_THE_USERS_WORDS = ("Permission denied", "This non-interactive run")
_OUR_TOOLS_IN_CODE = r"""tools\s*(?:\.|\[\s*["'`])cavemem"""


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    kind: Any = name
    if kind not in NAMES:
        raise ValueError(f"unknown event {name!r}")
    part = inner(payload, "part")
    yield Event(
        kind,
        string(payload, "session"),
        string(payload, "cwd"),
        text=reason(inner(payload, "error")) if kind == "stop" else string(payload, "text"),
        tool=tool_call(part) if part else None,
        id=string(part, "callID", "id") or string(payload, "id"),
        agent="subagent" if payload.get("subagent") else "",
    )


def encode(name: str, context: str) -> str:
    return context


def reason(error: Payload) -> str:
    if error.get("name") == "MessageAbortedError" or error.get("type") == "aborted":
        return "interrupted"
    data, kind = inner(error, "data") or error, string(error, "type")
    if kind.endswith("-limit"):
        return "usage limit"
    status = data.get("statusCode") or data.get("status")
    return stop_reason(f"{kind} {status} {string(data, 'message')}")


def tool_call(part: Payload) -> ToolCall:
    """From a part of either version. The second has `name`, `content`, and an object as `error`."""
    name, state = string(part, "tool", "name"), inner(part, "state")
    output = string(state, "output") or text_of(state.get("content"))
    call = ToolCall(name, _ACTIONS.get(name, "other"), state.get("input"), output, "ok")
    if name == "execute":
        call = _called_from_code(call, listed(inner(state, "metadata").get("toolCalls")))
    if state.get("status") == "error":
        return _unsuccessful(call, state)
    if call.action == "question":
        asked = [string(one, "question") for one in listed(inner(state, "input").get("questions"))]
        said = listed(inner(state, "metadata").get("answers"))
        return call._replace(arguments={"answers": dict(zip(asked, said, strict=False))})
    if call.action != "shell":
        return call
    code = integer(inner(state, "metadata"), "exit")
    output = output.removesuffix(f"\nExited with code {code}")
    return call._replace(output=output, outcome=outcome_of(code), exit_code=code)


def _called_from_code(call: ToolCall, called: list[Any]) -> ToolCall:
    """OpenCode 2 reaches MCP tools through a script. The call is named after those that it used."""
    if re.search(_OUR_TOOLS_IN_CODE, string(call.arguments, "code")):
        return call._replace(name="cavemem " + " ".join(string(one, "tool") for one in called))
    if not called:
        return call
    names = dict.fromkeys(string(one, "tool") for one in called)
    inputs = [inner(one, "input") for one in called]
    arguments = inputs[0] if len(inputs) == 1 else {"calls": inputs}
    return call._replace(name=", ".join(names), arguments=arguments)


def _unsuccessful(call: ToolCall, state: Payload) -> ToolCall:
    error = inner(state, "error")
    message = string(error, "message") or string(state, "error")
    if error.get("type") == "permission.rejected":
        said = "" if message.startswith(_NOT_THE_USERS_WORDS) else message
        return call._replace(output=said, outcome="declined")
    if message.removeprefix("Error: ").startswith(_REFUSALS):
        return call._replace(output=message.partition("feedback:")[2].strip(), outcome="declined")
    outcome: Outcome = "unknown" if error.get("type") == "aborted" else "failed"
    return call._replace(output=call.output or message, outcome=outcome)
