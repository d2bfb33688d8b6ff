"""What a task's worktree shows now, beyond the records."""

import os
from contextlib import suppress

from cavemem.context import checkout
from cavemem.context.checkout import Missing
from cavemem.store import Store
from cavemem.work import git_status
from cavemem.work.choosing import Reader, has_lost_its_folder
from cavemem.work.facts import Check
from cavemem.work.view import View

_MAX_DATED = 200  # files
_LAST_WRITE_MS = 60_000  # a command may still have been running when its IDE was killed


class Disk:
    def __init__(self, store: Store, task: View, reader: Reader) -> None:
        self._task = task
        self.missing = missing(store, task, reader)
        self.uncommitted: list[str] = []
        worktree = task.session.worktree
        if not task.session.machine:
            self.uncommitted = git_status.uncommitted(worktree)
        self._times = {}
        for path in self.uncommitted[:_MAX_DATED]:
            with suppress(OSError):
                self._times[path] = os.stat(os.path.join(worktree, path)).st_mtime_ns // 1_000_000

    def newest_first(self) -> list[str]:
        return sorted(self.uncommitted, key=lambda path: -self._times.get(path, 0))

    def changed_during_task(self) -> list[str]:
        """The uncommitted files that were last written while the task was being worked on."""
        start, end = self._task.task.started_at, self._task.session.seen_at + _LAST_WRITE_MS
        files = (path for path in self.newest_first() if not path.endswith("/"))
        return [path for path in files if start <= self._times.get(path, -1) <= end]

    def edited_since(self, check: Check) -> bool:
        files = (ts for path, ts in self._times.items() if not path.endswith("/"))
        return check.is_stale or max(files, default=0) > check.ts


def missing(store: Store, task: View, reader: Reader) -> Missing | None:
    """What this checkout lacks of the work of other machines, colleagues and removed worktrees.

    None if the task has no such work.
    """
    has_moved = task.session.project == reader.project and has_lost_its_folder(task.task)
    elsewhere = {session.id for session in task.sessions if session.machine or has_moved}
    if not elsewhere:
        return None
    here = reader.worktree if task.session.machine or has_moved else task.session.worktree
    return checkout.missing(store, task.work, elsewhere, here)
