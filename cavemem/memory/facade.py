"""The facade, put together from its parts."""

import os

from cavemem.base import clock, worker_lock
from cavemem.memory.browsing import Browsing
from cavemem.memory.forgetting import Forgetting
from cavemem.memory.keeping import Keeping
from cavemem.memory.reading import Reading
from cavemem.memory.summarizing import Summarizing
from cavemem.memory.views import Json
from cavemem.store import jobs, projects, records, sessions, spool


class Memory(Reading, Browsing, Summarizing, Forgetting, Keeping):
    """One project's memory, with the global records. Close it, or use it in a `with` block."""

    def overview(self) -> Json:
        """The store at a glance. It creates nothing, and leaves the spool as it is."""
        path = self.home.database
        found: Json = {"database": path, "bytes": 0, "projects": 0, "sessions": 0, "records": 0}
        found |= {"spool": len(spool.waiting(self.home.spool)), "last_events": {}}
        found |= {
            "worker": "running" if worker_lock.is_running(self.home) else "not running",
            "jobs": 0,
        }
        found["embedding"] = self.embedding_state()
        if os.path.exists(path):
            db = self._connection
            found |= {
                "bytes": os.path.getsize(path),
                "projects": len(projects.every(db)),
                "sessions": sessions.count(db),
                "records": records.count(db),
                "jobs": jobs.count(db),
                "last_events": {ide: clock.iso(ts) for ide, ts in sessions.last_seen(db).items()},
            }
        return found
