"""Where every importer puts what it reads: through the gate, in short transactions."""

import time
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.capture.follow_up import wake_worker
from cavemem.memory import Memory
from cavemem.store import projects, records, sessions
from cavemem.store.model import Cleared, Draft, Visit, clear

UNKNOWN_PROJECT = "unknown"
_TRANSACTION_SECONDS = 0.5  # hooks that meet the lock spool their events meanwhile
_PAUSE_SECONDS = 0.025
_PROBLEMS_SHOWN = 5


@dataclass
class Report:
    added: int = 0
    known: int = 0  # were there already
    sessions: int = 0
    skipped: int = 0
    problems: list[str] = field(default_factory=list)  # the first few

    def skip(self, problem: str) -> None:
        self.skipped += 1
        self.problems += [problem] if len(self.problems) < _PROBLEMS_SHOWN else []


class Sink:
    def __init__(self, memory: Memory, report: Report | None = None) -> None:
        self.db = memory.db
        self._home = memory.home
        self.gate = memory.gate
        self.report = report or Report()
        self.locate = cache(locate)
        self.project_named = cache(self._project_named)
        self._began = 0.0

    def __enter__(self) -> Self:
        self._begin()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self.db.in_transaction:  # what is rolled back comes again with the next run
            self.db.execute("ROLLBACK" if failure else "COMMIT")
        if self.report.added and not failure:
            wake_worker(self.db, self._home)

    def project_at(self, cwd: str) -> tuple[int, Place]:
        if not cwd:
            return self.project_named(UNKNOWN_PROJECT), Place("", "")
        place = self.locate(cwd)
        # Today's branch says nothing of a past session's.
        return projects.ensure(self.db, place), place._replace(branch="")

    def _project_named(self, name: str) -> int:
        name = well_formed(name)
        matches = projects.named(self.db, name)
        return matches[0].id if matches else projects.create(self.db, name)

    def session(self, project: int, start: Visit, seen: int | None, ended: int | None) -> int:
        start = start._replace(
            session=well_formed(start.session),
            ide=well_formed(start.ide),
            cwd=well_formed(start.cwd),
        )
        self.report.sessions += not sessions.named(self.db, start.session)
        key = sessions.touch(self.db, project, start)
        for ts, phase in ((seen, ""), (ended, "end")):
            if ts is not None:
                sessions.touch(self.db, project, start._replace(ts=ts, phase=phase))
        return key

    def record(
        self, project: int, session: int | None, draft: Draft, id_: int | None = None
    ) -> int | None:
        cleared = clear(self._without_excluded(draft), self.gate)
        return self.add(project, session, cleared, id_) if cleared.text.strip() else None

    def add(
        self, project: int, session: int | None, cleared: Cleared, id_: int | None = None
    ) -> int | None:
        self.breathe()
        stored = records.add(self.db, project, session, cleared, id_)
        self.report.added += stored is not None
        self.report.known += stored is None
        return stored

    def breathe(self) -> None:
        """Commit now and then, and pause, or no other writer would ever get the lock."""
        if time.monotonic() - self._began > _TRANSACTION_SECONDS:
            self.db.execute("COMMIT")
            time.sleep(_PAUSE_SECONDS)
            self._begin()

    def _without_excluded(self, draft: Draft) -> Draft:
        """A tool call that another program has put into words: its input comes first."""
        exclusions = self.gate.exclusions
        if draft.kind != "tool_call" or not exclusions.may_occur_in(draft.text):
            return draft
        if draft.text.endswith("[excluded: not stored]"):
            return draft
        given = draft.text.partition(" output=")[0].partition("\n")[0]
        if hidden := exclusions.named_in(f"{given} {draft.fields.get('command', '')}", ""):
            text = f"Tool call on {', '.join(hidden[:5])} [excluded: not stored]"
            return draft._replace(text=text, fields={})
        return draft._replace(text=exclusions.filter_output(draft.text, ""))

    def _begin(self) -> None:
        self.db.execute("BEGIN IMMEDIATE")
        self._began = time.monotonic()
