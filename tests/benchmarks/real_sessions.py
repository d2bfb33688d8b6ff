"""Real Claude Code and Codex transcripts, read independently of the product, for benchmarks.

A corpus is a folder of `PROJECT/{claude-code,codex}/*.jsonl`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from support.sandbox import Sandbox

MACHINE_MADE = (
    "<",
    "[Request interrupted",
    "This session is being continued",
    "Caveat:",
    "# AGENTS.md",
    "Base directory for this skill",
    "Another language model",
    "Tool loaded.",
)
REFUSAL = re.compile(r"(?s)(?:the user said:|reason for the rejection:)\s*(.+)")


@dataclass
class Step:
    """A typed prompt, something the agent said, or a tool call with its result."""

    kind: str  # prompt, said, call
    line: int  # of the transcript, at which it was complete
    text: str = ""  # a prompt's or remark's text, or a call's output
    command: str = ""
    read: str = ""  # the file, if the IDE's own tool read one
    edited: list[str] = field(default_factory=list)  # relative to the project
    open_items: list[str] | None = None  # the plan's open items, if this call changed the plan
    failed: bool = False
    user_said: list[str] = field(
        default_factory=list
    )  # answers to its question, or why it was refused


@dataclass
class Session:
    file: Path
    ide: str
    id: str
    cwd: str
    started: datetime
    lines: list[str]
    steps: list[Step]


def projects(corpus: Path) -> Iterator[tuple[str, list[Session]]]:
    """Each project's sessions, oldest first."""
    for project in sorted(path for path in corpus.iterdir() if path.is_dir()):
        files = sorted([*project.glob("claude-code/*.jsonl"), *project.glob("codex/*.jsonl")])
        yield project.name, sorted(filter(None, map(read, files)), key=lambda one: one.started)


def read(file: Path) -> Session | None:
    lines = file.read_text("utf-8", "replace").split("\n")
    entries = [_object(line) for line in lines]
    ide = file.parent.name
    head = next((e.get("payload", e) for e in entries if "cwd" in e.get("payload", e)), None)
    started = next((e["timestamp"] for e in entries if "timestamp" in e), None)
    if not head or not started or isinstance(head.get("source"), dict):  # a Codex subagent
        return None
    steps = list((_codex if ide == "codex" else _claude)(entries))
    for step in steps:
        step.read = step.read.removeprefix(head["cwd"] + "/")
        step.edited = [path.removeprefix(head["cwd"] + "/") for path in step.edited]
        step.edited = [path for path in step.edited if not path.startswith("/")]
    name = head.get("sessionId") or head.get("id") or file.stem
    return Session(file, ide, name, head["cwd"], datetime.fromisoformat(started), lines, steps)


def lay_out(box: Sandbox, session: Session, upto: int | None = None, recent: bool = False) -> Path:
    """Put a transcript, up to a line, where its IDE keeps it, as if made in the box's project."""
    text = "\n".join(session.lines[: None if upto is None else upto + 1]) + "\n"
    text = text.replace(session.cwd, str(box.project))
    stamp = re.compile(r'("timestamp": ?")(\d{4}-[^"]+Z)')
    if recent:  # its last line was written two minutes ago
        last = max(datetime.fromisoformat(found[1]) for found in stamp.findall(text))
        shift = datetime.now(UTC) - timedelta(minutes=2) - last

        def moved(match):
            time = (datetime.fromisoformat(match[2]) + shift).isoformat(timespec="milliseconds")
            return match[1] + time.replace("+00:00", "Z")

        text = stamp.sub(moved, text)
    if session.ide == "codex":
        name = f"rollout-{session.started:%Y-%m-%dT%H-%M-%S}-{session.id}.jsonl"
        file = box.home / ".codex" / "sessions" / f"{session.started:%Y/%m/%d}" / name
    else:
        folder = re.sub(r"[^A-Za-z0-9]", "-", str(box.project))
        file = box.home / ".claude" / "projects" / folder / f"{session.id}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return file


def _object(text: Any) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _claude(entries: list[dict[str, Any]]) -> Iterator[Step]:
    calls: dict[str, dict[str, Any]] = {}
    tasks: dict[str, str] = {}
    for line, entry in enumerate(entries):
        if entry.get("isSidechain") or entry.get("isMeta") or "message" not in entry:
            continue
        content = entry["message"].get("content") if isinstance(entry["message"], dict) else ""
        text = _text(content).strip()
        if text and entry["type"] == "assistant":
            yield Step("said", line, text)
        elif text and not text.startswith(MACHINE_MADE):
            yield Step("prompt", line, text)
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                calls[block["id"]] = block
            elif call := calls.pop(block.get("tool_use_id"), None):
                name, given = call["name"], call["input"]
                step = Step(
                    "call", line, _text(block.get("content")), failed=bool(block.get("is_error"))
                )
                if name == "AskUserQuestion":
                    step.user_said = re.findall(r'"="(.+?)"(?:, "|\.| |$)', step.text)
                elif step.failed and (why := REFUSAL.search(step.text)):
                    step.user_said = [why[1].partition("\n\nNote:")[0]]
                elif name == "Bash":
                    step.command = given.get("command", "")
                elif step.failed:
                    pass
                elif name == "Read":
                    step.read = given.get("file_path", "")
                elif name in ("Edit", "MultiEdit", "Write"):
                    step.edited = [given.get("file_path", "/")]
                elif name == "TodoWrite" and isinstance(given.get("todos"), list):
                    step.open_items = [
                        t["content"] for t in given["todos"] if t["status"] != "completed"
                    ]
                elif name == "TaskCreate" and (number := re.search(r"#(\d+)", step.text)):
                    tasks[number[1]] = given.get("subject", "")
                    step.open_items = list(tasks.values())
                elif name == "TaskUpdate" and given.get("status") in ("completed", "deleted"):
                    tasks.pop(str(given.get("taskId")), None)
                    step.open_items = list(tasks.values())
                yield step


def _codex(entries: list[dict[str, Any]]) -> Iterator[Step]:
    calls: dict[str, dict[str, Any]] = {}
    for line, entry in enumerate(entries):
        item = entry.get("payload") or {}
        kind = item.get("type", "")
        if kind == "message" and (text := _text(item.get("content")).strip()):
            if item["role"] == "assistant":
                yield Step("said", line, text)
            elif item["role"] == "user" and not text.startswith(MACHINE_MADE):
                yield Step("prompt", line, text)
        elif kind in ("function_call", "custom_tool_call"):
            calls[item["call_id"]] = item
        elif kind.endswith("_call_output") and (call := calls.pop(item.get("call_id"), None)):
            output, given = _text(item.get("output")), _object(call.get("arguments"))
            failed = re.search(
                r"(?:exited with code|Exit code:) [1-9]|^apply_patch verif", output[:300]
            )
            step = Step(
                "call", line, output.partition("Output:\n")[2] or output, failed=bool(failed)
            )
            if isinstance(command := given.get("cmd") or given.get("command"), str):
                step.command = command
            elif call["name"] == "apply_patch" and not failed:
                step.edited = re.findall(
                    r"(?m)^\*\*\* (?:Add|Update) File: (.+)", call.get("input", "")
                )
            elif call["name"] == "update_plan":
                step.open_items = [
                    s["step"] for s in given.get("plan", ()) if s["status"] != "completed"
                ]
            yield step
