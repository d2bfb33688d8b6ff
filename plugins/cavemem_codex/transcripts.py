"""Codex's transcripts: a `rollout-*.jsonl` for each session and subagent."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cavemem.plugin.events import Event, Payload, inner, integer, string, text_of
from cavemem.plugin.reading import (
    StrPath,
    entries,
    first_entry,
    parse_time,
    stop_reason,
)
from cavemem.plugin.turns import Speech
from cavemem_codex import imported, prompts, tools

_COPYING_MS = 1000  # a fork's copy of its parent's history is written at once
_SWITCHING = r"\b(?:git (?:switch|checkout)|gh pr checkout) "
_NOT_ITEMISED = ("update_plan", "request_user_input")
_MAX_POLLED = 200_000  # characters kept of a running process's output


class _Running(NamedTuple):
    use: Payload
    event: Event
    printed: str


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    reader = _Reader(path, start)
    for offset, entry in entries(path, start):
        if entry is None or not inner(entry, "payload"):
            yield None
        else:
            yield from reader.take(entry, offset)
    yield from reader.end_turn()


class _Reader:
    def __init__(self, path: StrPath, start: int) -> None:
        head = first_entry(path)
        meta = inner(head, "payload") if head.get("type") == "session_meta" else {}
        self._path = path
        self._base = _session(meta)
        self._own_id = string(meta, "id")
        # Newer versions list each finished item; older ones, raw calls and messages.
        self._is_itemised = meta.get("history_mode") == "paginated"
        self._copied_until = 0
        if meta.get("forked_from_id") and not start:
            self._copied_until = (parse_time(head.get("timestamp")) or 0) + _COPYING_MS
        self._in_turn = False
        self._original: imported.Original | None = None  # while its turns are another IDE's
        self._goal = ""
        self._speech = Speech()
        self._calls: dict[str, Payload] = {}
        self._running: dict[str, _Running] = {}  # by process

    def take(self, entry: Payload, offset: int) -> Iterator[Event | int]:
        payload, stamp = inner(entry, "payload"), string(entry, "timestamp")
        base, turn = self._base, string(payload, "turn_id")
        if not (base.session and base.cwd):  # the first line is broken, but later ones tell too
            session, cwd = string(payload, "thread_id"), string(payload, "cwd")
            self._base = base = base._replace(session=base.session or session, cwd=base.cwd or cwd)
        kind, item = string(payload, "type"), inner(payload, "item")
        if kind in ("token_count", "reasoning", "message", ""):
            return
        now = base._replace(ts=parse_time(stamp), id=turn or stamp)
        # Ids are ordered by time, so a later turn than the fork is its own.
        if (now.ts or 0) < self._copied_until and turn < self._own_id:
            yield now
            return
        self._copied_until = 0
        if kind == "item_completed":
            kind = string(item, "type")
        elif self._is_itemised and kind in ("user_message", "agent_message"):
            return
        if turn.startswith(imported.TURN):
            self._original = self._original or imported.original_of(self._path, self._own_id)
        elif turn and self._original:
            yield from self.end_turn()
            self._original = None
        if self._original:
            now = now._replace(copy_of=self._original.session)
            if self._original.exists or imported.is_bookkeeping(item or payload):
                yield now
                return
        for event in self._event(kind, item or payload, now, offset):
            yield event if isinstance(event, int) else self._on_its_branch(event)

    def _on_its_branch(self, event: Event) -> Event:
        """The transcript names only the branch on which the session began."""
        call = event.tool
        if call and call.action == "shell" and "Switched to " in call.output:
            command = string(call.arguments, "command")
            for branch in re.findall(r"(?m)^Switched to (?:a new )?branch '(.+)'$", call.output):
                if re.search(
                    _SWITCHING, command
                ):  # a test may print the same of its own repository
                    self._base = self._base._replace(branch=branch)
        return event._replace(branch=self._base.branch)

    def end_turn(self) -> Iterator[Event]:
        for running in self._running.values():
            yield _call_event(running.event, running.use, tools.Output(running.printed))
        self._running.clear()
        self._in_turn = False
        yield from self._speech.ends()

    def _event(self, kind: str, payload: Payload, now: Event, offset: int) -> Iterator[Event | int]:
        match kind:
            case "UserMessage" | "user_message":
                yield from self._request(
                    now, text_of(payload.get("content") or payload.get("message")), offset
                )
            case "AgentMessage" | "agent_message" | "Plan":
                text = text_of(
                    payload.get("content") or payload.get("message") or payload.get("text")
                )
                yield from self._speech.says(now._replace(text=text))
                if payload.get("phase") == "commentary":
                    yield from self._speech.goes_on()
                elif payload.get("phase") == "final_answer":
                    yield from self.end_turn()
            case "function_call" | "custom_tool_call":
                yield from self._speech.goes_on()
                if not self._is_itemised or payload.get("name") in _NOT_ITEMISED:
                    self._calls[string(payload, "call_id")] = payload
            case "function_call_output" | "custom_tool_call_output":
                yield from self._output(now._replace(id=string(payload, "call_id")), payload)
            case "exec_command_end":
                yield from self._exited(now, payload)
            case "thread_goal_updated":
                yield from self._new_goal(now, string(inner(payload, "goal"), "objective"))
            case "turn_aborted":
                yield from self._stop(now, "interrupted")
            case "error" | "task_complete":
                error = string(payload, "message") or string(payload.get("error"), "message")
                yield from self._stop(now, stop_reason(error)) if error else self.end_turn()
            case "thread_rolled_back":
                yield now._replace(kind="rewind", since=_rolled_back_to(self._path, offset))
            case _:
                call = tools.finished_item(payload, now.cwd)
                if call:
                    yield from self._speech.goes_on()
                    yield now._replace(kind="tool", tool=call, id=string(payload, "id"))

    def _request(self, now: Event, text: str, offset: int) -> Iterator[Event | int]:
        yield from self._speech.ends()
        if now.agent:
            return
        if not self._in_turn:
            yield offset
        self._in_turn = True
        yield prompts.request(now._replace(text=text))

    def _new_goal(self, now: Event, objective: str) -> Iterator[Event]:
        """No hook reports it, and each change of its status repeats it."""
        if objective != self._goal and not (
            now.agent or _is_the_agents_goal(self._path, objective)
        ):
            yield from self._speech.ends()
            yield now._replace(kind="prompt", id="goal", text=objective, author="user")
        self._goal = objective

    def _stop(self, now: Event, reason: str) -> Iterator[Event]:
        yield from self._speech.goes_on()
        yield from self.end_turn()
        yield now._replace(kind="stop", text=reason)

    def _output(self, now: Event, result: Payload) -> Iterator[Event]:
        """A long command is polled with `write_stdin`. It is one call, and ends when it exits."""
        use, output = self._calls.pop(now.id, None), tools.unwrapped(result)
        if use and use.get("name") == "write_stdin":
            yield now
            running = self._running.pop(str(inner(use, "arguments").get("session_id")), None)
            if running is None:
                return
            use, now = running.use, running.event._replace(ts=now.ts)
            output = output._replace(text=running.printed + output.text)
        if use and output.process:
            self._running[output.process] = _Running(use, now, output.text[-_MAX_POLLED:])
            yield now
        elif use:
            yield _call_event(now, use, output)

    def _exited(self, now: Event, payload: Payload) -> Iterator[Event]:
        running = self._running.pop(string(payload, "process_id"), None)
        if running:
            printed = string(payload, "aggregated_output") or running.printed
            output = tools.Output(printed, integer(payload, "exit_code"))
            yield _call_event(running.event._replace(ts=now.ts), running.use, output)


def _session(meta: Payload) -> Event:
    own, git = string(meta, "id"), inner(meta, "git")
    base = Event("alive", string(meta, "session_id") or own, string(meta, "cwd"))
    base = base._replace(branch=string(git, "branch"), remote=string(git, "repository_url"))
    source = meta.get("source")
    if not isinstance(source, dict):
        return base
    parent = string(meta, "session_id", "parent_thread_id")
    parent = parent or string(inner(source, "subagent", "thread_spawn"), "parent_thread_id")
    return base._replace(session=parent or own, agent="subagent", thread=own)


def _is_the_agents_goal(path: StrPath, objective: str) -> bool:
    calls = (
        inner(entry, "payload", "arguments") for _, entry in entries(path, holding="create_goal")
    )
    return any(string(arguments, "objective") == objective for arguments in calls)


def _call_event(now: Event, use: Payload, output: tools.Output) -> Event:
    folder = os.path.join(now.cwd, string(inner(use, "arguments"), "workdir"))
    call = tools.raw_call(use, output)
    return now._replace(
        kind="tool", tool=call, cwd=folder.rstrip("/\\") or now.cwd, launch_folder=now.cwd
    )


def _rolled_back_to(path: StrPath, until: int) -> int | None:
    """The time of the first prompt that the rollback at this offset takes back."""
    standing: list[int | None] = []
    since = None
    for offset, entry in entries(path):
        payload = inner(entry, "payload")
        if offset > until:
            break
        if entry and (
            payload.get("type") == "user_message"
            or inner(payload, "item").get("type") == "UserMessage"
        ):
            standing.append(parse_time(entry.get("timestamp")))
        elif payload.get("type") == "thread_rolled_back":
            kept = max(0, len(standing) - (integer(payload, "num_turns") or 0))
            since = standing[kept] if kept < len(standing) else None
            del standing[kept:]
    return since
