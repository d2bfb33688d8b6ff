"""Looking through memory, a page at a time."""

from cavemem.base import clock
from cavemem.base.errors import NotFound
from cavemem.base.text import one_line, well_formed
from cavemem.memory import views
from cavemem.memory.place import Located
from cavemem.memory.reading import checked_kind, checked_limit, checked_status
from cavemem.memory.views import Json
from cavemem.store import records, reports, sessions
from cavemem.store.model import WRITTEN


class Browsing(Located):
    def records(
        self, *kinds: str, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> list[Json]:
        """The newest first, history included; by default those written on purpose."""
        chosen = tuple(map(checked_kind, kinds)) or WRITTEN
        status = checked_status(status) if status else None
        found = reports.page(
            self.db, self.project_id(), chosen, status, checked_limit(limit, 50), offset
        )
        return [views.whole(record) for record in found]

    def session_page(self, limit: int | None = None, offset: int = 0) -> list[Json]:
        """Sessions with records, the latest first, each with its first words and its size."""
        page = []
        for session in sessions.with_work(
            self.db, self.project_id(), "", checked_limit(limit, 50), offset=offset
        ):
            first = (
                r
                for kind in ("prompt", "summary", "tool_call")
                for r in records.earliest(self.db, session.key, kind, 1)
            )
            title = next((one_line(record.text, 140) for record in first), "")
            page.append(
                views.session(session)
                | {"title": title, "records": reports.size_of(self.db, session.key)}
            )
        return page

    def session_records(self, session_id: str, limit: int | None = None, offset: int = 0) -> Json:
        if not (found := sessions.named(self.db, well_formed(session_id))):
            raise NotFound(f"There is no session {session_id[:80]!r}.")
        ids = records.ids_in_order(self.db, found[0].id)[offset:][: checked_limit(limit, 50)]
        page = sorted(records.by_ids(self.db, ids), key=lambda record: (record.ts, record.id))
        return {
            "session": views.session(found[0]),
            "records": [views.whole(record) for record in page],
        }

    def counts(self) -> dict[str, int]:
        """The project's records, by kind."""
        return reports.counts(self.db, self.project_id())

    def activity(self, days: int = 30) -> list[Json]:
        found = reports.activity(self.db, self.project_id(), checked_limit(days, 30))
        return [{"day": day, "ide": ide, "records": count} for day, ide, count in found]

    def injections(self, limit: int | None = None, offset: int = 0) -> Json:
        """What sessions were told unasked, the latest first, and what all of it has cost."""
        project = self.project_id()
        found = reports.injections(self.db, project, checked_limit(limit, 50), offset)
        listed = [one._asdict() | {"ts": clock.iso(one.ts)} for one in found]
        return {"injections": listed, "tokens": reports.injected_tokens(self.db, project)}
