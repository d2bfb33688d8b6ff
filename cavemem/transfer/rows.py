"""The rows in which projects, sessions and records travel: in an export, and through a mirror."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cavemem.base import clock
from cavemem.base.project import remote_at
from cavemem.memory import views
from cavemem.store import Store, fields
from cavemem.store.model import GLOBAL, Record, Session
from cavemem.store.projects import Project, remotes_of
from cavemem.transfer.this_machine import this_machine

Row = dict[str, Any]

_CACHED_SESSIONS = 256


class Rows:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._here = this_machine(store.home)
        self._introduced: set[tuple[str, int]] = set()
        self.projects = {project.id: project for project in store.projects.every()}
        self.session_with = lru_cache(_CACHED_SESSIONS)(store.sessions.by_key)

    def introducing(self, project: int, session_key: int | None) -> Iterator[Row]:
        """The rows of this project and this session, unless they have been given already."""
        session = self.session_with(session_key)
        for id_ in (project, session.project if session else GLOBAL):
            if id_ in self.projects and ("project", id_) not in self._introduced:
                self._introduced.add(("project", id_))
                yield self.project(id_)
        if session and ("session", session.key) not in self._introduced:
            self._introduced.add(("session", session.key))
            yield self.session(session)

    def project(self, id_: int) -> Row:
        project = self.projects[id_]
        row: Row = {
            "type": "project",
            "uuid": project.uuid,
            "name": project.name,
            "paths": project.paths,
            "remotes": self._remotes(project),
        }
        others = [one for one in self.projects.values() if one is not project]
        optional = {
            "merged": project.merged,
            "split_from": project.split_from,
            "apart_from": [one.uuid for one in others if set(one.remotes) & set(project.remotes)],
            "named_at": project.named_at and clock.iso(project.named_at),
        }
        return row | {key: value for key, value in optional.items() if value}

    def _remotes(self, project: Project) -> list[str]:
        """Those that other machines have named are not sent back, or they could never be dropped."""
        own = sorted(remotes_of(self._store.projects.checkouts(project.id)))
        # It may have got its remote since its last session.
        return own or list(project.remotes) or sorted(set(map(remote_at, project.paths)) - {""})

    def session(self, session: Session) -> Row:
        where = session.elsewhere or self._here
        row: Row = {
            "type": "session",
            **views.session(session),
            "project": self.projects[session.project].uuid,
            "worktree": session.worktree,
            "seen_at": clock.iso(session.seen_at),
            "machine": where.name,
            "machine_id": where.id,
        }
        earlier = self.session_with(self._store.states.predecessor(session.key))
        if earlier:
            row["continues"] = earlier.id
        return row

    def record(self, record: Record) -> Row:
        row: Row = {
            "type": "observation",
            "id": record.id,
            "uuid": record.uuid,
            "session_id": record.session,
            "kind": record.kind,
            "origin": record.origin,
            "status": record.status,
            "ts": clock.iso(record.ts),
            "content": record.text,
        }
        if record.project == GLOBAL:
            row["global"] = True
        if record.topic:
            row["topic"] = record.topic
        if record.superseded_by:
            successor = self._store.records.find(record.superseded_by)
            if successor:
                row["superseded_by"] = successor.uuid
        if record.event_key is not None:
            row["event_key"] = f"{record.event_key:x}"
        if record.revised_at:
            row["revised_at"] = clock.iso(record.revised_at)
        for name, value in fields.encode(record.details).items():
            section = "structure" if name in fields.STRUCTURE else "fields"
            row.setdefault(section, {})[name] = value
        if record.project in self.projects:
            row["project"] = self.projects[record.project].uuid
        session = self.session_with(record.session_key)
        if session and session.project != record.project:
            row["session_project"] = self.projects[session.project].uuid
        return row
