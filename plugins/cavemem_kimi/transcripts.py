"""Kimi Code's transcripts: `sessions/<folder>/<id>/agents/<agent>/wire.jsonl`."""

import os
from collections.abc import Iterator

from cavemem.plugin.events import Event, Payload, inner, string
from cavemem.plugin.reading import StrPath, document, entries, parse_time, stop_reason
from cavemem.plugin.turns import Part, Result, Use, assemble, texts
from cavemem_kimi.events import attributed, tool_call


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    return assemble(_parts(path, start), tool_call, marks_ends=True)


def _base(path: StrPath) -> Event:
    agents, agent = os.path.split(os.path.dirname(path))
    folder = os.path.dirname(agents)
    cwd = string(document(os.path.join(folder, "state.json")), "cwd", "workDir")
    if not cwd:
        bound = (entry for _, entry in entries(path, holding="environmentDisclosure"))
        cwd = string(inner(next(bound, None), "environmentDisclosure"), "cwd")
    base = Event("alive", os.path.basename(folder), cwd)
    if agent == "main":
        return base
    return base._replace(agent="subagent", thread=f"{base.session}/{agent}")


def _parts(path: StrPath, start: int) -> Iterator[Part]:
    base = _base(path)
    for offset, entry in entries(path, start):
        if entry is None:
            yield None
            continue
        now = base._replace(id=string(entry, "promptId"), ts=parse_time(entry.get("time")))
        match entry.get("type"):
            case "turn.prompt" | "turn.steer" if inner(entry, "origin").get("kind") == "user":
                yield offset
                yield attributed(
                    now._replace(kind="prompt", text="\n".join(texts(entry.get("input"))))
                )
            case "context.append_loop_event":
                step = inner(entry, "event")
                yield from _step(now._replace(id=string(step, "uuid")), step)
            case "turn.ended" if entry.get("reason") == "cancelled":
                yield now._replace(kind="stop", text="interrupted")
            case "turn.ended" if entry.get("reason") == "failed":
                yield now._replace(kind="stop", text=stop_reason(str(entry.get("error"))))
            case "context.apply_compaction":
                yield now._replace(kind="summary", text=string(entry, "summary"))


def _step(now: Event, step: Payload) -> Iterator[Part]:
    match step.get("type"):
        case "content.part":
            yield now._replace(kind="remark", text="".join(texts([step.get("part")])))
        case "tool.call":
            yield Use(string(step, "toolCallId"), string(step, "name"), step.get("args"))
        case "tool.result":
            result = inner(step, "result")
            failed = result.get("isError") is True
            yield Result(now, string(step, "toolCallId"), result.get("output"), failed)
        case "step.end" if step.get("finishReason") in ("end_turn", "completed", "stop"):
            yield now._replace(kind="answer")
