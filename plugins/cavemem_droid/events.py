"""Factory Droid's hook payloads."""

import re
from collections.abc import Iterator, Mapping

from cavemem.plugin.calls import checklist, plain_call, with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    loaded_later,
    string,
    text_of,
    usual_event,
)

# `droid exec` fires no UserPromptSubmit.
CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse"), with_prompts=False)
UNREPORTED = ("prompt", "tool", "answer")  # a call that fails reaches no hook
encode = additional_context
follow = loaded_later("cavemem_droid.transcripts", "read")

_ACTIONS: dict[str, Action] = {
    "Execute": "shell",
    "Read": "read",
    "Create": "write",
    "Edit": "edit",
    "MultiEdit": "edit",
    "ApplyPatch": "edit",
    "Grep": "search",
    "Glob": "search",
    "LS": "search",
    "TodoWrite": "plan",
    "ExitSpecMode": "proposal",
}
_BOOKKEEPING = ("ToolSearch",)


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    event = usual_event(name, payload, tool_call)
    yield event._replace(launch_folder=env.get("FACTORY_PROJECT_DIR", ""))


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return ".factory" in string(payload, "transcript_path")


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    if name in _BOOKKEEPING:
        return None
    output = text_of(result)
    call = plain_call(_ACTIONS, name, arguments, output, failed)
    if failed and re.match(
        r"(?:Error: )?Tool execution (?:was )?cancelled by (?:the )?user", output
    ):
        return call._replace(output="", outcome="declined")
    if call.action == "plan" and failed:
        return call._replace(action="other")
    if call.action == "plan" and string(arguments, "todos"):
        return call._replace(arguments=checklist(string(arguments, "todos")))
    if call.action != "shell":
        return call
    call = call._replace(output=re.sub(r"\AError: Command failed \(exit code: \d+\)\n", "", output))
    if not failed:
        call = call._replace(outcome="unknown")  # without a code, it runs in the background
    return with_printed_exit_code(call, r"\n{0,2}\[Process exited with code (\d{1,9})\]\Z")
