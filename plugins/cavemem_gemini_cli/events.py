"""The Gemini CLI's hook payloads."""

import json
import re
from collections.abc import Iterator, Mapping

from cavemem.plugin import authors
from cavemem.plugin.events import (
    Action,
    ContextRules,
    Event,
    Payload,
    ToolCall,
    additional_context,
    inner,
    last_entries,
    loaded_later,
    outcome_of,
    string,
    text_of,
)

# Context from SessionStart is glued to a headless prompt, and `--resume` then loses that prompt.
CONTEXT = ContextRules(briefing=("BeforeAgent",), hints=("BeforeAgent", "AfterTool"))
_ESCAPING = "Above, &lt; and &gt; stand for angle brackets. In a command, type the brackets."
follow = loaded_later("cavemem_gemini_cli.transcripts", "read")
_TRAILERS = (
    "Exit Code: ",
    "Process Group PGID: ",
    "Signal: ",
    "Background PIDs: ",
    "Error: (none)",
)
NOT_TYPED = ("<session_context>", "System: Please continue.", "<state_snapshot>")

_ACTIONS: dict[str, Action] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "write_file": "write",
    "replace": "edit",
    "grep_search": "search",
    "glob": "search",
    "list_directory": "search",
    "write_todos": "plan",
    "ask_user": "question",
    "exit_plan_mode": "proposal",
}


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    # No payload has an id. A second delivery has the same time and content; a rerun does not.
    stamp = string(payload, "timestamp")
    base = Event("alive", string(payload, "session_id"), string(payload, "cwd"), id=stamp)
    base = base._replace(transcript=string(payload, "transcript_path"))
    match name:
        case "SessionStart":
            yield base._replace(kind="start")
        case "BeforeAgent":
            yield attributed(base._replace(kind="prompt", text=typed(string(payload, "prompt"))))
        case "AfterTool":
            result, arguments = inner(payload, "tool_response"), payload.get("tool_input")
            output = text_of(result.get("llmContent")) or string(result.get("error"), "message")
            event = after_tool(
                base, string(payload, "tool_name"), arguments, output, bool(result.get("error"))
            )
            yield event._replace(id=stamp and stamp + json.dumps(event.tool))
        case "AfterAgent":
            yield base._replace(kind="answer", text=_final_answer(payload))
        case "PreCompress":
            if payload.get("trigger") == "manual":  # `auto` precedes every request
                yield base._replace(kind="compact")
        case "SessionEnd":
            yield base._replace(kind="end")
        case _:
            raise ValueError(f"unknown event {name!r}")


def is_caller(payload: Payload, env: Mapping[str, str]) -> bool:
    return "timestamp" in payload and ".gemini" in string(payload, "transcript_path")


def encode(name: str, context: str) -> str:
    body, _, closing = context.rpartition("\n")
    if re.search("[<>]", re.sub("</?cavemem-memory>", "", context)):  # Gemini CLI escapes both
        context = f"{body}\n{_ESCAPING}\n{closing}"
    return additional_context(name, context) or "{}"  # given nothing, it would show stderr


def attributed(prompt: Event) -> Event:
    return authors.by_the_ide(prompt, NOT_TYPED)


def typed(prompt: str) -> str:
    if "<hook_context>" in prompt:
        return re.sub(r"(?s)<hook_context>.*?(?:</hook_context>|\Z)", "", prompt).strip()
    return prompt


def after_tool(base: Event, name: str, arguments: object, output: str, failed: bool) -> Event:
    if name == "update_topic":  # it is how the agent tells the user what it is doing
        text = string(arguments, "summary", "strategic_intent", "title")
        return base if base.agent else base._replace(kind="remark", text=text)
    if not name:
        return base
    output = (
        typed(output).replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "")
    )
    call = ToolCall(
        name, _ACTIONS.get(name, "other"), arguments, output, "failed" if failed else "ok"
    )
    if call.action == "shell" and not failed:
        call = _with_exit_code(call)
    elif call.action == "question" and not failed:
        call = _with_answers(call)
    elif call.action == "proposal" and not failed:
        call = _with_verdict(call)
    return base._replace(kind="tool", tool=call)


def _with_answers(call: ToolCall) -> ToolCall:
    given = inner({"output": call.output}, "output", "answers")
    questions = inner(call.arguments).get("questions")
    numbered = enumerate(questions if isinstance(questions, list) else [])
    answers = {string(asked, "question"): given.get(str(number)) for number, asked in numbered}
    return call._replace(arguments={"answers": answers})


def _with_verdict(call: ToolCall) -> ToolCall:
    """The call names the plan's file, and does not hold its text."""
    plan = f"The plan in {string(call.arguments, 'plan_path', 'plan_filename')}"
    call = call._replace(arguments={"plan": plan})
    if call.output.startswith("Plan approved"):
        return call
    feedback = call.output.partition("User feedback:")[2].partition("\n\nThe plan is stored")[0]
    return call._replace(output=feedback.strip(), outcome="declined")


def _with_exit_code(call: ToolCall) -> ToolCall:
    printed = call.output
    if printed.startswith("Command: "):  # older versions repeat it, with its folder
        printed = re.sub(r"(?s)\ACommand: .*?\nDirectory: [^\n]*\n(?:Stdout: )?", "", printed)
    lines = printed.removeprefix("Output: ").split("\n")
    trailer: dict[str, str] = {}
    while lines and lines[-1].startswith(_TRAILERS):
        label, _, value = lines.pop().partition(": ")
        trailer.setdefault(label, value)
    given, was_killed = (
        trailer.get("Exit Code", "0"),
        trailer.get("Signal", "0") not in ("0", "(none)"),
    )
    code = int(given) if given.isdecimal() and len(given) < 10 and not was_killed else None
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    return call._replace(output=output, outcome=outcome_of(code), exit_code=code or None)


def _final_answer(payload: Payload) -> str:
    """The payload joins all of the turn's remarks; the transcript has the last by itself."""
    whole = string(payload, "prompt_response").strip()
    for entry in last_entries(string(payload, "transcript_path"), '"type":"gemini"'):
        last = text_of(entry.get("content")).strip()
        if last and whole.endswith(last):
            return last
        break
    return "" if whole == "[no response text]" else whole
