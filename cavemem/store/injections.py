"""What each session has been told. The text is not kept, because it would outlive `forget`."""

import json
from collections.abc import Sequence

from cavemem.base import ids
from cavemem.store.database import Queries

BRIEFING = "briefing"
HANDOFF = "handoff"
FILE_NOTES = "file notes"
CATCH_UP = "catch-up"
OVERLAP = "overlap"
_TWIN_MS = 3000
_IN_CONTEXT = "session = ?1 AND ts >= (SELECT context_since FROM sessions WHERE key = ?1)"


class Injections(Queries):
    def claim(
        self, session: int, ts: int, kind: str, text: str, tokens: int, shown: Sequence[int]
    ) -> bool:
        """Note an injection. Returns False if the hook of another scope has just made the same."""
        digest = ids.digest(text)
        twin = f"SELECT 1 FROM injections WHERE {_IN_CONTEXT} AND digest = ?2 AND abs(ts - ?3) < ?4"
        if self._db.exists(twin, (session, digest, ts, _TWIN_MS)):
            return False
        self._db.run(
            "INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (session, ts, kind, tokens, digest, json.dumps(list(shown))),
        )
        if kind == BRIEFING:
            self._db.run("UPDATE sessions SET missed_briefing = 0 WHERE key = ?", (session,))
        return True

    def last(self, session: int, kind: str) -> int | None:
        """The time of its last injection of a kind, since its last compaction."""
        query = f"SELECT max(ts) FROM injections WHERE {_IN_CONTEXT} AND kind = ?2"
        ts: int | None = self._db.value(query, (session, kind))
        return ts

    def handed_over(self, session: int) -> set[int]:
        """The records of the hand-offs that it has had since its last compaction."""
        return self._of_kind(session, HANDOFF)

    def of_files(self, session: int) -> set[int]:
        """The notes that it has been told for a file since its last compaction."""
        return self._of_kind(session, FILE_NOTES)

    def of_overlaps(self, session: int) -> set[int]:
        """The edits of others that it has been warned of since its last compaction."""
        return self._of_kind(session, OVERLAP)

    def _of_kind(self, session: int, kind: str) -> set[int]:
        query = f"SELECT records FROM injections WHERE {_IN_CONTEXT} AND kind = ?2"
        listed = self._db.column(query, (session, kind))
        return {id_ for records in listed for id_ in json.loads(records)}

    def sessions_told(self, records: list[int]) -> dict[int, list[int]]:
        """For each session that was ever told one of these records, which of them."""
        query = """SELECT session, json_group_array(DISTINCT told.value)
                   FROM injections, json_each(injections.records) told
                   WHERE told.value IN (SELECT value FROM json_each(?)) GROUP BY session"""
        rows = self._db.rows(query, (json.dumps(records),))
        return {session: json.loads(told) for session, told in rows}

    def was_compacted(self, session: int) -> bool:
        return bool(self._db.value("SELECT context_since FROM sessions WHERE key = ?", (session,)))

    def missed_briefing(self, session: int) -> bool:
        """Whether its briefing was due while the store was being upgraded or repaired."""
        query = "SELECT missed_briefing FROM sessions WHERE key = ?"
        return bool(self._db.value(query, (session,)))

    def in_context(self, session: int) -> tuple[set[int], int]:
        """The records that it has been shown since its last compaction, and the time of that."""
        query = f"SELECT records FROM injections WHERE {_IN_CONTEXT}"
        shown = set()
        for listed in self._db.column(query, (session,)):
            shown.update(json.loads(listed))
        since = self._db.value("SELECT context_since FROM sessions WHERE key = ?", (session,))
        return shown, since
