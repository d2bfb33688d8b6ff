"""What plugin.js sends. Installed copies of it outlive upgrades, so fields are only ever added."""

from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Kind,
    Payload,
    ToolCall,
    inner,
    integer,
    outcome_of,
    string,
)

CONTEXT = ContextRules(briefing=("prompt", "compact"), hints=("prompt", "tool"))
NAMES: tuple[Kind, ...] = ("start", "prompt", "tool", "answer", "summary", "compact", "end")

_ACTIONS: dict[str, Action] = {
    "bash": "shell", "read": "read", "grep": "search", "glob": "search", "list": "search",
    "write": "write", "edit": "edit", "patch": "edit", "apply_patch": "edit", "todowrite": "plan",
}  # fmt: skip


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    kind = next((kind for kind in NAMES if kind == name), None)
    if kind is None:
        raise ValueError(f"unknown event {name!r}")
    part = inner(payload, "part")
    yield Event(
        kind,
        string(payload, "session"),
        string(payload, "cwd"),
        text=string(payload, "text"),
        tool=tool_call(part) if part else None,
        id=string(part, "callID") or string(payload, "id"),
        agent="subagent" if payload.get("subagent") else "",
    )


def encode(name: str, context: str) -> str:
    return context


def tool_call(part: Payload) -> ToolCall:
    name, state = string(part, "tool"), inner(part, "state")
    call = ToolCall(
        name,
        _ACTIONS.get(name, "other"),
        state.get("input"),
        string(state, "output", "error"),
        "ok",
    )
    if state.get("status") == "error":
        return call._replace(outcome="failed")
    if call.action != "shell":
        return call
    code = integer(inner(state, "metadata"), "exit")
    return call._replace(outcome=outcome_of(code), exit_code=code)
