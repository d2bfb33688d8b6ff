"""What plugin.js sends. Installed copies of it outlive upgrades, so fields are only ever added."""

from collections.abc import Iterator, Mapping
from typing import Any

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    inner,
    integer,
    outcome_of,
    string,
)
from cavemem.plugin.reading import listed, stop_reason

CONTEXT = ContextRules(briefing=("prompt", "compact"), hints=("prompt", "tool"))
NAMES = "start prompt tool answer summary compact end remark stop".split()

_ACTIONS: dict[str, Action] = {
    "bash": "shell",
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
_REFUSALS = ("The user rejected permission", "The user dismissed")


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
        id=string(part, "callID") or string(payload, "id"),
        agent="subagent" if payload.get("subagent") else "",
    )


def encode(name: str, context: str) -> str:
    return context


def reason(error: Payload) -> str:
    if error.get("name") == "MessageAbortedError":
        return "interrupted"
    data = inner(error, "data") or error
    return stop_reason(f"{data.get('statusCode')} {string(data, 'message')}")


def tool_call(part: Payload) -> ToolCall:
    name, state = string(part, "tool"), inner(part, "state")
    call = ToolCall(
        name,
        _ACTIONS.get(name, "other"),
        state.get("input"),
        string(state, "output", "error"),
        "ok",
    )
    if state.get("status") == "error" and call.output.removeprefix("Error: ").startswith(_REFUSALS):
        return call._replace(
            output=call.output.partition("feedback:")[2].strip(), outcome="declined"
        )
    if state.get("status") == "error":
        return call._replace(outcome="failed")
    if call.action == "question":
        asked = [string(one, "question") for one in listed(inner(state, "input").get("questions"))]
        said = listed(inner(state, "metadata").get("answers"))
        return call._replace(arguments={"answers": dict(zip(asked, said, strict=False))})
    if call.action != "shell":
        return call
    code = integer(inner(state, "metadata"), "exit")
    return call._replace(outcome=outcome_of(code), exit_code=code)
