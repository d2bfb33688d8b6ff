"""Qwen Code's transcripts: `projects/<folder>/chats/<session>.jsonl`."""

from collections.abc import Iterator

from cavemem.plugin.events import ANOTHER_SESSION, Event, Payload, inner, string, text_of
from cavemem.plugin.reading import StrPath, entries, listed, parse_time, stop_reason
from cavemem.plugin.turns import remark
from cavemem_qwen_code import events


def read(path: StrPath, start: int = 0) -> Iterator[Event | int | None]:
    calls: dict[str, Payload] = {}
    for offset, entry in entries(path, start):
        ts = parse_time(entry.get("timestamp")) if entry else None
        if entry is None or ts is None:
            yield None
            continue
        now = Event(
            "alive",
            string(entry, "sessionId"),
            string(entry, "cwd"),
            id=string(entry, "uuid"),
            ts=ts,
        )
        now = now._replace(
            branch=string(entry, "gitBranch"), agent="subagent" * bool(entry.get("isSidechain"))
        )
        if "forkedFrom" in entry:
            now = now._replace(copy_of=ANOTHER_SESSION)
        parts = listed(inner(entry, "message").get("parts"))
        match entry.get("type"):
            case "user" if entry.get("provenance", "real_user") == "real_user" and not now.agent:
                if entry.get("subtype") != "mid_turn_user_message":
                    yield offset
                yield now._replace(kind="prompt", text=_typed(entry, parts))
            case "assistant":
                uses = [
                    inner(part, "functionCall") for part in parts if inner(part, "functionCall")
                ]
                calls |= {string(use, "id"): use for use in uses}
                said = now._replace(kind="answer", text="".join(_texts(parts)))
                yield remark(said) if uses else said
            case "tool_result":
                for part in parts:
                    result = inner(part, "functionResponse")
                    use = calls.pop(string(result, "id"), None)
                    if use:
                        yield _tool(
                            now, use, inner(result, "response"), inner(entry, "toolCallResult")
                        )
            case "system":
                report = inner(entry, "systemPayload", "uiEvent")
                if report.get("event.name") == "qwen-code.api_error":
                    error = (
                        f"{report.get('status_code')} {string(report, 'error_message', 'error')}"
                    )
                    yield now._replace(kind="stop", text=stop_reason(error))


def _texts(parts: list[object]) -> list[str]:
    return [string(part, "text") for part in parts if not inner(part).get("thought")]


def _typed(entry: Payload, parts: list[object]) -> str:
    typed = [text for text in _texts(parts) if not text.startswith(("<qwen:", "<system-reminder>"))]
    return string(inner(entry, "systemPayload"), "displayText") or "\n".join(typed)


def _tool(now: Event, use: Payload, response: Payload, result: Payload) -> Event:
    output = text_of(response.get("output") or response.get("error"))
    call = events.tool_call(string(use, "name"), use.get("args"), output, "error" in response)
    if call is None:
        return now
    if result.get("status") == "cancelled":
        call = call._replace(output="", outcome="declined", exit_code=None)
    return now._replace(kind="tool", tool=call, id=string(use, "id"))
