"""Codex's hook payloads."""

from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    approved_plan,
    inner,
    integer,
    last_entries,
    loaded_later,
    outcome_of,
    string,
    text_of,
    usual_event,
)
from cavemem.plugin.reading import folder_of_uri

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse"))
encode = additional_context
follow = loaded_later("cavemem_codex.transcripts", "read")

_ACTIONS: dict[str, Action] = {"Bash": "shell", "apply_patch": "edit", "update_plan": "plan"}
_REQUEST_HEADING = "## My request for Codex:"  # an editor puts its open tabs before it
_FILES_HEADING = "# Files mentioned by the user:"
_PLAN_OPENING = "PLEASE IMPLEMENT THIS PLAN:"
_NOT_TYPED = (
    "<environment_context>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<user_action>",
    "<hook_prompt",
)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name, payload, lambda *_: _tool_call(payload))
    event = event._replace(agent=string(payload, "agent_type", "agent_id"))
    if event.kind == "prompt":  # a subagent's was written by its parent, not by the user
        yield request(event._replace(kind="alive", text=""), "" if event.agent else event.text)
    elif event.kind == "summary":  # Codex keeps the text to itself
        yield event._replace(kind="alive")
    else:
        yield event


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "turn_id" in payload or "rollout-" in string(payload, "transcript_path")


def request(base: Event, text: str) -> Event:
    if text.lstrip().startswith("# ") and _REQUEST_HEADING in text:
        context, _, typed = text.rpartition(_REQUEST_HEADING)
        attached = (
            context.partition(_FILES_HEADING)[2].partition("\n# ")[0].replace("## ", "").split("\n")
        )
        text = "\n".join(
            [typed.strip(), *(f"[attached] {line}" for line in attached if line.strip())]
        )
    if text.startswith(_NOT_TYPED):
        return base
    if text.startswith(_PLAN_OPENING):
        return base._replace(kind="tool", tool=approved_plan(text.removeprefix(_PLAN_OPENING)))
    return base._replace(kind="prompt", text=text)


def _tool_call(payload: Payload) -> ToolCall:
    name = string(payload, "tool_name")
    output = text_of(payload.get("tool_response"))
    if name == "request_user_input":
        from cavemem_codex.tools import question

        return question(inner(payload, "tool_input"), output)
    call = ToolCall(name, _ACTIONS.get(name, "other"), payload.get("tool_input"), output, "ok")
    if call.action != "shell":  # a failed patch or MCP call fires no hook at all
        return call
    item = _finished(string(payload, "transcript_path"), string(payload, "tool_use_id"))
    code, folder = integer(item, "exit_code"), folder_of_uri(string(item, "cwd"))
    if folder:
        call = call._replace(arguments={**inner(payload, "tool_input"), "cwd": folder})
    return call._replace(outcome=outcome_of(code), exit_code=code)


def _finished(transcript: str, call: str) -> Payload:
    """The payload has neither the exit code nor the folder, but by now the transcript usually does."""
    for entry in last_entries(transcript, call):
        item = inner(entry, "payload", "item")
        if item.get("id") == call:
            return item
    return {}
