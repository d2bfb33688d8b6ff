"""What extension.js sends. Installed copies of it outlive upgrades, so fields are only ever added."""

import re
from collections.abc import Iterator, Mapping

from cavemem.plugin import authors
from cavemem.plugin.calls import with_exit_code, with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    inner,
    loaded_later,
    string,
    text_of,
)
from cavemem.plugin.turns import texts

CONTEXT = ContextRules(briefing=("prompt",), hints=("prompt", "tool"))
follow = loaded_later("cavemem_pi.transcripts", "read")
NAMES = ("start", "prompt", "tool", "answer", "compact", "end")

_ACTIONS: dict[str, Action] = {
    "bash": "shell",
    "powershell": "shell",
    "read": "read",
    "write": "write",
    "edit": "edit",
    "grep": "search",
    "find": "search",
    "ls": "search",
}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    base = Event("alive", string(payload, "session"), string(payload, "cwd"))
    base = base._replace(transcript=string(payload, "transcript"))
    match name:
        case "start":
            yield base._replace(kind="start")
        case "prompt":
            yield attributed(base._replace(kind="prompt", text=string(payload, "prompt")))
        case "tool" if string(payload, "toolName"):
            tool, failed = string(payload, "toolName"), payload.get("isError") is True
            call = tool_call(tool, payload.get("input"), payload.get("content"), failed)
            yield base._replace(kind="tool", tool=call, id=string(payload, "toolCallId"))
        case "answer":  # if the turn was cut off, the transcript says why
            message = inner(payload, "message")
            said = texts(message.get("content")) if message.get("stopReason") == "stop" else []
            yield base._replace(kind="answer", text="\n".join(said))
        case "compact":
            yield base._replace(
                kind="summary", text=string(payload, "summary"), id=string(payload, "id")
            )
            yield base._replace(kind="compact")
        case "end":
            yield base._replace(kind="end")
        case _ if name not in NAMES:
            raise ValueError(f"unknown event {name!r}")


def attributed(prompt: Event) -> Event:
    """Pi replaces `/skill:name` by the skill's whole text."""
    skill = prompt.text.startswith("<skill ") and re.match(r'<skill name="([^"]+)"', prompt.text)
    if not skill:
        return prompt
    typed = f"/skill:{skill[1]} {prompt.text.rpartition('</skill>')[2].strip()}"
    return authors.typed_only(prompt, typed.strip())


def encode(name: str, context: str) -> str:
    return context


def tool_call(name: str, arguments: object, content: object, failed: bool) -> ToolCall:
    # In the transcript, our own hint follows the result.
    shown = [text for text in texts(content) if not text.startswith("<cavemem-memory>")]
    call = ToolCall(name, _ACTIONS.get(name, "other"), arguments, text_of(shown), "ok")
    if call.action == "shell" and not failed:
        return with_exit_code(call, 0)
    if failed:
        call = call._replace(outcome="failed")
        return with_printed_exit_code(call, r"\n{0,2}Command exited with code (\d{1,9})\Z")
    return call
