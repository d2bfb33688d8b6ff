"""The neutral events into which an adapter turns its IDE's payloads.

This module runs in every hook, as does an adapter's own `events` module: both import light
standard modules only. An `events` module defines

    def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterable[Event]
    def encode(name: str, context: str) -> str    # `context` is empty when there is nothing to say
    CONTEXT: ContextRules

where `name` is the IDE's own name for the event, as given on the hook's command line. It may
also define

    def is_caller(payload: Payload, env: Mapping[str, str]) -> bool   # see OtherIde
    def follow(path: str, start: int)    # reads a live transcript, like `Transcript.of_growing_file`
    def follow_rows(path: str, session: str, start: int)    # the same, for a SQLite database
    def attributed(prompt: Event) -> Event    # gives a prompt its author, going by its text alone
    UNREPORTED: tuple[Kind, ...]    # "prompt", "tool" or "answer", if only the transcript has all
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

Payload = Mapping[str, Any]
Kind = Literal[
    "start",
    "prompt",
    "tool",
    "answer",
    "checkpoint",
    "compact",
    "summary",
    "end",
    "alive",
    "remark",
    "stop",
    "rewind",
]
Author = Literal["user", "ide", "agent", "subagent", "tool", "program"]
Outcome = Literal["ok", "failed", "declined", "unknown"]
Action = Literal[
    "shell", "read", "search", "write", "edit", "plan", "other", "proposal", "question"
]

_MAPPINGS = (dict, Mapping)  # the first is ten times quicker to test for
HASHED_FOLDER = "sha256:"  # starts a `cwd` that a transcript gives only as a digest
ANOTHER_SESSION = "?"  # as `copy_of`, if the transcript does not say which
CONTINUE_VARIABLE = "CAVEMEM_CONTINUE"  # `cavemem continue` names the session in it


class ToolCall(NamedTuple):
    """`arguments` are the tool's own. The usual names are understood: `command`, `file_path`,
    `filePath`, `path`, `content`, `old_string`, `new_string`, `todos`, and patches.

    A `plan` with `merge` changes only the to-dos with the given ids. A `proposal` has the Markdown
    as `plan`, and a `question` has `answers`, by question. If the user `declined` a call, the
    output is what they said.
    """

    name: str
    action: Action = "other"
    arguments: Any = None
    output: str = ""
    outcome: Outcome = "unknown"
    exit_code: int | None = None


class Event(NamedTuple):
    """`checkpoint` says that compaction is about to start, and `compact` that the model's context
    was reset. `alive` says only that the session goes on.

    A `remark` is what the agent says between tool calls. A `stop` ends a turn without an answer,
    and its text is `usage limit`, `interrupted` or `error`. A `rewind` takes back all since `since`.
    On other events, `since` is the earliest time at which they may have happened, if `ts` is a guess.
    It is 0 if nothing is known.

    A `prompt` is whatever came in the user's turn, and `author` says who wrote it. Only the user's
    can become a request, a title or a rule. If the author is another `program`, which runs the IDE
    in the background for its own ends, the whole session is left out. See `cavemem.plugin.authors`.
    """

    kind: Kind
    session: str
    cwd: str
    launch_folder: str = ""  # where the IDE was started, if `cwd` can wander from there
    text: str = ""  # of a prompt, an answer or a summary
    tool: ToolCall | None = None
    id: str = ""  # tells this event from others of its kind in the session, in every delivery
    agent: str = ""  # the subagent's type, if it was one that acted
    ts: int | None = None  # epoch milliseconds; now, if unknown
    transcript: str = ""  # the session's file, for the module's `follow`
    branch: str = ""  # these three are known only to transcripts
    remote: str = ""
    thread: str = ""  # a subagent's own id, if it has a transcript of its own
    since: int | None = None
    roots: tuple[str, ...] = ()  # all folders of the workspace, if it can have several
    may_be_subagent: bool = False  # `session` may be a subagent's, whose parent is not named
    author: Author | None = None  # if it is left out, the kind and the text's usual marks decide
    wrapped: str = ""  # the prompt as the IDE gave it, if `text` is only the typed part of that
    copy_of: str = ""  # the session in which it happened, if this one has only inherited it
    former_id: str = ""  # under which an earlier version of the adapter stored the session


class ContextRules(NamedTuple):
    """Where an IDE takes context, by its own event names."""

    briefing: tuple[str, ...] = ()  # the first of these in a session, or after compaction, briefs
    hints: tuple[str, ...] = ()  # prompt and tool events, whose reply reaches the model
    max_bytes: int = 10_000
    with_prompts: bool = True  # False if no prompt event is sure to come, and to carry context
    is_late: bool = False  # the briefing is not yet in the model's first request
    is_fleeting: bool = False  # the model has the context for one request only
    may_lose_start: bool = False  # so a hand-off does not rely on what the briefing said


class OtherIde(Exception):
    """Raised by `decode` when another program, reading this IDE's config, has called the hook.

    If `ide` is empty, cavemem asks every adapter's `is_caller`.
    """

    def __init__(self, ide: str, name: str) -> None:
        super().__init__(ide, name)
        self.ide = ide
        self.name = name


def string(payload: Any, *names: str) -> str:
    """The first of these fields that holds text."""
    if isinstance(payload, _MAPPINGS):
        for name in names:
            if isinstance(value := payload.get(name), str) and value:
                return value
    return ""


def text_of(result: Any) -> str:
    """The readable part of a tool's result: a string, content blocks, or an object around them."""
    if result is None or isinstance(result, str):
        return result or ""
    if isinstance(result, list):
        return "\n".join(filter(None, map(text_of, result)))
    if isinstance(result, Mapping):
        if result.get("type") in ("image", "audio", "document", "pdf") or "inlineData" in result:
            return ""
        if "stdout" in result or "stderr" in result:
            return text_of([result.get("stdout"), result.get("stderr")])
        for name in ("text", "content", "output", "result", "file", "filenames"):
            if result.get(name):
                return text_of(result[name])
    return json.dumps(result, ensure_ascii=False) if result not in ({}, []) else ""


def additional_context(name: str, context: str) -> str:
    """The reply that Claude Code introduced, and that several IDEs take."""
    reply = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
    return json.dumps(reply) if context else ""


def usual_event(
    name: str, payload: Payload, tool_call: Callable[[str, Any, Any, bool], ToolCall | None]
) -> Event:
    """Read the payload that most IDEs share, with its fields in snake_case or camelCase.

    `tool_call` takes the tool's name, arguments and result, and whether it failed. It returns None
    for a call that is not worth keeping. Raises ValueError for an unknown event.
    """
    event = Event(
        "alive",
        string(payload, "session_id", "sessionId"),
        string(payload, "cwd"),
        id=string(payload, "prompt_id", "promptId", "turn_id", "timestamp"),
        agent=string(payload, "agent_type") if "agent_id" in payload else "",
        transcript=string(payload, "transcript_path", "transcriptPath"),
    )
    match name:
        case "SessionStart":
            return event._replace(kind="compact" if payload.get("source") == "compact" else "start")
        case "UserPromptSubmit":
            prompt = payload.get("prompt")
            text = text_of(prompt) if isinstance(prompt, list) else string(payload, "prompt")
            return event._replace(kind="prompt", text=text)
        case "PostToolUse" | "PostToolUseFailure":
            failed = name == "PostToolUseFailure"
            tool = string(payload, "tool_name", "toolName")
            arguments = _first(payload, "tool_input", "toolInput")
            result = _first(payload, "tool_response", "tool_output", "toolResult")
            if failed:
                result = payload.get("error") or result
            call = tool_call(tool, arguments, result, failed) if tool else None
            id_ = string(payload, "tool_use_id", "tool_call_id", "toolUseId")
            return event._replace(kind="tool", tool=call, id=id_) if call else event
        case "Stop" | "SubagentStop":
            answer = string(payload, "last_assistant_message", "lastAssistantMessage")
            return event._replace(kind="answer", text=answer)
        case "PreCompact":
            return event._replace(kind="checkpoint")
        case "PostCompact":
            return event._replace(kind="summary", text=string(payload, "compact_summary"))
        case "SessionEnd":
            return event._replace(kind="end")
        case "SubagentStart" | "StopFailure":
            return event
    raise ValueError(f"unknown event {name!r}")


def _first(payload: Payload, *names: str) -> Any:
    return next((payload[name] for name in names if name in payload), None)


def loaded_later(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported at its first call. Most hooks need no transcript reader."""
    return lambda *arguments: getattr(__import__(module, fromlist=["*"]), function)(*arguments)


def approved_plan(plan: str) -> ToolCall:
    """For a plan that the IDE sends in place of a prompt, once the user has approved it."""
    return ToolCall("ExitPlanMode", "proposal", {"plan": plan.strip()}, outcome="ok")


def outcome_of(exit_code: int | None) -> Outcome:
    return "unknown" if exit_code is None else "failed" if exit_code else "ok"


def last_entries(transcript: str, holding: str) -> Iterator[dict[str, Any]]:
    """The objects near the end of a JSON lines file that hold some text, the last first.

    For what a payload leaves out. A missing file or a torn line is no error.
    """
    try:
        if not (holding and os.path.isfile(transcript)):
            return
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 21)))
            tail = file.read()
    except OSError:
        return
    end = len(tail)
    while (at := tail.rfind(holding.encode("utf-8", "replace"), 0, end)) >= 0:
        end = tail.rfind(b"\n", 0, at) + 1
        try:
            entry = json.loads(tail[end:].partition(b"\n")[0])
        except ValueError:
            continue
        if isinstance(entry, dict):
            yield entry


def inner(payload: Any, *names: str) -> Payload:
    """The object under these nested names, or an empty one. It may be written as JSON text."""
    for name in names:
        payload = payload.get(name) if isinstance(payload, _MAPPINGS) else None
        if isinstance(payload, str) and payload.startswith("{"):
            try:
                payload = json.loads(payload)
            except ValueError:
                break
    return payload if isinstance(payload, _MAPPINGS) else {}


def integer(payload: Payload, name: str) -> int | None:
    value = payload.get(name)
    return value if type(value) is int else None
