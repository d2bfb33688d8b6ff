"""What each session has been told. The text is not kept: it would outlive forgetting."""

import json
from collections.abc import Sequence

from cavemem.base import ids
from cavemem.store.database import Database

BRIEFING = "briefing"
_TWIN_MS = 3000
_IN_CONTEXT = "session = ?1 AND ts >= (SELECT context_since FROM sessions WHERE key = ?1)"


def claim(
    db: Database, session: int, ts: int, kind: str, text: str, tokens: int, shown: Sequence[int]
) -> bool:
    """Note an injection. False if a twin hook, of another scope, has just made the same one."""
    digest = ids.digest(text)
    twin = f"SELECT 1 FROM injections WHERE {_IN_CONTEXT} AND digest = ?2 AND abs(ts - ?3) < ?4"
    if db.execute(twin, (session, digest, ts, _TWIN_MS)).fetchone():
        return False
    db.execute(
        "INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (session, ts, kind, tokens, digest, json.dumps(list(shown))),
    )
    return True


def was_briefed(db: Database, session: int) -> bool:
    """Since its last compaction."""
    query = f"SELECT 1 FROM injections WHERE {_IN_CONTEXT} AND kind = ?2"
    return db.execute(query, (session, BRIEFING)).fetchone() is not None


def in_context(db: Database, session: int) -> tuple[set[int], int]:
    """The records that it has been shown since its last compaction, and the time of that."""
    shown = db.execute(f"SELECT records FROM injections WHERE {_IN_CONTEXT}", (session,))
    since = db.execute("SELECT context_since FROM sessions WHERE key = ?", (session,)).fetchone()
    return {id_ for (listed,) in shown for id_ in json.loads(listed)}, since[0]
