"""The one way into the store. It keeps out what is there already, and what was forgotten."""

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.privacy import marks
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, GLOBAL, Cleared, Draft, Visit
from cavemem.store.projects import Project, Projects
from cavemem.store.records import Records
from cavemem.store.sessions import Sessions
from cavemem.store.tombstones import (
    Dated,
    Tombstones,
    content_key,
    keys_at,
    keys_naming,
    later_summaries_key,
    session_key,
    summaries_key,
)


def _uuids(project: Project | None) -> list[str]:
    return [project.uuid, *project.merged] if project else []


class Intake:
    """Use it inside a transaction.

    The tombstone of a session or a project is checked only for the past. What happens now is
    stored even if the clock has been set back to a time that one covers.
    """

    def __init__(self, db: Database, home: Home) -> None:
        self._db = db
        self._home = home
        self._records = Records(db)
        self._sessions = Sessions(db)
        self._tombstones = Tombstones(db)

    def add(
        self,
        project: int,
        session: int | None,
        draft: Cleared,
        id_: int | None = None,
        terms: str = "",
    ) -> int | None:
        """Store a new record. Returns its id, or None if it is kept out.

        `terms` is as in `Index.add`.
        """
        if self._records.is_known(draft):
            return None
        if draft.is_an_ides_summary and session and self.withholds_summary(session, draft.ts):
            return None
        return self._records.insert(project, session, draft, id_, terms)

    def has_forgotten_event(self, visit: Visit, *forms: Draft, since: int | None = None) -> bool:
        """For an event from a transcript or the spool. Ask before its session or project is made.

        `forms` are the ways in which it may have been stored. `since` is as in `Event`.
        """
        tombstones = self._tombstones
        if not tombstones.exist():
            return False
        projects = Projects(self._db)
        project = projects.by_id(projects.find(visit.place) or GLOBAL)
        places = ["", visit.place.root, visit.place.worktree, *_uuids(project)]
        keys = [session_key(visit.session, where) for where in places]
        if tombstones.cover(keys, visit.ts if since is None else since):
            return True
        if tombstones.has_any([content_key(visit.session, form) for form in forms]):
            return True
        is_in_a_fork = tombstones.has_any([content_key(str(form.ts), form) for form in forms])
        if not (is_in_a_fork or tombstones.cover(keys_at(visit.place), since or visit.ts)):
            return False
        # `forget` may not have known this session, whose summaries can retell the event.
        key = summaries_key(visit.session)
        if not tombstones.times([key]):
            tombstones.add_dated([Dated(key, clock.now())])
        return True

    def has_forgotten_record(self, project: int, session: int | None, draft: Draft) -> bool:
        """For a record from another store: an export, a mirror, a colleague or another tool."""
        tombstones = self._tombstones
        if not tombstones.exist():
            return False
        if tombstones.cover(self.keys_naming(project, session), draft.ts):
            return True
        if draft.kind == "summary" and draft.details.by and session:
            marks = tombstones.times(list(map(summaries_key, self._sessions.lineage(session))))
            # A derived summary has its session's time, which does not say when it was made.
            made_at = 0 if draft.details.derived else max(draft.ts, draft.revised_at)
            return any(made_at < mark for mark in marks)
        return draft.kind in CAPTURED and tombstones.has_any([content_key(str(draft.ts), draft)])

    def keys_naming(self, project: int, session: int | None) -> list[int]:
        """The dated tombstones that would cover a record of this project and session."""
        row = self._sessions.by_key(session)
        found = Projects(self._db).by_id(row.project if row and project == GLOBAL else project)
        keys = keys_naming(found) if found else []
        if row and found:
            keys += [session_key(row.id, where) for where in ("", *_uuids(found))]
        return keys

    def withholds_summary(self, session: int, ts: int) -> bool:
        """Whether a summary that the IDE wrote then may retell what was forgotten, or never stored."""
        names = self._sessions.lineage(session)
        if self._tombstones.times(list(map(summaries_key, names))):
            return True
        starts = self._tombstones.times(list(map(later_summaries_key, names)))
        starts += [marks.first_gap(self._home, name) for name in names]
        return any(start <= ts for start in starts)
