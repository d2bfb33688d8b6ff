"""Where events wait while the database is busy or broken: a file each, already redacted."""

import json
import os
import time
from contextlib import suppress

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.project import Place
from cavemem.store import events
from cavemem.store.database import Database, transaction
from cavemem.store.model import Cleared, Draft, Visit

_SUFFIX = ".json"
DAMAGED = ".damaged"
MAX_EVENTS = 100_000
_BATCH = 200  # events in a transaction, so that hooks get the lock in between


def put(folder: str, visit: Visit, draft: Cleared | None) -> None:
    if len(files.names_in(folder)) >= MAX_EVENTS:
        raise CavememError(f"the spool is full, with {MAX_EVENTS:,} events; run `cavemem doctor`")
    name = f"{time.time_ns():020d}-{os.urandom(4).hex()}{_SUFFIX}"
    data = json.dumps({"format": 1, "visit": visit, "draft": draft})
    files.write_private(os.path.join(folder, name), data.encode())


def waiting(folder: str, suffix: str = _SUFFIX) -> list[str]:
    return [os.path.join(folder, name) for name in files.names_in(folder) if name.endswith(suffix)]


def drain(db: Database, folder: str, seconds: float = float("inf")) -> None:
    """Store what waits, oldest first. A file goes only after its event is committed."""
    paths = waiting(folder)[::-1]
    deadline = time.monotonic() + seconds
    while paths and time.monotonic() < deadline:
        done: list[str] = []
        with transaction(db):
            while paths and len(done) < _BATCH and (not done or time.monotonic() < deadline):
                done.append(paths.pop())
                if event := _read(done[-1]):
                    events.file(db, *event)
        for path in done:
            files.remove(path)


def _read(path: str) -> tuple[Visit, Cleared | None] | None:
    try:
        with open(path, "rb") as file:
            data = json.load(file)
        visit = Visit(*data["visit"])
        draft = data["draft"] and Cleared(Draft(*data["draft"]))
        visit = visit._replace(place=Place(*visit.place))
        texts = (
            *visit[:3],
            *visit.place[:4],
            *((draft.kind, draft.origin, draft.text, draft.uuid) if draft else ()),
        )
        if not all(isinstance(text, str) for text in texts) or not isinstance(visit.ts, int):
            raise ValueError("it would fail to be stored, and hold up all behind it")
        return visit, draft or None
    except FileNotFoundError:  # another process was first
        return None
    except (ValueError, TypeError, KeyError):
        with suppress(FileNotFoundError):
            os.replace(path, path + DAMAGED)
        return None
