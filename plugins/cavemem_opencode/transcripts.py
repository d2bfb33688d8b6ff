"""OpenCode's history: SQLite, or JSON files in older versions.

The database also holds credentials; only three tables are read.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cavemem.plugin import Target, Transcript
from cavemem.plugin.events import Event, Payload, inner, string
from cavemem.plugin.reading import document, parse_time, rows
from cavemem.plugin.turns import Speech
from cavemem_opencode import events

_SESSIONS = "SELECT * FROM session ORDER BY time_created"
_PARTS = """SELECT m.id, m.time_created, m.data AS info, p.data AS part
            FROM message m LEFT JOIN part p ON p.message_id = m.id
            WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"""
_EXTENT = """SELECT count(*) AS count, total(length(p.data)) + total(length(m.data)) AS size
             FROM message m LEFT JOIN part p ON p.message_id = m.id WHERE m.session_id = ?"""


class Message(NamedTuple):
    id: str
    created: int | None
    info: Payload
    parts: Sequence[Payload]


class Session(NamedTuple):
    id: str
    parent: str
    directory: str
    undone_from: str  # the first message that the user has taken back
    source: Path
    size: int
    stamp: str
    messages: Callable[[], Iterable[Message]]


def find(target: Target, product: str) -> Iterator[Transcript]:
    folder = target.xdg_data / product
    named = target.env.get(f"{product.upper()}_DB")
    sessions: dict[str, Session] = {}
    for session in _stored_as_files(folder / "storage"):
        sessions[session.id] = session
    for path in [folder / named] if named else sorted(folder.glob(f"{product}*.db")):
        sessions |= {session.id: session for session in _stored_in(path)}
    for session in sessions.values():
        base = Event("alive", session.id, session.directory)
        if session.parent:
            base = base._replace(
                session=_root(session, sessions), agent="subagent", thread=session.id
            )
        name = f"{session.source}, {session.id}"
        yield Transcript(
            name, session.size, partial(read, session, base), session.stamp + session.undone_from
        )


def read(session: Session, base: Event) -> Iterator[Event | None]:
    speech = Speech()
    undone_since = None
    now = base
    for message in session.messages():
        yield from (None for found in (message.info, *message.parts) if not found)
        now = base._replace(id=message.id, ts=message.created)
        if message.id == session.undone_from:
            undone_since = message.created
        for event in _events(message, now, speech):
            now = now._replace(ts=max(now.ts or 0, event.ts or 0))
            yield event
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
            ended = parse_time(inner(state, "time").get("end")) or now.ts
            yield now._replace(
                kind="tool", tool=events.tool_call(part), id=string(part, "callID"), ts=ended
            )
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


def _stored_in(path: Path) -> Iterator[Session]:
    for row in list(rows(path, _SESSIONS)):
        (extent,) = rows(path, _EXTENT, row["id"])
        yield Session(
            id=row["id"],
            parent=row["parent_id"] or "",
            directory=row["directory"],
            undone_from=string(inner(row, "revert"), "messageID"),
            source=path,
            size=int(extent["size"]),
            stamp=f"{extent['count']} {extent['size']}",
            messages=partial(_messages_in, path, row["id"]),
        )


def _messages_in(path: Path, session: str) -> Iterator[Message]:
    for id_, group in groupby(rows(path, _PARTS, session), lambda row: row["id"]):
        found = list(group)
        parts = [inner(row, "part") for row in found if row["part"] is not None]
        yield Message(id_, parse_time(found[0]["time_created"]), inner(found[0], "info"), parts)


def _stored_as_files(storage: Path) -> Iterator[Session]:
    for path in sorted(storage.glob("session/*/*.json")):
        info, status = document(path), path.stat()
        yield Session(
            id=path.stem,
            parent=string(info, "parentID"),
            directory=string(info, "directory"),
            undone_from=string(inner(info, "revert"), "messageID"),
            source=storage,
            size=status.st_size,
            stamp=f"{status.st_mtime_ns} {len(list(storage.glob(f'message/{path.stem}/*')))}",
            messages=partial(_message_files, storage, path.stem),
        )


def _message_files(storage: Path, session: str) -> Iterator[Message]:
    for path in sorted((storage / "message" / session).glob("*.json")):  # ids are ordered by time
        info = document(path)
        parts = [document(part) for part in sorted((storage / "part" / path.stem).glob("*.json"))]
        yield Message(path.stem, parse_time(inner(info, "time").get("created")), info, parts)
