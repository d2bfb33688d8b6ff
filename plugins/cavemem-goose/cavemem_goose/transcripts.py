"""Goose's sessions, in SQLite. Only they hold the tools' output and the agent's remarks."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cavemem.plugin.calls import checklist, with_exit_code
from cavemem.plugin.events import Action, Event, Payload, ToolCall, inner, integer, string, text_of
from cavemem.plugin.reading import listed, rows, stop_reason
from cavemem.plugin.turns import Part, Result, Use, assemble, texts

_ACTIONS: dict[str, Action] = {
    "shell": "shell",
    "write": "write",
    "edit": "edit",
    "tree": "search",
    "todo__todo_write": "plan",
}
_SIZES = """SELECT session_id, total(length(content_json)) AS size FROM messages
            GROUP BY session_id ORDER BY min(id)"""
_MESSAGES = "SELECT * FROM messages WHERE session_id = ? AND id >= ? ORDER BY id"
_FAILURE = "Ran into this error: "
_REFUSAL = "The user has declined to run this tool"


def database(env: Mapping[str, str], is_windows: bool) -> str:
    home = env.get("HOME") or os.path.expanduser("~")
    data = os.path.join(env.get("XDG_DATA_HOME") or f"{home}/.local/share", "goose")
    if env.get("GOOSE_PATH_ROOT"):
        data = os.path.join(env["GOOSE_PATH_ROOT"], "data")
    elif is_windows:
        data = os.path.join(
            env.get("APPDATA") or f"{home}/AppData/Roaming", "Block", "goose", "data"
        )
    return os.path.join(data, "sessions", "sessions.db")


def unique_name(database: str, session: str) -> str:
    """Goose's ids are a date and a counter, and come again. So we add the time of day."""
    with suppress(sqlite3.Error):
        for row in rows(database, "SELECT created_at FROM sessions WHERE id = ?", session):
            return f"{session}-{str(row['created_at'])[11:19].replace(':', '')}"
    return session


def has_messages(database: str, session: str) -> bool:
    query = "SELECT 1 FROM messages WHERE session_id = ? AND role = 'assistant' LIMIT 1"
    with suppress(sqlite3.Error):
        return any(rows(database, query, session))
    return False


def sessions(database: str) -> Iterator[tuple[str, int]]:
    """The unique name and the size of each."""
    for row in list(rows(database, _SIZES)):
        yield unique_name(database, row["session_id"]), row["size"]


def read(database: str, name: str, start: int) -> Iterator[Event | int | None]:
    return assemble(_parts(database, name, start), tool_call)


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall:
    action = _ACTIONS.get(name.removeprefix("developer__"), "other")
    streams = inner(result, "structuredContent")
    output = text_of(streams if "stdout" in streams else inner(result).get("content") or result)
    call = ToolCall(name, action, arguments, output, "failed" if failed else "ok")
    if failed and output.startswith(_REFUSAL):
        return call._replace(output="", outcome="declined")
    if action == "plan":
        return call._replace(arguments=checklist(string(arguments, "content")))
    return with_exit_code(call, integer(streams, "exit_code"))


def _parts(database: str, name: str, start: int) -> Iterator[Part]:
    id_ = name.partition("-")[0]
    if unique_name(database, id_) != name:  # it was deleted, and another may have taken its id
        return
    for session in list(rows(database, "SELECT * FROM sessions WHERE id = ?", id_)):
        base = Event("alive", name, string(session, "working_dir"), former_id=id_)
        if session.get("parent_session_id") and session.get("session_type") == "sub_agent":
            parent = unique_name(database, session["parent_session_id"])
            base = base._replace(session=parent, agent="subagent", thread=name, former_id="")
        for row in rows(database, _MESSAGES, id_, start):
            if inner(row, "metadata_json").get("userVisible") is not False:
                yield from _message(base, row)


def _message(base: Event, row: Payload) -> Iterator[Part]:
    try:
        blocks = listed(json.loads(row["content_json"]))
        now = base._replace(id=string(row, "message_id"), ts=int(row["created_timestamp"]) * 1000)
    except (ValueError, TypeError):
        yield None
        return
    text = "".join(texts(blocks))
    if text and row["role"] == "user":
        yield row["id"]
        yield now._replace(kind="prompt", text=text)
    elif text.startswith(_FAILURE):
        yield now._replace(kind="stop", text=stop_reason(text))
    elif text:
        yield now._replace(kind="remark", text=text)
    for block in map(inner, blocks):
        if block.get("type") == "toolRequest":
            call = inner(block, "toolCall", "value")
            yield Use(string(block, "id"), string(call, "name"), call.get("arguments"))
        elif block.get("type") == "toolResponse":
            result = inner(block, "toolResult")
            failed = (
                result.get("status") == "error" or inner(result, "value").get("isError") is True
            )
            yield Result(
                now, string(block, "id"), result.get("value") or result.get("error"), failed
            )
