"""Saying what a tool call did, in place of its raw payload."""

import re
from typing import Any

from cavemem.base.project import relative_name
from cavemem.base.text import head_and_tail, without_colour
from cavemem.capture import arguments
from cavemem.context import frame
from cavemem.plugin.events import ToolCall
from cavemem.privacy.gate import Gate
from cavemem.privacy.spans import drop_private

MAX_OUTPUT = 8000
MAX_INPUT = 2000
_SCANNED = 1_000_000
_MAX_FILES = 50
_OWN_RESULTS = ('{"hits":[{"id":', '{"hits":[]', '{"records":[{"id":', '{"id":"mem_')
_OWN_COMMAND = (
    r"(?m)(?:^|[;&|(]|\brun )[ \t]{0,9}[^\s;&|(]{0,200}?cavemem['\"]? +"
    r"(?:search|recall|recover|remember|forget|review|load-context|auto-save)\b"
)


def is_ours(call: ToolCall) -> bool:
    """A use of memory itself: storing it would echo old records, and outlive forgetting them."""
    if call.action == "shell":
        line = arguments.command(call.arguments)
        return "cavemem" in line and re.search(_OWN_COMMAND, line) is not None
    return any(
        name in call.name.lower() for name in ("cavemem", "pensieve_")
    ) or call.output.startswith(_OWN_RESULTS)


def describe(call: ToolCall, cwd: str, worktree: str, gate: Gate) -> tuple[str, dict[str, Any]]:
    """The record's text and fields. Text passes the gate before it is cut."""
    paths = arguments.files(call.arguments)
    shown = [relative_name(path, cwd, worktree) for path in paths[:_MAX_FILES]]
    fields: dict[str, Any] = {"tool": call.name, "action": call.action, "outcome": call.outcome}
    if call.exit_code is not None:
        fields["exit_code"] = call.exit_code
    if shown and call.action in ("read", "write", "edit"):
        fields["files"] = shown
    if hidden := _excluded(call, paths, cwd, gate):
        names = ", ".join(relative_name(path, cwd, worktree) for path in hidden[:5])
        return f"{call.name} on {names} [excluded: not stored]", fields

    # Only the ends are kept, and no secret is as long as the margin that this leaves around them.
    output = head_and_tail(drop_private(call.output), _SCANNED)
    if call.action == "shell":
        line = gate.text(arguments.command(call.arguments)).strip()
        fields["command"] = line[:300]
        head = "$ " + head_and_tail(line, MAX_INPUT)
    elif call.action in ("write", "edit"):
        change = head_and_tail(gate.text(arguments.change(call.arguments)), MAX_INPUT)
        head = gate.text(f"{call.action.title()} {', '.join(shown)}") + f"\n{change}".rstrip()
        output = output if call.outcome == "failed" else ""  # else it only repeats the file
    elif call.action == "plan":
        steps = [
            (gate.text(text)[:200], is_open) for text, is_open in arguments.steps(call.arguments)
        ]
        fields["open"] = [text for text, is_open in steps if is_open][:20]
        listed = "".join(f"\n[{' ' if is_open else 'x'}] {text}" for text, is_open in steps)
        head, output = head_and_tail("Plan" + listed, MAX_INPUT), ""
    elif call.action == "read" and shown:
        head = gate.text(f"Read {', '.join(shown)}")
    else:
        given = arguments.as_text(gate.data(call.arguments))
        head = head_and_tail(gate.text(f"{call.name} {given}").strip(), MAX_INPUT)

    if call.outcome == "failed":
        head += "\n[failed" + (f", exit {call.exit_code}]" if call.exit_code else "]")
    elif call.outcome == "declined":
        head += "\n[declined by the user]"
    output = gate.text(frame.strip(without_colour(output)))
    output = head_and_tail(gate.exclusions.filter_output(output, cwd), MAX_OUTPUT)
    if not output.strip():
        return head, fields
    if call.action == "shell" and call.outcome in ("failed", "unknown"):
        from cavemem.capture.error_signature import signature  # its patterns are slow to compile

        if found := signature(output, worktree, certain=call.outcome == "failed"):
            fields["error"] = found
    return f"{head}\n{output}", fields | {"output_at": len(head) + 1}


def _excluded(call: ToolCall, paths: list[str], cwd: str, gate: Gate) -> list[str]:
    hidden = [path for path in paths if gate.exclusions.covers(path, cwd)]
    if call.action == "shell":
        hidden += gate.exclusions.named_in(arguments.command(call.arguments), cwd)
    elif call.action != "plan" and not (paths and call.action in ("read", "write", "edit")):
        hidden += gate.exclusions.named_in(arguments.as_text(call.arguments), cwd)
    return hidden
