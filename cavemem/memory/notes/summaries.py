"""Summaries of sessions."""

from collections.abc import Mapping

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.text import well_formed
from cavemem.context import summary
from cavemem.memory import replies, views
from cavemem.memory.arguments import FieldChecker
from cavemem.memory.models import model_tasks
from cavemem.memory.workspace import SHORT_ID, Workspace, session_named, whole_session_id
from cavemem.store.model import ACTIVE_MS, Details, Session, Visit


def summarize(
    workspace: Workspace,
    session_id: str | None,
    said: Mapping[str, str | None],
    key_files: list[str] | None,
    tags: list[str] | None,
    use_model: bool,
) -> replies.Summary:
    checker = FieldChecker(workspace.gate)
    given = checker.fields(said)
    files = tuple(checker.texts("files", key_files))
    about = Details(files=files, attributes=checker.fields({"tags": tags}))
    store = workspace.store
    with store.transaction():
        if given:
            session = _authors_session(workspace, session_id)
            parts = summary.derive(store, session) | given
            parts["completed"] = parts["completed"] or given.get("summary", "")
            summary.save(store, session, parts, "author", about)
        else:
            session = _existing_session(workspace, session_id)
            summary.save(store, session, summary.derive(store, session), "rules", about)
    warnings = checker.warnings
    if use_model and not given:
        warnings += model_tasks.try_now(store, "summarize", session.key)
    stored = store.records.latest(session.key, "summary", 1)
    if not stored:
        raise CavememError("That session holds nothing to summarise yet. Give a summary.")
    reply = views.stored_summary(stored[0])
    if warnings:
        reply["warnings"] = warnings
    return reply


def last_summary(workspace: Workspace, session_id: str | None = None) -> replies.Summary | None:
    """A session's summary, by default that of the project's latest. Nothing is stored."""
    store = workspace.store
    if session_id:
        sessions = [session_named(store, session_id)]
    else:
        sessions = store.sessions.with_work(workspace.project_id(), 1)
    if not sessions:
        return None
    (session,) = sessions
    for record in store.records.latest(session.key, "summary", 1):
        if record.details.by and record.ts >= session.seen_at - ACTIVE_MS:
            return views.stored_summary(record)
    return views.summary(session.id, summary.derive(store, session))


def _existing_session(workspace: Workspace, session_id: str | None) -> Session:
    """The named session, else the caller's, else the latest in this worktree or project."""
    if session_id:
        return workspace.session(session_id)
    project, sessions = workspace.ensure_project(), workspace.store.sessions
    own = workspace.calling_session(project)
    if own:
        return own
    here = sessions.with_work(project, 1, worktree=workspace.place.worktree)
    latest = here or sessions.with_work(project, 1)
    if not latest:
        raise CavememError("There is no session to summarise in this project yet. Give a summary.")
    return latest[0]


def _authors_session(workspace: Workspace, session_id: str | None) -> Session:
    """The named session, else the caller's. One is created if there is none."""
    store = workspace.store
    name = well_formed(session_id or ids.uuid7(clock.now()))
    if len(name) >= SHORT_ID:  # a shorter name is taken for that of a new session
        name = whole_session_id(store, name)
    if store.sessions.named(name):
        return session_named(store, name)
    project = workspace.ensure_project()
    own = workspace.calling_session(project)
    if own and not session_id:
        return own
    visit = Visit(name, "cavemem", well_formed(workspace.cwd), workspace.place, clock.now(), "end")
    store.sessions.touch(project, visit)
    return session_named(store, name)
