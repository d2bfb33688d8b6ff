"""Filling a store quickly, and getting in its way."""

import json
import sqlite3
from contextlib import closing, contextmanager

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.importers import jsonl
from cavemem.importers.sink import Sink
from cavemem.memory import Memory
from cavemem.privacy.gate import Gate
from cavemem.store import database, events
from cavemem.store.model import Draft, Visit, clear


def memory_of(box, project=None):
    return Memory(project, cwd=box.project, home=box.data, db=box.data / "memory.db")


def rows(box, texts, session="past", kind="user_prompt", ts=None):
    """In the npm package's export format."""
    ts = ts or clock.now() - clock.DAY
    yield {"type": "session", "id": session, "ide": "codex", "cwd": str(box.project),
           "started_at": ts, "ended_at": None, "metadata": None}  # fmt: skip
    for n, text in enumerate(texts, 1):
        yield {"type": "observation", "id": n, "session_id": session, "kind": kind, "content": text,
               "compressed": 0, "intensity": None, "ts": ts + n, "metadata": None}  # fmt: skip


def write_jsonl(box, lines, name="past.jsonl"):
    return box.write(name, "\n".join(map(json.dumps, lines)))


def fill(box, texts, **options):
    with memory_of(box) as memory, Sink(memory) as sink:
        jsonl.read(write_jsonl(box, rows(box, texts, **options)), sink)


@contextmanager
def write_lock(box):
    with memory_of(box) as memory:
        memory.sessions()
    with closing(sqlite3.connect(box.data / "memory.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def event(box, text, ts):
    visit = Visit("s", "codex", str(box.project), locate(str(box.project)), ts)
    return visit, clear(Draft("prompt", "user", ts, text), Gate(Home(str(box.data)).settings))


def create_and_write(box, barrier, number):
    for attempt in range(30):
        barrier.wait(60)
        db = database.connect(str(box.home / f"{attempt}" / "memory.db"))
        with database.transaction(db):
            events.file(db, *event(box, f"writer {number}", number))
        db.close()
