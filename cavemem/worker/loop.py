"""The worker's life. Each step commits by itself, so it may be killed at any point."""

import os
import threading
import time
from contextlib import suppress
from functools import partial

from cavemem.base import clock, files, log, worker_lock
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.install.installer import Installer
from cavemem.learning import card
from cavemem.memory import retention
from cavemem.memory.models import embeddings, model_tasks
from cavemem.plugin.installed import installed
from cavemem.plugin.providers import ProviderError
from cavemem.privacy.error_log import log_failure
from cavemem.store import Store, upgrade
from cavemem.store.jobs import Job
from cavemem.team.connection import TeamError
from cavemem.team.member import Member
from cavemem.worker import own_notes
from cavemem.worker.listener import Listener
from cavemem.worker.mirroring import QUIET_MS, Mirroring

_POLL_SECONDS = 0.5
_STOP_POLL_SECONDS = 0.1
_SECONDS_AFTER_FAILURE = 30
_MODEL_SECONDS = 120
_MAX_ATTEMPTS = 6
_BACKOFF = 4  # each pause is this many times the last
_FIRST_JOB_PAUSE_MS = 15_000
_MAX_JOB_PAUSE_MS = 64 * clock.MINUTE
_FIRST_PROVIDER_PAUSE = 2.0  # seconds
_MAX_PROVIDER_PAUSE = 600.0


def work(home: Home) -> None:
    with suppress(CavememError):  # the loop meets the same error, and logs it
        if upgrade.is_due(home):
            Store.upgrade(home)
            files.remove(worker_lock.file(home, ".stop"))  # that was meant for an older worker
    listener = Listener(home)
    threading.Thread(target=_exit_when_told, args=(home, listener), daemon=True).start()
    listener.start()
    log.write(home, "debug", "worker", "started")
    _work_until_idle(home, listener)
    _exit(listener)


def _work_until_idle(home: Home, listener: Listener) -> None:
    embedding, mirroring = _Embedding(), Mirroring()
    idle_since = time.monotonic()
    while True:
        home = Home(home.folder, home.database)  # the settings may have changed
        idle_limit = home.settings["embedding.idleShutdownMs"] / 1000
        try:
            busy = _step(home, embedding, mirroring)
        except Exception as error:
            log_failure(home, "worker", error)
            busy = False
            time.sleep(min(_SECONDS_AFTER_FAILURE, idle_limit))
        if busy:
            idle_since = time.monotonic()
        elif time.monotonic() - max(idle_since, listener.asked_at) > idle_limit:
            return
        else:
            time.sleep(_POLL_SECONDS)


def _step(home: Home, embedding: "_Embedding", mirroring: Mirroring) -> bool:
    """Do one piece of work, if there is any. Between steps the store is closed."""
    home.settings.require_readable()
    with Store.open(home) as store:
        store.catch_up()
        mirroring.step(store)
        job = store.jobs.due(clock.now())
        if job is None:
            return embedding.step(store)
        _attempt(store, job)
        return True


class _Embedding:
    """Embeds batch by batch, and leaves a provider that is down alone for longer each time."""

    def __init__(self) -> None:
        self._pause = _FIRST_PROVIDER_PAUSE
        self._not_before = 0.0

    def step(self, store: Store) -> bool:
        if time.monotonic() < self._not_before:
            return False
        try:
            done = embeddings.embed_waiting(store)
        except ProviderError as error:
            log.write(store.home, "warn", "worker", f"embedding: {error}")
            self._pause = min(self._pause * _BACKOFF, _MAX_PROVIDER_PAUSE)
            self._not_before = time.monotonic() + max(self._pause, error.wait)
            return False
        self._pause = _FIRST_PROVIDER_PAUSE
        return done > 0


def _exit_when_told(home: Home, listener: Listener) -> None:
    while os.path.exists(worker_lock.file(home, ".lock")):  # else the home has been deleted
        if os.path.exists(worker_lock.file(home, ".stop")):
            break
        time.sleep(_STOP_POLL_SECONDS)
    _exit(listener)


def _exit(listener: Listener) -> None:
    """At once, since another thread may be inside the model."""
    listener.close()
    os._exit(0)


def _attempt(store: Store, job: Job) -> None:
    # It is postponed first, because a job that kills the worker must not come first for ever.
    pause = min(_FIRST_JOB_PAUSE_MS * _BACKOFF**job.attempts, _MAX_JOB_PAUSE_MS)
    store.jobs.postpone(job, clock.now() + pause)
    try:
        _run(store, job)
    except TeamError:  # `status` and doctor report it
        return
    except ProviderError as error:
        log.write(store.home, "warn", "llm", f"{job.kind}: {error}")
        if error.remedy == "stop":  # the other jobs would meet the same refusal
            store.jobs.postpone_model_jobs(clock.now() + clock.HOUR)
        if error.remedy in ("retry", "stop"):
            return
    store.jobs.finish(job)


def _run(store: Store, job: Job) -> None:
    if job.kind == "prune":
        retention.prune(store, shrink_from=retention.WORTH_SHRINKING)
    elif job.kind == "learn":
        _learn(store)
    elif job.kind == "sync":
        if os.path.exists(store.home.team_file):
            Member(store).sync(quiet_for=QUIET_MS)
    elif job.attempts < _MAX_ATTEMPTS:
        model_tasks.run(store, job.kind, job.subject, _MODEL_SECONDS)


def _learn(store: Store) -> None:
    card.refresh(store, eagerly=False)
    main = Home(store.home.folder)
    is_served = any(home.database == store.home.database for home in main.every_store())
    installer = Installer(main if is_served else store.home, installed(), lambda tool_set: ())
    own_notes.follow(installer, partial(log.write, store.home, "warn", "worker"))
