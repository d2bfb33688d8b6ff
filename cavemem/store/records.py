"""Adding and reading records."""

from collections.abc import Iterable, Iterator

from cavemem.base.ids import digest
from cavemem.store import fields
from cavemem.store.database import Database, Queries, Row, Values
from cavemem.store.fields import pack
from cavemem.store.index import Index
from cavemem.store.model import (
    EVENTS,
    HIDDEN,
    LOCAL,
    NO_DETAILS,
    TASK_CHANGE,
    WRITTEN,
    Cleared,
    Draft,
    Filed,
    Record,
    chronologically,
)

_REDELIVERY_MS = 10_000
_MAX_ID_DIGITS = 18
_SCANNED_NOTES = 2000
_MENTIONING_NOTES = 100

# The two long columns are read as bytes, so that a damaged one does not make the record unreadable.
_SELECT = """
SELECT r.id, r.uuid, r.project, r.session, s.id, s.ide, r.kind, r.origin, r.status, r.ts, r.topic,
       r.superseded_by, r.event_key, ifnull(r.revised_at, 0),
       CAST(r.fields AS BLOB), CAST(r.text AS BLOB)
FROM records r LEFT JOIN sessions s ON s.key = r.session
"""
_INSERT = """
INSERT INTO records
    (id, uuid, project, session, kind, origin, status, ts, topic, event_key, revised_at, fields, text)
VALUES (:id, :uuid, :project, :session, :kind, :origin, :status, :ts, :topic, :event_key, :revised_at,
        :fields, :text)
"""
_IS_KNOWN = """
SELECT EXISTS (SELECT 1 FROM records WHERE uuid = ?1) OR EXISTS (SELECT 1 FROM records WHERE event_key = ?2)
    OR EXISTS (SELECT 1 FROM forgotten WHERE key = ?2) OR EXISTS (SELECT 1 FROM forgotten WHERE key = ?3)
"""
_NOTE_WORK = """
UPDATE sessions SET worked_at = max(ifnull(worked_at, 0), ?1), seen_at = max(seen_at, ?1),
                    lagging = 1
WHERE key = ?2
"""
_NOTE_WORDS = """
UPDATE sessions SET lagging = 1 WHERE id = (SELECT id FROM sessions WHERE key = ?) AND NOT lagging
"""
_SAVED = f"project IN (0, ?1) AND kind IN {WRITTEN}"
_DERIVED = "json_extract(r.fields, '$.derived')"


def select(db: Database, clause: str, values: Values = ()) -> list[Record]:
    """For this package only: `clause` is SQL about the record `r` and its session `s`."""
    return [_record(row) for row in db.rows(_SELECT + clause, values)]


def stream(db: Database, clause: str, values: Values = ()) -> Iterator[Record]:
    """Like `select`, for a result that may be too large to hold."""
    return map(_record, db.stream(_SELECT + clause, values))


def _record(row: Row) -> Record:
    *columns, stored, text = row
    details = NO_DETAILS
    if stored != b"{}":
        details = fields.decode(fields.parse(stored.decode(errors="replace")))
    return Record._make([*columns, details, text.decode(errors="replace")])


class Records(Queries):
    """The methods that write must be called inside a transaction."""

    def is_known(self, draft: Cleared) -> bool:
        """Whether this very record is stored already, or was forgotten."""
        return bool(self._db.value(_IS_KNOWN, (draft.uuid, draft.event_key, digest(draft.uuid))))

    def insert(
        self, project: int, session: int | None, draft: Cleared, id_: int | None, terms: str
    ) -> int:
        """Only `Intake` calls this."""
        values = columns(draft)
        values.update(id=id_, project=project, session=session)
        added = self._db.run(_INSERT, values).lastrowid or 0
        Index(self._db).add(project, added, draft, terms)
        self.queue_for_embedding(added)
        self._db.run("UPDATE projects SET records = records + 1 WHERE id = ?", (project,))
        if draft.kind in EVENTS:
            self._db.run(_NOTE_WORK, (draft.ts, session))
        if draft.kind in ("answer", "stop", TASK_CHANGE):  # it bears on every root of the workspace
            self._db.run(_NOTE_WORDS, (session,))
        return added

    def supersede(self, old: int, new: int | None) -> None:
        self._db.run("UPDATE records SET superseded_by = ? WHERE id = ?", (new, old))

    def queue_for_embedding(self, record: int) -> None:
        self._db.run("REPLACE INTO unembedded (id) VALUES (?)", (record,))

    def reindex(self) -> None:
        """Build the keyword index anew."""
        Index(self._db).rebuild(stream(self._db, "ORDER BY r.project, r.id"))

    def is_redelivery(self, session: int, draft: Cleared) -> bool:
        """Whether an event that has no id repeats the session's last record at once."""
        if draft.event_key is not None:
            return False
        lasts = [record for kind in EVENTS for record in self.latest(session, kind, 1)]
        if not lasts:
            return False
        last = max(lasts, key=chronologically)
        same = (last.kind, last.text) == (draft.kind, draft.text)
        return same and abs(draft.ts - last.ts) < _REDELIVERY_MS

    def echo_of(self, session: int, draft: Cleared) -> Record | None:
        """An IDE may report a text as a remark before it knows that the turn ends with it."""
        if draft.kind in ("answer", "summary"):
            for remark in self.latest(session, "remark", 1):
                if remark.text.strip() == draft.text.strip():
                    return remark
        return None

    def count(self, project: int | None = None) -> int:
        """The records of a project, or of all. Global records count in both cases."""
        query = """SELECT (SELECT total(records) FROM projects WHERE ?1 IS NULL OR id = ?1)
                        + (SELECT count(*) FROM records WHERE project = 0)"""
        return int(self._db.value(query, (project,)))

    def last_id(self) -> int:
        """The highest id that was ever given out."""
        query = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'records'"
        return int(self._db.value(query))

    def by_ids(self, ids: Iterable[int]) -> list[Record]:
        clause = "WHERE r.id IN (SELECT value FROM json_each(?))"
        return select(self._db, clause, (pack(list(ids)),))

    def find(self, reference: int | str) -> Record | None:
        """Find a record by `12`, `#12`, `mem_12` or its UUID."""
        name = str(reference).strip().lower()
        number = name.removeprefix("mem_").removeprefix("#")
        if number.isascii() and number.isdigit() and len(number) <= _MAX_ID_DIGITS:
            return self._first("WHERE r.id = ?", int(number))
        return self.by_uuid(name)

    def by_uuid(self, uuid: str) -> Record | None:
        return self._first("WHERE r.uuid = ?", uuid)

    def has_uuid(self, uuid: str) -> bool:
        return self._db.exists("SELECT 1 FROM records WHERE uuid = ?", (uuid,))

    def by_event(self, key: int) -> Record | None:
        return self._first("WHERE r.event_key = ?", key)

    def has_notes(self, project: int) -> bool:
        """Whether the project, or the global memory, has any saved record."""
        return self._db.exists(f"SELECT 1 FROM records WHERE {_SAVED}", (project,))

    def notes_mentioning(self, project: int, paths: Iterable[str]) -> list[Record]:
        """The current saved records that may be about one of these files, the newest first."""
        clause = f"""WHERE r.id IN (SELECT id FROM records WHERE {_SAVED} ORDER BY ts DESC LIMIT ?3)
            AND r.status = 'confirmed' AND r.superseded_by IS NULL AND EXISTS (
                SELECT 1 FROM json_each(?2) WHERE instr(r.text, value) OR instr(r.fields, value)
                OR instr(r.topic, value)) ORDER BY r.ts DESC, r.id DESC LIMIT ?4"""
        marks = [path.rpartition("/")[2] for path in paths]
        marks += [f'"{path.partition("/")[0]}' for path in paths if "/" in path]  # a listed folder
        return select(self._db, clause, (project, pack(marks), _SCANNED_NOTES, _MENTIONING_NOTES))

    def times_of(self, ids: Iterable[int]) -> dict[int, int]:
        query = "SELECT id, ts FROM records WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(query, (pack(list(ids)),)))

    def hidden_counts(self) -> dict[int, int]:
        """By project."""
        query = "SELECT id, (SELECT count(*) FROM records WHERE project = p.id AND kind = ?) FROM projects p"
        return {project: count for project, count in self._db.rows(query, (HIDDEN,)) if count}

    def stream(self, project: int | None = None) -> Iterator[Record]:
        """Every record of a project, or of the store, in the order of their ids."""
        return stream(self._db, "WHERE ?1 IS NULL OR r.project = ?1 ORDER BY r.id", (project,))

    def changed_since(self, ts: int, sessions: list[int]) -> list[int]:
        """The records of these sessions, and those that were made, revised or overruled since."""
        query = f"""SELECT id FROM records r WHERE kind NOT IN {LOCAL} AND (ts >= ?1 OR revised_at >= ?1
                   OR session IN (SELECT value FROM json_each(?2))
                   OR (SELECT ts FROM records WHERE id = r.superseded_by) >= ?1) ORDER BY id"""
        return self._db.column(query, (ts, pack(sessions)))

    def has_twin(self, session: int, draft: Draft, up_to: int) -> bool:
        """Whether the session has this event under another UUID, as after two imports of a transcript."""
        query = "SELECT 1 FROM records WHERE session = ? AND kind = ? AND ts = ? AND text = ? AND id <= ?"
        return self._db.exists(query, (session, draft.kind, draft.ts, draft.text, up_to))

    def after(self, last: int, limit: int) -> list[Record]:
        """The records with the next higher ids."""
        return select(self._db, "WHERE r.id > ? ORDER BY r.id LIMIT ?", (last, limit))

    def of_session(self, session: int, since: int = 0) -> Iterator[Record]:
        clause = "WHERE r.session = ? AND r.ts >= ? AND r.kind != ?"
        return stream(self._db, clause, (session, since, HIDDEN))

    def ids_in_session(self, name: str, with_hidden: bool = False) -> list[int]:
        """The session's records, oldest first, in every project that it worked in."""
        query = """SELECT id FROM records WHERE session IN (SELECT key FROM sessions WHERE id = ?)
                   AND (? OR kind != ?) ORDER BY ts, id"""
        return self._db.column(query, (name, with_hidden, HIDDEN))

    def ids_of(self, session: int, with_hidden: bool = False) -> list[int]:
        """The records of one of a session's rows, oldest first. Only an index is read."""
        query = "SELECT id FROM records WHERE session = ? AND (? OR kind != ?) ORDER BY ts, id"
        return self._db.column(query, (session, with_hidden, HIDDEN))

    def latest(self, session: int, kind: str, limit: int) -> list[Record]:
        """The session's last records of a kind, oldest first."""
        clause = "WHERE r.session = ? AND r.kind = ? ORDER BY r.ts DESC, r.id DESC LIMIT ?"
        return select(self._db, clause, (session, kind, limit))[::-1]

    def turn_marks(self, session: int) -> list[tuple[str, int]]:
        """The kind and time of each record that opens or ends a turn, in order."""
        query = """SELECT kind, ts FROM records WHERE session = ?
                   AND kind IN ('prompt', 'answer', 'stop') ORDER BY ts, id"""
        return self._db.rows(query, (session,))

    def earliest(self, session: int, kind: str) -> Record | None:
        clause = "WHERE r.session = ? AND r.kind = ? ORDER BY r.ts, r.id LIMIT 1"
        return self._first(clause, session, kind)

    def opens_a_turn(self, filed: Filed) -> bool:
        """Whether it is its session's first call, or the first since a prompt or an answer."""
        calls = self.latest(filed.session, "tool_call", 2)
        if not calls or calls[-1].id != filed.record:
            return False
        turns = (
            one for kind in ("prompt", "answer") for one in self.latest(filed.session, kind, 1)
        )
        return len(calls) == 1 or any(turn.ts >= calls[0].ts for turn in turns)

    def preceding(self, record: Record, kind: str, limit: int) -> list[Record]:
        """The earlier records of a kind in the same session, the nearest first."""
        clause = """WHERE r.session = ? AND r.kind = ? AND (r.ts, r.id) < (?, ?)
                    ORDER BY r.ts DESC, r.id DESC LIMIT ?"""
        return select(self._db, clause, (record.session_key, kind, record.ts, record.id, limit))

    def following(self, record: Record, kind: str, limit: int) -> list[Record]:
        """The next records of a kind in the same session."""
        clause = """WHERE r.session = ? AND r.kind = ? AND (r.ts, r.id) > (?, ?)
                    ORDER BY r.ts, r.id LIMIT ?"""
        return select(self._db, clause, (record.session_key, kind, record.ts, record.id, limit))

    def with_error(
        self, project: int, signature: str, session: int, since: int, limit: int
    ) -> list[Record]:
        """The latest commands that printed this error, apart from the session's own since a time."""
        clause = """WHERE r.project = ? AND json_extract(r.fields, '$.error') = ?
                    AND +r.kind = 'tool_call'
                    AND NOT (r.session = ? AND r.ts >= ?) ORDER BY r.ts DESC, r.id DESC LIMIT ?"""
        return select(self._db, clause, (project, signature, session, since, limit))

    def sources(self, session: int, limit: int) -> list[Record]:
        """The session's last records that were not derived from others, oldest first."""
        clause = f"""WHERE r.session = ? AND {_DERIVED} IS NULL AND r.kind NOT IN ('notice', '{HIDDEN}')
                     ORDER BY r.ts DESC, r.id DESC LIMIT ?"""
        return select(self._db, clause, (session, limit))[::-1]

    def derived_from(self, session: int) -> list[Record]:
        return select(self._db, f"WHERE r.session = ? AND {_DERIVED}", (session,))

    def superseded_by(self, record: int) -> list[Record]:
        return select(self._db, "WHERE r.superseded_by = ?", (record,))

    def later_versions(self, uuids: list[str]) -> list[int]:
        """The edits of the notes that began with these UUIDs."""
        query = """SELECT id FROM records
                   WHERE json_extract(fields, '$.version_of') IN (SELECT value FROM json_each(?))"""
        return self._db.column(query, (pack(uuids),))

    def times_in(self, project: int) -> list[tuple[int, int | None, int]]:
        """The id, session and time of each record of the project, or that its sessions saved."""
        query = """SELECT id, session, ts FROM records WHERE project = ?1
                   UNION SELECT id, session, ts FROM records
                   WHERE session IN (SELECT key FROM sessions WHERE project = ?1) ORDER BY id"""
        return self._db.rows(query, (project,))

    def name_session(self, record: int, session: int) -> None:
        """For a note that was saved before it was known which session had called."""
        update = "UPDATE records SET session = ? WHERE id = ? AND session IS NULL"
        self._db.run(update, (session, record))

    def name_checkout(self, record: int, checkout: int) -> None:
        self._db.run("UPDATE records SET checkout = ? WHERE id = ?", (checkout, record))

    def _first(self, clause: str, *values: object) -> Record | None:
        return next(iter(select(self._db, clause, values)), None)


def columns(draft: Cleared) -> dict[str, object]:
    return draft._asdict() | {"fields": pack(fields.encode(draft.details))}
