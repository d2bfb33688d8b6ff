"""Filling a store quickly, and getting in its way."""

import json
import sqlite3
from contextlib import closing, contextmanager

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.memory.arguments import Agent
from cavemem.memory.facade import Memory
from cavemem.privacy.gate import Gate
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Draft, Visit
from cavemem.transfer import jsonl
from cavemem.transfer.sink import Sink


def home_of(box):
    return Home(str(box.data), str(box.data / "memory.db"))


def store_of(box):
    return Store.open(home_of(box))


def memory_of(box, project=None, agent=None):
    return Memory(project, cwd=box.project, home=box.data, db=box.data / "memory.db", agent=agent)


def agents_memory_of(box, session=""):
    return memory_of(box, agent=Agent(session))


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
    with Sink(home_of(box)) as sink:
        jsonl.read(write_jsonl(box, rows(box, texts, **options)), sink)


@contextmanager
def write_lock(box):
    store_of(box).close()
    with closing(sqlite3.connect(box.data / "memory.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def event(box, text, ts):
    visit = Visit("s", "codex", str(box.project), locate(str(box.project)), ts)
    return visit, clear(Draft("prompt", "user", ts, text), Gate(Home(str(box.data)).settings))


def create_and_write(box, barrier, number):
    for attempt in range(30):
        barrier.wait(60)
        home = Home(str(box.data), str(box.home / f"{attempt}" / "memory.db"))
        with Store.open(home) as store, store.transaction():
            store.file(*event(box, f"writer {number}", number))
