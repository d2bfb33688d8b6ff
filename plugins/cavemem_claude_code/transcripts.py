"""Claude Code's transcripts: JSON lines under `projects/`, a file for each session and subagent."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cavemem.plugin import Transcript, json_lines, parse_time
from cavemem.plugin.events import Event, Payload, inner, string, text_of
from cavemem_claude_code import events

_NOT_TYPED = ("[Request interrupted", "Caveat: The messages below")


def find(folder: Path) -> Iterator[Transcript]:
    for path in sorted((folder / "projects").rglob("*.jsonl")):
        yield Transcript.of_file(path, read)


def read(path: Path) -> Iterator[Event | None]:
    reader = _Reader(path)
    for entry in json_lines(path):
        if entry is None or not isinstance(entry.get("type"), str):
            yield None
        elif entry["type"] in ("user", "assistant"):  # the many other types are bookkeeping
            yield from reader.take(entry)
    if not reader.calls:  # else the turn is still under way, and its last text is no answer
        yield from reader.end_turn()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._launch = ""
        self._turn = ""
        self._answer: Event | None = None  # the turn's last text so far
        self.calls: dict[str, Payload] = {}  # that await their results
        self._typed_command = ""  # with `!`
        self._primer = True  # a subagent that was asked nothing, or only "Warmup", fills a cache

    def take(self, entry: Payload) -> Iterator[Event | None]:
        content = inner(entry, "message").get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        ts, cwd = parse_time(entry.get("timestamp")), string(entry, "cwd") or self._launch
        if ts is None or not cwd or not isinstance(blocks, list):
            yield None
            return
        self._launch = self._launch or cwd
        agent = "subagent" if entry.get("isSidechain") else ""
        base = Event(
            "alive",
            string(entry, "sessionId") or self._path.stem,
            cwd,
            self._launch,
            agent=agent,
            ts=ts,
        )
        texts = [string(block, "text") for block in blocks if string(block, "type") == "text"]
        if entry["type"] == "assistant":
            self._assistant(entry, base, blocks, "\n".join(texts))
            return
        results = [block for block in blocks if string(block, "type") == "tool_result"]
        for block in results:
            yield from self._result(
                base, block, entry.get("toolUseResult") if len(results) == 1 else None
            )
        if texts and not results and not entry.get("isMeta"):
            yield from self._user(entry, base, texts)

    def end_turn(self) -> Iterator[Event]:
        if self._answer and not (self._answer.agent and self._primer):
            yield self._answer
        self._answer = None

    def _assistant(self, entry: Payload, base: Event, blocks: list[Any], text: str) -> None:
        synthetic = (
            entry.get("isApiErrorMessage") or inner(entry, "message").get("model") == "<synthetic>"
        )
        if text.strip() and not synthetic:
            id_ = string(entry, "agentId") if base.agent else self._turn
            self._answer = base._replace(kind="answer", text=text, id=id_ or string(entry, "uuid"))
        self.calls |= {
            string(block, "id"): block for block in blocks if string(block, "type") == "tool_use"
        }

    def _result(self, base: Event, block: Payload, full: Any) -> Iterator[Event]:
        id_ = string(block, "tool_use_id")
        if use := self.calls.pop(id_, None):
            failed = bool(block.get("is_error"))
            # The hooks see the full result; the block is what the model was shown of it.
            result = full if full and not failed else text_of(block.get("content"))
            if call := events.tool_call(string(use, "name"), use.get("input"), result, failed):
                yield base._replace(kind="tool", tool=call, id=id_)

    def _user(self, entry: Payload, base: Event, texts: list[str]) -> Iterator[Event]:
        whole = "\n".join(texts)
        if entry.get("isCompactSummary"):
            yield base._replace(
                kind="summary", text=events.summary(whole), id=string(entry, "uuid")
            )
            return
        yield from self.end_turn()
        self.calls.clear()
        self._turn = string(entry, "promptId")
        self._primer = whole == "Warmup"
        id_ = self._turn or string(entry, "uuid")
        if whole.startswith("<bash-input>"):
            self._typed_command = _inside(whole, "bash-input")
        elif whole.startswith("<bash-stdout>") and self._typed_command:
            result = {name: _inside(whole, f"bash-{name}") for name in ("stdout", "stderr")}
            if call := events.tool_call(
                "Bash", {"command": self._typed_command}, result, failed=False
            ):
                yield base._replace(
                    kind="tool", tool=call._replace(outcome="unknown"), id=string(entry, "uuid")
                )
        elif not base.agent and entry.get("promptSource") != "system":
            typed = "\n".join(
                filter(None, (events.typed(t) for t in texts if not t.startswith(_NOT_TYPED)))
            )
            if arguments := _inside(whole, "command-args"):  # what followed a slash command
                typed = typed or f"{_inside(whole, 'command-name')} {arguments}"
            if typed.strip():
                yield base._replace(kind="prompt", text=typed, id=id_)


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
