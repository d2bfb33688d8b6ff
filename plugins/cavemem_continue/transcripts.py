"""Continue's transcripts: `sessions/<id>.json`. Their messages have no times."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cavemem.plugin.calls import checklist, is_our_tool, plain_call, with_printed_exit_code
from cavemem.plugin.events import Action, Event, Payload, ToolCall, inner, string, text_of
from cavemem.plugin.reading import document, folder_of_uri, listed
from cavemem.plugin.turns import Part, Result, Use, assemble, texts

INDEX = "sessions.json"

# The CLI's names, and the editor extensions'.
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(["Bash", "run_terminal_command"], "shell"),
    **dict.fromkeys(["Read", "read_file"], "read"),
    **dict.fromkeys(["Write", "create_new_file"], "write"),
    **dict.fromkeys(["Edit", "MultiEdit", "multi_edit", "single_find_and_replace"], "edit"),
    **dict.fromkeys(["Search", "List", "grep_search", "ls"], "search"),
    "Checklist": "plan",
}


def read(path: Path) -> Iterator[Event | None]:
    return (event for event in assemble(_parts(path), _tool_call) if not isinstance(event, int))


def _parts(path: Path) -> Iterator[Part]:
    saved = path.stat().st_mtime_ns // 1_000_000
    session = document(path)
    if not session:
        yield None
    history = listed(session.get("history"))
    # Each message is dated just before the file was saved, so a new one comes after those that
    # were imported earlier. It may be as old as the session, which matters for a pause.
    folder = folder_of_uri(string(session, "workspaceDirectory"))
    base = Event("alive", path.stem, folder, since=_created(path))
    for number, item in enumerate(map(inner, history)):
        now = base._replace(id=f"message-{number}", ts=saved - len(history) + number)
        message = inner(item, "message")
        text = "\n".join(texts(message.get("content")))
        if string(item, "conversationSummary"):
            yield now._replace(kind="summary", text=item["conversationSummary"])
        elif message.get("role") == "user":
            yield now._replace(kind="prompt", text=text)
        elif message.get("role") == "assistant":
            yield now._replace(kind="remark", text=text)
            for call in listed(item.get("toolCallStates")):
                yield from _call(now, inner(call))


def _call(now: Event, state: Payload) -> Iterator[Part]:
    id_, status = string(state, "toolCallId"), state.get("status")
    yield Use(id_, string(inner(state, "toolCall", "function"), "name"), state.get("parsedArgs"))
    if status in ("done", "errored", "canceled"):
        yield Result(now, id_, state, failed=status == "errored")


def _tool_call(name: str, arguments: object, state: Payload, failed: bool) -> ToolCall | None:
    if is_our_tool(name, arguments):  # Continue gives a server's tools no prefix
        return None
    output = text_of(state.get("output"))
    if output.startswith('[{"type":'):  # the CLI gives a server's content blocks as JSON
        with suppress(ValueError):
            output = text_of(json.loads(output))
    call = plain_call(_ACTIONS, name, arguments, output, failed)
    if state.get("status") == "canceled":
        return call._replace(output="", outcome="declined")
    if call.action == "plan":
        return call._replace(arguments=checklist(string(arguments, "checklist")))
    if call.action != "shell":
        return call
    if not failed:  # a command counts as failed only if it also wrote to stderr
        return call._replace(outcome="unknown")
    return with_printed_exit_code(call, r"\A[^\n]{0,80}?Error \(exit code (\d{1,9})\): ")


def _created(path: Path) -> int:
    """If the index does not say, the session may be of any age."""
    with suppress(OSError, ValueError):
        for entry in listed(json.loads(path.with_name(INDEX).read_bytes())):
            if string(entry, "sessionId") == path.stem:
                return int(string(entry, "dateCreated"))
    return 1
