"""Reviewing and forgetting."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.text import well_formed
from cavemem.capture.follow_up import ask_for_sync
from cavemem.context import summary
from cavemem.memory import views
from cavemem.memory.views import Json
from cavemem.memory.writing import Writing
from cavemem.search.query import Term, terms
from cavemem.store import database, erasure, index, knowledge, projects, records, sessions, spool
from cavemem.store.database import transaction
from cavemem.store.model import Record, clear

ACTIONS = {
    "confirm": "confirmed",
    "reject": "rejected",
    "deprecate": "deprecated",
    "resolve": "resolved",
}
_MAX_TRACED = 200  # beyond so many records at once, summaries are rebuilt but not searched


class Forgetting(Writing):
    def pending(self, *, all_projects: bool = False) -> list[Json]:
        clause = "WHERE r.status = 'pending' AND (?1 IS NULL OR r.project IN (0, ?1)) ORDER BY r.id"
        found = records.select(self.db, clause, (None if all_projects else self.project_id(),))
        return [views.whole(record) for record in found]

    def review(self, id: int | str, action: str, resolution: str | None = None) -> Json:
        """`confirm`, `deprecate`, `resolve`, or `reject`, which forgets."""
        if action not in ACTIONS:
            raise CavememError(f"There is no action {action[:40]!r}. Choose: {', '.join(ACTIONS)}.")
        result: Json = {"id": views.handle(self.record(id).id), "status": ACTIONS[action]}
        if action == "reject":
            return result | self.forget(id)
        given, warnings = self.vetted({"resolution": resolution})
        with transaction(db := self.db):
            record = self.record(id)
            fields = record.fields | given
            text = knowledge.with_resolution(
                knowledge.without_resolution(record), fields.get("resolution")
            )
            draft = record.draft()._replace(status=ACTIONS[action], text=text, fields=fields)
            records.rewrite(db, record, clear(draft, self.gate))
            knowledge.settle(db, self.record(id))
        ask_for_sync(db, self.home)
        return result | ({"warnings": warnings} if warnings else {})

    def matching(
        self, *, session: str = "", text: str = "", all_projects: bool = False
    ) -> list[int]:
        """The ids of a session's records, of those that hold some text, or of the project's."""
        spool.drain(self.db, self.home.spool)
        if session:
            return records.ids_in_order(self.db, well_formed(session))
        project, wanted = None if all_projects else self.project_id(), text.casefold()
        clause = "WHERE ?1 IS NULL OR (r.project = ?1 AND ?1) OR (r.project = 0 AND ?2)"
        found = records.stream(self.db, clause, (project, bool(text)))
        return [r.id for r in found if wanted in f"{r.text}\n{r.topic or ''}".casefold()]

    def forget(self, *ids: int | str) -> Json:
        """Delete records, with their traces in summaries, the index, the spool and the file."""
        db = self.db
        spool.drain(db, self.home.spool)
        with transaction(db):
            doomed = list({record.id: record for record in map(self.record, ids)}.values())
            for record in doomed:
                erasure.forget(db, record)
            self._clean_summaries(doomed)
            for key in {record.session_key for record in doomed if record.session_key}:
                sessions.delete_if_empty(db, key)
        for path in spool.waiting(self.home.spool, spool.DAMAGED) + spool.waiting(
            self.home.spool, ".tmp"
        ):
            with suppress(OSError), open(path, errors="replace") as file:
                if _mentions(file.read(), doomed):
                    files.remove(path)
        result: Json = {"forgotten": [views.handle(record.id) for record in doomed]}
        if doomed and not erasure.wipe(db):
            result["warnings"] = [
                "Another program is reading the database. The text leaves the WAL file once it stops."
            ]
        ask_for_sync(db, self.home)
        if doomed and (backups := database.copies(self.home.database)):
            result["backups_that_may_hold_it"] = backups
        return result

    def forget_project(self) -> Json:
        result = self.forget(*self.matching())
        with transaction(db := self.db):
            project = self.project_id()
            for session in sessions.recent(db, project, -1):
                sessions.delete_if_empty(db, session.key)
            if not sessions.recent(db, project, 1) and not self.matching():
                projects.delete(db, project)
        return result

    def _clean_summaries(self, doomed: list[Record]) -> None:
        """What we worked out from a session is worked out again. From what others wrote, the
        sentences go that quote a forgotten record, or hold a word that only it had."""
        db = self.db
        for key in {record.session_key for record in doomed}:
            derived = records.select(db, "WHERE r.session = ? AND r.fields ->> 'derived'", (key,))
            for record in derived:
                if record.kind == "summary" or record.status == "pending":
                    erasure.forget(db, record)
            forgot_summary = any(r.kind == "summary" and r.session_key == key for r in doomed)
            if (
                any(r.kind == "summary" for r in derived)
                and not forgot_summary
                and (session := sessions.by_key(db, key))
            ):
                summary.save(db, self.gate, session, summary.derive(db, session), by="rules")
        sources = [record for record in doomed if record.kind != "summary"][:_MAX_TRACED]
        clause = "WHERE r.kind = 'summary' OR r.fields ->> 'derived'"
        for later in records.select(db, clause) if sources else ():
            related = [
                record
                for record in sources
                if record.ts <= later.ts and record.session_key in (None, later.session_key)
                and record.project in (0, later.project) and later.fields.get("by") != "rules"
            ]  # fmt: skip
            self._scrub(later, related)

    def _scrub(self, later: Record, sources: list[Record]) -> None:
        lowered = later.text.lower()
        shared = {
            t
            for record in sources
            for t in terms(record.text)
            if t.root in lowered and len(t.root) > 3
        }
        marks = [term.root for term in shared if self._only_in_summaries(term)]
        marks += [record.text.strip().lower() for record in sources if len(record.text) > 12]
        pieces = re.split(r"((?<=[.!?。])\s+|\n|^[A-Z][a-z ]+: )", later.text, flags=re.MULTILINE)
        kept = "".join(
            piece for piece in pieces if not any(mark in piece.lower() for mark in marks)
        )
        if kept != later.text:
            erasure.forget(self.db, later)  # under a new UUID, so an import cannot restore the old
            draft = later.draft()._replace(text=kept, uuid="", event_key=None)
            if any(part.strip() for part in summary.parse(kept).values()):
                records.add(self.db, later.project, later.session_key, clear(draft, self.gate))

    def _only_in_summaries(self, term: Term) -> bool:
        query = f"""SELECT 1 FROM words CROSS JOIN records r
                    ON r.id = words.rowid >> {index.SIZE_BITS} & {index.ID_MASK}
                    WHERE words MATCH ? AND r.kind != 'summary' AND r.fields ->> 'derived' IS NULL"""
        return self.db.execute(query, (term.match,)).fetchone() is None


def _mentions(content: str, doomed: Iterable[Record]) -> bool:
    return any(json.dumps(record.text[:80])[1:-1] in content for record in doomed)
