"""Summaries of sessions, and observations from raw text."""

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.text import head_and_tail, well_formed
from cavemem.context import summary as summaries
from cavemem.context.briefing import ACTIVE_MS
from cavemem.memory import extraction, views
from cavemem.memory.assisting import Assisting
from cavemem.memory.views import Json
from cavemem.memory.writing import MAX_TEXT
from cavemem.store import records, sessions
from cavemem.store.database import transaction
from cavemem.store.model import Draft, Session, Visit

_DISTILL_SECONDS = 60


class Summarizing(Assisting):
    def summarize(
        self,
        session_id: str | None = None,
        summary: str | None = None,
        next_steps: str | None = None,
        *,
        work_in_progress: str | None = None,
        key_files: list[str] | None = None,
        tags: list[str] | None = None,
        use_model: bool = True,
    ) -> Json:
        """Store and return a session's summary, by default the current one's. What the caller
        says is kept as it is; the rest is worked out."""
        parts, warnings = self.vetted(
            {"summary": summary, "next_steps": next_steps, "work_in_progress": work_in_progress}
        )
        fields, more = self.vetted({"files": key_files, "tags": tags})
        with transaction(db := self.db):
            session = self._session(session_id, create=bool(parts))
            derived = summaries.derive(db, session)
            if parts:
                derived["completed"] = derived["completed"] or parts.get("summary", "")
            summaries.save(
                db, self.gate, session, derived | parts, by="author" if parts else "rules", **fields
            )
        warnings += more
        if use_model and not parts:
            warnings += self.try_to_assist("summarize", session.key).get("warnings", [])
        stored = records.latest(db, session.key, "summary", 1)
        if not stored:
            raise CavememError("That session holds nothing to summarise yet. Give a summary.")
        return views.summary(stored[0]) | ({"warnings": warnings} if warnings else {})

    def last_summary(self, session_id: str | None = None) -> Json | None:
        """A session's, by default the project's latest. Nothing is stored."""
        latest = sessions.with_work(self.db, self.project_id(), "", 1)
        if not (found := [self._session(session_id, create=False)] if session_id else latest):
            return None
        for record in records.latest(self.db, found[0].key, "summary", 1):
            if record.fields.get("by") and record.ts >= found[0].seen_at - ACTIVE_MS:
                return views.summary(record)
        return {"session_id": found[0].id, **summaries.derive(self.db, found[0])}

    def observe_raw(self, raw_context: str, status: str = "confirmed") -> Json:
        """Store the text, masked as captured text is, and extract an observation's fields."""
        raw = head_and_tail(self.gate.text(raw_context), MAX_TEXT)
        kind, fields = extraction.by_rules(raw)
        files = fields.get("files_modified") or fields.get("files_read", ())
        written = self.write(
            Draft(kind, self.author, clock.now(), raw, fields | {"raw": True}, status=status), files
        )
        return written | self.try_to_assist("extract", self.record(written["id"]).id)

    def distill(self, limit: int = 10) -> int:
        """Have the language model propose knowledge from the latest sessions, for review."""
        if self.settings["llm.provider"] == "none":
            raise CavememError(
                "This needs a language model. Set llm.provider with `cavemem config set`."
            )
        latest = sessions.with_work(self.db, self.project_id(), "", limit)
        return sum(self.assist("distill", session.key, _DISTILL_SECONDS) for session in latest)

    def _session(self, session_id: str | None, create: bool) -> Session:
        db = self.db
        if session_id:
            if named := sessions.named(db, well_formed(session_id)):
                return named[0]
            if not create:
                raise CavememError(
                    f"There is no session {session_id[:80]!r}. List the sessions first."
                )
        project = self.ensure_project()
        if not session_id and (own := self.calling_session(project)):
            return own
        if not create:
            here = sessions.with_work(db, project, "", 1, self.place.worktree)
            for session in here or sessions.with_work(db, project, "", 1):
                return session
            raise CavememError(
                "There is no session to summarise in this project yet. Give a summary."
            )
        name = well_formed(session_id or ids.uuid7(clock.now()))
        visit = Visit(name, "cavemem", well_formed(self.cwd), self.place, clock.now(), "end")
        return sessions.select(db, "WHERE key = ?", (sessions.touch(db, project, visit),))[0]
