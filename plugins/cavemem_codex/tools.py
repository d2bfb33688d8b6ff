"""Codex's tool calls: finished items in newer transcripts, raw calls and outputs in older ones."""

import os
import re
import shlex
from typing import NamedTuple

from cavemem.plugin.events import Payload, ToolCall, inner, integer, outcome_of, string, text_of
from cavemem.plugin.reading import folder_of_uri, listed

SHELLS = ("shell", "shell_command", "exec_command", "local_shell")
_VERBS = {"add": "Add", "update": "Update", "delete": "Delete"}
_HEADERS = (
    "Command:",
    "Chunk ID:",
    "Wall time:",
    "Exit code:",
    "Process exited",
    "Process running",
)
_ABORTED = r"(?m)^aborted by user(?: after [\d.]+s)?\s*\Z"
_NOT_RUN = ("exec_command failed", "apply_patch verification failed", "execution error", "failed ")


class Output(NamedTuple):
    text: str
    exit_code: int | None = None
    process: str = ""  # its id, while it is still running


def unwrapped(result: Payload) -> Output:
    """Without the header or the JSON that Codex puts around what a program printed."""
    document = inner(result, "output")
    if "metadata" in document:
        return Output(
            text_of(document.get("output")), integer(inner(document, "metadata"), "exit_code")
        )
    text = text_of(result.get("output"))
    header, found, printed = text.partition("\nOutput:")
    if not found or not header.startswith(_HEADERS):
        return Output(text)
    codes = re.findall(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$", header)
    running = re.findall(r"(?m)^Process running with session ID (\d+)$", header)
    return Output(
        printed.removeprefix("\n"), int(codes[-1]) if codes else None, "".join(running[-1:])
    )


def raw_call(use: Payload, output: Output) -> ToolCall:
    name, given = string(use, "name"), inner(use, "arguments")
    call = ToolCall(
        name, "other", given or use.get("input"), output.text, outcome_of(output.exit_code)
    )
    if name in SHELLS:
        line = _command(given.get("command") or given.get("cmd"))
        call = ToolCall(
            "Bash", "shell", {"command": line}, output.text, call.outcome, output.exit_code
        )
    elif name == "apply_patch":
        call = call._replace(
            action="edit", outcome="ok" if output.text.startswith("Success") else call.outcome
        )
    elif name == "update_plan":
        return call._replace(action="plan", outcome="ok")
    elif name == "request_user_input":
        return question(given, output.text)
    if output.exit_code is None and re.search(_ABORTED, output.text[-200:]):
        return call._replace(output="", outcome="declined")
    needs_approval = call.action in ("shell", "edit")  # another tool's output may say anything
    if (
        needs_approval
        and not output.process
        and call.outcome == "unknown"
        and "rejected by user" in output.text[:2000]
    ):
        return call._replace(output="", outcome="declined")
    if output.exit_code is None and output.text.startswith(_NOT_RUN):
        return call._replace(outcome="failed")
    return call


def question(arguments: Payload, output: str) -> ToolCall:
    given = inner({"output": output}, "output", "answers")
    answers = {}
    for asked in listed(arguments.get("questions")):
        answers[string(asked, "question")] = text_of(
            inner(given, string(asked, "id")).get("answers")
        )
    return ToolCall("request_user_input", "question", {"answers": answers}, outcome="ok")


def finished_item(item: Payload, cwd: str) -> ToolCall | None:
    match item.get("type"):
        case "CommandExecution":
            code, folder = integer(item, "exit_code"), folder_of_uri(string(item, "cwd"))
            arguments = {"command": _command(item.get("command")), "cwd": folder}
            call = ToolCall(
                "Bash",
                "shell",
                arguments,
                string(item, "aggregated_output"),
                outcome_of(code),
                code,
            )
        case "FileChange":
            call = ToolCall(
                "apply_patch", "edit", {"command": _patch(item, cwd)}, string(item, "stderr")
            )
        case "McpToolCall":
            name = f"mcp__{string(item, 'server')}__{string(item, 'tool')}".replace("-", "_")
            call = ToolCall(
                name,
                "other",
                item.get("arguments"),
                text_of(item.get("result") or item.get("error")),
            )
        case _:
            return None
    if item.get("status") == "declined":
        return call._replace(output="", outcome="declined", exit_code=None)
    if call.action == "shell":
        return call
    return call._replace(outcome="ok" if item.get("status") == "completed" else "failed")


def _patch(item: Payload, cwd: str) -> str:
    patch = "*** Begin Patch\n"
    for path, change in inner(item, "changes").items():
        added = "".join(f"+{line}\n" for line in string(change, "content").splitlines())
        verb = _VERBS.get(string(change, "type"), "Update")
        patch += f"*** {verb} File: {path.removeprefix(cwd + os.sep)}\n"
        patch += added if verb == "Add" else string(change, "unified_diff")
    return patch


def _command(argv: object) -> str:
    if isinstance(argv, str):
        return argv
    words = list(map(str, listed(argv)))
    if len(words) >= 3 and words[-2].lower() in ("-lc", "-c", "-command"):
        return words[-1]
    return shlex.join(words)
