"""OpenCode's history, in SQLite. The file also holds credentials; only three tables are read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path

from cavemem.plugin import Target, Transcript, parse_time
from cavemem.plugin.events import Event, inner, string
from cavemem_opencode import events

_PARTS = """SELECT m.id, m.time_created, m.data, p.data FROM message m JOIN part p ON p.message_id = m.id
            WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"""


def find(target: Target) -> Iterator[Transcript]:
    folder = target.folder("XDG_DATA_HOME", target.home / ".local" / "share") / "opencode"
    named = target.env.get("OPENCODE_DB")
    for path in filter(
        Path.is_file, [folder / named] if named else sorted(folder.glob("opencode*.db"))
    ):
        with closing(_open(path)) as db:
            rows = db.execute(
                "SELECT id, parent_id, directory FROM session ORDER BY time_created"
            ).fetchall()
        roots: dict[str, str] = {}
        for id_, parent, directory in rows:
            roots[id_] = roots.get(parent, parent) or id_
            base = Event("alive", roots[id_], directory, agent="subagent" if parent else "")
            yield Transcript(
                f"{path}, {id_}", path.stat().st_size // len(rows), partial(read, path, id_, base)
            )


def read(path: Path, session: str, base: Event) -> Iterator[Event | None]:
    answer: Event | None = None
    with closing(_open(path)) as db:
        for (id_, created, data), rows in groupby(
            db.execute(_PARTS, (session,)), lambda row: row[:3]
        ):
            message = inner({"data": data}, "data")
            parts = [inner({"data": row[3]}, "data") for row in rows]
            yield from (None for found in (message, *parts) if not found)
            now = base._replace(id=id_, ts=parse_time(created))
            texts = [
                string(p, "text")
                for p in parts
                if p.get("type") == "text" and not p.get("synthetic")
            ]
            if message.get("role") == "user" and texts:
                prompt = None if base.agent else now._replace(kind="prompt", text="\n".join(texts))
                yield from filter(None, [answer, prompt])
                answer = None
            elif message.get("summary") is True:
                yield now._replace(kind="summary", text="\n".join(texts))
            elif said := [text for text in texts if text.strip()]:
                answer = now._replace(kind="answer", text=said[-1])
            for part in parts:
                if inner(part, "state").get("status") in ("completed", "error"):
                    ended = parse_time(inner(part, "state", "time").get("end")) or now.ts
                    yield now._replace(
                        kind="tool",
                        tool=events.tool_call(part),
                        id=string(part, "callID"),
                        ts=ended,
                    )
    yield from filter(None, [answer])


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
