"""Lists of records, sessions and projects, and figures about them."""

import os
from collections.abc import Iterable
from functools import partial

from cavemem.base import clock, worker_lock
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.learning import card
from cavemem.memory import paging, replies, views
from cavemem.memory.arguments import checked_kinds, checked_limit, checked_status
from cavemem.memory.models import embeddings
from cavemem.memory.paging import Listed
from cavemem.memory.workspace import Workspace, record_named, session_named, whole_session_id
from cavemem.store import Store, spool
from cavemem.store.listings import ANY_SESSION, SessionFilter
from cavemem.store.model import LOCAL, WRITTEN, Record, Session, chronologically
from cavemem.store.paging import Page
from cavemem.store.reports import Injection
from cavemem.store.scope import Scope
from cavemem.work import tasks

PAGE = 50
SESSIONS = 20


def records(
    workspace: Workspace, kinds: Iterable[str], status: str | None, page: Page
) -> Listed[replies.Record]:
    store, project = workspace.store, workspace.project_id()
    fetch = partial(store.reports.page, project, checked_kinds(kinds), checked_status(status))
    return paging.read(page, fetch, chronologically, partial(with_quotes, store))


def notes(workspace: Workspace, kinds: Iterable[str], page: Page) -> Listed[replies.Record]:
    store, project = workspace.store, workspace.project_id()
    card.refresh(store, project)
    kinds = checked_kinds(tuple(kinds) or WRITTEN + LOCAL)
    fetch = partial(store.reports.current_notes, project, kinds)
    return paging.read(page, fetch, chronologically, partial(with_quotes, store))


def with_quotes(store: Store, record: Record) -> replies.Record:
    reply = views.whole(record)
    if record.details.quotes:
        reply["quotes"] = views.quotes(store, record)
    return reply


def sessions(
    store: Store, scope: Scope, page: Page, wanted: SessionFilter = ANY_SESSION
) -> Listed[replies.Session]:
    names = store.projects.names()

    def describe(session: Session) -> replies.Session:
        reply = described(store, session)
        if scope.project is None or wanted.only_with_work:
            reply["project"] = names.get(session.project, "")
        if wanted.only_with_work:
            reply["records"] = store.reports.size_of(session.key)
            reply["active_at"] = clock.iso(session.seen_at)
        return reply

    def fetch(part: Page) -> list[Session]:
        return store.listings.sessions(scope.project, part, scope.since, scope.before, wanted)

    return paging.read(page, fetch, lambda one: (one.seen_at, one.key), describe)


def described(store: Store, session: Session) -> replies.Session:
    """The session, with the status of its last task. Its title is that task's while it is open,
    and otherwise that of its first, since the last is often a small follow-up."""
    tasks.update(store, [session])
    first, last = (store.tasks.at(session.key, ts) for ts in (0, clock.LAST))
    reply = views.session(session)
    named = last if last and last.is_open and last.has_work else first
    reply["title"] = named.title if named else ""
    reply["status"] = last.status if last and (last.is_open or last == named) else "finished"
    reply["branch"] = session.branch
    return reply


def timeline(
    store: Store, session_id: str, around_id: int | str | None, limit: int | None
) -> list[replies.Preview]:
    ids = store.records.ids_in_session(session_named(store, whole_session_id(store, session_id)).id)
    limit = checked_limit(limit, PAGE)
    start = len(ids) - limit
    if around_id is not None:
        centre = record_named(store, around_id).id
        if centre not in ids:
            raise CavememError(
                f"Record {centre} is not in session {session_id[:80]!r}. Give one of its records."
            )
        start = min(start, ids.index(centre) - limit // 2)
    start = max(start, 0)
    return [views.preview(record) for record in in_order(store, ids[start : start + limit])]


def in_order(store: Store, ids: list[int]) -> list[Record]:
    return sorted(store.records.by_ids(ids), key=chronologically)


def projects(store: Store) -> list[replies.StoredProject]:
    hidden = store.records.hidden_counts()
    return [
        {
            "id": project.uuid,
            "name": project.name,
            "records": project.records - hidden.get(project.id, 0),
            "paths": list(project.paths),
            "remotes": list(project.remotes),
        }
        for project in store.projects.every()
        if project.records != hidden.get(project.id)
    ]


def injections(workspace: Workspace, page: Page) -> replies.Injections:
    """What sessions were told automatically, the latest first, and what all of it has cost."""
    store, project = workspace.store, workspace.project_id()

    def describe(found: Injection) -> replies.Injection:
        return {
            "session": found.session,
            "ide": found.ide,
            "ts": clock.iso(found.ts),
            "kind": found.kind,
            "tokens": found.tokens,
            "records": found.records,
            "previews": [views.preview(one) for one in in_order(store, found.records)],
        }

    fetch = partial(store.reports.injections, project)
    listed, cursor = paging.read(page, fetch, lambda one: (one.ts, one.id), describe)
    return {"injections": listed, "tokens": store.reports.injected_tokens(project), "next": cursor}


def overview(home: Home) -> replies.Overview:
    reply: replies.Overview = {
        "database": home.database,
        "bytes": 0,
        "projects": 0,
        "sessions": 0,
        "records": 0,
        "spool": 0,
        "last_events": {},
        "worker": "running" if worker_lock.is_running(home) else "not running",
        "jobs": 0,
        "embedding": embeddings.empty_state(home.settings),
    }
    if os.path.exists(home.database):
        with Store.open(home) as store:
            reply["bytes"] = os.path.getsize(home.database)
            reply["projects"] = len(projects(store))
            reply["sessions"] = store.sessions.count()
            reply["records"] = store.records.count() - sum(store.records.hidden_counts().values())
            reply["jobs"] = store.jobs.count()
            reply["embedding"] = embeddings.state(store)
            for ide, ts in store.sessions.last_seen().items():
                reply["last_events"][ide] = clock.iso(ts)
    reply["spool"] = len(spool.waiting(home))
    return reply
