"""Taking cavemem's commands, and what they printed, out of a shell line that may run others too."""

import re
from collections.abc import Mapping

from cavemem.base import shell
from cavemem.ingest import arguments
from cavemem.plugin.events import ToolCall

# On a pipe, these print lines of JSON, a framed text, or a listing. So their output can be told.
_WITH_A_KNOWN_FORM = """auto-save blame edit export forget handoff load-context notes recall
    recover redact remember review search sessions show""".split()
_COMMANDS = [
    *_WITH_A_KNOWN_FORM,
    "continue",
    "distill",
    "tasks",
    "team",
]  # all that can take or print a record's text
_BEFORE_A_PROGRAM = r"^|[;&|(`]|\b(?:run|uvx|time|env|do|then) |\b(?:ssh|timeout) \S{1,200} "
_VARIABLES = r"(?:\w{1,50}=\S{0,200} ){0,5}"
_FOLDER = r"""(?:["'][^"'\n]{0,200}[/\\]|[^\s;&|(]{0,200}[/\\]|["'])?"""
_OUR_COMMAND = (
    rf"(?m)(?:{_BEFORE_A_PROGRAM})[ \t]{{0,9}}{_VARIABLES}{_FOLDER}"
    rf"cavemem(?:\.exe)?['\"]? +({'|'.join(_COMMANDS)})\b"
)
_GLUE = frozenset("cd pushd echo printf true export sleep for do done if then fi set".split())
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\dZ?"
_PRINT_JSON = ("edit", "export", "forget", "recall", "recover", "remember", "review")
_JSON_LINE = r'(?m)^\{".*\n?'
# A listing's entry, with the indented lines below it.
_ENTRY = (
    r"(?m)^(?:Nothing found\..*|Session  +Title .*"
    rf"|(?:#\d+ |\S.*  {_TIME}(?=  |$)).*(?:\n+  .*)*)\n?"
)
# What `show` prints has no end that could be told from the next program's output.
_SHOWN = r"(?m)^(?:#\d+  |(?:.*\n){0,2}Session \S+$)(?s:.*)"


def without_ours(call: ToolCall) -> ToolCall | None:
    line = arguments.command(call.arguments)
    if not re.search(_OUR_COMMAND, line):
        return call
    pipelines = _pipelines(shell.parse(line, ""))
    ours = [one for one in pipelines if any(re.search(_OUR_COMMAND, step.text) for step in one)]
    others = [step for one in pipelines if one not in ours for step in one]
    if not ours or all(step.program in _GLUE for step in others):
        return None
    rest = " ".join(_as_stored(one, is_ours=one in ours) for one in pipelines).rstrip("; ")
    given = call.arguments if isinstance(call.arguments, Mapping) else {}
    output = call.output
    for pipeline in ours:
        output = _without_output_of(pipeline, output)
    return call._replace(arguments={**given, "command": rest}, output=output)


def _pipelines(steps: list[shell.Simple]) -> list[list[shell.Simple]]:
    found: list[list[shell.Simple]] = []
    for step in steps:
        if found and found[-1][-1].then in ("|", "|&"):
            found[-1].append(step)
        else:
            found.append([step])
    return found


def _as_stored(pipeline: list[shell.Simple], is_ours: bool) -> str:
    """Our arguments, and what is piped into us, may be a note's text."""
    end = pipeline[-1].then
    end = f" {end}" if end in ("&&", "||", "&") else ";"
    if is_ours:
        return f"cavemem {_command_of(pipeline)} …{end}"
    return " | ".join(step.text for step in pipeline) + end


def _command_of(pipeline: list[shell.Simple]) -> str:
    matches = (re.search(_OUR_COMMAND, step.text) for step in pipeline)
    return next(match[1] for match in matches if match)


def _without_output_of(pipeline: list[shell.Simple], output: str) -> str:
    """If ours cannot be told from the rest, none of the output is kept."""
    *before, last = pipeline
    if last.program == "head" and before:  # it keeps the form
        last = before[-1]
    command = _command_of(pipeline)
    is_plain = re.search(_OUR_COMMAND, last.text) and not re.search(r"\$\(|`", last.text)
    if not is_plain or command not in _WITH_A_KNOWN_FORM:
        return ""
    if command in _PRINT_JSON or "json" in last.text:
        output = re.sub(_JSON_LINE, "", output)
    if command == "show":
        output = re.sub(_SHOWN, "", output)
    return re.sub(_ENTRY, "", output)
