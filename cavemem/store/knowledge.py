"""Records that were saved explicitly: which of them apply, and what supersedes what."""

from collections.abc import Iterable

from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.fields import pack
from cavemem.store.model import GLOBAL, Cleared, Draft, Record, chronologically
from cavemem.store.records import Records

_CURRENT = "r.superseded_by IS NULL AND r.status = 'confirmed'"
_DUPLICATE_WINDOW = 500  # the newest records of a kind, among which a repeat is looked for


def with_resolution(draft: Draft, resolution: str) -> Draft:
    """Give a question its answer, in place of any earlier one. The text shows it too."""
    text = without_resolution(draft) + _resolution_line(resolution)
    return draft._replace(text=text, details=draft.details._replace(resolution=resolution))


def without_resolution(record: Record | Draft) -> str:
    return record.text.removesuffix(_resolution_line(record.details.resolution))


def split_resolution(text: str) -> tuple[str, str | None]:
    """A question as someone has typed it, and the last answer that they gave it, if any."""
    question, *answers = text.split("\nResolution:")
    return question.rstrip(), answers[-1].strip() if answers else None


def _resolution_line(resolution: str) -> str:
    if not resolution:
        return ""
    return f"\nResolution: {resolution}"


class Knowledge:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._records = Records(db)

    def current(self, project: int, kinds: Iterable[str], limit: int) -> list[Record]:
        """The project's and the global records that are confirmed and not superseded, newest first."""
        found = self._records.by_ids(self.current_ids(project, kinds, limit))
        return sorted(found, key=chronologically, reverse=True)[:limit]

    def current_ids(self, project: int, kinds: Iterable[str], limit: int) -> list[int]:
        """The same, in no order, with up to `limit` of each kind."""
        # The inner query stops early for each kind; one sort over all of them would read every row.
        inner = f"""SELECT id FROM records r WHERE project = owner.value AND kind = wanted.value
                    AND {_CURRENT} ORDER BY ts DESC, id DESC LIMIT ?3"""
        query = f"""SELECT found.id FROM json_each(?1) owner, json_each(?2) wanted, records found
                    WHERE found.id IN ({inner})"""
        return self._db.column(query, (pack(list({GLOBAL, project})), pack(list(kinds)), limit))

    def pending(self, project: int | None) -> list[Record]:
        """What awaits review, in a project and globally, or everywhere."""
        clause = "WHERE r.status = 'pending' AND (?1 IS NULL OR r.project IN (0, ?1)) ORDER BY r.id"
        return records.select(self._db, clause, (project,))

    def rivals(self, project: int, record: Record | Cleared) -> list[Record]:
        """The current records on the same topic. A question and an answer are not rivals."""
        clause = f"""WHERE r.project = ? AND r.topic = ? COLLATE NOCASE AND {_CURRENT}
                     AND r.uuid != ? AND (r.kind = 'question') = ?"""
        values = (project, record.topic, record.uuid, record.kind == "question")
        return records.select(self._db, clause, values)

    def versions(self, project: int, record: Record | Draft) -> list[Record]:
        """The records on its topic, or without one its edits, oldest first.

        Only times and UUIDs count, so stores that got the same records in different orders agree.
        """
        if record.topic:
            clause = """WHERE r.project = ? AND r.topic = ? COLLATE NOCASE
                        AND (r.kind = 'question') = ? ORDER BY r.ts, r.uuid"""
            values = (project, record.topic, record.kind == "question")
            return records.select(self._db, clause, values)
        # The plus keeps SQLite from walking the project's index.
        clause = """WHERE +r.project = ?1 AND r.id IN (
                        SELECT id FROM records WHERE uuid = ?2
                        UNION SELECT id FROM records WHERE json_extract(fields, '$.version_of') = ?2)
                    ORDER BY r.ts, r.uuid"""
        return records.select(self._db, clause, (project, record.details.version_of or record.uuid))

    def settle(self, id_: int) -> list[int]:
        """Let each version of this record supersede the one before. Returns those that applied."""
        record = self._records.find(id_)
        if record is None:
            return []
        versions = self.versions(record.project, record)
        own = {version.id for version in versions}
        replaced: list[int] = []
        newer = None
        for found in reversed(versions):
            counts = found.status != "pending" and not found.details.dismissed
            successor = newer if counts else None
            # A rule may have been overruled by one that is no version of it.
            if found.superseded_by != successor and (successor or found.superseded_by in own):
                self._records.supersede(found.id, successor)
            if successor and found.is_current:
                replaced.append(found.id)
            if counts:
                newer = found.id
        return replaced[::-1]

    def duplicate_of(self, project: int, draft: Cleared) -> Record | None:
        """A recent record that says the same and still applies."""
        clause = """WHERE r.id IN (SELECT id FROM records WHERE project = ? AND kind = ?
                                   ORDER BY ts DESC LIMIT ?)
                    AND r.text = ? AND r.topic IS ? AND r.status IN ('confirmed', ?)
                    AND r.superseded_by IS NULL"""
        values = (project, draft.kind, _DUPLICATE_WINDOW, draft.text, draft.topic, draft.status)
        for record in records.select(self._db, clause, values):
            if record.details == draft.details:
                return record
        return None

    def successor(self, record: Record) -> Record:
        """The record that applies in its place today."""
        seen = {record.id}
        while record.superseded_by and record.superseded_by not in seen:
            seen.add(record.superseded_by)
            record = self._records.find(record.superseded_by) or record
        return record
