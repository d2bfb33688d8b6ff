"""Assembling a transcript's messages into turns: prompts, remarks, tool calls and answers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from cavemem.plugin.events import Event, ToolCall, inner, string


class Use(NamedTuple):
    """The agent asks for a tool."""

    id: str
    name: str
    arguments: Any


class Result(NamedTuple):
    """The tool has answered. `now` gives the session, the folder and the time."""

    now: Event
    id: str
    result: Any
    failed: bool = False


Part = Event | Use | Result | int | None
ToolReader = Callable[[str, Any, Any, bool], ToolCall | list[ToolCall] | None]


def assemble(
    parts: Iterable[Part], tool_call: ToolReader, marks_ends: bool = False
) -> Iterator[Event | int | None]:
    """Turn what a transcript holds, in its order, into what `Transcript.of_growing_file` reads.

    Give everything that the agent says as a `remark`: the last one of a turn becomes its answer.
    Give a prompt's offset just before it. `tool_call` is as for `usual_event`, but may return a
    list. If the transcript marks where a turn ends, give an `answer` without text there, and pass
    `marks_ends`.
    """
    speech = Speech()
    uses: dict[str, Use] = {}
    is_working = False  # a prompt that comes now only steers the turn
    for part in parts:
        if part is None:
            yield None
        elif isinstance(part, int):
            if not is_working:
                yield from speech.ends()
                yield part
        elif isinstance(part, Use):
            uses[part.id], is_working = part, True
            yield from speech.goes_on()
        elif isinstance(part, Result):
            use = uses.pop(part.id, None)
            if use and use.name:
                calls = tool_call(use.name, use.arguments, part.result, part.failed)
                yield from tool_events(part.now._replace(id=part.id), calls)
        elif part.kind == "remark":
            is_working = is_working and not part.text.strip()
            yield from speech.says(part)
        elif part.kind in ("prompt", "answer"):
            is_working = is_working and part.kind == "prompt"
            yield from speech.ends()
            if part.text and not part.agent:  # a subagent's prompt was written by its parent
                yield part
        elif part.kind == "stop":
            is_working = False
            yield from speech.goes_on()
            yield part
        else:
            yield from speech.ends()
            yield part
    if not marks_ends:
        yield from speech.ends()


def tool_events(now: Event, calls: ToolCall | list[ToolCall] | None) -> Iterator[Event]:
    """One call of a tool may run several commands, which each get a record and an id."""
    if isinstance(calls, ToolCall):
        calls = [calls]
    for number, call in enumerate(calls or ()):
        # The number goes first, so that an id that is only a counter still ends like one.
        id_ = f"{number}/{now.id}" if number and now.id else now.id
        yield now._replace(kind="tool", tool=call, id=id_)


def usual_blocks(now: Event, blocks: Iterable[object]) -> Iterator[Part]:
    """The `tool_use` and `tool_result` blocks of a message. `texts` gives its text."""
    for block in map(inner, blocks):
        if block.get("type") == "tool_use":
            yield Use(string(block, "id"), string(block, "name"), block.get("input"))
        elif block.get("type") == "tool_result":
            failed = block.get("is_error") is True
            yield Result(now, string(block, "tool_use_id"), block.get("content"), failed)


def texts(content: object) -> list[str]:
    """A message's text, given as a string or as blocks."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    return [string(block, "text") for block in content if string(block, "type") == "text"]


class Speech:
    """Holds the agent's latest text until what follows shows whether the turn ended with it."""

    def __init__(self) -> None:
        self._held: Event | None = None

    def says(self, event: Event) -> Iterator[Event]:
        if event.text.strip():
            yield from self.goes_on()
            self._held = event

    def goes_on(self) -> Iterator[Event]:
        """The agent calls a tool, or is stopped."""
        if self._held:
            yield remark(self._held)
        self._held = None

    def ends(self) -> Iterator[Event]:
        if self._held:
            yield self._held._replace(kind="answer")
        self._held = None


def remark(event: Event) -> Event:
    """Of a subagent's words, only its report is kept."""
    if event.agent:
        return event._replace(kind="alive", text="")
    return event._replace(kind="remark")
