"""What an event sets in motion once it is stored."""

from cavemem.base.setting_specs import SPECS
from cavemem.plugin.events import Event
from cavemem.store import Store
from cavemem.store.model import Filed

_UPDATED = 4  # states: its own, and those of the sessions that it may continue


def of_event(store: Store, event: Event, filed: Filed) -> None:
    if event.kind in ("answer", "stop", "checkpoint", "compact", "end") and not event.agent:
        _advance_work(store, filed.session)
    if event.kind in ("checkpoint", "compact"):
        _save_summary(store, filed.session)
    if event.kind == "end":
        _queue_closing_jobs(store, filed.session)
    if event.kind == "start":
        _wake_for_notes(store, filed.project)
    if event.kind in ("start", "answer", "end"):
        store.request_sync()
    else:
        store.wake_worker()


def _wake_for_notes(store: Store, project: int) -> None:
    """The worker then has its model loaded by the first prompt."""
    settings = store.home.settings
    is_wanted = settings["context.promptRecall"] and settings["context.promptNotes"]
    if is_wanted and settings["embedding.autoStart"] and store.records.has_notes(project):
        from cavemem.base import worker_lock
        from cavemem.base.extras import why_no_vectors

        if not worker_lock.is_running(store.home) and not why_no_vectors(settings):
            worker_lock.start(store.home)


def _advance_work(store: Store, key: int) -> None:
    from cavemem.ingest import live_transcripts
    from cavemem.work import tasks

    session = store.sessions.by_key(key)
    if session:
        live_transcripts.follow(store, session)
        tasks.update_all(store, session.project, _UPDATED)


def _save_summary(store: Store, key: int) -> None:
    from cavemem.context import summary  # few hooks need it

    session = store.sessions.by_key(key)
    if session:
        with store.transaction():
            summary.save(store, session, summary.derive(store, session), by="rules")


def _queue_closing_jobs(store: Store, session: int) -> None:
    settings = store.home.settings
    if settings["llm.provider"] != "none":
        store.jobs.add("summarize", session)
        store.jobs.add("distill", session)
    if any(settings[key] for key in SPECS if key.startswith("retention.")):
        store.jobs.add("prune")
