"""What an event sets in motion once it is stored."""

import os
from contextlib import suppress

from cavemem.base import clock, worker_lock
from cavemem.base.errors import StoreError
from cavemem.base.home import Home
from cavemem.base.setting_specs import SPECS
from cavemem.ingest import own_calls
from cavemem.plugin.events import Event, ToolCall
from cavemem.store import Store
from cavemem.store.model import Filed, Session, Visit

_JUST_SAVED_MS = clock.MINUTE
_RECORDS_PER_UPDATE = 100  # so that a very long turn leaves the next session little to do


def after(store: Store, event: Event, filed: Filed) -> None:
    is_compaction = event.kind in ("checkpoint", "compact")
    if is_compaction or event.kind in ("answer", "stop", "end"):
        session = store.sessions.by_key(filed.session)
        if session and not event.agent:
            _advance_work(store, session)
        if session and is_compaction:
            _save_summary(store, session)
    elif filed.record and filed.record % _RECORDS_PER_UPDATE == 0:
        _keep_up(store, filed.session)
    asked = own_calls.task_asked_for(event.tool) if event.tool else ""
    if asked:
        _note_asking(store, asked, filed.session)
    if event.kind == "end":
        _queue_closing_jobs(store, filed.session)
    if event.kind == "start":
        _wake_for_notes(store, filed.project)
        store.expire_backups()  # a user may go for weeks without a command
    if event.tool and "mem_" in event.tool.output:
        _name_session_of_note(store, event.tool, filed.session)
    if event.kind in ("start", "answer", "end"):
        store.jobs.add("learn")
        store.request_sync()
    else:
        store.wake_worker()


def before_summary(store: Store, visit: Visit) -> None:
    """Whether an IDE's summary may be stored depends on all that came before it."""
    with suppress(StoreError):
        for session in store.sessions.named(visit.session)[:1]:
            _advance_work(store, session)


def drop_empty_session(home: Home, visit: Visit) -> None:
    """Its start was stored before its first prompt showed that it is another program's."""
    if not os.path.exists(home.database):
        return
    with suppress(StoreError), Store.open_for_hook(home) as store, store.transaction():
        for session in store.sessions.named(visit.session):
            store.sessions.delete_if_empty(session.key)


def _name_session_of_note(store: Store, call: ToolCall, session: int) -> None:
    """The server and the command are often not told which session calls them. The hook is."""
    record = store.records.find(own_calls.saved_note(call))
    # Saving what is there already returns the earlier note, which is not this session's.
    if record and clock.now() - record.ts < _JUST_SAVED_MS:
        with store.transaction():
            store.records.name_session(record.id, session)
            if record.kind == "rule" and record.origin == "user" and not record.session_key:
                from cavemem.rules.saving import hold_for_review

                hold_for_review(store, record)  # the command could not tell that an agent ran it


def _wake_for_notes(store: Store, project: int) -> None:
    """The worker then has its model loaded by the first prompt."""
    settings = store.home.settings
    is_wanted = settings["context.promptRecall"] and settings["context.promptNotes"]
    if not (is_wanted and settings["embedding.autoStart"] and store.records.has_notes(project)):
        return
    from cavemem.base.extras import why_no_vectors

    if not worker_lock.is_running(store.home) and not why_no_vectors(settings):
        worker_lock.start(store.home)


def _advance_work(store: Store, session: Session) -> None:
    from cavemem.ingest import live_transcripts

    live_transcripts.end_turn(store, session)


def _keep_up(store: Store, key: int) -> None:
    from cavemem.work import tasks

    tasks.update(store, [row for row in [store.sessions.by_key(key)] if row])


def _note_asking(store: Store, name: str, session: int) -> None:
    """The server is often not told which session calls it. The hook is."""
    from cavemem.work import changes

    task = store.tasks.named(name)
    if task and task.is_open:
        with store.transaction():
            changes.save(store, task, "ask", "", "agent", session)


def _save_summary(store: Store, session: Session) -> None:
    from cavemem.context import summary  # few hooks need it

    with store.transaction():
        summary.save(store, session, summary.derive(store, session), by="rules")


def _queue_closing_jobs(store: Store, session: int) -> None:
    settings = store.home.settings
    if settings["llm.provider"] != "none":
        store.jobs.add("summarize", session)
    if any(settings[key] for key in SPECS if key.startswith("retention.")):
        store.jobs.add("prune")
