"""Finding and reading what is stored."""

from collections.abc import Iterable

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.text import one_line, well_formed
from cavemem.context import briefing, compression, staleness, terse
from cavemem.context.tokens import estimate
from cavemem.memory import views
from cavemem.memory.embedding import Embedding
from cavemem.memory.views import Json
from cavemem.search import ranking
from cavemem.search.query import terms
from cavemem.search.recall import recall
from cavemem.search.scope import Scope
from cavemem.search.snippet import snippet
from cavemem.store import knowledge, records, sessions
from cavemem.store.model import GLOBAL, KINDS, STATUSES, WRITTEN, Record, kind_named

MAX_RESULTS = 1000


def checked_kind(name: str) -> str:
    if kind := kind_named(name):
        return kind
    raise CavememError(f"There is no type {name[:40]!r}. Choose: {', '.join(KINDS)}.")


def checked_status(name: str) -> str:
    if name.lower() in STATUSES:
        return name.lower()
    raise CavememError(f"There is no status {name[:40]!r}. Choose: {', '.join(STATUSES)}.")


def checked_limit(limit: int | None, default: int) -> int:
    if limit is not None and limit < 1:
        raise CavememError(f"The limit must be at least 1, not {limit}.")
    return min(limit or default, MAX_RESULTS)


class Reading(Embedding):
    def search(
        self,
        query: str,
        limit: int | None = None,
        *,
        type: str | None = None,
        status: str | None = None,
        since: str | None = None,
        before: str | None = None,
        all_projects: bool = False,
        semantic: bool = True,
    ) -> list[Json]:
        """Records that match any of the query's words, best first."""
        scope = Scope(
            None if all_projects else self.project_id(),
            (checked_kind(type),) if type else (),
            checked_status(status) if status else None,
            clock.parse(since) if since else None,
            clock.parse(before) if before else None,
        )
        limit = checked_limit(limit, self.settings["search.defaultLimit"])
        meaning = self.meaning(query) if semantic else None
        alpha = self.settings["search.alpha"] if meaning else 0
        wanted = terms(query)
        return [
            {
                **self._brief(record),
                "score": round(score, 3),
                "snippet": snippet(record.text, wanted),
                "session_id": record.session,
            }
            for record, score in ranking.search(self.db, query, scope, limit, meaning, alpha)
        ]

    def recall(self, query: str, limit: int | None = None) -> Json:
        """Only what really matches, compressed: nothing rather than a guess."""
        scope, level = Scope(self.project_id()), terse.intensity(self.settings)
        hits = []
        for record, score in recall(
            self.db, query, scope, checked_limit(limit, 5), self.meaning(query)
        ):
            text, handle = compression.record_text(record, level, query), views.handle(record.id)
            costs = {
                "score": round(score, 3),
                "tokens_added": estimate(text),
                "recovery_handle": handle,
            }
            hits.append(self._brief(record) | {"id": handle, "text": text} | costs)
        return {"hits": hits, "basis": "inferred"}

    def _brief(self, record: Record) -> Json:
        """Files can be compared only in a checkout of the record's own project."""
        here = "hashes" in record.fields and record.project in (GLOBAL, self.project_id())
        stale = here and staleness.is_stale(record, self.place.worktree)
        return views.brief(record) | ({"stale": True} if stale else {})

    def recover(self, handle: int | str) -> Json:
        return {"text": self.record(handle).text}

    def knowledge(self, *kinds: str, limit: int = 20) -> list[Json]:
        """What stands, the newest first: confirmed, and not superseded."""
        chosen = tuple(map(checked_kind, kinds)) or WRITTEN
        return [
            views.whole(r) for r in knowledge.standing(self.db, self.project_id(), chosen, limit)
        ]

    def timeline(
        self, session_id: str, around_id: int | str | None = None, limit: int | None = None
    ) -> list[Json]:
        """A session's records in order: those around one, or else the last."""
        session_id = well_formed(session_id)
        if not sessions.named(self.db, session_id):
            raise CavememError(f"There is no session {session_id[:80]!r}. List the sessions first.")
        ordered = records.ids_in_order(self.db, session_id)
        limit = checked_limit(limit, 50)
        start = len(ordered) - limit
        if around_id is not None:
            centre = self.record(around_id).id
            if centre not in ordered:
                raise CavememError(f"Record {centre} is not in session {session_id[:80]!r}.")
            start = min(start, ordered.index(centre) - limit // 2)
        found = records.by_ids(self.db, ordered[max(start, 0) :][:limit])
        return [
            {**views.brief(record), "preview": one_line(record.text, 80)}
            for record in sorted(found, key=lambda record: (record.ts, record.id))
        ]

    def get(self, ids: Iterable[int | str], expand: bool = True) -> list[Json]:
        """Records in the order asked, whole or compressed. Unknown ids are left out."""
        level = None if expand else terse.intensity(self.settings)
        found = (records.find(self.db, well_formed(str(reference))) for reference in ids)
        return [views.whole(r) | {"content": compression.record_text(r, level)} for r in found if r]

    def sessions(self, limit: int | None = None, *, all_projects: bool = False) -> list[Json]:
        """The latest first."""
        project = None if all_projects else self.project_id()
        found = sessions.recent(self.db, project, checked_limit(limit, 20))
        return [views.session(session) for session in found]

    def briefing(self, limit: int | None = None) -> str:
        """What the next session will be told, of at most `limit` sessions. It may be empty."""
        reader = briefing.Reader(self.project_id(), self.place)
        return briefing.build(
            self.db,
            reader,
            self.settings["context.briefingTokens"],
            terse.intensity(self.settings),
            checked_limit(limit, 5),
        ).text
