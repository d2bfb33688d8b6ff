"""OpenCode's history, as events."""

import sqlite3
from collections.abc import Iterator
from functools import partial

from cavemem.plugin import Target, Transcript
from cavemem.plugin.events import ANOTHER_SESSION, Event, inner, string
from cavemem.plugin.reading import parse_time
from cavemem.plugin.turns import Speech
from cavemem_opencode import events, storage
from cavemem_opencode.storage import Message, Session


def find(target: Target, product: str) -> Iterator[Transcript]:
    folder = target.xdg_data / product
    named = target.env.get(f"{product.upper()}_DB")
    sessions = {session.id: session for session in storage.in_files(folder / "storage")}
    for path in [folder / named] if named else sorted(folder.glob(f"{product}*.db")):
        try:
            sessions |= {session.id: session for session in storage.in_database(path)}
        except (sqlite3.Error, LookupError) as error:
            yield Transcript.unreadable(path, error)
    for session in sessions.values():
        base = Event("alive", session.id, session.directory)
        if session.parent:
            base = base._replace(
                session=_root(session, sessions), agent="subagent", thread=session.id
            )
        yield Transcript(
            f"{session.source}, {session.id}",
            session.size,
            partial(read, session, base),
            session.stamp + session.undone_from,
            changed_at=session.changed_at,
        )


def read(session: Session, base: Event) -> Iterator[Event | None]:
    speech = Speech()
    undone_since = None
    now, last_kind = base, ""
    for message in session.messages():
        yield from (None for found in (message.info, *message.parts) if not found)
        now = base._replace(id=message.id, ts=message.created)
        if message.created and message.created < session.created:  # a fork keeps their times
            now = now._replace(copy_of=ANOTHER_SESSION)
        if message.id == session.undone_from:
            undone_since = message.created
        for event in _events(message, now, speech):
            now = now._replace(ts=max(now.ts or 0, event.ts or 0))
            # Version 2 notes an error with the message, and again with the turn's end.
            if not (event.kind == last_kind == "stop"):
                yield event
            last_kind = event.kind
    yield from speech.ends()
    if undone_since:
        yield now._replace(kind="rewind", ts=(now.ts or 0) + 1, since=undone_since)


def _events(message: Message, now: Event, speech: Speech) -> Iterator[Event]:
    info = message.info
    texts = [
        string(p, "text")
        for p in message.parts
        if p.get("type") == "text" and not p.get("synthetic")
    ]
    if info.get("role") == "user" and texts:
        yield from speech.ends()
        yield now if now.agent else now._replace(kind="prompt", text="\n".join(texts))
    elif info.get("summary") is True:
        yield now._replace(kind="summary", text="\n".join(texts))
    else:
        for text in texts:
            yield from speech.says(now._replace(text=text))
    for part in message.parts:
        state = inner(part, "state")
        if part.get("type") == "tool":
            yield from speech.goes_on()
        if state.get("status") in ("completed", "error"):
            ended = inner(state, "time").get("end") or inner(part, "time").get("completed")
            call, id_ = events.tool_call(part), string(part, "callID", "id")
            yield now._replace(kind="tool", tool=call, id=id_, ts=parse_time(ended) or now.ts)
    if inner(info, "error"):
        yield from speech.goes_on()
        ended = parse_time(inner(info, "time").get("completed")) or now.ts
        yield now._replace(kind="stop", text=events.reason(inner(info, "error")), ts=ended)


def _root(session: Session, sessions: dict[str, Session]) -> str:
    for _ in sessions:  # a bound, should the parents form a loop
        if session.parent not in sessions:
            break
        session = sessions[session.parent]
    return session.parent or session.id
