"""The Copilot CLI's tool calls, as hooks and transcripts give them alike."""

import os
import re
import sqlite3
from contextlib import closing

from cavemem.plugin.events import Action, ToolCall, outcome_of, string

_ACTIONS: dict[str, Action] = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "read": "read",
    "grep": "search",
    "rg": "search",
    "glob": "search",
    "create": "write",
    "write": "write",
    "edit": "edit",
    "apply_patch": "edit",
}
_BOOKKEEPING = ("report_intent",)
_MAX_TODOS = 100


def tool_call(name: str, arguments: object, output: str, failed: bool) -> ToolCall | None:
    if not name or name in _BOOKKEEPING:
        return None
    # In a transcript, what hooks replied follows the output.
    output = output.partition(f'Tool "{name}" succeeded. Additional guidance from postToolUse')[
        0
    ].rstrip()
    call = ToolCall(name, _ACTIONS.get(name.lower(), "other"), arguments, output, "ok")
    if name == "exit_plan_mode":
        call = call._replace(
            action="proposal", arguments={"plan": string(arguments, "plan", "summary")}
        )
    # What a tool that succeeded gives back may be any text, such as a file's.
    is_refusal = failed and output.startswith("The user rejected")
    if is_refusal or (call.action == "proposal" and output.startswith("Plan not approved")):
        return call._replace(output=output.partition("feedback:")[2].strip(), outcome="declined")
    if failed:
        return call._replace(outcome="failed")
    if name == "ask_user":
        said = re.sub(r"^User (?:responded|selected): ", "", output)
        return call._replace(
            action="question",
            arguments={"answers": {string(arguments, "question", "message"): said}},
        )
    if call.action != "shell":
        return call
    printed, _, last = output.rpartition("\n")
    status = re.fullmatch(r"<.*exit code (\d{1,9})>", last[:200])
    if status:
        return call._replace(
            output=printed, outcome=outcome_of(int(status[1])), exit_code=int(status[1])
        )
    return call._replace(outcome="unknown")


def changes_todos(call: ToolCall) -> bool:
    query = string(call.arguments, "query").lower()
    is_write = any(verb in query for verb in ("insert ", "update ", "delete "))
    return call.name == "sql" and call.outcome == "ok" and is_write and "todos" in query


def todo_list(transcript: str) -> ToolCall | None:
    """The agent keeps its to-dos with SQL, in a database beside the transcript."""
    database = os.path.join(os.path.dirname(transcript), "session.db")
    if not os.path.isfile(database):
        return None
    try:
        with closing(sqlite3.connect(database, timeout=0.1)) as db:
            rows = db.execute("SELECT id, title, status FROM todos ORDER BY rowid").fetchmany(
                _MAX_TODOS
            )
    except sqlite3.Error:
        return None
    todos = [{"id": id_, "content": title, "status": status} for id_, title, status in rows]
    return ToolCall("sql", "plan", {"todos": todos}, outcome="ok")
