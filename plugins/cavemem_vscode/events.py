"""VS Code's hook payloads, as documented. It also runs Claude Code's and the Copilot CLI's hooks."""

import os
import re
from collections.abc import Iterator, Mapping

from cavemem.plugin.calls import with_printed_exit_code
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    OtherIde,
    Payload,
    ToolCall,
    additional_context,
    inner,
    last_entries,
    string,
    text_of,
    usual_event,
)
from cavemem.plugin.reading import listed
from cavemem.plugin.turns import tool_events

CONTEXT = ContextRules(("SessionStart", "UserPromptSubmit"), ("UserPromptSubmit", "PostToolUse"))
encode = additional_context

# By the tool's name in small letters, without underscores: both spellings are documented.
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(["runinterminal", "runterminalcommand"], "shell"),
    **dict.fromkeys(
        ["replacestringinfile", "multireplacestringinfile", "inserteditintofile"], "edit"
    ),
    **dict.fromkeys(["editfiles", "applypatch"], "edit"),
    **dict.fromkeys(["grepsearch", "filesearch", "semanticsearch", "listdir"], "search"),
    "createfile": "write",
    "readfile": "read",
    "managetodolist": "plan",
}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    if "COPILOT_CLI" in env and not is_caller(payload, env):  # it reads the same folder of hooks
        raise OtherIde("", name)
    event = usual_event(name, payload, _tool_call)
    if event.kind == "checkpoint":  # no event follows the compaction
        event = event._replace(kind="compact")
    elif event.kind == "answer" and not event.text:
        message = inner(next(last_entries(event.transcript, '"assistant.message"'), None), "data")
        event = event._replace(text=string(message, "content"), id=string(message, "messageId"))
    elif event.kind == "prompt":
        event = attributed(event)
    event = event._replace(transcript="")
    if event.tool is None:
        yield event
    else:
        yield from tool_events(event, [_checked(call, event.cwd) for call in _per_file(event.tool)])


def attributed(prompt: Event) -> Event:
    """VS Code sends a prompt when a command in the background has ended or waits for input."""
    if prompt.text.startswith("[Terminal ") and " notification: " in prompt.text[:100]:
        return prompt._replace(author="ide")
    return prompt


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    transcript = string(payload, "transcript_path")
    if "workspaceStorage" in transcript or "copilot-chat" in transcript:
        return True
    if not string(payload, "timestamp"):
        return False
    if "hookEventName" in payload:
        return string(payload, "hookEventName")[:1].isupper() and "workspaceRoot" not in payload
    return "VSCODE_PID" in env and "COPILOT_CLI" not in env


def _tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall:
    action = _ACTIONS.get(name.lower().replace("_", ""), "other")
    call = ToolCall(name, action, arguments, text_of(result), "failed" if failed else "ok")
    given = inner(arguments)
    if action == "plan":
        return call._replace(arguments={"todos": given.get("todoList")})
    if action == "search":  # in the forms from which excluded files are recognised
        renamed = {key.replace("includePattern", "glob"): value for key, value in given.items()}
        return call._replace(arguments=renamed, output=_as_grep_lines(call.output))
    if action == "shell" and not failed:  # the tool succeeds whatever the command does
        call = call._replace(outcome="unknown")
        return with_printed_exit_code(call, r"\n{0,2}Command exited with code (\d{1,9})\s{0,9}\Z")
    return call


def _per_file(call: ToolCall) -> list[ToolCall]:
    """One call can edit several files."""
    given = inner(call.arguments)
    edits: dict[str, list[object]] = {}
    for edit in listed(given.get("replacements")):
        edits.setdefault(string(edit, "filePath"), []).append(edit)
    if call.action == "edit":
        edits |= {path: [] for path in listed(given.get("files")) if isinstance(path, str)}
    each = [
        call._replace(arguments={"filePath": path, "edits": its}) for path, its in edits.items()
    ]
    return each or [call]


def _checked(call: ToolCall, cwd: str) -> ToolCall:
    """A replacement that fails returns just as one that works, so only the file can tell."""
    if call.action != "edit" or call.output or "replace" not in call.name.lower():
        return call
    try:
        with open(os.path.join(cwd, string(call.arguments, "filePath")), "rb") as file:
            held = "".join(file.read().decode(errors="replace").split())
    except (OSError, ValueError):  # it may be on a remote host
        return call._replace(outcome="unknown")
    for edit in listed(inner(call.arguments).get("edits")) or [call.arguments]:
        # It may mend the indentation.
        old, new = ("".join(string(edit, key).split()) for key in ("oldString", "newString"))
        if new not in held or (old not in new and new in old and old in held):
            return call._replace(output="The file does not have this change.", outcome="failed")
    return call


def _as_grep_lines(output: str) -> str:
    lines, place = [], ""
    for line in output.split("\n"):
        opening = re.fullmatch(r'<match path="(.+)" line=(\d+)>', line[:600])
        if opening:
            place = f"{opening[1]}:{opening[2]}:"
        elif line == "</match>":
            place = ""
        else:
            lines.append(place + line)
    return "\n".join(lines)
