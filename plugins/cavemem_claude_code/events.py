"""Claude Code's hook payloads."""

import os
import re
import time
from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    ContextRules,
    Event,
    OtherIde,
    Payload,
    additional_context,
    approved_plan,
    string,
)
from cavemem_claude_code.tools import tool_call

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure"))
encode = additional_context

_PLAN_OPENING = "Implement the following plan:"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"
_AT_REST_SECONDS = 2
# Tags that Claude Code itself puts into a prompt. Any other tag is the user's.
_MACHINE_TAGS = (
    "task-notification|system-reminder|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)"
    "|command-(?:name|message|args)|ide_(?:opened_file|selection|diagnostics)|teammate-message"
    "|user-prompt-submit-hook|system_instruction|system-instruction"
)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "cursor_version" in payload:
        raise OtherIde("cursor", string(payload, "hook_event_name"))
    if "sessionId" in payload or ("timestamp" in payload and "COPILOT_CLI" in env):
        raise OtherIde("copilot-cli", name)
    agent = string(payload, "agent_type") if "agent_id" in payload else ""
    session, cwd = string(payload, "session_id"), string(payload, "cwd")
    base = Event("alive", session, cwd, env.get("CLAUDE_PROJECT_DIR", ""), agent=agent)
    base = base._replace(transcript=string(payload, "transcript_path"))
    turn = string(payload, "prompt_id")
    answer = string(payload, "last_assistant_message")
    match name:
        case "SessionStart":
            yield base._replace(kind="compact" if payload.get("source") == "compact" else "start")
        case "UserPromptSubmit":
            text = typed(string(payload, "prompt"))
            yield request(base._replace(id=turn), text) if text else base
        case "PostToolUse" | "PostToolUseFailure":
            failed = name == "PostToolUseFailure"
            result = payload.get("error" if failed else "tool_response")
            call = tool_call(
                string(payload, "tool_name"), payload.get("tool_input"), result, failed
            )
            if call:
                yield base._replace(kind="tool", tool=call, id=string(payload, "tool_use_id"))
        case "Stop":
            yield base._replace(kind="answer", text=answer, id=turn)
        case "SubagentStop":
            if agent:  # without a type it is the compaction, which PostCompact reports
                yield base._replace(kind="answer", text=answer, id=string(payload, "agent_id"))
        case "PostCompact":
            yield base._replace(
                kind="summary", text=summary(string(payload, "compact_summary")), id=turn
            )
        case "SessionEnd":
            yield base._replace(kind="end")
        case "PreCompact":
            yield base._replace(kind="checkpoint")
        case "SubagentStart" | "StopFailure":  # the transcript tells of the failure
            yield base
        case _:
            raise ValueError(f"unknown event {name!r}")


def follow(path: str, start: int) -> Iterator[Event | int | None]:
    from cavemem_claude_code import transcripts  # only the end of a turn needs it

    return transcripts.read(
        path, start, at_rest=time.time() - os.path.getmtime(path) > _AT_REST_SECONDS
    )


def request(base: Event, text: str) -> Event:
    """After plan mode, Claude Code may start anew and send the approved plan as the prompt."""
    if not text.startswith(_PLAN_OPENING):
        return base._replace(kind="prompt", text=text)
    plan = text.removeprefix(_PLAN_OPENING).partition(_PLAN_CLOSING)[0]
    return base._replace(kind="tool", tool=approved_plan(plan))


def typed(prompt: str) -> str:
    """The prompt without the blocks that the IDE wrote."""
    if "</" not in prompt:
        return prompt
    block = rf"<({_MACHINE_TAGS})(?: [^<>\n]{{0,200}})?>.*?(?:</\1>|\Z)\s*"
    return re.sub(rf"(?sm)^[ \t]{{0,40}}(?:{block})++", "", prompt).strip()


def summary(text: str) -> str:
    """Without the model's scratch analysis, which comes first."""
    return text.rpartition("<summary>")[2].partition("</summary>")[0].strip()
