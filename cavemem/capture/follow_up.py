"""What an event sets in motion once it is stored."""

import os

from cavemem.base import clock, worker_lock
from cavemem.base.extras import why_no_vectors
from cavemem.base.home import Home
from cavemem.base.setting_specs import SPECS
from cavemem.plugin.events import Event
from cavemem.privacy.gate import Gate
from cavemem.store import jobs, sessions, vectors
from cavemem.store.database import Database, transaction
from cavemem.store.events import Filed


def follow_up(db: Database, home: Home, gate: Gate, event: Event, filed: Filed) -> None:
    if event.kind in ("checkpoint", "compact") and (session := sessions.by_key(db, filed.session)):
        from cavemem.context import summary  # few hooks need it

        with transaction(db):
            summary.save(db, gate, session, summary.derive(db, session), by="rules")
    if event.kind == "end":
        if home.settings["llm.provider"] != "none":
            jobs.add(db, "summarize", filed.session)
            jobs.add(db, "distill", filed.session)
        if any(home.settings[key] for key in SPECS if key.startswith("retention.")):
            jobs.add(db, "prune")
    if event.kind in ("start", "answer", "end"):
        ask_for_sync(db, home)
    else:
        wake_worker(db, home)


def ask_for_sync(db: Database, home: Home) -> None:
    """Wake the worker, with a sync to do if this store is in a team."""
    if os.path.exists(home.team_file):
        jobs.add(db, "sync")
    wake_worker(db, home)


def wake_worker(db: Database, home: Home) -> None:
    """Start it if there is work."""
    if not home.settings["embedding.autoStart"] or worker_lock.is_running(home):
        return
    if jobs.due(db, clock.now()) or (vectors.waiting(db, 1) and not why_no_vectors(home.settings)):
        worker_lock.start(home)
