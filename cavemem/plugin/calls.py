"""Helpers for making a `ToolCall`. Hooks use them, so they import nothing heavy."""

import re
from collections.abc import Mapping

from cavemem.plugin.events import Action, Outcome, ToolCall, inner, outcome_of, text_of

_MARKS = {"x": "completed", "X": "completed", " ": "pending", "": "pending", "~": "in_progress"}
# Without `search`, whose name and arguments are too common. Its result tells.
_OUR_TOOLS = {
    "timeline": "session_id around_id limit",
    "get_observations": "ids expand max_chars offset",
    "list_sessions": "limit since before all_projects",
    "remember": "text type topic files scope",
    "recall": "query limit",
    "forget": "id",
    "get_context": "limit tokens session_id",
    "summarize": "session_id summary next_steps",
    "review": "id action resolution",
    "add_observation": "type title narrative facts concepts files_read files_modified raw_context status",
    "review_observation": "id action",
    "delete_observation": "id",
}


def plain_call(
    actions: Mapping[str, Action], name: str, arguments: object, result: object, failed: bool
) -> ToolCall:
    """A call with the result's text as its output. `actions` says what each tool does, by name."""
    outcome: Outcome = "failed" if failed else "ok"
    return ToolCall(name, actions.get(name, "other"), arguments, text_of(result), outcome)


def with_exit_code(call: ToolCall, code: int | None) -> ToolCall:
    """A command's exit code decides its outcome. Without one, the call stays as it is."""
    if code is None:
        return call
    return call._replace(outcome=outcome_of(code), exit_code=code)


def with_printed_exit_code(call: ToolCall, pattern: str) -> ToolCall:
    """Take the exit code out of the output. The pattern's group is the code.

    Anchor the pattern to an end of the output, since a command can print the same words.
    """
    found = re.search(pattern, call.output)
    if not found:
        return call
    rest = call.output[: found.start()] + call.output[found.end() :]
    return with_exit_code(call._replace(output=rest), int(found[1]))


def checklist(text: str) -> dict[str, object]:
    """A plan's arguments, from lines such as `- [x] Read it` or `2. [in_progress] Fix it`."""
    items = re.findall(r"(?m)^[ \t]{0,20}(?:[-*]|\d{1,4}\.) \[([\w ~]{0,20})\] (.+)", text)
    return {"todos": [{"content": item, "status": _MARKS.get(mark, mark)} for mark, item in items]}


def is_our_tool(name: str, arguments: object) -> bool:
    """For an IDE that does not name a tool's server. Another server's tool may have one of our
    names, but rarely our arguments too."""
    parameters = _OUR_TOOLS.get(name)
    return parameters is not None and set(inner(arguments)) <= {"project", *parameters.split()}
