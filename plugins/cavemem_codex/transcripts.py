"""Codex's transcripts: a `rollout-*.jsonl` for each session and subagent."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import Transcript, json_lines, parse_time
from cavemem.plugin.events import (
    Event,
    Payload,
    ToolCall,
    inner,
    integer,
    outcome_of,
    string,
    text_of,
)

_VERBS = {"add": "Add", "update": "Update", "delete": "Delete"}
_OLD_SHELLS = ("shell", "shell_command", "exec_command")


def find(folder: Path) -> Iterator[Transcript]:
    for name in ("sessions", "archived_sessions"):
        for path in sorted((folder / name).rglob("*.jsonl")):
            yield Transcript.of_file(path, read)


def read(path: Path) -> Iterator[Event | None]:
    base = Event("alive", "", "")
    itemised = False  # newer versions list each finished item; older ones, raw calls and messages
    answer: Event | None = None
    calls: dict[str, Payload] = {}
    for entry in json_lines(path):
        payload = inner(entry, "payload")
        if entry is None or not payload:
            yield None
            continue
        if entry.get("type") == "session_meta" and not base.session:
            agent = "subagent" if isinstance(payload.get("source"), dict) else ""
            base = Event(
                "alive", string(payload, "session_id", "id"), string(payload, "cwd"), agent=agent
            )
            itemised = payload.get("history_mode") == "paginated"
        # Should the first line be broken, later ones still tell the session and the folder.
        base = base._replace(
            session=base.session or string(payload, "thread_id"),
            cwd=base.cwd or string(payload, "cwd"),
        )
        stamp = string(entry, "timestamp")
        now = base._replace(ts=parse_time(stamp), id=string(payload, "turn_id") or stamp)
        item = inner(payload, "item")
        match payload.get("type"), item.get("type"), itemised:
            case ("item_completed", "UserMessage", _) | ("user_message", _, False):
                yield from filter(None, [answer])
                answer = None
                if not base.agent:
                    yield now._replace(
                        kind="prompt", text=text_of(item.get("content") or payload.get("message"))
                    )
            case ("item_completed", "AgentMessage", _) | ("agent_message", _, False):
                answer = now._replace(
                    kind="answer", text=text_of(item.get("content") or payload.get("message"))
                )
            case "item_completed", _, _:
                if call := _tool_call(item, base.cwd):
                    yield now._replace(kind="tool", tool=call, id=string(item, "id"))
            case "function_call" | "custom_tool_call", _, False:
                calls[string(payload, "call_id")] = payload
            case "function_call_output" | "custom_tool_call_output", _, False:
                if use := calls.pop(id_ := string(payload, "call_id"), None):
                    yield now._replace(kind="tool", tool=_old_tool_call(use, payload), id=id_)
    yield from filter(None, [answer])


def _command(argv: object) -> str:
    words = list(map(str, argv)) if isinstance(argv, list) else []
    if len(words) >= 3 and words[-2].lower() in ("-lc", "-c", "-command"):
        return words[-1]
    return argv if isinstance(argv, str) else shlex.join(words)


def _tool_call(item: Payload, cwd: str) -> ToolCall | None:
    status = outcome_of(int(item.get("status") != "completed"))
    match item.get("type"):
        case "CommandExecution":
            code, arguments = integer(item, "exit_code"), {"command": _command(item.get("command"))}
            return ToolCall(
                "Bash",
                "shell",
                arguments,
                string(item, "aggregated_output"),
                outcome_of(code),
                code,
            )
        case "FileChange":
            patch = "*** Begin Patch\n"
            for path, change in inner(item, "changes").items():
                added = "".join(f"+{line}\n" for line in string(change, "content").splitlines())
                verb = _VERBS.get(string(change, "type"), "Update")
                name = path.removeprefix(cwd + os.sep)
                patch += f"*** {verb} File: {name}\n"
                patch += added if verb == "Add" else string(change, "unified_diff")
            return ToolCall(
                "apply_patch", "edit", {"command": patch}, string(item, "stderr"), status
            )
        case "McpToolCall":
            name = f"mcp__{string(item, 'server')}__{string(item, 'tool')}".replace("-", "_")
            return ToolCall(
                name,
                "other",
                item.get("arguments"),
                text_of(item.get("result") or item.get("error")),
                status,
            )
    return None


def _old_tool_call(use: Payload, result: Payload) -> ToolCall:
    name, arguments = string(use, "name"), inner(use, "arguments") or use.get("input")
    output = text_of(inner(result, "output") or result.get("output"))
    code = integer(inner(result, "output", "metadata"), "exit_code")
    if name in _OLD_SHELLS:
        given = inner(use, "arguments")
        line = _command(given.get("command") or given.get("cmd"))
        return ToolCall("Bash", "shell", {"command": line}, output, outcome_of(code), code)
    return ToolCall(
        name, "edit" if name == "apply_patch" else "other", arguments, output, outcome_of(code)
    )
