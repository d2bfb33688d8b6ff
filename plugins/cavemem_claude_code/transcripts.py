"""Claude Code's transcripts: JSON lines under `projects/`, a file for each session and subagent."""

import os
import time
from collections.abc import Iterator
from typing import Any

from cavemem.plugin.events import ANOTHER_SESSION, Event, Payload, inner, string, text_of
from cavemem.plugin.reading import StrPath, entries, parse_time, stop_reason
from cavemem.plugin.turns import Speech
from cavemem.plugin.turns import texts as texts_in
from cavemem_claude_code import events, local_commands, tools
from cavemem_claude_code.prompt_queue import PromptQueue

_NOT_TYPED = (
    "[Request interrupted",
    "Caveat: The messages below",
    "Unknown skill:",
    "Unknown slash command:",
)
_AT_REST_SECONDS = 2


def follow(path: str, start: int) -> Iterator[Event | int | None]:
    return read(path, start, at_rest=time.time() - os.path.getmtime(path) > _AT_REST_SECONDS)


def read(path: StrPath, start: int = 0, at_rest: bool = True) -> Iterator[Event | int | None]:
    """Unless the session is `at_rest`, prompts that still wait will come through its hooks."""
    reader = _Reader(path, start)
    for offset, entry in entries(path, start):
        if entry is None or not isinstance(entry.get("type"), str):
            yield None
        else:
            yield from reader.take(entry, offset)
    yield from reader.end_turn()
    if at_rest:
        yield from reader.queue.undelivered()


class _Reader:
    def __init__(self, path: StrPath, start: int) -> None:
        self._path = path
        self._launch = _launch_folder(path) if start else ""
        self._base: Event | None = None
        self._turn = ""
        self._speech = Speech()
        self._calls: dict[str, Payload] = {}  # that await their results
        self._chain: set[str] = set()  # the ids of the entries since the last prompt
        self._typed_command = ""  # with `!`
        self._primer = True  # a subagent that was asked nothing, or only "Warmup", fills a cache
        self._own_from = 0 if start else _end_of_copies(path)
        self._awaits_expansion = False  # of the slash command that was just typed
        self.queue = PromptQueue()

    def take(self, entry: Payload, offset: int) -> Iterator[Event | int | None]:
        if entry["type"] in ("user", "assistant"):
            yield from self._message(entry, offset)
        elif self._base and not entry.get("isSidechain"):
            copy_of = self._base.copy_of if offset < self._own_from else ""
            yield from self.queue.take(
                entry, self._base._replace(agent="", thread="", copy_of=copy_of)
            )
        self._chain.add(string(entry, "uuid"))

    def end_turn(self) -> Iterator[Event]:
        for answer in self._speech.ends():
            if not (answer.agent and self._primer):
                yield answer

    def _message(self, entry: Payload, offset: int) -> Iterator[Event | int | None]:
        content = inner(entry, "message").get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        ts, cwd = parse_time(entry.get("timestamp")), string(entry, "cwd") or self._launch
        if ts is None or not cwd or not isinstance(blocks, list):
            yield None
            return
        self._launch = self._launch or cwd
        session = string(entry, "sessionId") or os.path.basename(self._path).removesuffix(".jsonl")
        branch = string(entry, "gitBranch").removesuffix("HEAD")  # which means that it is detached
        base = Event("alive", session, cwd, self._launch, ts=ts, branch=branch)
        if entry.get("isSidechain"):
            base = base._replace(agent="subagent", thread=string(entry, "agentId") or session)
        if offset < self._own_from or "forkedFrom" in entry:
            base = base._replace(copy_of=ANOTHER_SESSION)
        if events.is_an_observers(cwd):
            base = base._replace(author="program")
        self._base = base
        texts = [string(block, "text") for block in blocks if string(block, "type") == "text"]
        results = [block for block in blocks if string(block, "type") == "tool_result"]
        if entry["type"] == "assistant":
            yield from self._assistant(entry, base, blocks, "\n".join(texts))
        elif results:
            for block in results:
                full = entry.get("toolUseResult") if len(results) == 1 else None
                yield from self._result(base, block, full)
            yield from _typed_with_a_result(base._replace(id=string(entry, "uuid")), texts)
        elif texts and not entry.get("isMeta"):
            yield from self._user(entry, base, texts, offset)
        elif texts and self._awaits_expansion:
            expansion = base._replace(kind="prompt", id=string(entry, "uuid"), author="ide")
            yield expansion._replace(text="\n".join(texts))
            self._awaits_expansion = False

    def _assistant(
        self, entry: Payload, base: Event, blocks: list[Any], text: str
    ) -> Iterator[Event]:
        message, uuid = inner(entry, "message"), string(entry, "uuid")
        self._awaits_expansion = False
        if entry.get("isApiErrorMessage"):
            yield from self._stop(
                base._replace(id=uuid), stop_reason(f"{entry.get('error')} {text}")
            )
        elif message.get("model") != "<synthetic>":
            id_ = string(entry, "agentId") if base.agent else self._turn
            yield from self._speech.says(base._replace(text=text, id=id_ or uuid))
        uses = [block for block in blocks if string(block, "type") == "tool_use"]
        self._calls |= {string(block, "id"): block for block in uses}
        if uses or message.get("stop_reason") == "tool_use":
            yield from self._speech.goes_on()
        elif text.strip() and message.get("stop_reason") == "end_turn":
            yield from self.end_turn()

    def _stop(self, base: Event, reason: str) -> Iterator[Event]:
        yield from self._speech.goes_on()
        yield base._replace(kind="stop", text=reason)

    def _result(self, base: Event, block: Payload, full: Any) -> Iterator[Event]:
        id_ = string(block, "tool_use_id")
        use = self._calls.pop(id_, None)
        failed = bool(block.get("is_error"))
        # The hooks see the full result; the block is what the model was shown of it.
        result = full if full and not failed else text_of(block.get("content"))
        call = use and tools.tool_call(string(use, "name"), use.get("input"), result, failed)
        if call:
            yield base._replace(kind="tool", tool=call, id=id_)

    def _user(
        self, entry: Payload, base: Event, texts: list[str], offset: int
    ) -> Iterator[Event | int]:
        whole = "\n".join(texts)
        base = base._replace(id=string(entry, "uuid"))
        if entry.get("isCompactSummary"):
            yield base._replace(kind="summary", text=events.summary(whole))
            return
        if whole.startswith("[Request interrupted"):
            yield from self._stop(base, "interrupted")
        yield from self.end_turn()
        self._turn = "" if base.copy_of else string(entry, "promptId")
        self._primer = whole == "Warmup"
        typed = "" if base.agent else _typed(texts)
        prompt = _attributed(
            entry, base._replace(kind="prompt", id=self._turn or base.id, text=typed)
        )
        if whole.startswith("<bash-input>"):
            self._typed_command = _inside(whole, "bash-input")
        elif whole.startswith("<bash-stdout>") and self._typed_command:
            yield self._typed_command_result(base, whole)
        elif typed and prompt.author != "user":
            yield prompt
        elif typed:
            yield from self._rewind(entry, base, offset)
            self._calls.clear()
            self._chain.clear()
            self.queue.sent(typed)
            yield offset
            yield events.request(prompt)
            self._awaits_expansion = "<command-name>" in whole
        else:
            yield base

    def _typed_command_result(self, base: Event, text: str) -> Event:
        result = {name: _inside(text, f"bash-{name}") for name in ("stdout", "stderr")}
        call = tools.tool_call("Bash", {"command": self._typed_command}, result, failed=False)
        return base._replace(kind="tool", tool=call and call._replace(outcome="unknown"))

    def _rewind(self, prompt: Payload, base: Event, offset: int) -> Iterator[Event]:
        """A prompt that has the same parent as an earlier one replaces it, and all that followed."""
        parent = prompt.get("parentUuid", "")
        if parent == "" or not self._chain or string(prompt, "parentUuid") in self._chain - {""}:
            return
        for at, entry in entries(self._path, holding=parent if isinstance(parent, str) else ""):
            if at >= offset:
                return
            is_sibling = (
                entry and entry.get("parentUuid", "") == parent and not entry.get("isSidechain")
            )
            if (
                entry
                and is_sibling
                and entry.get("type") == "user"
                and "toolUseResult" not in entry
            ):
                yield base._replace(kind="rewind", since=parse_time(entry.get("timestamp")))
                return


def _attributed(entry: Payload, prompt: Event) -> Event:
    """Newer versions mark where a message came from."""
    by_its_text, origin = events.attributed(prompt), string(inner(entry, "origin"), "kind")
    if entry.get("promptSource") == "typed" and origin in ("", "human"):
        return prompt._replace(author="user")
    is_marked = entry.get("promptSource") == "system" or origin not in ("", "human")
    if is_marked and by_its_text.author == "user":
        return prompt._replace(author="ide")
    return by_its_text


def _end_of_copies(path: StrPath) -> int:
    """Where a fork's own entries begin. It gives those that it inherits the id of its first prompt."""
    if not _repeats_its_first_id(path):
        return 0
    first, starts = "", []
    has_answered = True
    for offset, entry in entries(path):
        if entry is None or entry.get("isSidechain"):
            continue
        has_answered |= entry.get("type") == "assistant"
        if entry.get("type") != "user" or entry.get("isMeta"):
            continue
        first = first or string(entry, "promptId")
        if not first or string(entry, "promptId") != first:
            break
        said = texts_in(inner(entry, "message").get("content"))
        if has_answered and "toolUseResult" not in entry and _typed(said):
            starts.append(offset)
            has_answered = False
    return starts[-1] if len(starts) > 1 else 0


def _repeats_its_first_id(path: StrPath) -> bool:
    """A quick test that most transcripts fail, since it decodes no answer and no tool's result."""
    ids = (
        string(entry, "promptId")
        for _, entry in entries(path, holding='"user"', lacking='"toolUseResult":')
        if entry and entry.get("type") == "user"
        if not (entry.get("isMeta") or entry.get("isSidechain"))
    )
    first = next(ids, "")
    return bool(first) and next(ids, "") == first


def _typed(texts: list[str]) -> str:
    whole = "\n".join(texts)
    parts = [events.typed(text) for text in texts if not text.startswith(_NOT_TYPED)]
    typed = "\n".join(filter(None, parts)).strip()
    command = _inside(whole, "command-name")
    if typed or not command:
        return typed
    line = f"{command} {_inside(whole, 'command-args')}".strip()
    return "" if local_commands.is_one(line) else line


def _typed_with_a_result(base: Event, texts: list[str]) -> Iterator[Event]:
    """The user can add a comment while approving a tool call."""
    typed = "" if base.agent else _typed(texts)
    if typed and typed != "Tool loaded.":
        yield events.attributed(base._replace(kind="prompt", text=typed))


def _launch_folder(path: StrPath) -> str:
    for _, entry in entries(path):
        if string(entry, "type") in ("user", "assistant") and string(entry, "cwd"):
            return string(entry, "cwd")
    return ""


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
