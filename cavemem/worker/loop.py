"""The worker's life. Each step commits by itself, so it may be killed at any point."""

import os
import threading
import time

from cavemem.base import clock, log, worker_lock
from cavemem.base.home import Home
from cavemem.capture.recorder import log_failure
from cavemem.memory import Memory
from cavemem.plugin.providers import ProviderError
from cavemem.store import jobs
from cavemem.team.connection import TeamError
from cavemem.team.member import Member

_POLL = 0.5  # seconds
_MODEL_SECONDS = 120
_MAX_ATTEMPTS = 6


def work(home: Home) -> None:
    threading.Thread(target=_exit_when_told, args=(home,), daemon=True).start()
    log.write(home, "debug", "worker", "started")
    embedding = _Embedding()
    idle_since = time.monotonic()
    while True:
        try:  # opened anew each time, which follows changed settings and holds no file open
            with Memory(cwd=home.folder, home=home.folder, db=home.database) as memory:
                home = memory.home
                busy = _run_job(memory) or embedding.step(memory)
        except Exception as error:
            log_failure(home, "worker", error)
            busy = False
            time.sleep(min(30, home.settings["embedding.idleShutdownMs"] / 1000))
        if busy:
            idle_since = time.monotonic()
        elif (time.monotonic() - idle_since) * 1000 > home.settings["embedding.idleShutdownMs"]:
            return
        else:
            time.sleep(_POLL)


class _Embedding:
    """Embeds batch by batch, and leaves a provider that is down alone for longer each time."""

    def __init__(self) -> None:
        self._pause = 2.0
        self._not_before = 0.0

    def step(self, memory: Memory) -> bool:
        if time.monotonic() < self._not_before:
            return False
        try:
            done = memory.embed_waiting()
        except ProviderError as error:
            log.write(memory.home, "warn", "worker", f"embedding: {error}")
            self._pause = min(self._pause * 4, 600)
            self._not_before = time.monotonic() + max(self._pause, error.wait)
            return False
        self._pause = 2.0
        return done > 0


def _exit_when_told(home: Home) -> None:
    while os.path.exists(worker_lock.file(home, ".lock")):  # else the home has been deleted
        if os.path.exists(worker_lock.file(home, ".stop")):
            break
        time.sleep(0.1)
    os._exit(0)


def _run_job(memory: Memory) -> bool:
    if (job := jobs.due(memory.db, clock.now())) is None:
        return False
    # Postponed first: a job that kills the worker must not come first for ever.
    jobs.postpone(memory.db, job, clock.now() + clock.MINUTE // 4 * 4 ** min(job.attempts, 4))
    try:
        if job.kind == "prune":
            memory.prune()
        elif job.kind == "sync":
            if os.path.exists(memory.home.team_file):
                Member(memory).sync()
        elif job.attempts < _MAX_ATTEMPTS:
            memory.assist(job.kind, job.subject, _MODEL_SECONDS)
    except TeamError:  # `status` and doctor tell of it
        return True
    except ProviderError as error:
        log.write(memory.home, "warn", "llm", f"{job.kind}: {error}")
        if error.remedy == "retry":
            return True
        if error.remedy == "stop":  # the other jobs would meet the same refusal
            jobs.rest_model(memory.db, clock.now() + clock.HOUR)
            return True
    jobs.finish(memory.db, job)
    return True
