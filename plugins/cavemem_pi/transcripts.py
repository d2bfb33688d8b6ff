"""Pi's transcripts: `sessions/<folder>/<time>_<id>.jsonl`. Their entries form a tree."""

from collections.abc import Iterator

from cavemem.plugin.events import ANOTHER_SESSION, Event, Payload, inner, string
from cavemem.plugin.reading import StrPath, entries, first_entry, listed, parse_time, stop_reason
from cavemem.plugin.turns import Part, Result, Use, assemble, texts
from cavemem_pi.events import attributed, tool_call


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    return assemble(_parts(path, start), tool_call)


def _parts(path: StrPath, start: int) -> Iterator[Part]:
    head = first_entry(path)
    base = Event("alive", string(head, "id"), string(head, "cwd"))
    forked_at = (string(head, "parentSession") and parse_time(head.get("timestamp"))) or 0
    times: dict[str, int] = {}  # of the entries so far, by id
    last = ""
    for offset, entry in entries(path, start):
        ts = parse_time(entry.get("timestamp")) if entry else None
        if entry is None or ts is None:
            yield None
            continue
        now, parent = base._replace(id=string(entry, "id"), ts=ts), string(entry, "parentId")
        if ts < forked_at:
            now = now._replace(copy_of=ANOTHER_SESSION)
        if parent != last and parent in times:  # the user went back to an earlier entry
            yield now._replace(kind="rewind", ts=ts - 1, since=times[parent] + 1)
        times[now.id], last = ts, now.id
        if entry.get("type") == "compaction":
            yield now._replace(kind="summary", text=string(entry, "summary"))
        elif entry.get("type") == "message":
            yield from _message(now, inner(entry, "message"), offset)


def _message(now: Event, message: Payload, offset: int) -> Iterator[Part]:
    content = message.get("content")
    match message.get("role"):
        case "user":
            yield offset
            yield attributed(now._replace(kind="prompt", text="\n".join(texts(content))))
        case "toolResult":
            yield Result(
                now, string(message, "toolCallId"), content, message.get("isError") is True
            )
        case "assistant":
            yield now._replace(kind="remark", text="\n".join(texts(content)))
            for block in map(inner, listed(content)):
                if block.get("type") == "toolCall":
                    yield Use(string(block, "id"), string(block, "name"), block.get("arguments"))
            if message.get("stopReason") == "aborted":
                yield now._replace(kind="stop", text="interrupted")
            elif message.get("stopReason") == "error":
                yield now._replace(kind="stop", text=stop_reason(string(message, "errorMessage")))
