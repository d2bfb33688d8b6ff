"""Claude Code's tool calls, as hooks and transcripts give them alike."""

import re

from cavemem.plugin.events import Action, ToolCall, inner, string, text_of

_ACTIONS: dict[str, Action] = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Grep": "search",
    "Glob": "search",
    "LS": "search",
    "Write": "write",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "TodoWrite": "plan",
    "ExitPlanMode": "proposal",
    "AskUserQuestion": "question",
}
_BOOKKEEPING = ("ToolSearch",)
_REFUSALS = ("The user doesn't want to", "Permission for this tool use was denied")
_DENIAL = r"(?s)Permission (?:to use \w+ .*has been denied|for this action (?:was|has been) denied)"
_STARTED = ("Command running in background", "Async agent launched")
_BEFORE_THE_USERS_WORDS = ("the user said:", "reason for the rejection:")


def tool_call(name: str, arguments: object, result: object, failed: bool) -> ToolCall | None:
    if not name or name in _BOOKKEEPING:
        return None
    call = ToolCall(name, _ACTIONS.get(name, "other"), arguments, text_of(result), "ok")
    if failed:
        return _failed(call)
    if name in ("TaskCreate", "TaskUpdate"):
        return _task_change(call, result)
    if call.action == "proposal":
        return call._replace(
            arguments={"plan": string(result, "plan") or string(arguments, "plan")}
        )
    if call.action == "question":
        answers = inner(result, "answers") or dict(re.findall(r'"([^"]+)"="([^"]*)"', call.output))
        return call._replace(arguments={"answers": answers})
    is_started = string(result, "backgroundTaskId") or inner(result).get("isAsync") is True
    if is_started or call.output.startswith(_STARTED):
        arguments = {**inner(arguments), "run_in_background": True}
        return call._replace(arguments=arguments, outcome="unknown")
    if inner(result).get("interrupted"):
        return call._replace(outcome="unknown")
    return call


def _failed(call: ToolCall) -> ToolCall:
    if call.output.removeprefix("Error: ").startswith(_REFUSALS):
        return call._replace(output=_users_words(call.output), outcome="declined")
    if re.match(_DENIAL, call.output.removeprefix("Error: ")):  # by a setting, not by the user
        return call._replace(output="", outcome="declined")
    if call.action == "shell" and call.output.startswith("<tool_use_error>"):  # it never ran
        return call._replace(action="other", outcome="failed")
    code = re.match(r"(?:Error: )?Exit code (\d{1,9})\n?", call.output)
    if code:
        return call._replace(
            output=call.output[code.end() :], outcome="failed", exit_code=int(code[1])
        )
    return call._replace(outcome="failed")


def _users_words(refusal: str) -> str:
    for marker in _BEFORE_THE_USERS_WORDS:
        words = (
            refusal.partition(marker)[2].partition("\n\nNote: The user's next message")[0].strip()
        )
        # The "Chat about this" button writes the reason itself.
        if words and not words.startswith("The user wants to clarify"):
            return words
    return ""


def _task_change(call: ToolCall, result: object) -> ToolCall:
    id_ = string(call.arguments, "taskId") or string(inner(result, "task"), "id")
    if not id_:
        id_ = "".join(re.findall(r"Task #(\d+)", call.output)[:1])
    status = "pending" if call.name == "TaskCreate" else string(call.arguments, "status")
    item = {"id": id_, "content": string(call.arguments, "subject"), "status": status}
    return call._replace(action="plan", arguments={"merge": True, "todos": [item]})
