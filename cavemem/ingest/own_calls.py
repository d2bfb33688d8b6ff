"""Leaving out an agent's use of memory itself.

Storing such a call would copy old records, out of reach of `forget`.
"""

import re

from cavemem.ingest import arguments
from cavemem.plugin.events import ToolCall, inner, string

_TOOLS = ("cavemem", "pensieve_")
# For an IDE that does not name a tool's server. Other servers return lists under these keys too.
_RESULT_STARTS = ('{"hits":[', '{"records":[', '{"id":"mem_')
_RESULT = (
    r'\{"hits":\[\]|\{"id":"mem_\d+"'
    r'|\{"(?:hits|records)":\[\{"id":(?:\d+|"mem_\d+"),[^{}]{0,200}?"ts":"'
)
_SAVING = r"remember|add_observation"


def without_ours(call: ToolCall) -> ToolCall | None:
    """The rest of the call, or None if it is all cavemem's."""
    if call.action == "shell":
        if "cavemem" not in arguments.command(call.arguments):
            return call
        from cavemem.ingest import own_commands

        return own_commands.without_ours(call)
    if any(name in call.name.lower() for name in _TOOLS):
        return None
    if call.output.startswith(_RESULT_STARTS) and re.match(_RESULT, call.output):
        return None
    return call


def saved_note(call: ToolCall) -> str:
    """The id of the note that the call saved, if it saved one."""
    what = arguments.command(call.arguments) if call.action == "shell" else call.name
    saved = re.search(r'\{\s*"id":\s*"(mem_\d+)"', call.output)
    if saved and re.search(_SAVING, what) and without_ours(call) != call:
        return saved[1]
    return ""


def task_asked_for(call: ToolCall) -> str:
    """The id of the task whose hand-off the call fetched, if it fetched one."""
    if call.name.endswith("get_context"):
        return string(call.arguments, "task") or string(inner(call.arguments, "arguments"), "task")
    command = arguments.command(call.arguments) if call.action == "shell" else ""
    found = "cavemem" in command and re.search(r"cavemem\S* handoff (t\d+)", command)
    return found[1] if found else ""
