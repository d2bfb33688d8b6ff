"""Housekeeping: projects and retention."""

from collections import Counter

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.memory.place import Located
from cavemem.memory.views import Json
from cavemem.store import housekeeping, projects, records, sessions
from cavemem.store.database import transaction
from cavemem.store.model import CAPTURED

_COUNTS = {"maxRecords": CAPTURED, "maxDecisions": ("decision",), "maxDiscoveries": ("discovery",)}
_BATCH = 500


class Keeping(Located):
    def projects(self) -> list[Json]:
        return [
            {
                "id": p.uuid,
                "name": p.name,
                "records": p.records,
                "paths": p.paths,
                "remotes": p.remotes,
            }
            for p in projects.every(self.db)
        ]

    def merge(self, source: str) -> Json:
        """Move another project's memory into this one, as after a move of the folder."""
        with Located(source, cwd=self.cwd, home=self.home.folder, db=self.home.database) as other:
            if not (old := other.project_id()) or other.home.database != self.home.database:
                raise CavememError(
                    f"This store holds nothing of {source}. See `cavemem project list`."
                )
        with transaction(db := self.db):
            if old == (new := self.project_id() or projects.ensure(db, self.place)):
                raise CavememError("Those are one project already.")
            return {"moved": housekeeping.merge(db, old, new)}

    def prune(self, dry_run: bool = False) -> dict[str, int]:
        """Apply the retention settings to every project. Returns what goes, counted by kind."""
        db = self.db
        doomed: set[int] = set()
        if days := self.settings["retention.maxAgeDays"]:
            doomed.update(
                housekeeping.older_than(db, CAPTURED, max(clock.now() - days * clock.DAY, 0))
            )
        for key, kinds in _COUNTS.items():
            if kept := self.settings[f"retention.{key}"]:
                doomed.update(housekeeping.beyond(db, kinds, kept))
        ordered, kinds_gone = sorted(doomed), Counter[str]()
        for start in range(0, len(ordered), _BATCH):
            batch = records.by_ids(db, ordered[start : start + _BATCH])
            kinds_gone.update(record.kind for record in batch)
            if not dry_run:
                with transaction(db):
                    for record in batch:
                        records.delete(db, record)
                    for session in {record.session_key for record in batch if record.session_key}:
                        sessions.delete_if_empty(db, session)
        return dict(kinds_gone)
