"""Claude Code's hook payloads."""

import re
from collections.abc import Iterator, Mapping

from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    OtherIde,
    Payload,
    ToolCall,
    additional_context,
    string,
    text_of,
)

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure"))
encode = additional_context

_ACTIONS: dict[str, Action] = {
    "Bash": "shell", "PowerShell": "shell", "Read": "read", "Grep": "search", "Glob": "search",
    "LS": "search", "Write": "write", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit",
    "TodoWrite": "plan",
}  # fmt: skip
_BOOKKEEPING = ("ToolSearch",)
# Tags that Claude Code itself puts into a prompt. Any other tag is the user's.
_MACHINE_TAGS = (
    "task-notification|system-reminder|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)"
    "|command-(?:name|message|args)|ide_(?:opened_file|selection|diagnostics)|teammate-message"
)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "cursor_version" in payload:
        raise OtherIde("cursor", string(payload, "hook_event_name"))
    if "sessionId" in payload or ("timestamp" in payload and "COPILOT_CLI" in env):
        raise OtherIde("copilot-cli", name)
    agent = string(payload, "agent_type") if "agent_id" in payload else ""
    session, cwd = string(payload, "session_id"), string(payload, "cwd")
    base = Event("alive", session, cwd, env.get("CLAUDE_PROJECT_DIR", ""), agent=agent)
    turn = string(payload, "prompt_id")
    answer = string(payload, "last_assistant_message")
    match name:
        case "SessionStart":
            yield base._replace(kind="compact" if payload.get("source") == "compact" else "start")
        case "UserPromptSubmit":
            text = typed(string(payload, "prompt"))
            yield base._replace(kind="prompt", text=text, id=turn) if text else base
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
        case "SubagentStart" | "StopFailure":
            yield base
        case _:
            raise ValueError(f"unknown event {name!r}")


def typed(prompt: str) -> str:
    """The prompt without the blocks that the IDE wrote."""
    if "</" not in prompt:
        return prompt
    block = rf"<({_MACHINE_TAGS})(?: [^<>\n]{{0,200}})?>.*?(?:</\1>|\Z)\s*"
    return re.sub(rf"(?sm)^[ \t]{{0,40}}(?:{block})++", "", prompt).strip()


def summary(text: str) -> str:
    """Without the model's scratch analysis, which comes first."""
    return text.rpartition("<summary>")[2].partition("</summary>")[0].strip()


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    if not name or name in _BOOKKEEPING:
        return None
    action, output = _ACTIONS.get(name, "other"), text_of(result)
    if not failed:
        cut_short = isinstance(result, Mapping) and (
            result.get("interrupted") or result.get("backgroundTaskId")
        )
        return ToolCall(name, action, arguments, output, "unknown" if cut_short else "ok")
    if output.startswith("The user doesn't want to"):
        return ToolCall(
            name, action, arguments, output.partition("the user said:")[2].strip(), "declined"
        )
    if code := re.match(r"(?:Error: )?Exit code (\d{1,9})\n?", output):
        return ToolCall(name, action, arguments, output[code.end() :], "failed", int(code[1]))
    return ToolCall(name, action, arguments, output, "failed")
